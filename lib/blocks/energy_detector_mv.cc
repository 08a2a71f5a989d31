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
    explicit energy_detector_mv_impl(const dsp::waveform& waveform)
        : gr::block("energy_detector_mv", ports::symbols(waveform), ports::none()),
          receiver_block(
              waveform, dsp::vote_layout(waveform).signature(), waveform.votes_per_symbol),
          d_detector(waveform)
    {
        message_port_register_out(d_energies_port);
    }

private:
    size_t start_burst(const burst_tag& burst, size_t symbols) override
    {
        d_votes.resize(burst.size);
        d_energies.resize(2 * burst.size);
        return symbols;
    }

    void receive(const burst_tag& burst,
                 uint64_t position,
                 const dsp::complex* bins,
                 size_t symbols) override
    {
        const size_t per_symbol = d_detector.layout().votes, done = position * per_symbol;
        const size_t first = burst.first_value + done;
        d_detector.detect(bins, std::min(symbols * per_symbol, burst.values - done),
                          &d_energies[2 * first], &d_votes[first]);
    }

    void finish_round(const messages::round_summary& summary) override
    {
        // The energies go first, since the last aggregate ends the flowgraph.
        message_port_pub(d_energies_port, messages::write_aggregate(summary, d_energies));
        publish(summary, d_votes);
    }

    const pmt::pmt_t d_energies_port = pmt::intern("energies");
    dsp::energy_detector d_detector;
    std::vector<float> d_votes, d_energies;
};

} // namespace

energy_detector_mv::sptr energy_detector_mv::make(const dsp::waveform& waveform)
{
    return gnuradio::make_block_sptr<energy_detector_mv_impl>(waveform);
}

} // namespace gr::aircomp
