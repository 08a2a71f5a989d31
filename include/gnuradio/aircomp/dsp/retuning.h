// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/types.h>

/// What a burst goes through between two radios whose clocks differ.
namespace gr::aircomp::dsp {

/// out[n] = gain * in[n] * exp(2 pi i * offset * n), with `offset` in cycles a sample.
void rotate(const complex* in, size_t count, double offset, complex gain, complex* out);

/// Shortens the samples that lie beyond full scale, which is 1, and returns how many did.
size_t limit(complex* samples, size_t count);

/// out[n] = the signal at `first + n * step` of its samples, which is 0 beyond its ends. The signal
/// must keep within the middle half of its band.
void resample(
    const complex* in, size_t length, double first, double step, size_t count, complex* out);

} // namespace gr::aircomp::dsp
