"""Each baseline against its closed form or an independent optimiser."""

from pathlib import Path

import numpy as np
import pytest
from gnuradio import aircomp
from gnuradio.aircomp.schemes.baselines.beamforming import fairest_beam
from scipy import optimize, stats
from support.estimates import assert_mean, gaussian, updates

SUBCARRIERS = 54
CELL = {"distances_m": [10, 20, 40, 55, 70], "backoff_db": None, "compensation_exponent": 3}
EXAMPLE = f"{Path(__file__).parents[2]}/examples/clipped_inversion.py:scheme"


def signs(devices, size):
    return np.sign(updates(devices, size))


def on_subcarriers(values):
    return values.reshape(*values.shape[:-1], -1, SUBCARRIERS)


def least_error_of_a_sum(sizes, noise):
    """Over the amplitudes from 0 to 1, and the server's factor."""

    def error(point):
        return np.sum((point[0] * sizes * point[1:] - 1) ** 2) + noise * point[0] ** 2

    bounds = [(0, None)] + [(0, 1)] * len(sizes)
    return optimize.minimize(error, np.ones(len(sizes) + 1), bounds=bounds, tol=1e-12).fun


@pytest.mark.parametrize("cell", [{}, CELL], ids=["level", "cell"])
@pytest.mark.parametrize("snr_db", [-5, 5, 20])
def test_optimal_power_errs_as_little_as_a_numerical_minimum(snr_db, cell):
    given = {"devices": 5, "snr_db": snr_db, **cell}
    link, air = aircomp.Link("optimal-power", unbiased=False, **given), aircomp.Air(**given)
    values = signs(5, 4000 * SUBCARRIERS)
    errors = on_subcarriers(5 * link(values) - values.sum(axis=0))[:, ::9] ** 2
    sizes = abs(air.response(1)[:, 0, ::9]).T.astype(float)
    assert_mean(errors, [least_error_of_a_sum(row, air.noise_power / 2) for row in sizes])


@pytest.mark.parametrize("scheme", ["optimal-power", "cotaf", "beamforming", "blind"])
def test_no_device_passes_its_budget(scheme):
    values = signs(4, SUBCARRIERS) * np.array([[1], [7], [3], [7]])
    link = aircomp.Link(scheme, devices=4, channel="flat", ramp=0, padding=0)
    powers = np.array(
        [
            [np.mean(abs(link.transmit(values, device, round)[-256:]) ** 2) for device in range(4)]
            for round in range(1, 30)
        ]
    )
    assert 0.7 < powers.max() < 1.0001
    assert powers[:, 0].max() < 1.0001 / 49


@pytest.mark.parametrize("cell", [{}, CELL], ids=["level", "cell"])
def test_cotaf_averages_those_above_the_threshold_with_the_noise_of_that_level(cell):
    given = {"devices": 5, "snr_db": 10, "seed": 3, **cell}
    link, air = aircomp.Link("cotaf", unbiased=False, threshold=0.5, **given), aircomp.Air(**given)
    values = signs(5, 500 * SUBCARRIERS) * np.arange(1, 6)[:, None]
    sends = abs(air.response(1)) ** 2 >= 0.5
    senders = sends.sum(axis=0)[0]
    assert len(set(senders)) > 1
    mean = (on_subcarriers(values) * sends).sum(axis=0) / senders.clip(1)
    errors = on_subcarriers(link(values)) - mean
    assert not errors[:, senders == 0].any()
    scaled = (errors * senders)[:, senders > 0].ravel()
    assert_mean(scaled**2, 5**2 * air.noise_power / 2 / 0.5)


def best_weakest_gain(channels):
    """The shortest beam that gives every device a gain of 1, from several starts."""
    real, imaginary = (np.hstack([c.real, -c.imag]) for c in (channels, -1j * channels))

    def gains(beam):
        return (real @ beam) ** 2 + (imaginary @ beam) ** 2

    beams = [
        optimize.minimize(
            lambda beam: beam @ beam,
            start,
            jac=lambda beam: 2 * beam,
            constraints={"type": "ineq", "fun": lambda beam: gains(beam) - 1},
        ).x
        for start in updates(6, real.shape[1]).astype(float)
    ]
    return max(gains(beam).min() / (beam @ beam) for beam in beams)


@pytest.mark.parametrize(("devices", "antennas"), [(1, 3), (3, 2), (10, 4), (6, 8)])
def test_the_beam_is_as_fair_as_a_numerical_optimum(devices, antennas):
    channels = gaussian((devices, antennas, 6))
    beams = fairest_beam(channels.astype(np.complex64), np.random.default_rng(0))
    np.testing.assert_allclose(np.linalg.norm(beams, axis=0), 1, rtol=1e-5)
    weakest = abs(np.einsum("klm,lm->km", channels, beams)).min(axis=0) ** 2
    short_db = 10 * np.log10(
        [best_weakest_gain(each) for each in channels.T.swapaxes(1, 2)] / weakest
    )
    assert short_db.mean() < 0.3
    assert short_db.max() < 0.7


