// SPDX-License-Identifier: GPL-3.0-or-later

#include "dictionary.h"
#include "ports.h"
#include <gnuradio/aircomp/dsp/channel_powers.h>
#include <gnuradio/aircomp/energy_sensors.h>
#include <gnuradio/aircomp/fallible_block.h>
#include <gnuradio/block_detail.h>

#include <algorithm>
#include <cmath>

namespace gr::aircomp {
namespace {

class energy_sensors_impl final : public energy_sensors, public fallible_block
{
public:
    energy_sensors_impl(int channels, int window, double threshold_db)
        : gr::block("energy_sensors", ports::samples(io_signature::IO_INFINITE), ports::none()),
          d_channels(channels), d_window(window)
    {
        dsp::require_within("channels", channels, 1, 1 << 16);
        dsp::require_within("window (16 or more samples for each channel)", window,
                            d_channels * dsp::channel_powers::bins_per_channel, 1 << 30);
        set_threshold_db(threshold_db);
        message_port_register_out(d_model_port);
        message_port_register_out(d_update_port);
    }

    void set_threshold_db(double threshold_db) override
    {
        dsp::require_within("threshold_db", threshold_db, -300, 300);
        d_threshold_db = threshold_db;
    }

private:
    bool reads_bursts() const override { return false; }

    void check_wiring(int) override { require_connected(d_update_port, "a mapper or a Link"); }

    void reset() override
    {
        d_sensors.assign(detail()->ninputs(), dsp::channel_powers(d_channels));
        d_heard = d_round = 0;
    }

    size_t process(const gr_vector_int& available,
                   const gr_vector_const_void_star& in,
                   void*,
                   size_t) override
    {
        const size_t count = *std::min_element(available.begin(), available.end());
        for (size_t done = 0; done < count;) {
            const size_t taken = std::min(count - done, d_window - d_heard);
            for (size_t i = 0; i < d_sensors.size(); ++i)
                d_sensors[i].add(static_cast<const dsp::complex*>(in[i]) + done, taken);
            done += taken;
            d_heard = (d_heard + taken) % d_window;
            if (d_heard == 0)
                publish();
        }
        consume_each(int(count));
        return 0;
    }

    void publish()
    {
        constexpr double silence = 1e-40; // has a logarithm
        const double threshold_db = d_threshold_db;
        std::vector<float> values;
        for (dsp::channel_powers& sensor : d_sensors)
            for (const double power : sensor.take())
                values.push_back(float(10 * std::log10(power + silence) - threshold_db));
        dictionary_writer write;
        write("round", ++d_round)("devices", d_sensors.size());
        message_port_pub(d_model_port, pmt::cons(write.dictionary(), pmt::make_f32vector(0, 0)));
        message_port_pub(d_update_port,
                         pmt::cons(write.dictionary(), pmt::init_f32vector(values.size(), values)));
    }

    const pmt::pmt_t d_model_port = pmt::intern("model"), d_update_port = pmt::intern("update");
    size_t d_channels, d_window;
    std::atomic<double> d_threshold_db;
    std::vector<dsp::channel_powers> d_sensors;
    size_t d_heard = 0; ///< samples of the window
    uint64_t d_round = 0;
};

} // namespace

energy_sensors::sptr energy_sensors::make(int channels, int window, double threshold_db)
{
    return gnuradio::make_block_sptr<energy_sensors_impl>(channels, window, threshold_db);
}

} // namespace gr::aircomp
