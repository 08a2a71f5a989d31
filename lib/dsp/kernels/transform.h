// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/types.h>

/// The kernel behind dsp::fft, which is its only caller.
namespace gr::aircomp::dsp::kernels {

/// For the sizes that transform_points() has, the rows of its matrix of points; for others, 0.
constexpr size_t transform_rows(size_t size)
{
    return size == 64 || size == 128 ? 8 : size == 256 || size == 512 ? 16 : size == 1024 ? 32 : 0;
}

/// out[k] = the sum of in[n] * exp(2 pi i direction k n / size), for a direction of 1 or -1. They
/// must not overlap. With c + i s = exp(2 pi i direction row column / size), `twiddles` has the
/// matrix of (c, c) and then that of (-s, s). Returns false where vectors are too short to beat
/// FFTW.
bool transform_points(
    const complex* in, size_t size, const complex* twiddles, int direction, complex* out);

} // namespace gr::aircomp::dsp::kernels
