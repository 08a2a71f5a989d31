// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "outbox.h"
#include <gnuradio/aircomp/dsp/ofdm_modulator.h>

namespace gr::aircomp {

/// Modulates a burst's symbols into an outbox, which must have some room.
inline void write_burst(const dsp::waveform& waveform,
                        dsp::ofdm_modulator& modulator,
                        const dsp::buffer& symbols,
                        outbox& outbox)
{
    const size_t count = symbols.size() / waveform.subcarriers;
    dsp::complex* out = outbox.reserve(waveform.burst_samples(count));
    modulator.tail(modulator.modulate(symbols.data(), count, modulator.head(out)));
}

} // namespace gr::aircomp
