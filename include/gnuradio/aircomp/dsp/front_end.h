// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/receiver_noise.h>

namespace gr::aircomp::dsp {

/// out = direct * in + image * conj(in) + leakage: a mixer with unequal rails that leaks its
/// carrier.
void mix(
    const complex* in, size_t count, complex direct, complex image, complex leakage, complex* out);

/// A converter, for each of the two rails.
struct converter {
    float full_scale = 1;
    std::optional<int> bits;   ///< none: it only clips
    bool is_symmetric = false; ///< has no level at 0, unlike two's complement; silence stays silent

    void apply(const complex* in, size_t count, complex* out) const;
};

/// The mixer and converter of a simulated radio, in one direction. Full scale is 1 on each rail.
struct front_end {
    receiver_noise noise;
    float gain;      ///< applied after the noise
    complex image;   ///< what IQ imbalance adds, as a multiple of the conjugate
    complex leakage; ///< DC
    int bits;

    /// Adds noise, amplifies, unbalances, leaks, clips and quantises, in place. `position` is the
    /// first sample's, and addresses the noise.
    void apply(uint64_t position, size_t count, complex* samples) const;
};

} // namespace gr::aircomp::dsp
