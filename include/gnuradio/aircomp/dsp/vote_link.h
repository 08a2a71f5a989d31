// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/energy_detector.h>
#include <gnuradio/aircomp/dsp/symbol_tables.h>

namespace gr::aircomp::dsp {

/// A majority vote over the air, from the devices' values to the detector, without a flowgraph.
class vote_link
{
public:
    /// `coefficients` shape the symbols, as in fdss_shaper.
    vote_link(const link_settings& settings, const std::vector<complex>& coefficients);

    /// Takes another channel and power control for the rounds to come.
    void retune(const channel_settings& channel, const power_settings& power);

    /// "table", "subcarriers" or "samples": the quickest way that is exact for these settings.
    std::string method() const;

    /// Runs a round, and writes update.size votes and twice as many energies; see energy_detector.
    round_cost run(const update& update, float* votes, float* energies);

    /// What one device's amplifier would put out in that round.
    std::vector<complex> transmit(const update& update, size_t device);

private:
    struct receiver {
        fdss_shaper shaper;
        buffer bins;
    };

    link_settings d_settings;
    std::vector<complex> d_coefficients;
    vote_mapper d_mapper;
    energy_detector d_detector;
    std::vector<receiver> d_receivers; ///< one for each of the air's workers
    std::unique_ptr<air> d_air;
    bool d_uses_tables = false;
    std::optional<symbol_tables> d_tables; ///< built for the first round
};

} // namespace gr::aircomp::dsp
