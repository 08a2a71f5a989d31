// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/vote_settings.h>
#include <gnuradio/block.h>

namespace gr::aircomp {

/// Decides each vote by comparing the energy that arrived for its two sides.
///
/// Stream in: bursts of vectors of `subcarriers` bins, from a matching fdss_shaper, for one antenna
/// after another. When a round is complete, message out `aggregate` has a number for each value,
/// and message out `energies` two; see dsp::energy_detector. Message in `gain`: from each
/// csc_mapper; it must be connected for dithered values without a set bound. A missing burst, a
/// mapper with other settings, or a signal that is not finite is a fault.
class energy_detector_mv : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<energy_detector_mv>;

    static sptr make(const dsp::waveform& waveform = {},
                     const dsp::vote_format& format = {},
                     bool soft = false);
};

} // namespace gr::aircomp
