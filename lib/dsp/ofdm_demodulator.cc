// SPDX-License-Identifier: GPL-3.0-or-later

#include "kernels/kernels.h"
#include <gnuradio/aircomp/dsp/ofdm_demodulator.h>

#include <algorithm>
#include <cmath>

namespace gr::aircomp::dsp {

subcarrier_reader::subcarrier_reader(const waveform& waveform, double gain, double early)
    : d_fft(waveform.checked().fft_samples(), fft::forward, fft::engine::fftw),
      d_spectrum(waveform.fft_samples())
{
    for (int i = 0; i < waveform.subcarriers; ++i) {
        const int k = i - waveform.subcarriers / 2;
        d_weights.emplace_back(std::polar(gain, 2 * pi * k * early / d_spectrum.size()));
    }
}

double subcarrier_reader::inverse_gain(const waveform& waveform)
{
    return std::sqrt(waveform.subcarriers) / waveform.fft_samples();
}

void subcarrier_reader::read(const complex* window, complex* out)
{
    const size_t negative = d_weights.size() / 2, rest = d_weights.size() - negative;
    d_fft(window, d_spectrum.data());
    kernels::multiply(d_spectrum.data() + d_spectrum.size() - negative, d_weights.data(), negative,
                      out);
    kernels::multiply(d_spectrum.data(), d_weights.data() + negative, rest, out + negative);
}

ofdm_demodulator::ofdm_demodulator(const waveform& waveform)
    : d_waveform(waveform),
      d_reader(
          waveform, subcarrier_reader::inverse_gain(waveform), waveform.samples(waveform.advance)),
      d_window(waveform.fft_samples())
{
}

void ofdm_demodulator::start_stream()
{
    d_filled = 0;
    d_skip = d_waveform.samples(d_waveform.prefix - d_waveform.advance);
    d_symbols = SIZE_MAX;
}

void ofdm_demodulator::start_burst(size_t symbols)
{
    start_stream();
    d_skip += d_waveform.padding_samples();
    d_symbols = symbols;
}

size_t ofdm_demodulator::samples_for(size_t symbols) const
{
    return d_skip + d_window.size() - d_filled + (symbols - 1) * d_waveform.symbol_samples();
}

size_t ofdm_demodulator::demodulate(const complex* in, size_t count, complex* out)
{
    const complex* const end = in + count;
    size_t completed = 0;
    while (in != end && d_symbols > 0) {
        const size_t skipped = std::min<size_t>(d_skip, end - in);
        d_skip -= skipped;
        in += skipped;

        const size_t taken = std::min<size_t>(d_window.size() - d_filled, end - in);
        const bool whole = taken == d_window.size();
        if (!whole)
            std::copy_n(in, taken, d_window.data() + d_filled);
        d_filled += taken;
        if (d_filled == d_window.size()) {
            d_reader.read(whole ? in : d_window.data(), out + completed++ * d_waveform.subcarriers);
            d_filled = 0;
            d_skip = d_waveform.samples(d_waveform.prefix);
            --d_symbols;
        }
        in += taken;
    }
    return completed;
}

} // namespace gr::aircomp::dsp
