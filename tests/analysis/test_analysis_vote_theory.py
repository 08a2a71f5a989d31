"""The theory of votes, against tabulated values, closed forms and the link itself."""

import math

import numpy as np
import pytest
from gnuradio import aircomp
from gnuradio.aircomp import analysis
from gnuradio.aircomp.schemes.catalogue import SCHEMES
from gnuradio.aircomp.schemes.votes import VoteScheme
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom
from support.estimates import assert_mean

# From a separate float64 model: flat and EPA with a lead of 0, then both with a lead of 3.
TABLE = {
    (1, 0, 0): (0.42785, 0.42441, 0.42476, 0.42228),
    (1, 0, 20): (0.02385, 0.00140, 0.02290, 0.00109),
    (7, 3, 0): (0.35100, 0.31645, 0.35684, 0.31811),
    (7, 3, 20): (0.28560, 0.18707, 0.29846, 0.19067),
    (30, 20, 20): (0.38293, 0.32391, 0.39778, 0.33466),
}


@pytest.mark.parametrize(("plus", "minus", "vote_snr_db"), TABLE)
def test_tabulated_vote_errors(plus, minus, vote_snr_db):
    settings = {"votes_per_symbol": 1, "guard": 12, "backoff_db": None}
    settings["snr_db"] = vote_snr_db - 10 * math.log10(64)
    errors = [
        analysis.vote_error(plus, minus, channel=channel, lead=lead, **settings)
        for lead in (0, 3)
        for channel in ("flat", "epa")
    ]
    assert errors == pytest.approx(TABLE[plus, minus, vote_snr_db], abs=1e-5)


@given(st.integers(1, 9), st.integers(0, 9), st.floats(-30, 40))
def test_orthogonal_bins_give_the_simple_formula(plus, minus, snr_db):
    settings = {"votes_per_symbol": 3, "guard": 0}
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(SCHEMES, "pulses", VoteScheme("flat"))
        exact = analysis.vote_error(
            plus, minus, "pulses", symbols=3, channel="flat", snr_db=snr_db, **settings
        )
    vote_snr_db = analysis.vote_snr_db(snr_db, aircomp.Waveform(**settings))
    assert exact == pytest.approx(analysis.orthogonal_vote_error(plus, minus, vote_snr_db), 1e-5)


@pytest.mark.parametrize(
    ("plus", "minus", "settings"),
    [
        (7, 3, {}),
        (1, 0, {"snr_db": -3, "backoff_db": 1.0}),
        (3, 1, {"votes_per_symbol": 8, "channel": "flat"}),
        (2, 1, {"votes_per_symbol": 4, "timing_error_s": [-5e-8, 0, 5e-8], "lead": 0}),
        (2, 3, {"distances_m": [12, 45, 50, 55, 70], "snr_db": 0}),
        (2, 1, {"subcarriers": 37, "sweep": 20, "channel": "custom", "snr_db": None,
                "delays_s": [0, 4e-7], "powers_db": [0, -2]}),
    ],
)  # fmt: skip
def test_the_link_errs_as_often_as_theory_says(plus, minus, settings):
    link = aircomp.Link(devices=plus + minus, threads=1, **settings)
    votes = link.waveform.votes_per_symbol
    random = np.random.default_rng(3)
    studied = np.arange(2 * votes) * votes + np.arange(2 * votes) % votes  # one in each symbol

    def share_of_minus():
        values = random.standard_normal((plus + minus, 2 * votes * votes))
        values[:, studied] = np.repeat([1, -1], [plus, minus])[:, None]
        return np.mean(link(values)[studied] < 0)

    expected = analysis.vote_error(plus, minus, **settings)
    assert_mean([share_of_minus() for _ in range(3000)], expected)


