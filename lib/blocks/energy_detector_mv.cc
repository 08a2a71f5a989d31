// SPDX-License-Identifier: GPL-3.0-or-later

#include "ports.h"
#include "receiver_block.h"
#include <gnuradio/aircomp/dsp/energy_detector.h>
#include <gnuradio/aircomp/energy_detector_mv.h>

namespace gr::aircomp {
namespace {

class energy_detector_mv_impl final : public energy_detector_mv, public receiver_block
{
public:
    energy_detector_mv_impl(const dsp::waveform& waveform, const dsp::energy_detector& detector)
        : gr::block("energy_detector_mv", ports::symbols(waveform), ports::none()),
          receiver_block(waveform,
                         detector.signature(),
                         detector.kind(),
                         detector.slots_per_symbol(),
                         detector.format().needs_gain()),
          d_detector(detector)
    {
        add_energies_output();
    }

private:
    size_t start_burst(const burst_tag& burst, size_t symbols) override
    {
        if (burst.index == 0 && burst.antenna == 0)
            d_detector.start_round(burst.size);
        return symbols;
    }

    void receive(const burst_tag& burst,
                 uint64_t position,
                 const dsp::complex* bins,
                 size_t symbols) override
    {
        const size_t per_symbol = d_detector.slots_per_symbol(), done = position * per_symbol;
        d_detector.add(bins, burst.first_value + done,
                       std::min(symbols * per_symbol, burst.values - done));
    }

    void finish_round(const burst_tag& last, dsp::aggregate& out) override
    {
        d_detector.finish(last.round, last.antennas, take_gain(last).scale, out);
    }

    dsp::energy_detector d_detector;
};

} // namespace

energy_detector_mv::sptr
energy_detector_mv::make(const dsp::waveform& waveform, const dsp::vote_format& format, bool soft)
{
    return gnuradio::make_block_sptr<energy_detector_mv_impl>(
        waveform, dsp::energy_detector(waveform, format, soft));
}

} // namespace gr::aircomp
