// SPDX-License-Identifier: GPL-3.0-or-later

#include "dictionary.h"
#include "ports.h"
#include <gnuradio/aircomp/fallible_block.h>
#include <gnuradio/aircomp/timed_capture.h>

#include <algorithm>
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
    timed_capture_impl(double sample_rate,
                       size_t tick_samples,
                       const dsp::window_cutter& cutter,
                       int antennas)
        : gr::block("timed_capture",
                    io_signature::make(antennas, antennas, sizeof(dsp::complex)),
                    ports::none()),
          d_wanted_rate(sample_rate), d_tick(tick_samples), d_fresh(antennas, cutter),
          d_cutters(d_fresh)
    {
        dsp::require_within("tick_samples", tick_samples, 1, dsp::max_burst_samples);
        add_input(pmt::intern("request"), [this](const pmt::pmt_t& request) {
            const dictionary_reader read(request, "a request");
            uint64_t position, length;
            read("position", position);
            read("length", length);
            for (dsp::window_cutter& each : d_cutters)
                each.request(position, length);
        });
        message_port_register_out(d_capture_port);
        // GNU Radio ignores "done" at a block with a stream input, and a radio never runs out.
        set_msg_handler(pmt::intern("system"), [this](const pmt::pmt_t&) { d_is_done = true; });
    }

private:
    bool reads_bursts() const override { return false; }

    void reset() override
    {
        d_cutters = d_fresh;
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
        const int count = *std::min_element(available.begin(), available.end());
        require_same_times(count);
        size_t done = 0;
        for (const tag_t& tag : tags_ahead(0, count)) {
            const size_t at = tag.offset - nitems_read(0);
            take(in, std::exchange(done, at), at);
            obey(tag);
        }
        take(in, done, count);
        tick();
        consume_each(count);
        return 0;
    }

    /// One USRP Source starts its channels together, loses the same samples of each, and gives all
    /// the same tags. So the first input's stand for all.
    void require_same_times(size_t count)
    {
        const auto same = [](const tag_t& a, const tag_t& b) {
            return a.offset == b.offset && pmt::equal(a.value, b.value);
        };
        std::vector<tag_t> first, other;
        get_tags_in_window(first, 0, 0, count, d_time_key);
        for (size_t input = 1; input < d_cutters.size(); ++input) {
            get_tags_in_window(other, input, 0, count, d_time_key);
            dsp::require(std::equal(first.begin(), first.end(), other.begin(), other.end(), same),
                         "antennas 0 and {} differ in their rx_time tags; take all from one USRP "
                         "Source with several channels",
                         input);
        }
    }

    void take(const gr_vector_const_void_star& in, size_t first, size_t end)
    {
        for (size_t antenna = 0; antenna < in.size(); ++antenna)
            d_cutters[antenna].push(static_cast<const dsp::complex*>(in[antenna]) + first,
                                    end - first);
        while (const auto window = d_cutters[0].pop())
            publish(dictionary_writer()("position", window->position).dictionary(),
                    on_all_antennas(*window));
    }

    /// Each cutter gets the same requests and gaps, so the others have that window next too.
    pmt::pmt_t on_all_antennas(const dsp::window_cutter::window& first)
    {
        size_t size = first.samples ? d_cutters.size() * first.length : 0;
        const pmt::pmt_t samples = pmt::make_c32vector(size, 0);
        for (size_t antenna = 0; antenna < d_cutters.size(); ++antenna) {
            const auto window = antenna == 0 ? first : d_cutters[antenna].pop().value();
            if (window.samples)
                std::copy_n(window.samples, window.length,
                            pmt::c32vector_writable_elements(samples, size) +
                                antenna * window.length);
        }
        return samples;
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
            for (dsp::window_cutter& cutter : d_cutters)
                cutter.jump(std::llround(seconds_between(d_origin, tag.value) * d_rate));
        } else if (tag.key == d_time_key && tag.offset == 0) {
            d_origin = tag.value;
        }
    }

    void tick()
    {
        const uint64_t ticks = d_cutters[0].now() / d_tick;
        if (std::exchange(d_ticks, ticks) == ticks)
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
    const std::vector<dsp::window_cutter> d_fresh;
    std::vector<dsp::window_cutter> d_cutters; ///< by antenna
    pmt::pmt_t d_origin;
    uint64_t d_ticks = 0;
    bool d_is_done = false;
};

} // namespace

timed_capture::sptr timed_capture::make(double sample_rate,
                                        size_t tick_samples,
                                        const std::optional<dsp::window_cutter::search>& search,
                                        int antennas)
{
    dsp::require_within("antennas", antennas, 1, search ? 1 : 256);
    return gnuradio::make_block_sptr<timed_capture_impl>(sample_rate, tick_samples,
                                                         dsp::window_cutter(search), antennas);
}

} // namespace gr::aircomp
