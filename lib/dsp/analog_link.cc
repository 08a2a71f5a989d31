// SPDX-License-Identifier: GPL-3.0-or-later

#include "kernels/kernels.h"
#include "require.h"
#include <gnuradio/aircomp/dsp/analog_link.h>

#include <algorithm>

namespace gr::aircomp::dsp {

analog_link::analog_link(const link_settings& settings,
                         const analog_settings& analog,
                         bool unbiased)
    : d_settings(settings), d_mapper(settings.waveform, analog),
      d_filter(settings.waveform, analog, unbiased)
{
    retune(settings.channel, settings.power);
}

void analog_link::retune(const channel_settings& channel, const power_settings& power)
{
    require(channel.antennas == 1, "several antennas need a scheme with an energy detector");
    link_settings settings = d_settings;
    settings.channel = channel;
    settings.power = power;
    d_air = std::make_unique<air>(settings, d_mapper, std::vector<complex>());
    d_settings = settings;
}

round_cost analog_link::run(const update& update, float* estimate)
{
    d_air->start_round(update, /* free_phases = */ false);
    const gain_report report = d_mapper.start_round(update, d_air->estimate());
    std::fill_n(estimate, update.size, 0.0f);

    // Where devices take turns, one thread takes all turns of a part, so they add up in order.
    const burst_plan& plan = d_mapper.plan();
    const size_t parts = plan.bursts_per_turn();
    d_air->in_parallel(parts, [&](air::worker& worker, size_t part) {
        for (size_t index = part; index < plan.bursts(); index += parts) {
            const burst burst = plan[index];
            d_filter.add(carry(worker, burst), burst.values, estimate + burst.first_value);
        }
    });
    d_filter.finish(report, update.size, estimate);
    return d_air->cost();
}

const complex* analog_link::carry(air::worker& worker, const burst& burst) const
{
    const size_t width = d_settings.waveform.subcarriers;
    if (!d_air->is_diagonal() || d_air->power().amplifier() ||
        d_mapper.values_per_symbol() != width)
        return d_air->carry(worker, burst);
    const auto path = [&](size_t device, complex* out) {
        kernels::scale(d_air->response(device, 0), d_air->power().drive(device), width, out);
    };
    return d_air->carry(worker, burst,
                        [&](complex* sums) { d_mapper.add_in_phase(burst, path, sums); });
}

std::vector<complex> analog_link::transmit(const update& update, size_t device)
{
    analog_mapper mapper = d_mapper;
    air air(d_settings, mapper, {});
    air.start_round(update, /* free_phases = */ false);
    mapper.start_round(update, air.estimate());
    return air.samples(device);
}

} // namespace gr::aircomp::dsp
