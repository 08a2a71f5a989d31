// SPDX-License-Identifier: GPL-3.0-or-later

// The estimate is Rician, and E[h | estimate] is `trust` times it, and the direct path for the
// rest.

#include <gnuradio/aircomp/dsp/fading_statistics.h>
#include <gnuradio/aircomp/dsp/types.h>

#include <algorithm>
#include <cmath>

namespace gr::aircomp::dsp {
namespace {

/// exp(-x) I_order(x), also where the Bessel function itself would overflow.
double scaled_bessel(int order, double x)
{
    if (x > 500)
        return (1 + (1 - 4.0 * order * order) / (8 * x)) / std::sqrt(2 * pi * x);
    return std::exp(-x) * std::cyl_bessel_i(order, x);
}

/// The chance that two Rayleigh powers, whose gains have that correlation, both pass the level that
/// each passes with that `chance`. Their joint density is a geometric mixture of gamma densities.
double chance_of_both(double chance, double correlation)
{
    const double square = std::min(correlation * correlation, 0.9999),
                 level = -std::log(chance) / (1 - square);
    double both = 0, passing = 0, weight = 1 - square;
    for (int k = 0; weight > 1e-7 * chance * (1 - square); ++k, weight *= square) {
        passing += std::exp(k * std::log(level) - level - std::lgamma(k + 1.0));
        both += weight * passing * passing;
    }
    return both;
}

} // namespace

double fading_statistics::phase_gain() const
{
    const double variance = 1 - direct_power + error_variance;
    if (variance == 0)
        return 1;
    const double k = direct_power / variance, trust = (1 - direct_power) / variance;
    const double i0 = scaled_bessel(0, k / 2), i1 = scaled_bessel(1, k / 2);
    const double mean_size = std::sqrt(pi * variance) / 2 * ((1 + k) * i0 + k * i1);
    const double mean_cosine = std::sqrt(pi * k) / 2 * (i0 + i1);
    return trust * mean_size + (1 - trust) * std::sqrt(direct_power) * mean_cosine;
}

fading_statistics::inversion fading_statistics::inverted(double threshold) const
{
    const double variance = 1 - direct_power + error_variance;
    if (variance == 0)
        return {};

    // The midpoint rule over the estimate's magnitude, as far as its density counts.
    constexpr int steps = 512;
    const double direct = std::sqrt(direct_power), reach = 6 * std::sqrt(variance);
    const double low = std::max(std::sqrt(threshold), direct - reach);
    const double step = (std::max(low, direct) + reach - low) / steps;
    double chance = 0, direct_over_estimate = 0;
    for (int i = 0; i < steps; ++i) {
        const double size = low + (i + 0.5) * step, x = 2 * size * direct / variance;
        const double weight =
            2 * step / variance * std::exp(-std::pow(size - direct, 2) / variance);
        chance += weight * size * scaled_bessel(0, x);
        direct_over_estimate += weight * direct * scaled_bessel(1, x);
    }
    if (chance < 1e-12) // no device will ever send
        return {};
    const double trust = (1 - direct_power) / variance;
    const double gain = trust + (1 - trust) * direct_over_estimate / chance;
    if (!is_redrawn || chance >= 1)
        return { 1, gain, 0 };
    return { chance, gain,
             1 - (correlation > 0 ? chance_of_both(chance, trust * correlation) / chance
                                  : chance) };
}

} // namespace gr::aircomp::dsp
