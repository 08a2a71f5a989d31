// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/channel_settings.h>
#include <gnuradio/aircomp/dsp/random.h>

namespace gr::aircomp::dsp {

/// A channel's paths. The powers add up to 1.
struct delay_profile {
    explicit delay_profile(const channel_settings& settings);

    std::vector<double> delays_s;
    std::vector<double> scattered; ///< each path's Rayleigh power
    double direct = 0;             ///< the first path's steady power
};

/// The gains of one device's paths, at one moment after another.
class fading_process
{
public:
    /// The first moment is `start` samples into the round, and the others follow every `step`.
    /// `doppler` is in cycles a sample.
    fading_process(const delay_profile& profile,
                   const random_stream& random,
                   double doppler,
                   double start,
                   double step);

    const std::vector<complex>& gains() const { return d_gains; }
    void advance();

private:
    /// A wave that reaches the receiver from one direction.
    struct ray {
        std::complex<double> phasor, turn;
    };

    std::vector<complex> d_gains;
    std::vector<ray> d_rays; ///< the same number for each path; none without Doppler
};

} // namespace gr::aircomp::dsp
