"""Starting, changing, stopping and ending flowgraphs."""

import gc
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pmt
import pytest
from gnuradio import aircomp, gr
from gnuradio.aircomp import _native
from support import reference
from support.estimates import gaussian, updates
from support.flowgraphs import (
    TIMEOUT_S,
    Loop,
    Probe,
    Rounds,
    Stream,
    run,
    sent,
    source_of,
    streamed,
    streamed_energies,
    through,
)
from support.processes import output_of

SCHEMES = ["csc-mv", "sgma"]
STARTS = 40
IMPAIRED = {"backoff_db": 4, "doppler_hz": 300, "carrier_spread_hz": 1e3, "timing_jitter_s": 1e-7}


@pytest.mark.parametrize(
    ("size", "chunks", "settings"),
    [
        (1, [1, 7, 319], IMPAIRED),
        (4097, [53, 4097], IMPAIRED | {"votes_per_symbol": 9}),
        (1_000_003, [4099], {"votes_per_symbol": 27, "oversampling": 1}),
    ],
)
@pytest.mark.parametrize(("scheme", "stream"), [("csc-mv", streamed_energies), ("sgma", streamed)])
def test_results_are_identical_from_run_to_run_and_at_any_chunk_size(
    scheme, stream, size, chunks, settings
):
    values = updates(2 if size < 10**6 else 1, 2, size)
    first = stream(values, scheme=scheme, **settings)
    assert first.shape[1] == size
    for chunk in [10**7, *chunks]:
        assert np.array_equal(stream(values, chunk, scheme=scheme, **settings), first)


class ChunkMeter(gr.sync_block):
    def __init__(self):
        super().__init__("chunk_meter", [np.complex64], [np.complex64])
        self.largest = 0

    def work(self, inputs, outputs):
        self.largest = max(self.largest, len(outputs[0]))
        return len(outputs[0])


def test_the_cap_on_chunks_really_holds():
    meter = ChunkMeter()
    through(meter, np.zeros(1000), chunk=7)
    assert meter.largest == 7


def test_bursts_go_out_index_by_index_and_say_where_they_belong():
    headers = sent(updates(2, 2, 9), burst_symbols=2).headers
    names = "round", "index", "device", "first_value", "values", "length", "start"
    assert [tuple(header[name] for name in names) for header in headers] == [
        (number, index, device, 4 * index, values, 128 + 320 * symbols, 768 * index)
        for number in (1, 2)
        for index, (values, symbols) in enumerate([(4, 2), (4, 2), (1, 1)])
        for device in (0, 1)
    ]


def test_a_burst_may_be_longer_than_any_buffer():
    values = updates(1, 1, 4000)
    votes = streamed(values, burst_symbols=2000, channel="awgn")  # 5 MB of samples
    assert np.array_equal(votes, np.sign(values[0]))


@pytest.mark.parametrize("count", [1, 7])
@pytest.mark.parametrize("scheme", [*SCHEMES, "ideal-mean"])
def test_sensors_end_the_flowgraph_after_exactly_their_rounds(scheme, count):
    flowgraph = gr.top_block()
    chain = aircomp.Chain(flowgraph, scheme, devices=3)
    source = aircomp.sensors([1, 2, 3], rounds_per_second=0, rounds=count)
    chain.close_loop(source, source)
    seen = Rounds(np.ones((count + 1, 1, 1)))
    flowgraph.msg_connect(chain.receiver, "aggregate", seen, "aggregate")
    run(flowgraph)
    waiting = seen.nmsgs(pmt.intern("aggregate"))
    assert len(seen.received["aggregate"]) + waiting == count


