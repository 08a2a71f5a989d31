// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/waveform.h>
#include <gnuradio/block.h>

namespace gr::aircomp {

/// Decides each majority vote by comparing the energy that arrived for its two sides.
///
/// Stream in: bursts of vectors of `subcarriers` bins, from a matching fdss_shaper. When a round is
/// complete, message out `aggregate` has its votes (+1, -1, or 0 for equal energies), and message
/// out `energies` has two numbers a vote, for +1 and then -1, in units of one device's vote.
/// A missing burst, a mapper with other settings, or a signal that is not finite is a fault.
class energy_detector_mv : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<energy_detector_mv>;

    static sptr make(const dsp::waveform& waveform = {});
};

} // namespace gr::aircomp
