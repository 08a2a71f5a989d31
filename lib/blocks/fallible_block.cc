// SPDX-License-Identifier: GPL-3.0-or-later

#include "detour.h"
#include "mapper_block.h"
#include <gnuradio/aircomp/fallible_block.h>
#include <gnuradio/aircomp/fault.h>
#include <gnuradio/aircomp/find_preamble.h>
#include <gnuradio/block_detail.h>
#include <gnuradio/buffer.h>
#include <gnuradio/buffer_reader.h>

#include <algorithm>

namespace gr::aircomp {
namespace {

/// Whether this block's thread, which is new after each start or unlock(), goes on with a run.
thread_local bool is_resumed = false;

bool comes_from_mapper(const gr::block& block)
{
    for (int input = 0; input < block.detail()->ninputs(); ++input)
        if (comes_from_mapper(*block.detail()->input(input)->buffer()->link()))
            return true;
    return dynamic_cast<const mapper_block*>(&block) != nullptr;
}

} // namespace

void post_done(gr::block& block)
{
    block._post(pmt::intern("system"), pmt::cons(pmt::intern("done"), pmt::from_long(1)));
}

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
    d_outlet = std::make_shared<outlet>();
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
    find_feeds();
    is_resumed = detail() == d_run;
    const bool repeats = std::exchange(d_expects_repeats, false) && is_resumed && !d_failed;
    for (int input = 0; repeats && input < detail()->ninputs(); ++input)
        gr::block::consume(input, detail()->input(input)->items_available());
    if (is_resumed && !repeats) {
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

bool fallible_block::was_unlocked()
{
    return is_resumed;
}

void fallible_block::find_feeds()
{
    d_feeds.assign(detail()->ninputs(), {});
    for (int input = 0; input < detail()->ninputs() && reads_bursts(); ++input) {
        route way;
        std::set<fallible_block*> senders;
        trace(*this, input, 1, way, senders);
        if (senders.size() != 1)
            continue;
        d_feeds[input].outlet = (*senders.begin())->d_outlet;
        way.is_live = comes_from_mapper(**senders.begin());
        d_feeds[input].inlet =
            std::make_shared<inlet>(way, input_signature()->sizeof_stream_item(input));
        d_feeds[input].outlet->add(d_feeds[input].inlet);
    }
}

/// Follows a stream back to our blocks. `rate` is that of the blocks from the reader on.
void fallible_block::trace(
    gr::block& reader, int input, double rate, route& way, std::set<fallible_block*>& senders)
{
    const block_sptr writer = reader.detail()->input(input)->buffer()->link();
    auto* ours = dynamic_cast<fallible_block*>(writer.get());
    if (ours && (ours->reads_bursts() || dynamic_cast<find_preamble*>(ours))) {
        way.rate = rate;
        senders.insert(ours);
        return;
    }
    const int inputs = writer->detail()->ninputs();
    for (int port = 0; port < inputs; ++port)
        trace(*writer, port, rate * writer->relative_rate(), way, senders);
    if (!ours && inputs > 0 && way.names.find(writer->alias()) == std::string::npos) {
        way.names += (way.names.empty() ? "" : ", ") + writer->alias();
        const double kept = writer->history() * writer->relative_rate() + writer->output_multiple();
        way.memory += size_t(kept * rate);
    }
}

inlet* fallible_block::inlet_in_use(size_t input) const
{
    const auto& [outlet, inlet] = d_feeds[input];
    const bool has_bursts = outlet && (inlet->path().is_live || outlet->has_sent_bursts());
    return has_bursts && outlet->has_detour() ? inlet.get() : nullptr;
}

bool fallible_block::stop()
{
    d_items_read.clear();
    for (int input = 0; input < detail()->ninputs(); ++input)
        d_items_read.push_back(gr::block::nitems_read(input));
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
    for (size_t input = 0; input < required.size(); ++input) {
        const inlet* inlet = inlet_in_use(input);
        if (d_outlet->owes_silence() || (inlet && inlet->available() > 0))
            required[input] = 0;
    }
}

int fallible_block::general_work(int room,
                                 gr_vector_int& available,
                                 gr_vector_const_void_star& in,
                                 gr_vector_void_star& out)
{
    size_t produced = 0;
    guarded([&] { produced = work(available, in, out.empty() ? nullptr : out[0], room); });
    return d_failed ? int(WORK_DONE) : int(produced);
}

size_t fallible_block::work(gr_vector_int& available,
                            gr_vector_const_void_star& in,
                            void* out,
                            size_t room)
{
    if (d_outlet->owes_silence())
        return d_outlet->write_silence(out, room, output_signature()->sizeof_stream_item(0));
    for (size_t input = 0; input < in.size(); ++input) {
        inlet* inlet = inlet_in_use(input);
        if (!inlet)
            continue;
        if (!inlet->is_full())
            inlet->push(gr::block::nitems_read(input), in[input], available[input],
                        tags_in_buffer(input, available[input]));
        available[input] = int(inlet->available());
        in[input] = inlet->items();
    }
    size_t produced = 0;
    if (inlet* inlet = out || in.empty() ? nullptr : inlet_in_use(0))
        while (inlet->available() > 0) // a sink is called again only for new input
            process({ int(inlet->available()) }, { inlet->items() }, out, room);
    else
        produced = process(available, in, out, room);
    for (size_t input = 0; input < in.size(); ++input)
        if (inlet* inlet = inlet_in_use(input))
            gr::block::consume(int(input), int(inlet->release()));
    if (produced > 0 && d_outlet->has_detour())
        d_outlet->note(*detail()->output(0), out, produced);
    return produced;
}

size_t
fallible_block::process(const gr_vector_int&, const gr_vector_const_void_star&, void*, size_t)
{
    throw std::logic_error("this block has no streams");
}

void fallible_block::add_input(const pmt::pmt_t& port,
                               std::function<void(const pmt::pmt_t&)> handler)
{
    message_port_register_in(port);
    set_msg_handler(port, [this, handler](const pmt::pmt_t& message) {
        ++d_messages_handled;
        guarded([&] { handler(message); });
    });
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

uint64_t fallible_block::nitems_read(unsigned input)
{
    const inlet* inlet = inlet_in_use(input);
    return inlet ? inlet->offset() : gr::block::nitems_read(input);
}

void fallible_block::consume(int input, int count)
{
    if (inlet* inlet = inlet_in_use(input))
        inlet->consume(count);
    else
        gr::block::consume(input, count);
}

void fallible_block::consume_each(int count)
{
    for (size_t input = 0; input < d_feeds.size(); ++input)
        consume(int(input), count);
}

std::pair<bool, size_t> fallible_block::supply(size_t input)
{
    const inlet* inlet = inlet_in_use(input);
    const auto reader = detail()->input(input);
    const gr::thread::scoped_lock lock(*reader->mutex());
    return { reader->done(), reader->items_available() + (inlet ? inlet->available() : 0) };
}

std::vector<tag_t> fallible_block::tags_ahead(unsigned input, size_t count)
{
    const inlet* inlet = inlet_in_use(input);
    return inlet ? inlet->tags(count) : tags_in_buffer(input, count);
}

std::vector<tag_t> fallible_block::tags_in_buffer(unsigned input, size_t count)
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
