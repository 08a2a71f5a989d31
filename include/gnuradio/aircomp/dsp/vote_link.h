// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/energy_detector.h>
#include <gnuradio/aircomp/dsp/symbol_tables.h>

namespace gr::aircomp::dsp {

/// Votes over the air, from the devices' values to the detector, without a flowgraph.
class vote_link
{
public:
    /// See energy_detector for `soft`.
    vote_link(const link_settings& settings, const vote_settings& votes, bool soft);

    /// Takes another channel and power control for the rounds to come.
    void retune(const channel_settings& channel, const power_settings& power);

    /// "table", "subcarriers" or "samples": the quickest exact way for the last round or, before
    /// any, for a large one.
    std::string method() const { return d_uses_tables ? "table" : d_air->method(); }

    size_t values_per_symbol() const { return d_mapper.values_per_symbol(); }

    /// Runs a round, and writes update.size values and twice as many energies; see energy_detector.
    round_cost run(const update& update, float* aggregate, float* energies);

    /// What one device's amplifier would put out in that round.
    std::vector<complex> transmit(const update& update, size_t device);

private:
    struct receiver {
        fdss_shaper shaper;
        buffer bins;
    };

    void receive(air::worker& worker, const burst& burst);

    link_settings d_settings;
    vote_mapper d_mapper;
    energy_detector d_detector;
    std::vector<receiver> d_receivers; ///< one for each of the air's workers, if votes are spread
    std::unique_ptr<air> d_air;
    bool d_uses_tables = false;
    std::optional<symbol_tables> d_tables; ///< built for the first round
};

} // namespace gr::aircomp::dsp
