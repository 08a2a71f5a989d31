"""Statistics of sensor readings, against NumPy's of the same readings."""

import numpy as np
import pmt
import pytest
from gnuradio import aircomp, blocks, gr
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


def test_a_larger_standard_error_saves_rounds_and_invents_no_maximum():
    readings = np.random.default_rng(0).uniform(10, 20, 200)
    result = aircomp.survey(aircomp.Link("csc-mean", devices=200), readings, EDGES, 2)
    assert result.rounds < 100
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
        {"scheme": "csc-mean", "fading": "static"},
        {"scheme": "csc-mean", "cell_radius_m": 70},
        {"scheme": "sgma", "backoff_db": 2},
        {"scheme": "ecesa"},
    ],
    ids=str,
)
def test_a_biased_link_is_an_error(settings):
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
    chain = aircomp.Chain(flowgraph, scheme, devices=2, channel="awgn", oversampling=1)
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
