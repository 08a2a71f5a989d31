"""Shaping, modulation and detection against the float64 formulas."""

import numpy as np
import pytest
from gnuradio import aircomp
from hypothesis import given
from hypothesis import strategies as st
from support import reference
from support.estimates import assert_mean, gaussian, updates
from support.flowgraphs import Loop, Stream, sent, through
from support.numerologies import numerologies

ROUNDING_DB = -115


def test_coefficients_have_the_published_ratio():
    f = aircomp.fdss_coefficients(subcarriers=54, sweep=48)
    scale = np.sqrt(np.mean(np.abs(reference.chirp_series(54, 48)) ** 2))
    expected = [0.10188663 + 0.08880612j, -0.10869599 - 0.10844721j]
    assert f[27:29] * scale == pytest.approx(expected, abs=1e-8)


@given(st.integers(1, 97), st.floats(0.05, 1))
def test_coefficients_are_the_chirps_series(subcarriers, share):
    f = aircomp.fdss_coefficients(subcarriers, share * subcarriers)
    assert f == pytest.approx(reference.coefficients(subcarriers, share * subcarriers), abs=1e-9)


@pytest.mark.parametrize(
    ("subcarriers", "sweep"), [(0, 1), (2.5, 1), (10**9, 48), (54, 0), (54, 55), (54, np.nan)]
)
def test_impossible_coefficients_are_refused(subcarriers, sweep):
    with pytest.raises(ValueError, match=r"subcarriers|sweep"):
        aircomp.fdss_coefficients(subcarriers, sweep)


@pytest.mark.parametrize("position", [0, 13, 40])
def test_a_bin_becomes_a_circularly_shifted_chirp(position):
    waveform = aircomp.Waveform(prefix=0, ramp=0, advance=0)
    chain = [aircomp.fdss_shaper(waveform), aircomp.ofdm_modulator(waveform)]
    samples = through(chain, np.sqrt(54) * np.eye(54)[[position]]).items
    chirp = reference.chirp((np.arange(256) / 256 - position / 54) % 1, 48)
    # All that is missing is the part of the chirp outside the subcarriers, some of which
    # the sampling folds back.
    in_band = np.sum(np.abs(reference.chirp_series(54, 48)) ** 2)
    assert in_band > 0.99
    assert np.vdot(chirp, samples) / 256 == pytest.approx(np.sqrt(in_band), abs=1e-3)


@given(st.integers(2, 150), st.sampled_from([1, 3, 150]))
def test_shaper_takes_any_coefficients(subcarriers, nonzero):
    waveform = aircomp.Waveform(fft_size=256, subcarriers=subcarriers)
    given_f = 3 * gaussian(subcarriers, seed=1)
    f = reference.unit_power(given_f)
    symbols = gaussian((3, subcarriers))
    symbols[:, np.random.default_rng(0).permutation(subcarriers)[nonzero:]] = 0
    for mode, formula in ("shape", reference.shape), ("match", reference.match):
        result = through(aircomp.fdss_shaper(waveform, mode, given_f), symbols).items
        assert reference.error_db(result, formula(symbols, f)) < ROUNDING_DB


def test_flat_shaping_is_undone_by_matching():
    symbols = gaussian((4, 54))
    chain = [aircomp.fdss_shaper(mode=mode, spreading="flat") for mode in ("shape", "match")]
    assert reference.error_db(through(chain, symbols).items, symbols) < ROUNDING_DB


@given(numerologies())
def test_every_stage_of_the_chain_follows_the_formulas(numerology):
    waveform = aircomp.Waveform(**numerology)
    loop = Loop(
        updates(1, 1, 11),
        ("aggregate", "energies"),
        waveform=waveform,
        channel="awgn",
        snr_db=None,
        backoff_db=None,
    )
    probes = [loop.probe(name) for name in ("csc_mapper", "ofdm_modulator", "ofdm_demodulator")]
    energies = loop.run().values("energies").reshape(-1, 2)

    f = reference.coefficients(waveform.subcarriers, waveform.sweep)
    layout = waveform.votes_per_symbol, waveform.guard_bins, waveform.lead_bins
    expected = []
    for bins, samples, received in zip(*(probe.stream().bursts() for probe in probes), strict=True):
        shaped = reference.shape(bins.items, f)
        assert reference.error_db(samples.items, reference.modulate(shaped, waveform)) < ROUNDING_DB
        assert reference.error_db(received.items, shaped) < ROUNDING_DB
        expected.extend(reference.energies(reference.match(shaped, f), *layout))
    assert reference.error_db(energies, np.array(expected[:11])) < ROUNDING_DB


@given(numerologies())
def test_demodulator_reads_the_right_window_of_an_untagged_stream(numerology):
    waveform = aircomp.Waveform(**numerology)
    samples = gaussian(3 * waveform.symbol_samples)
    expected = reference.demodulate(np.pad(samples, waveform.padding_samples), waveform)
    result = through(aircomp.ofdm_demodulator(waveform), samples).items
    assert reference.error_db(result, expected) < ROUNDING_DB


