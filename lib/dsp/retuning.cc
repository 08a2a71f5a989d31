// SPDX-License-Identifier: GPL-3.0-or-later

#include "kernels/kernels.h"
#include "require.h"
#include <gnuradio/aircomp/dsp/retuning.h>
#include <gnuradio/filter/interpolator_taps.h>

#include <algorithm>
#include <cmath>

namespace gr::aircomp::dsp {

void rotate(const complex* in, size_t count, double offset, complex gain, complex* out)
{
    const auto phasor = [offset](size_t n) {
        return complex(std::polar(1.0, 2 * pi * offset * n));
    };
    buffer phasors(256);
    for (size_t n = 0; n < phasors.size(); ++n)
        phasors[n] = phasor(n);
    for (size_t n = 0; n < count; n += phasors.size())
        kernels::rotate(in + n, phasors.data(), gain * phasor(n),
                        std::min(phasors.size(), count - n), out + n);
}

size_t limit(complex* samples, size_t count)
{
    constexpr float ceiling = 1 - 1e-6f; // so that rounding can't carry a sample past 1
    size_t limited = 0;
    for (complex* sample = samples; sample < samples + count; ++sample) {
        const float power = sample->real() * sample->real() + sample->imag() * sample->imag();
        if (power > ceiling) {
            *sample *= ceiling / std::sqrt(power);
            ++limited;
        }
    }
    return limited;
}

// GNU Radio's table has a filter of NTAPS for each of NSTEPS fractions of a sample. Two clocks
// differ so little that one filter serves for a run of samples.
void resample(
    const complex* in, size_t length, double first, double step, size_t count, complex* out)
{
    constexpr long run = 32, reach = run + NTAPS;
    require_within("the ratio of two clocks", step, 0.999, 1.001);
    require_within("the first sample", first, -1e12, 1e12);
    complex near[reach];
    for (size_t n = 0; n < count; n += run) {
        const double time = first + n * step + (step - 1) * run / 2;
        const long start = long(std::floor(time)) - (NTAPS / 2 - 1);
        const float* filter = taps[std::lround((time - std::floor(time)) * NSTEPS)];
        const bool is_inside = start >= 0 && size_t(start + reach) <= length;
        for (long i = 0; !is_inside && i < reach; ++i)
            near[i] = size_t(start + i) < length ? in[start + i] : 0;
        kernels::convolve(is_inside ? in + start : near, filter, NTAPS,
                          std::min<size_t>(run, count - n), out + n);
    }
}

} // namespace gr::aircomp::dsp
