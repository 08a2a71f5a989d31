// SPDX-License-Identifier: GPL-3.0-or-later

#include "require.h"
#include <gnuradio/aircomp/dsp/vote_settings.h>

namespace gr::aircomp::dsp {

const vote_format& vote_format::checked() const
{
    require(payload == "vote" || payload == "dither", "payload must be vote or dither, not \"{}\"",
            payload);
    require_within("repetitions", repetitions, 1, 65536);
    require_within("bound", bound.value_or(1), 1e-30, 1e30);
    require(!bound || dithers(), "bound needs payload \"dither\"");
    return *this;
}

std::string vote_format::signature(const vote_layout& layout) const
{
    const std::string common = fmt::format("payload={} votes_per_symbol={} guard={} repetitions={}",
                                           payload, layout.votes, layout.guard, repetitions);
    if (!dithers())
        return common;
    return fmt::format("{} bound={} seed={}", common, bound ? fmt::format("{}", *bound) : "none",
                       seed);
}

size_t vote_format::values_in(size_t slots) const
{
    const size_t values = (slots - std::min(slots, slots_for(0))) / repetitions;
    require(values > 0 && slots_for(values) == slots, "{} votes are no whole number of values",
            slots);
    return values;
}

} // namespace gr::aircomp::dsp
