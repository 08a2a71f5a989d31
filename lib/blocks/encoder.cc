// SPDX-License-Identifier: GPL-3.0-or-later

#include "mapper_block.h"
#include "ports.h"
#include <gnuradio/aircomp/encoder.h>

namespace gr::aircomp {
namespace {

class encoder_impl final : public encoder, public mapper_block
{
public:
    encoder_impl(const dsp::waveform& waveform, std::shared_ptr<dsp::mapper> mapper)
        : gr::block("encoder", ports::none(), ports::symbols(waveform)),
          mapper_block(waveform, std::move(mapper))
    {
        add_csi_input();
        act_as_encoder();
    }
};

} // namespace

encoder::sptr encoder::make(const dsp::waveform& waveform, std::shared_ptr<dsp::mapper> mapper)
{
    return gnuradio::make_block_sptr<encoder_impl>(waveform, std::move(mapper));
}

} // namespace gr::aircomp
