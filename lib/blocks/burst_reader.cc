// SPDX-License-Identifier: GPL-3.0-or-later

#include "burst_reader.h"
#include "dsp/require.h"

namespace gr::aircomp {

void burst_reader::load(uint64_t offset, size_t count, std::vector<tag_t> tags)
{
    d_offset = offset;
    d_tags = std::move(tags);
    d_next_tag = d_taken = 0;
    d_count = count;
}

bool burst_reader::ready()
{
    if (d_taken == d_count)
        return false;
    if (d_open)
        return true;

    d_open = true;
    d_position = 0;
    for (size_t i = d_next_tag; i < d_tags.size() && d_tags[i].offset == d_offset; ++i)
        if (d_tags[i].key == burst_tag::key()) {
            d_header = burst_tag::parse(d_tags[i].value);
            return true;
        }
    if (d_header)
        throw std::invalid_argument("the items after " + d_header->label() + " have no burst tag");
    return true;
}

burst_reader::piece burst_reader::take(size_t most)
{
    piece piece{ d_taken, std::min(most, d_count - d_taken), d_position, false, {} };
    for (; d_next_tag < d_tags.size() && d_tags[d_next_tag].offset == d_offset; ++d_next_tag) {
        if (d_tags[d_next_tag].key != burst_tag::key())
            piece.tags.push_back(d_tags[d_next_tag]);
        else if (d_position > 0)
            throw std::invalid_argument(
                d_header ? fmt::format("{} is cut short, at {} of {} items", d_header->label(),
                                       d_position, d_header->length)
                         : fmt::format("a burst starts after {} untagged items", d_position));
    }
    if (d_next_tag < d_tags.size())
        piece.count = std::min<size_t>(piece.count, d_tags[d_next_tag].offset - d_offset);
    if (d_header && piece.count >= d_header->length - d_position) {
        piece.count = d_header->length - d_position;
        piece.ends = true;
        d_open = false;
    }
    d_taken += piece.count;
    d_offset += piece.count;
    d_position += piece.count;
    return piece;
}

} // namespace gr::aircomp
