// SPDX-License-Identifier: GPL-3.0-or-later

// Loops over votes, plain enough for the compiler to vectorise for each target.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsp/kernels/votes.cc"
#include <hwy/foreach_target.h>

#include "kernels.h"

#include <hwy/highway.h>

#include <cstring>

HWY_BEFORE_NAMESPACE();
namespace gr::aircomp::dsp::kernels::HWY_NAMESPACE {

bool encode_votes(const float* HWY_RESTRICT values, size_t count, uint8_t* HWY_RESTRICT codes)
{
    constexpr uint32_t infinity = 0x7f800000;
    uint32_t largest = 0;
    for (size_t i = 0; i < count; ++i) {
        uint32_t bits;
        std::memcpy(&bits, values + i, sizeof(bits));
        const uint32_t magnitude = bits & 0x7fffffff;
        largest = magnitude > largest ? magnitude : largest;
        const uint8_t sign = uint8_t((bits >> 31) * code_side);
        const uint8_t random = uint8_t(magnitude == 0 ? code_phase | code_side : code_phase);
        codes[i] = uint8_t((codes[i] & random) | (sign & ~random));
    }
    return largest < infinity;
}

template <size_t votes>
void offsets_of(const uint8_t* HWY_RESTRICT codes,
                size_t symbols,
                uint32_t stride,
                uint32_t* HWY_RESTRICT offsets)
{
    for (size_t symbol = 0; symbol < symbols; ++symbol) {
        uint32_t row = 0;
        for (size_t vote = 0; vote < votes; ++vote)
            row |= uint32_t(codes[symbol * votes + vote]) << (code_bits * vote);
        offsets[symbol] = row * stride;
    }
}

void table_offsets(
    const uint8_t* codes, size_t votes, size_t symbols, uint32_t stride, uint32_t* offsets)
{
    constexpr decltype(&offsets_of<1>) by_votes[max_table_votes] = { offsets_of<1>, offsets_of<2>,
                                                                     offsets_of<3>, offsets_of<4>,
                                                                     offsets_of<5>, offsets_of<6> };
    by_votes[votes - 1](codes, symbols, stride, offsets);
}

} // namespace gr::aircomp::dsp::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::aircomp::dsp::kernels {

HWY_EXPORT(encode_votes);
HWY_EXPORT(table_offsets);

bool encode_votes(const float* values, size_t count, uint8_t* codes)
{
    return HWY_DYNAMIC_DISPATCH(encode_votes)(values, count, codes);
}

void table_offsets(
    const uint8_t* codes, size_t votes, size_t symbols, uint32_t stride, uint32_t* offsets)
{
    HWY_DYNAMIC_DISPATCH(table_offsets)(codes, votes, symbols, stride, offsets);
}

} // namespace gr::aircomp::dsp::kernels
#endif
