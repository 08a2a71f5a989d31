// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/air.h>

namespace gr::aircomp::dsp {

/// Every symbol of a mapper's alphabet, so that a received symbol is a sum of one row for each
/// device.
///
/// Where the channel is diagonal, a row is the symbol as it leaves the amplifier. There is a table
/// for each drive level (or, if the devices' hardware differs, for each device), it serves all
/// rounds, and the device's response weights it. Under carrier offsets a row is the symbol as it
/// reaches the demodulator. Each device then has its own table in each round, and the phase that
/// its offset has reached weights it.
class symbol_tables
{
public:
    /// Whether tables are exact for this link, of a reasonable size, and worth making for rounds of
    /// that many symbols.
    static bool fit(const mapper& mapper, const air& air, size_t symbols = max_values);

    /// The mapper and the air must outlive this.
    symbol_tables(const mapper& mapper, air& air);

    /// For the round that the mapper holds.
    void start_round();

    /// Adds all devices' symbols of a burst, through their channels. Threads may share this.
    void add_devices(const burst& burst, complex* sums) const;

private:
    buffer radiate_letters(transmitter& transmitter, size_t device) const;
    void propagate_letters(air::worker& worker, const burst& burst, buffer& table) const;

    const mapper& d_mapper;
    air& d_air;
    size_t d_rows, d_width, d_stride;
    std::vector<buffer> d_tables;
    std::vector<size_t> d_table_of_device; ///< where the channel is diagonal
    std::vector<buffer> d_turns; ///< elsewhere: each device's phase at each symbol of a burst
};

} // namespace gr::aircomp::dsp
