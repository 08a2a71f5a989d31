// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/top_block.h>

#include <memory>
#include <string>

namespace gr::aircomp {

/// Watches a running flowgraph from a thread of its own, for what no single block can see:
///  - It has a round pushed through a stock block that holds its end back.
///  - It records a fault (see fault.h) for a round that can never end, or a thread that died.
///  - After any fault it stops the whole flowgraph.
///  - Once the blocks that lead the rounds have ended, it ends the sources that wait for a
///    socket or a timer.
///
/// Make one after the flowgraph's start() or unlock(), and destroy it before the next lock(),
/// stop() or start(). In Python that is done for you.
class supervisor
{
public:
    explicit supervisor(gr::top_block& flowgraph);
    ~supervisor();

    /// Whether the flowgraph has any of our blocks. If not, it does nothing.
    bool is_needed() const;

    /// Whether a loop has blocks in Python, which may answer from a thread that it can't see.
    bool watches_python() const;

    /// Names such a loop that has stood still for some seconds; else it is empty.
    std::string standstill() const;

private:
    class impl;
    std::unique_ptr<impl> d_impl;
};

} // namespace gr::aircomp
