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

/// Calls use(probability, amplitude, statistics) over the range of the shadowing. The statistics
/// are in units of that amplitude.
template <typename Use>
void over_shadowing(const fading_statistics& all, const Use& use)
{
    constexpr double step = 0.125;
    for (double normal = step / 2 - 6; normal < 6; normal += step) {
        const double amplitude = std::pow(10, all.shadowing_db * normal / 20);
        use(step * std::exp(-normal * normal / 2) / std::sqrt(2 * pi), amplitude,
            fading_statistics{ all.direct_power, all.error_variance / (amplitude * amplitude) });
    }
}

/// The chance of reaching the threshold, and that times the mean gain when it is reached.
std::pair<double, double> reaching(const fading_statistics& statistics, double threshold)
{
    const double variance = 1 - statistics.direct_power + statistics.error_variance;
    if (variance == 0)
        return { threshold <= 1, threshold <= 1 };

    // The midpoint rule over the estimate's magnitude, as far as its density counts.
    constexpr int steps = 512;
    const double direct = std::sqrt(statistics.direct_power), reach = 6 * std::sqrt(variance);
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
    const double trust = (1 - statistics.direct_power) / variance;
    return { chance, trust * chance + (1 - trust) * direct_over_estimate };
}

} // namespace

double fading_statistics::phase_gain() const
{
    if (shadowing_db > 0) {
        double mean = 0;
        over_shadowing(*this, [&](double probability, double amplitude, const auto& rest) {
            mean += probability * amplitude * rest.phase_gain();
        });
        return mean;
    }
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
    double chance = 0, gains = 0, twice = 0;
    const auto add = [&](double probability, double amplitude, const fading_statistics& rest) {
        const auto [reached, gain] = reaching(rest, threshold / (amplitude * amplitude));
        chance += probability * reached;
        gains += probability * gain;
        const double scattered = 1 - direct_power;
        const bool is_correlated = correlation > 0 && reached > 1e-12 && reached < 1;
        twice += probability * (is_correlated
                                    ? chance_of_both(reached, correlation * scattered /
                                                                  (scattered + rest.error_variance))
                                    : reached * reached);
    };
    if (shadowing_db > 0)
        over_shadowing(*this, add);
    else
        add(1, 1, *this);
    if (chance < 1e-12) // no device will ever send
        return {};
    if (!is_redrawn || chance >= 1)
        return { 1, gains / chance, 0 };
    return { chance, gains / chance, 1 - (is_shadowing_redrawn ? chance : twice / chance) };
}

} // namespace gr::aircomp::dsp
