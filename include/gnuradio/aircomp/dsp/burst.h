// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/waveform.h>

namespace gr::aircomp::dsp {

/// One round's values, a row for each device that sends. It does not own them.
struct update {
    uint64_t round = 0;
    size_t first_device = 0;
    size_t devices = 0; ///< that send
    size_t size = 0;    ///< values a device
    const float* values = nullptr;

    /// Of the devices from `first_device` on, this many are left out. `senders` then has the
    /// numbers of the others, in rising order.
    size_t silent = 0;
    const uint32_t* senders = nullptr;

    size_t device(size_t row) const { return senders ? senders[row] : first_device + row; }
    const float* row(size_t row) const { return values + row * size; }

    /// Throws std::invalid_argument, naming the first of the row's values that is not finite.
    [[noreturn]] void refuse(size_t row) const;

    /// Refuses the first row that has such a value, if any does.
    void require_finite() const;
};

/// One burst's place in its round.
struct burst {
    uint64_t round = 0;
    size_t index = 0;
    size_t bursts = 1;      ///< in the round
    size_t start = 0;       ///< samples of the round that go before it
    size_t device = 0;      ///< who sends it; of a planned burst, the first who does
    size_t devices = 1;     ///< how many send this index
    size_t first_row = 0;   ///< of a planned burst: that device's in the update
    size_t first_value = 0; ///< where its values belong in the update
    size_t values = 0;
    size_t size = 0;         ///< values in the whole update
    size_t antenna = 0;      ///< which of the receiver's it arrives at
    bool free_phase = false; ///< whether its sender's carrier has a phase of its own
};

/// Cuts a round into bursts.
class burst_plan
{
public:
    enum class access {
        free_phases, ///< all at once, with carriers that are not locked
        in_phase,    ///< all at once, with locked carriers
        in_turns,    ///< one after another, so that the round grows with their number
    };

    burst_plan(const waveform& waveform,
               size_t values_per_symbol,
               const dsp::update& update,
               access access);

    const dsp::update& update() const { return d_update; }
    size_t bursts() const { return d_turns * d_bursts_per_turn; }
    size_t bursts_per_turn() const { return d_bursts_per_turn; }
    burst operator[](size_t index) const;

    size_t symbols(size_t values) const { return divide_up(values, d_values_per_symbol); }
    double airtime_s() const { return d_turns * turn_samples() / d_waveform.stream_rate(); }

    /// How long each device's symbols last, without the padding.
    double transmit_s() const;

private:
    size_t turn_samples() const;

    waveform d_waveform;
    dsp::update d_update;
    access d_access;
    size_t d_values_per_symbol, d_values_per_burst, d_bursts_per_turn, d_turns;
};

/// What a round took.
struct round_cost {
    double airtime_s = 0;
    double energy = 0; ///< sent by all devices, in seconds at the nominal power
};

} // namespace gr::aircomp::dsp
