// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/mapper.h>

namespace gr::aircomp::dsp {

/// Draws the codes of a device's votes: a random quarter turn in bits 0 and 1, and in bit 2 a one
/// for a negative value. A zero, and any position past the update's end, gets a random sign.
void draw_votes(const update& update,
                uint64_t seed,
                size_t device,
                size_t first_value,
                size_t count,
                uint8_t* codes);

/// Puts the sign of each value in one of two bins, as a random QPSK phasor.
class vote_mapper final : public mapper
{
public:
    vote_mapper(const waveform& waveform, uint64_t seed);

    void start_round(const update& update);

    /// The two halves of map(): draw_votes() for this round, and placing the votes drawn.
    void draw(size_t device, size_t first_value, size_t count, uint8_t* codes) const;
    void place(const uint8_t* codes, size_t symbols, complex* out) const;

    void map(size_t device, size_t first_value, size_t symbols, complex* out) const override;
    size_t values_per_symbol() const override { return d_layout.votes; }
    double power(size_t) const override { return 1; }
    std::string signature() const override { return d_layout.signature(); }

private:
    waveform d_waveform;
    vote_layout d_layout;
    uint64_t d_seed;
};

} // namespace gr::aircomp::dsp
