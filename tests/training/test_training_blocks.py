"""The Learner and Edge Devices in flowgraphs."""

import numpy as np
import pytest
from gnuradio import aircomp, gr
from support.flowgraphs import run
from support.tasks import Bowl


def training(rounds, scheme, size=5):
    """A flowgraph, its Learner, and the list that collects its metrics."""
    settings = aircomp.LearningSettings(devices=3, rounds=rounds)
    task, history, flowgraph = Bowl(settings, size), [], gr.top_block()
    server = aircomp.learner(settings, task=task, report=history.append)
    chain = aircomp.Chain(flowgraph, scheme, devices=3)
    chain.close_loop(server, aircomp.edge_devices(settings, task=task))
    return flowgraph, server, history


@pytest.mark.parametrize("rounds", [1, 2, 17])
@pytest.mark.parametrize("scheme", ["csc-mv", "sgma", "ideal-majority"])
def test_a_loop_returns_after_exactly_its_rounds(scheme, rounds):
    flowgraph, _, history = training(rounds, scheme)
    run(flowgraph)
    assert [metrics["round"] for metrics in history] == list(range(1, rounds + 1))


@pytest.mark.parametrize("scheme", ["csc-mv", "ecesa"])
def test_a_restart_trains_again_from_the_beginning(scheme):
    flowgraph, server, history = training(6, scheme, size=200)
    run(flowgraph)
    model = server.training.server.model
    run(flowgraph)
    assert history[:6] == history[6:]
    assert np.array_equal(server.training.server.model, model)


def test_devices_may_be_split_over_two_chains():
    whole, expected, _ = training(4, "csc-mv", size=200)
    run(whole)

    settings, flowgraph = aircomp.LearningSettings(devices=3, rounds=4), gr.top_block()
    server = aircomp.learner(settings, task=Bowl(settings, 200))
    first, second = (
        aircomp.edge_devices(settings, start, count, Bowl(settings, 200))
        for start, count in ((0, 1), (1, 2))
    )
    chain = aircomp.Chain(flowgraph, devices=3)
    chain.close_loop(server, first)
    mapper = aircomp.csc_mapper()
    sender = aircomp.fdss_shaper(), aircomp.ofdm_modulator(), aircomp.power_control()
    flowgraph.connect(mapper, *sender, aircomp.rapp_pa(), (chain.mac, 1))
    flowgraph.msg_connect(server, "model", second, "model")
    flowgraph.msg_connect(second, "update", mapper, "update")
    run(flowgraph)
    assert np.array_equal(server.training.server.model, expected.training.server.model)


def test_each_run_of_a_flowgraph_gets_a_folder_of_its_own(tmp_path):
    settings, flowgraph = aircomp.LearningSettings(rounds=3), gr.top_block()
    task = Bowl(settings)
    aircomp.Chain(flowgraph).close_loop(
        aircomp.learner(settings, save_under=tmp_path, task=task),
        aircomp.edge_devices(settings, task=task),
    )
    run(flowgraph)
    run(flowgraph)
    first, second = ((folder / "metrics.csv").read_text() for folder in tmp_path.iterdir())
    assert first == second
    assert len(first.splitlines()) == 1 + 3


def metrics_of(scheme, settings, link=None, **saving):
    history, flowgraph = [], gr.top_block()
    server = aircomp.learner(settings, report=history.append, **saving)
    aircomp.Chain(flowgraph, scheme, **link or {}).close_loop(
        server, aircomp.edge_devices(settings)
    )
    run(flowgraph)
    return history


@pytest.mark.parametrize(
    ("scheme", "link", "update"),
    [
        ("csc-mv", {}, "sign"),
        ("csc-mv", {"soft": True}, "soft"),
        ("csc-fast", {}, "soft"),
        ("csc-fast", {"soft": False}, "sign"),
        ("csc-mean", {}, "subgradient"),
        ("sgma", {}, "subgradient"),
        ("obda", {}, "sign"),
        ("ideal-mean", {}, "subgradient"),
        ("ideal-majority", {}, "sign"),
    ],
)
def test_the_default_update_suits_the_aggregate_in_blocks_and_in_train(scheme, link, update):
    common = {"task": "lasso", "rounds": 3}
    settings = aircomp.LearningSettings(**common, **aircomp.learning_defaults(scheme))
    expected = aircomp.train(scheme=scheme, **common, **link, update=update, engine="blocks")
    assert metrics_of(scheme, settings, link | {"compact": True}) == expected
    assert aircomp.train(scheme=scheme, **common, **link, engine="blocks") == expected


@pytest.mark.parametrize("began_with", [None, "sign"])
def test_a_learner_without_an_update_resumes_with_the_one_that_it_began_with(began_with, tmp_path):
    def lasso(rounds, update):
        return aircomp.LearningSettings(task="lasso", rounds=rounds, update=update)

    metrics_of("sgma", lasso(4, began_with), out=tmp_path)
    with pytest.raises(aircomp.FlowgraphError, match="already holds"):
        metrics_of("sgma", lasso(8, None), out=tmp_path)
    resumed = metrics_of("sgma", lasso(8, None), out=tmp_path, resume=True)
    assert resumed[-1] == metrics_of("sgma", lasso(8, began_with or "subgradient"))[-1]
