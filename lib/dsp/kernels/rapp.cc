// SPDX-License-Identifier: GPL-3.0-or-later

// The Rapp curve as a gain: (1 + u^p)^(-1 / 2p), where u is the power over the saturation power.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsp/kernels/rapp.cc"
#include <hwy/foreach_target.h>

#include "vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gr::aircomp::dsp::kernels::HWY_NAMESPACE {

/// log2(1 + u^p) for any p, without forming u^p, which may overflow.
HWY_INLINE floats log_compression(floats u, float p)
{
    const floats z = hn::Mul(log2(u), all(p));
    const floats lesser = exp2(hn::Max(hn::Neg(hn::Abs(z)), all(-100)));
    return hn::Add(hn::Max(z, all(0)), log2(hn::Add(lesser, all(1))));
}

/// The same by multiplication, for a small whole p.
template <int p>
HWY_INLINE floats log_compression(floats u)
{
    floats power = u;
    for (int i = 1; i < p; ++i)
        power = hn::Mul(power, u);
    // Past 2^30 the 1 no longer counts, so the rare lanes that might overflow take p log2(u).
    const auto huge = hn::Gt(u, all(0x1p30f));
    const floats usual = log2(hn::Add(power, all(1)));
    if (HWY_LIKELY(hn::AllFalse(df, huge)))
        return usual;
    return hn::IfThenElse(huge, hn::Mul(log2(u), all(p)), usual);
}

/// `whole` is the smoothness if that is a small whole number, else 0.
template <int whole>
void amplify(
    const complex* in, float drive, float saturation, float smoothness, size_t count, complex* out)
{
    const float unit = 1 / (saturation * saturation), root = -0.5f / smoothness;
    in_strides<lanes>(count, [=](size_t i, size_t n) HWY_ATTR {
        const wide x = load_wide(in + i, n);
        const floats low = hn::Mul(x.low, all(drive)), high = hn::Mul(x.high, all(drive));
        // The even lanes work for the low vector and the odd lanes for the high one.
        const floats a = hn::OddEven(high, low), b = hn::Reverse2(df, hn::OddEven(low, high));
        const floats u = hn::Mul(hn::MulAdd(a, a, hn::Mul(b, b)), all(unit));
        const floats compression =
            whole ? log_compression<whole>(u) : log_compression(u, smoothness);
        const floats gain = exp2(hn::Mul(compression, all(root)));
        store_wide(hn::Mul(low, hn::DupEven(gain)), hn::Mul(high, hn::DupOdd(gain)), out + i, n);
    });
}

void rapp(
    const complex* in, float drive, float saturation, float smoothness, size_t count, complex* out)
{
    const auto kernel = smoothness == 1   ? amplify<1>
                        : smoothness == 2 ? amplify<2>
                        : smoothness == 3 ? amplify<3>
                        : smoothness == 4 ? amplify<4>
                                          : amplify<0>;
    kernel(in, drive, saturation, smoothness, count, out);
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
