// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>

namespace gr::aircomp {

/// Sensors that each listen to a stream of their own, and vote on which channels are in use.
///
/// Streams in: samples, one for each sensor. Message out `update`: after every `window` samples, a
/// row for each sensor, with the power in each of `channels` equal parts of its band, lowest
/// frequency first. It is in dB above `threshold_db`, so its sign is the vote. Powers are scaled so
/// that white noise of power 1 gives 0 dB in every channel. Message out `model` only announces the
/// round. No round waits for an aggregate.
class energy_sensors : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<energy_sensors>;

    static sptr make(int channels = 16, int window = 16384, double threshold_db = 1);

    /// From the next round on.
    virtual void set_threshold_db(double threshold_db) = 0;
};

} // namespace gr::aircomp
