// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/types.h>

#include <deque>

namespace gr::aircomp::dsp {

/// Notices a sequence that comes `repeats` times unchanged, and then another that comes `repeats`
/// times with alternating signs, at any carrier offset.
///
/// Each period is correlated with the one before. The two halves give opposite correlations, so
/// their difference adds up, while DC and steady tones cancel in it.
class beacon_detector
{
public:
    beacon_detector(size_t period, size_t repeats);

    size_t period() const { return d_period; }

    /// Takes the next period, whose predecessor lies just before it in memory. Returns whether the
    /// last 2 * repeats periods are unlike noise.
    bool step(const complex* samples);

    /// Forgets the past, after a gap.
    void reset() { d_past.clear(); }

private:
    struct sums {
        complex correlation;
        float energy;
    };

    size_t d_period, d_repeats;
    std::deque<sums> d_past;
};

} // namespace gr::aircomp::dsp
