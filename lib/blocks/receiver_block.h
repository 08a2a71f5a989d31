// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "burst_reader.h"
#include <gnuradio/aircomp/fallible_block.h>
#include <gnuradio/aircomp/messages.h>

namespace gr::aircomp {

/// A sink that turns each round into an `aggregate` message. It checks that rounds come whole, in
/// order and from a matching mapper, and adds up what they took.
class receiver_block : public fallible_block
{
protected:
    receiver_block(const dsp::waveform& waveform, std::string format, size_t values_per_symbol);

    /// Readies for a burst of that many symbols, and returns how many items it must have.
    virtual size_t start_burst(const burst_tag& burst, size_t symbols) = 0;

    /// Takes `count` items of the burst, from item `position` on.
    virtual void
    receive(const burst_tag& burst, uint64_t position, const dsp::complex* items, size_t count) = 0;

    virtual void finish_round(const messages::round_summary& summary) = 0;

    void publish(const messages::round_summary& summary, const std::vector<float>& aggregate);

    void reset() override;

private:
    size_t process(const gr_vector_int& available,
                   const gr_vector_const_void_star& in,
                   void*,
                   size_t) final;
    void admit(const burst_tag& burst);
    void check_order(const burst_tag& burst);

    const pmt::pmt_t d_aggregate_port = pmt::intern("aggregate");
    dsp::waveform d_waveform;
    std::string d_signature, d_format;
    size_t d_values_per_symbol;
    burst_reader d_reader;
    messages::round_summary d_summary;
    size_t d_next_index = 0, d_next_value = 0, d_size = 0;
};

} // namespace gr::aircomp
