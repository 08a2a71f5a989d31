// SPDX-License-Identifier: GPL-3.0-or-later

#include <gnuradio/aircomp/dsp/delay_line.h>

#include <algorithm>
#include <cmath>

namespace gr::aircomp::dsp {
namespace {

long half_length(const waveform& waveform)
{
    return waveform.oversampling == 1 ? 24 : std::min(8, 2 * waveform.oversampling + 1);
}

/// I0(beta sqrt(1 - x^2)) by its series, which is many times quicker than std::cyl_bessel_i.
double kaiser(double x)
{
    constexpr double beta = 7.5;
    const double quarter_square = beta * beta * (1 - x * x) / 4;
    double sum = 1;
    for (int k = 16; k > 0; --k)
        sum = 1 + sum * (quarter_square * (1.0 / (k * k)));
    return sum;
}

} // namespace

delay_line::span delay_line::reach(const waveform& waveform, double delay_s, double jitter_s)
{
    const double delay = delay_s * waveform.stream_rate(),
                 jitter = jitter_s * waveform.stream_rate();
    if (jitter == 0 && std::abs(delay - std::round(delay)) < 1e-6)
        return { std::lround(delay), std::lround(delay) };
    return { long(std::floor(delay - jitter)) - half_length(waveform) + 1,
             long(std::floor(delay + jitter)) + half_length(waveform) };
}

delay_line::delay_line(const waveform& waveform,
                       const std::vector<double>& delays_s,
                       double timing_error_s)
{
    for (const double path_delay_s : delays_s) {
        const double delay_s = path_delay_s + timing_error_s;
        const span span = reach(waveform, delay_s);
        interpolator path{ span.first, std::vector<float>(span.size(), 1) };
        if (span.size() > 1) {
            double x = span.first - delay_s * waveform.stream_rate();
            double sine = std::sin(pi * x) / (pi * kaiser(0));
            for (float& tap : path.taps) {
                tap = float(sine / x * kaiser(x / half_length(waveform)));
                x += 1;
                sine = -sine;
            }
        }
        d_paths.push_back(std::move(path));
    }
}

void delay_line::add(const std::vector<complex>& gains, long first, complex* taps) const
{
    for (size_t i = 0; i < d_paths.size(); ++i) {
        const complex gain = gains[i];
        complex* tap = taps + (d_paths[i].first - first);
        for (const float weight : d_paths[i].taps)
            *tap++ += gain * weight;
    }
}

} // namespace gr::aircomp::dsp
