// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>

namespace gr::aircomp {

/// Streams PDUs of any length, unlike the stock block, which is bound by its buffer.
///
/// Message in `burst`: a PDU of samples. Stream out: the samples, with each entry of the metadata
/// as a tag on the first, and no other tag.
class pdu_to_burst : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<pdu_to_burst>;

    static sptr make();
};

} // namespace gr::aircomp
