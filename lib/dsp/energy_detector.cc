// SPDX-License-Identifier: GPL-3.0-or-later

#include "kernels/kernels.h"
#include "require.h"
#include <gnuradio/aircomp/dsp/energy_detector.h>

#include <cmath>

namespace gr::aircomp::dsp {

void energy_detector::detect(const complex* bins, size_t count, float* energies, float* votes) const
{
    const float unit = float(d_layout.votes) / d_layout.bins;
    bool finite = true;
    for (size_t i = 0; i < count; bins += d_layout.bins)
        for (size_t vote = 0; vote < d_layout.votes && i < count; ++vote, ++i) {
            const float plus = unit * window_energy(bins, d_layout.bin(vote, 0));
            const float minus = unit * window_energy(bins, d_layout.bin(vote, 1));
            energies[2 * i] = plus;
            energies[2 * i + 1] = minus;
            votes[i] = float((plus > minus) - (plus < minus));
            finite &= std::isfinite(plus + minus);
        }
    require(finite, "the received signal holds NaN or infinity");
}

float energy_detector::window_energy(const complex* bins, size_t bin) const
{
    const size_t width = 1 + d_layout.guard;
    if (bin >= d_layout.lead)
        return kernels::energy(bins + bin - d_layout.lead, width);
    const size_t wrapped = d_layout.lead - bin;
    return kernels::energy(bins + d_layout.bins - wrapped, wrapped) +
           kernels::energy(bins, width - wrapped);
}

} // namespace gr::aircomp::dsp
