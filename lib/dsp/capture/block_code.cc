// SPDX-License-Identifier: GPL-3.0-or-later

#include "block_code.h"

#include <boost/crc.hpp>

#include <array>
#include <numeric>

namespace gr::aircomp::dsp::block_code {
namespace {

constexpr size_t check_bytes = 4, memory = 6, states = 1 << memory;

size_t steps_for(size_t bytes)
{
    return 8 * (bytes + check_bytes) + memory;
}

/// The two coded bits for seven bits in a row, of which the newest is the lowest.
constexpr unsigned coded(unsigned bits)
{
    return __builtin_parity(bits & 0171) | __builtin_parity(bits & 0133) << 1;
}

std::string with_check(std::string bytes)
{
    boost::crc_32_type crc;
    crc.process_bytes(bytes.data(), bytes.size());
    for (size_t i = 0; i < check_bytes; ++i)
        bytes += char(crc.checksum() >> 8 * i);
    return bytes;
}

/// Calls use(cell, coded bit). Neighbouring cells get distant bits, so a fade hits no run of them.
template <typename Use>
void interleave(size_t cells, size_t bits, const Use& use)
{
    size_t stride = bits * 3 / 8;
    while (std::gcd(stride, bits) != 1)
        ++stride;
    for (size_t cell = 0, bit = 0; cell < cells; ++cell, bit = (bit + stride) % bits)
        use(cell, bit);
}

/// Viterbi's algorithm. Returns for each step and state the oldest bit of the best way there.
std::vector<std::array<uint8_t, states>> survivors(const std::vector<float>& soft)
{
    std::vector<std::array<uint8_t, states>> oldest(soft.size() / 2);
    std::array<double, states> scores, next;
    scores.fill(-1e300);
    scores[0] = 0;
    for (size_t step = 0; step < oldest.size(); ++step, scores = next) {
        const double a = soft[2 * step], b = soft[2 * step + 1];
        const double fit[] = { a + b, b - a, a - b, -a - b };
#pragma GCC unroll 64
        for (unsigned state = 0; state < states; ++state) {
            const double zero = scores[state / 2] + fit[coded(state)];
            const double one = scores[(state + states) / 2] + fit[coded(state + states)];
            oldest[step][state] = one > zero;
            next[state] = one > zero ? one : zero;
        }
    }
    return oldest;
}

} // namespace

size_t cells_for(size_t bytes)
{
    return 4 * steps_for(bytes);
}

std::vector<float> encode(const std::string& bytes, size_t cells)
{
    const std::string checked = with_check(bytes) + '\0';
    std::vector<float> signs, out(cells);
    unsigned recent = 0;
    for (size_t step = 0; step < steps_for(bytes.size()); ++step) {
        recent = recent << 1 | (uint8_t(checked[step / 8]) >> step % 8 & 1);
        signs.push_back(coded(recent) & 1 ? -1 : 1);
        signs.push_back(coded(recent) & 2 ? -1 : 1);
    }
    interleave(cells, signs.size(), [&](size_t cell, size_t bit) { out[cell] = signs[bit]; });
    return out;
}

std::optional<std::string> decode(const std::vector<float>& cells, size_t bytes)
{
    std::vector<float> soft(2 * steps_for(bytes));
    interleave(cells.size(), soft.size(),
               [&](size_t cell, size_t bit) { soft[bit] += cells[cell]; });
    const auto oldest = survivors(soft);
    std::string checked(bytes + check_bytes + 1, '\0');
    for (size_t step = oldest.size(), state = 0; step-- > 0;) {
        checked[step / 8] |= char((state & 1) << step % 8);
        state = (state + states * oldest[step][state]) / 2;
    }
    checked.pop_back();
    const std::string message = checked.substr(0, bytes);
    return with_check(message) == checked ? std::optional(message) : std::nullopt;
}

} // namespace gr::aircomp::dsp::block_code
