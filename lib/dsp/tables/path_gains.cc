// SPDX-License-Identifier: GPL-3.0-or-later

#include "path_gains.h"

#include <algorithm>

namespace gr::aircomp::dsp {

double fastest_turn(const air& air)
{
    return 2 * pi * (air.channel().doppler() + air.channel().largest_offset());
}

double round_samples(const air& air, size_t symbols)
{
    const waveform& w = air.settings().waveform;
    return symbols == max_values
               ? 0
               : double(divide_up(symbols, w.burst_symbols)) * w.burst_samples(w.burst_symbols);
}

lone_path::lone_path(const channel_model& model, const delay_line& paths, size_t path)
{
    std::vector<complex> alone(model.paths()), all(model.span().size());
    alone[path] = 1;
    paths.add(alone, model.span().first, all.data());
    const auto is_set = [](complex tap) { return tap != complex(); };
    const auto begin = std::find_if(all.begin(), all.end(), is_set),
               end = std::find_if(all.rbegin(), all.rend(), is_set).base();
    first = model.span().first + (begin - all.begin());
    double sum = 0;
    for (auto tap = begin; tap != end; ++tap) {
        taps.push_back(tap->real());
        sum += tap->real();
        delay += double(tap->real()) * (first + (tap - begin));
    }
    delay /= sum;
}

path_gains::path_gains(const air& air, const burst& burst, double start, double step)
    : d_channel(air.channel().draw(burst.round, burst.device, burst.antenna, start, step)),
      d_gains(air.channel().paths())
{
    const channel_model& model = air.channel();
    const size_t device = burst.device;
    const complex level = air.power().normalising_gain(device) * model.path_gain(device) *
                          model.shadowing(burst.round, device) *
                          (burst.free_phase ? model.free_phase(device) : 1);
    const double cycles = model.carrier_offset(device);
    for (size_t path = 0; path < model.paths(); ++path) { // the offset is the sender's
        d_paths.emplace_back(model, *d_channel.paths, path);
        d_factors.push_back(level * complex(phasor(-cycles * d_paths.back().delay)));
    }
    d_carrier = phasor(cycles * start);
    d_turn = phasor(cycles * step);
}

const buffer& path_gains::next()
{
    kernels::rotate(d_channel.fading.gains().data(), d_factors.data(), complex(d_carrier),
                    d_gains.size(), d_gains.data());
    d_channel.fading.advance();
    d_carrier *= d_turn;
    return d_gains;
}

} // namespace gr::aircomp::dsp
