// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/vote_settings.h>
#include <gnuradio/block.h>

namespace gr::aircomp {

/// Turns the devices' updates into votes, as symbols for an energy detector.
///
/// Message in `update`: a PDU of floats, a row for each device. Stream out: vectors of
/// `subcarriers` bins, as every device's burst 0, then every device's burst 1, each tagged on its
/// first item. A vote puts a random QPSK phasor in one of its two bins, and a zero votes at random.
/// The mean power of a bin is 1. Message out `gain`, only for dithered values without a set bound:
/// the round's bound. A value that is not finite is a fault.
class csc_mapper : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<csc_mapper>;

    static sptr make(const dsp::waveform& waveform = {}, const dsp::vote_settings& settings = {});
};

} // namespace gr::aircomp
