"""Bad settings, ends that don't match, and rounds that are cut short."""

import numpy as np
import pytest
from gnuradio import aircomp, gr
from support.estimates import updates
from support.flowgraphs import Rounds, Stream, run, sent, source_of
from support.processes import output_of


@pytest.mark.parametrize(
    ("scheme", "settings", "cause"),
    [
        ("csc-mv", {"repetitions": 0}, "repetitions"),
        ("csc-mv", {"repetitions": 65537}, "repetitions"),
        ("csc-mv", {"repetitions": 1.5}, "repetitions"),
        ("csc-mv", {"abstain_below": -1}, "abstain_below"),
        ("csc-mv", {"abstain_below": np.nan}, "abstain_below"),
        ("csc-mv", {"abstain_below": 1, "phase_draws": 2}, "needs phase_draws = 1"),
        ("csc-mv", {"phase_draws": 0}, "phase_draws"),
        ("csc-mv", {"phase_draws": 256, "votes_per_symbol": 27}, "too long"),
        ("csc-mv", {"bound": 1}, "bound"),
        ("csc-mv", {"antennas": 0}, "antennas"),
        ("csc-mv", {"antennas": 257}, "antennas"),
        ("csc-mean", {"bound": 0}, "bound"),
        ("csc-mean", {"bound": np.inf}, "bound"),
        ("csc-mean", {"soft": True}, "soft"),
        ("csc-mean", {"abstain_below": 1}, "abstain_below"),
        ("fsk-mv", {"phase_draws": 2}, "spreading"),
        ("sgma", {"repetitions": 2}, "repetitions"),
    ],
    ids=str,
)
def test_a_bad_setting_is_named(scheme, settings, cause):
    with pytest.raises(ValueError, match=cause):
        aircomp.Link(scheme, **settings)


@pytest.mark.parametrize("bad", [np.nan, -np.inf])
@pytest.mark.parametrize(
    "settings",
    [{"scheme": "csc-mean"}, {"scheme": "csc-mean", "bound": 1}, {"abstain_below": 1}],
    ids=str,
)
def test_a_value_that_is_not_finite_is_named_and_harms_no_later_round(settings, bad):
    link, values = aircomp.Link(devices=3, repetitions=5, **settings), updates(3, 9)
    expected = link(values, round=1)
    broken = values.copy()
    broken[2, 7] = bad
    with pytest.raises(ValueError, match=r"device 2 .* position 7"):
        link(broken)
    assert np.array_equal(link(values, round=1), expected)


def test_too_many_slots_are_refused():
    with pytest.raises(ValueError, match="268435456"):
        aircomp.Link(devices=1, repetitions=65536)(np.ones((1, 5000)))


def connect(mapper, detector, gain=True):
    flowgraph, rounds = gr.top_block(), Rounds(updates(1, 1, 12))
    flowgraph.connect(mapper, detector)
    flowgraph.msg_connect(rounds, "update", mapper, "update")
    flowgraph.msg_connect(detector, "aggregate", rounds, "aggregate")
    if gain:
        flowgraph.msg_connect(mapper, "gain", detector, "gain")
    return flowgraph


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"payload": "vote", "bound": None}, "payload"),
        ({"repetitions": 2}, "repetitions"),
        ({"bound": 2}, "bound"),
        ({"bound": None}, "bound"),
        ({"seed": 2}, "seed"),
    ],
    ids=str,
)
def test_ends_that_differ_are_an_error(change, cause):
    shared = {"payload": "dither", "repetitions": 4, "bound": 1}
    flowgraph = connect(aircomp.csc_mapper(**shared), aircomp.energy_detector_mv(**shared | change))
    with pytest.raises(aircomp.FlowgraphError, match=f"don't match.*{cause}"):
        run(flowgraph)


def test_dithered_values_with_no_bound_need_the_gain():
    ends = aircomp.csc_mapper(payload="dither"), aircomp.energy_detector_mv(payload="dither")
    with pytest.raises(ValueError, match='connect its "gain" port'):
        run(connect(*ends, gain=False))


@pytest.mark.parametrize(
    ("kept", "cause"),
    [([0, 2, 3], "missing"), ([1, 0, 2, 3], "missing at antenna 0"), ([0, 1, 2], "ended")],
)
def test_a_lost_antenna_is_an_error(kept, cause):
    settings = {"scheme": "fsk-mv", "antennas": 2, "votes_per_symbol": 2, "burst_symbols": 2}
    bursts = sent(updates(1, 2, 8), "ofdm_demodulator", **settings).bursts()
    stream = sum((bursts[index] for index in kept), Stream(np.zeros((0, 54))))
    flowgraph, source = gr.top_block(), source_of(stream)
    detector = aircomp.energy_detector_mv(aircomp.Waveform(burst_symbols=2))
    flowgraph.connect(source, detector)
    with pytest.raises(aircomp.FlowgraphError, match=cause):
        run(flowgraph)


def test_ctrl_c_ends_a_round_of_many_devices_under_doppler():
    """The round is one burst, and would outlast the script's time limit."""
    output = output_of("""
        import os, signal, threading
        import numpy as np
        from gnuradio import aircomp

        link = aircomp.Link(devices=50_000, doppler_hz=100, antennas=16, threads=1)
        values = np.ones((50_000, 400), np.float32)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            link(values)
        except KeyboardInterrupt:
            print("interrupted", link.round)
    """)
    assert output == "interrupted 0\n"


def test_ctrl_c_or_a_stop_ends_a_round_of_many_minutes():
    output = output_of("""
        import os, signal, threading
        import numpy as np
        from gnuradio import aircomp, gr

        values = np.ones((10, 4000))
        settings = {"repetitions": 1000, "shortcuts": False, "burst_symbols": 16, "threads": 2,
                    "antennas": 16}
        link = aircomp.Link(**settings)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            link(values)
        except KeyboardInterrupt:
            print("interrupted", link.round, link(values[:, :1]))

        flowgraph = gr.top_block()
        sensors, block = aircomp.sensors(values), aircomp.link_block(**settings)
        flowgraph.msg_connect(sensors, "update", block, "update")
        flowgraph.msg_connect(block, "aggregate", sensors, "aggregate")
        try:
            aircomp.run(flowgraph, timeout_s=0.3)
        except TimeoutError:
            print("stopped")
    """)
    assert output.splitlines() == ["interrupted 0 [1.]", "stopped"]
