// SPDX-License-Identifier: GPL-3.0-or-later

#include <gnuradio/aircomp/dsp/vote_link.h>

namespace gr::aircomp::dsp {

vote_link::vote_link(const link_settings& settings, const vote_settings& votes, bool soft)
    : d_settings(settings), d_mapper(settings.waveform, votes),
      d_detector(settings.waveform, votes, soft)
{
    retune(settings.channel, settings.power);
    if (!votes.coefficients.empty())
        d_receivers.assign(d_air->threads(), { { d_mapper.alphabet().layout().bins,
                                                 votes.coefficients, fdss_shaper::mode::match },
                                               {} });
}

void vote_link::retune(const channel_settings& channel, const power_settings& power)
{
    link_settings settings = d_settings;
    settings.channel = channel;
    settings.power = power;
    d_air = std::make_unique<air>(settings, d_mapper, d_mapper.settings().coefficients);
    d_tables.reset();
    d_uses_tables = symbol_tables::fit(d_mapper, *d_air);
}

round_cost vote_link::run(const update& update, float* aggregate, float* energies)
{
    d_air->start_round(update, /* free_phases = */ true);
    const gain_report report = d_mapper.start_round(update);
    const burst_plan& plan = d_mapper.plan();
    d_uses_tables = symbol_tables::fit(d_mapper, *d_air, plan.symbols(plan[0].size));
    if (d_uses_tables && !d_tables)
        d_tables.emplace(d_mapper, *d_air);
    if (d_uses_tables)
        d_tables->start_round(update.round);

    d_detector.start_round(plan[0].size);
    d_air->in_parallel(plan.bursts(), [&](air::worker& worker, size_t index) {
        for (burst burst = plan[index]; burst.antenna < d_air->antennas(); ++burst.antenna)
            receive(worker, burst);
    });
    round_cost cost = d_air->cost();
    cost.is_void =
        !d_detector.finish(update.round, d_air->antennas(), report.scale, energies, aggregate);
    return cost;
}

void vote_link::receive(air::worker& worker, const burst& burst)
{
    const auto add_rows = [&](complex* sums) { d_tables->add_devices(burst, sums); };
    const complex* received =
        d_uses_tables ? d_air->carry(worker, burst, add_rows) : d_air->carry(worker, burst);
    if (!d_receivers.empty()) {
        auto& [shaper, bins] = d_receivers[worker.number];
        bins.resize(worker.received.size());
        shaper.apply(received, d_mapper.plan().symbols(burst.values), bins.data());
        received = bins.data();
    }
    d_detector.add(received, burst.first_value, burst.values);
}

std::vector<complex> vote_link::transmit(const update& update, size_t device)
{
    d_air->start_round(update, /* free_phases = */ true);
    d_mapper.start_round(update);
    return d_air->samples(device);
}

} // namespace gr::aircomp::dsp
