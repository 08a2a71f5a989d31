// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/waveform.h>

namespace gr::aircomp::dsp {

/// White Gaussian noise, `snr_db` below unit power in a bandwidth of sample_rate.
class receiver_noise
{
public:
    receiver_noise(const waveform& waveform, std::optional<double> snr_db, uint64_t seed);

    /// Adds the noise of a burst, or of an untagged stream, from sample `position` on.
    void add(uint64_t round, size_t index, uint64_t position, size_t count, complex* samples) const;

    /// Adds noise of the strength that the demodulator would deliver, to a whole burst's symbols.
    void add_to_subcarriers(uint64_t round, size_t index, size_t count, complex* subcarriers) const;

private:
    uint64_t d_seed;
    double d_sample_power, d_subcarrier_power;
};

} // namespace gr::aircomp::dsp
