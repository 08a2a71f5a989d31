// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/burst.h>

namespace gr::aircomp::dsp {

/// How an aggregate compares with the truth that only a simulation knows, as sums over the values.
struct agreement {
    /// With `of_signs` the truth is the majority of the signs, and else the mean.
    agreement(const update& update, const float* aggregate, bool of_signs);

    /// Of signs, the wrong majorities and those that are no ties. Of means, the squared error and
    /// the squared truth. An aggregate of zeros makes the two equal.
    double error = 0, possible_error = 0;

    /// Let m be the mean of the devices' signs, or of their values over their rms. `correlation` is
    /// the sum of m times the aggregate over its rms, and `evidence` that of m squared. A sound
    /// link takes the first to the second or beyond, and chance leaves it within the second's root
    /// of 0.
    double correlation = 0, evidence = 0;
};

} // namespace gr::aircomp::dsp
