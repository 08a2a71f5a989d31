// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/fallible_block.h>
#include <gnuradio/top_block.h>

#include <ctime>
#include <map>
#include <optional>
#include <set>

namespace gr::aircomp {

/// One block of a running flowgraph, as seen from another thread.
class watched_block
{
public:
    explicit watched_block(block_sptr block);

    /// Takes another look, and wakes the block's thread if it has done nothing since the last.
    void look();

    /// Wakes its thread, for which there is new work.
    void rouse();

    /// Whether its thread has run a whole turn of its loop and found nothing to do, or has ended. A
    /// slow block is not idle, even if it sleeps.
    bool is_idle() const { return d_idle_looks >= 3; }

    bool has_ended() const { return !d_clock; }

    /// Whether its thread ended, but not as a block that is done.
    bool has_died() const;

    bool has_streams() const;

    /// A count that grows with all that it does.
    uint64_t progress() const;

    /// Whether it acts only on what reaches its ports, with no timer, socket or user's code.
    bool is_predictable() const;

    /// Whether it is a user's block that is written in Python.
    bool is_python() const;

    const block_sptr block;
    fallible_block* const ours; ///< or null

private:
    block_detail_sptr d_detail;
    std::optional<clockid_t> d_clock; ///< of its thread, while that lives
    uint64_t d_progress = 0;
    size_t d_idle_looks = 0;
    bool d_was_woken = false;
};

/// The blocks and wires of a flowgraph that has just started.
class watched_graph
{
public:
    using blocks = std::set<watched_block*>;

    explicit watched_graph(gr::top_block& flowgraph);

    const blocks& all() const { return d_all; }

    /// Those from which streams or messages lead to the block; itself, if it is in a loop.
    blocks upstream(watched_block* block) const { return reached(d_senders, block); }

    /// Those that streams join to the block, in either direction.
    blocks sharing_streams(watched_block* block) const { return reached(d_stream_ends, block); }

private:
    using wires = std::multimap<watched_block*, watched_block*>;

    void add_wires(const std::string& list, bool are_streams);
    watched_block* find(const std::string& end);
    static blocks reached(const wires& wires, watched_block* start);

    std::map<std::string, watched_block> d_by_alias;
    blocks d_all;
    wires d_senders, d_stream_ends;
};

} // namespace gr::aircomp
