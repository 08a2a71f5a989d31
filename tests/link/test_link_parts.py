"""Encoders and decoders in NumPy, rounds with participants, and links that are copied."""

import copy
import gc
import pickle
import weakref
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pytest
from gnuradio import aircomp, blocks, gr
from gnuradio.aircomp.schemes.catalogue import SCHEMES
from support import reference
from support.estimates import assert_mean, updates
from support.flowgraphs import run, streamed

TOP_K = f"{Path(__file__).parents[2]}/examples/top_k.py:scheme"
EVERY = [*SCHEMES, TOP_K]


class Phases(aircomp.Encoder):
    needs_channel = True

    def encode(self, values, round):
        return round.pack(values) * np.exp(-1j * np.angle(round.estimates))


class Real(aircomp.Decoder):
    def decode(self, received, round):
        return round.unpack(received[0]).real / round.devices / reference.RAYLEIGH_MEAN


class Pulses(aircomp.Encoder):
    """One vote a symbol, as a letter."""

    free_phases = True

    def alphabet(self):
        tones = np.sqrt(54) * np.eye(54)[[10, 40]]
        return np.concatenate([tones * 1j**turns for turns in range(4)])

    def encode(self, values, round):
        return (values < 0) + 2 * (4 * round.random(values.shape)).astype(int)


class Stronger(aircomp.Decoder):
    kind = "soft"

    def decode(self, received, round):
        plus, minus = np.sum(np.abs(received[..., [10, 40]]) ** 2, axis=0).T
        return (plus - minus) / (plus + minus)


class Smoothed(aircomp.EnergyDetector):
    def decode(self, received, round):
        last = round.memory("last", (round.size,), complex)
        last += (super().decode(received, round) - last) / 2
        return last.real


class Negated(aircomp.VoteEncoder):
    def encode(self, values, round):
        return super().encode(-values, round)


def one_round(scheme, values, active, **given):
    flowgraph, results = gr.top_block(), blocks.message_debug()
    chain = aircomp.Chain(flowgraph, scheme, devices=len(values), **given)
    sensors = aircomp.sensors(values, rounds=1, active=active)
    chain.close_loop(sensors, sensors)
    flowgraph.msg_connect(chain.receiver, "aggregate", results, "store")
    run(flowgraph)
    return aircomp.read_pdu(results.get_message(0))


@pytest.mark.parametrize("size", [1e-30, 1, 1e30])
def test_sgma_in_numpy_equals_the_compiled_one(size):
    values, own = size * updates(4, 700), aircomp.Link(aircomp.Scheme(Phases(), Real()), devices=4)
    compiled = aircomp.Link("sgma", devices=4)
    assert reference.error_db(own(values) / size, compiled(values) / size) < -100
    assert (own.airtime_s, own.energy) == pytest.approx((compiled.airtime_s, compiled.energy))


@pytest.mark.parametrize(
    ("scheme", "given"),
    [
        (TOP_K, {"keep": 0.3, "backoff_db": 6, "antennas": 2}),
        (aircomp.Scheme(Phases(), Real()), {"cell_radius_m": 30, "csi_error": 0.1}),
        (aircomp.Scheme(Pulses(), Stronger()), {"backoff_db": 2, "channel": "awgn"}),
        (aircomp.Scheme(aircomp.VoteEncoder(), Smoothed()), {"soft": True}),
        (aircomp.Scheme(Negated(), aircomp.EnergyDetector()), {"soft": True}),
        ("ecesa", {"antennas": 2}),
    ],
)
def test_the_blocks_give_the_links_rounds(scheme, given):
    values, given = updates(3, 4, 130), given | {"snr_db": None, "burst_symbols": 2}
    link = aircomp.Link(scheme, devices=4, **given)
    expected = np.array([link(each) for each in values])
    assert reference.error_db(np.array(streamed(values, scheme=scheme, **given)), expected) < -70


