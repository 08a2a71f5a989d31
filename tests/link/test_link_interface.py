"""`Link` as a caller sees it: rounds, threads, changes and refusals."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from gnuradio import aircomp, gr
from support import reference
from support.estimates import updates
from support.flowgraphs import Rounds, run

SCHEMES = ["csc-mv", "sgma"]
PATHS = [  # each with enough values to start several threads
    ({}, 40_001),
    ({"votes_per_symbol": 9, "oversampling": 1, "channel": "flat"}, 100_001),
    ({"doppler_hz": 100, "burst_symbols": 16}, 801),
    ({"scheme": "sgma"}, 600_001),
    ({"scheme": "sgma", "channel": "eva", "backoff_db": 5, "burst_symbols": 16}, 20_001),
]


def outcome(values, **settings):
    link = aircomp.Link(devices=len(values), **settings)
    aggregate = link(values)
    return aggregate if link.energies is None else link.energies


@pytest.mark.parametrize(("settings", "size"), PATHS, ids=str)
def test_results_do_not_depend_on_the_threads(settings, size):
    values = updates(10, size)
    one, *others = (outcome(values, threads=threads, **settings) for threads in (1, 2, 5))
    assert all(np.array_equal(one, other) for other in others)


@pytest.mark.parametrize("settings", [settings for settings, _ in PATHS], ids=str)
def test_every_instruction_set_agrees_with_the_widest(simd_target, settings):
    values = updates(3, 211)
    values[:, ::5] = 0
    narrower = outcome(values, snr_db=0, **settings)
    aircomp.use_simd_target(aircomp.simd_targets()[0])
    assert reference.error_db(narrower, outcome(values, snr_db=0, **settings)) < -100


def test_an_unknown_instruction_set_is_refused():
    with pytest.raises(ValueError, match="MMX"):
        aircomp.use_simd_target("MMX")


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_round_depends_only_on_its_number_and_the_seed(scheme):
    values = updates(10, 300)
    link = aircomp.Link(scheme)
    first, second, third = link(values), link(values), link(values)
    assert link.round == 3
    assert not np.array_equal(first, second)
    assert np.array_equal(aircomp.Link(scheme)(values, round=3), third)
    assert np.array_equal(link(values, round=1), first)
    assert not np.array_equal(aircomp.Link(scheme, seed=2)(values), first)


def test_threads_may_share_a_link():
    values = updates(10, 2000)
    link = aircomp.Link()
    with ThreadPoolExecutor(4) as pool:
        shared = list(pool.map(lambda number: link(values, number), range(40)))
    assert np.array_equal(shared, [link(values, number) for number in range(40)])


@pytest.mark.parametrize(
    "spell",
    [np.ndarray.tolist, np.asfortranarray, np.int8, np.float16, lambda x: x.astype(">f4")],
)
def test_any_real_array_will_do(spell):
    values = np.round(3 * updates(3, 50))
    assert np.array_equal(outcome(spell(values)), outcome(values))


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_changed_link_equals_a_new_one(scheme):
    values = updates(10, 100)
    changes = {"snr_db": 3, "backoff_db": 6, "channel": "eva", "cell_radius_m": 40}
    link = aircomp.Link(scheme)
    link(values)
    link.set(**changes)
    assert np.array_equal(link(values), aircomp.Link(scheme, **changes)(values, 2))


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("change", [{"backoff_db": -1}, {"channel": "urban"}, {"seed": 2}], ids=str)
def test_a_refused_change_leaves_the_link_as_it_was(scheme, change):
    values = updates(10, 100)
    link, untouched = aircomp.Link(scheme), aircomp.Link(scheme)
    with pytest.raises(ValueError, match=next(iter(change))):
        link.set(**change)
    assert np.array_equal(link.transmit(values), untouched.transmit(values))
    assert np.array_equal(link(values), untouched(values))


@pytest.mark.parametrize(("bad", "word"), [(np.nan, "NaN"), (-np.inf, "infinite")])
@pytest.mark.parametrize(("settings", "size"), PATHS, ids=str)
def test_a_value_that_is_not_finite_is_located_and_the_link_goes_on(settings, size, bad, word):
    values = np.ones((10, size), np.float32)
    values[7, -1] = bad
    link = aircomp.Link(threads=2, **settings)
    with pytest.raises(ValueError, match=f"device 7 in round 1 is {word} at position {size - 1}"):
        link(values)
    assert np.array_equal(link(values[:, :99]), aircomp.Link(**settings)(values[:, :99]))


@pytest.mark.parametrize("shape", [(), (10,), (9, 5), (10, 0), (10, 2, 2)])
def test_a_wrong_shape_is_refused(shape):
    with pytest.raises(ValueError, match=r"\(10, n\)"):
        aircomp.Link()(np.ones(shape))


@pytest.mark.parametrize("value", [1j, "1", None])
def test_values_must_be_real(value):
    with pytest.raises(ValueError, match="real"):
        aircomp.Link()(np.full((10, 2), value))


@pytest.mark.parametrize(
    "setting",
    [
        {"scheme": "csc"},
        {"snr": 20},
        {"devices": 0},
        {"seed": -1},
        {"threads": 0},
        {"backoff_db": 0},
        {"backoff_db": np.nan},
        {"backoff_db": 31, "cell_radius_m": 50},
        {"cell_radius_m": 5},
        {"cell_radius_m": np.inf},
        {"energy_gain": 0, "scheme": "sgma"},
        {"fft_size": 2**40},
    ],
    ids=str,
)
def test_an_impossible_setting_is_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        aircomp.Link(**setting)


def test_the_block_is_the_link_and_takes_changes_between_rounds():
    values = updates(3, 10, 50)
    flowgraph, block, link = gr.top_block(), aircomp.link_block(), aircomp.Link()
    rounds = Rounds(values, ("aggregate", "energies"), lambda number: block.set(snr_db=-number))
    flowgraph.msg_connect(rounds, "update", block, "update")
    for port in "aggregate", "energies":
        flowgraph.msg_connect(block, port, rounds, port)
    run(flowgraph)
    for index, update in enumerate(values):
        link.set(snr_db=-1 - index)
        assert np.array_equal(rounds.values()[index], link(update))
        assert np.array_equal(rounds.values("energies")[index], link.energies.ravel())


def test_a_misspelt_setting_gets_a_suggestion():
    with pytest.raises(ValueError, match=r"^there is no setting snr; did you mean snr_db"):
        aircomp.Link(snr=3)
