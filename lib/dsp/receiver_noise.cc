// SPDX-License-Identifier: GPL-3.0-or-later

#include "require.h"
#include <gnuradio/aircomp/dsp/receiver_noise.h>

#include <cmath>

namespace gr::aircomp::dsp {

namespace {

double noise_power(std::optional<double> snr_db)
{
    const double level_db = snr_db.value_or(INFINITY);
    require(level_db >= -150, "snr_db must be a number from -150 up, not {}", level_db);
    return std::pow(10, -level_db / 10);
}

} // namespace

double subcarrier_noise_power(const waveform& waveform, std::optional<double> snr_db)
{
    return noise_power(snr_db) * waveform.subcarriers / waveform.fft_size;
}

receiver_noise::receiver_noise(const waveform& waveform,
                               std::optional<double> snr_db,
                               uint64_t seed)
    : d_seed(seed), d_sample_power(noise_power(snr_db) * waveform.oversampling),
      d_subcarrier_power(subcarrier_noise_power(waveform, snr_db))
{
}

void receiver_noise::add(const burst& burst,
                         uint64_t position,
                         size_t count,
                         complex* samples) const
{
    stream_of(burst).add_gaussian(position, d_sample_power, count, samples);
}

void receiver_noise::add_to_subcarriers(const burst& burst,
                                        size_t count,
                                        complex* subcarriers) const
{
    stream_of(burst).add_gaussian(0, d_subcarrier_power, count, subcarriers);
}

random_stream receiver_noise::stream_of(const burst& burst) const
{
    return { d_seed, purpose::noise, burst.round, burst.antenna << 48 | burst.index };
}

} // namespace gr::aircomp::dsp
