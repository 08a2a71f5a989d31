// SPDX-License-Identifier: GPL-3.0-or-later

#include "mapper_block.h"
#include "dsp/require.h"
#include <gnuradio/aircomp/messages.h>

namespace gr::aircomp {
namespace {

/// Message queues have no back-pressure, so a sender that never waits would fill the memory.
constexpr size_t max_waiting_values = size_t{ 1 } << 28;

} // namespace

mapper_block::mapper_block(const dsp::waveform& waveform) : d_width(waveform.subcarriers)
{
    d_tag.waveform = waveform.signature();
    add_input(pmt::intern("update"), [this](const pmt::pmt_t& pdu) { enqueue(pdu); });
    message_port_register_out(d_gain_port);
    size_buffer();
    d_carries_bursts = true;
}

void mapper_block::publish_gain(const dsp::gain_report& report)
{
    message_port_pub(d_gain_port, messages::write_gain(report));
}

void mapper_block::reset()
{
    d_updates.clear();
    d_waiting_values = 0;
    d_mapper = nullptr;
}

void mapper_block::enqueue(const pmt::pmt_t& pdu)
{
    const dsp::update update = messages::read_update(pdu);
    dsp::require(d_updates.size() < 2 || d_waiting_values < max_waiting_values,
                 "updates arrive faster than they can be sent: {} are waiting", d_updates.size());
    d_waiting_values += update.devices * update.size;
    d_updates.push_back(pdu);
}

size_t mapper_block::process(const gr_vector_int&,
                             const gr_vector_const_void_star&,
                             void* out,
                             size_t room)
{
    size_t produced = 0;
    while (produced < room && !d_updates.empty()) {
        if (!d_mapper) {
            d_mapper = start_round(messages::read_update(d_updates.front()));
            if (!d_mapper)
                break;
            d_tag.format = d_mapper->signature();
            start_burst(0);
        }
        if (d_symbol == 0) {
            d_tag.power = d_mapper->power(d_tag.device);
            add_item_tag(0, nitems_written(0) + produced, burst_tag::key(), d_tag.to_pmt());
        }
        const size_t count = std::min(room - produced, d_tag.length - d_symbol);
        d_mapper->map(d_tag.device, d_tag.first_value + d_symbol * d_mapper->values_per_symbol(),
                      count, static_cast<dsp::complex*>(out) + produced * d_width);
        produced += count;
        d_symbol += count;
        if (d_symbol == d_tag.length)
            next_device();
    }
    return produced;
}

void mapper_block::start_burst(size_t index)
{
    static_cast<dsp::burst&>(d_tag) = d_mapper->plan()[index];
    d_tag.length = d_mapper->plan().symbols(d_tag.values);
    d_last_device = d_tag.device + d_tag.devices - 1;
    d_symbol = 0;
}

void mapper_block::next_device()
{
    d_symbol = 0;
    if (d_tag.device < d_last_device) {
        ++d_tag.device;
    } else if (d_tag.index + 1 < d_tag.bursts) {
        start_burst(d_tag.index + 1);
    } else {
        d_waiting_values -= pmt::length(pmt::cdr(d_updates.front()));
        d_updates.pop_front();
        d_mapper = nullptr;
    }
}

} // namespace gr::aircomp
