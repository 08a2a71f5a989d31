// SPDX-License-Identifier: GPL-3.0-or-later

#include "kernels/kernels.h"
#include <gnuradio/aircomp/dsp/ofdm_modulator.h>

#include <algorithm>
#include <cmath>

namespace gr::aircomp::dsp {

ofdm_modulator::ofdm_modulator(const waveform& waveform)
    : d_waveform(waveform.checked()), d_fft(waveform.fft_samples(), fft::inverse),
      d_spectrum(waveform.fft_samples()), d_overlap(waveform.samples(waveform.ramp))
{
    for (size_t i = 0; i < d_overlap.size(); ++i)
        d_rise.push_back(float(0.5 - 0.5 * std::cos(pi * (i + 0.5) / d_overlap.size())));
}

complex* ofdm_modulator::head(complex* out)
{
    std::fill(d_overlap.begin(), d_overlap.end(), 0);
    return clear(out, d_waveform.padding_samples());
}

complex* ofdm_modulator::modulate(const complex* in, size_t symbols, complex* out)
{
    const size_t prefix = d_waveform.samples(d_waveform.prefix), ramp = d_overlap.size();
    const size_t period = d_waveform.symbol_samples();
    for (; symbols > 0; --symbols, in += d_waveform.subcarriers, out += period) {
        body(in, out + prefix);
        const complex* repeated = out + period - prefix;
        std::copy(repeated + ramp, repeated + prefix, out + ramp);
        for (size_t i = 0; i < ramp; ++i) {
            out[i] = repeated[i] * d_rise[i] + d_overlap[i];
            d_overlap[i] = out[prefix + i] * (1 - d_rise[i]);
        }
    }
    return out;
}

complex* ofdm_modulator::tail(complex* out)
{
    complex* silence = std::copy(d_overlap.begin(), d_overlap.end(), out);
    return clear(silence, d_waveform.padding_samples() - d_overlap.size());
}

void ofdm_modulator::body(const complex* in, complex* out)
{
    const size_t count = d_waveform.subcarriers, negative = count / 2;
    const float gain = 1 / std::sqrt(float(count));
    kernels::scale(in, gain, negative, d_spectrum.data() + d_spectrum.size() - negative);
    kernels::scale(in + negative, gain, count - negative, d_spectrum.data());
    d_fft(d_spectrum.data(), out);
}

} // namespace gr::aircomp::dsp
