// SPDX-License-Identifier: GPL-3.0-or-later

#include "ports.h"
#include "receiver_block.h"
#include <gnuradio/aircomp/dsp/energy_detector.h>
#include <gnuradio/aircomp/energy_detector_mv.h>

namespace gr::aircomp {
namespace {

class energy_detector_mv_impl final : public energy_detector_mv, public receiver_block
{
public:
    energy_detector_mv_impl(const dsp::waveform& waveform, const dsp::energy_detector& detector)
        : gr::block("energy_detector_mv", ports::symbols(waveform), ports::none()),
          receiver_block(waveform,
                         detector.signature(),
                         detector.kind(),
                         detector.slots_per_symbol(),
                         detector.format().needs_gain()),
          d_detector(detector)
    {
        message_port_register_out(d_energies_port);
    }

private:
    size_t start_burst(const burst_tag& burst, size_t symbols) override
    {
        if (burst.index == 0 && burst.antenna == 0)
            d_aggregate.resize(d_detector.start_round(burst.size));
        return symbols;
    }

    void receive(const burst_tag& burst,
                 uint64_t position,
                 const dsp::complex* bins,
                 size_t symbols) override
    {
        const size_t per_symbol = d_detector.slots_per_symbol(), done = position * per_symbol;
        d_detector.add(bins, burst.first_value + done,
                       std::min(symbols * per_symbol, burst.values - done));
    }

    void finish_round(const burst_tag& last, const messages::round_summary& known) override
    {
        const dsp::vote_format& format = d_detector.format();
        const double bound = format.needs_gain() ? take_gain(last).scale : format.bound.value_or(0);
        d_energies.resize(2 * d_aggregate.size());
        messages::round_summary summary = known;
        summary.cost.is_void = !d_detector.finish(last.round, last.antennas, bound,
                                                  d_energies.data(), d_aggregate.data());
        // The energies go first, since the last aggregate ends the flowgraph.
        message_port_pub(d_energies_port, messages::write_aggregate(summary, d_energies));
        publish(summary, d_aggregate);
    }

    const pmt::pmt_t d_energies_port = pmt::intern("energies");
    dsp::energy_detector d_detector;
    std::vector<float> d_aggregate, d_energies;
};

} // namespace

energy_detector_mv::sptr
energy_detector_mv::make(const dsp::waveform& waveform, const dsp::vote_format& format, bool soft)
{
    return gnuradio::make_block_sptr<energy_detector_mv_impl>(
        waveform, dsp::energy_detector(waveform, format, soft));
}

} // namespace gr::aircomp
