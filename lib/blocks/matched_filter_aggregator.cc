// SPDX-License-Identifier: GPL-3.0-or-later

#include "ports.h"
#include "receiver_block.h"
#include <gnuradio/aircomp/dsp/matched_filter.h>
#include <gnuradio/aircomp/dsp/ofdm_demodulator.h>
#include <gnuradio/aircomp/matched_filter_aggregator.h>

namespace gr::aircomp {
namespace {

class aggregator_impl final : public matched_filter_aggregator, public receiver_block
{
public:
    aggregator_impl(const dsp::waveform& waveform, const dsp::matched_filter& filter)
        : gr::block("matched_filter_aggregator", ports::samples(), ports::none()),
          receiver_block(waveform,
                         filter.signature(),
                         filter.kind(),
                         filter.values_per_symbol(),
                         /* needs_gain = */ true),
          d_waveform(waveform), d_demodulator(waveform), d_filter(filter)
    {
    }

private:
    size_t start_burst(const burst_tag& burst, size_t symbols) override
    {
        if (burst.index == 0)
            d_filter.start_round(burst, burst.antennas, 1);

        d_subcarriers.resize(symbols * d_waveform.subcarriers);
        d_symbols = 0;
        d_demodulator.start_burst(symbols);
        return d_waveform.burst_samples(symbols);
    }

    void receive(const burst_tag& burst,
                 uint64_t position,
                 const dsp::complex* samples,
                 size_t count) override
    {
        d_symbols += d_demodulator.demodulate(
            samples, count, d_subcarriers.data() + d_symbols * d_waveform.subcarriers);
        if (position + count == burst.length)
            d_filter.add(burst, d_subcarriers.data(), 0);
    }

    void finish_round(const burst_tag& last, dsp::aggregate& out) override
    {
        d_filter.finish(take_gain(last), out);
    }

    dsp::waveform d_waveform;
    dsp::ofdm_demodulator d_demodulator;
    dsp::matched_filter d_filter;
    dsp::buffer d_subcarriers;
    size_t d_symbols = 0;
};

} // namespace

matched_filter_aggregator::sptr matched_filter_aggregator::make(const dsp::waveform& waveform,
                                                                const dsp::analog_format& format,
                                                                bool unbiased)
{
    return gnuradio::make_block_sptr<aggregator_impl>(
        waveform, dsp::matched_filter(waveform, format, unbiased));
}

} // namespace gr::aircomp
