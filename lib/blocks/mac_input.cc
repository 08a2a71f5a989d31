// SPDX-License-Identifier: GPL-3.0-or-later

#include "mac_input.h"
#include "dsp/require.h"

namespace gr::aircomp {

void mac_input::use(const std::shared_ptr<const dsp::channel_model>& model)
{
    if (model == d_model)
        return;
    d_sums = std::vector(model->antennas(), dsp::channel_sum(*model));
    d_model = model;
    d_open = false;
}

void mac_input::gather(const dsp::complex* samples)
{
    while (!is_complete() && d_reader.ready()) {
        if (!d_open)
            start_burst();
        const bool plain = d_reader.is_plain();
        const burst_reader::piece piece =
            d_reader.take(plain ? d_sums[0].hop() - d_length : SIZE_MAX);
        for (const tag_t& tag : piece.tags)
            note(tag, plain ? d_length + d_model->latency() : piece.position);
        for (dsp::channel_sum& sum : d_sums)
            sum.push(samples + piece.first, piece.count, d_gain);
        d_length = plain ? d_length + piece.count : d_reader.header().length;
        if (piece.ends)
            close_sums();
    }
}

void mac_input::start_burst()
{
    d_open = true;
    if (d_reader.is_plain()) {
        dsp::require(d_sums.size() == 1, "several antennas need bursts, which can take turns");
        dsp::burst endless;
        endless.device = d_number;
        endless.start = d_reader.position();
        return d_sums[0].open(endless);
    }
    dsp::burst burst = d_bursts.emplace_back(d_reader.header());
    for (burst.antenna = 0; burst.antenna < d_sums.size(); ++burst.antenna)
        d_sums[burst.antenna].open(burst);
}

void mac_input::close_sums()
{
    for (dsp::channel_sum& sum : d_sums)
        sum.close();
    d_open = false;
}

void mac_input::note(tag_t tag, uint64_t position)
{
    if (tag.key == nominal_power_key()) {
        const double power = pmt::is_real(tag.value) ? pmt::to_double(tag.value) : NAN;
        dsp::require_within("the nominal_power tag", power, 1e-30, 1e30);
        d_gain = float(1 / std::sqrt(power));
    } else {
        tag.offset = position;
        d_tags.push_back(std::move(tag));
    }
}

bool mac_input::is_complete() const
{
    if (is_empty())
        return false;
    if (d_bursts.empty())
        return d_closed || d_length == d_sums[0].hop();
    return !d_open && d_bursts.size() == d_bursts.front().devices;
}

void mac_input::close()
{
    close_sums();
    d_closed = true;
}

void mac_input::drain(size_t count, dsp::complex* out)
{
    for (size_t antenna = 0; antenna < d_sums.size(); ++antenna)
        d_sums[antenna].drain(d_bursts.empty() ? 0 : d_model->latency(), count,
                              out + antenna * count);
    d_length = 0;
    d_bursts.clear();
    d_tags.clear();
}

} // namespace gr::aircomp
