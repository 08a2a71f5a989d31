// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/analog_settings.h>
#include <gnuradio/aircomp/dsp/decoder.h>

namespace gr::aircomp::dsp {

/// Reads the devices' mean, or for signs their majority, off one antenna's subcarriers.
class matched_filter final : public decoder
{
public:
    /// With `unbiased`, the mean is divided by the mean gain that the gain_report gives.
    matched_filter(const waveform& waveform, const analog_format& format, bool unbiased);

    size_t values_per_symbol() const { return d_width * d_format.values_per_subcarrier(); }
    std::string signature() const override { return d_format.signature(); }

    std::string kind() const override { return d_format.signs() ? "sign" : "mean"; }
    bool reads_real_parts_only() const override { return !d_format.signs(); }
    void start_round(const burst& first, size_t antennas, size_t threads) override;
    void add(const burst& burst, const complex* subcarriers, size_t thread) override;

    /// A value that no device sent is 0. Throws std::invalid_argument if one is not finite.
    void finish(const gain_report& report, aggregate& out) override;

private:
    size_t d_width;
    analog_format d_format;
    bool d_unbiased;
    std::vector<float> d_sums;
};

} // namespace gr::aircomp::dsp
