// SPDX-License-Identifier: GPL-3.0-or-later

#include "kernels/kernels.h"
#include <gnuradio/aircomp/dsp/symbol_tables.h>

#include <algorithm>
#include <map>
#include <set>

namespace gr::aircomp::dsp {
namespace {

constexpr size_t max_table_bytes = size_t{ 256 } << 20;

/// Devices whose rows are added in one pass. Their offsets and responses must stay in the cache.
constexpr size_t group_devices = 64;

size_t rows_for(size_t votes)
{
    return size_t{ 1 } << (kernels::code_bits * votes);
}

size_t stride_for(const waveform& waveform)
{
    return round_up(waveform.subcarriers, kernels::row_multiple);
}

} // namespace

bool symbol_tables::fit(const link_settings& settings, const air& air)
{
    const size_t votes = settings.waveform.votes_per_symbol;
    std::set<float> drives;
    for (int device = 0; device < settings.devices; ++device)
        drives.insert(air.power().drive(device));
    return votes <= kernels::max_table_votes &&
           drives.size() * rows_for(votes) * stride_for(settings.waveform) * sizeof(complex) <=
               max_table_bytes;
}

symbol_tables::symbol_tables(const link_settings& settings, const vote_mapper& mapper, air& air)
    : d_mapper(mapper), d_air(air), d_votes(mapper.values_per_symbol()),
      d_width(settings.waveform.subcarriers), d_stride(stride_for(settings.waveform))
{
    std::map<float, size_t> table_of_drive;
    for (int device = 0; device < settings.devices; ++device) {
        const auto [entry, is_new] =
            table_of_drive.try_emplace(air.power().drive(device), d_tables.size());
        if (is_new)
            d_tables.push_back(build(air.worker_at(0).transmitter, device));
        d_table_of_device.push_back(entry->second);
    }
}

buffer symbol_tables::build(transmitter& transmitter, size_t device) const
{
    buffer table(rows_for(d_votes) * d_stride), mapped(d_width);
    uint8_t codes[kernels::max_table_votes];
    for (size_t row = 0; row < rows_for(d_votes); ++row) {
        for (size_t vote = 0; vote < d_votes; ++vote)
            codes[vote] = uint8_t(row / rows_for(vote) % rows_for(1));
        d_mapper.place(codes, 1, mapped.data());
        std::copy_n(transmitter.radiate(mapped.data(), 1, device), d_width, &table[row * d_stride]);
    }
    return table;
}

void symbol_tables::add_devices(const burst& burst, complex* sums) const
{
    const size_t symbols = divide_up(burst.values, d_votes), padded = round_up(symbols, 8);
    std::vector<uint8_t> codes(symbols * d_votes);
    std::vector<uint32_t> offsets(std::min(group_devices, burst.devices) * padded);
    kernels::table_term terms[group_devices];

    for (size_t first = 0; first < burst.devices; first += group_devices) {
        const size_t count = std::min(group_devices, burst.devices - first);
        for (size_t i = 0; i < count; ++i) {
            const size_t device = burst.device + first + i;
            d_mapper.draw(device, burst.first_value, codes.size(), codes.data());
            kernels::table_offsets(codes.data(), d_votes, symbols, uint32_t(d_stride),
                                   &offsets[i * padded]);
            terms[i] = { d_tables[d_table_of_device[device]].data(), d_air.response(device),
                         &offsets[i * padded] };
        }
        kernels::add_table_rows(terms, count, symbols, d_width, sums);
    }
}

} // namespace gr::aircomp::dsp
