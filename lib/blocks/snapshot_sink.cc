// SPDX-License-Identifier: GPL-3.0-or-later

#include "dsp/require.h"
#include "ports.h"
#include <gnuradio/aircomp/fallible_block.h>
#include <gnuradio/aircomp/snapshot_sink.h>

#include <algorithm>
#include <chrono>

namespace gr::aircomp {
namespace {

using clock = std::chrono::steady_clock;
using seconds = std::chrono::duration<double>;
using time = std::chrono::time_point<clock, seconds>;

class snapshot_sink_impl final : public snapshot_sink, public fallible_block
{
public:
    snapshot_sink_impl(const std::string& name,
                       size_t length,
                       seconds period,
                       const std::vector<std::string>& ports,
                       measurement measure)
        : gr::block(name, ports::samples(), ports::none()), d_length(length), d_period(period),
          d_measure(std::move(measure))
    {
        for (const std::string& port : ports)
            message_port_register_out(pmt::intern(port));
    }

private:
    bool reads_bursts() const override { return false; }

    void reset() override
    {
        d_snapshot.clear();
        d_due.reset();
    }

    void pause() override
    {
        if (!d_due && !d_snapshot.empty())
            measure();
    }

    size_t process(const gr_vector_int& available,
                   const gr_vector_const_void_star& in,
                   void*,
                   size_t) override
    {
        const auto* next = static_cast<const dsp::complex*>(in[0]);
        const auto* end = next + available[0];
        while (next != end && (!d_due || clock::now() >= *d_due)) {
            if (d_snapshot.empty())
                next = std::find_if(next, end, [](dsp::complex sample) { return sample != 0.f; });
            const size_t count = std::min<size_t>(end - next, d_length - d_snapshot.size());
            d_snapshot.insert(d_snapshot.end(), next, next + count);
            next += count;
            if (d_snapshot.size() == d_length)
                measure();
        }
        consume_each(available[0]);
        return 0;
    }

    void measure()
    {
        const auto snapshot = std::exchange(d_snapshot, {});
        for (const auto& [port, message] : d_measure(snapshot.data(), snapshot.size()))
            message_port_pub(pmt::intern(port), message);
        // It keeps its rate if it can, but rests at least half the period however long that took.
        const time now = clock::now();
        d_due = std::max(d_due.value_or(now) + d_period, now + d_period / 2);
    }

    const size_t d_length;
    const seconds d_period;
    const measurement d_measure;
    std::vector<dsp::complex> d_snapshot;
    std::optional<time> d_due; ///< for the next measurement, once this run has had one
};

} // namespace

snapshot_sink::sptr snapshot_sink::make(const std::string& name,
                                        long snapshot_samples,
                                        double updates_per_second,
                                        const std::vector<std::string>& ports,
                                        measurement measure)
{
    dsp::require_within("snapshot_samples", snapshot_samples, 1, 1 << 24);
    dsp::require(updates_per_second >= 0, "updates_per_second must be 0 or more, not {}",
                 updates_per_second);
    const seconds period(updates_per_second > 0 ? 1 / updates_per_second : 0);
    return gnuradio::make_block_sptr<snapshot_sink_impl>(name, snapshot_samples, period, ports,
                                                         std::move(measure));
}

} // namespace gr::aircomp
