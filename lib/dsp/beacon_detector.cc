// SPDX-License-Identifier: GPL-3.0-or-later

#include "kernels/kernels.h"
#include "require.h"
#include <gnuradio/aircomp/dsp/beacon_detector.h>

#include <volk/volk.h>

namespace gr::aircomp::dsp {
namespace {

/// In variances. White noise passes it with probability exp(-20), once in hours.
constexpr float threshold = 20;

} // namespace

beacon_detector::beacon_detector(size_t period, size_t repeats)
    : d_period(period), d_repeats(repeats)
{
    require_within("a beacon's period", period, 1, 1 << 16);
    require_within("a beacon's repeats", repeats, 2, 256);
}

bool beacon_detector::step(const complex* samples)
{
    sums& last = d_past.emplace_back(sums{ 0, kernels::energy(samples, d_period) });
    volk_32fc_x2_conjugate_dot_prod_32fc(&last.correlation, samples, samples - d_period, d_period);
    if (d_past.size() < 2 * d_repeats)
        return false;

    sums total{ 0, 0 };
    for (size_t i = 0; i < d_past.size(); ++i) {
        total.correlation += i < d_repeats ? d_past[i].correlation : -d_past[i].correlation;
        total.energy += d_past[i].energy;
    }
    d_past.pop_front();
    // Fourth powers of 32-bit counts would overflow a float.
    return std::norm(std::complex<double>(total.correlation)) * (2 * d_repeats * d_period) >
           double(threshold) * total.energy * total.energy;
}

} // namespace gr::aircomp::dsp
