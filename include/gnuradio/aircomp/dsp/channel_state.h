// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/fading_statistics.h>
#include <gnuradio/aircomp/dsp/types.h>

#include <optional>
#include <vector>

namespace gr::aircomp::dsp {

/// The fading of some devices at the start of a round, without the path loss.
struct channel_state {
    uint64_t round = 0;
    size_t antennas = 1, subcarriers = 0;
    double mean_gain = 1; ///< see fading_statistics::phase_gain()
    fading_statistics statistics;
    std::optional<fading_statistics::inversion> inversion; ///< if `statistics` can't tell it
    double noise_power = 0;                                ///< on a subcarrier
    bool has_path_loss = false;
    std::vector<complex> responses; ///< by device, antenna and subcarrier
};

} // namespace gr::aircomp::dsp
