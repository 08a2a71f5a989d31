// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/channel_settings.h>

namespace gr::aircomp::dsp {

/// A channel's paths. The powers add up to 1.
struct delay_profile {
    explicit delay_profile(const channel_settings& settings);

    std::vector<double> delays_s;
    std::vector<double> scattered; ///< each path's Rayleigh power, or its mean power if measured
    double direct = 0;             ///< the first path's steady power

    /// The direct path's share of the Doppler shift; without it, its direction is random.
    std::optional<double> direct_doppler;
};

} // namespace gr::aircomp::dsp
