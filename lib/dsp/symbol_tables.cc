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

size_t stride_for(const air& air)
{
    return round_up(air.settings().waveform.subcarriers, kernels::row_multiple);
}

/// Devices with the same number can share a table.
double kind_of(const air& air, size_t device)
{
    return air.has_alike_devices() ? double(air.power().drive(device)) : double(device);
}

} // namespace

bool symbol_tables::fit(const mapper& mapper, const air& air, size_t symbols)
{
    const std::optional<size_t> rows = mapper.letters();
    if (!rows || air.preserves() < preserved::symbols)
        return false;
    const size_t most_rows = max_table_bytes / (stride_for(air) * sizeof(complex));
    if (!air.is_diagonal())
        return *rows * air.devices() * air.antennas() <= most_rows && 2 * *rows <= symbols;
    std::set<double> kinds;
    for (size_t device = 0; device < air.devices(); ++device)
        kinds.insert(kind_of(air, device));
    return *rows * kinds.size() <= std::min(most_rows, rounds_to_pay * air.devices() * symbols);
}

symbol_tables::symbol_tables(const mapper& mapper, air& air)
    : d_mapper(mapper), d_air(air), d_rows(mapper.letters().value()),
      d_width(air.settings().waveform.subcarriers), d_stride(stride_for(air))
{
    const waveform& waveform = air.settings().waveform;
    std::map<double, size_t> table_of_kind;
    for (size_t device = 0; device < air.devices(); ++device) {
        if (air.is_diagonal()) {
            const auto [entry, is_new] =
                table_of_kind.try_emplace(kind_of(air, device), d_tables.size());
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
        d_mapper.spell(row, mapped.data());
        std::copy_n(transmitter.radiate(mapped.data(), 1, device), d_width, &table[row * d_stride]);
    }
    return table;
}

void symbol_tables::start_round()
{
    if (d_air.is_diagonal())
        return;
    const burst_plan& plan = d_mapper.plan();
    d_air.in_parallel(plan.update().devices * d_air.antennas(),
                      [&](air::worker& worker, size_t table) {
                          burst burst = plan[0];
                          burst.devices = 1;
                          burst.first_row = table / d_air.antennas();
                          burst.device = plan.update().device(burst.first_row);
                          burst.antenna = table % d_air.antennas();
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
                d_mapper.spell(first_row + first + i, out + i * d_width);
        };
        const auto send = [&](size_t, const transmitter::sink& take) {
            worker.transmitter.send_samples(rows, spell, { burst.round, burst.device, 0 }, take);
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
    const size_t symbols = d_mapper.plan().symbols(burst.values);
    // An odd number of cache lines apart, or the devices would compete for a few sets of the cache.
    const size_t padded = round_up(symbols, 32) + 16;
    const size_t group =
        std::min(diagonal ? group_devices : group_devices_with_offsets, burst.devices);
    std::vector<uint32_t> offsets(group * padded);
    buffer phases(diagonal ? 0 : group * padded);
    kernels::table_term terms[group_devices];

    for (size_t first = 0; first < burst.devices; first += group) {
        const size_t count = std::min(group, burst.devices - first);
        for (size_t i = 0; i < count; ++i) {
            const size_t row = burst.first_row + first + i;
            const size_t device = d_mapper.plan().update().device(row);
            uint32_t* rows = &offsets[i * padded];
            d_mapper.read_letters(row, burst.first_value, symbols, uint32_t(d_stride), rows);
            if (diagonal) {
                terms[i] = { d_tables[d_table_of_device[device]].data(),
                             d_air.response(row, burst.antenna), rows };
                continue;
            }
            const complex start(phasor(d_air.channel().carrier_offset(device) * burst.start));
            kernels::turn(d_turns[device].data(), start, symbols, &phases[i * padded]);
            terms[i] = { d_tables[row * d_air.antennas() + burst.antenna].data(),
                         &phases[i * padded], rows };
        }
        (diagonal ? kernels::add_table_rows : kernels::add_turned_rows)(terms, count, symbols,
                                                                        d_width, sums);
    }
}

} // namespace gr::aircomp::dsp
