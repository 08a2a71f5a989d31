// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/analog_settings.h>

namespace gr::aircomp::dsp {

/// Reads the devices' mean, or for signs their majority, off the received subcarriers.
class matched_filter
{
public:
    /// With `unbiased`, the mean is divided by the mean gain that the gain_report gives.
    matched_filter(const waveform& waveform, const analog_format& format, bool unbiased);

    size_t values_per_symbol() const { return d_width * d_format.values_per_subcarrier(); }
    std::string signature() const { return d_format.signature(); }
    std::string kind() const { return d_format.signs() ? "sign" : "mean"; }

    /// Adds `count` values from symbols of subcarriers to their sums.
    void add(const complex* subcarriers, size_t count, float* sums) const;

    /// Turns a whole round's sums into the estimate, in place. A value that no device sent is 0.
    /// Throws std::invalid_argument if one is not finite.
    void finish(const gain_report& report, size_t count, float* sums) const;

private:
    size_t d_width;
    analog_format d_format;
    bool d_unbiased;
};

} // namespace gr::aircomp::dsp
