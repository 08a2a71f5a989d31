// SPDX-License-Identifier: GPL-3.0-or-later

#include "one_to_one_block.h"
#include "ports.h"
#include "setting.h"
#include <gnuradio/aircomp/dsp/rapp.h>
#include <gnuradio/aircomp/rapp_pa.h>

namespace gr::aircomp {
namespace {

class rapp_pa_impl final : public rapp_pa, public one_to_one_block
{
public:
    explicit rapp_pa_impl(const dsp::rapp& curve)
        : gr::block("rapp_pa", ports::samples(), ports::samples()), d_wanted(curve)
    {
    }

    double saturation() const override { return d_wanted.get().saturation(); }
    double smoothness() const override { return d_wanted.get().smoothness(); }

    void set_saturation(double saturation) override
    {
        d_wanted.update(
            [=](const dsp::rapp& old) { return dsp::rapp(saturation, old.smoothness()); });
    }

    void set_smoothness(double smoothness) override
    {
        d_wanted.update(
            [=](const dsp::rapp& old) { return dsp::rapp(old.saturation(), smoothness); });
    }

private:
    bool reads_bursts() const override { return false; }

    void adopt_settings() override { d_curve = d_wanted.get(); }

    void apply(const dsp::complex* in, size_t count, dsp::complex* out, uint64_t) override
    {
        d_curve.apply(in, count, out);
    }

    setting<dsp::rapp> d_wanted;
    dsp::rapp d_curve;
};

} // namespace

rapp_pa::sptr rapp_pa::make(double saturation, double smoothness)
{
    return gnuradio::make_block_sptr<rapp_pa_impl>(dsp::rapp(saturation, smoothness));
}

} // namespace gr::aircomp
