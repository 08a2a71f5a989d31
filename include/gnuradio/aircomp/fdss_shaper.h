// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/fdss_shaper.h>
#include <gnuradio/aircomp/dsp/waveform.h>
#include <gnuradio/block.h>

namespace gr::aircomp {

/// Spreads each bin over all subcarriers ("shape"), or gathers it again ("match").
///
/// Streams in and out: vectors of `subcarriers` numbers, tagged or not. Tags stay on their items.
/// See dsp::fdss_shaper for the transforms. Matching bursts that were shaped with other
/// coefficients, or with none, is a fault.
class fdss_shaper : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<fdss_shaper>;

    static sptr make(const dsp::waveform& waveform,
                     const std::vector<dsp::complex>& coefficients,
                     dsp::fdss_shaper::mode mode);
};

} // namespace gr::aircomp
