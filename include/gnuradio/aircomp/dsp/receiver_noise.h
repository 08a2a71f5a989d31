// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/burst.h>
#include <gnuradio/aircomp/dsp/random.h>

namespace gr::aircomp::dsp {

/// What the demodulator delivers of receiver_noise, on each subcarrier.
double subcarrier_noise_power(const waveform& waveform, std::optional<double> snr_db);

/// White Gaussian noise, `snr_db` below unit power in a bandwidth of sample_rate.
class receiver_noise
{
public:
    receiver_noise(const waveform& waveform, std::optional<double> snr_db, uint64_t seed);

    /// Adds the noise of a burst, from sample `position` on. An untagged stream is the default
    /// burst.
    void add(const burst& burst, uint64_t position, size_t count, complex* samples) const;

    /// Adds noise of the strength that the demodulator would deliver, to a whole burst's symbols.
    void add_to_subcarriers(const burst& burst, size_t count, complex* subcarriers) const;

private:
    random_stream stream_of(const burst& burst) const;

    uint64_t d_seed;
    double d_sample_power, d_subcarrier_power;
};

} // namespace gr::aircomp::dsp
