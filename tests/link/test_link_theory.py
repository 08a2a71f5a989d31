"""Vote errors and the analog estimate's moments, against theory."""

import numpy as np
import pytest
from gnuradio import aircomp
from gnuradio.aircomp.schemes.catalogue import SCHEMES
from gnuradio.aircomp.schemes.votes import VoteScheme
from support import reference
from support.estimates import assert_mean, updates

COLUMNS = [("flat", 0), ("epa", 0), ("flat", 3), ("epa", 3)]
VOTE_ERRORS = {  # by votes for, votes against, and Es/N0 in dB
    (1, 0, 0): [0.42785, 0.42441, 0.42476, 0.42228],
    (1, 0, 20): [0.02385, 0.00140, 0.02290, 0.00109],
    (7, 3, 0): [0.35100, 0.31645, 0.35684, 0.31811],
    (7, 3, 20): [0.28560, 0.18707, 0.29846, 0.19067],
    (30, 20, 20): [0.38293, 0.32391, 0.39778, 0.33466],
}
CELLS = [
    (*row, *column, rate)
    for row, rates in VOTE_ERRORS.items()
    for column, rate in zip(COLUMNS, rates, strict=True)
]


def error_rates(plus, minus, es_n0_db, rounds, **settings):
    """Each round's share of wrong votes. Rounds are independent, while a round's votes aren't."""
    link = aircomp.Link(
        devices=plus + minus,
        votes_per_symbol=1,
        snr_db=es_n0_db - 10 * np.log10(64),
        backoff_db=None,
        **settings,
    )
    values = np.repeat([[1], [-1]], [plus, minus], axis=0) * np.ones(32, np.float32)
    return np.mean(np.array([link(values) for _ in range(rounds)]) < 0, axis=1)


@pytest.mark.parametrize(("plus", "minus", "es_n0_db", "channel", "lead", "rate"), CELLS)
def test_the_table_of_vote_errors_is_the_exact_theory(plus, minus, es_n0_db, channel, lead, rate):
    exact = reference.vote_error(plus, minus, 10 ** (-es_n0_db / 10), channel, guard=12, lead=lead)
    assert exact == pytest.approx(rate, abs=1e-5)


@pytest.mark.parametrize(("plus", "minus", "es_n0_db", "channel", "lead", "rate"), CELLS)
def test_vote_errors_match_the_table(plus, minus, es_n0_db, channel, lead, rate):
    rounds = 6000 // int(np.sqrt(plus + minus))
    assert_mean(
        error_rates(plus, minus, es_n0_db, rounds, channel=channel, guard=12, lead=lead), rate
    )


@pytest.mark.parametrize(("plus", "minus", "es_n0_db"), [(1, 0, 3), (3, 2, 10)])
def test_one_orthogonal_bin_a_side_has_the_closed_form(monkeypatch, plus, minus, es_n0_db):
    noise = 10 ** (-es_n0_db / 10)
    monkeypatch.setitem(SCHEMES, "flat-mv", VoteScheme("flat"))
    rates = error_rates(plus, minus, es_n0_db, 3000, scheme="flat-mv", channel="flat", guard=0)
    assert_mean(rates, (minus + noise) / (plus + minus + 2 * noise))


def test_an_early_device_needs_the_lead():
    values = updates(1, 2000)

    def wrong(**settings):
        link = aircomp.Link(
            devices=1, channel="awgn", snr_db=None, timing_error_s=-50e-9, **settings
        )
        return np.mean(link(values) != np.sign(values[0]))

    assert wrong() == 0
    assert wrong(lead=0) > 0.2


@pytest.mark.parametrize("energy_gain", [None, 0.3])
@pytest.mark.parametrize("unbiased", [False, True])
def test_sgma_has_its_mean_and_covariance(unbiased, energy_gain):
    devices, size, snr_db = 5, 4, 3 if energy_gain else -8
    g = updates(devices, size).astype(float) + 0.5
    link = aircomp.Link(
        "sgma",
        devices=devices,
        channel="flat",
        snr_db=snr_db,
        unbiased=unbiased,
        energy_gain=energy_gain,
    )
    v = np.array([link(g) for _ in range(6000)]) * (reference.RAYLEIGH_MEAN if unbiased else 1)

    gain = energy_gain or 54 * devices / np.sum(g**2)
    noise = 10 ** (-snr_db / 10) * 54 / 64 / 2
    mean = reference.RAYLEIGH_MEAN * g.mean(axis=0)
    covariance = ((1 - np.pi / 4) * g.T @ g + noise / gain * np.eye(size)) / devices**2
    assert_mean(v, mean)
    assert_mean((v - mean)[:, :, None] * (v - mean)[:, None, :], covariance)


@pytest.mark.parametrize(
    "settings",
    [
        {"channel": "epa"},
        {"channel": "epa", "csi_error": 0.5, "timing_jitter_s": 40e-9, "csi_sees_jitter": True},
        {"channel": "rician", "csi_error": 0.2},
        {"channel": "awgn", "csi_error": 1},
        {"channel": "flat", "cell_radius_m": 50},
    ],
    ids=str,
)
def test_sgma_is_unbiased(settings):
    g = updates(4, 60) + 1
    link = aircomp.Link("sgma", devices=4, **settings)
    assert_mean([link(g) for _ in range(1000)], g.mean(axis=0))


@pytest.mark.parametrize("scale", [0, 1e-30, 1, 1e30])
def test_a_clean_channel_gives_the_mean_at_any_scale(scale):
    g = scale * updates(3, 100)
    estimate = aircomp.Link("sgma", devices=3, channel="awgn", snr_db=None)(g)
    assert estimate == pytest.approx(g.mean(axis=0, dtype=float), abs=1e-6 * scale)
