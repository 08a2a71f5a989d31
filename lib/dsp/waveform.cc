// SPDX-License-Identifier: GPL-3.0-or-later

#include "require.h"
#include <gnuradio/aircomp/dsp/waveform.h>

namespace gr::aircomp::dsp {

const waveform& waveform::checked() const
{
    require_within("sample_rate", sample_rate, 1, 1e12);
    require_within("fft_size", fft_size, 1, 32768);
    require_within("oversampling", oversampling, 1, 64);
    require_within("subcarriers (at most fft_size)", subcarriers, 1, fft_size);
    require_within("prefix (at most fft_size)", prefix, 0, fft_size);
    require_within("ramp (at most prefix)", ramp, 0, prefix);
    require_within("advance (at most prefix - ramp)", advance, 0, prefix - ramp);
    require_within("padding (at least ramp)", padding, ramp, 65536);
    require_within("burst_symbols", burst_symbols, 1,
                   (max_burst_samples - burst_samples(0)) / symbol_samples());
    return *this;
}

std::string waveform::signature() const
{
    return fmt::format("sample_rate={} fft_size={} subcarriers={} oversampling={} prefix={} "
                       "ramp={} padding={}",
                       sample_rate, fft_size, subcarriers, oversampling, prefix, ramp, padding);
}

vote_layout::vote_layout(const waveform& waveform) : bins(waveform.checked().subcarriers)
{
    require_within("votes_per_symbol (each takes two of the subcarriers)",
                   waveform.votes_per_symbol, 1, bins / 2);
    votes = waveform.votes_per_symbol;

    const int widest = int(bins / (2 * votes)) - 1;
    require_within("guard (to fit votes_per_symbol into the subcarriers)",
                   waveform.guard.value_or(widest), 0, widest);
    guard = waveform.guard.value_or(widest);

    require_within("lead (at most guard)", waveform.lead.value_or(0), 0, guard);
    lead = waveform.lead.value_or(guard / 4);
}

} // namespace gr::aircomp::dsp
