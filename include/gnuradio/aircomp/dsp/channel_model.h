// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/delay_line.h>
#include <gnuradio/aircomp/dsp/fading.h>
#include <gnuradio/aircomp/dsp/fading_statistics.h>
#include <gnuradio/aircomp/dsp/ofdm_demodulator.h>

#include <functional>
#include <memory>

namespace gr::aircomp::dsp {

/// The fading of every device at the start of a round, without the path loss.
struct channel_state {
    uint64_t round = 0;
    size_t subcarriers = 0;
    double mean_gain = 1; ///< see fading_statistics::phase_gain()
    fading_statistics statistics;
    std::vector<complex> responses; ///< a row of subcarriers for each device
};

/// One device's channel in one round.
struct device_channel {
    fading_process fading;
    std::shared_ptr<const delay_line> paths;
};

/// Draws channels; channel_sum applies them. Every draw is addressed, so any number of
/// users of one seed meet the same channels, and threads may share the const methods.
class channel_model
{
public:
    channel_model(const waveform& waveform,
                  const channel_settings& settings,
                  int devices,
                  uint64_t seed);

    size_t devices() const { return d_devices; }
    size_t antennas() const { return size_t(d_settings.antennas); }

    /// The taps that any device may have. It always includes delay 0.
    delay_line::span span() const { return d_span; }

    /// The lag that makes the taps at negative delays causal.
    size_t latency() const { return size_t(-d_span.first); }

    /// In cycles a sample.
    double doppler() const { return d_settings.doppler_hz / d_waveform.stream_rate(); }
    double carrier_offset(size_t device) const;

    /// The amplitude that the path loss leaves.
    float path_gain(size_t device) const;

    /// The carrier phase of a device that doesn't lock it. A path that fades has a phase of its
    /// own, which hides this one; through a steady one, devices with equal phases could cancel
    /// exactly.
    complex free_phase(size_t device) const;

    /// Whether each subcarrier of a symbol is only multiplied by a gain that holds for the round.
    bool is_diagonal() const;

    /// The same but for carrier offsets: no symbol reaches into the next one's window, and the taps
    /// hold.
    bool keeps_symbols_apart() const;

    /// See fading_process for `start` and `step`.
    device_channel
    draw(uint64_t round, size_t device, size_t antenna, double start = 0, double step = 0) const;

    /// The true responses. `poll` is called between devices, and may throw.
    channel_state state(uint64_t round, size_t antenna, const std::function<void()>& poll = {});

    /// What the devices know of the first antenna's. `truth` is its state(), if that is at hand.
    channel_state estimate(uint64_t round,
                           std::optional<channel_state> truth = {},
                           const std::function<void()>& poll = {});

private:
    void check() const;
    void find_span();
    std::shared_ptr<const delay_line>
    paths_of(uint64_t round, size_t device, double jitter_s) const;
    fading_process
    fading_of(uint64_t round, size_t device, size_t antenna, double start, double step) const;
    channel_state
    respond(uint64_t round, size_t antenna, double jitter_s, const std::function<void()>& poll);

    waveform d_waveform;
    channel_settings d_settings;
    delay_profile d_profile;
    size_t d_devices;
    uint64_t d_seed;
    fading_statistics d_statistics;
    double d_mean_gain;
    delay_line::span d_span{ 0, 0 };
    std::shared_ptr<const delay_line> d_common_paths; ///< if all have the same timing, jitter aside
    std::optional<subcarrier_reader> d_reader;
};

} // namespace gr::aircomp::dsp
