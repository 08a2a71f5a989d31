// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/burst.h>
#include <gnuradio/aircomp/dsp/channel_state.h>
#include <gnuradio/aircomp/dsp/delay_line.h>
#include <gnuradio/aircomp/dsp/fading.h>
#include <gnuradio/aircomp/dsp/ofdm_demodulator.h>

#include <functional>
#include <memory>

namespace gr::aircomp::dsp {

/// How much of a signal's structure something leaves intact. Each level includes those before it.
enum class preserved {
    nothing,
    paths,       ///< the delays hold for the round, but their gains move
    echoes,      ///< the taps hold for the round, but reach into other symbols
    symbols,     ///< what is received of a symbol depends only on it, and on one phase for it
    subcarriers, ///< each subcarrier is multiplied by a gain that holds for the round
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
    size_t paths() const { return d_profile.delays_s.size(); }
    size_t antennas() const { return size_t(d_settings.antennas); }

    /// The taps that any device may have. It always includes delay 0.
    delay_line::span span() const { return d_span; }

    /// The lag that makes the taps at negative delays causal.
    size_t latency() const { return size_t(-d_span.first); }

    /// In cycles a sample.
    double doppler() const { return d_settings.doppler_hz / d_waveform.stream_rate(); }
    double carrier_offset(size_t device) const;
    double largest_offset() const;

    /// The amplitude that the path loss leaves.
    float path_gain(size_t device) const;

    /// The amplitude that shadowing leaves, at all antennas. The responses include it.
    float shadowing(uint64_t round, size_t device) const;

    /// The carrier phase of a device that doesn't lock it. A path that fades has a phase of its
    /// own, which hides this one; through a steady one, devices with equal phases could cancel
    /// exactly.
    complex free_phase(size_t device) const;

    preserved preserves() const { return d_preserves; }

    /// Whether every tap lies where a window sees neither a ramp nor another symbol.
    bool fits_prefix() const;

    /// Whether the delays are the same for all devices, in every round.
    bool has_common_delays() const { return d_common_paths && has_fixed_delays(); }

    /// Whether the delays are the same in every round.
    bool has_fixed_delays() const { return d_settings.timing_jitter_s == 0; }

    /// See fading_process for `start` and `step`.
    device_channel
    draw(uint64_t round, size_t device, size_t antenna, double start = 0, double step = 0) const;

    /// The true responses of an update's senders. `poll` is called between devices, and may throw.
    channel_state state(const update& update, const std::function<void()>& poll = {});

    /// What is known of them. `truth` is their state(), if that is at hand.
    channel_state estimate(const update& update,
                           std::optional<channel_state> truth = {},
                           const std::function<void()>& poll = {});

private:
    void check() const;
    void find_span();
    void find_statistics();
    std::vector<complex> measured_gains(uint64_t round, size_t device, size_t antenna) const;
    preserved find_preserved() const;
    std::shared_ptr<const delay_line>
    paths_of(uint64_t round, size_t device, double jitter_s) const;
    fading_process
    fading_of(uint64_t round, size_t device, size_t antenna, double start, double step) const;
    channel_state
    respond(const update& update, double jitter_s, double age_s, const std::function<void()>& poll);
    void read_response(const device_channel& channel, buffer& taps, complex* out);

    waveform d_waveform;
    channel_settings d_settings;
    delay_profile d_profile;
    size_t d_devices;
    uint64_t d_seed;
    fading_statistics d_statistics;
    double d_mean_gain;
    preserved d_preserves;
    delay_line::span d_span{ 0, 0 };
    std::shared_ptr<const delay_line> d_common_paths; ///< if all have the same timing, jitter aside
    std::optional<subcarrier_reader> d_reader;
};

} // namespace gr::aircomp::dsp
