// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/air.h>
#include <gnuradio/aircomp/dsp/analog_mapper.h>
#include <gnuradio/aircomp/dsp/matched_filter.h>

namespace gr::aircomp::dsp {

/// A coherent sum over the air, from the devices' values to the estimate, without a flowgraph.
class analog_link
{
public:
    /// See matched_filter for `unbiased`.
    analog_link(const link_settings& settings, const analog_settings& analog, bool unbiased);

    /// Takes another channel and power control for the rounds to come.
    void retune(const channel_settings& channel, const power_settings& power);

    /// "subcarriers" or "samples": the quickest way that is exact for these settings.
    std::string method() const { return d_air->method(); }

    size_t values_per_symbol() const { return d_mapper.values_per_symbol(); }

    /// Runs a round, and writes update.size values.
    round_cost run(const update& update, float* estimate);

    /// What one device's amplifier would put out in that round. The error memory stays as it is.
    std::vector<complex> transmit(const update& update, size_t device);

    /// See analog_mapper.
    const std::vector<float>& memory() const { return d_mapper.memory(); }
    void set_memory(std::vector<float> memory) { d_mapper.set_memory(std::move(memory)); }

private:
    const complex* carry(air::worker& worker, const burst& burst) const;

    link_settings d_settings;
    analog_mapper d_mapper;
    matched_filter d_filter;
    std::unique_ptr<air> d_air;
};

} // namespace gr::aircomp::dsp
