// SPDX-License-Identifier: GPL-3.0-or-later

#include "dsp/require.h"
#include "mapper_block.h"
#include "ports.h"
#include <gnuradio/aircomp/analog_mapper.h>
#include <gnuradio/aircomp/dsp/analog_mapper.h>
#include <gnuradio/aircomp/messages.h>

namespace gr::aircomp {
namespace {

class analog_mapper_impl final : public analog_mapper, public mapper_block
{
public:
    analog_mapper_impl(const dsp::waveform& waveform, const dsp::analog_settings& settings)
        : gr::block("analog_mapper", ports::none(), ports::symbols(waveform)),
          mapper_block(waveform), d_mapper(waveform, settings)
    {
        add_input(d_csi_port, [this](const pmt::pmt_t& pdu) {
            if (d_mapper.needs_csi())
                d_estimates.push_back(messages::read_csi(pdu));
        });
    }

    std::vector<float> memory() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_mapper.memory();
    }

    void set_memory(std::vector<float> memory) override
    {
        const std::lock_guard lock(d_mutex);
        d_mapper.set_memory(std::move(memory));
        d_round.reset();
    }

private:
    void check_wiring(int) override
    {
        if (d_mapper.needs_csi())
            require_connected(d_csi_port, "the Fading MAC's");
    }

    void reset() override
    {
        mapper_block::reset();
        d_estimates.clear();
        d_is_restarted = true;
    }

    /// After a stop, the rounds go on, with or without the last once more, or begin anew.
    void rewind_memory(uint64_t round)
    {
        if (std::exchange(d_is_restarted, false) && d_round && round <= *d_round)
            d_mapper.set_memory(round == *d_round ? d_earlier_memory : std::vector<float>());
        d_round = round;
        d_earlier_memory = d_mapper.memory();
    }

    const dsp::mapper* start_round(const dsp::update& update) override
    {
        dsp::channel_state csi;
        if (d_mapper.needs_csi()) {
            while (!d_estimates.empty() && d_estimates.front().round < update.round)
                d_estimates.pop_front();
            if (d_estimates.empty())
                return nullptr;
            csi = std::move(d_estimates.front());
            d_estimates.pop_front();
            dsp::require(csi.round == update.round,
                         "no csi came for round {}; the next is for round {}", update.round,
                         csi.round);
        }
        const std::lock_guard lock(d_mutex);
        rewind_memory(update.round);
        publish_gain(d_mapper.start_round(update, csi));
        return &d_mapper;
    }

    const pmt::pmt_t d_csi_port = pmt::intern("csi");
    mutable std::mutex d_mutex;          ///< guards the memories
    std::optional<uint64_t> d_round;     ///< the last to begin
    std::vector<float> d_earlier_memory; ///< from before that round
    bool d_is_restarted = false;
    dsp::analog_mapper d_mapper;
    std::deque<dsp::channel_state> d_estimates;
};

} // namespace

analog_mapper::sptr analog_mapper::make(const dsp::waveform& waveform,
                                        const dsp::analog_settings& settings)
{
    return gnuradio::make_block_sptr<analog_mapper_impl>(waveform, settings);
}

} // namespace gr::aircomp
