// SPDX-License-Identifier: GPL-3.0-or-later

#include "burst_tag.h"
#include <gnuradio/aircomp/fallible_block.h>
#include <gnuradio/aircomp/fault.h>
#include <gnuradio/block_detail.h>
#include <gnuradio/buffer.h>
#include <gnuradio/buffer_reader.h>

#include <algorithm>

namespace gr::aircomp {
namespace {

/// Whether this block's thread, which is new after each start or unlock(), goes on with a run.
thread_local bool is_resumed = false;

} // namespace

fallible_block::fallible_block()
{
    // The default would round a tag to the nearest item across a change of rate.
    set_tag_propagation_policy(TPP_DONT);
}

bool fallible_block::check_topology(int inputs, int)
{
    // Each run leaves its buffer's size as a maximum, which makes the next ignore our minimum.
    if (d_buffer_items > 0 && max_output_buffer(0) >= d_buffer_items)
        set_max_output_buffer(0, -1);
    check_wiring(inputs);
    return true;
}

// A block is never told who sends to it, but the flowgraph asks this of both ends of each message
// connection before it calls check_topology().
bool fallible_block::has_msg_port(pmt::pmt_t port)
{
    d_connected.insert(port);
    return gr::block::has_msg_port(port);
}

bool fallible_block::start()
{
    is_resumed = detail() == d_run;
    if (is_resumed) {
        guarded([this] {
            refuse_untagged_leftovers();
            resume();
        });
        return true;
    }
    if (std::exchange(d_run, detail()))
        drop_stale_messages();
    d_failed = false;
    guarded([this] { reset(); });
    return true;
}

bool fallible_block::stop()
{
    d_items_read.clear();
    for (int input = 0; input < detail()->ninputs(); ++input)
        d_items_read.push_back(nitems_read(input));
    d_items_written = detail()->noutputs() > 0 ? nitems_written(0) : 0;
    d_ended_by_itself = !d_failed && (detail()->done() || finished());
    guarded([this] { pause(); }, /* even_after_failure = */ true);
    return true;
}

/// What is in a buffer at lock() loses its tags, or is dropped with the buffer.
void fallible_block::refuse_untagged_leftovers()
{
    for (int number = 0; number < detail()->ninputs(); ++number) {
        const auto input = detail()->input(number);
        const auto writer = std::dynamic_pointer_cast<fallible_block>(input->buffer()->link());
        const bool was_in_flight =
            input->items_available() > 0 || (writer && size_t(number) < d_items_read.size() &&
                                             writer->d_items_written != d_items_read[number]);
        if (was_in_flight && (d_carries_bursts || (writer && writer->d_carries_bursts)))
            throw std::runtime_error(
                "the flowgraph was locked in mid-round, which drops the burst tags");
    }
}

/// The last run leaves "done" from neighbours that ended later and, if cut short, half a round.
void fallible_block::drop_stale_messages()
{
    for (const auto& [port, queue] : get_msg_map())
        if (!d_ended_by_itself || port == pmt::intern("system"))
            while (delete_head_nowait(port))
                ;
}

void fallible_block::forecast(int, gr_vector_int& required)
{
    std::fill(required.begin(), required.end(), d_failed ? 0 : 1);
    guarded([&] { wait_for(required); });
}

int fallible_block::general_work(int room,
                                 gr_vector_int& available,
                                 gr_vector_const_void_star& in,
                                 gr_vector_void_star& out)
{
    size_t produced = 0;
    guarded([&] { produced = process(available, in, out.empty() ? nullptr : out[0], room); });
    return d_failed ? int(WORK_DONE) : int(produced);
}

size_t
fallible_block::process(const gr_vector_int&, const gr_vector_const_void_star&, void*, size_t)
{
    throw std::logic_error("this block has no streams");
}

void fallible_block::finish()
{
    _post(pmt::intern("system"), pmt::cons(pmt::intern("done"), pmt::from_long(1)));
}

void fallible_block::add_input(const pmt::pmt_t& port,
                               std::function<void(const pmt::pmt_t&)> handler)
{
    message_port_register_in(port);
    set_msg_handler(
        port, [this, handler](const pmt::pmt_t& message) { guarded([&] { handler(message); }); });
    d_connected.erase(port);
}

bool fallible_block::is_connected(const pmt::pmt_t& port)
{
    return d_connected.count(port) > 0 || (msg_queue.count(port) > 0 && nmsgs(port) > 0);
}

void fallible_block::require_connected(const pmt::pmt_t& port, const std::string& to_what)
{
    if (!is_connected(port))
        throw std::invalid_argument(name() + ": connect its \"" + pmt::symbol_to_string(port) +
                                    "\" port to " + to_what);
}

void fallible_block::size_buffer()
{
    constexpr long bytes = 1 << 20;
    d_buffer_items = std::max(2L, bytes / long(output_signature()->sizeof_stream_item(0)));
    set_min_output_buffer(0, d_buffer_items);
}

std::vector<tag_t> fallible_block::tags_ahead(unsigned input, size_t count)
{
    std::vector<tag_t> tags;
    get_tags_in_window(tags, input, 0, count);
    std::stable_sort(tags.begin(), tags.end(),
                     [](const tag_t& a, const tag_t& b) { return a.offset < b.offset; });
    for (const tag_t& tag : tags)
        d_carries_bursts |= tag.key == burst_tag::key();
    return tags;
}

void fallible_block::guarded(const std::function<void()>& action, bool even_after_failure)
{
    if (d_failed && !even_after_failure)
        return;
    try {
        action();
    } catch (const std::exception& error) {
        d_failed = true;
        record_fault(name() + ": " + error.what() +
                     (is_resumed && d_carries_bursts ? " (after lock() and unlock())" : ""));
        // A block with a stream input ignores its own "done" while it waits, so tell the others
        // too.
        finish();
        notify_msg_neighbors();
    }
}

} // namespace gr::aircomp
