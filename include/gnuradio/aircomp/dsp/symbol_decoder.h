// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/decoder.h>

#include <functional>

namespace gr::aircomp::dsp {

/// Hands a whole round's symbols to a function, which is how a decoder in NumPy runs.
class symbol_decoder final : public decoder
{
public:
    struct reception {
        uint64_t round = 0;
        size_t antennas = 0, count = 0;
        buffer symbols; ///< by antenna, symbol and subcarrier; the function may take them
    };

    using function = std::function<void(reception&, const gain_report&, aggregate&)>;

    /// `values_per_symbol` is the mapper's.
    symbol_decoder(const waveform& waveform,
                   size_t values_per_symbol,
                   std::string kind,
                   function decode);

    std::string kind() const override { return d_kind; }
    void start_round(const burst& first, size_t antennas, size_t threads) override;
    void add(const burst& burst, const complex* subcarriers, size_t thread) override;
    void finish(const gain_report& report, aggregate& out) override;

private:
    size_t d_width, d_burst_symbols, d_values_per_symbol;
    std::string d_kind;
    function d_decode;
    reception d_received;
    size_t d_turn_symbols = 0, d_turn_bursts = 0; ///< devices that take turns follow each other
};

} // namespace gr::aircomp::dsp
