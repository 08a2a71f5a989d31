"""The linear tasks with their own steps, on tables that plain gradient descent finds hard."""

import numpy as np
import pytest
from gnuradio import aircomp, gr
from gnuradio.aircomp.learning.linear import whitening
from gnuradio.aircomp.learning.tasks import make_task
from safetensors.numpy import load_file


def factors(normal):
    """More columns than rows, nearly all of whose variance lies in three directions."""
    hidden = normal(size=(300, 3))
    inputs = hidden @ normal(size=(3, 300)) + 0.3 * normal(size=(300, 300))
    return inputs, hidden @ [1, 0.5, 0.3] + 0.2 * normal(size=300)


def sensors(normal):
    """Columns in any units that nearly repeat each other. The target is in their differences."""
    inputs = normal(size=(1500, 1)) + 0.05 * normal(size=(1500, 12))
    targets = inputs[:, 0] + 8 * (inputs[:, 1] - inputs[:, 2]) + 0.1 * normal(size=1500)
    return inputs * np.logspace(-6, 6, 12) + 1e3, targets


def sparse(normal):
    inputs = normal(size=(150, 400))
    return inputs, inputs[:, :5] @ [1, -1, 0.7, 0.5, 2] + 0.3 * normal(size=150)


def saved(table, folder, task="lasso"):
    inputs, targets = table(np.random.default_rng(0).normal)
    if task in ("svm", "softmax"):
        targets = np.digitize(targets, [0] if task == "svm" else [-0.5, 0.5])
    np.savez(folder / "table.npz", X=inputs, y=targets)
    return {"task": task, "data": folder / "table.npz"}


def last(task, **chosen):
    return aircomp.train(task=task, evaluate_every=200, threads=1, **chosen)[-1]


@pytest.mark.parametrize(
    ("table", "schemes"),
    [
        (factors, ["ideal-mean", "sgma", "csc-mv", "csc-fast", "csc-mean"]),
        (sensors, ["ideal-mean", "sgma", "csc-mv", "csc-fast", "csc-mean"]),
        (sparse, ["ideal-mean", "sgma", "csc-mean"]),
    ],
)
def test_lasso_comes_within_a_tenth_of_the_optimums_error(table, schemes, tmp_path):
    task = make_task(aircomp.LearningSettings(**saved(table, tmp_path)))
    best = task.evaluate(task.optimum())["test_error"]
    ratios = {scheme: last(task, scheme=scheme)["test_error"] / best for scheme in schemes}
    assert max(ratios.values()) < 1.1, ratios


def test_the_votes_noise_does_not_pile_up_where_no_row_reaches(tmp_path):
    task = make_task(aircomp.LearningSettings(**saved(sparse, tmp_path)))
    best = task.evaluate(task.optimum())["test_error"]
    assert last(task, scheme="csc-mv")["test_error"] < 1.15 * best
    assert last(task, scheme="csc-fast")["test_error"] < 1.45 * best


def test_the_svms_optimum_is_found_where_the_features_tell_nothing(tmp_path):
    inputs = np.random.default_rng(3).normal(size=(1200, 8))
    np.savez(tmp_path / "table.npz", X=inputs, y=np.arange(1200) % 10 == 0)
    task = make_task(aircomp.LearningSettings(task="svm", data=tmp_path / "table.npz"))
    # The best is to name the larger class always, at a hinge loss of 2 on each row of the other.
    expected = 2 * np.mean(task.train.targets == 1)
    assert task.evaluate(task.optimum())["loss"] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("name", ["elastic-net", "lad", "svm", "softmax"])
def test_every_task_closes_the_gap_on_nearly_repeated_columns(name, tmp_path):
    task = make_task(aircomp.LearningSettings(**saved(sensors, tmp_path, name)))
    first, best = (task.evaluate(model)["loss"] for model in (task.initial(), task.optimum()))
    for scheme in "sgma", "csc-mv", "csc-fast", "csc-mean":
        assert last(task, scheme=scheme)["loss"] - best < 0.03 * (first - best), scheme


