"""Statistics of sensor readings, against NumPy's of the same readings."""

from contextlib import suppress

import numpy as np
import pmt
import pytest
from gnuradio import aircomp, blocks, gr
from gnuradio.aircomp.sensing.survey import Tally
from gnuradio.aircomp.sensing.survey_answers import Answers
from hypothesis import given
from hypothesis import strategies as st
from support.flowgraphs import run

EDGES = np.arange(-10, 41, 5)


def assert_right(result, readings):
    assert np.array_equal(result.histogram, np.histogram(readings, EDGES)[0])
    assert abs(result.median - np.median(readings)) <= 2.5 + 1e-9
    assert abs(result.maximum - np.max(readings)) <= 2.5 + 1e-9
    assert (
        abs(result.mean - np.mean(readings))
        <= 5 * result.standard_error * 50 / len(readings) + 1e-4
    )
    for edge in EDGES:
        count = np.sum(np.array(readings) >= edge)
        assert result.count(edge) == count
        assert result.alarm(edge, at_least=count)
        assert not result.alarm(edge, at_least=count + 1)


@given(
    st.lists(st.integers(-100, 400).map(lambda tenths: tenths / 10), min_size=1, max_size=12),
    st.sampled_from(["csc-mean", "sgma", "fdm", "ideal-mean"]),
    st.integers(0, 1000),
)
def test_the_defaults_give_right_answers(readings, scheme, seed):
    link = aircomp.Link(scheme, devices=len(readings), seed=seed)
    assert_right(aircomp.survey(link, readings, EDGES), readings)


@pytest.mark.parametrize(
    "settings",
    [
        {"snr_db": -10},
        {"channel": "flat"},
        {"cell_radius_m": 40},
        {"scheme": "baa"},
    ],
    ids=str,
)
def test_other_fair_links_give_right_answers(settings):
    readings = [-10, 3, 4.9, 5, 17, 18, 22, 40]
    link = aircomp.Link(**{"scheme": "csc-mean", "devices": 8} | settings)
    assert_right(aircomp.survey(link, readings, EDGES), readings)


def test_hot_sensors_at_the_rim_of_a_cell_all_count():
    link = aircomp.Link("csc-mean", devices=50, cell_radius_m=50, seed=2)
    assert aircomp.survey(link, [20] * 38 + [35] * 12, edges=[10, 30, 40]).count(30) == 12


@pytest.mark.parametrize("scheme", ["csc-mean", "sgma", "baa", "ecesa", "fdm"])
@pytest.mark.parametrize(
    "settings",
    [
        {"cell_radius_m": 60, "backoff_db": 3.3},
        {"distances_m": [10, 10, 11, 12, 13, 14], "compensation_exponent": 0},
        {"fading": "static"},
        {"backoff_db": 1},
    ],
    ids=str,
)
def test_unequal_or_compressed_sensors_are_counted_exactly(scheme, settings):
    readings = np.linspace(-10, 40, 6)  # the weakest are the hottest
    for seed in range(4):
        link = aircomp.Link(scheme, devices=6, seed=seed, **settings)
        assert_right(aircomp.survey(link, readings, EDGES), readings)


@pytest.mark.parametrize(
    "settings",
    [{}, {"cell_radius_m": 55}, {"fading": "static"}, {"scheme": "sgma", "backoff_db": 1}],
    ids=str,
)
def test_sensors_in_groups_are_counted_exactly(settings):
    for sensors in (13,) if "fading" in settings else (13, 30):
        readings = np.random.default_rng(sensors).uniform(-10, 40, sensors)
        readings[:2] = -10, 40
        link = aircomp.Link(**{"scheme": "csc-mean", "devices": sensors} | settings)
        assert_right(aircomp.survey(link, readings, EDGES), readings)


def test_fifty_sensors_take_a_few_hundred_rounds():
    readings = np.linspace(17, 33, 50)
    result = aircomp.survey(aircomp.Link("csc-mean", devices=50), readings, EDGES)
    assert_right(result, readings)
    assert result.rounds < 500
    coarser = aircomp.survey(aircomp.Link("csc-mean", devices=50), readings, EDGES, 0.15)
    assert coarser.rounds < 0.6 * result.rounds


def survey_through(air, readings):
    answers, tally = Answers(readings, EDGES), Tally(len(readings), EDGES, 0.08)
    for number in range(1, 10**6):
        aggregate = air(answers.update(tally.gains, number), number)
        if result := tally.add(aggregate, number, "mean"):
            return result


def test_the_standard_error_holds_while_weights_drift_and_rounds_are_void():
    readings, random = np.linspace(-10, 40, 12), np.random.default_rng(1)

    def air(update, number):
        weights = np.linspace(1, 0.5 + 0.4 * np.cos(number / 30), 12) * random.gamma(4, 1 / 4, 12)
        noise = random.normal(0, 0.03, update.shape[1])
        return (weights @ update / 12 + noise) * (number % 5 > 0)

    results = [survey_through(air, readings) for _ in range(30)]
    for result in results:
        assert_right(result, readings)
    errors = [(each.mean - readings.mean()) * 12 / 50 / each.standard_error for each in results]
    assert 0.4 < np.sqrt(np.mean(np.square(errors))) < 1.3


