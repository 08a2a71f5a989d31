// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/stage.h>
#include <gnuradio/block.h>

namespace gr::aircomp {

/// Passes samples through amplifiers or impairments, one after another.
///
/// Stream in and out: samples. Each burst goes through whole, and tags stay on their items. An
/// untagged stream needs stages that are pointwise. New stages take effect with the next round, or
/// at once on an untagged stream.
class stage_chain : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<stage_chain>;

    /// `at_receiver` makes a burst's antenna its radio, and not its device.
    static sptr make(const std::string& name, const dsp::stages& stages, bool at_receiver);

    virtual void set_stages(const dsp::stages& stages) = 0;
};

} // namespace gr::aircomp
