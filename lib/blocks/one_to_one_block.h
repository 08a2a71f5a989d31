// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "burst_tag.h"
#include <gnuradio/aircomp/fallible_block.h>

#include <optional>

namespace gr::aircomp {

/// A block that makes one item of each item, on any stream. Tags stay on their items.
class one_to_one_block : public fallible_block
{
protected:
    one_to_one_block() { size_buffer(); }

    /// Takes on the settings that were changed since the last call. It is called between rounds or,
    /// until a burst has been seen, at any time.
    virtual void adopt_settings() {}

    /// Called before a burst's first item. Returns whether it changed the tag.
    virtual bool start_burst(burst_tag&) { return false; }

    /// `offset` is the first item's place in the output stream.
    virtual void
    apply(const dsp::complex* in, size_t count, dsp::complex* out, uint64_t offset) = 0;

    void reset() override { d_round.reset(); }

private:
    size_t process(const gr_vector_int& available,
                   const gr_vector_const_void_star& in,
                   void* out,
                   size_t room) final;

    std::optional<uint64_t> d_round;
};

} // namespace gr::aircomp
