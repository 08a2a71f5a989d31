// SPDX-License-Identifier: GPL-3.0-or-later

#include "kernels/kernels.h"
#include "prefetch.h"
#include <gnuradio/aircomp/dsp/channel_sum.h>

#include <algorithm>
#include <cmath>

namespace gr::aircomp::dsp {
namespace {

/// The most that a ray may turn within a block, in radians. Fading linearly between the block's
/// ends is then wrong by at most its square over 8, which is -58 dB.
constexpr double max_turn = 0.1;

} // namespace

channel_sum::channel_sum(const channel_model& model)
    : d_model(model), d_history(model.span().size() - 1)
{
    const size_t efficient = std::max<size_t>(256, 5 * d_history);
    const size_t steady = size_t(std::min(max_turn / (2 * pi * model.doppler()), 1e9));
    for (d_size = 8; d_size < d_history + std::min(efficient, steady);)
        d_size *= 2;
    d_hop = std::min(d_size - d_history, steady);
    if (d_history > 0) {
        d_forward.emplace(d_size, fft::forward);
        d_inverse.emplace(d_size, fft::inverse);
    }
    for (buffer* work : { &d_window, &d_phasors, &d_response, &d_spectrum, &d_scratch })
        work->resize(d_size);
}

void channel_sum::open(const burst& burst)
{
    const size_t device = burst.device;
    d_channel =
        d_model.draw(burst.round, device, burst.antenna, double(burst.start) - latency(), d_hop);
    d_path_gain = d_model.path_gain(device) * d_model.shadowing(burst.round, device);
    d_phase = burst.free_phase ? d_model.free_phase(device) : 1;
    update_response();
    d_time = double(burst.start) - d_history;
    d_block = d_filled = 0;
    clear(d_window.data(), d_history);

    d_offset = d_model.carrier_offset(device);
    if (d_offset != 0) {
        const std::complex<double> turn = phasor(d_offset);
        std::complex<double> now = 1;
        for (complex& entry : d_phasors) {
            entry = complex(now);
            now *= turn;
        }
    }
}

void channel_sum::push(const complex* in, size_t count, float gain)
{
    while (count > 0) {
        const size_t taken = std::min(count, d_hop - d_filled);
        kernels::scale(in, gain * d_path_gain, taken, &d_window[d_history + d_filled]);
        in += taken;
        count -= taken;
        d_filled += taken;
        prefetch(in, std::min(count, d_hop));
        if (d_filled == d_hop)
            finish_block();
    }
}

void channel_sum::close()
{
    for (size_t blocks = divide_up(d_filled + latency(), d_hop); blocks > 0; --blocks) {
        clear(&d_window[d_history + d_filled], d_hop - d_filled);
        finish_block();
    }
}

void channel_sum::finish_block()
{
    // The offset is the sender's, so it acts before the taps.
    const complex* block = d_window.data();
    if (d_offset != 0) {
        kernels::rotate(block, d_phasors.data(), complex(phasor(d_offset * d_time)), d_size,
                        d_scratch.data());
        block = d_scratch.data();
    }
    if (d_forward) {
        (*d_forward)(block, d_spectrum.data());
        block = d_spectrum.data();
    }
    add_block(d_sums, block);
    if (d_model.doppler() > 0) {
        d_channel->fading.advance();
        update_response();
        add_block(d_end_sums, block);
    }
    std::copy_n(d_window.data() + d_hop, d_history, d_window.data());
    d_time += d_hop;
    d_filled = 0;
    ++d_block;
}

void channel_sum::update_response()
{
    complex* taps = d_forward ? d_scratch.data() : d_response.data();
    clear(taps, d_size);
    d_channel->paths->add(d_channel->fading.gains(), d_model.span().first, taps);
    if (d_phase != complex(1))
        kernels::turn(taps, d_phase, d_history + 1, taps);
    if (d_forward) {
        kernels::scale(taps, 1.0f / d_size, d_history + 1, taps);
        (*d_forward)(taps, d_response.data());
    } else {
        std::fill(d_response.begin(), d_response.end(), complex(taps[0]));
    }
}

void channel_sum::add_block(buffer& sums, const complex* spectrum)
{
    if (sums.size() < (d_block + 1) * d_size)
        sums.resize((d_block + 1) * d_size);
    kernels::multiply_add(spectrum, d_response.data(), d_size, &sums[d_block * d_size]);
}

/// Empties a block's spectrum, and returns the block's hop() samples.
const complex* channel_sum::to_samples(complex* spectrum, buffer& samples)
{
    if (d_inverse)
        (*d_inverse)(spectrum, samples.data());
    else
        std::copy_n(spectrum, d_size, samples.data());
    clear(spectrum, d_size);
    return samples.data() + d_history;
}

void channel_sum::drain(size_t first, size_t count, complex* out)
{
    const float slope = 1.0f / d_hop;
    for (size_t block = 0; block < d_block; ++block) {
        const size_t start = block * d_hop;
        const int from = int(std::clamp(first, start, start + d_hop) - start);
        const int to = int(std::clamp(first + count, start, start + d_hop) - start);
        const complex* samples = to_samples(&d_sums[block * d_size], d_spectrum);
        if (d_model.doppler() > 0) {
            const complex* ending = to_samples(&d_end_sums[block * d_size], d_scratch);
            for (int i = from; i < to; ++i)
                *out++ += samples[i] + (ending[i] - samples[i]) * (slope * i);
        } else {
            kernels::add_scaled(samples + from, 1, to - from, out);
            out += to - from;
        }
    }
    d_block = 0;
}

void channel_sum::discard()
{
    for (buffer* sums : { &d_sums, &d_end_sums })
        if (!sums->empty())
            clear(sums->data(), sums->size());
}

} // namespace gr::aircomp::dsp
