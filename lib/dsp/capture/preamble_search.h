// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "frame_format.h"
#include "symbol_reader.h"
#include <gnuradio/aircomp/dsp/beacon_detector.h>

namespace gr::aircomp::dsp {

/// Where a frame begins, in samples, and its carrier offset in cycles a sample.
struct arrival {
    double position;
    double offset;
    complex leakage = 0; ///< the receiver's DC offset, if it is strong
};

/// Goes through a stream, and says roughly where there may be a preamble.
class preamble_search
{
public:
    preamble_search(const waveform& waveform, const frame_format& format, symbol_reader& reader);

    /// Goes on from there, and finds nothing that begins earlier.
    void restart(int64_t position);

    /// The next guess, or none until more samples have come. The stream then reaches beyond the
    /// header.
    std::optional<arrival> next(const stretch& in);

    /// The first position that it may still read.
    int64_t earliest() const;

    /// How far the stream must reach for all to be found that begins before `end`.
    int64_t needs(int64_t end) const;

private:
    bool scan(const stretch& in);
    arrival locate(const stretch& in);
    std::pair<size_t, double> find_repeats(size_t last);
    std::pair<size_t, long> match(const buffer& folded);

    const frame_format& d_format;
    band_filter& d_fine_filter;
    band_filter d_filter;
    beacon_detector d_detector;
    const int64_t d_symbol; ///< in samples of the stream
    const size_t d_batch;   ///< symbols that are filtered at a time
    const size_t d_period;  ///< a symbol, behind the fine filter
    fft d_forward, d_inverse;
    buffer d_match; ///< the conjugate spectrum of the preamble's first period
    buffer d_periods, d_window;
    size_t d_stepped = 0; ///< periods of the batch
    int64_t d_floor = 0, d_position = 0, d_quiet_until = 0;
    bool d_has_fired = false;
};

} // namespace gr::aircomp::dsp
