// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>

namespace gr::aircomp {

/// The inverse of pdu_to_burst.
///
/// Stream in: bursts of samples, each with a tag `length_key` on its first: the length, or our own
/// burst tag. Message out `burst`: a PDU of each, with the first sample's tags as its metadata.
/// A sample between bursts, or a tag on any other sample, is a fault.
class burst_to_pdu : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<burst_to_pdu>;

    static sptr make(const std::string& length_key = "aircomp_burst");
};

} // namespace gr::aircomp
