// SPDX-License-Identifier: GPL-3.0-or-later

#include "kernels/kernels.h"
#include "require.h"
#include <gnuradio/aircomp/dsp/air.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <map>
#include <utility>

namespace gr::aircomp::dsp {

namespace {

constexpr std::chrono::milliseconds poll_interval(50);

/// Ends a thread's work because another thread has failed.
struct abandoned {
};

void impair(const burst& burst, const stages& at_receiver, buffer& samples)
{
    for (const stage& stage : at_receiver)
        stage.apply({ burst.round, burst.antenna, burst.start }, samples.data(), samples.size());
}

void demodulate(air::worker& worker, size_t symbols, const waveform& waveform)
{
    worker.received.resize(symbols * waveform.subcarriers);
    worker.demodulator.start_burst(symbols);
    worker.demodulator.demodulate(worker.samples.data(), worker.samples.size(),
                                  worker.received.data());
}

} // namespace

air::air(const air_settings& settings, const mapper& mapper)
    : d_settings(settings), d_mapper(mapper), d_power(settings.power),
      d_channel(settings.waveform, settings.channel, settings.devices, settings.seed),
      d_noise(settings.waveform, settings.channel.snr_db, settings.seed),
      d_stride(round_up(settings.waveform.subcarriers, kernels::row_multiple))
{
    require_within("threads", settings.threads, 1, 1024);
    // A stage at the receiver acts on the sum with its noise, which only samples can give, unless
    // it just adds to that.
    const stages& last = settings.receiver_stages;
    const bool is_pointwise =
        worker_at(0).transmitter.is_pointwise() &&
        std::all_of(last.begin(), last.end(), std::mem_fn(&stage::is_additive));
    d_preserves = settings.shortcuts && is_pointwise ? d_channel.preserves() : preserved::nothing;

    std::map<double, size_t> kinds;
    for (size_t device = 0; device < devices(); ++device) {
        const auto [kind, is_new] = kinds.try_emplace(hardware().kind_of(device), d_kinds.size());
        if (is_new)
            d_kinds.push_back(device);
        d_kind_of.push_back(kind->second);
    }
}

channel_state air::state(const update& update)
{
    d_is_abandoned = false;
    return d_channel.state(update, [&] { check_in(*d_workers[0]); });
}

channel_state air::start_round(const update& update, bool estimates)
{
    const size_t span = update.devices + update.silent;
    require(update.first_device == 0 && span == devices(),
            "the link is set to {} devices, but the update comes from devices {} to {}", devices(),
            update.first_device, long(update.first_device + span) - 1);
    d_is_abandoned = false;
    d_poll_due = std::chrono::steady_clock::now() + poll_interval;
    std::optional<channel_state> truth;
    if (is_diagonal()) {
        truth = state(update);
        const size_t width = truth->subcarriers;
        d_responses.resize(update.devices * antennas() * d_stride);
        for (size_t path = 0; path < update.devices * antennas(); ++path) {
            const size_t device = update.device(path / antennas());
            kernels::scale(&truth->responses[path * width],
                           d_power.normalising_gain(device) * d_channel.path_gain(device), width,
                           &d_responses[path * d_stride]);
        }
    }
    if (!estimates)
        return {};
    return d_channel.estimate(update, std::move(truth), [&] { check_in(*d_workers[0]); });
}

void air::start_bursts()
{
    const update& update = d_mapper.plan().update();
    if (!is_diagonal() || !d_mapper.plan()[0].free_phase)
        return;
    const size_t length = antennas() * d_stride;
    for (size_t row = 0; row < update.devices; ++row)
        if (const complex phase = d_channel.free_phase(update.device(row)); phase != complex(1))
            kernels::turn(&d_responses[row * length], phase, length, &d_responses[row * length]);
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
                    transmitter(waveform, d_mapper, d_settings.transmitter_stages, d_power),
                    channel_sum(d_channel),
                    ofdm_demodulator(waveform),
                    {},
                    {} }));
    return *d_workers[number];
}

