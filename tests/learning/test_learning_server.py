import numpy as np
import pytest
from gnuradio.aircomp.learning.server import Server
from gnuradio.aircomp.learning.settings import LearningSettings
from gnuradio.aircomp.learning.tasks import make_task

ROUNDS = np.arange(1, 8)
AGGREGATES = np.random.default_rng(0).normal(size=(7, 11))


def lasso_server(**chosen):
    settings = LearningSettings(**{"task": "lasso", "update": "subgradient", "rounds": 7} | chosen)
    return Server(make_task(settings), settings)


@pytest.mark.parametrize(
    ("chosen", "steps"),
    [
        ({"step_rule": "constant", "step": 0.3}, np.full(7, 0.3)),
        ({"step_rule": "inverse-sqrt", "step": 0.3}, 0.3 / np.sqrt(ROUNDS)),
        ({"step_rule": "inverse", "step": 0.3}, 0.3 / ROUNDS),
        ({"step_rule": "slow-inverse", "step": 0.3}, 0.3 * 50 / (49 + ROUNDS)),
        ({"step_rule": "normalised", "step": 0.3}, 0.3 / np.linalg.norm(AGGREGATES, axis=1)),
        ({"step_rule": "strongly-convex", "l2": 0.5}, 2 / (0.5 * (ROUNDS + 1))),
    ],
)
@pytest.mark.parametrize("averaging", ["none", "step-weighted", "k-weighted", "tail"])
def test_steps_and_averages_follow_their_formulas(chosen, steps, averaging):
    server = lasso_server(averaging=averaging, **chosen)
    metrics = [server.apply(aggregate) for aggregate in AGGREGATES]
    iterates = np.vstack([np.zeros(11), -np.cumsum(steps[:, None] * AGGREGATES, axis=0)])
    expected = {
        "none": iterates[-1],
        "step-weighted": np.average(iterates[:-1], axis=0, weights=steps),
        "k-weighted": np.average(iterates[:-1], axis=0, weights=ROUNDS),
        "tail": iterates[4:].mean(axis=0),
    }
    assert [row["round"] for row in metrics] == list(ROUNDS)
    np.testing.assert_allclose([row["step"] for row in metrics], steps)
    np.testing.assert_allclose(server.model, iterates[-1], rtol=1e-6)
    np.testing.assert_allclose(server.result, expected[averaging], rtol=1e-6)
    assert server.model.dtype == server.result.dtype == np.float32


def test_the_sign_update_moves_every_parameter_by_one_step():
    server = lasso_server(update="sign", step=0.25)
    server.apply(AGGREGATES[0])
    np.testing.assert_array_equal(server.model, -0.25 * np.sign(AGGREGATES[0]))


def test_projection_keeps_the_direction():
    server = lasso_server(step=10, radius=2)
    server.apply(AGGREGATES[0])
    expected = -2 * AGGREGATES[0] / np.linalg.norm(AGGREGATES[0])
    np.testing.assert_allclose(server.model, expected, rtol=1e-6)


def test_a_zero_aggregate_takes_no_normalised_step():
    server = lasso_server(step_rule="normalised", averaging="step-weighted")
    assert server.apply(np.zeros(11))["step"] == 0
    assert not server.result.any()


def test_the_last_round_always_evaluates():
    server = lasso_server(evaluate_every=3)
    metrics = [server.apply(aggregate) for aggregate in AGGREGATES]
    assert [row["round"] for row in metrics if "loss" in row] == [3, 6, 7]


@pytest.mark.parametrize(
    ("aggregate", "cause"),
    [(np.ones(10), "wrong length"), ([np.nan] * 11, "NaN"), ([0] * 10 + [np.inf], "index 10")],
)
def test_a_malformed_aggregate_changes_nothing(aggregate, cause):
    server = lasso_server()
    with pytest.raises(ValueError, match=cause):
        server.apply(aggregate)
    assert server.round == 0
    assert not server.model.any()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("chosen", [{"step": 1e300}, {"step": 1e30, "radius": 1e35}])
def test_divergence_is_named(chosen):
    with pytest.raises(ValueError, match="round 1: the model diverged"):
        lasso_server(**chosen).apply(AGGREGATES[0])


def test_the_strongly_convex_rule_needs_a_modulus():
    with pytest.raises(ValueError, match="needs `l2`"):
        lasso_server(step_rule="strongly-convex")
