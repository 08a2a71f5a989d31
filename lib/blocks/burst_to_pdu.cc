// SPDX-License-Identifier: GPL-3.0-or-later

#include "burst_tag.h"
#include "dsp/require.h"
#include "ports.h"
#include <gnuradio/aircomp/burst_to_pdu.h>
#include <gnuradio/aircomp/fallible_block.h>

#include <algorithm>

namespace gr::aircomp {
namespace {

class burst_to_pdu_impl final : public burst_to_pdu, public fallible_block
{
public:
    explicit burst_to_pdu_impl(const std::string& length_key)
        : gr::block("burst_to_pdu", ports::samples(), ports::none()), d_key(pmt::intern(length_key))
    {
        message_port_register_out(d_burst_port);
    }

private:
    void reset() override { d_filled = 0; }

    /// Takes from one burst at a time, so that its tags are on the call's first sample.
    size_t process(const gr_vector_int& available,
                   const gr_vector_const_void_star& in,
                   void*,
                   size_t) override
    {
        if (d_filled == 0)
            start_burst();
        size_t length;
        dsp::complex* samples = pmt::c32vector_writable_elements(d_samples, length);
        const size_t count = std::min<size_t>(available[0], length - d_filled);
        for (const tag_t& tag : tags_ahead(0, count)) {
            const size_t position = d_filled + (tag.offset - nitems_read(0));
            dsp::require(position == 0, "a burst of {} samples has a {} tag on sample {}", length,
                         pmt::write_string(tag.key), position);
        }
        std::copy_n(static_cast<const dsp::complex*>(in[0]), count, samples + d_filled);
        d_filled = (d_filled + count) % length;
        if (d_filled == 0)
            message_port_pub(d_burst_port, pmt::cons(d_tags, d_samples));
        consume_each(int(count));
        return 0;
    }

    void start_burst()
    {
        d_tags = pmt::make_dict();
        for (const tag_t& tag : tags_ahead(0, 1))
            d_tags = pmt::dict_add(d_tags, tag.key, tag.value);
        const pmt::pmt_t value = pmt::dict_ref(d_tags, d_key, pmt::PMT_F);
        dsp::require(value != pmt::PMT_F, "sample {} is in no burst: it has no {} tag",
                     nitems_read(0), pmt::write_string(d_key));
        const long length =
            d_key == burst_tag::key() ? long(burst_tag::parse(value).length) : pmt::to_long(value);
        dsp::require_within("a burst's length", length, 1, dsp::max_burst_samples);
        d_samples = pmt::make_c32vector(length, 0);
    }

    const pmt::pmt_t d_key, d_burst_port = pmt::intern("burst");
    pmt::pmt_t d_tags, d_samples;
    size_t d_filled = 0;
};

} // namespace

burst_to_pdu::sptr burst_to_pdu::make(const std::string& length_key)
{
    return gnuradio::make_block_sptr<burst_to_pdu_impl>(length_key);
}

} // namespace gr::aircomp
