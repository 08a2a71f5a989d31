// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/rapp.h>
#include <gnuradio/aircomp/dsp/waveform.h>

namespace gr::aircomp::dsp {

/// What Rapp's amplifier leaves on the subcarriers of whole symbols, computed for many at once.
class symbol_amplifier
{
public:
    /// It works best on a multiple of this many symbols.
    static constexpr size_t batch = 16;

    /// Whether fft_size is a power of two that it is quick for.
    static bool suits(const waveform& waveform);

    explicit symbol_amplifier(const waveform& waveform);

    /// `out` may be `in`.
    void apply(const rapp& curve, float drive, const complex* in, size_t symbols, complex* out);

private:
    waveform d_waveform;
    buffer d_roots, d_shifts;
    volk::vector<float> d_work;
};

} // namespace gr::aircomp::dsp
