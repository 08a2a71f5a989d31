// SPDX-License-Identifier: GPL-3.0-or-later

#include "burst_tag.h"
#include "burst_writer.h"
#include "dictionary.h"
#include "gain_inbox.h"
#include "ports.h"
#include <gnuradio/aircomp/dsp/round_finder.h>
#include <gnuradio/aircomp/fallible_block.h>
#include <gnuradio/aircomp/find_preamble.h>
#include <gnuradio/aircomp/messages.h>

namespace gr::aircomp {
namespace {

class find_preamble_impl final : public find_preamble, public fallible_block
{
public:
    explicit find_preamble_impl(const dsp::waveform& waveform)
        : gr::block("find_preamble", ports::samples(), ports::samples()), d_waveform(waveform),
          d_signature(waveform.signature()), d_finder(waveform), d_modulator(waveform)
    {
        message_port_register_out(gain_inbox::port());
        message_port_register_out(d_status_port);
        size_buffer();
        d_carries_bursts = true;
    }

    uint64_t rounds_found() const override { return d_found; }
    uint64_t rounds_lost() const override { return d_lost; }

private:
    bool reads_bursts() const override { return false; }

    void reset() override
    {
        d_finder.emplace(d_waveform);
        d_outbox = {};
        d_rounds.clear();
        d_index = 0;
        d_found = d_lost = 0;
        d_has_finished = false;
    }

    void wait_for(gr_vector_int& required) override
    {
        const bool must_finish = !d_has_finished && supply(0).first;
        required[0] = !(d_outbox.has_backlog() || !d_rounds.empty() || must_finish);
    }

    size_t process(const gr_vector_int& available,
                   const gr_vector_const_void_star& in,
                   void* out,
                   size_t room) override
    {
        d_outbox.open(nitems_written(0), out, room);
        if (d_rounds.empty())
            search(static_cast<const dsp::complex*>(in[0]), available[0]);
        while (d_outbox.room() > 0 && !d_rounds.empty())
            send_burst();
        return d_outbox.flush();
    }

    void search(const dsp::complex* samples, size_t count)
    {
        d_finder->push(samples, count);
        if (!d_has_finished && supply(0) == std::pair(true, count)) {
            d_finder->finish();
            d_has_finished = true;
        }
        consume_each(int(count));
        for (const dsp::lost_round& lost : d_finder->take_lost()) {
            d_logger->warn("round {} is dropped: {}", lost.round, lost.cause);
            dictionary_writer write;
            write("round", lost.round)("lost", lost.cause);
            message_port_pub(d_status_port, write.dictionary());
            ++d_lost;
        }
        for (dsp::found_round& round : d_finder->take_found())
            d_rounds.push_back(std::move(round));
    }

    void announce(const dsp::found_round& round)
    {
        if (round.note.report)
            message_port_pub(gain_inbox::port(),
                             gain_inbox::whole(messages::write_gain(*round.note.report)));
        dictionary_writer write;
        write("round", round.note.round)("position",
                                         uint64_t(std::max<int64_t>(0, round.position)));
        write("snr_db", round.snr_db)("carrier_offset_hz", round.carrier_offset_hz);
        write("clock_offset_ppm", round.clock_offset_ppm);
        message_port_pub(d_status_port, write.dictionary());
        ++d_found;
        d_start = 0;
    }

    void send_burst()
    {
        const dsp::found_round& round = d_rounds.front();
        if (d_index == 0)
            announce(round);
        const dsp::buffer& symbols = round.bursts[d_index];
        burst_tag tag;
        static_cast<dsp::burst&>(tag) = round.note[d_index];
        tag.length = d_waveform.burst_samples(symbols.size() / d_waveform.subcarriers);
        tag.start = std::exchange(d_start, d_start + tag.length);
        tag.power = double(tag.summed = round.note.devices);
        tag.shaping = round.note.shaping;
        tag.waveform = d_signature;
        tag.format = burst_tag::format_with_checksum(round.note.format);
        add_item_tag(0, d_outbox.offset(), burst_tag::key(), tag.to_pmt());
        write_burst(d_waveform, d_modulator, symbols, d_outbox);
        d_index = (d_index + 1) % round.bursts.size();
        if (d_index == 0)
            d_rounds.pop_front();
    }

    const pmt::pmt_t d_status_port = pmt::intern("status");
    dsp::waveform d_waveform;
    std::string d_signature;
    std::optional<dsp::round_finder> d_finder;
    dsp::ofdm_modulator d_modulator;
    outbox d_outbox;
    std::deque<dsp::found_round> d_rounds; ///< the first is going out
    size_t d_index = 0, d_start = 0;       ///< of its next burst
    std::atomic<uint64_t> d_found = 0, d_lost = 0;
    bool d_has_finished = false;
};

} // namespace

find_preamble::sptr find_preamble::make(const dsp::waveform& waveform)
{
    return gnuradio::make_block_sptr<find_preamble_impl>(waveform);
}

} // namespace gr::aircomp
