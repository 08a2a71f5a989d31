// SPDX-License-Identifier: GPL-3.0-or-later

#include "require.h"
#include <gnuradio/aircomp/dsp/gain_report.h>

namespace gr::aircomp::dsp {

void gain_report::merge(const gain_report& other)
{
    require(side.empty(), "round {} has side information, so one block must encode for all devices",
            round);
    require(other.scale == scale && other.senders.size() == senders.size(),
            "the mappers of round {} used different gains; give all of them one {}", round,
            senders.empty() ? "bound, or use one block for all devices" : "energy_gain");
    devices += other.devices;
    silence *= other.silence;
    for (size_t i = 0; i < senders.size(); ++i)
        senders[i] += other.senders[i];
}

} // namespace gr::aircomp::dsp