@pytest.mark.parametrize("scheme", SCHEMES)
def test_stopping_does_not_wait_for_the_round(scheme):
    # Minutes of work: 2 × 10¹⁰ samples.
    narrow = {"subcarriers": 2, "sweep": 2, "votes_per_symbol": 1, "oversampling": 64}
    loop = Loop(np.ones((1, 20, 400_000), np.float32), scheme=scheme, doppler_hz=10, **narrow)
    with pytest.raises(TimeoutError):
        aircomp.run(loop.flowgraph, timeout_s=0.2)
    assert not loop.rounds.received["aggregate"]


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_restart_repeats_the_run_however_the_last_one_ended(scheme):
    values = updates(3, 2, 600)
    loop = Loop(values, scheme=scheme, burst_symbols=4)
    first = loop.run().values()
    assert np.array_equal(loop.run().values(), first)

    kept, values[1, 1, -1] = values[1, 1, -1], np.nan
    with pytest.raises(aircomp.FlowgraphError, match="NaN"):
        loop.run()
    values[1, 1, -1] = kept
    assert np.array_equal(loop.run().values(), first)


def test_a_restarted_chain_keeps_its_large_buffers():
    loop = Loop(updates(1, 2, 10))
    for _ in range(2):
        loop.run()
        for block in loop.chain.blocks[:-1]:
            item_bytes = block.output_signature().sizeof_stream_item(0)
            assert block.max_output_buffer(0) * item_bytes >= 1 << 20


@pytest.mark.parametrize("scheme", [*SCHEMES, "ideal-mean"])
def test_many_starts_and_stops_leave_nothing_behind(scheme):
    loop = Loop(updates(20, 2, 300), scheme=scheme, burst_symbols=4)
    first = loop.run().values()
    for wait_s in np.random.default_rng(0).choice([0, 1e-3, 5e-3, 2e-2], STARTS):
        loop.flowgraph.start()
        time.sleep(wait_s)
        loop.flowgraph.stop()
        loop.flowgraph.wait()
    assert np.array_equal(loop.run().values(), first)


def wait_until(condition, running):
    while not (condition() or running.done()):
        time.sleep(0.002)


@pytest.mark.parametrize("in_mid_round", [False, True])
@pytest.mark.parametrize("scheme", [*SCHEMES, "ideal-mean"])
def test_lock_and_unlock_lose_nothing_or_say_so(scheme, in_mid_round):
    """On one thread, as GNU Radio's wait() can crash while another thread unlocks."""
    values, settings = updates(4, 3, 3000), {"scheme": scheme, "burst_symbols": 4}
    loop = Loop(values, ("aggregate", "go"), **settings)  # each round also waits for "go"
    flowgraph, answers = loop.flowgraph, loop.rounds.received

    def wait_for(done):
        deadline = time.monotonic() + TIMEOUT_S
        while len(answers.get("aggregate", ())) < done and not _native.fault_count():
            assert time.monotonic() < deadline, "the round neither ended nor failed"
            time.sleep(0.002)

    def relock():
        flowgraph.lock()
        flowgraph.unlock()

    flowgraph.start()
    try:
        for done in range(1, 5):
            wait_for(done)
            if not in_mid_round:
                relock()
            loop.rounds._post(pmt.intern("go"), aircomp.make_pdu([]))
            if in_mid_round and done == 1:
                time.sleep(0.002)
                relock()
    finally:
        flowgraph.stop()
        flowgraph.wait()
        faults = _native.take_faults(0)
    if faults:
        assert in_mid_round
        assert "lock" in faults[0]
    else:
        assert np.array_equal(loop.rounds.values(), streamed(values, **settings))


def test_a_block_lives_as_long_as_its_flowgraph_and_no_longer():
    def build():
        loop = Loop(updates(3, 2, 10), scheme="ideal-mean")
        return loop.flowgraph, weakref.ref(loop.rounds)

    flowgraph, rounds = build()
    gc.collect()
    run(flowgraph)
    assert len(rounds().values()) == 3
    del flowgraph
    gc.collect()
    assert rounds() is None


@pytest.mark.parametrize("port", ["csi", "gain", "model", "update", "aggregate"])
def test_an_unconnected_port_is_an_error_at_the_start(monkeypatch, port):
    connect = gr.top_block.msg_connect

    def connect_the_others(flowgraph, source, name, *sink):
        if name != port:
            connect(flowgraph, source, name, *sink)

    monkeypatch.setattr(gr.top_block, "msg_connect", connect_the_others)
    flowgraph, source = gr.top_block(), aircomp.sensors([1, 2])
    aircomp.Chain(flowgraph, "sgma", devices=2).close_loop(source, source)
    with pytest.raises((ValueError, aircomp.FlowgraphError), match=f'connect its "{port}" port'):
        run(flowgraph, timeout_s=10)


