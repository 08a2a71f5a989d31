// SPDX-License-Identifier: GPL-3.0-or-later

#include "dsp/kernels/kernels.h"
#include "one_to_one_block.h"
#include "ports.h"
#include "setting.h"
#include <gnuradio/aircomp/power_control.h>

namespace gr::aircomp {
namespace {

struct tuning {
    explicit tuning(const dsp::power_settings& settings) : settings(settings), control(settings) {}

    dsp::power_settings settings;
    dsp::power_control control;
};

class power_control_impl final : public power_control, public one_to_one_block
{
public:
    explicit power_control_impl(std::shared_ptr<const tuning> tuning)
        : gr::block("power_control", ports::samples(), ports::samples()),
          d_wanted(std::move(tuning))
    {
    }

    dsp::power_settings settings() const override { return d_wanted.get()->settings; }

    void set_settings(const dsp::power_settings& settings) override
    {
        const auto next = std::make_shared<tuning>(settings);
        d_wanted.update([&](const auto&) { return next; });
    }

private:
    void reset() override
    {
        one_to_one_block::reset();
        d_device = 0;
        d_announced_power = 0;
    }

    void adopt_settings() override { d_tuning = d_wanted.get(); }

    bool start_burst(burst_tag& burst) override
    {
        d_device = burst.device;
        const double relative_power = d_tuning->control.relative_power(d_device);
        burst.power *= relative_power;
        return relative_power != 1;
    }

    void apply(const dsp::complex* in, size_t count, dsp::complex* out, uint64_t offset) override
    {
        const dsp::power_control& control = d_tuning->control;
        const double power = control.nominal_power(d_device);
        if (std::exchange(d_announced_power, power) != power)
            add_item_tag(0, offset, nominal_power_key(), pmt::from_double(power));
        dsp::kernels::scale(in, control.drive(d_device), count, out);
    }

    setting<std::shared_ptr<const tuning>> d_wanted;
    std::shared_ptr<const tuning> d_tuning;
    size_t d_device = 0;
    double d_announced_power = 0;
};

} // namespace

power_control::sptr power_control::make(const dsp::power_settings& settings)
{
    return gnuradio::make_block_sptr<power_control_impl>(std::make_shared<tuning>(settings));
}

} // namespace gr::aircomp
