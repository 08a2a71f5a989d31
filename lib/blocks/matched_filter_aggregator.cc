// SPDX-License-Identifier: GPL-3.0-or-later

#include "dsp/require.h"
#include "ports.h"
#include "receiver_block.h"
#include <gnuradio/aircomp/dsp/matched_filter.h>
#include <gnuradio/aircomp/dsp/ofdm_demodulator.h>
#include <gnuradio/aircomp/matched_filter_aggregator.h>

#include <map>

namespace gr::aircomp {
namespace {

class aggregator_impl final : public matched_filter_aggregator, public receiver_block
{
public:
    aggregator_impl(const dsp::waveform& waveform, const dsp::matched_filter& filter)
        : gr::block("matched_filter_aggregator", ports::samples(), ports::none()),
          receiver_block(waveform, filter.signature(), filter.values_per_symbol()),
          d_waveform(waveform), d_demodulator(waveform), d_filter(filter)
    {
        add_input(d_gain_port, [this](const pmt::pmt_t& pdu) { take_gain(pdu); });
    }

private:
    void take_gain(const pmt::pmt_t& pdu)
    {
        const dsp::gain_report report = messages::read_gain(pdu);
        const auto [entry, is_new] = d_gains.try_emplace(report.round, report);
        if (!is_new)
            entry->second.merge(report);
    }

    void check_wiring(int) override { require_connected(d_gain_port, "the Analog Mapper's"); }

    void reset() override
    {
        receiver_block::reset();
        d_gains.clear();
    }

    size_t start_burst(const burst_tag& burst, size_t symbols) override
    {
        if (burst.index == 0)
            d_sums.assign(burst.size, 0);
        d_summed = burst.summed;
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
            d_filter.add(d_subcarriers.data(), burst.values, &d_sums[burst.first_value]);
    }

    void finish_round(const messages::round_summary& summary) override
    {
        // Mappers send their gains before their bursts, so any not yet handled are in the queue.
        while (const pmt::pmt_t pdu = delete_head_nowait(d_gain_port))
            take_gain(pdu);
        const dsp::gain_report& report = d_gains[summary.round];
        dsp::require(report.devices == d_summed,
                     "round {} holds the signals of {} devices, but gain messages came for {}",
                     summary.round, d_summed, report.devices);
        d_filter.finish(report, d_sums.size(), d_sums.data());
        d_gains.erase(d_gains.begin(), d_gains.upper_bound(summary.round));
        publish(summary, d_sums);
    }

    const pmt::pmt_t d_gain_port = pmt::intern("gain");
    dsp::waveform d_waveform;
    dsp::ofdm_demodulator d_demodulator;
    dsp::matched_filter d_filter;
    dsp::buffer d_subcarriers;
    size_t d_symbols = 0, d_summed = 0;
    std::vector<float> d_sums;
    std::map<uint64_t, dsp::gain_report> d_gains; ///< by round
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
