// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "band_filter.h"
#include <gnuradio/aircomp/dsp/ofdm_demodulator.h>

namespace gr::aircomp::dsp {

/// The sum of a * conj(b).
complex correlate(const complex* a, const complex* b, size_t count);

/// Reads symbols from any place in a stream, and measures and undoes their delays. Delays are in
/// samples of the stream.
class symbol_reader
{
public:
    explicit symbol_reader(const waveform& waveform);

    band_filter& filter() { return d_filter; }

    /// The waveform at the filter's output.
    const dsp::waveform& decimated() const { return d_decimated; }

    /// Reads `count` symbols, of which the first begins at `position`.
    void read(const stretch& in, int64_t position, size_t count, complex* out);

    /// Takes a delay out of a symbol, and multiplies it by `gain`.
    void advance(complex* symbol, double delay, std::complex<double> gain = 1);

    /// The delay of a response's strongest path, among those within `reach` of 0.
    double strongest_path(const complex* response, double reach);

    /// The delay of the earliest path that is nearly as strong as that.
    double first_path(const complex* response, double reach);

private:
    bool read_unfiltered(const stretch& in, int64_t window, size_t count, complex* out);
    long strongest_tap(const complex* response, double reach);
    float power(long tap) const { return std::norm(d_taps[tap & (d_taps.size() - 1)]); }
    double delay_at(long tap) const;

    waveform d_waveform;
    size_t d_width;
    band_filter d_filter;
    waveform d_decimated;
    subcarrier_reader d_reader, d_decimated_reader;
    buffer d_bins, d_taps; ///< of the delay profile, which has 4 or more taps to a path
    fft d_to_taps;
    double d_tap_samples;
    buffer d_samples, d_ramp;
};

} // namespace gr::aircomp::dsp
