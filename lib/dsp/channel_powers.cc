// SPDX-License-Identifier: GPL-3.0-or-later

#include "kernels/kernels.h"
#include <gnuradio/aircomp/dsp/channel_powers.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace gr::aircomp::dsp {

channel_powers::channel_powers(size_t channels)
    : d_fft(channels * bins_per_channel, fft::forward), d_window(channels * bins_per_channel),
      d_samples(d_window.size()), d_spectrum(d_window.size()), d_sums(channels)
{
    // The window also shifts the spectrum, so that the first bin lies just above the lowest
    // frequency.
    const double size = d_window.size(), gain = std::sqrt(8 / (3 * size * bins_per_channel));
    for (size_t n = 0; n < d_window.size(); ++n)
        d_window[n] = gain * std::pow(std::sin(pi * n / size), 2) * phasor(n * (0.5 - 0.5 / size));
}

void channel_powers::add(const complex* samples, size_t count)
{
    while (count > 0) {
        const size_t taken = std::min(count, d_window.size() - d_filled);
        kernels::multiply(samples, &d_window[d_filled], taken, &d_samples[d_filled]);
        samples += taken;
        count -= taken;
        d_filled = (d_filled + taken) % d_window.size();
        if (d_filled > 0)
            return;
        d_fft(d_samples.data(), d_spectrum.data());
        for (size_t channel = 0; channel < d_sums.size(); ++channel)
            d_sums[channel] +=
                kernels::energy(&d_spectrum[channel * bins_per_channel], bins_per_channel);
        ++d_transforms;
    }
}

std::vector<double> channel_powers::take()
{
    std::vector<double> powers = std::exchange(d_sums, std::vector<double>(d_sums.size()));
    for (double& power : powers)
        power /= d_transforms;
    d_filled = d_transforms = 0;
    return powers;
}

} // namespace gr::aircomp::dsp
