// SPDX-License-Identifier: GPL-3.0-or-later

#include "mapper_block.h"
#include "ports.h"
#include <gnuradio/aircomp/csc_mapper.h>
#include <gnuradio/aircomp/dsp/vote_mapper.h>

namespace gr::aircomp {
namespace {

class csc_mapper_impl final : public csc_mapper, public mapper_block
{
public:
    csc_mapper_impl(const dsp::waveform& waveform, const dsp::vote_settings& settings)
        : gr::block("csc_mapper", ports::none(), ports::symbols(waveform)), mapper_block(waveform),
          d_mapper(waveform, settings)
    {
    }

private:
    const dsp::mapper* start_round(const dsp::update& update) override
    {
        const dsp::gain_report report = d_mapper.start_round(update);
        if (d_mapper.settings().needs_gain())
            publish_gain(report);
        return &d_mapper;
    }

    dsp::vote_mapper d_mapper;
};

} // namespace

csc_mapper::sptr csc_mapper::make(const dsp::waveform& waveform, const dsp::vote_settings& settings)
{
    return gnuradio::make_block_sptr<csc_mapper_impl>(waveform, settings);
}

} // namespace gr::aircomp
