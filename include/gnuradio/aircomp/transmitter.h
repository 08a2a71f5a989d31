// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/mapper.h>
#include <gnuradio/aircomp/dsp/power_control.h>
#include <gnuradio/block.h>

namespace gr::aircomp {

/// Any scheme's way from the devices' updates to their amplifiers' outputs. It stands for an
/// encoder, ofdm_modulator, the impairments, power_control and the amplifier, and gives their
/// samples and tags. Its message ports are the encoder's.
class transmitter : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<transmitter>;

    /// The block must be the mapper's only user.
    static sptr make(const dsp::waveform& waveform,
                     std::shared_ptr<dsp::mapper> mapper,
                     const dsp::stages& impairments,
                     const dsp::power_settings& power);

    /// Takes effect with the next round.
    virtual void set_hardware(const dsp::stages& impairments, const dsp::power_settings& power) = 0;
};

} // namespace gr::aircomp