def test_an_alphabet_gets_the_tables():
    values, scheme = updates(5, 200), aircomp.Scheme(Pulses(), Stronger())
    quick, slow = (
        aircomp.Link(scheme, devices=5, snr_db=None, backoff_db=1, shortcuts=each)
        for each in (True, False)
    )
    assert reference.error_db(quick(values), slow(values)) < -80
    assert (quick.method, slow.method) == ("table", "samples")


def test_a_subclass_is_run_and_not_its_compiled_parent():
    values, usual = updates(3, 100), aircomp.Link(devices=3, backoff_db=None)
    negated = aircomp.Link(aircomp.Scheme(Negated(), aircomp.EnergyDetector()), devices=3)
    smoothed = aircomp.Link(aircomp.Scheme(aircomp.VoteEncoder(), Smoothed()), devices=3)
    assert np.array_equal(negated(values), usual(-values, 1))
    assert np.array_equal(smoothed(values), usual(values, 1) / 2)
    assert smoothed.method == "table"


def test_top_k_delivers_in_the_end_all_that_it_was_given():
    values = updates(1, 40)
    link = aircomp.Link(TOP_K, devices=1, channel="awgn", snr_db=None, keep=0.1)
    rounds = np.array([link(values) for _ in range(30)])
    assert np.count_nonzero(np.abs(rounds[0]) > 1e-4) == 4
    assert rounds.sum(axis=0) + link.state()["memory.owed"] == pytest.approx(
        30 * values[0], abs=1e-3
    )


def test_a_devices_random_numbers_do_not_depend_on_the_others():
    drawn = []

    class Drawing(aircomp.Encoder):
        def encode(self, values, round):
            drawn.append(np.hstack([round.random(values.shape), round.random(values.shape)]))
            return round.pack(values)

    link = aircomp.Link(aircomp.Scheme(Drawing(), Real()), devices=3)
    link(np.ones((3, 2000)), 1), link(np.ones((3, 2000)), 1, active=[0, 0, 1])
    assert np.array_equal(drawn[0][2:], drawn[1])
    assert len(np.unique(drawn[0])) > 11_900
    assert_mean(drawn[0].ravel(), 0.5)


def test_phasors_turn_by_the_random_numbers():
    drawn = []

    class Drawing(aircomp.Encoder):
        def encode(self, values, round):
            drawn.append((round.phasors if drawn else round.random)(values.shape))
            return round.pack(values)

    link = aircomp.Link(aircomp.Scheme(Drawing(), Real()), devices=3)
    link(np.ones((3, 200)), 1), link(np.ones((3, 200)), 1)
    assert drawn[1] == pytest.approx(np.exp(2j * np.pi * drawn[0].astype(float)), abs=1e-6)


@pytest.mark.parametrize("scheme", EVERY)
def test_only_the_active_devices_count(scheme):
    row = np.random.default_rng(0).choice([-1.0, 1.0], 216)
    active = np.arange(100) % 10 == 3
    values = np.where(active[:, None], row, np.nan)
    link = aircomp.Link(scheme, devices=100, snr_db=30)
    mean = np.mean([link(values, active=active) for _ in range(30)], axis=0)
    assert np.array_equal(np.sign(mean), row)
    if link.kind == "mean":
        assert np.mean(mean * row) == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("scheme", EVERY)
def test_the_blocks_leave_out_the_same_devices(scheme):
    values, active = updates(5, 120), [False, True, False, True, True]
    link = aircomp.Link(scheme, devices=5, shortcuts=False, cell_radius_m=30, burst_symbols=8)
    expected = link(values, active=active)
    metadata, aggregate = one_round(scheme, values, active, cell_radius_m=30, burst_symbols=8)
    assert (metadata["devices"], metadata["silent"]) == (3, 2)
    assert metadata["energy"] == pytest.approx(link.energy, rel=1e-4)
    assert np.mean(np.abs(aggregate - expected) > 1e-3) < 0.02


