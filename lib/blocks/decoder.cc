// SPDX-License-Identifier: GPL-3.0-or-later

#include "decoder_block.h"
#include "ports.h"
#include <gnuradio/aircomp/decoder.h>

namespace gr::aircomp {
namespace {

class decoder_impl final : public decoder, public decoder_block
{
public:
    decoder_impl(const dsp::waveform& waveform,
                 const dsp::mapper& sender,
                 std::shared_ptr<dsp::decoder> decoder)
        : gr::block("decoder", ports::symbols(waveform), ports::none()),
          decoder_block(waveform, sender, std::move(decoder), /* needs_gain = */ true)
    {
    }

private:
    void receive(const burst_tag& burst,
                 uint64_t position,
                 const dsp::complex* symbols,
                 size_t count) override
    {
        std::copy_n(symbols, count * d_width, &d_subcarriers[position * d_width]);
        if (position + count == burst.length)
            decode(burst);
    }
};

} // namespace

decoder::sptr decoder::make(const dsp::waveform& waveform,
                            const dsp::mapper& sender,
                            std::shared_ptr<dsp::decoder> decoder)
{
    return gnuradio::make_block_sptr<decoder_impl>(waveform, sender, std::move(decoder));
}

} // namespace gr::aircomp
