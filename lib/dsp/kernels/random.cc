// SPDX-License-Identifier: GPL-3.0-or-later

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsp/kernels/random.cc"
#include <hwy/foreach_target.h>

#include "vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gr::aircomp::dsp::kernels::HWY_NAMESPACE {

/// Threefry-2x32 with 13 rounds, the fewest that its authors found to pass BigCrush (Salmon and
/// others, 2011), on `vectors` vectors of consecutive counters. Each round waits for the one
/// before, so it takes several vectors to keep the processor busy.
template <size_t vectors>
struct threefry {
    HWY_INLINE threefry(uint64_t key, uint64_t counter)
    {
        const uint32_t low = uint32_t(key), high = uint32_t(key >> 32);
        const words start = hn::Set(du, uint32_t(counter));
        for (size_t i = 0; i < vectors; ++i) {
            a[i] = hn::Add(start, hn::Iota(du, uint32_t(i * lanes)));
            const words carry = hn::VecFromMask(du, hn::Lt(a[i], start)); // -1 where it wrapped
            b[i] = hn::Sub(hn::Set(du, uint32_t(counter >> 32)), carry);
        }
        const uint32_t parity = 0x1bd11bda ^ low ^ high;
        inject(low, high);
        rounds<13, 15, 26, 6>();
        inject(high, parity + 1);
        rounds<17, 29, 16, 24>();
        inject(parity, low + 2);
        rounds<13, 15, 26, 6>();
        inject(low, high + 3);
        rounds<17>();
    }

    HWY_INLINE void inject(uint32_t into_a, uint32_t into_b)
    {
        for (size_t i = 0; i < vectors; ++i) {
            a[i] = hn::Add(a[i], hn::Set(du, into_a));
            b[i] = hn::Add(b[i], hn::Set(du, into_b));
        }
    }

    template <int rotation, int... later>
    HWY_INLINE void rounds()
    {
        for (size_t i = 0; i < vectors; ++i) {
            a[i] = hn::Add(a[i], b[i]);
            b[i] = hn::Xor(hn::RotateRight<32 - rotation>(b[i]), a[i]);
        }
        if constexpr (sizeof...(later) > 0)
            rounds<later...>();
    }

    words a[vectors], b[vectors];
};

void random_words(uint64_t key, uint64_t counter, size_t count, uint32_t* out)
{
    constexpr size_t vectors = 4;
    for (size_t first = 0; first < count; first += vectors * lanes) {
        const threefry<vectors> bits(key, counter + first);
        for (size_t i = 0; i < vectors; ++i)
            hn::StoreInterleaved2(bits.a[i], bits.b[i], du, out + 2 * (first + i * lanes));
    }
}

/// Box and Muller's transform. The radius takes 31 bits, so the tail reaches 13.4 dB over the mean.
HWY_INLINE void gaussians(words radial, words angular, float rms, float* out)
{
    const floats uniform = hn::MulAdd(hn::ConvertTo(df, hn::BitCast(di, hn::ShiftRight<1>(radial))),
                                      all(0x1p-31f), all(0x1p-32f));
    const floats radius = hn::Mul(hn::Sqrt(hn::Mul(log2(uniform), all(-0.69314718f))), all(rms));
    // An angle within a quarter turn of 0, where short series suffice, and one bit for the other
    // half.
    const floats angle = hn::Mul(hn::ConvertTo(df, hn::BitCast(di, hn::ShiftLeft<1>(angular))),
                                 all(float(pi * 0x1p-32)));
    const floats size = hn::Xor(radius, hn::And(hn::BitCast(df, angular), all(-0.0f)));
    hn::StoreInterleaved2(hn::Mul(size, cosine(angle)), hn::Mul(size, sine(angle)), df, out);
}

void add_gaussian(uint64_t key, uint64_t counter, float rms, size_t count, complex* samples)
{
    constexpr size_t vectors = 4, batch = vectors * lanes;
    HWY_ALIGN float noise[2 * batch];
    in_strides<batch>(count, [&](size_t first, size_t size) HWY_ATTR {
        const threefry<vectors> bits(key, counter + first);
        for (size_t i = 0; i < divide_up(size, lanes); ++i)
            gaussians(bits.a[i], bits.b[i], rms, noise + 2 * i * lanes);
        in_strides<pairs>(size, [&](size_t i, size_t n) HWY_ATTR {
            complex* at = samples + first + i;
            store(hn::Add(load(at, n), hn::Load(df, noise + 2 * i)), at, n);
        });
    });
}

} // namespace gr::aircomp::dsp::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::aircomp::dsp::kernels {

HWY_EXPORT(random_words);
HWY_EXPORT(add_gaussian);

void random_words(uint64_t key, uint64_t counter, size_t count, uint32_t* out)
{
    HWY_DYNAMIC_DISPATCH(random_words)(key, counter, count, out);
}

void add_gaussian(uint64_t key, uint64_t counter, float rms, size_t count, complex* samples)
{
    HWY_DYNAMIC_DISPATCH(add_gaussian)(key, counter, rms, count, samples);
}

} // namespace gr::aircomp::dsp::kernels
#endif
