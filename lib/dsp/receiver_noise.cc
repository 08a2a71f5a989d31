// SPDX-License-Identifier: GPL-3.0-or-later

#include "require.h"
#include <gnuradio/aircomp/dsp/random.h>
#include <gnuradio/aircomp/dsp/receiver_noise.h>

#include <cmath>

namespace gr::aircomp::dsp {

receiver_noise::receiver_noise(const waveform& waveform,
                               std::optional<double> snr_db,
                               uint64_t seed)
    : d_seed(seed)
{
    const double level_db = snr_db.value_or(INFINITY);
    require(level_db >= -150, "snr_db must be a number from -150 up, not {}", level_db);
    const double power = std::pow(10, -level_db / 10);
    d_sample_power = power * waveform.oversampling;
    d_subcarrier_power = power * waveform.subcarriers / waveform.fft_size;
}

void receiver_noise::add(
    uint64_t round, size_t index, uint64_t position, size_t count, complex* samples) const
{
    random_stream(d_seed, purpose::noise, round, index)
        .add_gaussian(position, d_sample_power, count, samples);
}

void receiver_noise::add_to_subcarriers(uint64_t round,
                                        size_t index,
                                        size_t count,
                                        complex* subcarriers) const
{
    random_stream(d_seed, purpose::noise, round, index)
        .add_gaussian(0, d_subcarrier_power, count, subcarriers);
}

} // namespace gr::aircomp::dsp