void air::in_parallel(size_t parts, const std::function<void(worker&, size_t)>& job)
{
    // Starting a thread takes about as long as this many symbols do on the quickest path.
    const size_t symbols_per_thread = is_diagonal() ? 50'000 : 500;
    const size_t symbols =
        d_mapper.plan().update().devices * d_mapper.plan().symbols(d_mapper.plan().update().size);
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

const complex* air::carry(worker& worker, const burst& burst, bool real_only) const
{
    if (!is_diagonal()) {
        const auto send = [&](size_t row, const transmitter::sink& take) {
            worker.transmitter.send_samples(burst, row, take);
        };
        return propagate(worker, burst, d_mapper.plan().symbols(burst.values), send,
                         /* noisy = */ true);
    }
    const size_t width = d_settings.waveform.subcarriers;
    const bool is_linear = d_power.is_linear() && d_settings.transmitter_stages.empty();
    const auto path = [&](size_t row, complex* out) {
        const float drive = d_power.drive(d_mapper.plan().update().device(row));
        kernels::scale(response(row, burst.antenna), drive, width, out);
    };
    return carry_sum(worker, burst, [&](complex* sums) {
        if (is_linear && d_mapper.add_through(path, burst, real_only, sums))
            return;
        for (size_t row = burst.first_row; row < burst.first_row + burst.devices; ++row) {
            if (row % 16 == 15)
                check_in(worker);
            complex* sum = sums;
            worker.transmitter.send_symbols(burst, row, [&](const complex* symbols, size_t count) {
                for (size_t i = 0; i < count; ++i, sum += width)
                    kernels::multiply_add(symbols + i * width, response(row, burst.antenna), width,
                                          sum);
            });
        }
    });
}

const complex* air::carry_sum(worker& worker,
                              const burst& burst,
                              const std::function<void(complex*)>& add_devices) const
{
    check_in(worker);
    const size_t symbols = d_mapper.plan().symbols(burst.values);
    buffer& received = worker.received;
    if (d_settings.receiver_stages.empty()) {
        received.resize(symbols * d_settings.waveform.subcarriers);
        clear(received.data(), received.size());
    } else { // what they add to silence
        worker.samples.resize(d_settings.waveform.burst_samples(symbols));
        clear(worker.samples.data(), worker.samples.size());
        impair(burst, d_settings.receiver_stages, worker.samples);
        demodulate(worker, symbols, d_settings.waveform);
    }
    add_devices(received.data());
    d_noise.add_to_subcarriers(burst, received.size(), received.data());
    return received.data();
}

const complex* air::propagate(
    worker& worker, const burst& burst, size_t symbols, const sender& send, bool noisy) const
{
    channel_sum& sum = worker.sum;
    sum.discard(); // in case an update was refused half-way
    dsp::burst sent = burst;
    for (size_t row = burst.first_row; row < burst.first_row + burst.devices; ++row) {
        check_in(worker);
        sent.device = d_mapper.plan().update().device(row);
        sum.open(sent);
        const float gain = d_power.normalising_gain(sent.device);
        send(row, [&](const complex* samples, size_t count) { sum.push(samples, count, gain); });
        sum.close();
    }
    buffer& samples = worker.samples;
    samples.resize(d_settings.waveform.burst_samples(symbols));
    clear(samples.data(), samples.size());
    sum.drain(sum.latency(), samples.size(), samples.data());
    if (noisy) {
        d_noise.add(burst, 0, samples.size(), samples.data());
        impair(burst, d_settings.receiver_stages, samples);
    }
    demodulate(worker, symbols, d_settings.waveform);
    return worker.received.data();
}

round_cost air::cost() const
{
    const update& update = d_mapper.plan().update();
    double power = 0;
    for (size_t row = 0; row < update.devices; ++row)
        power += d_mapper.power(row) * d_power.relative_power(update.device(row));
    return { d_mapper.plan().airtime_s(), power * d_mapper.plan().transmit_s() };
}

std::vector<complex> air::samples(size_t row)
{
    require(row < d_mapper.plan().update().devices, "there is no such device");
    std::vector<complex> all;
    for (size_t index = 0; index < d_mapper.plan().bursts(); ++index) {
        const burst burst = d_mapper.plan()[index];
        if (row >= burst.first_row && row < burst.first_row + burst.devices)
            worker_at(0).transmitter.send_samples(
                burst, row, [&](const complex* samples, size_t count) {
                    all.insert(all.end(), samples, samples + count);
                });
    }
    return all;
}

} // namespace gr::aircomp::dsp
