// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/fft.h>
#include <gnuradio/aircomp/dsp/waveform.h>

#include <vector>

namespace gr::aircomp::dsp {

/// Subcarriers to samples. Unit mean power on the subcarriers gives unit mean power in time.
class ofdm_modulator
{
public:
    explicit ofdm_modulator(const waveform& waveform);

    /// A burst is head(), modulate() as often as needed, and tail(). Each returns the end of what
    /// it wrote: padding_samples() for the head and the tail, and symbol_samples() a symbol.
    complex* head(complex* out);
    complex* modulate(const complex* in, size_t symbols, complex* out);
    complex* tail(complex* out);

    /// One symbol's fft_samples(), without prefix or ramp.
    void body(const complex* in, complex* out);

private:
    waveform d_waveform;
    fft d_fft;
    buffer d_spectrum;
    std::vector<float> d_rise;
    buffer d_overlap; ///< the last symbol's falling ramp
};

} // namespace gr::aircomp::dsp
