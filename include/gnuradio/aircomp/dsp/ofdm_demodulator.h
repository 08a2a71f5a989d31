// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/fft.h>
#include <gnuradio/aircomp/dsp/waveform.h>

namespace gr::aircomp::dsp {

/// Reads the used subcarriers off fft_samples() samples.
class subcarrier_reader
{
public:
    /// Multiplies by `gain`, and removes the phase slope of a window that is `early` samples of the
    /// stream early.
    subcarrier_reader(const waveform& waveform, double gain, double early);

    /// The gain that undoes ofdm_modulator::body().
    static double inverse_gain(const waveform& waveform);

    void read(const complex* window, complex* out);

private:
    fft d_fft;
    buffer d_spectrum, d_weights;
};

/// Samples, in chunks of any size, to subcarriers: the inverse of ofdm_modulator for any channel
/// whose delays lie within [-advance, prefix - ramp - advance].
class ofdm_demodulator
{
public:
    explicit ofdm_demodulator(const waveform& waveform);

    /// The next sample is the first of a burst of `symbols` symbols.
    void start_burst(size_t symbols);

    /// The next sample is the first of a symbol, and symbols follow without end or padding.
    void start_stream();

    /// The most samples that complete no more than `symbols` symbols, which is at least 1.
    size_t samples_for(size_t symbols) const;

    /// Returns how many symbols the samples completed.
    size_t demodulate(const complex* in, size_t count, complex* out);

private:
    waveform d_waveform;
    subcarrier_reader d_reader;
    buffer d_window;
    size_t d_filled = 0;  ///< samples in the window
    size_t d_skip = 0;    ///< samples until it opens
    size_t d_symbols = 0; ///< still to come
};

} // namespace gr::aircomp::dsp
