// SPDX-License-Identifier: GPL-3.0-or-later

#include "kernels/kernels.h"
#include "require.h"
#include <gnuradio/aircomp/dsp/burst.h>

#include <algorithm>
#include <cmath>

namespace gr::aircomp::dsp {

void update::refuse(size_t index) const
{
    const float* first = row(index);
    const float* bad = std::find_if(first, first + size, [](float x) { return !std::isfinite(x); });
    require(bad != first + size, "the update of device {} in round {} overflows", device(index),
            round);
    throw std::invalid_argument(
        fmt::format("the update of device {} in round {} is {} at position {}", device(index),
                    round, std::isnan(*bad) ? "NaN" : "infinite", bad - first));
}

void update::require_finite() const
{
    for (size_t index = 0; index < devices; ++index)
        if (!std::isfinite(kernels::largest_magnitude(row(index), size)))
            refuse(index);
}

burst_plan::burst_plan(const waveform& waveform,
                       size_t values_per_symbol,
                       const dsp::update& update,
                       access access)
    : d_waveform(waveform), d_update(update), d_access(access),
      d_values_per_symbol(values_per_symbol),
      d_values_per_burst(values_per_symbol * waveform.burst_symbols),
      d_bursts_per_turn(divide_up(update.size, d_values_per_burst)),
      d_turns(access == access::in_turns ? update.devices : 1)
{
    require_within("the number of values in a device's update", update.size, 1, max_values);
    require_within("the number of devices in an update", update.devices, 1, max_devices);
}

burst burst_plan::operator[](size_t index) const
{
    const size_t turn = index / d_bursts_per_turn, part = index % d_bursts_per_turn;
    burst burst;
    burst.round = d_update.round;
    burst.index = index;
    burst.bursts = bursts();
    burst.start = turn * turn_samples() + part * d_waveform.burst_samples(d_waveform.burst_symbols);
    burst.first_row = turn;
    burst.device = d_update.device(turn);
    burst.devices = d_update.devices / d_turns;
    burst.first_value = part * d_values_per_burst;
    burst.values = std::min(d_values_per_burst, d_update.size - burst.first_value);
    burst.size = d_update.size;
    burst.free_phase = d_access == access::free_phases;
    return burst;
}

double burst_plan::transmit_s() const
{
    return symbols(d_update.size) * d_waveform.symbol_samples() / d_waveform.stream_rate();
}

size_t burst_plan::turn_samples() const
{
    return symbols(d_update.size) * d_waveform.symbol_samples() +
           d_bursts_per_turn * d_waveform.burst_samples(0);
}

} // namespace gr::aircomp::dsp
