// SPDX-License-Identifier: GPL-3.0-or-later

// The Rapp curve as a gain: (1 + u^p)^(-1 / 2p), where u is the power over the saturation power.
#if defined(AIRCOMP_RAPP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AIRCOMP_RAPP_INL_H
#undef AIRCOMP_RAPP_INL_H
#else
#define AIRCOMP_RAPP_INL_H
#endif

#include "vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gr::aircomp::dsp::kernels::HWY_NAMESPACE {

/// log2(1 + 2^z), without forming 2^z, which may overflow.
HWY_INLINE floats softplus(floats z)
{
    const floats lesser = exp2(hn::Max(hn::Neg(hn::Abs(z)), all(-100)));
    return hn::Add(hn::Max(z, all(0)), log2(hn::Add(lesser, all(1))));
}

HWY_INLINE floats power(floats real, floats imag, float gain)
{
    real = hn::Mul(real, all(gain));
    imag = hn::Mul(imag, all(gain));
    return hn::MulAdd(real, real, hn::Mul(imag, imag));
}

template <int exponent>
HWY_INLINE floats raised(floats x)
{
    if constexpr (exponent == 1)
        return x;
    else if constexpr (exponent % 2 == 1)
        return hn::Mul(x, raised<exponent - 1>(x));
    else
        return raised<exponent / 2>(hn::Mul(x, x));
}

/// x^(-1 / n) for x from 1 to 2^121, good to 3e-7. A float's bits are nearly its logarithm, which
/// gives a guess within 4%, and a Chebyshev fit of (1 + miss)^(-1 / n) corrects that.
template <int n>
HWY_INLINE floats inverse_root(floats x)
{
    constexpr int32_t share = (65536 + n / 2) / n;
    constexpr auto most =
        int32_t((127 - 0.043 * (1 + 1.0 / n)) * 0x1p23 + (127 * 128 - 0.5) * share);
    const auto fall = hn::Mul(hn::ShiftRight<16>(hn::BitCast(di, x)), hn::Set(di, share));
    const floats guess = hn::BitCast(df, hn::Sub(hn::Set(di, most), fall));
    const floats miss = hn::MulSub(x, raised<n>(guess), all(1));
    if constexpr (n == 2)
        return hn::Mul(guess, polynomial(miss, 0.269236567f, -0.314007422f, 0.375018999f,
                                         -0.499998125f, 1.0f));
    else if constexpr (n == 4)
        return hn::Mul(guess, polynomial(miss, -0.0740652818f, 0.096566393f, -0.11730708f,
                                         0.156243031f, -0.249999626f, 1.0f));
    else if constexpr (n == 6)
        return hn::Mul(guess, polynomial(miss, -0.040065232f, 0.0569714053f, -0.0704396129f,
                                         0.0972092264f, -0.166665232f, 1.0f));
    else
        return hn::Mul(guess, polynomial(miss, 0.0216134857f, -0.0334393389f, 0.0393395848f,
                                         -0.049785443f, 0.0703052628f, -0.125000074f, 1.0f));
}

// Each step of the curve waits for the one before. In two short loops, one for each of the next
// two functions, the processor overlaps more vectors.

/// log2(1 + u^p) for u = |unit * x|^2. A small `whole` p needs no logarithm: this is then 1 + u^p
/// or, where that may overflow, minus the gain itself.
template <int whole>
HWY_INLINE floats start_gain(floats real, floats imag, float unit, float p)
{
    const floats u = power(real, imag, unit);
    floats usual;
    if constexpr (whole > 0)
        usual = hn::Add(raised<whole>(u), all(1));
    else
        usual = softplus(hn::Mul(log2(u), all(p)));

    const auto huge = hn::Gt(u, all(0x1p30f));
    if (HWY_LIKELY(hn::AllFalse(df, huge)))
        return usual;
    const floats log_u = hn::Add(log2(power(real, imag, unit * 0x1p-76f)), all(152));
    const floats logs = hn::Min(softplus(hn::Mul(log_u, all(p))), all(250 * p));
    return hn::IfThenElse(huge, whole ? hn::Neg(exp2(hn::Mul(logs, all(-0.5f / p)))) : logs, usual);
}

template <int whole>
HWY_INLINE floats finish_gain(floats started, float p)
{
    if constexpr (whole > 0)
        return hn::IfThenElse(hn::Lt(started, all(0)), hn::Neg(started),
                              inverse_root<2 * whole>(started));
    else
        return exp2(hn::Mul(started, all(-0.5f / p)));
}

/// Calls use(whole), where the constant is the smoothness if that is a small whole number, else 0.
template <typename Use>
HWY_INLINE void with_whole(float smoothness, const Use& use)
{
    if (smoothness == 1)
        use(std::integral_constant<int, 1>());
    else if (smoothness == 2)
        use(std::integral_constant<int, 2>());
    else if (smoothness == 3)
        use(std::integral_constant<int, 3>());
    else if (smoothness == 4)
        use(std::integral_constant<int, 4>());
    else
        use(std::integral_constant<int, 0>());
}

} // namespace gr::aircomp::dsp::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
