// SPDX-License-Identifier: GPL-3.0-or-later

#include "require.h"
#include <gnuradio/aircomp/dsp/front_end.h>

#include <volk/volk.h>

#include <algorithm>

namespace gr::aircomp::dsp {

void front_end::apply(uint64_t position, size_t count, complex* samples) const
{
    require_within("bits", bits, 1, 16);
    noise.add({}, position, count, samples);
    const complex mirrored = gain * image, dc = leakage;
    const float direct = gain, levels = float(1 << (bits - 1));
    for (size_t i = 0; i < count; ++i)
        samples[i] = direct * samples[i] + mirrored * std::conj(samples[i]) + dc;

    auto* rails = reinterpret_cast<float*>(samples);
    std::vector<int16_t> codes(2 * count);
    volk_32f_s32f_convert_16i(codes.data(), rails, levels, codes.size());
    const auto lowest = int16_t(-levels), highest = int16_t(levels - 1);
    for (int16_t& code : codes)
        code = std::min(std::max(code, lowest), highest);
    volk_16i_s32f_convert_32f(rails, codes.data(), levels, codes.size());
}

} // namespace gr::aircomp::dsp
