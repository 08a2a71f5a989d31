// SPDX-License-Identifier: GPL-3.0-or-later

#include "kernels/kernels.h"
#include "require.h"
#include <gnuradio/aircomp/dsp/energy_detector.h>
#include <gnuradio/aircomp/dsp/random.h>

#include <cmath>
#include <numeric>

namespace gr::aircomp::dsp {

energy_detector::energy_detector(const waveform& waveform, const vote_format& format, bool soft)
    : d_layout(waveform), d_format(format.checked()), d_soft(soft)
{
    require(!soft || !format.dithers(), "soft needs payload \"vote\"");
}

size_t energy_detector::start_round(size_t slots)
{
    d_energies.assign(2 * slots, 0);
    return d_format.values_in(slots);
}

void energy_detector::add(const complex* bins, size_t first_slot, size_t count)
{
    float* energies = &d_energies[2 * first_slot];
    for (; count > 0; bins += d_layout.bins)
        for (size_t vote = 0; vote < d_layout.votes && count > 0; ++vote, --count)
            for (const size_t side : { 0, 1 })
                *energies++ += window_energy(bins, d_layout.bin(vote, side));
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

void energy_detector::finish(
    uint64_t round, size_t antennas, double bound, float* energies, float* aggregate)
{
    require(std::isfinite(kernels::largest_magnitude(d_energies.data(), d_energies.size())),
            "the received signal holds NaN or infinity");
    const size_t values = d_format.values_in(d_energies.size() / 2),
                 repetitions = d_format.repetitions;
    const bool dithers = d_format.dithers();
    double slope = 0;
    if (dithers) {
        unscramble(round);
        const double found = contrast();
        slope = found > 0 ? bound / (found * repetitions) : 0;
    }

    const double unit = double(d_layout.votes) / (d_layout.bins * repetitions * antennas);
    const float* slot = d_energies.data();
    for (size_t i = 0; i < values; ++i) {
        double plus = 0, minus = 0;
        for (size_t repetition = 0; repetition < repetitions; ++repetition) {
            plus += *slot++;
            minus += *slot++;
        }
        energies[2 * i] = float(unit * plus);
        energies[2 * i + 1] = float(unit * minus);
        if (dithers)
            aggregate[i] = float(slope * (plus - minus));
        else if (d_soft && plus != minus)
            aggregate[i] = float((plus - minus) / (plus + minus));
        else
            aggregate[i] = float((plus > minus) - (plus < minus));
    }
}

void energy_detector::unscramble(uint64_t round)
{
    std::vector<float> signs(d_energies.size() / 2, 1);
    scramble_signs(d_format.seed, round, 0, signs.size(), signs.data());
    for (size_t slot = 0; slot < signs.size(); ++slot) {
        float* pair = &d_energies[2 * slot];
        const size_t swapped = signs[slot] < 0;
        const float plus = pair[swapped], minus = pair[1 - swapped];
        pair[0] = plus;
        pair[1] = minus;
    }
}

/// E+ - E- of a unanimous vote: a slot's mean energy, less twice what noise and leakage put on the
/// side that the pilots leave empty. It takes in the receiver's gain, whatever that is.
double energy_detector::contrast() const
{
    const size_t slots = d_energies.size() / 2, pilots = vote_format::pilot_slots;
    const double total = std::accumulate(d_energies.begin(), d_energies.end(), 0.0) / slots;
    double stray = 0;
    for (size_t slot = slots - pilots; slot < slots; ++slot)
        stray += d_energies[2 * slot + 1] / double(pilots);
    // Under that floor the pilots can't tell the signal from nothing.
    return std::max(total - 2 * stray, total / pilots);
}

} // namespace gr::aircomp::dsp
