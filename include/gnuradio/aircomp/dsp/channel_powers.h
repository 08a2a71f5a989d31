// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/fft.h>

#include <vector>

namespace gr::aircomp::dsp {

/// The mean power in equal parts of a stream's band, from Hann-windowed transforms.
class channel_powers
{
public:
    static constexpr size_t bins_per_channel = 16;

    explicit channel_powers(size_t channels);

    /// Takes chunks of any size.
    void add(const complex* samples, size_t count);

    /// Over the whole transforms since the last call, lowest frequency first. White noise gives its
    /// own power in each.
    std::vector<double> take();

private:
    fft d_fft;
    buffer d_window, d_samples, d_spectrum;
    std::vector<double> d_sums;
    size_t d_filled = 0, d_transforms = 0;
};

} // namespace gr::aircomp::dsp
