// SPDX-License-Identifier: GPL-3.0-or-later

#include "require.h"
#include <gnuradio/aircomp/dsp/matched_filter.h>
#include <gnuradio/aircomp/dsp/random.h>

#include <cmath>

namespace gr::aircomp::dsp {
namespace {

/// A float's precision, by which recordings are compared bit for bit, in a double's range.
double float_digits(double value)
{
    int exponent;
    const float fraction = float(std::frexp(value, &exponent));
    return std::ldexp(double(fraction), exponent);
}

} // namespace

matched_filter::matched_filter(const waveform& waveform, const analog_format& format, bool unbiased)
    : d_width(waveform.checked().subcarriers), d_format(format.checked()), d_unbiased(unbiased)
{
}

void matched_filter::start_round(const burst& first, size_t antennas, size_t)
{
    require(antennas == 1, "it reads one antenna; the Encoder and Decoder blocks combine several");
    d_sums.assign(first.size, 0);
}

void matched_filter::add(const burst& burst, const complex* subcarriers, size_t)
{
    const auto* parts = reinterpret_cast<const float*>(subcarriers);
    const size_t step = d_format.signs() ? 1 : 2;
    float* sums = &d_sums[burst.first_value];
    for (size_t i = 0; i < burst.values; ++i)
        sums[i] += parts[i * step];
}

void matched_filter::finish(const gain_report& report, aggregate& out)
{
    out = { std::move(d_sums), {}, false };
    const size_t count = out.values.size();
    float* sums = out.values.data();
    require(report.senders.size() == d_width, "the gain message covers {} subcarriers, not {}",
            report.senders.size(), d_width);
    const double gain = d_unbiased ? report.mean_gain * (1 - report.silence) : 1;
    std::vector<double> weights;
    for (const float senders : report.senders)
        weights.push_back(senders > 0 ? float_digits(report.scale / (senders * gain)) : 0);

    if (d_format.scramble)
        scramble_signs(d_format.seed, report.round, 0, count, sums);
    const bool signs = d_format.signs();
    bool finite = true;
    for (size_t i = 0, k = 0; i < count; ++i, k = k + 1 < d_width ? k + 1 : 0) {
        const float sum = signs ? sums[i] : float(sums[i] * weights[k]);
        finite &= std::isfinite(sum);
        sums[i] = signs ? float((sum > 0) - (sum < 0)) : sum;
    }
    require(finite, "the received signal holds NaN or infinity");
}

} // namespace gr::aircomp::dsp
