// SPDX-License-Identifier: GPL-3.0-or-later

#include "one_to_one_block.h"

namespace gr::aircomp {

size_t one_to_one_block::process(const gr_vector_int& available,
                                 const gr_vector_const_void_star& in,
                                 void* out,
                                 size_t room)
{
    const size_t count = std::min<size_t>(available[0], room);
    const size_t width = input_signature()->sizeof_stream_item(0) / sizeof(dsp::complex);
    const uint64_t read = nitems_read(0), written = nitems_written(0);
    size_t done = 0;
    const auto apply_until = [&](size_t end) {
        if (end > done)
            apply(static_cast<const dsp::complex*>(in[0]) + done * width, end - done,
                  static_cast<dsp::complex*>(out) + done * width, written + done);
        done = end;
    };

    if (!d_round)
        adopt_settings();
    for (tag_t& tag : tags_ahead(0, count)) {
        const size_t position = tag.offset - read;
        if (tag.key == burst_tag::key()) {
            apply_until(position);
            burst_tag burst = burst_tag::parse(tag.value);
            if (std::exchange(d_round, burst.round) != burst.round)
                adopt_settings();
            if (start_burst(burst))
                tag.value = burst.to_pmt();
        }
        tag.offset = written + position;
        add_item_tag(0, tag);
    }
    apply_until(count);
    consume_each(int(count));
    return count;
}

} // namespace gr::aircomp
