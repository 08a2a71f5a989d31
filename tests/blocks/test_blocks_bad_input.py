"""Every block, given damaged bursts and messages: a clear error, and never a wrong aggregate."""

from dataclasses import replace
from functools import cache

import numpy as np
import pmt
import pytest
from gnuradio import aircomp, blocks, gr
from support.estimates import updates
from support.flowgraphs import BURST, Loop, Stream, run, sent, source_of, through

WAVEFORM = aircomp.Waveform(burst_symbols=2)
SIZES = {"csc-mv": 12, "sgma": 324}  # three bursts
ENTRIES = [*(("csc-mv", place) for place in range(8)), *(("sgma", place) for place in range(3))]


def after_mapper(scheme, waveform=WAVEFORM):
    modulator, mac = aircomp.ofdm_modulator(waveform), aircomp.fading_mac(waveform)
    if scheme == "sgma":
        return [modulator, mac, aircomp.matched_filter_aggregator(waveform)]
    return [
        *(aircomp.fdss_shaper(waveform), modulator),
        *(aircomp.power_control(scheme=None), aircomp.rapp_pa(), mac),
        *(aircomp.ofdm_demodulator(waveform), aircomp.fdss_shaper(waveform, "match")),
        aircomp.energy_detector_mv(waveform),
    ]


@cache
def entering(scheme, place):
    """One round of two devices, as it enters a block of `after_mapper`."""
    mapper = "analog_mapper" if scheme == "sgma" else "csc_mapper"
    mapped = sent(updates(1, 2, SIZES[scheme]), mapper, scheme=scheme, waveform=WAVEFORM)
    return through(after_mapper(scheme)[:place], mapped) if place else mapped


class Reception:
    """A stream played into blocks that end in a receiver."""

    def __init__(self, chain, stream, devices=2):
        self.flowgraph, self.store = gr.top_block(), blocks.message_debug()
        self.flowgraph.connect(source_of(stream), *chain)
        self.flowgraph.msg_connect(chain[-1], "aggregate", self.store, "store")
        if chain[-1].name() == "matched_filter_aggregator":
            gain = aircomp.make_pdu(
                [devices] * 54, round=1, devices=devices, scale=1.0, mean_gain=1.0
            )
            chain[-1]._post(pmt.intern("gain"), gain)

    def aggregates(self):
        return self.store.num_messages() + self.store.nmsgs(pmt.intern("store"))

    def assert_fails(self, cause):
        with pytest.raises(aircomp.FlowgraphError, match=cause):
            run(self.flowgraph)
        assert self.aggregates() == 0


def joined(bursts):
    return sum(bursts[1:], bursts[0])


