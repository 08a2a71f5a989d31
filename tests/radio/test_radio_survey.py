"""Surveys whose sensors and server are apart."""

import numpy as np
import pmt
import pytest
from gnuradio import aircomp, blocks, gr
from gnuradio.aircomp.radio.survey import _task
from gnuradio.aircomp.sensing.survey_answers import Answers
from support.flowgraphs import TIMEOUT_S
from support.radio import table

READINGS, EDGES = [17.2, 22.6, 30.0], range(10, 41, 10)


@pytest.mark.timeout(900)
def test_a_survey_on_free_running_radios_is_exact(tmp_path):
    radio = {"antennas": 4, "ppm": 25, "deadline_s": 600, "faults": "late:1@5"}
    result = aircomp.survey_on_testbed(READINGS, EDGES, out=tmp_path, **radio)
    assert result.histogram.tolist() == np.histogram(READINGS, EDGES)[0].tolist()
    assert (result.count(30), result.median, result.maximum) == (1, 25, 35)
    assert result.mean == pytest.approx(np.mean(READINGS), abs=4 * result.standard_error * 30 / 3)
    fifth = [row["void_bursts"] for row in table(tmp_path / "rounds.csv") if row["round"] == "5"]
    assert fifth == ["1", "0"]


@pytest.mark.timeout(900)
def test_sgma_on_radios_counts_unequal_sensors_exactly():
    cell = {"distances_m": [10, 11, 13], "compensation_exponent": 0, "channel": "rician"}
    result = aircomp.survey_on_testbed(READINGS, EDGES, scheme="sgma", deadline_s=600, **cell)
    assert result.counts.tolist() == [3, 2, 1, 0]


def test_a_sensor_keeps_its_reading_for_a_survey_and_refuses_other_edges():
    flowgraph, store = gr.top_block(), blocks.message_debug()
    sensor = aircomp.survey_sensor(READINGS[2], EDGES, 2)
    flowgraph.msg_connect(sensor, "update", store, "store")
    sensor.set_reading(12)
    gains = np.float32([1, 1, 0.5])
    for is_first_round, edges in (False, EDGES), (True, EDGES), (True, range(10, 41, 15)):
        model = aircomp.make_pdu([is_first_round, True, *gains], round=1, task=_task(edges))
        sensor._post(pmt.intern("model"), model)
    with pytest.raises(aircomp.FlowgraphError, match="no survey with these edges"):
        aircomp.run(flowgraph, TIMEOUT_S)
    for number, last_reading in enumerate([READINGS[2], 12]):
        expected = Answers([*READINGS[:2], last_reading], EDGES).update(gains, 1)[2]
        np.testing.assert_array_equal(aircomp.read_pdu(store.get_message(number))[1], expected)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"scheme": "csc-mv"}, "needs means"),
        ({"quorum": 2}, "set quorum to 3"),
        ({"rounds": 5}, "no use for rounds"),
        ({"readings": [20, 50]}, "50.0 of sensor 1 is outside"),
    ],
)
def test_a_survey_that_cannot_count_is_refused_before_it_starts(tmp_path, changes, cause):
    with pytest.raises(ValueError, match=cause):
        aircomp.survey_on_testbed(
            **{"readings": READINGS, "edges": EDGES, "out": tmp_path / "run"} | changes
        )
    assert not (tmp_path / "run").exists()