@pytest.mark.parametrize("antennas", [1, 4])
def test_beamforming_errs_by_the_noise_over_the_weakest_gain(antennas):
    given = {"devices": 5, "channel": "flat", "antennas": antennas, "snr_db": 5, **CELL}
    air, values = aircomp.Air(**given), signs(5, 50_000)
    error = np.mean((aircomp.Link("beamforming", **given)(values) - values.mean(axis=0)) ** 2)
    weakest = best_weakest_gain(air.response(1)[..., 0].astype(complex))
    assert error == pytest.approx(air.noise_power / (2 * weakest * 5**2), rel=0.08)


def test_blind_matches_the_sum_of_the_estimates():
    given = {"devices": 5, "antennas": 3, "snr_db": None, "csi_error": 0.2}
    air, values = aircomp.Air(**given), updates(5, SUBCARRIERS)
    received = np.einsum("klm,km->lm", air.response(1), values)
    expected = (air.estimate(1).sum(axis=0).conj() * received).real.sum(axis=0) / (5 * 3)
    estimate = aircomp.Link("blind", unbiased=False, **given)(values)
    np.testing.assert_allclose(estimate, expected, atol=1e-4)


@pytest.mark.parametrize("antennas", [4, 16, 64])
@pytest.mark.parametrize("unbiased", [False, True])
def test_blind_interference_falls_with_the_antennas(antennas, unbiased):
    given = {"devices": 6, "channel": "flat", "snr_db": None, "unbiased": unbiased}
    link, values = aircomp.Link("blind", antennas=antennas, **given), updates(6, 20)
    errors = [np.mean((link(values) - values.mean(axis=0)) ** 2) for _ in range(300)]
    spread, common = values.var(axis=0).mean(), np.mean(values.mean(axis=0) ** 2)
    published = (spread / 2 + common) / antennas
    assert_mean(errors, spread / 2 / (antennas - 1) if unbiased else published)


@pytest.mark.parametrize("antennas", [1, 2])
@pytest.mark.parametrize("scheme", ["airfl-mem", "ncairfl"])
def test_in_the_long_run_a_memory_loses_and_gains_nothing(scheme, antennas):
    # One device on a plain channel, since fading and cross terms spread what an energy delivers.
    plain = {"devices": 1, "channel": "awgn"} if scheme == "ncairfl" else {"devices": 4}
    link = aircomp.Link(scheme, antennas=antennas, snr_db=None, threshold=1, **plain)
    values = updates(30, plain["devices"], 70)
    delivered = np.sum([link(update) for update in values], axis=0)
    owed = np.concatenate(list(link.state().values())).reshape(values.shape[1:])
    assert abs(owed).max() > 0.5
    np.testing.assert_allclose(delivered + owed.mean(0), values.sum(0).mean(0), atol=1e-3)


@pytest.mark.parametrize("antennas", [1, 3])
def test_ncairfl_hears_an_exponential_energy_on_each_antenna(antennas):
    link = aircomp.Link("ncairfl", devices=3, channel="flat", antennas=antennas, snr_db=None)
    values = np.tile([[1.0], [2], [6]], 16)
    # Each earlier round starts without memory, and sends the values that have its signs.
    largest = [row[row > 1e-6] for row in (link(values, round) for round in range(600, 0, -1))]
    energies = [row[0] for row in largest if len(row)]
    assert stats.kstest(energies, stats.gamma(antennas, scale=3 / antennas).cdf).pvalue > 1e-3


def test_ncairfl_takes_off_the_noise_that_it_hears_on_silent_subcarriers():
    link = aircomp.Link("ncairfl", devices=1, channel="awgn", snr_db=-30)
    values = np.ones((1, 10 * SUBCARRIERS))
    noise = aircomp.Air(snr_db=-30).noise_power * 270 / (11 * SUBCARRIERS)  # half the values go
    powers = [np.mean(link(values, round) ** 2) / noise**2 for round in range(100, 0, -1)]
    assert_mean(powers, 1 + 1 / SUBCARRIERS, slack=0.01)  # it would be 2 with the noise left in


def test_the_example_inverts_up_to_its_boost():
    given = {"devices": 3, "snr_db": None}
    values = updates(3, SUBCARRIERS)
    weights = np.minimum(1, abs(aircomp.Air(**given).response(1)[:, 0]) * 10 ** (3 / 20))
    assert 0.1 < np.mean(weights < 1) < 0.9
    estimate = aircomp.Link(EXAMPLE, boost_db=3, **given)(values)
    np.testing.assert_allclose(estimate, np.average(values, 0, weights), atol=1e-4)
    noisy = aircomp.Link(EXAMPLE, csi_error=0.5, antennas=2, **given)
    assert_mean([noisy(np.ones((3, SUBCARRIERS))).mean() for _ in range(200)], 1)