@pytest.mark.parametrize("chunk", [1, 7, 10**7])
def test_tags_stay_on_their_symbols_across_both_rate_changes(chunk):
    symbols = Stream(gaussian((6, 54)), [(0, "a", 1), (2, "b", 2), (5, "c", 3)])
    samples = through(aircomp.ofdm_modulator(), symbols, chunk=chunk)
    assert len(samples.items) == 6 * 320
    assert samples.tags == [(0, "a", 1), (640, "b", 2), (1600, "c", 3)]

    samples.tags.append((640 + 250, "late", 4))  # nearer to the next symbol's start
    back = through(aircomp.ofdm_demodulator(), samples, chunk=chunk)
    assert back.tags == sorted([*symbols.tags, (2, "late", 4)])
    assert reference.error_db(back.items, symbols.items) < ROUNDING_DB


@pytest.mark.parametrize(("votes", "guard"), [(1, 26), (2, 12), (4, 5)])
def test_a_vote_excites_the_bin_of_its_sign(votes, guard):
    values = updates(1, 1, 1000 * votes)
    stream = sent(values, "csc_mapper", votes_per_symbol=votes)
    symbols, bins = np.nonzero(stream.items)
    numbers = np.arange(values.size)
    assert np.array_equal(symbols, numbers // votes)
    assert np.array_equal(bins, (2 * (numbers % votes) + (values.ravel() < 0)) * (1 + guard))

    phasors = stream.items[symbols, bins] / np.sqrt(54 / votes)
    assert phasors**4 == pytest.approx(-1, abs=1e-5)
    for draws in phasors, phasors**2, phasors[1:] / phasors[:-1]:
        assert_mean(draws, 0)


def test_phases_differ_between_devices_and_rounds():
    bursts = sent(np.ones((2, 2, 500)), "csc_mapper").bursts()
    first, *others = (burst.items[burst.items != 0] for burst in bursts)
    for other in others:
        assert_mean(other / first, 0)


@pytest.mark.parametrize("zero", [0.0, -0.0])
def test_zeros_vote_at_random(zero):
    link = aircomp.Link(devices=1, channel="awgn", snr_db=None)
    assert_mean(link(np.full((1, 5000), zero)), 0)


@pytest.mark.parametrize(("votes", "pmepr_db"), [(1, 2.05), (2, 3.66), (4, 5.81)])
def test_median_pmepr_is_the_float64_models(votes, pmepr_db):
    link = aircomp.Link(devices=1, votes_per_symbol=votes, backoff_db=None, burst_symbols=2000)
    bodies = link.transmit(updates(1, 2000 * votes))[64:-64].reshape(-1, 320)[:, 64:]
    powers = np.abs(bodies) ** 2
    assert_mean(powers.mean(axis=1), 1, slack=1e-5)
    # The model's phases are uniform; QPSK has only a few distinct peaks.
    assert 10 * np.log10(np.median(powers.max(axis=1))) == pytest.approx(pmepr_db, abs=0.3)


@pytest.mark.parametrize(
    "setting",
    [
        {"sample_rate": 0},
        {"sample_rate": np.nan},
        {"fft_size": 0},
        {"subcarriers": 65},
        {"oversampling": 0},
        {"prefix": -1},
        {"ramp": 17},
        {"advance": 15},
        {"padding": 1},
        {"burst_symbols": 0},
        {"sweep": 60},
        {"votes_per_symbol": 28},
        {"guard": 13},
        {"lead": 13},
    ],
    ids=str,
)
def test_an_impossible_numerology_is_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        aircomp.Link(**setting)


@pytest.mark.parametrize("target", aircomp.simd_targets())
@pytest.mark.parametrize("width", [2, 3, 7, 54])
def test_the_shaper_finds_a_lone_bin_anywhere(width, target):
    waveform = aircomp.Waveform(subcarriers=width)
    aircomp.use_simd_target(target)
    try:
        shaped = through(aircomp.fdss_shaper(waveform, "shape", "flat"), np.eye(width)).items
    finally:
        aircomp.use_simd_target(aircomp.simd_targets()[0])
    expected = np.fft.fftshift(np.fft.fft(np.eye(width), norm="ortho"), 1)
    assert reference.error_db(shaped, expected) < ROUNDING_DB


@pytest.mark.parametrize("target", aircomp.simd_targets())
@pytest.mark.parametrize("size", [64, 128, 256, 512, 1024])
def test_each_transform_kernel_is_numpys(size, target):
    waveform = aircomp.Waveform(
        fft_size=size, subcarriers=size, oversampling=1, prefix=0, ramp=0, advance=0
    )
    given = np.random.default_rng(size).normal(size=(2, size, 2)) @ [1, 1j]
    aircomp.use_simd_target(target)
    try:
        samples = through(aircomp.ofdm_modulator(waveform), given).items
        subcarriers = through(aircomp.ofdm_demodulator(waveform), given.ravel()).items
    finally:
        aircomp.use_simd_target(aircomp.simd_targets()[0])
    inverse = np.fft.ifft(np.fft.ifftshift(given, 1), norm="ortho")
    assert reference.error_db(samples, inverse.ravel()) < -130
    assert (
        reference.error_db(subcarriers, np.fft.fftshift(np.fft.fft(given, norm="ortho"), 1)) < -130
    )