@pytest.mark.parametrize("given", [{}, {"carrier_spread_hz": 1e3}, {"channel": "awgn"}], ids=str)
def test_a_sender_keeps_its_own_channel_and_phases(given):
    values, given = updates(4, 400), given | {"devices": 4, "snr_db": None}
    silent, abstaining = aircomp.Link(**given), aircomp.Link(abstain_below=1e-20, **given)
    silent(values, active=[0, 1, 0, 1])
    abstaining(values * [[0], [1], [0], [1]])
    assert reference.error_db(silent.energies, abstaining.energies) < -90


@pytest.mark.parametrize("scheme", ["airfl-mem", TOP_K])
def test_a_silent_device_keeps_its_memory(scheme):
    link, values = aircomp.Link(scheme, devices=3), updates(3, 300)
    link(values)
    before = max(link.state().values(), key=np.size).reshape(3, -1)
    link(values, active=[1, 0, 1])
    after = max(link.state().values(), key=np.size).reshape(3, -1)
    assert [np.array_equal(*rows) for rows in zip(before, after, strict=True)] == [
        False,
        True,
        False,
    ]


def test_a_wholly_masked_row_is_a_silent_device():
    values = np.ma.masked_greater([[1.0, 2]] * 9 + [[1e6, 1e6]], 10)
    assert aircomp.Link("ideal-mean")(values).tolist() == [1, 2]


@pytest.mark.parametrize("active", [[False] * 3, [True] * 2, [0, 1, 2]], ids=str)
def test_a_wrong_mask_is_refused(active):
    with pytest.raises(ValueError, match="active"):
        aircomp.Link(devices=3)(np.ones((3, 1)), active=active)


@pytest.mark.parametrize(
    "scheme",
    ["csc-mv", "ecesa", "ideal-mean", TOP_K, aircomp.Scheme(aircomp.VoteEncoder(), Smoothed())],
)
def test_a_copy_goes_on_as_the_original_does(scheme):
    link, values = (
        aircomp.Link(scheme, devices=3, waveform=aircomp.Waveform(prefix=20)),
        updates(3, 90),
    )
    link(values)
    link.set(snr_db=5)
    copies = copy.copy(link), copy.deepcopy(link), pickle.loads(pickle.dumps(link))
    expected = link(values)
    assert all(np.array_equal(each(values), expected) for each in copies)


def test_a_link_runs_in_another_process():
    link, values = aircomp.Link(TOP_K, devices=3), updates(3, 90)
    link(values)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert np.array_equal(pool.submit(link, values).result(), link(values))


@pytest.mark.parametrize("scheme", ["airfl-mem", TOP_K])
def test_a_repeated_or_previewed_round_does_not_advance_the_memory(scheme):
    values = updates(3, 200)
    link, unbroken = (aircomp.Link(scheme, devices=3) for _ in range(2))
    link(values), link.transmit(values), link(-values, 2), link(values, 2)
    assert np.array_equal(link(values), [unbroken(values) for _ in range(3)][-1])


def test_a_link_frees_its_parts():
    link = aircomp.Link(TOP_K, devices=3)
    link(updates(3, 90))
    memory = weakref.ref(link.state()["memory.owed"])
    del link
    gc.collect()
    assert memory() is None


def scheme_with(encode=None, decode=None):
    parts = (
        (Phases, {"encode": encode} if encode else {}),
        (Real, {"decode": decode} if decode else {}),
    )
    return aircomp.Scheme(
        *(type("Own", (base,), own | {"__module__": __name__})() for base, own in parts)
    )


