// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/air.h>
#include <gnuradio/aircomp/dsp/vote_mapper.h>

namespace gr::aircomp::dsp {

/// Every symbol that votes can make, so that a received symbol is a sum of one row for each device.
///
/// Where the channel is diagonal, a row is the symbol as it leaves the amplifier. There is a table
/// for each drive level, it serves all rounds, and the device's response weights it. Under carrier
/// offsets a row is the symbol as it reaches the demodulator. Each device then has its own table in
/// each round, and the phase that its offset has reached weights it.
class symbol_tables
{
public:
    /// Whether tables are exact for this link, of a reasonable size, and worth making for rounds of
    /// that many symbols.
    static bool fit(const vote_mapper& mapper, const air& air, size_t symbols = max_values);

    /// The mapper and the air must outlive this.
    symbol_tables(const vote_mapper& mapper, air& air);

    void start_round(uint64_t round);

    /// Adds all devices' symbols of a burst, through their channels. Threads may share this.
    void add_devices(const burst& burst, complex* sums) const;

private:
    buffer radiate_letters(transmitter& transmitter, size_t device) const;
    void propagate_letters(air::worker& worker, const burst& burst, buffer& table) const;

    const vote_mapper& d_mapper;
    const vote_alphabet& d_alphabet;
    air& d_air;
    size_t d_rows, d_width, d_stride;
    std::vector<buffer> d_tables;
    std::vector<size_t> d_table_of_device; ///< where the channel is diagonal
    std::vector<buffer> d_turns; ///< elsewhere: each device's phase at each symbol of a burst
};

} // namespace gr::aircomp::dsp
