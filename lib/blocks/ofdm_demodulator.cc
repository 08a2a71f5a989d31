// SPDX-License-Identifier: GPL-3.0-or-later

#include "burst_reader.h"
#include "ports.h"
#include <gnuradio/aircomp/dsp/ofdm_demodulator.h>
#include <gnuradio/aircomp/fallible_block.h>
#include <gnuradio/aircomp/ofdm_demodulator.h>

namespace gr::aircomp {
namespace {

class ofdm_demodulator_impl final : public ofdm_demodulator, public fallible_block
{
public:
    explicit ofdm_demodulator_impl(const dsp::waveform& waveform)
        : gr::block("ofdm_demodulator", ports::samples(), ports::symbols(waveform)),
          d_waveform(waveform), d_signature(waveform.signature()), d_demodulator(waveform)
    {
        set_relative_rate(1, waveform.symbol_samples());
        size_buffer();
    }

private:
    void reset() override { d_reader = {}; }

    size_t process(const gr_vector_int& available,
                   const gr_vector_const_void_star& in,
                   void* out,
                   size_t room) override
    {
        d_reader.load(nitems_read(0), available[0], tags_ahead(0, available[0]));
        size_t produced = 0;
        while (produced < room && d_reader.ready()) {
            const uint64_t offset = nitems_written(0) + produced;
            if (d_reader.position() == 0)
                start_burst(offset);
            burst_reader::piece piece = d_reader.take(d_demodulator.samples_for(room - produced));
            for (tag_t& tag : piece.tags) {
                tag.offset = offset;
                add_item_tag(0, tag);
            }
            produced += d_demodulator.demodulate(
                static_cast<const dsp::complex*>(in[0]) + piece.first, piece.count,
                static_cast<dsp::complex*>(out) + produced * d_waveform.subcarriers);
        }
        consume_each(int(d_reader.taken()));
        return produced;
    }

    void start_burst(uint64_t offset)
    {
        if (d_reader.is_plain())
            return d_demodulator.start_stream();
        burst_tag burst = d_reader.header();
        burst.require_waveform(d_signature);
        const size_t symbols = burst.symbols(d_waveform);
        d_demodulator.start_burst(symbols);
        burst.length = symbols;
        add_item_tag(0, offset, burst_tag::key(), burst.to_pmt());
    }

    dsp::waveform d_waveform;
    std::string d_signature;
    dsp::ofdm_demodulator d_demodulator;
    burst_reader d_reader;
};

} // namespace

ofdm_demodulator::sptr ofdm_demodulator::make(const dsp::waveform& waveform)
{
    return gnuradio::make_block_sptr<ofdm_demodulator_impl>(waveform);
}

} // namespace gr::aircomp
