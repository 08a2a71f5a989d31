"""Repetitions, abstention, selected phases, soft votes and antennas, against theory and NumPy."""

import numpy as np
import pytest
from gnuradio import aircomp
from gnuradio.aircomp import analysis
from scipy import stats
from support import reference
from support.estimates import assert_mean, updates
from support.flowgraphs import Loop, sent

CLEAN = {"channel": "awgn", "snr_db": None, "backoff_db": None}


def mapped(values, **settings):
    """One device's symbols, and its phasors as (slots, 2) at unit magnitude."""
    waveform = aircomp.Link(**settings).waveform
    symbols = sent(values[None, None], "csc_mapper", **CLEAN, **settings).items
    votes = waveform.votes_per_symbol
    own_bins = reference.windows(54, votes, waveform.guard_bins, 0)[..., 0]
    phasors = symbols[:, own_bins].reshape(-1, 2)
    assert np.count_nonzero(phasors) == np.count_nonzero(symbols)
    return symbols, phasors * np.sqrt(votes / 54)


def signs_of(phasors):
    return np.rint(np.abs(phasors) @ [1, -1])


def test_repetitions_fill_slots_in_a_row_with_phases_of_their_own():
    values = updates(400)
    _, phasors = mapped(values, repetitions=3, burst_symbols=7)
    assert np.array_equal(signs_of(phasors), np.repeat(np.sign(values), 3))
    turns = phasors.sum(axis=1).reshape(-1, 3)
    assert_mean(turns[:, 1:] * turns[:, :1].conj(), 0)


def test_a_device_abstains_below_the_threshold_and_saves_that_energy():
    values = np.append(updates(397), np.float32([0.5, -0.5, 0, 1]))
    _, phasors = mapped(values, abstain_below=0.5)
    votes = np.sign(values) * (np.abs(values) >= 0.5)
    assert np.array_equal(signs_of(phasors), [*votes, 0])
    link = aircomp.Link(devices=1, abstain_below=0.5, **CLEAN)
    link(values[None])
    assert link.energy == pytest.approx(np.count_nonzero(votes) / 2 * 80 / 20e6)


def test_a_confident_minority_wins_if_the_rest_abstain():
    values = np.repeat([[1.0], [-0.1], [-0.1], [-0.1]], 100, axis=1)
    assert np.all(aircomp.Link(devices=4, abstain_below=0.2, **CLEAN)(values) == 1)
    assert np.all(aircomp.Link(devices=4, abstain_below=2, **CLEAN)(values) == 0)


def test_dithered_votes_have_the_values_mean_under_a_shared_scrambling():
    values, settings = np.float32([-3, -2, -0.5, 0, 1.5, 2]), {"bound": 2, "repetitions": 2000}
    signs, scrambling = (
        signs_of(mapped(row, scheme="csc-mean", **settings)[1]) for row in (values, np.full(6, 2))
    )
    assert_mean(scrambling, 0)
    votes, pilots = np.split(signs * scrambling, [-64])
    assert_mean(votes.reshape(6, -1).T, values.clip(-2, 2) / 2)
    assert np.all(pilots == 1)


def test_selected_phases_are_the_best_and_keep_a_random_common_phase():
    def peakiness(symbols):
        spectra = reference.shape(symbols, reference.coefficients())
        powers = np.abs(np.fft.ifft(spectra, 256)) ** 2
        return np.mean(powers**3, axis=-1) / np.mean(powers, axis=-1) ** 3

    values = updates(900)
    symbols, phasors = mapped(values, votes_per_symbol=3, phase_draws=256)
    assert np.array_equal(signs_of(phasors), np.sign(values))
    turns = np.array(list(np.ndindex(1, 4, 4))).repeat(18, axis=1)
    rivals = peakiness(symbols[:, None] * 1j**turns)
    np.testing.assert_allclose(peakiness(symbols), rivals.min(axis=1), rtol=2e-4)
    first = phasors.sum(axis=1)[::3]
    assert_mean(np.column_stack([first, first**2]), 0)


def test_the_back_off_holds_with_selected_phases():
    link = aircomp.Link(devices=1, votes_per_symbol=6, phase_draws=64, backoff_db=3)
    samples = analysis.without_silence(link.transmit(updates(1, 6000)))
    assert -10 * np.log10(np.mean(np.abs(samples) ** 2)) == pytest.approx(3, abs=0.05)