@pytest.mark.parametrize("sensors", [12, 50])
@pytest.mark.parametrize("limit", [0.5, 0.8, 0.9, 0.95, 1])
def test_a_receiver_that_clips_gives_the_right_counts_or_none(limit, sensors):
    readings, random = np.linspace(-10, 40, sensors), np.random.default_rng(1)

    def air(update, _):
        return np.clip(update.mean(axis=0) + random.normal(0, 0.1, update.shape[1]), -limit, limit)

    for _ in range(4):
        with suppress(ValueError):
            counts = survey_through(air, readings).counts
            assert counts.tolist() == np.sum(readings[:, None] >= EDGES, axis=0).tolist()


@pytest.mark.parametrize("scheme", ["csc-mean", "sgma", "baa"])
def test_a_sensor_out_of_range_is_named_on_every_seed(scheme):
    distances_m = [10, 9e4, *[20] * 6]
    for seed in range(4):
        link = aircomp.Link(scheme, devices=8, distances_m=distances_m, backoff_db=3, seed=seed)
        with pytest.raises(ValueError, match=r"sensor,? 1\b"):
            aircomp.survey(link, range(8), EDGES)


def test_a_larger_standard_error_saves_rounds_and_invents_no_maximum():
    readings = np.random.default_rng(0).uniform(10, 20, 200)
    result = aircomp.survey(aircomp.Link("csc-mean", devices=200), readings, EDGES, 2)
    assert result.rounds < 400
    assert result.maximum == 17.5
    assert abs(result.count(15) - np.sum(readings >= 15)) < 9


def test_decimal_edges_mean_what_they_say():
    link = aircomp.Link("ideal-mean", devices=3)
    assert aircomp.survey(link, [0.3, 0.29, 0.7], np.arange(11) * 0.1).count(0.3) == 2


@pytest.mark.parametrize(
    "settings",
    [
        {"scheme": "csc-mv"},
        {"scheme": "csc-fast"},
        {"scheme": "ideal-majority"},
        {"scheme": "csc-mean", "bound": 0.5},
    ],
    ids=str,
)
def test_a_link_that_is_not_linear_is_an_error(settings):
    with pytest.raises(ValueError, match="miscounts"):
        aircomp.survey(aircomp.Link(**settings), range(10), EDGES)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"readings": [0, 40.5]}, "40.5 of sensor 1 is outside"),
        ({"readings": [-11, 0]}, "sensor 0 is outside"),
        ({"readings": [0, np.nan]}, "nan of sensor 1"),
        ({"readings": [0, 1, 2]}, "3 readings for 2 devices"),
        ({"readings": [[0], [1]]}, "a number for each sensor"),
        ({"readings": [0] * 4097}, "up to 4,096 sensors"),
        ({"edges": 10}, "edges must be a list"),
        ({"edges": [0, 2, 2]}, "rising"),
        ({"edges": [0, np.inf]}, "finite"),
        ({"standard_error": 0}, "standard_error"),
        ({"standard_error": 1e-5}, "would take about"),
    ],
    ids=str,
)
def test_bad_input_is_named_at_once(arguments, cause):
    link = aircomp.Link("csc-mean", devices=2)
    with pytest.raises(ValueError, match=cause):
        aircomp.survey(link, **{"readings": [0, 1], "edges": EDGES} | arguments)
    assert link.round <= 40


def test_the_block_refuses_what_the_function_would():
    block = aircomp.survey_block([0, 1], EDGES, threshold=5)
    with pytest.raises(ValueError, match="outside"):
        block.set_readings([0, 50])
    with pytest.raises(ValueError, match="one of the edges"):
        block.set_threshold(6)


@pytest.mark.parametrize("scheme", ["csc-mean", "sgma"])
def test_the_block_surveys_over_a_streaming_chain(scheme):
    flowgraph, store = gr.top_block(), blocks.message_debug()
    block = aircomp.survey_block([-3, 21], EDGES, 20, surveys_per_second=0, surveys=2)
    unequal = {"distances_m": [10, 13], "compensation_exponent": 0}
    chain = aircomp.Chain(flowgraph, scheme, devices=2, channel="awgn", oversampling=1, **unequal)
    chain.close_loop(block, block)
    for port in "histogram", "mean", "median", "maximum", "count", "alarm":
        flowgraph.msg_connect(block, port, store, "store")
    run(flowgraph)
    assert store.num_messages() == 12
    _, histogram = aircomp.read_pdu(store.get_message(6))
    results = dict(pmt.to_python(store.get_message(at)) for at in range(7, 12))
    assert results.pop("mean") == pytest.approx(9, abs=4)
    assert results == {"median": 10, "maximum": 22.5, "count": 1, "alarm": True}
    assert np.array_equal(histogram, np.histogram([-3, 21], EDGES)[0])


def test_a_coarse_survey_still_counts_a_few_sensors():
    link = aircomp.Link("csc-mean", devices=50)
    result = aircomp.survey(link, [15] * 46 + [19.5] * 4, range(10, 21), standard_error=1)
    assert abs(result.count(19) - 4) <= 3 * result.standard_error
