"""Whatever goes wrong ends the run with its cause."""

import numpy as np
import pmt
import pytest
from gnuradio import aircomp, gr
from support.flowgraphs import run
from support.processes import run_python
from support.tasks import Bowl

SETTINGS = aircomp.LearningSettings(devices=3, rounds=5)
MISHAPS = {
    "exception": (lambda rows: {}["lost"], "lost"),
    "nan": (lambda rows: rows * np.nan, "device 0 in round 3 is NaN"),
    "wrong length": (lambda rows: rows[:, 1:], "wrong length"),
    "missing device": (lambda rows: rows[1:], "devices"),
}


def closed_loop(server, edge, **settings):
    flowgraph = gr.top_block()
    aircomp.Chain(flowgraph, **{"devices": 3} | settings).close_loop(server, edge)
    return flowgraph


@pytest.mark.parametrize("mishap", MISHAPS)
@pytest.mark.parametrize("engine", ["link", "blocks"])
@pytest.mark.parametrize("scheme", ["csc-mv", "sgma"])
def test_a_mishap_in_a_task_is_raised(scheme, engine, mishap):
    spoil, cause = MISHAPS[mishap]
    task = Bowl(SETTINGS, mishap=spoil)
    with pytest.raises((aircomp.FlowgraphError, ValueError, KeyError), match=cause):
        aircomp.train(task=task, scheme=scheme, engine=engine, devices=3, rounds=5)


def test_the_rounds_before_a_failure_are_saved(tmp_path):
    task = Bowl(SETTINGS, mishap=MISHAPS["nan"][0])
    with pytest.raises(aircomp.FlowgraphError):
        aircomp.train(tmp_path, task, engine="blocks", devices=3, rounds=5)
    assert len((tmp_path / "metrics.csv").read_text().splitlines()) == 1 + 2
    assert (tmp_path / "model.safetensors").exists()


@pytest.mark.parametrize(
    ("devices", "size", "chain", "cause"),
    [
        ({"devices": 2}, 5, {}, "devices = 3"),
        ({"task": "lasso"}, 5, {}, "task is digits"),
        ({}, 6, {}, r"shape \(5,\)"),
        ({}, 5, {"devices": 2}, "set to 2 devices"),
        ({}, 5, {"devices": 2, "scheme": "sgma"}, "covers 2 devices"),
    ],
    ids=str,
)
def test_mismatched_ends_are_named(devices, size, chain, cause):
    theirs = SETTINGS.model_copy(update=devices)
    flowgraph = closed_loop(
        aircomp.learner(SETTINGS, task=Bowl(SETTINGS)),
        aircomp.edge_devices(theirs, task=Bowl(theirs, size)),
        **chain,
    )
    with pytest.raises(aircomp.FlowgraphError, match=cause):
        run(flowgraph)


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (pmt.PMT_T, "PDU"),
        (aircomp.make_pdu([1] * 5), "round"),
        (aircomp.make_pdu([1] * 5, round=2, devices=3), "round = 1"),
        (aircomp.make_pdu([], round=1, devices=3), "wrong length"),
        (aircomp.make_pdu([np.inf] * 5, round=1, devices=3), "infinity"),
    ],
)
def test_a_bad_aggregate_never_moves_the_model(message, cause):
    task = Bowl(SETTINGS)
    server = aircomp.learner(SETTINGS, task=task)
    server._post(pmt.intern("aggregate"), message)
    with pytest.raises(aircomp.FlowgraphError, match=cause):
        run(closed_loop(server, aircomp.edge_devices(SETTINGS, task=task)))
    assert np.array_equal(server.training.server.model, task.initial())


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (pmt.PMT_T, "PDU"),
        (aircomp.make_pdu([1] * 5), "round"),
        (aircomp.make_pdu([], round=1), "shape"),
        (aircomp.make_pdu([np.nan] * 5, round=1), "NaN"),
    ],
)
def test_a_bad_model_ends_the_run(message, cause):
    devices = aircomp.edge_devices(SETTINGS, task=Bowl(SETTINGS))
    devices._post(pmt.intern("model"), message)
    with pytest.raises(aircomp.FlowgraphError, match=cause):
        run(closed_loop(aircomp.learner(SETTINGS, task=Bowl(SETTINGS)), devices))


@pytest.mark.parametrize("left_out", range(3))
def test_an_open_loop_is_an_error(left_out):
    task, flowgraph = Bowl(SETTINGS), gr.top_block()
    server = aircomp.learner(SETTINGS, task=task)
    devices, link = aircomp.edge_devices(SETTINGS, task=task), aircomp.link_block(devices=3)
    wires = [(server, "model", devices), (devices, "update", link), (link, "aggregate", server)]
    _, missing, _ = wires.pop(left_out)
    for source, port, sink in wires:
        flowgraph.msg_connect(source, port, sink, port)
    with pytest.raises((ValueError, aircomp.FlowgraphError), match=f'connect its "{missing}" port'):
        run(flowgraph, timeout_s=10)


@pytest.mark.parametrize(
    ("mishap", "status", "cause"),
    [
        ("None", 0, ""),
        ("lambda rows: 1 / 0", 1, "edge_devices: ZeroDivisionError"),
        ("lambda rows: rows * float('nan')", 1, "csc_mapper: the update of device 0 in round 3"),
    ],
)
def test_a_script_like_companions_exits_with_the_cause(mishap, status, cause):
    process = run_python(f"""
        from gnuradio import aircomp, gr
        from support.tasks import Bowl

        settings, flowgraph = aircomp.LearningSettings(rounds=5), gr.top_block()
        task = Bowl(settings, mishap={mishap})
        aircomp.Chain(flowgraph).close_loop(
            aircomp.learner(settings, task=task), aircomp.edge_devices(settings, task=task)
        )
        flowgraph.start()
        flowgraph.wait()
    """)
    assert process.returncode == status
    assert cause in process.stderr
