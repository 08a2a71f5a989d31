// SPDX-License-Identifier: GPL-3.0-or-later

// Symbols through the amplifier, one in each SIMD lane, so that the transforms need no shuffles.
//
// Each phase of the oversampling is a transform of fft_size points. The inverse one leaves its
// samples in digit-reversed order, which the amplifier doesn't mind and the forward one undoes.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsp/kernels/lanes.cc"
#include <hwy/foreach_target.h>

#include "rapp-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gr::aircomp::dsp::kernels::HWY_NAMESPACE {

/// One complex number of each symbol.
struct number {
    floats real, imag;
};

HWY_INLINE number get(const float* numbers, size_t index)
{
    return { hn::Load(df, numbers + 2 * index * lanes),
             hn::Load(df, numbers + (2 * index + 1) * lanes) };
}

HWY_INLINE void put(number z, float* numbers, size_t index)
{
    hn::Store(z.real, df, numbers + 2 * index * lanes);
    hn::Store(z.imag, df, numbers + (2 * index + 1) * lanes);
}

HWY_INLINE number plus(number a, number b)
{
    return { hn::Add(a.real, b.real), hn::Add(a.imag, b.imag) };
}
HWY_INLINE number minus(number a, number b)
{
    return { hn::Sub(a.real, b.real), hn::Sub(a.imag, b.imag) };
}

/// z times the factor or, going forward, its conjugate.
template <bool forward>
HWY_INLINE number turned(number z, const complex& factor)
{
    const floats c = all(factor.real()), s = all(factor.imag());
    if (forward)
        return { hn::MulAdd(z.imag, s, hn::Mul(z.real, c)),
                 hn::NegMulAdd(z.real, s, hn::Mul(z.imag, c)) };
    return { hn::NegMulAdd(z.imag, s, hn::Mul(z.real, c)),
             hn::MulAdd(z.real, s, hn::Mul(z.imag, c)) };
}

template <bool forward, bool has_twiddles>
HWY_INLINE void butterfly(float* x, size_t first, size_t quarter, const complex* roots, size_t root)
{
    number z[4];
    for (size_t i = 0; i < 4; ++i)
        z[i] = get(x, first + i * quarter);
    for (size_t i = 1; i < 4 && forward && has_twiddles; ++i)
        z[i] = turned<true>(z[i], roots[i * root]);
    const number even = plus(z[0], z[2]), odd = plus(z[1], z[3]), a = minus(z[0], z[2]),
                 b = minus(z[1], z[3]);
    z[0] = plus(even, odd);
    z[2] = minus(even, odd);
    z[forward ? 3 : 1] = { hn::Sub(a.real, b.imag), hn::Add(a.imag, b.real) };
    z[forward ? 1 : 3] = { hn::Add(a.real, b.imag), hn::Sub(a.imag, b.real) };
    for (size_t i = 1; i < 4 && !forward && has_twiddles; ++i)
        z[i] = turned<false>(z[i], roots[i * root]);
    for (size_t i = 0; i < 4; ++i)
        put(z[i], x, first + i * quarter);
}

/// Transforms `size` points in place, depth first so that the later passes stay in the cache.
/// `roots` has those of `size` at every `spacing`.
template <bool forward>
void transform(float* x, size_t size, const complex* roots, size_t spacing)
{
    const size_t quarter = size / 4;
    const auto parts = [&]() HWY_ATTR {
        for (size_t first = 0; first < size && quarter > 1; first += quarter) {
            if (quarter == 4) {
                butterfly<forward, false>(x, first, 1, roots, 0);
            } else if (quarter == 2) {
                const number a = get(x, first), b = get(x, first + 1);
                put(plus(a, b), x, first);
                put(minus(a, b), x, first + 1);
            } else {
                transform<forward>(x + 2 * first * lanes, quarter, roots, 4 * spacing);
            }
        }
    };
    if (forward)
        parts();
    butterfly<forward, false>(x, 0, quarter, roots, 0);
    for (size_t first = 1; first < quarter; ++first)
        butterfly<forward, true>(x, first, quarter, roots, first * spacing);
    if (!forward)
        parts();
}

HWY_INLINE void transpose(floats (&rows)[lanes])
{
#pragma GCC unroll 4
    for (size_t done = 1; done < lanes; done *= 2) {
        floats next[lanes];
#pragma GCC unroll 8
        for (size_t i = 0; i < lanes / 2; ++i) {
            next[i] = hn::ConcatEven(df, rows[2 * i + 1], rows[2 * i]);
            next[i + lanes / 2] = hn::ConcatOdd(df, rows[2 * i + 1], rows[2 * i]);
        }
#pragma GCC unroll 16
        for (size_t i = 0; i < lanes; ++i)
            rows[i] = next[i];
    }
}

