"""`Air` alone, and amplifiers and impairments as parts of every interface."""

import pickle

import numpy as np
import pytest
from gnuradio import aircomp
from support import reference
from support.estimates import updates
from support.flowgraphs import Stream, streamed, through


def symbols(devices, count=7, subcarriers=54):
    real, imaginary = np.random.default_rng(0).normal(size=(2, devices, count, subcarriers))
    return (real + 1j * imaginary) / np.sqrt(2)


@pytest.mark.parametrize(
    "given",
    [
        {},
        {"antennas": 4},
        {"shortcuts": False, "antennas": 2},
        {"cell_radius_m": 40, "compensation_exponent": 2},
        {"burst_symbols": 3, "timing_jitter_s": 3e-8},
    ],
    ids=str,
)
@pytest.mark.parametrize("active", [None, [0, 1, 1, 0, 1]], ids=str)
def test_without_noise_it_is_the_sum_of_responses_times_symbols(given, active):
    air, sent = aircomp.Air(devices=5, snr_db=None, **given), symbols(5)
    expected = np.einsum("k,klm,knm->lnm", active or np.ones(5), air.response(3), sent)
    assert reference.error_db(air(sent, 3, active), expected) < -100
    assert air.round == 3


def test_it_meets_the_channels_of_a_link():
    values, given = updates(4, 54), {"devices": 4, "snr_db": None, "seed": 9}
    gains = np.abs(aircomp.Air(**given).response(2)[:, 0])
    expected = np.mean(gains * values, axis=0) / reference.RAYLEIGH_MEAN
    assert reference.error_db(aircomp.Link("sgma", **given)(values, 2), expected) < -100


def test_its_noise_has_the_stated_power():
    air = aircomp.Air(devices=1, antennas=2, snr_db=3)
    assert air.noise_power == pytest.approx(54 / 64 * 10**-0.3)
    assert np.mean(np.abs(air(np.zeros((1, 500, 54)))) ** 2) == pytest.approx(
        air.noise_power, rel=0.02
    )


def test_its_amplifier_holds_the_backoff_for_a_gaussian_signal():
    given = {"devices": 1, "channel": "awgn", "snr_db": None}
    sent = symbols(1, 400)
    received = aircomp.Air(backoff_db=4, **given)(sent)
    assert np.mean(np.abs(received) ** 2) == pytest.approx(1, abs=0.03)
    assert -25 < reference.error_db(received, sent) < -15


def test_a_pickled_air_goes_on():
    air = aircomp.Air(devices=2, iq_gain_db=1)
    air(symbols(2))
    assert np.array_equal(pickle.loads(pickle.dumps(air))(symbols(2)), air(symbols(2)))


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        (np.ones((2, 54)), "shape"),
        (np.ones((3, 1, 54)), "shape"),
        (np.full((2, 1, 54), np.nan), "NaN"),
    ],
)
def test_wrong_symbols_are_refused(sent, cause):
    with pytest.raises(ValueError, match=cause):
        aircomp.Air(devices=2)(sent)


class Echo(aircomp.Impairment):
    """It declares nothing, and no shortcut would show it: it reaches into the next symbol."""

    echo_gain: float = aircomp.setting(0.5, "Of the echo.", ge=0)

    def apply(self, samples, place):
        return samples + self.echo_gain * np.pad(samples, (320, 0))[:-320]


class Hiss(aircomp.Impairment):
    side = "receiver"

    def apply(self, samples, place):
        return samples + place.random.normal(size=len(samples)) * (1 + place.radio)


class Unequal(aircomp.Impairment):
    pointwise = True

    def apply(self, samples, place):
        return samples * (1 + place.radio)


class Limiter(aircomp.Amplifier):
    def apply(self, samples, place):
        return samples / np.maximum(1, np.abs(samples))


def test_a_part_that_declares_nothing_has_its_effect_and_its_setting():
    air = aircomp.Air(devices=1, channel="awgn", snr_db=None, impairments=[Echo()], echo_gain=0.25)
    sent = symbols(1)
    assert air.method == "samples"
    assert (
        reference.error_db(air(sent), sent + 0.25 * np.pad(sent, [(0, 0), (1, 0), (0, 0)])[:, :-1])
        < -100
    )
    with pytest.raises(ValueError, match="echo_gain"):
        aircomp.Air(impairments=[Echo()], echo_gain=-1)


