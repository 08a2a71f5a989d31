// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/delay_profile.h>
#include <gnuradio/aircomp/dsp/random.h>

#include <functional>

namespace gr::aircomp::dsp {

/// Unit Gaussian gains of a round, whose correlation with those of the round n later is
/// `correlation` to the power n. stream(r) gives round r's own numbers. It takes only a few draws,
/// whichever the round.
std::vector<complex> correlated_gains(size_t paths,
                                      uint64_t round,
                                      double correlation,
                                      const std::function<random_stream(uint64_t)>& stream);

/// The gains of one device's paths, at one moment after another.
class fading_process
{
public:
    /// The first moment is `start` samples into the round, and the others follow every `step`.
    /// `doppler` is in cycles a sample, and above 0.
    fading_process(const delay_profile& profile,
                   const random_stream& random,
                   double doppler,
                   double start,
                   double step);

    /// Gains that hold for the round.
    explicit fading_process(std::vector<complex> gains) : d_gains(std::move(gains)) {}

    /// Likewise, from unit Gaussian gains and a random phase for the direct path, in turns.
    fading_process(const delay_profile& profile, std::vector<complex> gaussians, double turns);

    const std::vector<complex>& gains() const { return d_gains; }
    void advance();

private:
    std::vector<complex> d_gains;

    /// Of the rays, which are waves from one direction each, as the kernel takes them.
    std::vector<double> d_phasors, d_turns;
};

} // namespace gr::aircomp::dsp
