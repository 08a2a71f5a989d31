// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/types.h>

#include <functional>
#include <vector>

namespace gr::aircomp::dsp {

/// An amplifier or an impairment: something that happens to one radio's samples. It gets a shortcut
/// only for what it declares. Threads may share it.
struct stage {
    /// Whose samples they are.
    struct place {
        uint64_t round = 0;
        size_t radio = 0; ///< the device or, at the receiver, the antenna
        size_t start = 0; ///< samples of the round that go before them
    };

    /// Changes the samples. They are a whole burst, unless it is pointwise.
    std::function<void(const place&, complex* samples, size_t count)> apply;

    /// Whether it is one function of each sample alone, at all times.
    bool is_pointwise = false;

    /// Whether it treats all radios alike.
    bool is_alike = false;

    /// Whether it only adds something that doesn't depend on the samples.
    bool is_additive = false;
};

using stages = std::vector<stage>;

} // namespace gr::aircomp::dsp