@pytest.mark.parametrize(
    ("given", "method"),
    [
        ({"impairments": [Echo()]}, "samples"),
        ({"impairments": [Hiss()], "antennas": 2}, "samples"),
        ({"impairments": [Unequal()]}, "table"),
        ({"iq_phase_deg": 20, "carrier_offset_hz": 1e3, "votes_per_symbol": 1}, "table"),
        ({"amplifier": Limiter(), "saturation": 3}, "samples"),
        ({"amplifier": "saleh", "cell_radius_m": 50}, "table"),
    ],
    ids=str,
)
def test_the_shortcut_the_samples_and_the_blocks_all_have_a_parts_effect(given, method):
    values, common = updates(1, 3, 300), {"soft": True, "snr_db": None, "burst_symbols": 64}
    link = aircomp.Link(devices=3, **common, **given)
    result = link(values[0])
    assert link.method == method
    slow = aircomp.Link(devices=3, shortcuts=False, **common, **given)(values[0])
    assert reference.error_db(result, slow) < -70
    assert reference.error_db(streamed(values, **common, **given)[0], slow) < -70
    without = {
        name: given[name] for name in given.keys() - {"impairments", "iq_phase_deg", "amplifier"}
    }
    assert reference.error_db(result, aircomp.Link(devices=3, **common, **without)(values[0])) > -50


def test_theory_refuses_a_part_that_it_knows_nothing_of():
    from gnuradio.aircomp import analysis

    with pytest.raises(ValueError, match="impairment"):
        analysis.vote_error(2, 1, impairments=[Echo()])


def test_iq_imbalance_has_the_image_of_theory():
    sent = np.eye(54)[None, None, 30]
    air = aircomp.Air(devices=1, channel="awgn", snr_db=None, iq_gain_db=1, iq_phase_deg=5)
    wanted, image = np.abs(air(sent)[0, 0, [30, 24]]) ** 2
    gain, cosine = 10 ** (1 / 20), np.cos(np.radians(5))
    assert image / wanted == pytest.approx(
        (1 - 2 * gain * cosine + gain**2) / (1 + 2 * gain * cosine + gain**2), rel=1e-3
    )
    assert wanted + image == pytest.approx(1, rel=1e-4)


@pytest.mark.parametrize("amplifier", ["saleh", Limiter()], ids=str)
def test_power_control_drives_any_amplifier_to_its_backoff(amplifier):
    link = aircomp.Link(devices=1, amplifier=amplifier, backoff_db=2, saturation=2)
    samples = link.transmit(updates(1, 500))[64:-64]
    assert np.abs(samples).max() <= 2.0001
    assert 10 * np.log10(4 / np.mean(np.abs(samples) ** 2)) == pytest.approx(2, abs=0.05)


def test_salehs_curve_peaks_at_saturation_with_its_phase():
    shape = {"saleh_beta_a": 1, "saleh_alpha_phi": np.pi / 3, "saleh_beta_phi": 1}
    block = aircomp.amplifier(amplifier="saleh", saturation=2, **shape)
    weak, peak, beyond = through(block, Stream(np.array([1e-3, 4, 8], complex))).items
    assert [weak, peak, abs(beyond)] == pytest.approx(
        [1e-3, 2 * np.exp(1j * np.pi / 6), 1.6], rel=1e-4
    )


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"amplifier": "tube"}, "rapp, saleh"),
        ({"amplifier": "saleh", "smoothness": 2}, "smoothness doesn't apply"),
        ({"amplifier": "saleh", "backoff_db": None}, "backoff_db"),
        ({"impairments": [Limiter()]}, "aircomp.Impairment"),
        ({"echo_gain": 1}, "no setting echo_gain"),
    ],
    ids=str,
)
def test_a_setting_that_would_go_unused_is_refused(given, cause):
    with pytest.raises(ValueError, match=cause):
        aircomp.Link(**given)
