// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/burst.h>
#include <gnuradio/aircomp/dsp/gain_report.h>

#include <optional>

namespace gr::aircomp::dsp {

/// What a receiver must know of a round, and has no other way to learn. It travels in the round's
/// first frame, and is the same at every device.
struct round_note {
    /// `first` is the round's first burst, of which `first.devices` copies will overlap in the air.
    /// Each holds the signals of `summed` devices. `signature` is the mapper's.
    static round_note of(const burst& first, size_t summed, const std::string& signature);

    static uint32_t checksum(const std::string& signature);

    /// Gives none for bytes that describe no possible round.
    static std::optional<round_note> parse(const std::string& bytes, uint64_t round);
    std::string bytes() const;

    /// A burst as it arrives, without its `start`.
    burst operator[](size_t index) const;

    uint64_t round = 0;
    size_t bursts = 1, size = 0;
    size_t burst_values = 0; ///< in a full burst
    size_t copies = 1;       ///< transmitters that send each frame at once
    size_t devices = 1;      ///< whose signals they hold together
    bool free_phase = false;
    size_t format = 0;  ///< the checksum of the mapper's signature
    size_t shaping = 0; ///< the checksum of the coefficients in effect, or 0
    std::optional<gain_report> report;
};

} // namespace gr::aircomp::dsp
