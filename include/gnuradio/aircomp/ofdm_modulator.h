// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/waveform.h>
#include <gnuradio/block.h>

namespace gr::aircomp {

/// Turns subcarriers into oversampled, windowed OFDM symbols with a cyclic prefix.
///
/// Stream in: vectors of `subcarriers` numbers, lowest first. Stream out: samples, of the same mean
/// power. A burst gains a silent head and tail, has its tag on the head's first sample, and leaves
/// completely without further input. An untagged stream gets no padding. Other tags move to the
/// first sample of their symbol.
class ofdm_modulator : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<ofdm_modulator>;

    static sptr make(const dsp::waveform& waveform = {});
};

} // namespace gr::aircomp
