// SPDX-License-Identifier: GPL-3.0-or-later

// One transform in four steps. Its points are a matrix: transform the columns, a vector's worth at
// once, multiply by the twiddles, transpose, and transform the columns again. The numbers stay
// interleaved, so that a column fits the registers.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsp/kernels/transform.cc"
#include <hwy/foreach_target.h>

#include "transform.h"
#include "vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gr::aircomp::dsp::kernels::HWY_NAMESPACE {

/// Transforms `size` vectors that lie `stride` apart, as straight-line code. Times a number with
/// its parts swapped, `quarter` gives that number turned by a quarter in the transform's direction.
template <size_t size, size_t stride>
HWY_INLINE void transform_columns(const complex* in, floats quarter, floats* out)
{
    constexpr size_t half = size / 2, right_angle = 8;
    constexpr double cosines[] = { 1,
                                   0.98078528040,
                                   0.92387953251,
                                   0.83146961230,
                                   0.70710678119,
                                   0.55557023302,
                                   0.38268343237,
                                   0.19509032202,
                                   0 };
    if constexpr (size == 1) {
        *out = load(in);
    } else {
        transform_columns<half, 2 * stride>(in, quarter, out);
        transform_columns<half, 2 * stride>(in + stride, quarter, out + half);
#pragma GCC unroll 16
        for (size_t k = 0; k < half; ++k) {
            const size_t angle = 4 * right_angle * k / size,
                         acute = std::min(angle, 2 * right_angle - angle);
            const floats a = out[k], b = out[half + k], swapped = hn::Reverse2(df, b);
            if (angle == 0) {
                out[k] = hn::Add(a, b);
                out[half + k] = hn::Sub(a, b);
                continue;
            }
            // b times the root is (b + i b tan) cos, which leaves the last product to the
            // additions.
            floats turned = swapped, factor = quarter;
            if (angle != right_angle) {
                const double cosine = angle < right_angle ? cosines[acute] : -cosines[acute];
                const floats tangent =
                    hn::Mul(quarter, all(float(cosines[right_angle - acute] / cosine)));
                turned = hn::MulAdd(swapped, tangent, b);
                factor = all(float(cosine));
            }
            out[k] = hn::MulAdd(turned, factor, a);
            out[half + k] = hn::NegMulAdd(turned, factor, a);
        }
    }
}

/// Stores `pairs` vectors as the columns of rows that lie `stride` apart.
HWY_INLINE void store_transposed(const floats* vectors, size_t stride, complex* out)
{
    constexpr hn::Repartition<uint64_t, decltype(df)> d;
    hn::Vec<decltype(d)> rows[pairs], next[pairs];
#pragma GCC unroll 8
    for (size_t i = 0; i < pairs; ++i)
        rows[i] = hn::BitCast(d, vectors[i]);
#pragma GCC unroll 3
    for (size_t done = 1; done < pairs; done *= 2) {
#pragma GCC unroll 4
        for (size_t i = 0; i < pairs / 2; ++i) {
            const auto a = rows[2 * i], b = rows[2 * i + 1];
            // With four numbers in a vector, picking the even ones would take two instructions.
            next[i] = pairs != 4  ? hn::ConcatEven(d, b, a)
                      : done == 1 ? hn::InterleaveLower(d, a, b)
                                  : hn::ConcatLowerLower(d, b, a);
            next[i + pairs / 2] = pairs != 4  ? hn::ConcatOdd(d, b, a)
                                  : done == 1 ? hn::InterleaveUpper(d, a, b)
                                              : hn::ConcatUpperUpper(d, b, a);
        }
#pragma GCC unroll 8
        for (size_t i = 0; i < pairs; ++i)
            rows[i] = next[i];
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < pairs; ++i)
        store(hn::BitCast(df, rows[i]), out + i * stride);
}

template <size_t size>
void four_steps(const complex* HWY_RESTRICT in,
                const complex* HWY_RESTRICT twiddles,
                int direction,
                complex* HWY_RESTRICT out)
{
    constexpr size_t rows = transform_rows(size), columns = size / rows;
    const floats quarter = hn::OddEven(all(float(direction)), all(float(-direction)));
    HWY_ALIGN float room[2 * size];
    auto* const between = reinterpret_cast<complex*>(room);
#pragma GCC unroll 1
    for (size_t first = 0; first < columns; first += pairs) {
        floats found[rows];
        transform_columns<rows, columns>(in + first, quarter, found);
#pragma GCC unroll 32
        for (size_t row = 1; row < rows; ++row) {
            const complex* twiddle = twiddles + row * columns + first;
            found[row] = hn::MulAdd(hn::Reverse2(df, found[row]), load(twiddle + size),
                                    hn::Mul(found[row], load(twiddle)));
        }
#pragma GCC unroll 16
        for (size_t top = 0; top < rows; top += pairs)
            store_transposed(found + top, rows, between + first * rows + top);
    }
#pragma GCC unroll 1
    for (size_t first = 0; first < rows; first += pairs) {
        floats found[columns];
        transform_columns<columns, rows>(between + first, quarter, found);
#pragma GCC unroll 32
        for (size_t row = 0; row < columns; ++row)
            store(found[row], out + row * rows + first);
    }
}

bool transform_points(
    const complex* in, size_t size, const complex* twiddles, int direction, complex* out)
{
    if (pairs < 4)
        return false;
    const auto of_size = size == 64    ? four_steps<64>
                         : size == 128 ? four_steps<128>
                         : size == 256 ? four_steps<256>
                         : size == 512 ? four_steps<512>
                                       : four_steps<1024>;
    of_size(in, twiddles, direction, out);
    return true;
}

} // namespace gr::aircomp::dsp::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::aircomp::dsp::kernels {

HWY_EXPORT(transform_points);

bool transform_points(
    const complex* in, size_t size, const complex* twiddles, int direction, complex* out)
{
    return HWY_DYNAMIC_DISPATCH(transform_points)(in, size, twiddles, direction, out);
}

} // namespace gr::aircomp::dsp::kernels
#endif
