// SPDX-License-Identifier: GPL-3.0-or-later

// Rapp's curve on a stream of samples.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsp/kernels/rapp.cc"
#include <hwy/foreach_target.h>

#include "rapp-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gr::aircomp::dsp::kernels::HWY_NAMESPACE {

template <int whole>
void amplify(
    const complex* in, float drive, float saturation, float smoothness, size_t count, complex* out)
{
    constexpr size_t batch = 256;
    HWY_ALIGN float started[batch + lanes];
    const float unit = drive / saturation;
    in_strides<batch>(count, [&](size_t first, size_t size) HWY_ATTR {
        in_strides<lanes>(size, [&](size_t i, size_t n) HWY_ATTR {
            // The even lanes work for the low vector and the odd lanes for the high one.
            const auto [low, high] = load_wide(in + first + i, n);
            const floats real = hn::OddEven(hn::DupEven(high), low),
                         imag = hn::OddEven(high, hn::DupOdd(low));
            hn::Store(start_gain<whole>(real, imag, unit, smoothness), df, started + i);
        });
        in_strides<lanes>(size, [&](size_t i, size_t n) HWY_ATTR {
            const auto [low, high] = load_wide(in + first + i, n);
            const floats gain =
                hn::Mul(finish_gain<whole>(hn::Load(df, started + i), smoothness), all(drive));
            store_wide(hn::Mul(low, hn::DupEven(gain)), hn::Mul(high, hn::DupOdd(gain)),
                       out + first + i, n);
        });
    });
}

void rapp(
    const complex* in, float drive, float saturation, float smoothness, size_t count, complex* out)
{
    with_whole(smoothness, [&](auto whole) HWY_ATTR {
        amplify<whole()>(in, drive, saturation, smoothness, count, out);
    });
}

} // namespace gr::aircomp::dsp::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::aircomp::dsp::kernels {

HWY_EXPORT(rapp);

void rapp(
    const complex* in, float drive, float saturation, float smoothness, size_t count, complex* out)
{
    HWY_DYNAMIC_DISPATCH(rapp)(in, drive, saturation, smoothness, count, out);
}

} // namespace gr::aircomp::dsp::kernels
#endif
