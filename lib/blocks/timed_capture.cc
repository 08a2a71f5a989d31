// SPDX-License-Identifier: GPL-3.0-or-later

#include "dictionary.h"
#include "ports.h"
#include <gnuradio/aircomp/fallible_block.h>
#include <gnuradio/aircomp/timed_capture.h>

#include <cmath>

namespace gr::aircomp {
namespace {

/// Whole seconds stay apart from the fraction, since a clock set by GPS overtaxes a double.
double seconds_between(const pmt::pmt_t& earlier, const pmt::pmt_t& later)
{
    const auto whole = [](const pmt::pmt_t& time) { return pmt::to_uint64(tuple_ref(time, 0)); };
    const auto part = [](const pmt::pmt_t& time) { return pmt::to_double(tuple_ref(time, 1)); };
    return double(int64_t(whole(later) - whole(earlier))) + (part(later) - part(earlier));
}

class timed_capture_impl final : public timed_capture, public fallible_block
{
public:
    timed_capture_impl(double sample_rate, size_t tick_samples, const dsp::window_cutter& cutter)
        : gr::block("timed_capture", ports::samples(), ports::none()), d_wanted_rate(sample_rate),
          d_tick(tick_samples), d_fresh(cutter), d_cutter(cutter)
    {
        dsp::require_within("tick_samples", tick_samples, 1, dsp::max_burst_samples);
        add_input(pmt::intern("request"), [this](const pmt::pmt_t& request) {
            const dictionary_reader read(request, "a request");
            uint64_t position, length;
            read("position", position);
            read("length", length);
            d_cutter.request(position, length);
        });
        message_port_register_out(d_capture_port);
        // GNU Radio ignores "done" at a block with a stream input, and a radio never runs out.
        set_msg_handler(pmt::intern("system"), [this](const pmt::pmt_t&) { d_is_done = true; });
    }

private:
    void reset() override
    {
        d_cutter = d_fresh;
        d_origin.reset();
        d_is_done = false;
        d_ticks = 0;
        d_rate = d_wanted_rate;
    }

    size_t process(const gr_vector_int& available,
                   const gr_vector_const_void_star& in,
                   void*,
                   size_t) override
    {
        if (d_is_done)
            return size_t(WORK_DONE);
        const auto* samples = static_cast<const dsp::complex*>(in[0]);
        size_t done = 0;
        for (const tag_t& tag : tags_ahead(0, available[0])) {
            const size_t at = tag.offset - nitems_read(0);
            take(samples + done, at - done);
            done = at;
            obey(tag);
        }
        take(samples + done, available[0] - done);
        tick();
        consume_each(available[0]);
        return 0;
    }

    void take(const dsp::complex* samples, size_t count)
    {
        d_cutter.push(samples, count);
        while (const auto window = d_cutter.pop())
            publish(dictionary_writer()("position", window->position).dictionary(),
                    window->samples ? pmt::init_c32vector(window->length, window->samples)
                                    : d_no_samples);
    }

    void obey(const tag_t& tag)
    {
        if (tag.key == d_rate_key) {
            // A synthesiser may miss the wanted rate by a hair, and the radio's times follow it.
            d_rate = pmt::to_double(tag.value);
            dsp::require(std::abs(d_rate / d_wanted_rate - 1) < 1e-6,
                         "the radio runs at {} samples a second, but the waveform needs {}", d_rate,
                         d_wanted_rate);
        } else if (tag.key == d_time_key && d_origin) {
            d_cutter.jump(std::llround(seconds_between(d_origin, tag.value) * d_rate));
        } else if (tag.key == d_time_key && tag.offset == 0) {
            d_origin = tag.value;
        }
    }

    void tick()
    {
        if (std::exchange(d_ticks, d_cutter.now() / d_tick) == d_cutter.now() / d_tick)
            return;
        const pmt::pmt_t entries =
            dictionary_writer()("now", d_ticks * d_tick)("rate", d_rate).dictionary();
        publish(d_origin ? pmt::dict_add(entries, pmt::intern("origin"), d_origin) : entries,
                d_no_samples);
    }

    void publish(const pmt::pmt_t& entries, const pmt::pmt_t& samples)
    {
        message_port_pub(d_capture_port, pmt::cons(entries, samples));
    }

    const pmt::pmt_t d_capture_port = pmt::intern("capture");
    const pmt::pmt_t d_time_key = pmt::intern("rx_time"), d_rate_key = pmt::intern("rx_rate");
    const pmt::pmt_t d_no_samples = pmt::make_c32vector(0, 0);
    double d_wanted_rate, d_rate = 0;
    size_t d_tick;
    const dsp::window_cutter d_fresh;
    dsp::window_cutter d_cutter;
    pmt::pmt_t d_origin;
    uint64_t d_ticks = 0;
    bool d_is_done = false;
};

} // namespace

timed_capture::sptr timed_capture::make(double sample_rate,
                                        size_t tick_samples,
                                        const std::optional<dsp::window_cutter::search>& search)
{
    return gnuradio::make_block_sptr<timed_capture_impl>(sample_rate, tick_samples,
                                                         dsp::window_cutter(search));
}

} // namespace gr::aircomp
