// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/mapper.h>
#include <gnuradio/block.h>

namespace gr::aircomp {

/// Any scheme's way from the devices' updates to subcarriers, shaping included.
///
/// Message in `update`: a PDU of floats, a row for each sender. Message in `csi`: the channel
/// estimates, which must be connected if the mapper needs them. Message out `gain`: all that the
/// decoder is told of the round. Stream out: vectors of `subcarriers` values, in bursts as from
/// csc_mapper.
class encoder : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<encoder>;

    /// The block must be the mapper's only user.
    static sptr make(const dsp::waveform& waveform, std::shared_ptr<dsp::mapper> mapper);
};

} // namespace gr::aircomp
