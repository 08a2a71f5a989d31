// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/analog_settings.h>
#include <gnuradio/block.h>

namespace gr::aircomp {

/// Demodulates the sum of the devices' analog symbols, and scales it to their mean.
///
/// Stream in: bursts of samples. Message in `gain`, which must be connected: from each
/// analog_mapper, before its round ends. Message out `aggregate`: the estimate, when a round is
/// complete. With `unbiased` it is divided by the fading's mean gain; for payload "sign" it is the
/// sum's signs. A missing burst, a mapper with other settings, or a signal that is not finite is a
/// fault.
class matched_filter_aggregator : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<matched_filter_aggregator>;

    static sptr make(const dsp::waveform& waveform = {},
                     const dsp::analog_format& format = {},
                     bool unbiased = true);
};

} // namespace gr::aircomp
