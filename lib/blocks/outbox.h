// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/types.h>

#include <algorithm>

namespace gr::aircomp {

/// Lets a block write whole units into an output of any size, by holding back what doesn't fit.
class outbox
{
public:
    /// Starts a call to work, whose output begins at `offset`, and sends what it can of the
    /// backlog.
    void open(uint64_t offset, void* out, size_t room)
    {
        d_offset = offset + d_backlog - d_sent;
        d_out = static_cast<dsp::complex*>(out);
        d_room = room;
        d_produced = 0;
        flush();
    }

    /// Samples that still fit in this call.
    size_t room() const { return has_backlog() ? 0 : d_room - d_produced; }

    bool has_backlog() const { return d_sent < d_backlog; }

    /// Where in the stream the next reserve() begins.
    uint64_t offset() const { return d_offset; }

    /// Space for the next `count` samples, to be filled at once. There must be some room().
    dsp::complex* reserve(size_t count)
    {
        d_offset += count;
        if (count <= room()) {
            d_produced += count;
            return d_out + d_produced - count;
        }
        d_held.resize(std::max(count, d_held.size()));
        d_backlog = count;
        d_sent = 0;
        return d_held.data();
    }

    /// Sends what it can of the backlog, and returns the samples produced in this call.
    size_t flush()
    {
        const size_t count = std::min(d_backlog - d_sent, d_room - d_produced);
        std::copy_n(d_held.data() + d_sent, count, d_out + d_produced);
        d_sent += count;
        return d_produced += count;
    }

private:
    dsp::complex* d_out = nullptr;
    size_t d_room = 0, d_produced = 0;
    uint64_t d_offset = 0;
    dsp::buffer d_held;
    size_t d_backlog = 0, d_sent = 0;
};

} // namespace gr::aircomp
