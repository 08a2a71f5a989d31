// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <tuple>

namespace gr::aircomp::dsp {

/// How a subcarrier's gain h, and a device's estimate h + e of it, are distributed over the rounds.
/// From this the receiver knows what pre-correction leaves of a value, on average.
struct fading_statistics {
    double direct_power = 1;   ///< the steady share of h's unit power; the rest is Rayleigh
    double error_variance = 0; ///< of e
    double correlation = 0;    ///< of the Rayleigh part, from one round to the next
    bool is_redrawn = false;   ///< whether each round has another h
    double shadowing_db = 0;   ///< deviation of a log-normal factor on h
    bool is_shadowing_redrawn = false;

    /// The mean of Re(h exp(-i arg(h + e))): what cancelling the estimated phase leaves (mu_h).
    double phase_gain() const;

    struct inversion {
        double chance = 1; ///< that a device which can send in some rounds does so in this one
        double gain = 1;   ///< the mean of Re(h / (h + e)) when it does
        double after_silence = 0; ///< the chance that it then sent nothing in the round before
    };

    /// For a device that inverts its estimate where the power gain reaches `threshold`.
    inversion inverted(double threshold) const;

    bool operator==(const fading_statistics& other) const
    {
        return std::tie(direct_power, error_variance, correlation, is_redrawn, shadowing_db,
                        is_shadowing_redrawn) ==
               std::tie(other.direct_power, other.error_variance, other.correlation,
                        other.is_redrawn, other.shadowing_db, other.is_shadowing_redrawn);
    }
};

} // namespace gr::aircomp::dsp
