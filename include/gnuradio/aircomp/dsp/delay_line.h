// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/waveform.h>

#include <vector>

namespace gr::aircomp::dsp {

/// Turns paths at any delays into taps at whole samples of the stream.
///
/// A fractional delay is a Kaiser-windowed sinc, true to -69 dB within 0.45 sample_rate of the
/// carrier. Oversampling makes it short enough to fit inside the prefix.
class delay_line
{
public:
    /// The taps from `first` to `last`, which may be negative.
    struct span {
        long first, last;
        size_t size() const { return size_t(last - first + 1); }
    };

    /// The taps that a delay needs, or with `jitter_s`, any delay within that of it.
    static span reach(const waveform& waveform, double delay_s, double jitter_s = 0);

    delay_line(const waveform& waveform,
               const std::vector<double>& delays_s,
               double timing_error_s);

    /// Adds the paths, with a gain each, to the taps. taps[0] is the tap at delay `first`.
    void add(const std::vector<complex>& gains, long first, complex* taps) const;

private:
    struct interpolator {
        long first;
        std::vector<float> taps;
    };

    std::vector<interpolator> d_paths;
};

} // namespace gr::aircomp::dsp
