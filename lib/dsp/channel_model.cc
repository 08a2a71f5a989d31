// SPDX-License-Identifier: GPL-3.0-or-later

#include "kernels/kernels.h"
#include "require.h"
#include <gnuradio/aircomp/dsp/channel_model.h>
#include <gnuradio/aircomp/dsp/receiver_noise.h>

#include <algorithm>
#include <cmath>

namespace gr::aircomp::dsp {
namespace {

/// The longest delay or timing error, in samples of the stream.
constexpr double max_delay = 65536;

/// Reads a setting that has no entry, one for all devices, or one for each.
double of_device(const std::vector<double>& setting, size_t device)
{
    return setting.empty() ? 0 : setting[setting.size() == 1 ? 0 : device];
}

void require_per_device(const char* name,
                        const std::vector<double>& setting,
                        size_t devices,
                        double most)
{
    require(setting.size() <= 1 || setting.size() == devices,
            "{} needs one value, or one for each of {} devices, not {}", name, devices,
            setting.size());
    for (const double value : setting)
        require_within(name, value, -most, most);
}

double either_way(const random_stream& random, double most)
{
    return most * (2 * random.uniform(0) - 1);
}

} // namespace

channel_model::channel_model(const waveform& waveform,
                             const channel_settings& settings,
                             int devices,
                             uint64_t seed)
    : d_waveform(waveform.checked()), d_settings(settings), d_profile(settings), d_devices(devices),
      d_seed(seed)
{
    require_within("devices", devices, 1, max_devices);
    check();
    find_span();
    d_preserves = find_preserved();
    // Faster than this, the taps would have to be drawn anew within their own length.
    require_within("doppler_hz, for these delays,", settings.doppler_hz, 0,
                   0.5 * d_waveform.stream_rate() / d_span.size());
    find_statistics();
    d_reader.emplace(waveform, 1, latency());
    if (settings.timing_error_s.size() <= 1)
        d_common_paths = std::make_shared<delay_line>(waveform, d_profile.delays_s,
                                                      of_device(settings.timing_error_s, 0));
}

void channel_model::check() const
{
    const channel_settings& s = d_settings;
    const double rate = d_waveform.stream_rate();
    require(s.fading == "block" || s.fading == "static",
            "fading must be block or static, not \"{}\"", s.fading);
    require_within("doppler_hz", s.doppler_hz, 0, rate / 100);
    require(s.doppler_hz == 0 || (s.fading == "block" && s.channel != "awgn" && !s.measured),
            "doppler_hz needs a model of a channel that fades, and fading \"block\"");
    require_within("fading_correlation", s.fading_correlation, 0, 0.999999);
    require(s.fading_correlation == 0 ||
                (s.fading == "block" && s.channel != "awgn" && !s.measured && s.doppler_hz == 0),
            "fading_correlation needs a model of a channel that fades, fading \"block\" and no "
            "doppler_hz");
    for (const double delay_s : d_profile.delays_s)
        require_within(s.delay_spread_s ? "each delay from delay_spread_s" : "each of delays_s",
                       delay_s, s.measured ? -max_delay / rate : 0, max_delay / rate);
    require_per_device("timing_error_s", s.timing_error_s, d_devices, max_delay / rate);
    require_within("timing_jitter_s", s.timing_jitter_s, 0, max_delay / rate);
    require_per_device("carrier_offset_hz", s.carrier_offset_hz, d_devices, rate / 2);
    require_within("carrier_spread_hz", s.carrier_spread_hz, 0, rate / 2);
    require(s.distances_m.empty() || s.distances_m.size() == d_devices,
            "distances_m needs one value for each of {} devices, not {}", d_devices,
            s.distances_m.size());
    for (const double distance_m : s.distances_m)
        require_within("each of distances_m", distance_m, 1e-3, 1e9);
    require_within("reference_distance_m", s.reference_distance_m, 1e-3, 1e9);
    require_within("path_loss_exponent", s.path_loss_exponent, 0, 8);
    require_within("shadowing_db", s.shadowing_db, 0, 20);
    require_within("antennas", s.antennas, 1, 256);
    require_within("devices x antennas x subcarriers",
                   double(d_devices) * s.antennas * d_waveform.subcarriers, 1, 1 << 27);
    require_within("csi_error", s.csi_error, 0, 1e6);
    require_within("csi_age_s", s.csi_age_s, 0, 1e3);
}

void channel_model::find_statistics()
{
    const bool is_steady = d_profile.direct == 1; // then only the estimate's error is drawn
    d_statistics = { d_profile.direct, 0, d_settings.fading_correlation,
                     is_steady || d_settings.fading == "block" };
    double correction = 1;
    if (d_settings.measured) { // taken for Rician, with the same mean magnitude as nearly as can be
        const double wanted = d_settings.measured->mean_magnitude;
        for (double step = 0.5; step > 1e-4; step /= 2) {
            d_statistics.direct_power += step;
            d_statistics.direct_power -= step * (d_statistics.phase_gain() > wanted);
        }
        correction = wanted / d_statistics.phase_gain();
    }
    d_statistics.error_variance = d_settings.csi_error;
    if (d_settings.shadowing_db > 0) {
        d_statistics.shadowing_db = d_settings.shadowing_db;
        d_statistics.is_shadowing_redrawn = d_settings.shadowing_each_round;
        d_statistics.is_redrawn =
            d_settings.shadowing_each_round || (d_statistics.is_redrawn && !is_steady);
    }
    d_mean_gain = correction * d_statistics.phase_gain();
}

void channel_model::find_span()
{
    for (size_t device = 0; device < std::max<size_t>(1, d_settings.timing_error_s.size());
         ++device)
        for (const double delay_s : d_profile.delays_s) {
            const auto reach = delay_line::reach(
                d_waveform, delay_s + of_device(d_settings.timing_error_s, device),
                d_settings.timing_jitter_s);
            d_span = { std::min(d_span.first, reach.first), std::max(d_span.last, reach.last) };
        }
}

double channel_model::carrier_offset(size_t device) const
{
    const double drawn_hz =
        either_way({ d_seed, purpose::carrier, 0, device }, d_settings.carrier_spread_hz);
    return (of_device(d_settings.carrier_offset_hz, device) + drawn_hz) / d_waveform.stream_rate();
}

float channel_model::path_gain(size_t device) const
{
    if (d_settings.distances_m.empty())
        return 1;
    return float(std::pow(d_settings.distances_m[device] / d_settings.reference_distance_m,
                          -d_settings.path_loss_exponent / 2));
}

float channel_model::shadowing(uint64_t round, size_t device) const
{
    if (d_settings.shadowing_db == 0)
        return 1;
    complex normal;
    random_stream(d_seed, purpose::shadowing, d_settings.shadowing_each_round ? round : 0, device)
        .add_gaussian(0, 2, 1, &normal);
    return float(std::pow(10, d_settings.shadowing_db * normal.real() / 20));
}

complex channel_model::free_phase(size_t device) const
{
    // Of all steps through a quarter turn, this lets the fewest sums of 2 to 16 QPSK phasors
    // vanish.
    constexpr double step = 0.22360679775;
    return d_profile.direct < 1 ? 1 : complex(phasor(std::fmod(step * device, 1) / 4));
}

bool channel_model::fits_prefix() const
{
    const waveform& w = d_waveform;
    return d_span.first >= -long(w.samples(w.advance)) &&
           d_span.last <= long(w.samples(w.prefix - w.ramp - w.advance));
}

double channel_model::largest_offset() const
{
    double largest_hz = 0;
    for (const double hz : d_settings.carrier_offset_hz)
        largest_hz = std::max(largest_hz, std::abs(hz));
    return (largest_hz + d_settings.carrier_spread_hz) / d_waveform.stream_rate();
}

preserved channel_model::find_preserved() const
{
    if (doppler() > 0)
        return preserved::paths;
    if (!fits_prefix())
        return preserved::echoes;
    return largest_offset() > 0 ? preserved::symbols : preserved::subcarriers;
}

device_channel
channel_model::draw(uint64_t round, size_t device, size_t antenna, double start, double step) const
{
    require(device < d_devices, "device {} is sending, but the channel is set to {} devices",
            device, d_devices);
    return { fading_of(round, device, antenna, start, step),
             paths_of(round, device, d_settings.timing_jitter_s) };
}

std::shared_ptr<const delay_line>
channel_model::paths_of(uint64_t round, size_t device, double jitter_s) const
{
    if (d_common_paths && jitter_s == 0)
        return d_common_paths;
    const double drawn_s = either_way({ d_seed, purpose::timing, round, device }, jitter_s);
    return std::make_shared<delay_line>(d_waveform, d_profile.delays_s,
                                        of_device(d_settings.timing_error_s, device) + drawn_s);
}

fading_process channel_model::fading_of(
    uint64_t round, size_t device, size_t antenna, double start, double step) const
{
    round = d_settings.fading == "static" ? 0 : round;
    const auto stream = [&](uint64_t of_round) {
        return random_stream(d_seed, purpose::fading, of_round, antenna << 32 | device);
    };
    if (d_settings.measured)
        return fading_process(measured_gains(round, device, antenna));
    if (doppler() > 0)
        return { d_profile, stream(round), doppler(), start, step };
    const double correlation = d_settings.fading_correlation;
    return { d_profile, correlated_gains(d_profile.scattered.size(), round, correlation, stream),
             stream(correlation > 0 ? 0 : round).uniform(0) };
}

/// Antennas that were measured together share a snapshot, and so keep their correlation.
std::vector<complex>
channel_model::measured_gains(uint64_t round, size_t device, size_t antenna) const
{
    const measured_channels& measured = *d_settings.measured;
    const size_t paths = measured.delays_s.size(), own = antenna % measured.antennas;
    const random_stream random(d_seed, purpose::fading, round, (antenna - own) << 32 | device);
    const auto snapshot =
        size_t(random.uniform(0) * double(measured.gains.size() / (measured.antennas * paths)));
    std::vector<complex> gains(paths);
    kernels::turn(&measured.gains[(snapshot * measured.antennas + own) * paths],
                  complex(phasor(measured.keeps_phases ? 0 : random.uniform(1))), paths,
                  gains.data());
    return gains;
}

channel_state channel_model::state(const update& update, const std::function<void()>& poll)
{
    return respond(update, d_settings.timing_jitter_s, 0, poll);
}

/// The responses `age_s` before the round starts.
channel_state channel_model::respond(const update& update,
                                     double jitter_s,
                                     double age_s,
                                     const std::function<void()>& poll)
{
    const size_t width = d_waveform.subcarriers;
    channel_state state{ update.round,
                         antennas(),
                         width,
                         d_mean_gain,
                         d_statistics,
                         {},
                         subcarrier_noise_power(d_waveform, d_settings.snr_db),
                         !d_settings.distances_m.empty(),
                         std::vector<complex>(update.devices * antennas() * width) };
    const double start = -age_s * d_waveform.stream_rate();
    buffer taps(std::max(d_waveform.fft_samples(), d_span.size()));
    complex* out = state.responses.data();
    for (size_t row = 0; row < update.devices; ++row) {
        const size_t device = update.device(row);
        const auto paths = paths_of(update.round, device, jitter_s);
        for (size_t antenna = 0; antenna < antennas(); ++antenna, out += width) {
            if (poll && (row * antennas() + antenna) % 256 == 255)
                poll();
            read_response({ fading_of(update.round, device, antenna, start, 0), paths }, taps, out);
            if (d_settings.shadowing_db > 0)
                kernels::scale(out, shadowing(update.round, device), width, out);
            if (age_s > 0)
                kernels::turn(out, complex(phasor(carrier_offset(device) * start)), width, out);
        }
    }
    return state;
}

void channel_model::read_response(const device_channel& channel, buffer& taps, complex* out)
{
    if (d_span.size() == 1) { // flat
        taps[0] = 0;
        channel.paths->add(channel.fading.gains(), 0, taps.data());
        std::fill_n(out, d_waveform.subcarriers, taps[0]);
        return;
    }
    const size_t period = d_waveform.fft_samples();
    clear(taps.data(), taps.size());
    channel.paths->add(channel.fading.gains(), d_span.first, taps.data());
    for (size_t i = period; i < taps.size(); ++i) // subcarriers can't tell taps a period apart
        taps[i % period] += taps[i];
    d_reader->read(taps.data(), out);
}

channel_state channel_model::estimate(const update& update,
                                      std::optional<channel_state> truth,
                                      const std::function<void()>& poll)
{
    const double jitter_s = d_settings.csi_sees_jitter ? d_settings.timing_jitter_s : 0;
    const bool is_true = jitter_s == d_settings.timing_jitter_s && d_settings.csi_age_s == 0;
    channel_state state = truth && is_true ? std::move(*truth)
                                           : respond(update, jitter_s, d_settings.csi_age_s, poll);
    const size_t length = state.antennas * state.subcarriers;
    for (size_t row = 0; row < update.devices; ++row)
        random_stream(d_seed, purpose::estimation, state.round, update.device(row))
            .add_gaussian(0, d_settings.csi_error, length, &state.responses[row * length]);
    return state;
}

} // namespace gr::aircomp::dsp
