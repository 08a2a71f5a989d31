// SPDX-License-Identifier: GPL-3.0-or-later

#include "ports.h"
#include "receiver_block.h"
#include <gnuradio/aircomp/decoder.h>
#include <gnuradio/aircomp/dsp/fdss_shaper.h>

namespace gr::aircomp {
namespace {

class decoder_impl final : public decoder, public receiver_block
{
public:
    decoder_impl(const dsp::waveform& waveform,
                 const dsp::mapper& sender,
                 std::shared_ptr<dsp::decoder> decoder)
        : gr::block("decoder", ports::symbols(waveform), ports::none()),
          receiver_block(waveform,
                         sender.signature(),
                         decoder->kind(),
                         sender.values_per_symbol(),
                         /* needs_gain = */ true),
          d_width(waveform.subcarriers), d_decoder(std::move(decoder))
    {
        add_energies_output();
        if (const auto coefficients = sender.coefficients(); !coefficients.empty())
            d_shaping =
                dsp::fdss_shaper(d_width, coefficients, dsp::fdss_shaper::mode::shape).checksum();
    }

private:
    size_t start_burst(const burst_tag& burst, size_t symbols) override
    {
        if (burst.index == 0 && burst.antenna == 0)
            d_decoder->start_round(burst, burst.antennas, 1);
        d_subcarriers.resize(symbols * d_width);
        return symbols;
    }

    void receive(const burst_tag& burst,
                 uint64_t position,
                 const dsp::complex* symbols,
                 size_t count) override
    {
        std::copy_n(symbols, count * d_width, &d_subcarriers[position * d_width]);
        if (position + count == burst.length)
            d_decoder->add(burst, d_subcarriers.data(), 0);
    }

    void finish_round(const burst_tag& last, dsp::aggregate& out) override
    {
        d_decoder->finish(take_gain(last), out);
    }

    size_t d_width;
    std::shared_ptr<dsp::decoder> d_decoder;
    dsp::buffer d_subcarriers;
};

} // namespace

decoder::sptr decoder::make(const dsp::waveform& waveform,
                            const dsp::mapper& sender,
                            std::shared_ptr<dsp::decoder> decoder)
{
    return gnuradio::make_block_sptr<decoder_impl>(waveform, sender, std::move(decoder));
}

} // namespace gr::aircomp
