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

/// out = start + the sum over terms of weight(term) * row(term), for the columns from `first` on
/// that fill that many vectors. `start` may be null.
template <size_t vectors, typename Weight, typename Row>
HWY_INLINE void combine_tile(size_t terms,
                             size_t first,
                             size_t width,
                             const Weight& weight,
                             const Row& row,
                             const complex* start,
                             complex* out)
{
    if constexpr (vectors > 1)
        if (first + (vectors - 1) * pairs >= width)
            return combine_tile<vectors - 1>(terms, first, width, weight, row, start, out);
    accumulators<vectors> sums;
    for (size_t term = 0; term < terms; ++term) {
        const complex& factor = weight(term);
        const floats real = all(factor.real()), imag = all(factor.imag());
        const complex* part = row(term) + first;
#pragma GCC unroll 8
        for (size_t i = 0; i < vectors; ++i)
            sums.add(i, real, imag, load(part + i * pairs));
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < vectors; ++i) {
        const size_t at = first + i * pairs,
                     count = i + 1 < vectors ? pairs : std::min(pairs, width - at);
        store(start ? hn::Add(load(start + at, count), sums.sum(i)) : sums.sum(i), out + at, count);
    }
}

template <typename... Rest>
HWY_INLINE void combine(size_t terms, size_t width, const Rest&... rest)
{
    for (size_t first = 0; first < width; first += tile * pairs)
        combine_tile<tile>(terms, first, width, rest...);
}

/// Lists where `in` is not zero, and returns how often, or most + 1 as soon as it is more often.
size_t find_nonzeros(const complex* in, size_t size, size_t most, uint16_t* places)
{
    // One loop over many bits ends where the processor expects it to, and many short ones don't.
    constexpr size_t word = 32;
    size_t found = 0;
    for (size_t first = 0; first < size; first += word) {
        uint64_t bits = 0;
        in_strides<pairs>(std::min(word, size - first), [&](size_t i, size_t n) HWY_ATTR {
            uint64_t part = 0;
            hn::StoreMaskBits(df, hn::Not(hn::Eq(load(in + first + i, n), all(0))),
                              reinterpret_cast<uint8_t*>(&part));
            bits |= part << 2 * i;
        });
        for (bits = (bits | bits >> 1) & 0x5555555555555555; bits != 0; bits &= bits - 1) {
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
        found, size, [&](size_t term) -> auto& { return in[places[term]]; },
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
    // A few terms give the processor too few loads to hide the wait for rows that miss the cache.
    const size_t ahead = count <= 8 ? 16 / std::max<size_t>(count, 2) : symbols;
    for (size_t symbol = 0; symbol < symbols; ++symbol) {
        for (const table_term* term = terms; term != terms + count && symbol + ahead < symbols;
             ++term)
            for (size_t column = 0; column < width; column += row_multiple)
                __builtin_prefetch(term->table + term->offsets[symbol + ahead] + column);
        combine(
            count, width, [&](size_t term) -> auto& { return terms[term].weights[symbol]; },
            [&](size_t term) { return terms[term].table + terms[term].offsets[symbol]; },
            sums + symbol * width, sums + symbol * width);
    }
}

void add_row_pairs(const complex* a,
                   const complex* b,
                   const uint32_t* rows,
                   size_t count,
                   size_t width,
                   size_t stride,
                   complex* out)
{
    in_strides<pairs>(width, [&](size_t column, size_t n) HWY_ATTR {
        for (size_t i = 0; i < count; ++i)
            store(hn::Add(load(a + rows[i] * width + column, n),
                          load(b + rows[i + 1] * width + column, n)),
                  out + i * stride + column, n);
    });
}

template <size_t vectors>
void add_product_tile(const product_term* terms,
                      size_t count,
                      const complex* weights,
                      size_t stride,
                      size_t symbols,
                      size_t width,
                      size_t column,
                      complex* sums)
{
    floats parts[tile][vectors];
#pragma GCC unroll 16
    for (size_t i = 0; i < tile * vectors; ++i)
        parts[i / vectors][i % vectors] = hn::Zero(df);
    for (const product_term* term = terms; term != terms + count; ++term) {
        floats row[vectors], turned[vectors];
        for (size_t v = 0; v < vectors; ++v) {
            row[v] = load(term->row + column + v * pairs);
            turned[v] = times_i(row[v]);
        }
#pragma GCC unroll 8
        for (size_t i = 0; i < tile; ++i) {
            const complex& weight = weights[i * stride + term->weight];
            const floats real = all(weight.real()), imag = all(weight.imag());
            for (size_t v = 0; v < vectors; ++v)
                parts[i][v] = hn::MulAdd(imag, turned[v], hn::MulAdd(real, row[v], parts[i][v]));
        }
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < tile * vectors; ++i)
        if (i / vectors < symbols) {
            const size_t at = column + i % vectors * pairs, columns = std::min(pairs, width - at);
            complex* sum = sums + i / vectors * width + at;
            store(hn::Add(load(sum, columns), parts[i / vectors][i % vectors]), sum, columns);
        }
}

void add_products(const product_term* terms,
                  size_t count,
                  const complex* weights,
                  size_t stride,
                  size_t symbols,
                  size_t width,
                  complex* sums)
{
    for (size_t symbol = 0; symbol < symbols; symbol += tile)
        for (size_t column = 0; column < width; column += 2 * pairs)
            (column + pairs < width ? add_product_tile<2>
                                    : add_product_tile<1>)(terms, count, weights + symbol * stride,
                                                           stride, symbols - symbol, width, column,
                                                           sums + symbol * width);
}

} // namespace gr::aircomp::dsp::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::aircomp::dsp::kernels {

HWY_EXPORT(sparse_product);
HWY_EXPORT(add_table_rows);
HWY_EXPORT(add_turned_rows);
HWY_EXPORT(add_products);
HWY_EXPORT(add_row_pairs);

void add_row_pairs(const complex* a,
                   const complex* b,
                   const uint32_t* rows,
                   size_t count,
                   size_t width,
                   size_t stride,
                   complex* out)
{
    HWY_DYNAMIC_DISPATCH(add_row_pairs)(a, b, rows, count, width, stride, out);
}

void add_products(const product_term* terms,
                  size_t count,
                  const complex* weights,
                  size_t stride,
                  size_t symbols,
                  size_t width,
                  complex* sums)
{
    HWY_DYNAMIC_DISPATCH(add_products)(terms, count, weights, stride, symbols, width, sums);
}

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
