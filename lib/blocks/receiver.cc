// SPDX-License-Identifier: GPL-3.0-or-later

#include "decoder_block.h"
#include "ports.h"
#include "setting.h"
#include <gnuradio/aircomp/dsp/ofdm_demodulator.h>
#include <gnuradio/aircomp/receiver.h>

namespace gr::aircomp {
namespace {

class receiver_impl final : public receiver, public decoder_block
{
public:
    receiver_impl(const dsp::waveform& waveform,
                  const dsp::mapper& sender,
                  std::shared_ptr<dsp::decoder> decoder,
                  const dsp::stages& impairments,
                  bool needs_gain)
        : gr::block("receiver", ports::samples(), ports::none()),
          decoder_block(waveform, sender, std::move(decoder), needs_gain), d_waveform(waveform),
          d_demodulator(waveform), d_wanted(impairments)
    {
    }

    void set_impairments(const dsp::stages& impairments) override
    {
        d_wanted.update([&](const auto&) { return impairments; });
    }

private:
    size_t start_burst(const burst_tag& burst, size_t symbols) override
    {
        decoder_block::start_burst(burst, symbols);
        if (burst.index == 0 && burst.antenna == 0)
            d_impairments = d_wanted.get();
        d_demodulator.start_burst(symbols);
        d_symbols = 0;
        d_held.clear();
        return d_waveform.burst_samples(symbols);
    }

    void receive(const burst_tag& burst,
                 uint64_t position,
                 const dsp::complex* samples,
                 size_t count) override
    {
        if (d_impairments.empty())
            demodulate(samples, count);
        else // they take whole bursts
            d_held.insert(d_held.end(), samples, samples + count);
        if (position + count < burst.length)
            return;
        for (const dsp::stage& stage : d_impairments)
            stage.apply({ burst.round, burst.antenna, burst.start }, d_held.data(), d_held.size());
        demodulate(d_held.data(), d_held.size());
        decode(burst);
    }

    void demodulate(const dsp::complex* samples, size_t count)
    {
        d_symbols +=
            d_demodulator.demodulate(samples, count, d_subcarriers.data() + d_symbols * d_width);
    }

    dsp::waveform d_waveform;
    dsp::ofdm_demodulator d_demodulator;
    setting<dsp::stages> d_wanted;
    dsp::stages d_impairments; ///< of the round being received
    dsp::buffer d_held;
    size_t d_symbols = 0;
};

} // namespace

receiver::sptr receiver::make(const dsp::waveform& waveform,
                              const dsp::mapper& sender,
                              std::shared_ptr<dsp::decoder> decoder,
                              const dsp::stages& impairments,
                              bool needs_gain)
{
    return gnuradio::make_block_sptr<receiver_impl>(waveform, sender, std::move(decoder),
                                                    impairments, needs_gain);
}

} // namespace gr::aircomp
