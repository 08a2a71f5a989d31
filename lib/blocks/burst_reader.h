// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "burst_tag.h"

#include <gnuradio/tags.h>

#include <optional>

namespace gr::aircomp {

/// Counts through the bursts on one input, in whatever chunks they come. A stream whose first item
/// has no burst tag is plain: one burst without end or header.
class burst_reader
{
public:
    /// Consecutive items of one burst. Only the first can have tags.
    struct piece {
        size_t first; ///< among the items of this call to work
        size_t count;
        uint64_t position;       ///< in the burst
        bool ends;               ///< whether it is the burst's last
        std::vector<tag_t> tags; ///< other than the burst tag
    };

    /// Starts a call to work, which has `count` items from `offset` on, with these tags in order.
    void load(uint64_t offset, size_t count, std::vector<tag_t> tags);

    /// Whether there is an item to take. If it starts a burst, this reads the header.
    /// Throws std::invalid_argument for items between bursts.
    bool ready();

    bool is_in_burst() const { return d_open && d_header; }

    /// Valid once ready().
    bool is_plain() const { return !d_header; }
    const burst_tag& header() const { return d_header.value(); }
    uint64_t position() const { return d_position; }

    /// Takes from 1 to `most` items. Throws std::invalid_argument if the burst is cut short.
    piece take(size_t most = SIZE_MAX);

    /// Items taken in this call to work.
    size_t taken() const { return d_taken; }

private:
    std::vector<tag_t> d_tags;
    size_t d_next_tag = 0;
    size_t d_count = 0, d_taken = 0;
    uint64_t d_offset = 0; ///< of the next item, in the stream
    std::optional<burst_tag> d_header;
    bool d_open = false;
    uint64_t d_position = 0;
};

} // namespace gr::aircomp
