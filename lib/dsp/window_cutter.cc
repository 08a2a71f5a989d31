// SPDX-License-Identifier: GPL-3.0-or-later

#include "require.h"
#include <gnuradio/aircomp/dsp/window_cutter.h>

#include <algorithm>

namespace gr::aircomp::dsp {

void window_cutter::request(uint64_t position, size_t length)
{
    require_within("a window's length", length, 1, max_burst_samples);
    d_wanted.emplace(position, length);
}

void window_cutter::jump(int64_t position)
{
    require(position >= int64_t(now()), "the radio's clock was set back by {} samples",
            int64_t(now()) - position);
    if (uint64_t(position) == now())
        return;
    d_samples.clear();
    d_first = d_scanned = position;
    if (d_search)
        d_search->detector.reset();
}

void window_cutter::push(const complex* samples, size_t count)
{
    forget_old_samples();
    d_samples.insert(d_samples.end(), samples, samples + count);
    if (d_search)
        scan();
}

void window_cutter::forget_old_samples()
{
    const size_t history = d_search ? d_search->before + 2 * d_search->detector.period() : 0;
    uint64_t keep_from = now() - std::min(history, d_samples.size());
    if (!d_wanted.empty())
        keep_from = std::clamp(d_wanted.begin()->first, d_first, keep_from);
    // Waiting until half can go keeps the copying linear, however small the pushes.
    if (2 * (keep_from - d_first) >= d_samples.size()) {
        d_samples.erase(d_samples.begin(), d_samples.begin() + (keep_from - d_first));
        d_first = keep_from;
    }
}

void window_cutter::scan()
{
    const size_t period = d_search->detector.period();
    while (d_scanned + 2 * period <= now()) {
        d_scanned += period;
        if (d_search->detector.step(&d_samples[d_scanned - d_first]) &&
            d_scanned >= d_quiet_until) {
            const uint64_t start = d_scanned - std::min(d_search->before, d_scanned - d_first);
            d_quiet_until = d_scanned + d_search->after;
            request(start, d_quiet_until - start);
        }
    }
}

std::optional<window_cutter::window> window_cutter::pop()
{
    if (d_wanted.empty())
        return {};
    const auto [position, length] = *d_wanted.begin();
    if (position + length > now())
        return {};
    d_wanted.erase(d_wanted.begin());
    return window{ position, length,
                   position >= d_first ? &d_samples[position - d_first] : nullptr };
}

} // namespace gr::aircomp::dsp
