// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/waveform.h>
#include <gnuradio/block.h>

namespace gr::aircomp {

/// Makes each burst a frame that find_preamble can find without tags.
///
/// Stream in: bursts of samples, from ofdm_modulator or from a fading_mac with one antenna. Only
/// what their subcarriers hold is kept, so an amplifier belongs after this block. Stream out:
/// longer bursts, with other tags moved to their first sample. Message in `gain`: the mapper's, if
/// the receiver needs it.
class add_preamble : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<add_preamble>;

    static sptr make(const dsp::waveform& waveform = {});
};

} // namespace gr::aircomp
