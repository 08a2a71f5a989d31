// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/power_control.h>
#include <gnuradio/block.h>

namespace gr::aircomp {

/// Scales a unit-power signal so that the rapp_pa after it works at an output back-off. In a cell
/// the power rises with the device's distance, until the back-off is the least allowed.
///
/// Streams in and out: any samples; an untagged stream is device 0's. Tags stay on their samples.
/// A `nominal_power` tag, on the first sample and whenever it changes, gives the amplifier's output
/// power at the reference distance. Changed settings take effect as in rapp_pa.
class power_control : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<power_control>;

    static sptr make(const dsp::power_settings& settings = {});

    virtual dsp::power_settings settings() const = 0;
    virtual void set_settings(const dsp::power_settings& settings) = 0;
};

} // namespace gr::aircomp
