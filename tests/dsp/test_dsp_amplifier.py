"""The Rapp amplifier, and the Power Control that drives it."""

import numpy as np
import pytest
from gnuradio import aircomp
from hypothesis import given
from hypothesis import strategies as st
from support import reference
from support.estimates import gaussian, updates
from support.flowgraphs import Stream, sent, through

SMOOTHNESSES = [0.1, 0.5, 1, 2, 2.7, 3, 4, 5, 100, 1e6]


def at_amplitudes(amplitudes):
    phasors = np.exp(2j * np.pi * np.random.default_rng(0).random(len(amplitudes)))
    return (amplitudes * phasors).astype(np.complex64)


def assert_is_rapp(x, saturation, smoothness, tolerance):
    y = through(aircomp.rapp_pa(saturation, smoothness), x).items
    np.testing.assert_allclose(y, reference.rapp(x, saturation, smoothness), rtol=tolerance)


def backoff_db(samples, saturation=1):
    return -10 * np.log10(np.mean(np.abs(samples[samples != 0] / saturation) ** 2))


@pytest.mark.parametrize("smoothness", SMOOTHNESSES)
def test_rapp_follows_its_formula(simd_target, smoothness):
    assert_is_rapp(at_amplitudes(np.r_[0, 1, np.geomspace(1e-3, 1e3, 1001)]), 1, smoothness, 3e-6)


@given(st.floats(-6, 6), st.floats(0.1, 20), st.integers(1, 70))
def test_rapp_takes_any_setting_and_length(decades, smoothness, count):
    assert_is_rapp((10**decades * gaussian(count)).astype("F"), 10**decades, smoothness, 3e-6)


@pytest.mark.parametrize("smoothness", [1, 3, 4, 2.7, 100])
@pytest.mark.parametrize("saturation", [1e-6, 1, 1e6])
def test_rapp_holds_for_extreme_inputs(saturation, smoothness):
    x = at_amplitudes(np.geomspace(1e-30, 1e30, 601))
    assert_is_rapp(x, saturation, smoothness, 2e-5)


@pytest.mark.parametrize("smoothness", [3, 2.7])
def test_rounding_does_not_depend_on_a_samples_place_in_a_chunk(simd_target, smoothness):
    x, amplifier = gaussian(2000), aircomp.rapp_pa(1, smoothness)
    assert np.array_equal(through(amplifier, x).items, through(amplifier, x, chunk=7).items)


@pytest.mark.parametrize("bad", [np.nan, np.inf, complex(1, np.nan), complex(0, -np.inf)])
@pytest.mark.parametrize("smoothness", [3, 2.7])
def test_a_bad_sample_stays_bad_and_spoils_no_other(simd_target, smoothness, bad):
    x = gaussian(40)
    expected = reference.rapp(x, 1, smoothness)
    x[17] = bad
    y = through(aircomp.rapp_pa(1, smoothness), x).items
    assert not np.isfinite(y[17])
    np.testing.assert_allclose(np.delete(y, 17), np.delete(expected, 17), rtol=3e-6)


@pytest.mark.parametrize("name", ["saturation", "smoothness"])
@pytest.mark.parametrize("value", [0, -1, np.nan, np.inf])
def test_a_bad_curve_is_refused_and_the_old_one_kept(name, value):
    with pytest.raises(ValueError, match=name):
        aircomp.rapp_pa(**{name: value})
    amplifier = aircomp.rapp_pa(2, 5)
    with pytest.raises(ValueError, match=name):
        getattr(amplifier, f"set_{name}")(value)
    assert (amplifier.saturation(), amplifier.smoothness()) == (2, 5)


@pytest.mark.parametrize("wanted_db", [0.5, 3.3, 10, 30])
@pytest.mark.parametrize(
    "settings",
    [
        {"votes_per_symbol": 1},
        {"votes_per_symbol": 2},
        {"votes_per_symbol": 4, "smoothness": 1.5, "saturation": 0.2},
        {"scheme": "sgma"},
    ],
    ids=str,
)
def test_the_amplifier_works_at_the_back_off(settings, wanted_db):
    link = aircomp.Link(devices=1, channel="awgn", backoff_db=wanted_db, **settings)
    samples = link.transmit(updates(1, 50_000 if "scheme" in settings else 5000))
    assert backoff_db(samples, link.settings.saturation) == pytest.approx(wanted_db, abs=0.05)


def test_a_constant_envelope_is_driven_exactly_and_its_power_tagged():
    control = aircomp.power_control(scheme=None, backoff_db=2, saturation=3, smoothness=1.5)
    tone = Stream(np.exp(0.1j * np.arange(100)), [(40, "mine", 7)])
    result = through([control, aircomp.rapp_pa(3, 1.5)], tone)
    assert backoff_db(result.items, 3) == pytest.approx(2, abs=1e-4)
    assert result.tags == [(0, "nominal_power", pytest.approx(9 * 10**-0.2)), (40, "mine", 7)]


def test_power_rises_with_distance_up_to_the_ceiling():
    distances_m = np.array([5, 10, 20, 46, 47, 50])
    bursts = sent(updates(1, 6, 512), "rapp_pa", distances_m=distances_m).bursts()
    expected = np.maximum(3.3, 30 - 40 * np.log10(distances_m / 10))
    assert expected[3] > expected[4] == 3.3  # the range is 46.5 m
    assert [backoff_db(burst.items) for burst in bursts] == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize(("alpha", "beta", "least_db"), [(4, 4, 10.5), (4, 4, 3.3), (3.5, 2, 20)])
@pytest.mark.parametrize("distance_m", [10, 30, 50])
def test_only_devices_out_of_range_arrive_weak(distance_m, alpha, beta, least_db):
    received = sent(
        updates(1, 1, 512),
        "fading_mac",
        channel="awgn",
        snr_db=None,
        distances_m=[distance_m],
        path_loss_exponent=alpha,
        compensation_exponent=beta,
        backoff_db=least_db,
    )
    expected = reference.received_power(distance_m, 10, alpha, beta, 30, least_db)
    assert -backoff_db(received.items[64:-64]) == pytest.approx(10 * np.log10(expected), abs=0.05)


def test_devices_are_uniform_in_area():
    distances_m = aircomp.place_devices(1000, 50, 10, seed=3)
    shares = (distances_m**2 - 100) / 2400
    assert np.all(np.abs(shares - (np.arange(1000) + 0.5) / 1000) <= 0.5e-3)
