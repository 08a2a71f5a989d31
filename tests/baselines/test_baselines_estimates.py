"""Several antennas, and channel estimates that are noisy or old."""

import numpy as np
import pytest
from gnuradio import aircomp
from scipy import special
from support.estimates import assert_mean, updates

ANALOG = ["sgma", "fdm", "baa", "ecesa", "airfl-mem"]
LINEAR = ["optimal-power", "cotaf", "beamforming", "blind"]


def gains(scheme, devices, rounds, **given):
    link = aircomp.Link(scheme, devices=devices, snr_db=40, **given)
    return [link(np.ones((devices, 54))).mean() for _ in range(rounds)]


@pytest.mark.parametrize(
    ("devices", "channel", "csi_error", "threshold"),
    [(1, "flat", 0, 1.5), (2, "rician", 0.5, 1), (2, "awgn", 0.5, 2), (10, "epa", 0.3, 1)],
)
@pytest.mark.parametrize("scheme", [*ANALOG, *LINEAR])
def test_several_antennas_give_an_unbiased_mean(scheme, devices, channel, csi_error, threshold):
    given = {"channel": channel, "csi_error": csi_error, "threshold": threshold, "antennas": 2}
    if (scheme, channel) == ("blind", "awgn"):  # two antennas tell too little of the common phase
        given["antennas"] = 32
    rounds = 40 if scheme == "beamforming" else 400 // devices**0.5
    assert_mean(gains(scheme, devices, int(rounds), **given), 1, slack=0.01)


@pytest.mark.parametrize(
    ("devices", "channel"), [(1, "flat"), (2, "rician"), (10, "epa"), (10, "awgn")]
)
@pytest.mark.parametrize("scheme", [*ANALOG, "obda", "optimal-power"])
def test_more_antennas_err_less(scheme, devices, channel):
    values = np.tile(updates(1, 108), (devices, 1))
    truth = np.sign(values[0]) if scheme == "obda" else values[0]

    def error(antennas):
        snr_db = -12 if scheme == "obda" else -5
        link = aircomp.Link(
            scheme, devices=devices, channel=channel, antennas=antennas, snr_db=snr_db
        )
        return np.mean([(link(values) - truth) ** 2 for _ in range(30)])

    assert error(8) < 0.85 * error(1)


def test_devices_that_take_turns_each_get_the_whole_array():
    given = {"devices": 3, "antennas": 4, "snr_db": None}
    values, sizes = updates(3, 54), np.linalg.norm(aircomp.Air(**given).response(1), axis=1)
    estimate = aircomp.Link("fdm", unbiased=False, **given)(values)
    np.testing.assert_allclose(estimate, (sizes * values).mean(axis=0), atol=1e-4)


@pytest.mark.parametrize("age_s", [0, 1e-3, 2e-3, 3.83e-3, 6e-3])
def test_an_old_estimate_follows_clarkes_autocorrelation(age_s):
    air = aircomp.Air(devices=4000, channel="flat", doppler_hz=100, csi_age_s=age_s)
    products = air.response(1)[:, 0, 0] * air.estimate(1)[:, 0, 0].conj()
    assert_mean(products, special.j0(2 * np.pi * 100 * age_s))


def test_a_carrier_offset_has_turned_the_channel_since_an_old_estimate():
    offsets_hz = np.array([0, 40, -300])
    air = aircomp.Air(devices=3, antennas=2, carrier_offset_hz=offsets_hz, csi_age_s=1e-3)
    turns = np.exp(2j * np.pi * offsets_hz * 1e-3)[:, None, None]
    np.testing.assert_allclose(air.response(1), air.estimate(1) * turns, atol=1e-5)


@pytest.mark.parametrize("scheme", ["sgma", "airfl-mem", *LINEAR])
def test_old_estimates_shrink_a_mean_by_their_correlation(scheme):
    given = {"channel": "flat", "doppler_hz": 100, "csi_age_s": 2e-3, "antennas": 2}
    assert_mean(gains(scheme, 8, 60, **given)[5:], special.j0(2 * np.pi * 0.2), slack=0.01)