def poisoned(value):
    def damage(bursts):
        items = bursts[1].items.copy()
        items.flat[items.size // 2 - 40] = value
        return joined([bursts[0], replace(bursts[1], items=items), *bursts[2:]])

    return damage


def retagged(change):
    def damage(bursts):
        tags = [(0, BURST, change(bursts[1].headers[0]))]
        return joined([bursts[0], replace(bursts[1], tags=tags), *bursts[2:]])

    return damage


def shortened(burst, items=1):
    return replace(burst, items=burst.items[:-items])


DAMAGES = {
    "nan": (poisoned(np.nan), "NaN or infinity"),
    "infinity": (poisoned(np.inf), "NaN or infinity"),
    "cut short": (lambda b: joined([shortened(b[0]), *b[1:]]), "cut short"),
    "cut at the end": (
        lambda b: joined([*b[:-1], shortened(b[-1], len(b[-1].items) // 2)]),
        "cut short|ended",
    ),
    "last missing": (lambda b: joined(b[:-1]), "missing|ended"),
    "first missing": (lambda b: joined(b[1:]), "missing|differ|twice"),
    "repeated": (lambda b: joined([b[0], *b]), "missing|twice"),
    "gap": (lambda b: joined([b[0], Stream(b[0].items[:1]), *b[1:]]), "no burst tag"),
    "late start": (lambda b: joined([Stream(b[0].items), *b]), "untagged|no burst tags"),
    "no tags": (lambda b: Stream(joined(b).items), "no burst tags"),
    "no dictionary": (retagged(lambda header: 7), "dictionary"),
    "no entries": (retagged(lambda header: {"round": 1}), "lacks"),
    "text for a number": (retagged(lambda header: header | {"index": "one"}), "index"),
    "negative": (retagged(lambda header: header | {"device": -1}), "device"),
    "empty": (retagged(lambda header: header | {"length": 0}), "length"),
    "endless": (retagged(lambda header: header | {"length": 2**30}), "length"),
    "other round": (retagged(lambda header: header | {"round": 2}), "round"),
    "no bursts": (retagged(lambda header: header | {"bursts": 0}), "index"),
    "other size": (retagged(lambda header: header | {"size": 999}), "values"),
    "values outside": (retagged(lambda header: header | {"first_value": 999}), "first_value"),
    "too few values": (lambda b: joined(b).with_headers(values=1), "values"),
    "other waveform": (lambda b: joined(b).with_headers(waveform="x=1"), "don't match"),
}


@pytest.mark.parametrize(("scheme", "place"), ENTRIES)
def test_an_undamaged_round_gives_one_aggregate_and_no_input_gives_none(scheme, place):
    stream = entering(scheme, place)
    for played, expected in (stream, 1), (Stream(stream.items[:0]), 0):
        reception = Reception(after_mapper(scheme)[place:], played)
        run(reception.flowgraph)
        assert reception.aggregates() == expected


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize(("scheme", "place"), ENTRIES)
def test_a_damaged_round_ends_the_run_with_its_cause(scheme, place, damage):
    spoil, cause = DAMAGES[damage]
    stream = spoil(entering(scheme, place).bursts())
    Reception(after_mapper(scheme)[place:], stream).assert_fails(cause)


@pytest.mark.parametrize(
    "other",
    [
        {"sample_rate": 10e6},
        {"fft_size": 60},
        {"oversampling": 2},
        {"prefix": 12},
        {"padding": 8},
        {"votes_per_symbol": 1},
        {"guard": 10},
        {"sweep": 40},
    ],
    ids=str,
)
def test_a_receiver_with_another_waveform_names_the_setting(other):
    receiver = after_mapper("csc-mv", aircomp.Waveform(**other))[5:]
    Reception(receiver, entering("csc-mv", 5)).assert_fails(f"don't match.*{next(iter(other))}")


@pytest.mark.parametrize(
    ("left_out", "cause"), [(0, "not shaped"), (4, "Fading MAC is missing"), (6, "no FDSS Shaper")]
)
def test_a_missing_block_is_noticed(left_out, cause):
    chain = after_mapper("csc-mv")
    del chain[left_out]
    Reception(chain, entering("csc-mv", 0)).assert_fails(cause)


def test_the_other_schemes_receiver_is_refused():
    Reception(after_mapper("sgma")[2:], entering("csc-mv", 5)).assert_fails("payload")


def test_a_gain_for_other_devices_is_refused():
    Reception(after_mapper("sgma"), entering("sgma", 0), devices=3).assert_fails("2 devices.*3")


@pytest.mark.parametrize(
    ("others", "cause"),
    [
        (lambda stream: [stream], "sends twice"),
        (lambda stream: [Stream(stream.items)], "untagged"),
        (lambda stream: [stream.with_headers(device=10, devices=1)], "set to 10 devices"),
    ],
)
def test_inputs_that_cannot_be_added_are_refused(others, cause):
    stream = entering("csc-mv", 4)
    with pytest.raises(aircomp.FlowgraphError, match=cause):
        through(aircomp.fading_mac(), stream, *others(stream))


@pytest.mark.parametrize("power", [0.0, -1.0, np.nan, "high"])
def test_a_bad_nominal_power_is_refused(power):
    with pytest.raises(aircomp.FlowgraphError, match="nominal_power"):
        through(aircomp.fading_mac(), Stream(np.ones(10), [(0, "nominal_power", power)]))


NO_PDUS = [
    (pmt.PMT_NIL, "PDU"),
    (pmt.intern("go"), "PDU"),
    (pmt.cons(pmt.from_long(1), pmt.init_f32vector(1, [1])), "dictionary|PDU"),
    (aircomp.make_pdu([1, 2]), "round"),
]
BAD_UPDATES = [
    (pmt.cons(pmt.to_pmt({"round": 1, "devices": 2}), pmt.init_u8vector(2, [1, 1])), "floats"),
    (aircomp.make_pdu([], round=1, devices=2), "wrong length"),
    (aircomp.make_pdu([1, 2, 3], round=1, devices=2), "wrong length"),
    (aircomp.make_pdu([1, 2], round=1, devices=0), "devices"),
    (aircomp.make_pdu([1, 2], round=-1, devices=2), "round"),
    (aircomp.update_pdu(np.ones((3, 4))), "devices"),
    (aircomp.update_pdu([[1, 1], [1, np.nan]]), "device 1 in round 1 is NaN"),
    (aircomp.update_pdu([[1, 1], [np.inf, 1]]), "infinite at position"),
]


def fails_on(message, scheme, block, port, cause):
    loop = Loop(updates(2, 2, 4), scheme=scheme)
    getattr(loop.chain, block)._post(pmt.intern(port), message)
    with pytest.raises(aircomp.FlowgraphError, match=cause):
        loop.run()
    assert not loop.rounds.received["aggregate"]


@pytest.mark.parametrize(("message", "cause"), NO_PDUS + BAD_UPDATES)
@pytest.mark.parametrize("scheme", ["csc-mv", "sgma", "ideal-mean"])
def test_a_bad_update_ends_the_run(scheme, message, cause):
    fails_on(message, scheme, "mapper", "update", cause)


@pytest.mark.parametrize(("message", "cause"), NO_PDUS)
@pytest.mark.parametrize(
    ("block", "port"), [("mapper", "csi"), ("mac", "model"), ("receiver", "gain")]
)
def test_a_bad_side_message_ends_the_run(block, port, message, cause):
    fails_on(message, "sgma", block, port, cause)


def csi_pdu(responses, **changes):
    metadata = {"round": 1, "subcarriers": 54, "mean_gain": 1.0} | changes
    return pmt.cons(pmt.to_pmt(metadata), pmt.init_c32vector(len(responses), responses))


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (csi_pdu([np.nan] * 108), "NaN"),
        (csi_pdu([1] * 54), "covers 1 devices"),
        (csi_pdu([]), "covers 0 devices"),
        (csi_pdu([1] * 108, subcarriers=12), "12 subcarriers"),
        (csi_pdu([1] * 108, round=5), "no csi came for round 1"),
        (csi_pdu([1] * 108, mean_gain=-1.0), "mean_gain"),
    ],
)
def test_bad_channel_estimates_end_the_run(message, cause):
    fails_on(message, "sgma", "mapper", "csi", cause)
