// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/window_cutter.h>
#include <gnuradio/block.h>

namespace gr::aircomp {

/// Keeps a radio's time, and cuts windows from what it receives: those asked for, and those in
/// which a search notices a beacon.
///
/// Streams in, one for each antenna: samples with a USRP Source's tags. Positions count samples of
/// the radio's clock from the first sample; a later `rx_time` moves them on by what an overflow
/// lost. An `rx_rate` other than `sample_rate` is a fault, and so are inputs that differ in their
/// `rx_time` tags. The streams end when the block that sends the requests does.
///
/// Message in `request`: a dictionary with `position` and `length`. Message out `capture`: PDUs of
/// samples, in the order of time. A window has its `position` and the samples of one antenna after
/// another, and is empty if any was lost or the request came too late. A tick is empty and has
/// `now`, a multiple of `tick_samples`, the exact `rate`, and as `origin` the first sample's
/// `rx_time`, if any. Ticks that pile up merge.
class timed_capture : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<timed_capture>;

    /// A `search` needs a single antenna.
    static sptr make(double sample_rate,
                     size_t tick_samples,
                     const std::optional<dsp::window_cutter::search>& search = {},
                     int antennas = 1);
};

} // namespace gr::aircomp
