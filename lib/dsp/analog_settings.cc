// SPDX-License-Identifier: GPL-3.0-or-later

#include "require.h"
#include <gnuradio/aircomp/dsp/analog_settings.h>

namespace gr::aircomp::dsp {

const analog_format& analog_format::checked() const
{
    require(payload == "value" || payload == "sign", "payload must be value or sign, not \"{}\"",
            payload);
    return *this;
}

std::string analog_format::signature() const
{
    return fmt::format("payload={} scramble={}", payload,
                       scramble ? fmt::format("seed:{}", seed) : "off");
}

} // namespace gr::aircomp::dsp
