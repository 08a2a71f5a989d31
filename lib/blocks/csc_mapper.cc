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
        : gr::block("csc_mapper", ports::none(), ports::symbols(waveform)),
          mapper_block(waveform, std::make_shared<dsp::vote_mapper>(waveform, settings))
    {
    }
};

} // namespace

csc_mapper::sptr csc_mapper::make(const dsp::waveform& waveform, const dsp::vote_settings& settings)
{
    return gnuradio::make_block_sptr<csc_mapper_impl>(waveform, settings);
}

} // namespace gr::aircomp
