// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/types.h>

namespace gr::aircomp::dsp {

/// Rapp's amplifier: y = x / (1 + (|x| / saturation)^2p)^(1 / 2p), where p is the smoothness.
class rapp
{
public:
    explicit rapp(double saturation = 1, double smoothness = 3);

    double saturation() const { return d_saturation; }
    double smoothness() const { return d_smoothness; }

    /// Amplifies `drive` times the input. `out` may be `in`.
    void apply(const complex* in, size_t count, complex* out, float drive = 1) const;

private:
    double d_saturation, d_smoothness;
};

} // namespace gr::aircomp::dsp
