// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/gain_report.h>
#include <gnuradio/basic_block.h>

#include <deque>

namespace gr::aircomp {

/// Keeps the messages of a block's `gain` port until their round's bursts have come.
class gain_inbox
{
public:
    static const pmt::pmt_t& port();

    /// Marks a message as the only one of its round. Those of a capture that plays in a loop, whose
    /// rounds come again, are then not joined.
    static pmt::pmt_t whole(const pmt::pmt_t& pdu);

    void note(const pmt::pmt_t& pdu);

    /// The report of a round, which must cover that many devices. Earlier ones are dropped.
    dsp::gain_report take(gr::basic_block& block, uint64_t round, size_t devices);

    void clear() { d_reports.clear(); }

private:
    std::deque<dsp::gain_report>::iterator find(uint64_t round);

    std::deque<dsp::gain_report> d_reports;
};

} // namespace gr::aircomp
