// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/decoder.h>
#include <gnuradio/aircomp/dsp/energy_detector.h>
#include <gnuradio/aircomp/dsp/fdss_shaper.h>

namespace gr::aircomp::dsp {

/// The energy detector, behind the shaper that matches the votes' spreading.
class vote_decoder final : public decoder
{
public:
    /// See energy_detector for `soft`.
    vote_decoder(const waveform& waveform, const vote_settings& settings, bool soft);

    std::string kind() const override { return d_detector.kind(); }
    std::string signature() const override { return d_detector.signature(); }
    void start_round(const burst& first, size_t antennas, size_t threads) override;
    void add(const burst& burst, const complex* subcarriers, size_t thread) override;
    void finish(const gain_report& report, aggregate& out) override;

private:
    struct despreader {
        fdss_shaper shaper;
        buffer bins;
    };

    energy_detector d_detector;
    size_t d_width;
    std::vector<despreader> d_despreaders; ///< one for each thread, if votes are spread
    uint64_t d_round = 0;
    size_t d_antennas = 1;
};

} // namespace gr::aircomp::dsp
