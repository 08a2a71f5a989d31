// SPDX-License-Identifier: GPL-3.0-or-later

#include "kernels/kernels.h"
#include <gnuradio/aircomp/dsp/transmitter.h>

#include <algorithm>

namespace gr::aircomp::dsp {
namespace {

/// About what the first-level cache holds beside the other buffers.
constexpr size_t step_samples = 2560;

} // namespace

transmitter::transmitter(const waveform& waveform,
                         const mapper& mapper,
                         const std::vector<complex>& coefficients,
                         const power_control& power)
    : d_waveform(waveform.checked()), d_mapper(mapper), d_power(power),
      d_step(divide_up(step_samples, waveform.symbol_samples())), d_modulator(waveform),
      d_reader(waveform, subcarrier_reader::inverse_gain(waveform), 0),
      d_mapped(d_step * waveform.subcarriers), d_subcarriers(d_mapped.size()),
      d_samples(waveform.burst_samples(d_step))
{
    if (!coefficients.empty())
        d_shaper.emplace(waveform.subcarriers, coefficients, fdss_shaper::mode::shape);
}

transmitter::source transmitter::mapped(const burst& burst, size_t device) const
{
    return
        [this, device, first_value = burst.first_value](size_t first, size_t count, complex* out) {
            d_mapper.map(device, first_value + first * d_mapper.values_per_symbol(), count, out);
        };
}

template <typename Use>
void transmitter::in_steps(size_t symbols, const source& write, const Use& use)
{
    for (size_t first = 0; first < symbols; first += d_step) {
        const size_t count = std::min(d_step, symbols - first);
        write(first, count, d_mapped.data());
        use(count);
    }
}

void transmitter::send_samples(const burst& burst, size_t device, const sink& take)
{
    send_samples(symbols_in(burst), mapped(burst, device), device, take);
}

void transmitter::send_samples(size_t symbols, const source& write, size_t device, const sink& take)
{
    complex* samples = d_samples.data();
    const auto send_until = [&](const complex* end) {
        if (d_power.amplifier())
            d_power.amplifier()->apply(samples, end - samples, samples, d_power.drive(device));
        else
            kernels::scale(samples, d_power.drive(device), end - samples, samples);
        take(samples, end - samples);
    };
    send_until(d_modulator.head(samples));
    in_steps(symbols, write, [&](size_t count) {
        send_until(d_modulator.modulate(shape(d_mapped.data(), count), count, samples));
    });
    send_until(d_modulator.tail(samples));
}

void transmitter::send_symbols(const burst& burst, size_t device, const sink& take)
{
    in_steps(symbols_in(burst), mapped(burst, device),
             [&](size_t count) { take(radiate(d_mapped.data(), count, device), count); });
}

const complex* transmitter::radiate(const complex* mapped, size_t symbols, size_t device)
{
    const size_t width = d_waveform.subcarriers, length = d_waveform.fft_samples();
    const complex* shaped = shape(mapped, symbols);
    if (!d_power.amplifier()) {
        kernels::scale(shaped, d_power.drive(device), symbols * width, d_subcarriers.data());
        return d_subcarriers.data();
    }
    // The amplifier has no memory, so the prefix remains a copy of the body and adds nothing.
    for (size_t symbol = 0; symbol < symbols; ++symbol)
        d_modulator.body(shaped + symbol * width, &d_samples[symbol * length]);
    d_power.amplifier()->apply(d_samples.data(), symbols * length, d_samples.data(),
                               d_power.drive(device));
    for (size_t symbol = 0; symbol < symbols; ++symbol)
        d_reader.read(&d_samples[symbol * length], &d_subcarriers[symbol * width]);
    return d_subcarriers.data();
}

const complex* transmitter::shape(const complex* mapped, size_t symbols)
{
    if (!d_shaper)
        return mapped;
    d_shaper->apply(mapped, symbols, d_subcarriers.data());
    return d_subcarriers.data();
}

} // namespace gr::aircomp::dsp
