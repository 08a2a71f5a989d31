"""Each kind of vote, on the fast link against the streaming chain."""

import numpy as np
import pytest
from gnuradio import aircomp
from hypothesis import given
from hypothesis import strategies as st
from support import reference
from support.estimates import updates
from support.flowgraphs import ANY_CHUNK, Loop

AGREEMENT_DB = -100
CASES = [
    ({"scheme": "csc-mean"}, "table"),
    ({"scheme": "csc-mean", "bound": 1, "repetitions": 3, "votes_per_symbol": 3}, "table"),
    ({"scheme": "csc-mean", "phase_draws": 8, "antennas": 2, "cell_radius_m": 50}, "table"),
    ({"scheme": "csc-mean", "carrier_spread_hz": 3e4, "antennas": 2}, "table"),
    ({"scheme": "csc-mean", "doppler_hz": 3e3, "repetitions": 2}, "samples"),
    ({"scheme": "csc-fast"}, "table"),
    ({"scheme": "fsk-mv"}, "subcarriers"),
    ({"scheme": "fsk-mv", "votes_per_symbol": 2, "backoff_db": 3}, "table"),
    ({"scheme": "fsk-mv", "carrier_spread_hz": 1e4, "abstain_below": 0.5}, "samples"),
    ({"scheme": "ppm-mv", "backoff_db": 6, "repetitions": 2}, "table"),
    ({"abstain_below": 0.7, "repetitions": 3, "votes_per_symbol": 3}, "table"),
    ({"abstain_below": 0.7, "repetitions": 2, "carrier_spread_hz": 1e4}, "table"),
    ({"phase_draws": 16, "carrier_offset_hz": [1e5, 0, -2e4], "timing_jitter_s": 4e-8}, "table"),
    ({"phase_draws": 4, "votes_per_symbol": 8}, "table"),
    ({"antennas": 3, "soft": True, "channel": "eva"}, "table"),
    ({"carrier_spread_hz": 1e4, "votes_per_symbol": 3}, "samples"),  # a table wouldn't pay
]


def method_that_agrees(values, chunk=ANY_CHUNK, **settings):
    rounds = Loop(values, ("aggregate", "energies"), **settings).run(chunk)
    link = aircomp.Link(devices=values.shape[1], **settings)
    for update, (metadata, aggregate), energies in zip(
        values, rounds.received["aggregate"], rounds.values("energies"), strict=True
    ):
        fast = link(update)
        assert reference.error_db(link.energies.ravel(), energies) < AGREEMENT_DB
        decided = np.abs(np.diff(link.energies)).ravel() > 1e-3
        np.testing.assert_allclose(fast[decided], aggregate[decided], atol=1e-3)
        assert (link.airtime_s, link.energy) == pytest.approx(
            (metadata["airtime_s"], metadata["energy"])
        )
    return link.method


@pytest.mark.parametrize(("settings", "method"), CASES, ids=str)
def test_noiseless_results_agree(settings, method):
    values = updates(2, 3, 41 if settings.get("scheme") == "csc-mean" else 301)
    values[:, :, ::7] = 0
    assert method_that_agrees(values, snr_db=None, seed=9, burst_symbols=5, **settings) == method


@pytest.mark.parametrize("chunk", [1, 7, 333])
def test_the_chunk_size_changes_no_bit(chunk):
    def results(chunk):
        settings = {"repetitions": 3, "antennas": 2, "burst_symbols": 20, "oversampling": 1}
        return Loop(updates(1, 2, 5), scheme="csc-mean", **settings).run(chunk).values()

    assert np.array_equal(results(chunk), results(ANY_CHUNK))


@given(
    scheme=st.sampled_from(["csc-mv", "csc-mean", "fsk-mv", "ppm-mv"]),
    size=st.integers(1, 30),
    repetitions=st.integers(1, 7),
    votes_per_symbol=st.integers(1, 9),
    burst_symbols=st.integers(2, 40),
    antennas=st.integers(1, 3),
)
def test_without_shortcuts_any_layout_agrees_even_in_its_noise(size, **settings):
    method_that_agrees(updates(1, 2, size), snr_db=10, shortcuts=False, backoff_db=None, **settings)


@pytest.mark.parametrize(
    "settings",
    [
        {"scheme": "csc-mean", "antennas": 2, "repetitions": 64},
        {"scheme": "csc-mean", "carrier_spread_hz": 1e4, "antennas": 2},
        {"abstain_below": 0.5, "repetitions": 3, "doppler_hz": 100, "burst_symbols": 16},
    ],
    ids=str,
)
def test_the_thread_count_changes_no_bit(settings):
    def result(threads):
        link = aircomp.Link(devices=8, threads=threads, **settings)
        return link(updates(8, 500)), link.energies

    for alone, shared in zip(result(1), result(3), strict=True):
        assert np.array_equal(alone, shared)


@pytest.mark.parametrize("settings", [{"abstain_below": 0.5}, {"phase_draws": 8}], ids=str)
def test_tables_under_offsets_are_exact_on_every_instruction_set(settings, simd_target):
    def energies(shortcuts):
        link = aircomp.Link(
            devices=18, snr_db=None, carrier_spread_hz=5e4, shortcuts=shortcuts, **settings
        )
        link(updates(18, 401))
        assert link.method == ("table" if shortcuts else "samples")
        return link.energies

    assert reference.error_db(energies(True), energies(False)) < AGREEMENT_DB
