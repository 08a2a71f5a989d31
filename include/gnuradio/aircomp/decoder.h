// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/decoder.h>
#include <gnuradio/aircomp/dsp/mapper.h>
#include <gnuradio/block.h>

namespace gr::aircomp {

/// Any scheme's way from the received subcarriers to the aggregate.
///
/// Stream in: the summed bursts of an encoder, as from ofdm_demodulator, for each antenna in turn.
/// Message in `gain`: the encoder's, which must be connected. Message out `aggregate`, and
/// `energies` if the decoder gives any.
class decoder : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<decoder>;

    /// `sender` is a mapper like the encoder's. The block must be the decoder's only user.
    static sptr make(const dsp::waveform& waveform,
                     const dsp::mapper& sender,
                     std::shared_ptr<dsp::decoder> decoder);
};

} // namespace gr::aircomp
