// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "burst_reader.h"
#include <gnuradio/aircomp/dsp/channel_sum.h>

#include <memory>

namespace gr::aircomp {

/// Gathers one input's share of the Fading MAC's next frame. A frame is all bursts with one index,
/// or one block of an untagged stream. Each input has a sum of its own, so that the rounding
/// doesn't depend on which input is served first.
class mac_input
{
public:
    explicit mac_input(size_t number) : d_number(number) {}

    burst_reader& reader() { return d_reader; }

    /// Between frames only.
    void use(const std::shared_ptr<const dsp::channel_model>& model);

    /// Takes what the reader has for this frame.
    void gather(const dsp::complex* samples);

    bool is_complete() const;
    bool is_empty() const { return d_length == 0; }

    /// Completes the last frame of an untagged stream.
    void close();

    /// The frame's samples so far, its bursts' headers, and its other tags by their place in it.
    size_t length() const { return d_length; }
    const std::vector<burst_tag>& bursts() const { return d_bursts; }
    const std::vector<tag_t>& tags() const { return d_tags; }

    /// Adds `count` samples of the complete frame to `out` for each antenna in turn, and starts the
    /// next frame.
    void drain(size_t count, dsp::complex* out);

private:
    void start_burst();
    void close_sums();
    void note(tag_t tag, uint64_t position);

    size_t d_number;
    burst_reader d_reader;
    std::shared_ptr<const dsp::channel_model> d_model;
    std::vector<dsp::channel_sum> d_sums; ///< by antenna
    bool d_open = false, d_closed = false;
    float d_gain = 1;
    size_t d_length = 0;
    std::vector<burst_tag> d_bursts;
    std::vector<tag_t> d_tags;
};

} // namespace gr::aircomp
