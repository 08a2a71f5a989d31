// SPDX-License-Identifier: GPL-3.0-or-later

#include "kernels/kernels.h"
#include <gnuradio/aircomp/dsp/symbol_amplifier.h>

#include <memory>

namespace gr::aircomp::dsp {

static_assert(symbol_amplifier::batch == kernels::lane_symbols);

bool symbol_amplifier::suits(const waveform& waveform)
{
    const int size = waveform.fft_size;
    return size >= 4 && size <= 2048 && (size & (size - 1)) == 0;
}

symbol_amplifier::symbol_amplifier(const waveform& waveform)
    : d_waveform(waveform),
      d_work(kernels::lane_floats * (waveform.fft_size + 2 * waveform.subcarriers + 17))
{
    for (int n = 0; n < waveform.fft_size; ++n)
        d_roots.emplace_back(phasor(double(n) / waveform.fft_size));
    for (int phase = 0; phase < waveform.oversampling; ++phase)
        for (int i = 0; i < waveform.subcarriers; ++i)
            d_shifts.emplace_back(
                phasor(double(phase * (i - waveform.subcarriers / 2)) / waveform.fft_samples()));
}

void symbol_amplifier::apply(
    const rapp& curve, float drive, const complex* in, size_t symbols, complex* out)
{
    void* work = d_work.data();
    size_t room = d_work.size() * sizeof(float);
    const kernels::lane_plan plan{ size_t(d_waveform.fft_size),
                                   size_t(d_waveform.subcarriers),
                                   size_t(d_waveform.oversampling),
                                   d_roots.data(),
                                   d_shifts.data(),
                                   static_cast<float*>(std::align(64, 1, work, room)) };
    kernels::amplify_symbols(plan, in, symbols, drive, float(curve.saturation()),
                             float(curve.smoothness()), out);
}

} // namespace gr::aircomp::dsp
