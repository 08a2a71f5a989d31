// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <mutex>
#include <utility>

namespace gr::aircomp {

/// A value that any thread may change while a block runs. The block decides when to read it.
template <typename T>
class setting
{
public:
    explicit setting(T value) : d_value(std::move(value)) {}

    T get() const
    {
        const std::lock_guard lock(d_mutex);
        return d_value;
    }

    /// Replaces the value with change(value). If that throws, the value stays.
    template <typename Change>
    void update(const Change& change)
    {
        const std::lock_guard lock(d_mutex);
        d_value = change(std::as_const(d_value));
    }

private:
    mutable std::mutex d_mutex;
    T d_value;
};

} // namespace gr::aircomp
