// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/gain_report.h>
#include <gnuradio/aircomp/dsp/waveform.h>

namespace gr::aircomp::dsp {

/// How values ride on subcarriers. The mapper and the matched filter must agree on it.
struct analog_format {
    /// value: one real value a subcarrier; sign: two signs a subcarrier, as QPSK.
    std::string payload = "value";

    /// Flips signs by a sequence that all devices share, so that runs of equal values make no
    /// peaks.
    bool scramble = false;

    uint64_t seed = 1;

    /// Returns itself, or throws std::invalid_argument.
    const analog_format& checked() const;

    bool signs() const { return payload == "sign"; }
    size_t values_per_subcarrier() const { return signs() ? 2 : 1; }
    std::string signature() const;
};

/// What the devices do before they send. The defaults are SGMA's.
struct analog_settings : analog_format {
    /// none; phase: cancel each subcarrier's phase; inversion: divide by its gain where the power
    /// gain reaches `threshold`, and stay silent on it elsewhere.
    std::string precorrection = "phase";
    double threshold = 0.2;

    /// Adds the values that a device did not send to its next update, once.
    bool error_memory = false;

    /// With error_memory, keeps them until they are sent, and has the sum divided by all devices.
    bool long_memory = false;

    /// The devices take turns, each with noise of its own.
    bool orthogonal = false;

    /// E, the power gain common to all devices. By default it makes each round's mean power 1.
    std::optional<double> energy_gain;
};

} // namespace gr::aircomp::dsp
