// SPDX-License-Identifier: GPL-3.0-or-later

#include "kernels/kernels.h"
#include "require.h"
#include <gnuradio/aircomp/dsp/air.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <utility>

namespace gr::aircomp::dsp {

namespace {

constexpr std::chrono::milliseconds poll_interval(50);

/// Ends a thread's work because another thread has failed.
struct abandoned {
};

} // namespace

air::air(const link_settings& settings, const mapper& mapper, std::vector<complex> coefficients)
    : d_settings(settings), d_mapper(mapper), d_coefficients(std::move(coefficients)),
      d_power(settings.power),
      d_channel(settings.waveform, settings.channel, settings.devices, settings.seed),
      d_noise(settings.waveform, settings.channel.snr_db, settings.seed),
      d_diagonal(settings.shortcuts && d_channel.is_diagonal()),
      d_gain(float(1 / std::sqrt(d_power.nominal_power()))),
      d_stride(round_up(settings.waveform.subcarriers, kernels::row_multiple)),
      d_responses(antennas() * devices() * d_stride)
{
    require_within("threads", settings.threads, 1, 1024);
    worker_at(0);
}

void air::start_round(const update& update, bool free_phases)
{
    require(update.first_device == 0 && update.devices == devices(),
            "the link is set to {} devices, but the update comes from devices {} to {}", devices(),
            update.first_device, long(update.first_device + update.devices) - 1);
    d_round = update.round;
    d_is_abandoned = false;
    d_poll_due = std::chrono::steady_clock::now() + poll_interval;
    d_first_antenna.reset();
    if (!d_diagonal)
        return;
    for (size_t antenna = antennas(); antenna-- > 0;) {
        channel_state state = d_channel.state(d_round, antenna, [&] { check_in(*d_workers[0]); });
        for (size_t device = 0; device < devices(); ++device) {
            complex* row = &d_responses[(antenna * devices() + device) * d_stride];
            kernels::scale(&state.responses[device * state.subcarriers],
                           d_gain * d_channel.path_gain(device), state.subcarriers, row);
            if (const complex phase = free_phases ? d_channel.free_phase(device) : 1;
                phase != complex(1))
                kernels::turn(row, phase, state.subcarriers, row);
        }
        d_first_antenna = std::move(state);
    }
}

channel_state air::estimate()
{
    return d_channel.estimate(d_round, std::exchange(d_first_antenna, {}),
                              [&] { check_in(*d_workers[0]); });
}

void air::check_in(const worker& worker) const
{
    if (d_is_abandoned)
        throw abandoned();
    if (worker.number == 0 && d_settings.poll && std::chrono::steady_clock::now() > d_poll_due) {
        d_settings.poll();
        d_poll_due = std::chrono::steady_clock::now() + poll_interval;
    }
}

air::worker& air::worker_at(size_t number)
{
    const waveform& waveform = d_settings.waveform;
    while (d_workers.size() <= number)
        d_workers.push_back(std::make_unique<worker>(
            worker{ d_workers.size(),
                    transmitter(waveform, d_mapper, d_coefficients, d_power),
                    channel_sum(d_channel),
                    ofdm_demodulator(waveform),
                    {},
                    {} }));
    return *d_workers[number];
}

void air::in_parallel(size_t parts, const std::function<void(worker&, size_t)>& job)
{
    // Starting a thread takes about as long as this many symbols do on the quickest path.
    const size_t symbols_per_thread = d_diagonal ? 50'000 : 500;
    const size_t symbols = devices() * d_mapper.plan().symbols(d_mapper.plan()[0].size);
    const size_t count = std::min({ threads(), parts, divide_up(symbols, symbols_per_thread) });
    worker_at(count - 1);

    std::atomic<size_t> next = 0;
    const auto guarded = [&](const auto& work) {
        try {
            work();
        } catch (const abandoned&) {
        } catch (...) {
            d_is_abandoned = true;
            throw;
        }
    };
    const auto take_parts = [&](worker& worker) {
        for (size_t part = next++; part < parts; part = next++) {
            job(worker, part);
            check_in(worker);
        }
    };
    std::vector<std::future<void>> others;
    for (size_t number = 1; number < count; ++number)
        others.push_back(std::async(
            std::launch::async, [&, number] { guarded([&] { take_parts(*d_workers[number]); }); }));
    guarded([&] {
        take_parts(*d_workers[0]);
        for (auto& other : others)
            while (other.wait_for(poll_interval) != std::future_status::ready)
                check_in(*d_workers[0]);
    });
    for (auto& other : others)
        other.get();
}

const complex* air::carry(worker& worker, const burst& burst) const
{
    if (!d_diagonal) {
        const auto send = [&](size_t device, const transmitter::sink& take) {
            worker.transmitter.send_samples(burst, device, take);
        };
        return propagate(worker, burst, d_mapper.plan().symbols(burst.values), send,
                         /* noisy = */ true);
    }
    const size_t width = d_settings.waveform.subcarriers;
    return carry(worker, burst, [&](complex* sums) {
        for (size_t device = burst.device; device < burst.device + burst.devices; ++device) {
            if (device % 16 == 15)
                check_in(worker);
            complex* sum = sums;
            worker.transmitter.send_symbols(
                burst, device, [&](const complex* symbols, size_t count) {
                    for (size_t i = 0; i < count; ++i, sum += width)
                        kernels::multiply_add(symbols + i * width, response(device, burst.antenna),
                                              width, sum);
                });
        }
    });
}

const complex* air::carry(worker& worker,
                          const burst& burst,
                          const std::function<void(complex*)>& add_devices) const
{
    buffer& received = worker.received;
    received.resize(d_mapper.plan().symbols(burst.values) * d_settings.waveform.subcarriers);
    clear(received.data(), received.size());
    add_devices(received.data());
    d_noise.add_to_subcarriers(burst, received.size(), received.data());
    return received.data();
}

const complex* air::propagate(
    worker& worker, const burst& burst, size_t symbols, const sender& send, bool noisy) const
{
    channel_sum& sum = worker.sum;
    sum.discard(); // in case an update was refused half-way
    for (dsp::burst sent = burst; sent.device < burst.device + burst.devices; ++sent.device) {
        check_in(worker);
        sum.open(sent);
        send(sent.device,
             [&](const complex* samples, size_t count) { sum.push(samples, count, d_gain); });
        sum.close();
    }
    buffer& samples = worker.samples;
    samples.resize(d_settings.waveform.burst_samples(symbols));
    clear(samples.data(), samples.size());
    sum.drain(sum.latency(), samples.size(), samples.data());
    if (noisy)
        d_noise.add(burst, 0, samples.size(), samples.data());

    worker.received.resize(symbols * d_settings.waveform.subcarriers);
    worker.demodulator.start_burst(symbols);
    worker.demodulator.demodulate(samples.data(), samples.size(), worker.received.data());
    return worker.received.data();
}

round_cost air::cost() const
{
    double power = 0;
    for (size_t device = 0; device < devices(); ++device)
        power += d_mapper.power(device) * d_power.relative_power(device);
    return { d_mapper.plan().airtime_s(), power * d_mapper.plan().transmit_s() };
}

std::vector<complex> air::samples(size_t device)
{
    require(device < devices(), "there is no device {} among {}", device, devices());
    std::vector<complex> all;
    for (size_t index = 0; index < d_mapper.plan().bursts(); ++index) {
        const burst burst = d_mapper.plan()[index];
        if (device >= burst.device && device < burst.device + burst.devices)
            worker_at(0).transmitter.send_samples(
                burst, device, [&](const complex* samples, size_t count) {
                    all.insert(all.end(), samples, samples + count);
                });
    }
    return all;
}

} // namespace gr::aircomp::dsp
