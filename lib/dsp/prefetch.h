// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/types.h>

namespace gr::aircomp::dsp {

/// Asks for samples that are needed next, so that they arrive while a transform runs. A stream's
/// buffer is often in another core's cache.
inline void prefetch(const complex* samples, size_t count)
{
    constexpr size_t line = 64 / sizeof(complex), most = 1024;
    for (size_t i = 0; i < count && i < most; i += line)
        __builtin_prefetch(samples + i);
}

} // namespace gr::aircomp::dsp
