// SPDX-License-Identifier: GPL-3.0-or-later

#include "gain_inbox.h"
#include "dsp/require.h"
#include <gnuradio/aircomp/messages.h>

#include <algorithm>

namespace gr::aircomp {
namespace {

const pmt::pmt_t& whole_key()
{
    static const pmt::pmt_t key = pmt::intern("whole");
    return key;
}

} // namespace

const pmt::pmt_t& gain_inbox::port()
{
    static const pmt::pmt_t port = pmt::intern("gain");
    return port;
}

pmt::pmt_t gain_inbox::whole(const pmt::pmt_t& pdu)
{
    return pmt::cons(pmt::dict_add(pmt::car(pdu), whole_key(), pmt::PMT_T), pmt::cdr(pdu));
}

std::deque<dsp::gain_report>::iterator gain_inbox::find(uint64_t round)
{
    return std::find_if(d_reports.begin(), d_reports.end(),
                        [&](const auto& report) { return report.round == round; });
}

void gain_inbox::note(const pmt::pmt_t& pdu)
{
    const dsp::gain_report report = messages::read_gain(pdu);
    const bool is_whole = pmt::dict_has_key(pmt::car(pdu), whole_key());
    if (const auto known = is_whole ? d_reports.end() : find(report.round);
        known != d_reports.end())
        known->merge(report);
    else
        d_reports.push_back(report);
}

dsp::gain_report gain_inbox::take(gr::basic_block& block, uint64_t round, size_t devices)
{
    // Gains are sent before their bursts, so any not yet handled are in the queue.
    while (const pmt::pmt_t pdu = block.delete_head_nowait(port()))
        note(pdu);
    const auto found = find(round);
    const size_t covered = found == d_reports.end() ? 0 : found->devices;
    dsp::require(covered == devices,
                 "round {} holds the signals of {} devices, but gain messages came for {}", round,
                 devices, covered);
    dsp::gain_report report = std::move(*found);
    d_reports.erase(d_reports.begin(), found + 1);
    return report;
}

} // namespace gr::aircomp
