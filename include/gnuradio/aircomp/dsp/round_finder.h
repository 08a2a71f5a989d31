// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/round_note.h>

#include <memory>

namespace gr::aircomp::dsp {

/// With fewer, a preamble can't tell the time.
inline constexpr int least_preamble_subcarriers = 8;

/// A round as a demodulator would have given it, with each device at unit power.
struct found_round {
    round_note note;
    std::vector<buffer> bursts; ///< their symbols

    int64_t position = 0; ///< of its first preamble in the stream
    double snr_db = 0;    ///< of all devices together, in the band
    double carrier_offset_hz = 0;
    double clock_offset_ppm = 0; ///< by how much the senders' clock is faster
};

struct lost_round {
    uint64_t round;
    std::string cause;
};

/// Finds the frames in a stream that has no tags, and gathers them into rounds. What it finds does
/// not depend on the chunks in which the stream comes.
class round_finder
{
public:
    explicit round_finder(const waveform& waveform);
    ~round_finder();

    void push(const complex* samples, size_t count);

    /// The stream has ended.
    void finish();

    /// These remove what they return.
    std::vector<found_round> take_found();
    std::vector<lost_round> take_lost();

private:
    class impl;
    std::unique_ptr<impl> d_impl;
};

} // namespace gr::aircomp::dsp
