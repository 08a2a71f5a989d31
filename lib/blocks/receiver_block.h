// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "burst_reader.h"
#include "gain_inbox.h"
#include <gnuradio/aircomp/dsp/decoder.h>
#include <gnuradio/aircomp/fallible_block.h>
#include <gnuradio/aircomp/messages.h>

namespace gr::aircomp {

/// A sink that turns each round into an `aggregate` message. It checks that rounds come whole, in
/// order and from a matching mapper, and adds up what they took.
class receiver_block : public fallible_block
{
protected:
    receiver_block(const dsp::waveform& waveform,
                   std::string format,
                   std::string kind,
                   size_t values_per_symbol,
                   bool needs_gain);

    /// Readies for a burst of that many symbols, and returns how many items it must have.
    virtual size_t start_burst(const burst_tag& burst, size_t symbols) = 0;

    /// Takes `count` items of the burst, from item `position` on.
    virtual void
    receive(const burst_tag& burst, uint64_t position, const dsp::complex* items, size_t count) = 0;

    virtual void finish_round(const burst_tag& last, dsp::aggregate& out) = 0;

    /// What the mappers sent to the `gain` port for the round that this burst ends, if it is
    /// needed.
    dsp::gain_report take_gain(const burst_tag& last);

    void add_energies_output();

    /// The checksum of a shaping that the block undoes itself, if any.
    size_t d_shaping = 0;

private:
    void check_wiring(int) final;
    void reset() final;
    void pause() final;
    size_t process(const gr_vector_int& available,
                   const gr_vector_const_void_star& in,
                   void*,
                   size_t) final;
    void admit(const burst_tag& burst);
    void check_order(const burst_tag& burst);
    void publish(const burst_tag& last);

    const pmt::pmt_t d_aggregate_port = pmt::intern("aggregate");
    const pmt::pmt_t d_energies_port = pmt::intern("energies");
    bool d_needs_gain;
    dsp::aggregate d_aggregate;
    gain_inbox d_gains;
    dsp::waveform d_waveform;
    std::string d_signature, d_format, d_kind;
    size_t d_values_per_symbol;
    burst_reader d_reader;
    messages::round_summary d_summary;
    size_t d_next_index = 0, d_next_antenna = 0, d_antennas = 1, d_next_value = 0, d_size = 0;
};

} // namespace gr::aircomp
