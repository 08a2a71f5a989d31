// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "common.h"

namespace gr::aircomp::dsp {

/// Under Doppler, with delays inside the prefix, a received symbol is a few sums of rows.
///
/// A row is the symbol as it leaves the amplifier, with some subcarriers to spare on each side.
/// Over a block of time each device's response is a polynomial through a few evenly spaced nodes,
/// so the rows are summed once with each node's responses. The polynomial of those sums gives a
/// symbol, and its slope the leakage between subcarriers. This is within -80 dB of the samples'
/// result.
class drifting_tables final : public tables
{
public:
    static double cost(const mapper& mapper, const air& air, size_t symbols);
    drifting_tables(const mapper& mapper, air& air);

private:
    /// How time is cut: a block has `nodes`, `step` samples apart, and shares its last with the
    /// next.
    struct grid {
        explicit grid(const air& air);
        size_t nodes;
        double step;
    };

    struct moving_channel {
        buffer paths; ///< a row of responses for each path
        buffer gains; ///< by path and node
    };

    void start_round() override;
    void add_devices(const burst& burst, complex* sums) const override;
    void draw(const burst& burst, subcarrier_reader& reader, moving_channel& out) const;
    double middle_of(const burst& burst, size_t symbol) const;
    void interpolate(const buffer& node_sums,
                     size_t symbols,
                     size_t symbol,
                     double position,
                     complex* value,
                     complex* slope) const;

    const grid d_grid;
    const waveform d_wide;
    const size_t d_wide_width, d_wide_stride;
    std::vector<buffer> d_tables; ///< by kind
    buffer d_leakage; ///< to the symbol, from a slope of 1 a node on each wide subcarrier
    std::vector<moving_channel> d_channels;                  ///< by row of the update and antenna
    std::vector<std::optional<subcarrier_reader>> d_readers; ///< by thread
    size_t d_round_nodes = 0;
};

} // namespace gr::aircomp::dsp