@pytest.mark.parametrize(
    ("change", "blocks"),
    [
        ({"snr_db": 0}, ["fading_mac"]),
        ({"doppler_hz": 1e3}, ["fading_mac"]),
        ({"timing_error_s": -2e-7}, ["fading_mac"]),
        ({"csi_error": 0.5}, ["fading_mac"]),
        ({"backoff_db": 1}, ["power_control"]),
        ({"smoothness": 1.5}, ["power_control", "rapp_pa"]),
        ({"saturation": 0.3}, ["power_control", "rapp_pa"]),
    ],
    ids=str,
)
def test_a_change_between_rounds_acts_on_the_next(change, blocks):
    ((name, value),) = change.items()
    values, settings = updates(2, 2, 200), {"scheme": "sgma", "backoff_db": 5}

    def before_round(number):
        for block in blocks if number == 2 else []:
            getattr(loop.block(block), f"set_{name}")(value)

    loop = Loop(values, before_round=before_round, **settings)
    expected = streamed(values, **settings)[0], streamed(values, **settings | change)[1]
    assert np.array_equal(loop.run().values(), expected)


def changed_midway(block, change, stream):
    """The block's output, where `change()` is called once half of the samples have left it."""
    half = len(stream.items) // 2
    flowgraph = gr.top_block()
    source = source_of(stream)
    gate = Gate(half)
    flowgraph.connect(source, gate, block)
    probe = Probe(flowgraph, block)
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(run, flowgraph)
        wait_until(lambda: len(probe.stream().items) == half, running)
        change()
        gate.opened.set()
        running.result()
    return probe.stream().items


class Gate(gr.sync_block):
    """Passes `count` samples, and the rest once it is opened."""

    def __init__(self, count):
        super().__init__("gate", [np.complex64], [np.complex64])
        self._count, self.opened = count, threading.Event()

    def work(self, inputs, outputs):
        left = self._count - self.nitems_read(0)
        if left == 0:
            self.opened.wait(TIMEOUT_S)
        passed = inputs[0][: left if left > 0 else None]
        outputs[0][: len(passed)] = passed
        return len(passed)


def test_the_amplifier_changes_at_once_on_an_untagged_stream():
    x, amplifier = gaussian(1000), aircomp.rapp_pa()
    y = changed_midway(amplifier, lambda: amplifier.set_smoothness(1), Stream(x))
    assert (
        reference.error_db(y, np.r_[reference.rapp(x[:500]), reference.rapp(x[500:], 1, 1)]) < -120
    )


def test_the_amplifier_changes_with_the_next_round_on_bursts():
    stream, amplifier = sent(updates(3, 2, 8), burst_symbols=2), aircomp.rapp_pa()
    y = changed_midway(amplifier, lambda: amplifier.set_saturation(0.5), stream)
    first, second, third = np.split(stream.items, 3)
    expected = np.r_[reference.rapp(first), reference.rapp(second), reference.rapp(third, 0.5)]
    assert reference.error_db(y, expected) < -120


def test_the_noise_changes_at_once_on_an_untagged_stream():
    mac = aircomp.fading_mac(channel="awgn", snr_db=None)
    y = changed_midway(mac, lambda: mac.set_snr_db(0), Stream(np.zeros(2048)))
    assert np.array_equal(y != 0, np.arange(2048) >= 1024)


def test_the_noise_changes_with_the_next_round_on_bursts():
    stream = sent(updates(3, 1, 8), burst_symbols=2)
    mac = aircomp.fading_mac(channel="awgn", snr_db=None)
    y = changed_midway(mac, lambda: mac.set_snr_db(0), stream)
    assert np.array_equal(y != stream.items, np.arange(len(y)) >= len(y) * 2 // 3)


def test_a_block_survives_a_collection_while_it_is_being_made():
    output_of("""
        import gc
        from gnuradio.aircomp import link_block, sensors

        gc.set_threshold(1)
        sensors([1]), link_block()
    """)
