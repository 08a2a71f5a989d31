import json

import numpy as np
import pytest
from gnuradio.aircomp.learning.server import Server
from gnuradio.aircomp.learning.settings import LearningSettings
from gnuradio.aircomp.learning.tasks import make_task
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.special import logsumexp
from sklearn.linear_model import Lasso, LogisticRegression
from sklearn.preprocessing import scale

TASKS = ["softmax", "lasso", "elastic-net", "svm", "lad"]
SONGS = "year-prediction-msd-1176.csv"


def build(**chosen):
    return make_task(LearningSettings(**chosen))


def random_model(task):
    return np.random.default_rng(0).normal(0, 0.2, task.size).astype(np.float32)


def objective(name, train, l1, l2, huber):
    """The documented objective, written directly in float64."""
    features, labels = scale(train.inputs), train.targets

    def kink(x):
        return np.where(abs(x) < huber, x**2 / (2 * huber or 1), abs(x) - huber / 2)

    def value(model):
        matrix = np.reshape(model, (-1, features.shape[1] + 1)).astype(float)
        weights = matrix[:, :-1]
        scores = features @ weights.T + matrix[:, -1]
        if name == "softmax":
            losses = logsumexp(scores, axis=1) - scores[np.arange(len(labels)), labels]
        elif name == "svm":
            losses = kink(np.maximum(0, 1 - (2 * labels - 1) * scores[:, 0]))
        else:
            errors = scores[:, 0] - scale(labels)
            losses = kink(errors) if name == "lad" else errors**2 / 2
        return losses.mean() + l1 * kink(weights).sum() + l2 / 2 * (weights**2).sum()

    return value


def train(snr_db=20, **chosen):
    """Trains through the statistical model of each scheme on a flat Rayleigh channel."""
    chosen = LearningSettings(evaluate_every=1000, **chosen)
    task = make_task(chosen)
    server = Server(task, chosen)
    random, noise = np.random.default_rng(chosen.seed), 10 ** (-snr_db / 10)
    for number in range(1, chosen.rounds + 1):
        gradients = task.gradients(server.model, number, range(task.devices))
        gains = random.rayleigh(np.sqrt(0.5), task.devices)
        if chosen.update == "sign":
            against = gains**2 @ (1 - np.sign(gradients)) / 2
            odds = (against + noise) / (gains @ gains + 2 * noise)
            aggregate = np.where(random.random(task.size) < odds, -1, 1)
        else:
            deviation = np.sqrt(np.mean(gradients**2) * noise / 2)
            received = gains @ gradients + random.normal(0, deviation, task.size)
            aggregate = received / (task.devices * np.sqrt(np.pi) / 2)
        metrics = server.apply(aggregate)
    return task, metrics


@pytest.mark.parametrize("huber", [0, 0.3])
@pytest.mark.parametrize("name", TASKS)
def test_loss_and_mean_gradient_match_the_objective(name, huber):
    terms = {"l1": 0.02, "l2": 0.1, "huber": huber}
    # Seven devices under the label partition hold unequal numbers of rows.
    task = build(task=name, devices=7, partition="label", samples=101, whiten=False, **terms)
    value, model = objective(name, task.train, **terms), random_model(task)
    assert task.evaluate(model)["loss"] == pytest.approx(value(model), rel=1e-5)
    differences = approx_fprime(model.astype(float), value, 1e-7)
    np.testing.assert_allclose(task.gradients(model, 1, range(7)).mean(0), differences, atol=1e-5)


@pytest.mark.parametrize("name", TASKS)
def test_whitening_changes_the_coordinates_and_not_the_objective(name):
    terms = {"l1": 0.02, "l2": 0.1, "huber": 0.3}
    task = build(task=name, devices=7, partition="label", samples=101, **terms)
    value, model = objective(name, task.train, **terms), random_model(task)

    def weights(model):
        saved = task.tensors(np.float32(model))
        return np.c_[saved["weight"], saved["bias"]].ravel()

    assert task.evaluate(model)["loss"] == pytest.approx(value(weights(model)), rel=1e-5)
    slope = approx_fprime(weights(model).astype(float), value, 1e-7)
    chain_rule = np.array([*map(weights, np.eye(task.size))]) @ slope
    np.testing.assert_allclose(task.gradients(model, 99, range(7)).mean(0), chain_rule, atol=1e-4)


def test_batch_gradients_are_unbiased():
    batched, whole = build(task="lasso", batch=4, l1=0), build(task="lasso", l1=0)
    model = random_model(whole)
    draws = np.array([batched.gradients(model, number, range(10)) for number in range(1, 1001)])
    errors = draws.mean(axis=0) - whole.gradients(model, 1, range(10))
    assert (abs(errors) < 4.5 * draws.std(axis=0) / np.sqrt(len(draws))).all()


@settings(derandomize=True, deadline=None, max_examples=25, database=None)
@given(
    name=st.sampled_from(TASKS),
    batch=st.sampled_from([None, 1, 8]),
    ends=st.lists(st.integers(0, 9), min_size=2, max_size=2).map(sorted),
    number=st.integers(1, 10**9),
)
def test_a_devices_gradient_is_the_same_whoever_asks(name, batch, ends, number):
    one, other = (build(task=name, batch=batch, devices=9, samples=100) for _ in range(2))
    model = random_model(one)
    one.gradients(-model, 5, range(9))
    part = one.gradients(model, number, range(*ends))
    assert part.dtype == np.float32
    assert part.flags.c_contiguous
    np.testing.assert_array_equal(part, other.gradients(model, number, range(9))[slice(*ends)])


