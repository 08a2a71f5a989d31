// SPDX-License-Identifier: GPL-3.0-or-later

// The Rapp curve as a gain: (1 + u^p)^(-1 / 2p), where u is the power over the saturation power.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsp/kernels/rapp.cc"
#include <hwy/foreach_target.h>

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

/// log2(1 + u^p) for u = |gain * x|^2. A small `whole` p is quicker by multiplication.
template <int whole>
HWY_INLINE floats log_compression(floats real, floats imag, float gain, float p)
{
    const floats u = power(real, imag, gain);
    floats raised = u;
    for (int i = 1; i < whole; ++i)
        raised = hn::Mul(raised, u);
    const floats usual = whole ? log2(hn::Add(raised, all(1))) : softplus(hn::Mul(log2(u), all(p)));

    const auto huge = hn::Gt(u, all(0x1p30f)); // where those may have overflowed
    if (HWY_LIKELY(hn::AllFalse(df, huge)))
        return usual;
    const floats log_u = hn::Add(log2(power(real, imag, gain * 0x1p-76f)), all(152));
    return hn::IfThenElse(huge, hn::Min(softplus(hn::Mul(log_u, all(p))), all(250 * p)), usual);
}

/// `whole` is the smoothness if that is a small whole number, else 0.
template <int whole>
void amplify(
    const complex* in, float drive, float saturation, float smoothness, size_t count, complex* out)
{
    // Each step waits for the one before. In two short loops, the processor overlaps more vectors.
    constexpr size_t batch = 256;
    HWY_ALIGN float compression[batch + lanes];
    const float unit = drive / saturation, root = -0.5f / smoothness;
    in_strides<batch>(count, [&](size_t first, size_t size) HWY_ATTR {
        in_strides<lanes>(size, [&](size_t i, size_t n) HWY_ATTR {
            // The even lanes work for the low vector and the odd lanes for the high one.
            const auto [low, high] = load_wide(in + first + i, n);
            const floats real = hn::OddEven(hn::DupEven(high), low),
                         imag = hn::OddEven(high, hn::DupOdd(low));
            hn::Store(log_compression<whole>(real, imag, unit, smoothness), df, compression + i);
        });
        in_strides<lanes>(size, [&](size_t i, size_t n) HWY_ATTR {
            const auto [low, high] = load_wide(in + first + i, n);
            const floats gain =
                hn::Mul(exp2(hn::Mul(hn::Load(df, compression + i), all(root))), all(drive));
            store_wide(hn::Mul(low, hn::DupEven(gain)), hn::Mul(high, hn::DupOdd(gain)),
                       out + first + i, n);
        });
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