void to_lanes(const complex* in, size_t symbols, size_t width, float* out)
{
    in_strides<pairs>(width, [&](size_t first, size_t count) HWY_ATTR {
        floats rows[lanes];
#pragma GCC unroll 16
        for (size_t i = 0; i < lanes; ++i)
            rows[i] = i < symbols ? load(in + i * width + first, count) : hn::Zero(df);
        transpose(rows);
#pragma GCC unroll 16
        for (size_t i = 0; i < lanes; ++i)
            hn::Store(rows[i], df, out + (2 * first + i) * lanes);
    });
}

void from_lanes(const float* in, size_t symbols, size_t width, complex* out)
{
    in_strides<pairs>(width, [&](size_t first, size_t count) HWY_ATTR {
        floats rows[lanes];
#pragma GCC unroll 16
        for (size_t i = 0; i < lanes; ++i)
            rows[i] = hn::Load(df, in + (2 * first + i) * lanes);
        transpose(rows);
#pragma GCC unroll 16
        for (size_t i = 0; i < lanes; ++i)
            if (i < symbols)
                store(rows[i], out + i * width + first, count);
    });
}

/// `unit` takes a sample to units of the saturation, and `gain` is what weak samples get.
template <int whole>
void compress(float* x, size_t size, float unit, float gain, float smoothness)
{
    constexpr size_t batch = 64;
    for (size_t first = 0; first < size; first += batch) {
        floats started[batch];
        const size_t count = std::min(batch, size - first);
        for (size_t i = 0; i < count; ++i) {
            const number z = get(x, first + i);
            started[i] = start_gain<whole>(z.real, z.imag, unit, smoothness);
        }
        for (size_t i = 0; i < count; ++i) {
            const number z = get(x, first + i);
            const floats factor = hn::Mul(finish_gain<whole>(started[i], smoothness), all(gain));
            put({ hn::Mul(z.real, factor), hn::Mul(z.imag, factor) }, x, first + i);
        }
    }
}

void amplify_symbols(const lane_plan& plan,
                     const complex* in,
                     size_t symbols,
                     float drive,
                     float saturation,
                     float smoothness,
                     complex* out)
{
    const size_t size = plan.fft_size, width = plan.subcarriers, negative = width / 2;
    float *const x = plan.work, *const sent = x + 2 * size * lanes,
                 *const sums = sent + 2 * round_up(width, pairs) * lanes;
    const float unit = drive / (saturation * std::sqrt(float(width))),
                gain = drive / float(size * plan.oversampling);
    const number zero{ hn::Zero(df), hn::Zero(df) };
    for (size_t first = 0; first < symbols; first += lanes) {
        to_lanes(in + first * width, symbols - first, width, sent);
        for (size_t phase = 0; phase < plan.oversampling; ++phase) {
            const complex* shifts = plan.shifts + phase * width;
            for (size_t k = 0; k < width; ++k)
                put(turned<false>(get(sent, k), shifts[k]), x, (k - negative) & (size - 1));
            for (size_t bin = width - negative; bin < size - negative; ++bin)
                put(zero, x, bin);
            transform<false>(x, size, plan.roots, 1);
            with_whole(smoothness, [&](auto whole) HWY_ATTR {
                compress<whole()>(x, size, unit, gain, smoothness);
            });
            transform<true>(x, size, plan.roots, 1);
            for (size_t k = 0; k < width; ++k) {
                const number part = turned<true>(get(x, (k - negative) & (size - 1)), shifts[k]);
                put(phase == 0 ? part : plus(part, get(sums, k)), sums, k);
            }
        }
        from_lanes(sums, symbols - first, width, out + first * width);
    }
}

} // namespace gr::aircomp::dsp::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::aircomp::dsp::kernels {

HWY_EXPORT(amplify_symbols);

void amplify_symbols(const lane_plan& plan,
                     const complex* in,
                     size_t symbols,
                     float drive,
                     float saturation,
                     float smoothness,
                     complex* out)
{
    HWY_DYNAMIC_DISPATCH(amplify_symbols)(plan, in, symbols, drive, saturation, smoothness, out);
}

} // namespace gr::aircomp::dsp::kernels
#endif
