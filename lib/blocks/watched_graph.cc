// SPDX-License-Identifier: GPL-3.0-or-later

#include "watched_graph.h"
#include <gnuradio/block_detail.h>
#include <gnuradio/block_registry.h>

#include <boost/core/demangle.hpp>
#include <pthread.h>

#include <regex>
#include <sstream>

namespace gr::aircomp {
namespace {

std::string type_name(const gr::block& block)
{
    return boost::core::demangle(typeid(block).name());
}

} // namespace

watched_block::watched_block(block_sptr block)
    : block(block), ours(dynamic_cast<fallible_block*>(block.get())), d_detail(block->detail())
{
    if (!d_detail->threaded || d_detail->done() || block->finished())
        return;
    // Unlike its handle, a thread's clock may still be asked for after the thread has gone.
    if (clockid_t clock; pthread_getcpuclockid(d_detail->thread, &clock) == 0)
        d_clock = clock;
}

void watched_block::look()
{
    if (timespec time; d_clock && clock_gettime(*d_clock, &time) != 0)
        d_clock.reset();
    if (has_ended()) {
        ++d_idle_looks;
        return;
    }
    // The scheduler clears this flag as each turn of the block's loop begins.
    bool has_turned;
    {
        const gr::thread::scoped_lock lock(d_detail->d_tpb.mutex);
        has_turned = d_was_woken && !d_detail->d_tpb.input_changed;
    }
    const uint64_t now = progress();
    d_was_woken = std::exchange(d_progress, now) == now;
    d_idle_looks = has_turned && d_was_woken ? d_idle_looks + 1 : 0;
    if (d_was_woken)
        d_detail->d_tpb.notify_msg();
}

void watched_block::rouse()
{
    d_idle_looks = 0;
    d_detail->d_tpb.notify_msg();
}

uint64_t watched_block::progress() const
{
    uint64_t sum = ours ? ours->messages_handled() : 0;
    for (int port = 0; port < d_detail->ninputs(); ++port)
        sum += d_detail->nitems_read(port);
    for (int port = 0; port < d_detail->noutputs(); ++port)
        sum += d_detail->nitems_written(port);
    return sum;
}

bool watched_block::has_died() const
{
    return has_ended() && !d_detail->done() && !block->finished();
}

bool watched_block::has_streams() const
{
    return d_detail->ninputs() + d_detail->noutputs() > 0;
}

bool watched_block::is_predictable() const
{
    static const std::regex stock(
        "gr::(analog|blocks|channels|digital|fft|filter|pdu)::(?!.*strobe).*");
    return ours || std::regex_match(type_name(*block), stock);
}

bool watched_block::is_python() const
{
    return type_name(*block).find("block_gateway") != std::string::npos;
}

watched_graph::watched_graph(gr::top_block& flowgraph)
{
    add_wires(flowgraph.edge_list(), true);
    add_wires(flowgraph.msg_edge_list(), false);
}

/// Each line is "alias:port->alias:port".
void watched_graph::add_wires(const std::string& list, bool are_streams)
{
    std::istringstream lines(list);
    for (std::string line; std::getline(lines, line);) {
        const size_t arrow = line.find("->");
        watched_block *from = find(line.substr(0, arrow)), *to = find(line.substr(arrow + 2));
        if (!from || !to)
            continue;
        d_senders.emplace(to, from);
        if (are_streams)
            d_stream_ends.insert({ { from, to }, { to, from } });
    }
}

/// Null if the alias or the port has a name that hides the block.
watched_block* watched_graph::find(const std::string& end)
{
    const std::string alias = end.substr(0, end.rfind(':'));
    block_sptr block;
    try {
        block = cast_to_block_sptr(global_block_registry.block_lookup(pmt::intern(alias)));
    } catch (const std::runtime_error&) {
    }
    if (!block || !block->detail())
        return nullptr;
    return *d_all.insert(&d_by_alias.try_emplace(alias, block).first->second).first;
}

watched_graph::blocks watched_graph::reached(const wires& wires, watched_block* start)
{
    blocks found;
    for (std::vector<watched_block*> open{ start }; !open.empty();) {
        const auto [first, last] = wires.equal_range(open.back());
        open.pop_back();
        for (auto wire = first; wire != last; ++wire)
            if (found.insert(wire->second).second)
                open.push_back(wire->second);
    }
    return found;
}

} // namespace gr::aircomp
