// SPDX-License-Identifier: GPL-3.0-or-later

#include <gnuradio/aircomp/dsp/vote_link.h>

namespace gr::aircomp::dsp {

vote_link::vote_link(const link_settings& settings, const std::vector<complex>& coefficients)
    : d_settings(settings), d_coefficients(coefficients),
      d_mapper(settings.waveform, settings.seed), d_detector(settings.waveform)
{
    retune(settings.channel, settings.power);
    const fdss_shaper matched(settings.waveform.subcarriers, coefficients,
                              fdss_shaper::mode::match);
    d_receivers.assign(d_air->threads(), { matched, {} });
}

void vote_link::retune(const channel_settings& channel, const power_settings& power)
{
    d_settings.channel = channel;
    d_settings.power = power;
    d_air = std::make_unique<air>(d_settings, d_mapper, d_coefficients);
    d_tables.reset();
    d_uses_tables = d_air->is_diagonal() && symbol_tables::fit(d_settings, *d_air);
}

std::string vote_link::method() const
{
    return d_uses_tables ? "table" : d_air->method();
}

round_cost vote_link::run(const update& update, float* votes, float* energies)
{
    d_air->start_round(update);
    d_mapper.start_round(update);
    if (d_uses_tables && !d_tables)
        d_tables.emplace(d_settings, d_mapper, *d_air);

    const burst_plan& plan = d_mapper.plan();
    d_air->in_parallel(plan.bursts(), [&](air::worker& worker, size_t index) {
        const burst burst = plan[index];
        const complex* received =
            d_tables ? d_air->carry(worker, burst,
                                    [&](complex* sums) { d_tables->add_devices(burst, sums); })
                     : d_air->carry(worker, burst);
        auto& [shaper, bins] = d_receivers[worker.number];
        bins.resize(worker.received.size());
        shaper.apply(received, plan.symbols(burst.values), bins.data());
        d_detector.detect(bins.data(), burst.values, energies + 2 * burst.first_value,
                          votes + burst.first_value);
    });
    return d_air->cost();
}

std::vector<complex> vote_link::transmit(const update& update, size_t device)
{
    d_air->start_round(update);
    d_mapper.start_round(update);
    return d_air->samples(device);
}

} // namespace gr::aircomp::dsp
