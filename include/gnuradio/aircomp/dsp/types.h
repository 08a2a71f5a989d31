// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <volk/volk_alloc.hh>

#include <complex>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace gr::aircomp::dsp {

using complex = std::complex<float>;

/// Complex samples, aligned for SIMD.
using buffer = volk::vector<complex>;

inline constexpr double pi = 3.14159265358979323846;

// Limits of size. Anything larger is refused before memory is taken for it.
inline constexpr int max_devices = 100'000;
inline constexpr size_t max_values = size_t{ 1 } << 28;        ///< in one device's update
inline constexpr size_t max_burst_samples = size_t{ 1 } << 25; ///< in one burst

constexpr size_t divide_up(size_t total, size_t part)
{
    return (total + part - 1) / part;
}
constexpr size_t round_up(size_t total, size_t part)
{
    return divide_up(total, part) * part;
}

/// exp(2 pi i cycles)
inline std::complex<double> phasor(double cycles)
{
    return std::polar(1.0, 2 * pi * std::fmod(cycles, 1));
}

/// Several times quicker than std::fill, which goes one complex number at a time.
inline complex* clear(complex* samples, size_t count)
{
    std::memset(static_cast<void*>(samples), 0, count * sizeof(complex));
    return samples + count;
}

} // namespace gr::aircomp::dsp
