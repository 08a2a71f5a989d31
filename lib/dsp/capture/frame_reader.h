// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "preamble_search.h"

namespace gr::aircomp::dsp {

/// Takes a frame from a stream, and undoes its delay, carrier offset and clock offset.
class frame_reader
{
public:
    struct opening {
        dsp::arrival arrival;
        frame_header header;
        int64_t end;   ///< of the frame, if the clocks agree
        int64_t needs; ///< how far the stream must reach before read()
    };

    /// What a round's level symbols tell of those who send it.
    struct senders {
        double power = 0;       ///< the sum of theirs
        bool is_alone = false;  ///< whether one has nearly all of it
        double most_locked = 0; ///< the most that can be in phase, by the preamble's power
    };

    struct frame {
        std::optional<round_note> note; ///< in a round's first
        frame_reader::senders senders;  ///< likewise
        buffer burst;
        buffer response;     ///< of all senders together, on each subcarrier
        double snr = 0;      ///< of the preamble, in its band
        double offset = 0;   ///< of the carrier, in cycles a sample
        double slowness = 0; ///< by what share the frame is longer than it was sent
        int64_t end = 0;
    };

    frame_reader(const waveform& waveform, const frame_format& format, symbol_reader& reader);

    /// Gives none unless a header is there, and passes its check.
    std::optional<opening> open(const stretch& in, const arrival& guess);

    /// Gives none if a mark is not in its place, as when samples were lost.
    std::optional<frame> read(const stretch& in, const opening& opening);

private:
    /// How the symbols around a place differ from the preamble.
    struct measure {
        double place, delay, cycles;
    };

    complex* at(size_t place) { return &d_symbols[place * d_format.width]; }
    complex leakage(const stretch& in, const arrival& arrival);
    stretch retuned(const stretch& in, const arrival& arrival, size_t symbols);
    void read_opening(const stretch& in, const arrival& arrival, size_t symbols);
    void estimate_response();
    double remaining_turn();
    bool follow_marks(const stretch& in, const opening& opening);
    std::optional<measure> measure_mark(size_t place, double taken);
    void correct(size_t symbols);
    senders measure_level();

    template <typename Place>
    std::optional<std::string> decode(size_t bytes, const Place& place_of);

    const waveform d_waveform;
    const frame_format& d_format;
    symbol_reader& d_reader;
    const double d_symbol; ///< in samples
    buffer d_samples, d_spare, d_symbols, d_pilot, d_response;
    buffer d_taper;                  ///< a Hann window over half the preamble, with a sum of 1
    double d_power = 0, d_noise = 0; ///< on a subcarrier of the preamble
    std::vector<double> d_taken;     ///< by place: the delay that reading has already taken out
    std::vector<measure> d_measures; ///< the preamble's, and each mark's
    double d_drift = 0;              ///< in samples a symbol
};

} // namespace gr::aircomp::dsp
