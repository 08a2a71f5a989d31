// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/waveform.h>
#include <gnuradio/block.h>

namespace gr::aircomp {

/// Finds the frames of add_preamble, and undoes their delay, level, carrier and clock offset.
///
/// Stream in: any samples at the waveform's stream rate; their tags are ignored. Stream out: tagged
/// bursts, as from a fading_mac, once their round has come whole. Message out `gain`: for the
/// receiver, if the transmitter sent it. Message out `status`: a dictionary for each round, with
/// `round` and either `lost`, which is the cause, or `position`, `snr_db`, `carrier_offset_hz` and
/// `clock_offset_ppm`. A lost round is also logged.
class find_preamble : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<find_preamble>;

    static sptr make(const dsp::waveform& waveform = {});

    virtual uint64_t rounds_found() const = 0;

    /// A gap in the rounds' numbers counts once.
    virtual uint64_t rounds_lost() const = 0;
};

} // namespace gr::aircomp
