// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/burst.h>

#include <optional>

namespace gr::aircomp::dsp {

/// Turns a round's update into symbols of `subcarriers` numbers each, of unit mean power.
/// Each kind of mapper starts a round in its own way; the update must outlive the round.
class mapper
{
public:
    virtual ~mapper() = default;

    const burst_plan& plan() const { return d_plan.value(); }

    /// Writes `symbols` symbols of a device, the first of which starts with value `first_value`.
    /// Throws std::invalid_argument if a value is not finite. Threads may share a mapper for this.
    virtual void map(size_t device, size_t first_value, size_t symbols, complex* out) const = 0;

    virtual size_t values_per_symbol() const = 0;

    /// A device's mean power over its symbols in this round.
    virtual double power(size_t device) const = 0;

    /// What the receiver must agree on, as "name=value" words.
    virtual std::string signature() const = 0;

protected:
    update d_update;
    std::optional<burst_plan> d_plan;
};

} // namespace gr::aircomp::dsp
