// SPDX-License-Identifier: GPL-3.0-or-later

#include "require.h"
#include <gnuradio/aircomp/dsp/fading.h>

#include <cmath>
#include <map>
#include <numeric>

namespace gr::aircomp::dsp {
namespace {

struct path {
    double delay_ns, power_db;
};

// EPA, EVA and ETU are the profiles of 3GPP TS 36.104, annex B.2.
// clang-format off
const std::map<std::string, std::vector<path>> named_profiles = {
    { "awgn", { { 0, 0 } } },
    { "flat", { { 0, 0 } } },
    { "rician", { { 0, 0 } } },
    { "epa", { { 0, 0 }, { 30, -1 }, { 70, -2 }, { 90, -3 }, { 110, -8 }, { 190, -17.2 },
               { 410, -20.8 } } },
    { "eva", { { 0, 0 }, { 30, -1.5 }, { 150, -1.4 }, { 310, -3.6 }, { 370, -0.6 }, { 710, -9.1 },
               { 1090, -7 }, { 1730, -12 }, { 2510, -16.9 } } },
    { "etu", { { 0, -1 }, { 50, -1 }, { 120, -1 }, { 200, 0 }, { 230, 0 }, { 500, 0 },
               { 1600, -3 }, { 2300, -5 }, { 5000, -7 } } },
};
// clang-format on

std::vector<path> paths_of(const channel_settings& settings)
{
    if (settings.channel != "custom") {
        const auto named = named_profiles.find(settings.channel);
        require(named != named_profiles.end(),
                "channel must be awgn, flat, rician, epa, eva, etu or custom, not \"{}\"",
                settings.channel);
        require(settings.delays_s.empty() && settings.powers_db.empty(),
                "delays_s and powers_db need channel \"custom\", not \"{}\"", settings.channel);
        return named->second;
    }
    require_within("the number of delays_s", settings.delays_s.size(), 1, 1024);
    require(settings.delays_s.size() == settings.powers_db.size(),
            "{} delays_s need as many powers_db, not {}", settings.delays_s.size(),
            settings.powers_db.size());
    std::vector<path> paths;
    for (size_t i = 0; i < settings.delays_s.size(); ++i) {
        require_within("each of delays_s", settings.delays_s[i], 0, 1e4);
        require_within("each of powers_db", settings.powers_db[i], -300, 300);
        paths.push_back({ settings.delays_s[i] * 1e9, settings.powers_db[i] });
    }
    return paths;
}

/// With this many rays a path, the gain's fourth moment is within 1.6% of Rayleigh's.
constexpr size_t scattered_rays = 32;
constexpr size_t rays_per_path = scattered_rays + 1;

} // namespace

delay_profile::delay_profile(const channel_settings& settings)
{
    require_within("rician_k", settings.rician_k, 0, 1e9);
    if (settings.channel == "awgn")
        direct = 1;
    if (settings.channel == "rician")
        direct = settings.rician_k / (settings.rician_k + 1);

    for (const path& path : paths_of(settings)) {
        delays_s.push_back(path.delay_ns * 1e-9);
        scattered.push_back(std::pow(10, path.power_db / 10));
    }
    const double total = std::accumulate(scattered.begin(), scattered.end(), 0.0);
    for (double& power : scattered)
        power *= (1 - direct) / total;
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
    // A channel that doesn't fade at all keeps phase 0, and is the identity.
    const auto direct = std::polar(std::sqrt(profile.direct), profile.direct < 1 ? angle() : 0);

    if (doppler == 0) {
        random.add_gaussian(0, 1, d_gains.size(), d_gains.data());
        for (size_t path = 0; path < d_gains.size(); ++path)
            d_gains[path] *= float(std::sqrt(profile.scattered[path]));
        d_gains[0] += complex(direct);
        return;
    }

    const auto add_ray = [&](std::complex<double> phasor, double direction) {
        const double rate = 2 * pi * doppler * std::cos(direction);
        d_rays.push_back({ phasor * std::polar(1.0, rate * start), std::polar(1.0, rate * step) });
    };
    for (size_t path = 0; path < d_gains.size(); ++path) {
        add_ray(path == 0 ? direct : 0.0, angle());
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
    for (size_t path = 0; path < d_rays.size() / rays_per_path; ++path) {
        std::complex<double> gain = 0;
        for (size_t i = path * rays_per_path; i < (path + 1) * rays_per_path; ++i) {
            gain += d_rays[i].phasor;
            d_rays[i].phasor *= d_rays[i].turn;
        }
        d_gains[path] = complex(gain);
    }
}

} // namespace gr::aircomp::dsp
