// SPDX-License-Identifier: GPL-3.0-or-later

#include "kernels/kernels.h"
#include "require.h"
#include <gnuradio/aircomp/dsp/coloured_noise.h>
#include <gnuradio/aircomp/dsp/random.h>

#include <algorithm>

namespace gr::aircomp::dsp {
namespace {

constexpr size_t step_samples = 16384, max_bands = 20;

/// Where sample 0 lies, so that no band's position is negative.
constexpr uint64_t origin = uint64_t{ 1 } << 60;

/// Draws stretches of one process.
struct bands {
    const std::vector<std::vector<float>>& filters;
    uint64_t seed, round, source;
    buffer white = {};
    std::vector<volk::vector<float>> sums = std::vector<volk::vector<float>>(filters.size());

    /// The sum of this band and all lower ones, at its rate. It lasts until the next call.
    float* from(size_t band, uint64_t first, size_t count)
    {
        const size_t skipped = first % 4, length = round_up(skipped + count, 64);
        first -= skipped;
        const std::vector<float>& taps = filters[band];
        white.resize(divide_up(length + taps.size(), 2));
        clear(white.data(), white.size());
        random_stream(seed, purpose::coloured_noise, round, band << 48 | source)
            .add_gaussian(first / 2, 2, white.size(), white.data());
        sums[band].resize(length);
        float* sum = sums[band].data();
        kernels::convolve(reinterpret_cast<const float*>(white.data()), taps.data(), taps.size(),
                          length, sum);
        if (band + 1 < filters.size())
            kernels::add_interpolated(
                from(band + 1, first / 4, length / 4 + kernels::interpolation_taps), length / 4,
                sum);
        return sum + skipped;
    }
};

} // namespace

coloured_noise::coloured_noise(std::vector<std::vector<float>> filters, uint64_t seed)
    : d_filters(std::move(filters)), d_seed(seed)
{
    require_within("the number of bands", d_filters.size(), 1, max_bands);
    for (const auto& taps : d_filters)
        require(!taps.empty(), "each band needs a tap");
}

template <typename Use>
void coloured_noise::in_steps(
    uint64_t round, size_t source, int64_t start, size_t count, const Use& use) const
{
    bands process{ d_filters, d_seed, round, source };
    for (size_t first = 0; first < count; first += step_samples) {
        const size_t size = std::min(step_samples, count - first);
        use(first, process.from(0, origin + start + first, size), size);
    }
}

void coloured_noise::draw(
    uint64_t round, size_t source, int64_t start, size_t count, float* out) const
{
    in_steps(round, source, start, count, [&](size_t first, const float* noise, size_t size) {
        std::copy_n(noise, size, out + first);
    });
}

void coloured_noise::modulate_phase(uint64_t round,
                                    size_t source,
                                    int64_t start,
                                    float reference,
                                    const complex* in,
                                    size_t count,
                                    complex* out) const
{
    in_steps(round, source, start, count, [&](size_t first, const float* radians, size_t size) {
        kernels::modulate_phase(in + first, radians, size, out + first);
        kernels::turn(out + first, std::polar(1.0f, -reference), size, out + first);
    });
}

} // namespace gr::aircomp::dsp
