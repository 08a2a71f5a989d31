// SPDX-License-Identifier: GPL-3.0-or-later

#include "kernels/kernels.h"
#include <gnuradio/aircomp/dsp/random.h>
#include <gnuradio/aircomp/dsp/vote_mapper.h>

#include <algorithm>
#include <vector>

namespace gr::aircomp::dsp {

void draw_votes(const update& update,
                uint64_t seed,
                size_t device,
                size_t first_value,
                size_t count,
                uint8_t* codes)
{
    random_stream(seed, purpose::votes, update.round, device).bytes(first_value, count, codes);
    const size_t given = std::min(count, update.size - first_value);
    if (!kernels::encode_votes(update.row(device) + first_value, given, codes))
        update.refuse(device);
    for (size_t i = given; i < count; ++i)
        codes[i] &= kernels::code_phase | kernels::code_side;
}

vote_mapper::vote_mapper(const waveform& waveform, uint64_t seed)
    : d_waveform(waveform), d_layout(waveform), d_seed(seed)
{
}

void vote_mapper::start_round(const update& update)
{
    d_plan.emplace(d_waveform, d_layout.votes, update);
    d_update = update;
}

void vote_mapper::draw(size_t device, size_t first_value, size_t count, uint8_t* codes) const
{
    draw_votes(d_update, d_seed, device, first_value, count, codes);
}

void vote_mapper::place(const uint8_t* codes, size_t symbols, complex* out) const
{
    const float a = std::sqrt(0.5f * d_layout.bins / d_layout.votes);
    const complex phasors[] = { { a, a }, { -a, a }, { -a, -a }, { a, -a } };
    clear(out, symbols * d_layout.bins);
    for (size_t symbol = 0; symbol < symbols; ++symbol, out += d_layout.bins)
        for (size_t vote = 0; vote < d_layout.votes; ++vote, ++codes)
            out[d_layout.bin(vote, *codes / kernels::code_side)] =
                phasors[*codes & kernels::code_phase];
}

void vote_mapper::map(size_t device, size_t first_value, size_t symbols, complex* out) const
{
    std::vector<uint8_t> codes(symbols * d_layout.votes);
    draw(device, first_value, codes.size(), codes.data());
    place(codes.data(), symbols, out);
}

} // namespace gr::aircomp::dsp
