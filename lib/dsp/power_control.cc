// SPDX-License-Identifier: GPL-3.0-or-later

#include "kernels/kernels.h"
#include "require.h"
#include <gnuradio/aircomp/dsp/power_control.h>

#include <cmath>
#include <map>

namespace gr::aircomp::dsp {

power_control::power_control(const power_settings& settings)
    : d_in_cell(!settings.distances_m.empty())
{
    require_within("reference_distance_m", settings.reference_distance_m, 1e-3, 1e9);
    require_within("reference_backoff_db", settings.reference_backoff_db, 0.01, 100);
    require_within("compensation_exponent", settings.compensation_exponent, 0, 8);
    const rapp amplifier(settings.saturation, settings.smoothness);

    double ceiling = INFINITY; // on the relative power
    if (settings.backoff_db) {
        require_within("backoff_db", *settings.backoff_db, 0.01, 100);
        const double nominal_db = d_in_cell ? settings.reference_backoff_db : *settings.backoff_db;
        require(nominal_db >= *settings.backoff_db,
                "backoff_db, the least allowed, exceeds reference_backoff_db ({})", nominal_db);
        d_other = settings.amplifier;
        d_saturation = float(settings.saturation);
        if (!d_other)
            d_rapp = amplifier;
        d_nominal_power =
            settings.saturation * settings.saturation * std::pow(10, -nominal_db / 10);
        ceiling = std::pow(10, (nominal_db - *settings.backoff_db) / 10);
    }

    std::map<double, float> drives; // by relative power: all devices out of range share one
    const std::vector<double> at_reference = { settings.reference_distance_m };
    for (const double distance_m : d_in_cell ? settings.distances_m : at_reference) {
        require_within("each of distances_m", distance_m, 1e-3, 1e9);
        const double relative =
            std::min(ceiling, std::pow(distance_m / settings.reference_distance_m,
                                       settings.compensation_exponent));
        const auto [level, is_new] = drives.try_emplace(relative, float(std::sqrt(relative)));
        if (is_new && !is_linear())
            level->second = solve_drive(settings, relative * d_nominal_power);
        d_levels.push_back({ relative, level->second });
    }
}

void power_control::amplify(const stage::place& place,
                            float drive,
                            complex* samples,
                            size_t count) const
{
    if (d_rapp)
        return d_rapp->apply(samples, count, samples, drive);
    if (!d_other)
        return kernels::scale(samples, drive, count, samples);
    kernels::scale(samples, drive / d_saturation, count, samples);
    d_other->apply(place, samples, count);
    kernels::scale(samples, d_saturation, count, samples);
}

/// Bisects the logarithm of the drive, over a range in which the mean output power only rises.
float power_control::solve_drive(const power_settings& settings, double power) const
{
    buffer samples;
    const auto output_power = [&](double drive) {
        samples.assign(settings.envelope.begin(), settings.envelope.end());
        amplify({}, float(drive), samples.data(), samples.size());
        return kernels::energy(samples.data(), samples.size()) / samples.size();
    };
    const double most = 1e4 * settings.saturation;
    double low = 0.1 * std::sqrt(power), high = most;
    require(output_power(low) <= power,
            "the envelope must have unit mean power, and the amplifier unit gain");
    if (d_other) // whose output may fall again when it is overdriven
        for (high = std::sqrt(power); high < most && output_power(high) < power;)
            high *= 1.1;
    require(output_power(high) >= power, "no drive takes this amplifier to so small a backoff_db");
    while (high > low * (1 + 1e-6)) {
        const double middle = std::sqrt(low * high);
        (output_power(middle) < power ? low : high) = middle;
    }
    return float(high);
}

const power_control::level& power_control::level_of(size_t device) const
{
    const size_t index = d_in_cell ? device : 0;
    require(index < d_levels.size(), "device {} has no distance: distances_m holds {}", device,
            d_levels.size());
    return d_levels[index];
}

} // namespace gr::aircomp::dsp