@pytest.mark.parametrize("exact_side", [100, 1000])
def test_a_large_table_is_sketched_first(exact_side, tmp_path, monkeypatch):
    monkeypatch.setattr(whitening, "_LARGEST_EXACT_SIDE", exact_side)
    monkeypatch.setattr(whitening, "_SKETCHED_DIRECTIONS", 16)
    task = make_task(aircomp.LearningSettings(**saved(factors, tmp_path)))
    best = task.evaluate(task.optimum())["test_error"]
    assert all(last(task, scheme=name)["test_error"] < 1.1 * best for name in ("sgma", "csc-mv"))


@pytest.mark.parametrize("shape", [(200, 6), (10, 30)])
def test_whitening_is_the_inverse_root_of_the_floored_covariance(shape):
    rows = np.random.default_rng(0).normal(size=shape) * np.geomspace(0.1, 3, shape[1])
    variances, axes = np.linalg.eigh(rows.T @ rows / len(rows))
    found, unit = whitening.whitening_for(rows, 0.2), np.eye(shape[1])
    np.testing.assert_allclose(found(unit), axes / np.sqrt(variances.clip(0.2)) @ axes.T, atol=1e-5)
    np.testing.assert_allclose(found.inverse()(found(unit)), unit, atol=1e-5)


def test_ends_that_disagree_on_whitening_are_named():
    flowgraph = gr.top_block()
    server = aircomp.learner(aircomp.LearningSettings(task="lasso", step=0.1))
    devices = aircomp.edge_devices(aircomp.LearningSettings(task="lasso"))
    aircomp.Chain(flowgraph, "sgma").close_loop(server, devices)
    with pytest.raises(Exception, match=r"lasso, but the devices' is lasso \(whitened\)"):
        aircomp.run(flowgraph, timeout_s=30)


def sites(folder, sizes, columns=3, seed=0):
    random = np.random.default_rng(seed)
    site = np.repeat(np.arange(len(sizes)), sizes)
    inputs = random.normal(size=(len(site), columns))
    rows = np.c_[site, inputs, inputs.sum(axis=1) + 0.3 * random.normal(size=len(site))]
    header = ",".join(["site", *(f"x{column}" for column in range(columns)), "y"])
    np.savetxt(folder / "sites.csv", rows, "%g", ",", header=header, comments="")
    return {"data": folder / "sites.csv", "device_column": "site", "devices": len(sizes)}


@pytest.mark.parametrize("batch", [None, 4])
@pytest.mark.parametrize("sizes", [[2000] + [40] * 9, [2] * 30 + [400]])
def test_default_local_steps_suit_devices_of_any_size(sizes, batch, tmp_path):
    given = sites(tmp_path, sizes, columns=20) | {"scheme": "ideal-mean", "batch": batch}
    assert last("lasso", rounds=100, local_steps=2, **given)["test_error"] < 0.4


@pytest.mark.parametrize("seed", range(5))
def test_given_steps_equal_federated_averaging_in_numpy(seed, tmp_path):
    random = np.random.default_rng(seed)
    sizes, local_steps = random.integers(1, 15, 4) ** 2, seed + 1
    given = sites(tmp_path, sizes, seed=seed) | {"task": "elastic-net", "l1": 0, "l2": 0.3}
    given |= {"step": 0.2, "step_rule": "constant", "averaging": "none", "local_steps": local_steps}
    aircomp.train(tmp_path / "run", scheme="ideal-mean", rounds=6, **given)

    task = make_task(aircomp.LearningSettings(**given))
    table = np.c_[task.train.inputs, task.train.targets]
    table = (table - table.mean(axis=0)) / table.std(axis=0)
    design, targets = np.c_[table[:, :-1], np.ones(len(table))], table[:, -1]
    model, local_step = np.zeros(4), task.default_local_step(local_steps)
    for _ in range(6):
        moves = np.zeros(4)
        for device in range(4):
            rows, local = task.train.owners == device, model
            for _ in range(local_steps):
                slope = (design[rows] @ local - targets[rows]) @ design[rows] / rows.sum()
                local = local - local_step * (slope + 0.3 * local * [1, 1, 1, 0])
            moves += rows.mean() * (local - model)
        model = model + 0.2 * moves / (local_step * local_steps)
    found = load_file(tmp_path / "run/model.safetensors")
    np.testing.assert_allclose(np.append(found["weight"], found["bias"]), model, atol=1e-5)
