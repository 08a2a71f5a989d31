// SPDX-License-Identifier: GPL-3.0-or-later

#include "dsp/burst_samples.h"
#include "mapper_block.h"
#include "ports.h"
#include "setting.h"
#include <gnuradio/aircomp/transmitter.h>

namespace gr::aircomp {
namespace {

class transmitter_impl final : public transmitter, public mapper_block
{
public:
    transmitter_impl(const dsp::waveform& waveform, std::shared_ptr<dsp::mapper> mapper)
        : gr::block("transmitter", ports::none(), ports::samples()),
          mapper_block(waveform, std::move(mapper)), d_waveform(waveform.checked())
    {
        add_csi_input();
        act_as_encoder();
        // It fills the usual 1 MiB so soon that waking the threads takes a sixth of the time.
        set_min_output_buffer(0, (4 << 20) / sizeof(dsp::complex));
    }

    void set_hardware(const dsp::stages& impairments, const dsp::power_settings& power) override
    {
        const auto next =
            std::make_shared<dsp::burst_samples>(d_waveform, *d_mapper, impairments, power);
        d_wanted.update([&](const auto&) { return next; });
    }

private:
    void reset() override
    {
        mapper_block::reset();
        d_announced_power = 0;
    }

    void start_sender(burst_tag& tag, size_t row, uint64_t offset) override
    {
        if (tag.index == 0 && row == 0)
            d_samples = d_wanted.get();
        d_samples->open(tag, row);
        const dsp::power_control& control = d_samples->power();
        tag.length = d_waveform.burst_samples(tag.length);
        tag.power *= control.relative_power(tag.device);
        const double power = control.nominal_power(tag.device);
        if (std::exchange(d_announced_power, power) != power)
            add_item_tag(0, offset, nominal_power_key(), pmt::from_double(power));
    }

    void write(size_t first, size_t count, dsp::complex* out) override
    {
        d_samples->read(first, count, out);
    }

    dsp::waveform d_waveform;
    setting<std::shared_ptr<dsp::burst_samples>> d_wanted{ nullptr };
    std::shared_ptr<dsp::burst_samples> d_samples; ///< under the settings of the round being sent
    double d_announced_power = 0;
};

} // namespace

transmitter::sptr transmitter::make(const dsp::waveform& waveform,
                                    std::shared_ptr<dsp::mapper> mapper,
                                    const dsp::stages& impairments,
                                    const dsp::power_settings& power)
{
    const auto block = gnuradio::make_block_sptr<transmitter_impl>(waveform, std::move(mapper));
    block->set_hardware(impairments, power);
    return block;
}

} // namespace gr::aircomp
