// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "receiver_block.h"
#include <gnuradio/aircomp/dsp/mapper.h>

namespace gr::aircomp {

/// A receiver that hands each burst's subcarriers to any scheme's decoder.
class decoder_block : public receiver_block
{
protected:
    decoder_block(const dsp::waveform& waveform,
                  const dsp::mapper& sender,
                  std::shared_ptr<dsp::decoder> decoder,
                  bool needs_gain);

    size_t start_burst(const burst_tag& burst, size_t symbols) override;

    /// Passes the burst on, once d_subcarriers is filled.
    void decode(const burst_tag& burst) { d_decoder->add(burst, d_subcarriers.data(), 0); }

    size_t d_width;
    dsp::buffer d_subcarriers;

private:
    void finish_round(const burst_tag& last, dsp::aggregate& out) final;

    std::shared_ptr<dsp::decoder> d_decoder;
};

} // namespace gr::aircomp
