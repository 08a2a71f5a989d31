// SPDX-License-Identifier: GPL-3.0-or-later

#include "require.h"
#include <gnuradio/aircomp/dsp/analog_settings.h>
#include <gnuradio/aircomp/dsp/random.h>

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

void analog_format::apply_scrambling(uint64_t round,
                                     size_t first,
                                     size_t count,
                                     float* values) const
{
    if (!scramble)
        return;
    std::vector<uint8_t> flips(count);
    random_stream(seed, purpose::scrambling, round, 0).bytes(first, count, flips.data());
    for (size_t i = 0; i < count; ++i)
        values[i] *= float(1 - 2 * (flips[i] & 1));
}

void gain_report::merge(const gain_report& other)
{
    require(other.scale == scale && other.senders.size() == senders.size(),
            "the mappers of round {} used different gains; give all of them one energy_gain",
            round);
    devices += other.devices;
    for (size_t i = 0; i < senders.size(); ++i)
        senders[i] += other.senders[i];
}

} // namespace gr::aircomp::dsp
