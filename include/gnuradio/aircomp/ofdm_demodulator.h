// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/waveform.h>
#include <gnuradio/block.h>

namespace gr::aircomp {

/// The inverse of ofdm_modulator. It opens each window `advance` samples early, and removes the
/// phase slope that this leaves.
///
/// Stream in: samples, in bursts, or untagged and starting with a symbol. Stream out: vectors of
/// `subcarriers` numbers, lowest first, with a burst's tag on its first. Other tags move to the
/// next symbol to come out.
class ofdm_demodulator : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<ofdm_demodulator>;

    static sptr make(const dsp::waveform& waveform = {});
};

} // namespace gr::aircomp
