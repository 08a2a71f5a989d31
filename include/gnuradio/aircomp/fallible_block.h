// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>

#include <functional>
#include <set>

namespace gr::aircomp {

/// The base of all our blocks. An exception in any of the hooks below is recorded as a fault (see
/// fault.h) and ends the flowgraph, where GNU Radio would hang.
class fallible_block : virtual public gr::block
{
public:
    bool check_topology(int inputs, int outputs) final;
    bool has_msg_port(pmt::pmt_t port) final;
    bool start() final;
    bool stop() final;
    void forecast(int outputs, gr_vector_int& required) final;
    int general_work(int room,
                     gr_vector_int& available,
                     gr_vector_const_void_star& in,
                     gr_vector_void_star& out) final;

    /// Ends this block once it is idle. Its neighbours follow, and so does any loop that it is in.
    void finish();

protected:
    fallible_block();

    /// Checks the connections. What it throws leaves the flowgraph's start().
    virtual void check_wiring(int /* inputs */) {}

    /// Readies the block for a run, in its own thread.
    virtual void reset() {}

    /// Takes the place of reset() when a run goes on after the flowgraph's lock() and unlock().
    virtual void resume() {}

    /// Called whenever the block's thread ends, even after a failure.
    virtual void pause() {}

    /// Says which inputs process() must wait for; by default, one item on each.
    virtual void wait_for(gr_vector_int& /* required */) {}

    /// Does general_work() for at most one output.
    virtual size_t process(const gr_vector_int& available,
                           const gr_vector_const_void_star& in,
                           void* out,
                           size_t room);

    void add_input(const pmt::pmt_t& port, std::function<void(const pmt::pmt_t&)> handler);

    /// For check_wiring(). Messages posted before the start count as a connection.
    bool is_connected(const pmt::pmt_t& port);
    void require_connected(const pmt::pmt_t& port, const std::string& to_what);

    bool has_failed() const { return d_failed; }

    /// Sizes the output buffer, since GNU Radio's default costs most of the speed.
    void size_buffer();

    /// Whether bursts have passed through this block.
    bool d_carries_bursts = false;

    /// The tags on an input's next items, in order.
    std::vector<tag_t> tags_ahead(unsigned input, size_t count);

private:
    /// Runs an action, unless the block has failed, and turns an exception into a fault.
    void guarded(const std::function<void()>& action, bool even_after_failure = false);

    void drop_stale_messages();
    void refuse_untagged_leftovers();

    block_detail_sptr d_run; ///< GNU Radio makes a new one for each run
    bool d_ended_by_itself = false;
    long d_buffer_items = 0;
    std::vector<uint64_t> d_items_read; ///< when its thread last ended
    uint64_t d_items_written = 0;       ///< likewise
    bool d_failed = false;
    std::set<pmt::pmt_t> d_connected;
};

} // namespace gr::aircomp
