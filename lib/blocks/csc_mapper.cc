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
    csc_mapper_impl(const dsp::waveform& waveform, uint64_t seed)
        : gr::block("csc_mapper", ports::none(), ports::symbols(waveform)), mapper_block(waveform),
          d_mapper(waveform, seed)
    {
    }

private:
    const dsp::mapper* start_round(const dsp::update& update) override
    {
        d_mapper.start_round(update);
        return &d_mapper;
    }

    dsp::vote_mapper d_mapper;
};

} // namespace

csc_mapper::sptr csc_mapper::make(const dsp::waveform& waveform, uint64_t seed)
{
    return gnuradio::make_block_sptr<csc_mapper_impl>(waveform, seed);
}

} // namespace gr::aircomp
