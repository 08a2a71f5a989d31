// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/air.h>
#include <gnuradio/aircomp/dsp/decoder.h>
#include <gnuradio/aircomp/dsp/round_finder.h>

/// A whole round to samples and back, without a flowgraph.
namespace gr::aircomp::dsp {

struct sent_round {
    round_note note;
    std::vector<complex> samples;
};

/// What one row's amplifier puts out in a round: frames, or else the bare bursts. The mapper must
/// be the air's.
sent_round send_round(air& air, mapper& mapper, const update& update, size_t row, bool in_frames);

/// The round in bare bursts that start with the first sample. Throws std::invalid_argument if there
/// are too few samples.
found_round read_bare_round(const waveform& waveform,
                            const mapper& sender,
                            const round_note& note,
                            const complex* samples,
                            size_t count);

/// Throws std::invalid_argument unless the round came from a mapper like `sender`.
void decode_round(const waveform& waveform,
                  const mapper& sender,
                  decoder& decoder,
                  const found_round& round,
                  aggregate& out);

} // namespace gr::aircomp::dsp
