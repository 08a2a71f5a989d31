// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/decoder.h>
#include <gnuradio/aircomp/dsp/tables.h>

namespace gr::aircomp::dsp {

/// Whole rounds from a mapper through the air to a decoder, without a flowgraph.
class link
{
public:
    link(const air_settings& settings,
         std::shared_ptr<mapper> mapper,
         std::shared_ptr<decoder> decoder);

    /// Takes another air for the rounds to come. The waveform must be the same.
    void retune(const air_settings& settings);

    /// "table", "subcarriers" or "samples": the quickest way for the last round or, before
    /// any, for a large one.
    std::string method() const;

    dsp::air& air() { return *d_air; }

    /// Runs a round. air().cost() then says what it took.
    void run(const update& update, aggregate& out);

    /// What one row's amplifier puts out in that round.
    std::vector<complex> transmit(const update& update, size_t row);

private:
    gain_report start_round(const update& update);

    std::shared_ptr<mapper> d_mapper;
    std::shared_ptr<decoder> d_decoder;
    std::unique_ptr<dsp::air> d_air;
    tables::maker d_maker = nullptr;  ///< of the last round's tables, if it had any
    std::unique_ptr<tables> d_tables; ///< built for the first round that needs them
};

} // namespace gr::aircomp::dsp
