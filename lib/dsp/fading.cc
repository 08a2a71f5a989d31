// SPDX-License-Identifier: GPL-3.0-or-later

#include "kernels/kernels.h"
#include <gnuradio/aircomp/dsp/fading.h>

#include <cmath>

namespace gr::aircomp::dsp {
namespace {

/// With this many rays a path, the gain's fourth moment is within 1.6% of Rayleigh's.
constexpr size_t scattered_rays = 32;
constexpr size_t rays_per_path = scattered_rays + 1;

using kernels::ray_paths;
constexpr size_t group_doubles = rays_per_path * 2 * ray_paths;

} // namespace

/// Rounds that are far enough apart are independent. Each round halfway between two known ones is
/// then drawn given those two, which in a Markov chain is all that it depends on.
std::vector<complex> correlated_gains(size_t paths,
                                      uint64_t round,
                                      double correlation,
                                      const std::function<random_stream(uint64_t)>& stream)
{
    const auto draw = [&](uint64_t at, double power, std::vector<complex> mean) {
        stream(at).add_gaussian(0, power, paths, mean.data());
        return mean;
    };
    uint64_t span = 1;
    while (std::pow(correlation, span) > 1e-7)
        span *= 2;
    uint64_t first = round - round % span;
    std::vector<complex> before = draw(first, 1, std::vector<complex>(paths));
    if (first == round)
        return before;
    std::vector<complex> after = draw(first + span, 1, std::vector<complex>(paths));
    while (first != round) {
        span /= 2;
        const double near = std::pow(correlation, span);
        std::vector<complex> mean(paths);
        for (size_t path = 0; path < paths; ++path)
            mean[path] = (before[path] + after[path]) * float(near / (1 + near * near));
        const bool is_later = round >= first + span;
        (is_later ? before : after) =
            draw(first + span, (1 - near * near) / (1 + near * near), std::move(mean));
        first += is_later * span;
    }
    return before;
}

fading_process::fading_process(const delay_profile& profile,
                               std::vector<complex> gaussians,
                               double turns)
    : d_gains(std::move(gaussians))
{
    for (size_t path = 0; path < d_gains.size(); ++path)
        d_gains[path] *= float(std::sqrt(profile.scattered[path]));
    // A channel that doesn't fade at all keeps phase 0, and is the identity.
    if (profile.direct > 0)
        d_gains[0] +=
            complex(std::polar(std::sqrt(profile.direct), profile.direct < 1 ? 2 * pi * turns : 0));
}

fading_process::fading_process(const delay_profile& profile,
                               const random_stream& random,
                               double doppler,
                               double start,
                               double step)
    : d_gains(profile.scattered.size())
{
    uint64_t position = 0;
    const auto angle = [&] { return 2 * pi * random.uniform(position++); };
    const auto direct = std::polar(std::sqrt(profile.direct), angle());
    d_phasors.resize(divide_up(d_gains.size(), ray_paths) * group_doubles);
    d_turns.resize(d_phasors.size());
    size_t added = 0;
    const auto add_ray = [&](std::complex<double> phasor, double direction) {
        const double rate = 2 * pi * doppler * std::cos(direction);
        const size_t path = added / rays_per_path, ray = added++ % rays_per_path;
        const size_t at = path / ray_paths * group_doubles + ray * 2 * ray_paths + path % ray_paths;
        const auto first = phasor * std::polar(1.0, rate * start),
                   turn = std::polar(1.0, rate * step);
        d_phasors[at] = first.real();
        d_phasors[at + ray_paths] = first.imag();
        d_turns[at] = turn.real();
        d_turns[at + ray_paths] = turn.imag();
    };
    for (size_t path = 0; path < d_gains.size(); ++path) {
        const double direction = angle();
        add_ray(path == 0 ? direct : 0.0,
                profile.direct_doppler ? std::acos(*profile.direct_doppler) : direction);
        // One ray from each slice of the half circle gives the Bessel autocorrelation, and keeps
        // the frequencies apart, so that the power averages out over time as well.
        for (size_t slice = 0; slice < scattered_rays; ++slice) {
            const auto phasor =
                std::polar(std::sqrt(profile.scattered[path] / scattered_rays), angle());
            add_ray(phasor, (2 * pi * slice + angle()) / (2 * scattered_rays));
        }
    }
    advance();
}

void fading_process::advance()
{
    for (size_t first = 0, at = 0; at < d_phasors.size(); first += ray_paths, at += group_doubles) {
        double sums[2 * ray_paths];
        kernels::advance_rays(&d_phasors[at], &d_turns[at], rays_per_path, sums);
        for (size_t i = 0; i < std::min(ray_paths, d_gains.size() - first); ++i)
            d_gains[first + i] = { float(sums[i]), float(sums[i + ray_paths]) };
    }
}

} // namespace gr::aircomp::dsp
