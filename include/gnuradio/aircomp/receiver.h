// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/decoder.h>
#include <gnuradio/aircomp/dsp/mapper.h>
#include <gnuradio/aircomp/dsp/stage.h>
#include <gnuradio/block.h>

namespace gr::aircomp {

/// Any scheme's way from the received samples to the aggregate. It stands for the impairments,
/// ofdm_demodulator and a decoder, and has that block's message ports.
class receiver : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<receiver>;

    /// `sender` is a mapper like the transmitter's. The block must be the decoder's only user.
    /// Without `needs_gain`, the port `gain` is optional and the decoder gets an empty report.
    static sptr make(const dsp::waveform& waveform,
                     const dsp::mapper& sender,
                     std::shared_ptr<dsp::decoder> decoder,
                     const dsp::stages& impairments,
                     bool needs_gain);

    /// Takes effect with the next round.
    virtual void set_impairments(const dsp::stages& impairments) = 0;
};

} // namespace gr::aircomp
