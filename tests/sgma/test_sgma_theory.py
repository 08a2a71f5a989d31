"""SGMA's moments and bounds against the link."""

import numpy as np
import pytest
from gnuradio import aircomp
from gnuradio.aircomp.analysis import SgmaTheory, snr_db_for_noise, subcarrier_noise_variance
from gnuradio.aircomp.experiments.reproduce import sgma_bounds
from gnuradio.aircomp.experiments.reproduce.sgma_methods import shown_rounds
from scipy import stats

ROUNDS = 4000
RICE = stats.rice(np.sqrt(2 * 4), scale=np.sqrt(1 / 10))  # K = 4, of unit power
FADING = {
    "flat": {},
    "epa": {},
    "awgn": {"mean_gain": 1, "gain_variance": 0},
    "rician": {"mean_gain": RICE.mean(), "gain_variance": RICE.var()},
}


def assert_mean(samples, expected):
    error = np.std(samples, axis=0) / np.sqrt(len(samples))
    np.testing.assert_array_less(np.abs(np.mean(samples, axis=0) - expected), 4 * error)


@pytest.mark.parametrize("channel", FADING)
@pytest.mark.parametrize("snr_db", [-5, 20])
def test_the_aggregate_is_unbiased_with_the_predicted_variance(channel, snr_db):
    values = np.random.default_rng(0).normal(1, 1, (6, 5)) * [0, 0.1, 1, 2, 4]
    numerology = {"fft_size": 128, "subcarriers": 50}
    link = aircomp.Link(
        "sgma", devices=6, channel=channel, snr_db=snr_db, energy_gain=0.4, **numerology
    )
    noise = subcarrier_noise_variance(snr_db, link.waveform)
    assert snr_db_for_noise(noise, link.waveform) == pytest.approx(snr_db)
    errors = np.array([link(values) for _ in range(ROUNDS)]) - values.mean(axis=0)
    assert_mean(errors, 0)
    assert_mean(errors**2, SgmaTheory(6, noise, 0.4, **FADING[channel]).error_variance(values))


def test_the_second_moment_is_reached_by_devices_that_agree():
    values = np.tile([3.0, 0, -4], (4, 1))
    link = aircomp.Link(
        "sgma", devices=4, channel="flat", snr_db=-10, energy_gain=1, unbiased=False
    )
    theory = SgmaTheory(4, subcarrier_noise_variance(-10))
    squares = [np.sum(link(values) ** 2) for _ in range(ROUNDS)]
    assert_mean(squares, theory.second_moment(gradient_bound=5, size=3))


def test_without_a_channel_the_bounds_are_the_textbook_ones():
    theory = SgmaTheory(7, 0, mean_gain=1, gain_variance=0)
    best_constant_steps = np.full(100, 2 / (5 * np.sqrt(100)))
    assert theory.convex_bound(best_constant_steps, 2, 5, 3)[-1] == pytest.approx(2 * 5 / 10)
    assert theory.strongly_convex_bound(99, 0.5, 5, 3) == pytest.approx(2 * 25 / (0.5 * 100))


def test_a_weaker_channel_that_the_steps_make_up_for_changes_no_bound():
    """The printed theorems lack this symmetry, which shows the missing factors of μ_h."""
    strong, weak = SgmaTheory(5, 2, 1, 1, 0.3), SgmaTheory(5, 2, 100, 0.1, 0.003)
    np.testing.assert_allclose(
        weak.convex_bound([10, 5, 3], 1, 2, 3), strong.convex_bound([1, 0.5, 0.3], 1, 2, 3)
    )
    assert weak.strongly_convex_bound(9, 1, 2, 3) == pytest.approx(
        strong.strongly_convex_bound(9, 1, 2, 3)
    )


@pytest.mark.parametrize("energy_gain", [0.01, 1])
@pytest.mark.parametrize("strongly_convex", [False, True])
def test_descent_stays_under_its_bound_and_falls_as_fast(strongly_convex, energy_gain):
    rounds, step = 600, 0.3
    numbers = np.array(shown_rounds(rounds))
    theory = SgmaTheory(10, sgma_bounds.NOISE_VARIANCE, energy_gain)
    if strongly_convex:
        steps = {"step_rule": "strongly-convex"}
        bound = theory.strongly_convex_bound(numbers, 1, np.sqrt(10), 20)
    else:
        steps = {"step": step, "step_rule": "inverse-sqrt", "averaging": "step-weighted"}
        sizes = step / np.sqrt(np.arange(1, rounds + 1)) / theory.mean_gain
        bound = theory.convex_bound(sizes, 1, np.sqrt(2), 20)[numbers - 1]
    case = {"energy_gain": energy_gain, "strongly_convex": strongly_convex, **steps}
    risks = np.array([sgma_bounds.descend(rounds, seed, **case) for seed in range(6)])
    assert (risks.mean(axis=0) < bound).all()
    late = numbers > 100
    slopes = np.polyfit(np.log(numbers[late]), np.log(risks[:, late]).T, 1)[0]
    bound_slope = np.polyfit(np.log(numbers[late]), np.log(bound[late]), 1)[0]
    assert slopes.mean() < bound_slope + 4 * stats.sem(slopes)


@pytest.mark.parametrize("strongly_convex", [False, True])
def test_the_test_problems_have_the_constants_that_the_bounds_are_given(strongly_convex):
    task = sgma_bounds.Bowl(10, strongly_convex)
    bound = sgma_bounds.STRONG_GRADIENT_BOUND if strongly_convex else np.sqrt(2)
    for direction in np.random.default_rng(0).standard_normal((50, 20)):
        model = sgma_bounds.RADIUS * direction / np.linalg.norm(direction)
        gradients = task.gradients(model, 1, range(10))
        assert np.sum(gradients**2) / 10 <= bound**2 * (1 + 1e-5)
        rise = task.evaluate(model * (1 + 1e-7))["loss"] - task.evaluate(model)["loss"]
        assert rise / 1e-7 == pytest.approx(gradients.mean(axis=0) @ model, rel=1e-4)


def test_impossible_theory_is_refused():
    with pytest.raises(ValueError, match="energy_gain must be above 0"):
        SgmaTheory(3, 1, 0)
    with pytest.raises(ValueError, match=r"shape \(3, n\)"):
        SgmaTheory(3, 1).error_variance(np.ones((4, 2)))
