// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/types.h>

#include <vector>

namespace gr::aircomp::dsp {

/// Real Gaussian noise whose spectrum may span many decades, and of which any stretch can be drawn
/// alone. It is a sum of bands: white noise of unit power through a filter, each at a quarter of
/// the rate of the one before. All but the first must keep below a quarter of their rate.
class coloured_noise
{
public:
    coloured_noise(std::vector<std::vector<float>> filters, uint64_t seed);

    /// Writes the samples from `start` on. Each round and source has a process of its own.
    void draw(uint64_t round, size_t source, int64_t start, size_t count, float* out) const;

    /// out = in * exp(i * (the samples from `start` on - reference))
    void modulate_phase(uint64_t round,
                        size_t source,
                        int64_t start,
                        float reference,
                        const complex* in,
                        size_t count,
                        complex* out) const;

private:
    template <typename Use>
    void in_steps(uint64_t round, size_t source, int64_t start, size_t count, const Use& use) const;

    std::vector<std::vector<float>> d_filters;
    uint64_t d_seed;
};

} // namespace gr::aircomp::dsp
