"""The measurements, against signals whose answers are known and against float64 models."""

import math

import numpy as np
import pytest
from gnuradio import aircomp
from gnuradio.aircomp import analysis
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize
from support import reference
from support.estimates import assert_mean, gaussian, updates

MEASUREMENTS = [
    analysis.pmepr_db,
    analysis.cubic_metric_db,
    analysis.aclr_db,
    analysis.least_backoff_db,
]


def tone(cycles_per_sample, count=16384):
    return np.exp(2j * np.pi * cycles_per_sample * np.arange(count))


def sent(values=1200, scheme="csc-mv", **settings):
    settings = {"backoff_db": None, "channel": "awgn", "threads": 1} | settings
    link = aircomp.Link(scheme, devices=1, **settings)
    return link.transmit(updates(1, values)), link.waveform


def direct_aclr_db(burst):
    """A burst starts and ends in silence, so one transform of it needs no window."""
    power = np.abs(np.fft.fft(burst.astype(complex))) ** 2
    inside = np.abs(np.fft.fftfreq(len(burst)) * 256 + 0.5) < 27
    return 10 * np.log10(power[~inside].sum() / power[inside].sum())


def test_peaks_of_known_signals():
    two_tones = tone(1 / 8) + tone(1 / 4)
    assert analysis.pmepr_db(tone(0.1)) == pytest.approx(0, abs=1e-9)
    assert analysis.pmepr_db(two_tones) == pytest.approx(10 * math.log10(2))
    assert analysis.pmepr_db([1, 0, 0, 0]) == pytest.approx(10 * math.log10(4))
    assert analysis.cubic_metric_db(tone(0.1)) == pytest.approx(-1)
    assert analysis.cubic_metric_db(two_tones) == pytest.approx(10 * math.log10(2.5) / 1.52 - 1)


def test_cubic_metric_of_gaussian_noise():
    # E|x|⁶ = 3!. The estimate's relative variance is 10 / count, by the delta method.
    count = 200_000
    error_db = 10 / math.log(10) * math.sqrt(10 / count) / 1.52
    expected = 10 * math.log10(6) / 1.52 - 1
    assert analysis.cubic_metric_db(gaussian(count)) == pytest.approx(expected, abs=4.5 * error_db)


@pytest.mark.parametrize(("votes", "guard"), [(1, 26), (2, 12), (4, 5)])
def test_peaks_of_chirps_match_a_float64_model(votes, guard):
    count, random = 1500, np.random.default_rng(2)
    bins = np.zeros((count, 54), complex)
    places = (2 * np.arange(votes) + random.integers(0, 2, (count, votes))) * (1 + guard)
    np.put_along_axis(bins, places, 1j ** random.integers(0, 4, places.shape), axis=1)
    power = np.abs(np.fft.ifft(reference.shape(bins, reference.coefficients()), 256)) ** 2
    power /= power.mean(axis=1, keepdims=True)
    expected_db = 10 * np.log10([power.max(axis=1), np.mean(power**3, axis=1)])

    symbols = analysis.symbol_bodies(*sent(count * votes, votes_per_symbol=votes))
    assert_mean(analysis.pmepr_db(symbols) - expected_db[0], 0, slack=1e-4)
    assert_mean(analysis.cubic_metric_db(symbols) - (expected_db[1] / 1.52 - 1), 0, slack=1e-4)


@given(st.integers(1, 40), st.integers(1, 9), st.integers(2, 20))
def test_symbol_bodies_hold_only_the_subcarriers(symbols, burst_symbols, padding):
    bodies = analysis.symbol_bodies(
        *sent(2 * symbols, burst_symbols=burst_symbols, padding=padding)
    )
    spectra = np.abs(np.fft.fft(bodies))
    assert len(bodies) == symbols
    assert spectra[:, 27:-27].max() < 1e-5 * spectra.max()


def test_only_long_runs_of_zeros_are_silence():
    samples = np.r_[np.zeros(16), 1, np.zeros(15), 2, np.zeros(40), 3, np.zeros(16)]
    assert analysis.without_silence(samples).tolist() == [1, *[0] * 15, 2, 3]


@pytest.mark.parametrize("bins", [64, 101])
def test_spectrum_places_tones_and_keeps_their_power(bins):
    samples = 3 * tone(-20 / bins) + 0.1 * tone(0)
    frequencies_hz, power_db = analysis.spectrum(samples, 8e6, bins)
    power = 10 ** (power_db / 10)
    assert frequencies_hz[power.argmax()] == pytest.approx(-20 / bins * 8e6)
    assert power.sum() == pytest.approx(9.01)
    assert power[frequencies_hz == 0] == pytest.approx(0.01 / 1.5)  # Hann spreads over 1.5 bins


@pytest.mark.parametrize("leak_db", [-10, -45, -90])
def test_aclr_of_a_tone_outside_the_band(leak_db):
    samples = tone(0.2123) + 10 ** (leak_db / 20) * tone(-0.2077)
    band = analysis.Band(stream_rate=10e6, bandwidth_hz=1e6, centre_hz=2e6)
    assert analysis.aclr_db(samples, band) == pytest.approx(leak_db, abs=0.05)


def test_aclr_of_white_noise_is_a_ratio_of_widths():
    count = 400_000
    error_db = 10 / math.log(10) * math.sqrt(1.1 * (256 / 54 + 256 / 202) / count)
    expected = 10 * math.log10(202 / 54)
    assert analysis.aclr_db(gaussian(count)) == pytest.approx(expected, abs=4.5 * error_db)


