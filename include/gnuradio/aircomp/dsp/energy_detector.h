// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/waveform.h>

namespace gr::aircomp::dsp {

/// Compares the energy in each vote's two windows of 1 + guard bins, which open `lead` bins early.
class energy_detector
{
public:
    explicit energy_detector(const waveform& waveform) : d_layout(waveform) {}

    const vote_layout& layout() const { return d_layout; }

    /// Reads `count` votes from symbols of bins. For each it writes the energies for +1 and for -1,
    /// in units of one device's vote, and the majority: +1, -1, or 0 if the energies are equal.
    /// Throws std::invalid_argument if an energy is not finite.
    void detect(const complex* bins, size_t count, float* energies, float* votes) const;

private:
    float window_energy(const complex* bins, size_t bin) const;

    vote_layout d_layout;
};

} // namespace gr::aircomp::dsp
