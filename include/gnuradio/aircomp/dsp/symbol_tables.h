// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/air.h>
#include <gnuradio/aircomp/dsp/vote_mapper.h>

namespace gr::aircomp::dsp {

/// Every symbol that votes can make, as it leaves the amplifier, for each drive level in use.
///
/// A vote has two sides and four phases, so a symbol of two votes is one of 64. Where the channel
/// is diagonal, a received symbol is the sum of one row for each device, times its response.
class symbol_tables
{
public:
    /// Whether the tables of this link would be of a reasonable size.
    static bool fit(const link_settings& settings, const air& air);

    /// The mapper and the air must outlive this.
    symbol_tables(const link_settings& settings, const vote_mapper& mapper, air& air);

    /// Adds all devices' symbols of a burst, through their channels. Threads may share this.
    void add_devices(const burst& burst, complex* sums) const;

private:
    buffer build(transmitter& transmitter, size_t device) const;

    const vote_mapper& d_mapper;
    const air& d_air;
    size_t d_votes, d_width, d_stride;
    std::vector<buffer> d_tables;
    std::vector<size_t> d_table_of_device;
};

} // namespace gr::aircomp::dsp
