// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/types.h>

#include <algorithm>

namespace gr::aircomp::dsp {

/// Has samples fetched from a flowgraph's buffer while a transform runs. A transform's own strides
/// defeat the processor's prefetcher. No more is asked for than the first-level cache can spare.
inline void prefetch(const complex* samples, size_t count)
{
    constexpr size_t line = 64 / sizeof(complex), most = 1024;
    for (size_t i = 0; i < std::min(count, most); i += line)
        __builtin_prefetch(samples + i);
}

} // namespace gr::aircomp::dsp
