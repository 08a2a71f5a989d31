// SPDX-License-Identifier: GPL-3.0-or-later

#include "kernels/kernels.h"
#include <gnuradio/aircomp/dsp/symbol_tables.h>

#include <algorithm>
#include <map>
#include <set>

namespace gr::aircomp::dsp {
namespace {

constexpr size_t max_table_bytes = size_t{ 256 } << 20;

/// Devices whose rows are added in one pass. What they use must stay in the cache.
constexpr size_t group_devices = 64, group_devices_with_offsets = 16;

/// A table that serves all rounds may cost as much as this many of them.
constexpr size_t rounds_to_pay = 1000;

size_t stride_for(const vote_mapper& mapper)
{
    return round_up(mapper.alphabet().layout().bins, kernels::row_multiple);
}

} // namespace

bool symbol_tables::fit(const vote_mapper& mapper, const air& air, size_t symbols)
{
    const std::optional<size_t> rows = mapper.alphabet().letters();
    if (!rows || !air.settings().shortcuts || !air.channel().keeps_symbols_apart())
        return false;
    const size_t most_rows = max_table_bytes / (stride_for(mapper) * sizeof(complex));
    if (!air.is_diagonal())
        return *rows * air.devices() * air.antennas() <= most_rows && 2 * *rows <= symbols;
    std::set<float> drives;
    for (size_t device = 0; device < air.devices(); ++device)
        drives.insert(air.power().drive(device));
    return *rows * drives.size() <= std::min(most_rows, rounds_to_pay * air.devices() * symbols);
}

symbol_tables::symbol_tables(const vote_mapper& mapper, air& air)
    : d_mapper(mapper), d_alphabet(mapper.alphabet()), d_air(air),
      d_rows(d_alphabet.letters().value()), d_width(d_alphabet.layout().bins),
      d_stride(stride_for(mapper))
{
    const waveform& waveform = air.settings().waveform;
    std::map<float, size_t> table_of_drive;
    for (size_t device = 0; device < air.devices(); ++device) {
        if (air.is_diagonal()) {
            const auto [entry, is_new] =
                table_of_drive.try_emplace(air.power().drive(device), d_tables.size());
            if (is_new)
                d_tables.push_back(radiate_letters(air.worker_at(0).transmitter, device));
            d_table_of_device.push_back(entry->second);
        } else {
            const double cycles = air.channel().carrier_offset(device) * waveform.symbol_samples();
            buffer& turns = d_turns.emplace_back();
            for (int symbol = 0; symbol < waveform.burst_symbols; ++symbol)
                turns.emplace_back(phasor(cycles * symbol));
        }
    }
    if (!air.is_diagonal())
        d_tables.assign(air.antennas() * air.devices(), buffer(d_rows * d_stride));
}

buffer symbol_tables::radiate_letters(transmitter& transmitter, size_t device) const
{
    buffer table(d_rows * d_stride), mapped(d_width);
    for (size_t row = 0; row < d_rows; ++row) {
        d_alphabet.spell(row, mapped.data());
        std::copy_n(transmitter.radiate(mapped.data(), 1, device), d_width, &table[row * d_stride]);
    }
    return table;
}

void symbol_tables::start_round(uint64_t round)
{
    if (d_air.is_diagonal())
        return;
    d_air.in_parallel(d_tables.size(), [&](air::worker& worker, size_t table) {
        burst burst;
        burst.round = round;
        burst.free_phase = d_mapper.plan().has_free_phases();
        burst.device = table % d_air.devices();
        burst.antenna = table / d_air.devices();
        propagate_letters(worker, burst, d_tables[table]);
    });
}

/// Sends the letters as bursts at the round's start, and takes each one's phase back out.
void symbol_tables::propagate_letters(air::worker& worker, const burst& burst, buffer& table) const
{
    const buffer& turns = d_turns[burst.device];
    for (size_t first_row = 0; first_row < d_rows; first_row += turns.size()) {
        const size_t rows = std::min(turns.size(), d_rows - first_row);
        const auto spell = [&](size_t first, size_t count, complex* out) {
            for (size_t i = 0; i < count; ++i)
                d_alphabet.spell(first_row + first + i, out + i * d_width);
        };
        const auto send = [&](size_t device, const transmitter::sink& take) {
            worker.transmitter.send_samples(rows, spell, device, take);
        };
        const complex* received = d_air.propagate(worker, burst, rows, send, /* noisy = */ false);
        for (size_t row = 0; row < rows; ++row)
            kernels::turn(received + row * d_width, std::conj(turns[row]), d_width,
                          &table[(first_row + row) * d_stride]);
    }
}

void symbol_tables::add_devices(const burst& burst, complex* sums) const
{
    const bool diagonal = d_air.is_diagonal();
    const size_t votes = d_alphabet.layout().votes, symbols = divide_up(burst.values, votes);
    // An odd number of cache lines apart, or the devices would compete for a few sets of the cache.
    const size_t padded = round_up(symbols, 32) + 16;
    const size_t group =
        std::min(diagonal ? group_devices : group_devices_with_offsets, burst.devices);
    std::vector<uint8_t> codes(symbols * votes);
    std::vector<uint32_t> offsets(group * padded);
    buffer phases(diagonal ? 0 : group * padded);
    kernels::table_term terms[group_devices];

    for (size_t first = 0; first < burst.devices; first += group) {
        const size_t count = std::min(group, burst.devices - first);
        for (size_t i = 0; i < count; ++i) {
            const size_t device = burst.device + first + i;
            uint32_t* rows = &offsets[i * padded];
            d_mapper.draw(device, burst.first_value, codes.size(), codes.data());
            d_alphabet.read(codes.data(), symbols, uint32_t(d_stride), rows);
            if (diagonal) {
                terms[i] = { d_tables[d_table_of_device[device]].data(),
                             d_air.response(device, burst.antenna), rows };
                continue;
            }
            const complex start(phasor(d_air.channel().carrier_offset(device) * burst.start));
            kernels::turn(d_turns[device].data(), start, symbols, &phases[i * padded]);
            terms[i] = { d_tables[burst.antenna * d_air.devices() + device].data(),
                         &phases[i * padded], rows };
        }
        (diagonal ? kernels::add_table_rows : kernels::add_turned_rows)(terms, count, symbols,
                                                                        d_width, sums);
    }
}

} // namespace gr::aircomp::dsp