def test_device_losses_tell_the_label_halves_apart():
    task = build(task="svm", devices=4, partition="label")
    always_second_class = np.append(np.zeros(task.size - 1), 1).astype(np.float32)
    np.testing.assert_allclose(task.device_losses(always_second_class), [2, 2, 0, 0], atol=1e-6)


@pytest.mark.parametrize("terms", [{}, {"l1": 0.01, "l2": 0.05}, {"huber": 0.2}])
@pytest.mark.parametrize("name", ["lasso", "elastic-net", "svm", "lad"])
def test_no_nearby_model_beats_the_optimum(name, terms):
    task = build(task=name, samples=120, **terms)
    best = task.optimum()
    moves = 3e-3 * np.vstack([np.eye(task.size), -np.eye(task.size), best, -best])
    losses = [task.evaluate((best + move).astype(np.float32))["loss"] for move in moves]
    assert min(losses) > task.evaluate(best)["loss"] - 1e-6


def test_the_softmax_optimum_is_scikit_learns():
    task = build(samples=100, l2=0.1, huber=1)
    peer = LogisticRegression(C=1 / (0.1 * 100), tol=1e-9, max_iter=1000)
    peer.fit(scale(task.train.inputs), task.train.targets)
    np.testing.assert_allclose(task.tensors(task.optimum())["weight"], peer.coef_, atol=1e-4)


def test_tensors_predict_from_raw_rows(tmp_path):
    inputs = np.random.default_rng(0).normal([1e6, 0, 7], [1, 1e-4, 0], (100, 3))
    targets = inputs @ [3, 2e4, 0] + 5
    np.savez(tmp_path / "rows.npz", X=inputs, y=targets)
    task = build(task="lasso", l1=0, data=tmp_path / "rows.npz")
    saved = task.tensors(task.optimum())
    standard = (inputs - saved["feature_mean"]) / saved["feature_scale"]
    scores = standard @ saved["weight"].T + saved["bias"]
    predicted = scores * saved["target_scale"] + saved["target_mean"]
    np.testing.assert_allclose(predicted[:, 0], targets, atol=1e-4, rtol=0)
    assert task.evaluate(task.optimum())["test_error"] < 1e-4
    assert json.loads(task.metadata()["features"]) == ["X[0]", "X[1]", "X[2]"]


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize("update", ["sign", "subgradient"])
def test_digits_are_learnt_with_the_defaults(update, seed):
    assert train(update=update, seed=seed)[1]["accuracy"] > 0.93


@pytest.mark.parametrize(("update", "share"), [("sign", 0.06), ("subgradient", 0.02)])
@pytest.mark.parametrize("name", ["lasso", "elastic-net", "svm", "lad"])
def test_default_steps_close_the_gap_on_unscaled_data(name, update, share):
    task, metrics = train(task=name, update=update)
    first, best = (task.evaluate(model)["loss"] for model in (task.initial(), task.optimum()))
    assert metrics["loss"] - best < share * (first - best)


def test_lasso_on_the_songs_approaches_scikit_learn(real_data):
    chosen = {"task": "lasso", "update": "subgradient", "devices": 100, "rounds": 1000}
    task, metrics = train(data=real_data(SONGS), **chosen)
    peer = Lasso(alpha=0.01, tol=1e-8).fit(scale(task.train.inputs), scale(task.train.targets))
    best = objective("lasso", task.train, 0.01, 0, 0)(np.append(peer.coef_, peer.intercept_))
    assert task.evaluate(task.optimum())["loss"] == pytest.approx(best, abs=1e-6)
    assert metrics["loss"] == pytest.approx(best, abs=5e-4)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("update", ["sign", "subgradient"])
@pytest.mark.parametrize("name", ["digits", "lasso"])
def test_a_hopeless_channel_fails_with_finite_numbers(name, update):
    task, metrics = train(-60, task=name, update=update)
    assert task.evaluate(task.initial())["loss"] < metrics["loss"] < np.inf


@pytest.mark.parametrize(
    ("chosen", "cause"),
    [
        ({"data": "rows.csv"}, "digits task has its own data"),
        ({"task": "lasso", "target": "year"}, "names no table"),
        ({"task": "mnist", "l2": 0.1}, "`l2` doesn't apply"),
        ({"samples": 5}, "too few for 10 devices"),
    ],
)
def test_settings_that_cannot_work_are_refused(chosen, cause):
    with pytest.raises(ValueError, match=cause):
        build(**chosen)


def test_a_wrong_model_or_range_is_refused():
    task = build(task="lasso")
    with pytest.raises(ValueError, match="shape"):
        task.evaluate(np.zeros(3, np.float32))
    with pytest.raises(ValueError, match="10 devices"):
        task.gradients(task.initial(), 1, range(5, 11))


@pytest.mark.parametrize("shape", [(100, 700), (800, 600)])
def test_the_default_step_of_a_wide_table_follows_its_curvature(shape, tmp_path):
    inputs = np.random.default_rng(0).normal(size=shape)
    np.savez(tmp_path / "wide.npz", X=inputs + inputs[:, :1], y=inputs[:, 0])
    task = make_task(LearningSettings(task="lasso", data=tmp_path / "wide.npz", whiten=False))
    rows = task.train.inputs
    design = np.column_stack([(rows - rows.mean(axis=0)) / rows.std(axis=0), np.ones(len(rows))])
    curvature = (np.linalg.norm(design, 2) ** 2 + design.shape[1]) / len(design)
    assert task.default_steps("subgradient").size == pytest.approx(1 / curvature, rel=0.05)