@pytest.mark.parametrize(("scheme", "weights"), [("fsk-mv", None), ("ppm-mv", np.ones(54))])
def test_the_baselines_send_tones_and_pulses(scheme, weights):
    values, link = updates(108), aircomp.Link(scheme, devices=1)
    symbols, phasors = mapped(values, scheme=scheme)
    assert np.array_equal(signs_of(phasors), np.sign(values))
    subcarriers = symbols if weights is None else reference.shape(symbols, weights)
    expected = reference.modulate(subcarriers, link.waveform)
    assert reference.error_db(link.transmit(values[None]), expected) < -120


@pytest.mark.parametrize("soft", [False, True])
def test_the_detector_averages_the_energies_of_repetitions_and_antennas(soft):
    settings = {"repetitions": 3, "antennas": 2, "soft": soft, "burst_symbols": 4, "snr_db": 0}
    loop = Loop(updates(1, 3, 20), ("aggregate", "energies"), **settings)
    probe = loop.probe("ofdm_demodulator")
    rounds, bursts = loop.run(), probe.stream().bursts()
    assert [burst.headers[0].get("antenna", 0) for burst in bursts] == [0, 1] * 8
    received = [np.concatenate([burst.items for burst in bursts[at::2]]) for at in (0, 1)]
    bins = reference.match(np.concatenate(received), reference.coefficients())
    expected = reference.energies(bins, 2, 12, 3).reshape(2, 20, 3, 2).mean(axis=(0, 2))
    assert reference.error_db(rounds.values("energies")[0], expected.ravel()) < -120
    margins = expected @ [1, -1] / expected.sum(axis=1)
    np.testing.assert_allclose(rounds.values()[0], margins if soft else np.sign(margins), atol=1e-5)


def test_a_mean_is_the_energies_difference_over_the_contrast():
    values = updates(1, 3, 10)
    loop = Loop(values, scheme="csc-mean", repetitions=4, snr_db=0)
    probe = loop.probe("ofdm_demodulator")
    (aggregate,) = loop.run().values()
    bins = reference.match(probe.stream().items, reference.coefficients())
    scrambling = signs_of(mapped(np.ones(10), scheme="csc-mean", repetitions=4)[1])
    energies = reference.energies(bins, 2, 12, 3)
    plus, minus = np.where(scrambling[:, None] > 0, energies, energies[:, ::-1]).T
    contrast = np.mean(plus + minus) - 2 * minus[-64:].mean()
    differences = (plus - minus)[:-64].reshape(10, 4).mean(axis=1)
    np.testing.assert_allclose(aggregate, np.abs(values).max() * differences / contrast, atol=1e-5)


@pytest.mark.parametrize("antennas", [1, 4])
@pytest.mark.parametrize(("plus", "minus", "snr_db"), [(1, 0, -3), (3, 2, 20)])
@pytest.mark.parametrize(("scheme", "votes"), [("fsk-mv", 27), ("ppm-mv", 27)])
def test_errors_fall_with_antennas_as_for_square_law_combining(
    scheme, votes, plus, minus, snr_db, antennas
):
    # Each side's energy is a gamma variable, so their ratio has Fisher's distribution.
    link = aircomp.Link(
        scheme,
        devices=plus + minus,
        votes_per_symbol=votes,
        channel="flat",
        snr_db=snr_db,
        antennas=antennas,
    )
    values = np.repeat([1, -1], [plus, minus])[:, None].repeat(votes, axis=1)
    noise = 10 ** (-snr_db / 10) * votes / 64
    expected = stats.f.cdf((minus + noise) / (plus + noise), 2 * antennas, 2 * antennas)
    assert_mean([np.mean(link(values) < 0) for _ in range(2000)], expected)


def test_errors_fall_with_repetitions_as_for_square_law_combining():
    link = aircomp.Link("fsk-mv", devices=1, channel="awgn", snr_db=-6, repetitions=4)
    energy = 4 * 10**-0.6 * 64 / 27
    assert_mean(link(np.ones((1, 20_000))) < 0, stats.ncf.cdf(1, 8, 8, 2 * energy))


def test_a_soft_vote_has_the_mean_of_a_ratio_of_exponentials():
    link = aircomp.Link("fsk-mv", devices=4, channel="flat", snr_db=None, soft=True)
    values = np.repeat([[1], [1], [1], [-1]], 27, axis=1)
    share = 3 / 2 * (1 - np.log(3) / 2)  # E[3a / (3a + b)]
    assert_mean([link(values).mean() for _ in range(3000)], 2 * share - 1)
