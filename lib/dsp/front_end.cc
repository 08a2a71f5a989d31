// SPDX-License-Identifier: GPL-3.0-or-later

#include "kernels/kernels.h"
#include "require.h"
#include <gnuradio/aircomp/dsp/front_end.h>

namespace gr::aircomp::dsp {

void mix(
    const complex* in, size_t count, complex direct, complex image, complex leakage, complex* out)
{
    kernels::mix(in, direct, image, leakage, count, out);
}

void converter::apply(const complex* in, size_t count, complex* out) const
{
    if (!bits)
        return kernels::clip(in, full_scale, count, out);
    require_within("bits", *bits, 1, 24);
    const float levels = float(1 << (*bits - 1));
    kernels::quantize(in, full_scale / levels, levels, is_symmetric, count, out);
}

void front_end::apply(uint64_t position, size_t count, complex* samples) const
{
    noise.add({}, position, count, samples);
    mix(samples, count, gain, gain * image, leakage, samples);
    converter{ 1, bits }.apply(samples, count, samples);
}

} // namespace gr::aircomp::dsp
