// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "dsp/require.h"

#include <pmt/pmt.h>

#include <optional>
#include <vector>

namespace gr::aircomp {

/// Builds a PMT dictionary from distinct names, without dict_add's search for each.
class dictionary_writer
{
public:
    template <typename T>
    dictionary_writer& operator()(const char* name, const T& value)
    {
        if constexpr (std::is_integral_v<T>)
            return add(name, pmt::from_long(long(value)));
        else if constexpr (std::is_floating_point_v<T>)
            return add(name, pmt::from_double(value));
        else
            return add(name, pmt::intern(value));
    }

    /// Leaves the entry out if it has its usual value.
    template <typename T>
    void optional(const char* name, const T& value, std::common_type_t<T> usual)
    {
        if (value != usual)
            (*this)(name, value);
    }

    const pmt::pmt_t& dictionary() const { return d_dictionary; }

    dictionary_writer& add(const char* name, const pmt::pmt_t& value);

private:
    pmt::pmt_t d_dictionary = pmt::make_dict();
};

/// Reads a PMT dictionary, and throws std::invalid_argument for a missing or mistyped entry.
class dictionary_reader
{
public:
    /// `what` names the dictionary in messages.
    dictionary_reader(const pmt::pmt_t& dictionary, const char* what);

    /// Gives the usual value for a missing entry.
    template <typename T>
    void optional(const char* name, T& value, std::common_type_t<T> usual) const
    {
        value = usual;
        if (find(name))
            (*this)(name, value);
    }

    void operator()(const char* name, uint64_t& value) const;
    void operator()(const char* name, bool& value) const; ///< from a whole number
    void operator()(const char* name, double& value) const;
    void operator()(const char* name, std::string& value) const;

    /// Null for a missing entry.
    const pmt::pmt_t* find(const char* name) const;

private:
    const pmt::pmt_t& at(const char* name) const;

    const char* d_what;
    std::vector<std::pair<pmt::pmt_t, pmt::pmt_t>> d_entries;
};

} // namespace gr::aircomp
