// SPDX-License-Identifier: GPL-3.0-or-later

#include "dsp/require.h"
#include "ports.h"
#include <gnuradio/aircomp/fallible_block.h>
#include <gnuradio/aircomp/pdu_to_burst.h>

#include <algorithm>
#include <deque>

namespace gr::aircomp {
namespace {

class pdu_to_burst_impl final : public pdu_to_burst, public fallible_block
{
public:
    pdu_to_burst_impl() : gr::block("pdu_to_burst", ports::none(), ports::samples())
    {
        add_input(pmt::intern("burst"), [this](const pmt::pmt_t& pdu) {
            dsp::require(pmt::is_pair(pdu) && pmt::is_dict(pmt::car(pdu)) &&
                             pmt::is_c32vector(pmt::cdr(pdu)) && pmt::length(pmt::cdr(pdu)) > 0,
                         "a burst must be a PDU of one or more complex floats");
            d_waiting.push_back(pdu);
        });
        size_buffer();
    }

private:
    void reset() override
    {
        d_waiting.clear();
        d_sent = 0;
    }

    size_t
    process(const gr_vector_int&, const gr_vector_const_void_star&, void* out, size_t room) override
    {
        size_t produced = 0;
        while (produced < room && !d_waiting.empty()) {
            if (d_sent == 0)
                add_tags(pmt::car(d_waiting.front()), nitems_written(0) + produced);
            size_t length;
            const dsp::complex* samples =
                pmt::c32vector_elements(pmt::cdr(d_waiting.front()), length);
            const size_t count = std::min(room - produced, length - d_sent);
            std::copy_n(samples + d_sent, count, static_cast<dsp::complex*>(out) + produced);
            produced += count;
            d_sent = (d_sent + count) % length;
            if (d_sent == 0)
                d_waiting.pop_front();
        }
        return produced;
    }

    void add_tags(pmt::pmt_t entries, uint64_t offset)
    {
        for (; pmt::is_pair(entries); entries = pmt::cdr(entries))
            add_item_tag(0, offset, pmt::caar(entries), pmt::cdar(entries));
    }

    std::deque<pmt::pmt_t> d_waiting;
    size_t d_sent = 0; ///< of the first that is waiting
};

} // namespace

pdu_to_burst::sptr pdu_to_burst::make()
{
    return gnuradio::make_block_sptr<pdu_to_burst_impl>();
}

} // namespace gr::aircomp
