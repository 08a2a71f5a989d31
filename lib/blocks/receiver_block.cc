// SPDX-License-Identifier: GPL-3.0-or-later

#include "receiver_block.h"
#include "dsp/require.h"

namespace gr::aircomp {

receiver_block::receiver_block(const dsp::waveform& waveform,
                               std::string format,
                               size_t values_per_symbol)
    : d_waveform(waveform), d_signature(waveform.signature()), d_format(std::move(format)),
      d_values_per_symbol(values_per_symbol)
{
    message_port_register_out(d_aggregate_port);
}

void receiver_block::publish(const messages::round_summary& summary,
                             const std::vector<float>& aggregate)
{
    message_port_pub(d_aggregate_port, messages::write_aggregate(summary, aggregate));
}

void receiver_block::reset()
{
    d_reader = {};
    d_next_index = 0;
}

size_t receiver_block::process(const gr_vector_int& available,
                               const gr_vector_const_void_star& in,
                               void*,
                               size_t)
{
    const size_t width = input_signature()->sizeof_stream_item(0) / sizeof(dsp::complex);
    d_reader.load(tags_ahead(0, available[0]), available[0]);
    while (d_reader.ready()) {
        dsp::require(!d_reader.is_plain(),
                     "its input has no burst tags, so it can't tell the rounds apart");
        const burst_tag& burst = d_reader.header();
        if (d_reader.position() == 0)
            admit(burst);
        const burst_reader::piece piece = d_reader.take();
        receive(burst, piece.position,
                static_cast<const dsp::complex*>(in[0]) + piece.first * width, piece.count);
        if (piece.ends && d_next_index == 0)
            finish_round(d_summary);
    }
    consume_each(available[0]);
    return 0;
}

void receiver_block::admit(const burst_tag& burst)
{
    burst.require_waveform(d_signature);
    burst.require_format(d_format);
    dsp::require(burst.shaping == 0,
                 "the ends don't match: the symbols were shaped, but no FDSS Shaper matches them");
    dsp::require(burst.devices == 1,
                 "the bursts of {} devices were never added up: a Fading MAC is missing",
                 burst.devices);
    check_order(burst);

    const size_t symbols = dsp::divide_up(burst.values, d_values_per_symbol);
    const size_t length = start_burst(burst, symbols);
    dsp::require(burst.length == length, "{} has {} items, but its values take {}", burst.label(),
                 burst.length, length);

    if (burst.first_value == 0)
        d_summary.devices += burst.summed;
    const double rate = d_waveform.stream_rate();
    d_summary.cost.airtime_s += d_waveform.burst_samples(symbols) / rate;
    d_summary.cost.energy += burst.power * symbols * d_waveform.symbol_samples() / rate;
}

void receiver_block::check_order(const burst_tag& burst)
{
    if (d_next_index == 0) {
        d_summary = { burst.round, 0, {} };
        d_size = burst.size;
        d_next_value = 0;
    }
    dsp::require(burst.round == d_summary.round && burst.index == d_next_index,
                 "burst {} of round {} is missing: {} came instead", d_next_index, d_summary.round,
                 burst.label());
    const bool follows = burst.size == d_size && burst.first_value == d_next_value;
    d_next_index = (burst.index + 1) % burst.bursts;
    d_next_value = (burst.first_value + burst.values) % d_size;
    dsp::require(follows && (d_next_index > 0 || d_next_value == 0),
                 "the values of {} don't fit its round", burst.label());
}

} // namespace gr::aircomp
