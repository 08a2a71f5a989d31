// SPDX-License-Identifier: GPL-3.0-or-later

// Weighted sums of rows. The real and the imaginary parts of the weights each get an accumulator,
// and the two meet once at the end, so that the inner loops are loads and multiply-adds alone.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsp/kernels/rows.cc"
#include <hwy/foreach_target.h>

#include "vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gr::aircomp::dsp::kernels::HWY_NAMESPACE {

/// Pairs of accumulators that fit in the registers.
constexpr size_t tile = lanes == 16 ? 8 : 4;

template <size_t count>
struct accumulators {
    HWY_INLINE accumulators()
    {
        for (size_t i = 0; i < count; ++i)
            real[i] = imag[i] = hn::Zero(df);
    }

    HWY_INLINE void add(size_t i, floats weight_real, floats weight_imag, floats row)
    {
        real[i] = hn::MulAdd(weight_real, row, real[i]);
        imag[i] = hn::MulAdd(weight_imag, row, imag[i]);
    }

    HWY_INLINE floats sum(size_t i) const { return hn::Add(real[i], times_i(imag[i])); }

    floats real[count], imag[count];
};

/// out = start + the sum over terms of weight(term) * row(term). `start` may be null.
template <typename Weight, typename Row>
HWY_INLINE void combine(size_t terms,
                        size_t width,
                        const Weight& weight,
                        const Row& row,
                        const complex* start,
                        complex* out)
{
    for (size_t first = 0; first < width; first += tile * pairs) {
        accumulators<tile> sums;
        for (size_t term = 0; term < terms; ++term) {
            const complex factor = weight(term);
            const floats real = all(factor.real()), imag = all(factor.imag());
            const complex* part = row(term) + first;
#pragma GCC unroll 8
            for (size_t i = 0; i < tile; ++i)
                if (first + i * pairs < width)
                    sums.add(i, real, imag, load(part + i * pairs));
        }
#pragma GCC unroll 8
        for (size_t i = 0; i < tile; ++i)
            if (const size_t at = first + i * pairs; at < width) {
                const size_t count = std::min(pairs, width - at);
                store(start ? hn::Add(load(start + at, count), sums.sum(i)) : sums.sum(i), out + at,
                      count);
            }
    }
}

/// Lists where `in` is not zero, and returns how often, or most + 1 as soon as it is more often.
size_t find_nonzeros(const complex* in, size_t size, size_t most, uint16_t* places)
{
    size_t found = 0;
    for (size_t first = 0; first < size; first += pairs) {
        const auto is_zero = hn::Eq(load(in + first, std::min(pairs, size - first)), all(0));
        uint64_t bits = 0;
        hn::StoreMaskBits(df, hn::Not(is_zero), reinterpret_cast<uint8_t*>(&bits));
        for (bits = (bits | bits >> 1) & 0x5555; bits != 0; bits &= bits - 1) {
            if (found == most)
                return most + 1;
            places[found++] = uint16_t(first + hwy::Num0BitsBelowLS1Bit_Nonzero64(bits) / 2);
        }
    }
    return found;
}

bool sparse_product(
    const complex* columns, const complex* in, size_t size, size_t most, complex* out)
{
    uint16_t places[max_sparse_size];
    const size_t found = find_nonzeros(in, size, most, places);
    if (found > most)
        return false;

    const size_t stride = round_up(size, row_multiple);
    combine(
        found, size, [&](size_t term) { return in[places[term]]; },
        [&](size_t term) { return columns + places[term] * stride; }, nullptr, out);
    return true;
}

void add_table_rows(
    const table_term* terms, size_t count, size_t symbols, size_t width, complex* sums)
{
    // One vector's columns at a time, so that the part of the tables in use stays in the cache.
    for (size_t column = 0; column < width; column += pairs) {
        const size_t columns = std::min(pairs, width - column);
        for (size_t symbol = 0; symbol < symbols; symbol += tile) {
            accumulators<tile> parts;
            for (const table_term* term = terms; term != terms + count; ++term) {
                const floats weights = load(term->weights + column);
                const floats real = hn::DupEven(weights), imag = hn::DupOdd(weights);
                const complex* table = term->table + column;
#pragma GCC unroll 8
                for (size_t i = 0; i < tile; ++i)
                    parts.add(i, real, imag, load(table + term->offsets[symbol + i]));
            }
#pragma GCC unroll 8
            for (size_t i = 0; i < tile; ++i)
                if (symbol + i < symbols) {
                    complex* sum = sums + (symbol + i) * width + column;
                    store(hn::Add(load(sum, columns), parts.sum(i)), sum, columns);
                }
        }
    }
}

void add_turned_rows(
    const table_term* terms, size_t count, size_t symbols, size_t width, complex* sums)
{
    for (size_t symbol = 0; symbol < symbols; ++symbol)
        combine(
            count, width, [&](size_t term) { return terms[term].weights[symbol]; },
            [&](size_t term) { return terms[term].table + terms[term].offsets[symbol]; },
            sums + symbol * width, sums + symbol * width);
}

} // namespace gr::aircomp::dsp::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::aircomp::dsp::kernels {

HWY_EXPORT(sparse_product);
HWY_EXPORT(add_table_rows);
HWY_EXPORT(add_turned_rows);

void add_turned_rows(
    const table_term* terms, size_t count, size_t symbols, size_t width, complex* sums)
{
    HWY_DYNAMIC_DISPATCH(add_turned_rows)(terms, count, symbols, width, sums);
}

bool sparse_product(
    const complex* columns, const complex* in, size_t size, size_t most, complex* out)
{
    return HWY_DYNAMIC_DISPATCH(sparse_product)(columns, in, size, most, out);
}

void add_table_rows(
    const table_term* terms, size_t count, size_t symbols, size_t width, complex* sums)
{
    HWY_DYNAMIC_DISPATCH(add_table_rows)(terms, count, symbols, width, sums);
}

} // namespace gr::aircomp::dsp::kernels
#endif