@pytest.mark.parametrize(("scheme", "values"), [("csc-mv", 4000), ("obda", 216_000)])
def test_aclr_of_a_round_equals_one_long_transform(scheme, values):
    burst, waveform = sent(values, scheme)
    assert analysis.aclr_db(burst, waveform) == pytest.approx(direct_aclr_db(burst), abs=0.1)


def test_a_waveforms_band():
    assert analysis.band_of() == analysis.Band(80e6, 54 * 312_500, -156_250)
    assert analysis.band_of(aircomp.Waveform(subcarriers=53)).centre_hz == 0


@pytest.mark.parametrize("smoothness", [2, 3])
def test_least_backoff_equals_a_float64_search(smoothness):
    burst, _ = sent(510)
    drive = optimize.brentq(
        lambda drive: direct_aclr_db(reference.rapp(drive * burst, 1, smoothness)) + 22, 0.1, 10
    )
    output = reference.rapp(drive * burst[burst != 0], 1, smoothness)
    expected = -10 * np.log10(np.mean(np.abs(output) ** 2))
    found = analysis.least_backoff_db(burst, smoothness=smoothness)
    assert found == pytest.approx(expected, abs=0.05)


def test_a_link_at_the_least_backoff_just_meets_the_limit():
    backoff_db = analysis.least_backoff_db(sent()[0], limit_db=-24)
    amplified, _ = sent(backoff_db=backoff_db)
    assert analysis.aclr_db(amplified) == pytest.approx(-24, abs=0.1)
    assert reference.error_db(analysis.amplify(sent()[0], backoff_db), amplified) < -50


def test_aclr_against_backoff_is_that_of_the_link():
    backoffs_db, aclrs_db = analysis.aclr_against_backoff(sent()[0])
    assert backoffs_db[0] < 1
    assert backoffs_db[-1] == pytest.approx(30, abs=0.01)
    for backoff_db, aclr_db in zip(backoffs_db[2::5], aclrs_db[2::5], strict=True):
        assert analysis.aclr_db(sent(backoff_db=backoff_db)[0]) == pytest.approx(aclr_db, abs=0.1)


def test_limits_that_need_no_backoff_or_that_none_can_meet():
    assert analysis.least_backoff_db(tone(0.01)) == 0.01
    assert analysis.least_backoff_db(sent()[0], limit_db=-40) == math.inf


@pytest.mark.parametrize("measure", MEASUREMENTS)
@pytest.mark.parametrize("gain", [1e-12, -3j, 1e12])
def test_gain_changes_nothing(measure, gain):
    burst, _ = sent(100)
    assert measure(burst * np.complex64(gain)) == pytest.approx(measure(burst), abs=0.01)


@pytest.mark.parametrize("measure", [*MEASUREMENTS, analysis.spectrum])
@pytest.mark.parametrize(
    ("samples", "cause"),
    [
        ([], "shape"),
        (1.0, "shape"),
        ([0] * 99, "zeros"),
        ([1, np.nan], "finite"),
        (["1"], "numbers"),
    ],
)
def test_bad_samples_are_refused(measure, samples, cause):
    with pytest.raises(ValueError, match=cause):
        measure(samples)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: analysis.aclr_db(tone(0, 50)), "76 samples"),
        (lambda: analysis.aclr_db(np.ones((2, 999))), "shape"),
        (lambda: analysis.Band(1e6, 1e6), "bandwidth_hz"),
        (lambda: analysis.Band(1e6, 5e5, 3e5), "outside"),
        (lambda: analysis.aclr_db(tone(0), 20e6), "Band or a Waveform"),
        (lambda: analysis.spectrum(tone(0, 50)), "bins"),
        (lambda: analysis.least_backoff_db(tone(0), limit_db=22), "below 0"),
        (lambda: analysis.amplify(tone(0), -3), "backoff_db"),
        (lambda: analysis.symbol_bodies(tone(0, 999), aircomp.Waveform()), "whole bursts"),
        (lambda: analysis.range_m(backoff_db=40), "reference_backoff_db"),
        (lambda: analysis.range_m(backoff_db=math.inf), "backoff_db"),
        (lambda: analysis.received_snr_db([-1]), "distances_m"),
    ],
)
def test_bad_settings_are_refused(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_ranges_of_the_papers_backoffs():
    ranges_m = [analysis.range_m(backoff_db=level) for level in (10.5, 3.3, 4.4)]
    assert ranges_m == pytest.approx([30.73, 46.51, 43.65], abs=0.005)
    assert analysis.range_m(backoff_db=None) == math.inf


@given(st.floats(1, 25), st.floats(1, 4))
def test_snr_against_distance_follows_the_power_law(backoff_db, beta):
    settings = {"backoff_db": backoff_db, "compensation_exponent": beta}
    distances_m = np.array([0.5, 1, 1.01, 2]) * analysis.range_m(**settings)
    expected = [reference.received_power(r, 10, 4, beta, 30, backoff_db) for r in distances_m]
    snrs_db = analysis.received_snr_db(distances_m, snr_db=7, **settings)
    np.testing.assert_allclose(snrs_db, 7 + 10 * np.log10(expected), atol=1e-4)
    assert snrs_db[1] - snrs_db[3] == pytest.approx(40 * math.log10(2), abs=1e-4)
