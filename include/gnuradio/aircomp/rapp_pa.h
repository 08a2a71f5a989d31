// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>

namespace gr::aircomp {

/// Rapp's power amplifier: y = x / (1 + (|x| / saturation)^2p)^(1 / 2p), where p is the smoothness.
///
/// Streams in and out: any samples. Tags stay on their samples. A changed setting takes effect at
/// once on an untagged stream, and with the next round on a stream of bursts.
class rapp_pa : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<rapp_pa>;

    static sptr make(double saturation = 1, double smoothness = 3);

    virtual double saturation() const = 0;
    virtual double smoothness() const = 0;
    virtual void set_saturation(double saturation) = 0;
    virtual void set_smoothness(double smoothness) = 0;
};

} // namespace gr::aircomp
