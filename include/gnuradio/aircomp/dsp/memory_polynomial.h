// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/types.h>

#include <vector>

namespace gr::aircomp::dsp {

/// y[n] = sum over m of u[i] * p_m(2|u[i]| - 1), where i = n - first_tap - m, and u is the input
/// over `largest_input`, limited to the amplitude 1. Then y is limited to `largest_output`.
struct memory_polynomial {
    /// For each tap m, the coefficients of p_m, from the constant up.
    std::vector<std::vector<complex>> taps;
    int first_tap = 0;
    float largest_input = 1;
    float largest_output = 1e18f;

    /// Silence goes before and after the input, which `out` must not overlap.
    void apply(const complex* in, size_t count, complex* out) const;
};

} // namespace gr::aircomp::dsp
