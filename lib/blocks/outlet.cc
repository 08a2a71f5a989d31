// SPDX-License-Identifier: GPL-3.0-or-later

#include "detour.h"
#include <gnuradio/buffer.h>

#include <algorithm>
#include <cstring>

namespace gr::aircomp {

void outlet::add(std::shared_ptr<inlet> inlet)
{
    const std::lock_guard lock(d_mutex);
    if (!inlet->path().names.empty())
        d_has_detour = true;
    d_reach = std::max(d_reach, inlet->reach());
    d_inlets.push_back(std::move(inlet));
}

void outlet::note(buffer& output, const void* items, size_t count)
{
    const uint64_t first = output.nitems_written();
    std::vector<tag_t> tags;
    {
        const gr::thread::scoped_lock lock(*output.mutex());
        for (auto each = output.get_tags_lower_bound(first);
             each != output.get_tags_end() && each->first < first + count; ++each)
            if (each->second.key == burst_tag::key())
                tags.push_back(each->second);
    }
    size_t done = 0;
    const auto note_until = [&](size_t end) {
        const size_t length = std::min(d_left, end - done);
        d_left -= length;
        if (d_excerpted)
            extend_excerpt(static_cast<const dsp::complex*>(items) + done, length);
        done = end;
    };
    for (const tag_t& tag : tags) {
        note_until(tag.offset - first);
        start_burst(tag.value, output.get_sizeof_item() == sizeof(dsp::complex));
    }
    note_until(count);
    d_items_sent += count;
    d_is_between_rounds = is_between_rounds();
    d_owed = d_is_between_rounds ? d_silence.load() : 0;
}

bool outlet::is_between_rounds() const
{
    return d_has_sent_bursts && d_left == 0 && d_senders == d_header.devices &&
           d_header.index + 1 == d_header.bursts && d_header.antenna + 1 == d_header.antennas;
}

void outlet::start_burst(const pmt::pmt_t& tag, bool has_samples)
{
    d_header = burst_tag::parse(tag);
    d_senders = d_senders % d_header.devices + 1;
    d_left = d_header.length;
    d_has_sent_bursts = true;

    const auto burst = std::make_shared<sent_burst>();
    burst->tag = tag;
    if (has_samples && !d_excerpted && d_excerpted_round != d_header.round) {
        burst->has_excerpt = false;
        d_excerpted = burst;
        d_sounding = 0;
    }
    for (const auto& inlet : d_inlets)
        inlet->expect(burst);
}

/// A burst that is silent leaves the excerpt to the next.
void outlet::extend_excerpt(const dsp::complex* samples, size_t count)
{
    const size_t enough = 256 * d_header.oversampling() + 2 * d_reach;
    std::vector<dsp::complex>& excerpt = d_excerpted->excerpt;
    const dsp::complex* sound = samples;
    if (d_sounding == 0)
        sound = std::find_if(samples, samples + count, [](dsp::complex x) { return x != 0.f; });
    const size_t taken = std::min<size_t>(samples + count - sound, enough - d_sounding);
    excerpt.insert(excerpt.end(), samples, sound + taken);
    d_sounding += taken;
    d_excerpted->excerpt_ends_round = d_sounding < enough;
    if (d_sounding < enough && !is_between_rounds() && (d_sounding > 0 || d_left > 0))
        return;
    if (d_sounding > 0)
        d_excerpted_round = d_header.round;
    else
        excerpt.clear();
    std::exchange(d_excerpted, nullptr)->has_excerpt = true;
}

size_t outlet::write_silence(void* out, size_t room, size_t item_bytes)
{
    const size_t count = std::min<size_t>(room, d_owed);
    std::memset(out, 0, count * item_bytes);
    d_items_sent += count;
    d_owed -= count;
    return count;
}

bool outlet::push_harder(bool always, size_t item_bytes)
{
    constexpr size_t least_bytes = 1 << 11, most_bytes = 1 << 22;
    if (d_silence * item_bytes >= most_bytes)
        return false;
    const size_t more = std::max<size_t>(
        d_silence, dsp::divide_up(always ? least_bytes : 16 * least_bytes, item_bytes));
    d_silence += always ? more : 0;
    d_owed = more;
    return true;
}

} // namespace gr::aircomp
