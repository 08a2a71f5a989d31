// SPDX-License-Identifier: GPL-3.0-or-later

#include <gnuradio/aircomp/dsp/vote_decoder.h>

namespace gr::aircomp::dsp {

vote_decoder::vote_decoder(const waveform& waveform, const vote_settings& settings, bool soft)
    : d_detector(waveform, settings, soft), d_width(waveform.subcarriers)
{
    if (!settings.coefficients.empty())
        d_despreaders.push_back(
            { { d_width, settings.coefficients, fdss_shaper::mode::match }, {} });
}

void vote_decoder::start_round(const burst& first, size_t antennas, size_t threads)
{
    d_round = first.round;
    d_antennas = antennas;
    d_detector.start_round(first.size);
    while (!d_despreaders.empty() && d_despreaders.size() < threads)
        d_despreaders.push_back(d_despreaders.front());
}

void vote_decoder::add(const burst& burst, const complex* subcarriers, size_t thread)
{
    if (!d_despreaders.empty()) {
        auto& [shaper, bins] = d_despreaders[thread];
        const size_t symbols = divide_up(burst.values, d_detector.slots_per_symbol());
        bins.resize(symbols * d_width);
        shaper.apply(subcarriers, symbols, bins.data());
        subcarriers = bins.data();
    }
    d_detector.add(subcarriers, burst.first_value, burst.values);
}

void vote_decoder::finish(const gain_report& report, aggregate& out)
{
    d_detector.finish(d_round, d_antennas, report.scale, out);
}

} // namespace gr::aircomp::dsp
