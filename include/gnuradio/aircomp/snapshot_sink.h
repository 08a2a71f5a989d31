// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/types.h>
#include <gnuradio/block.h>

#include <functional>
#include <map>

namespace gr::aircomp {

/// Hands runs of consecutive samples to a function, and publishes what it returns. The probes are
/// built on it.
///
/// Stream in: any samples; tags are ignored. A snapshot starts at a sample that is not zero. It
/// takes `updates_per_second` in a second of wall time and skips the rest, so a slow function
/// can't hold the stream back for long, and nothing queues up. At 0 it skips only silence. If a
/// stream ends before the first snapshot is full, the function gets what there is.
class snapshot_sink : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<snapshot_sink>;

    /// Runs in the block's thread, and returns a message for any of the ports.
    using measurement =
        std::function<std::map<std::string, pmt::pmt_t>(const dsp::complex*, size_t)>;

    static sptr make(const std::string& name,
                     long snapshot_samples,
                     double updates_per_second,
                     const std::vector<std::string>& ports,
                     measurement measure);
};

} // namespace gr::aircomp