def test_tiny_errors_keep_their_precision():
    # On a flat channel the error falls as 1 / SNR.
    settings = {"channel": "flat", "votes_per_symbol": 1}
    errors = [analysis.vote_error(1, 0, snr_db=snr_db, **settings) for snr_db in (50, 70)]
    assert errors[0] / errors[1] == pytest.approx(100, rel=1e-3)


@pytest.mark.parametrize(
    ("split", "settings", "cause"),
    [
        ((0, 0), {}, "at least one"),
        ((2, -1), {}, "at least one"),
        ((1, 0), {"scheme": "obda"}, "energy detector"),
        ((1, 0), {"channel": "awgn"}, "Rayleigh"),
        ((1, 0), {"channel": "etu"}, "prefix"),
        ((1, 0), {"doppler_hz": 100}, "Doppler"),
        ((1, 0), {"timing_jitter_s": 1e-8}, "jitter"),
        ((1, 0), {"symbols": 10**9}, "symbols"),
        ((1, 0), {"carrier_spread_hz": 1e5}, "carrier offset"),
        ((1, 0), {"antennas": 4}, "antenna"),
        ((1, 0), {"repetitions": 4}, "repetition"),
        ((1, 0), {"scheme": "fsk-mv"}, "spread votes"),
    ],
)
def test_cases_without_a_theory_are_refused(split, settings, cause):
    with pytest.raises(ValueError, match=cause):
        analysis.vote_error(*split, **settings)


@pytest.mark.parametrize("channel", ["flat", "epa"])
@pytest.mark.parametrize("snr_db", [-15, 0, 20])
def test_without_neighbours_the_detector_is_as_good_as_the_bound_assumes(channel, snr_db):
    settings = {"votes_per_symbol": 1, "channel": channel, "snr_db": snr_db}
    devices, window_noise = 5, 27 / 64 * 10 ** (-snr_db / 10)
    minus = np.arange(devices + 1)
    errors = [analysis.vote_error(devices - count, count, **settings) for count in minus]
    for wrong in (0.0, 0.1, 0.3, 0.45):  # the chance that a device's own sign is wrong
        assumed = (devices * wrong + window_noise) / (devices + 2 * window_noise)
        assert binom.pmf(minus, devices, wrong) @ errors <= assumed


def test_the_bound_is_the_descent_inequality_summed():
    rounds, batch, gap, smoothness, deviation = 400, 25, 3.0, 8.0, 5.0
    step = 1 / math.sqrt(smoothness * batch)
    slowdown = 1 + 2 * 13 / (32 * 10)  # 13 bins a window, Es/N0 = 32, 10 devices
    expected = slowdown * (gap / (rounds * step) + step * smoothness / 2)
    expected += 2 * math.sqrt(2) / 3 * deviation / math.sqrt(batch)
    bound = analysis.vote_convergence_bound(
        rounds=rounds, batch=batch, devices=10, snr_db=0,
        initial_gap=gap, smoothness=smoothness, deviation=deviation,
    )  # fmt: skip
    assert bound == pytest.approx(expected)


@pytest.mark.parametrize(
    ("rounds", "batch", "snr_db"), [(600, 4, 20), (300, 900, 20), (600, 60, -15)]
)
def test_training_stays_under_the_bound(rounds, batch, snr_db):
    """F(w) = ‖w‖² / 2, with Gaussian noise of unit variance on each sample's gradient."""
    size, devices = 40, 10
    link = aircomp.Link(devices=devices, snr_db=snr_db, threads=1)
    random = np.random.default_rng(5)
    model, norms = np.ones(size), []
    for _ in range(rounds):
        norms.append(np.abs(model).sum())
        gradients = model + random.standard_normal((devices, size)) / math.sqrt(batch)
        model -= link(gradients) / math.sqrt(size * batch)
    bound = analysis.vote_convergence_bound(
        rounds=rounds, batch=batch, devices=devices, snr_db=snr_db,
        initial_gap=size / 2, smoothness=size, deviation=size,
    )  # fmt: skip
    assert bound / 10 < np.mean(norms) < bound
