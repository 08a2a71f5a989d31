// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "burst_tag.h"
#include <gnuradio/aircomp/dsp/gain_report.h>
#include <gnuradio/aircomp/dsp/mapper.h>
#include <gnuradio/aircomp/fallible_block.h>

#include <deque>

namespace gr::aircomp {

/// A source that turns each `update` message into bursts of symbols: every device's burst 0, then
/// every device's burst 1, and so on.
class mapper_block : public fallible_block
{
protected:
    explicit mapper_block(const dsp::waveform& waveform);

    /// Starts the mapper on the update and returns it, or returns null to be asked again later.
    virtual const dsp::mapper* start_round(const dsp::update& update) = 0;

    void publish_gain(const dsp::gain_report& report);

    void reset() override;

private:
    void enqueue(const pmt::pmt_t& pdu);
    size_t process(const gr_vector_int&,
                   const gr_vector_const_void_star&,
                   void* out,
                   size_t room) override;
    void start_burst(size_t index);
    void next_device();

    const pmt::pmt_t d_gain_port = pmt::intern("gain");
    size_t d_width;
    std::deque<pmt::pmt_t> d_updates; ///< the first is being sent
    size_t d_waiting_values = 0;
    const dsp::mapper* d_mapper = nullptr; ///< null between rounds
    burst_tag d_tag;
    size_t d_last_device = 0, d_symbol = 0;
};

} // namespace gr::aircomp