@pytest.mark.parametrize(
    ("scheme", "cause"),
    [
        (scheme_with(encode=lambda self, values, round: values), "shape .2, count, 54."),
        (scheme_with(encode=lambda self, values, round: round.pack(values) * np.nan), "NaN"),
        (
            scheme_with(encode=lambda self, values, round: setattr(self, "last", values)),
            "round.memory",
        ),
        (scheme_with(encode=lambda self, values, round: round.memory("m", (5,))), "a row for each"),
        (
            scheme_with(decode=lambda self, received, round: round.unpack(received[0])),
            "real numbers",
        ),
        (scheme_with(decode=lambda self, received, round: np.full(3, np.inf)), "infinity"),
        (scheme_with(decode=lambda self, received, round: round.estimates), "needs_channel"),
        (scheme_with(decode=lambda self, received, round: 1 // 0), "division"),
    ],
)
def test_a_mistake_in_a_part_is_named_by_the_link_and_by_the_blocks(scheme, cause):
    with pytest.raises((ValueError, ZeroDivisionError), match=cause):
        aircomp.Link(scheme, devices=2)(np.ones((2, 3)))
    with pytest.raises(aircomp.FlowgraphError, match=cause):
        one_round(scheme, np.ones((2, 3)), None)


def test_a_setting_may_not_take_anothers_name():
    class Clashing(Phases):
        seed: int = aircomp.setting(3, "Its own.")

    with pytest.raises(ValueError, match="another setting's name"):
        aircomp.Link(aircomp.Scheme(Clashing(), Real()))


@pytest.mark.parametrize(
    ("base", "name"), [(Phases, "momentum"), (Phases, "epsilon"), (aircomp.Optimizer, "threshold")]
)
def test_a_part_does_not_set_a_setting_of_another_kind_of_part(base, name):
    members = {"__annotations__": {name: float}, name: aircomp.setting(0.5, "Its own.")}
    part = type("Own", (base,), members | {"direction": None, "__module__": __name__})()
    given = {"scheme": aircomp.Scheme(part, Real())} if base is Phases else {"optimizer": part}
    with pytest.raises(ValueError, match=f"Own declares {name}, which is another setting's"):
        aircomp.train(rounds=1, **given)


def test_a_shared_setting_takes_the_one_value_that_a_part_was_built_with():
    class Sending(Phases):
        copies: int = aircomp.setting(2, "Of a value.")

    class Reading(Real):
        copies: int = aircomp.setting(3, "Of a value.")

    assert aircomp.Link(aircomp.Scheme(Sending(), Reading(copies=4))).settings.copies == 4
    for torn in (Sending(), Reading()), (Sending(copies=2), Reading(copies=3)):
        assert aircomp.Link(aircomp.Scheme(*torn), copies=5).settings.copies == 5
        with pytest.raises(ValueError, match="Sending has copies = 2 and Reading 3"):
            aircomp.Link(aircomp.Scheme(*torn))


def test_a_part_may_have_constants_plain_shapes_and_much_side_information():
    class Scaled(aircomp.Encoder):
        GAINS = np.array([2.0, 4.0])
        _first = 0

        def encode(self, values, round):
            round.side |= {f"number {n}": n for n in range(1000)}
            assert round.random(round.devices).shape == (round.devices,)
            return round.pack(values * self.GAINS[self._first])

    class Summing(aircomp.Decoder):
        def decode(self, received, round):
            total = round.memory("total", round.size)
            total += round.unpack(received[0]).real / round.side["number 2"]
            return total

    link = aircomp.Link(aircomp.Scheme(Scaled(), Summing()), devices=1, channel="awgn", snr_db=None)
    link([[1, 2]])
    np.testing.assert_allclose(link([[1, 2]]), [2, 4], rtol=1e-5)


@pytest.mark.parametrize(
    ("base", "members", "cause"),
    [
        (Phases, {"keep": aircomp.setting(0.1, "Share.")}, "keep needs a type"),
        (aircomp.EnergyDetector, {"soft": True}, "soft needs a type"),
        (Phases, {"free_phase": True}, "did you mean free_phases"),
        (aircomp.Optimizer, {"normalizes": True}, "did you mean normalises"),
    ],
)
def test_an_attribute_that_would_go_unused_is_named(base, members, cause):
    with pytest.raises(TypeError, match=cause):
        type("Own", (base,), members | {"__module__": __name__})


def test_a_scheme_with_a_link_of_its_own_is_told_what_to_write():
    with pytest.raises(TypeError, match=r"aircomp\.Encoder"):
        type("Old", (aircomp.VoteScheme,), {"link": None})
