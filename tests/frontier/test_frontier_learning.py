"""Momentum, subsets, local steps and soft updates, against float64 NumPy."""

import numpy as np
import pytest
from gnuradio import aircomp
from gnuradio.aircomp.learning.devices import Devices
from gnuradio.aircomp.learning.server import Server
from gnuradio.aircomp.learning.settings import LearningSettings
from gnuradio.aircomp.learning.subsets import Subsets
from gnuradio.aircomp.learning.task import Task
from hypothesis import given
from hypothesis import strategies as st

SIZE, DEVICES = 23, 4
CURVATURES = np.linspace(0.5, 2, SIZE)
EVERY_PART = {"momentum": 0.6, "fraction": 0.3, "local_steps": 3, "local_step": 0.1}


def centre(device, batch):
    return np.random.default_rng([device, batch]).normal(1, 1, SIZE)


class Quadratic(Task):
    """Every batch has its own centre, so a batch that is reused or skipped shows."""

    size, devices = SIZE, DEVICES

    def initial(self):
        return np.zeros(SIZE, np.float32)

    def gradients(self, model, round_number, devices):
        return np.float32([CURVATURES * (model - centre(each, round_number)) for each in devices])

    def evaluate(self, model):
        return {"loss": float(np.mean((model - 1) ** 2))}


def settings(**given):
    return LearningSettings(devices=DEVICES, step=0.2, step_rule="constant", **given)


def train(**given):
    return aircomp.train(task=Quadratic(), devices=DEVICES, threads=1, **given)


def walked(model, round_number, device, steps, step):
    """The mean gradient along plain gradient descent, from how far that went."""
    local = np.float64(model)
    for batch in range((round_number - 1) * steps + 1, round_number * steps + 1):
        local = local - step * CURVATURES * (local - centre(device, batch))
    return (model - local) / (steps * step)


@given(size=st.integers(1, 300), fraction=st.floats(1e-3, 1), rounds=st.integers(1, 30))
def test_coordinates_take_turns(size, fraction, rounds):
    subsets, turns = Subsets(size, settings(fraction=fraction)), np.zeros(size, int)
    for number in range(1, rounds + 1):
        chosen = np.arange(size)[subsets.at(number)]
        assert len(set(chosen)) == len(chosen) == subsets.size
        turns[chosen] += 1
    assert 0 <= subsets.size - size * fraction < 1
    assert np.ptp(turns) <= 1


def test_subsets_follow_the_seed():
    first, again, other = (Subsets(1000, settings(fraction=0.1, seed=s)).at(7) for s in (1, 1, 2))
    assert np.array_equal(first, again)
    assert len(np.intersect1d(first, other)) < 25  # 10 ± 3 by chance


@pytest.mark.parametrize("steps", [1, 2, 5])
def test_local_steps_are_gradient_descent_on_fresh_batches(steps):
    devices = Devices(Quadratic(), settings(local_steps=steps, local_step=0.3))
    model = np.linspace(-1, 1, SIZE, dtype=np.float32)
    expected = [walked(model, 4, device, steps, 0.3) for device in (1, 2)]
    np.testing.assert_allclose(devices.updates(model, 4, range(1, 3)), expected, atol=1e-5)


def test_by_default_the_local_steps_add_up_to_one_of_the_tasks():
    task = Quadratic()
    step = task.default_steps("subgradient").size / 4
    updates = Devices(task, settings(local_steps=4)).updates(task.initial(), 1, range(1))
    np.testing.assert_allclose(updates[0], walked(task.initial(), 1, 0, 4, step), atol=1e-5)


@pytest.mark.parametrize(("update", "shape"), [("soft", np.asarray), ("sign", np.sign)])
def test_momentum_is_an_exponential_mean_of_the_directions(update, shape):
    aggregates = np.random.default_rng(1).uniform(-1, 1, (6, SIZE))
    server = Server(Quadratic(), settings(update=update, momentum=0.7))
    for aggregate in aggregates:
        server.apply(aggregate)
    share_applied = 1 - 0.7 ** np.arange(6, 0, -1)
    np.testing.assert_allclose(server.model, -0.2 * share_applied @ shape(aggregates), atol=1e-6)


def test_a_refused_aggregate_leaves_the_momentum_alone():
    server = Server(Quadratic(), settings(update="soft", momentum=0.5, fraction=0.5))
    server.apply(np.ones(12))
    before = server.state()["velocity"].copy()
    with pytest.raises(ValueError, match="12 of the model's 23"):
        server.apply(np.ones(SIZE))
    assert np.array_equal(server.state()["velocity"], before)


def test_csc_fast_is_all_the_parts_together():
    history = train(scheme="csc-fast", rounds=8, step=0.2, step_rule="constant", **EVERY_PART)

    link = aircomp.Link("csc-fast", devices=DEVICES, threads=1)
    subsets = Subsets(SIZE, settings(fraction=0.3))
    model, velocity = np.zeros(SIZE), np.zeros(SIZE)
    for number, metrics in enumerate(history, 1):
        chosen = subsets.at(number)
        link([walked(model, number, device, 3, 0.1)[chosen] for device in range(DEVICES)])
        plus, minus = np.float64(link.energies).T
        velocity *= 0.6
        velocity[chosen] += 0.4 * (plus - minus) / (plus + minus)
        model -= 0.2 * velocity
        assert metrics["loss"] == pytest.approx(np.mean((model - 1) ** 2), rel=1e-5)
    assert history[-1]["airtime_s"] == pytest.approx(8 * link.airtime_s)


def test_both_engines_agree():
    fast, streamed = (
        train(scheme="csc-fast", rounds=6, snr_db=None, engine=engine, **EVERY_PART)
        for engine in ("link", "blocks")
    )
    assert streamed == [pytest.approx(metrics, rel=1e-4) for metrics in fast]


@pytest.mark.parametrize("engine", ["link", "blocks"])
def test_resuming_is_exact(tmp_path, engine):
    given = {"scheme": "csc-fast", "engine": engine, **EVERY_PART}
    whole = train(rounds=9, **given)
    train(rounds=5, out=tmp_path, **given)
    rest = train(rounds=9, out=tmp_path, resume=True, **given)
    assert 0 < len(rest) < 9
    assert rest == whole[-len(rest) :]
