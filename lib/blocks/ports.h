// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/waveform.h>
#include <gnuradio/io_signature.h>

/// The three kinds of stream port that our blocks have.
namespace gr::aircomp::ports {

inline io_signature::sptr none()
{
    return io_signature::make(0, 0, 0);
}

inline io_signature::sptr samples(int most = 1)
{
    return io_signature::make(1, most, sizeof(dsp::complex));
}

inline io_signature::sptr symbols(const dsp::waveform& waveform)
{
    return io_signature::make(1, 1, waveform.checked().subcarriers * int(sizeof(dsp::complex)));
}

} // namespace gr::aircomp::ports
