"""The fast link against the streaming chain, under one seed."""

import numpy as np
import pytest
from gnuradio import aircomp
from hypothesis import given
from hypothesis import strategies as st
from support import reference
from support.estimates import assert_mean, updates
from support.flowgraphs import Loop, sent, streamed, streamed_energies
from support.numerologies import numerologies

AGREEMENT_DB = -100
SAMPLE_S = 1 / 80e6


def linked(values, **settings):
    """The method, and each round's energies or, from an analog scheme, its estimate."""
    link = aircomp.Link(devices=values.shape[1], **settings)
    results = [(link(update), link.energies) for update in values]
    return link.method, np.array([mean if votes is None else votes for mean, votes in results])


def method_that_agrees(values, **settings):
    method, fast = linked(values, **settings)
    stream = streamed if settings.get("scheme") == "sgma" else streamed_energies
    assert reference.error_db(fast, stream(values, **settings)) < AGREEMENT_DB
    return method


@pytest.mark.parametrize(
    ("settings", "method"),
    [
        ({}, "table"),
        ({"channel": "awgn", "backoff_db": 0.5}, "table"),
        ({"channel": "rician", "backoff_db": None}, "table"),
        ({"votes_per_symbol": 1, "fading": "static"}, "table"),
        ({"votes_per_symbol": 3, "smoothness": 1.3, "saturation": 7}, "table"),
        ({"votes_per_symbol": 4}, "table"),
        ({"cell_radius_m": 50, "backoff_db": 10}, "table"),
        ({"timing_jitter_s": 40e-9}, "table"),
        ({"votes_per_symbol": 7}, "subcarriers"),
        ({"scheme": "sgma"}, "subcarriers"),
        ({"scheme": "sgma", "backoff_db": 3, "csi_error": 0.1}, "subcarriers"),
        ({"scheme": "sgma", "cell_radius_m": 50, "energy_gain": 2}, "subcarriers"),
        ({"shortcuts": False}, "samples"),
        ({"channel": "eva"}, "table"),
        ({"oversampling": 1}, "table"),
        ({"timing_jitter_s": 300e-9}, "table"),
        ({"doppler_hz": 1, "shortcuts": False}, "samples"),
        ({"doppler_hz": 2e4}, "samples"),
        ({"carrier_offset_hz": [0, 0, 1e3]}, "table"),
        ({"carrier_spread_hz": 1e4}, "table"),
        ({"scheme": "sgma", "channel": "etu", "doppler_hz": 500}, "samples"),
    ],
    ids=str,
)
def test_noiseless_results_agree(settings, method):
    values = updates(2, 3, 301)
    values[:, :, ::7] = 0
    assert method_that_agrees(values, snr_db=None, seed=9, burst_symbols=4, **settings) == method


@pytest.mark.parametrize(
    ("delay", "has_shortcut"),
    [
        *((delay, True) for delay in (-12, 44, -4.5, 36.5)),
        *((delay, False) for delay in (-13, 45, -5.5, 37.5)),
    ],
)
@pytest.mark.parametrize("scheme", ["csc-mv", "sgma"])
def test_shortcuts_end_where_a_tap_leaves_the_window(scheme, delay, has_shortcut):
    # Taps may lie from −12 to 44 samples, and a fractional delay has 8 on either side.
    method = method_that_agrees(
        updates(1, 2, 200),
        scheme=scheme,
        channel="flat",
        snr_db=None,
        backoff_db=2,
        timing_error_s=[0, delay * SAMPLE_S],
    )
    assert (method != "samples") == (has_shortcut or scheme == "csc-mv")  # it has tables for echoes


@given(numerologies(), st.sampled_from(["csc-mv", "sgma"]), st.sampled_from(["flat", "epa"]))
def test_any_numerology_agrees(numerology, scheme, channel):
    method_that_agrees(
        updates(2, 2, 151), scheme=scheme, channel=channel, snr_db=None, backoff_db=5, **numerology
    )


def test_many_devices_agree():
    assert method_that_agrees(updates(1, 131, 5), snr_db=None) == "table"


@pytest.mark.parametrize("scheme", ["csc-mv", "sgma"])
def test_without_shortcuts_even_the_noise_is_the_same(scheme):
    method_that_agrees(
        updates(2, 3, 301), scheme=scheme, snr_db=0, shortcuts=False, burst_symbols=4
    )


def test_with_shortcuts_error_rates_and_energies_agree():
    values = np.ones((40, 3, 500), np.float32)
    method, fast = linked(values, snr_db=-10)
    slow = streamed_energies(values, snr_db=-10)
    fast_errors, slow_errors = (energies[..., 0] < energies[..., 1] for energies in (fast, slow))
    assert method == "table"
    assert 0.03 < slow_errors.mean() < 0.4
    assert_mean(fast_errors.ravel() * 1.0 - slow_errors.ravel(), 0)
    assert_mean((fast - slow).reshape(-1, 2), 0)


def test_with_shortcuts_an_analog_estimate_is_as_noisy():
    values, settings = updates(4, 3, 5000), {"scheme": "sgma", "backoff_db": 4}
    clean = linked(values, snr_db=None, **settings)[1]
    fast, slow = linked(values, snr_db=5, **settings)[1], streamed(values, snr_db=5, **settings)
    assert_mean(((fast - clean) ** 2 - (slow - clean) ** 2).ravel(), 0)


@pytest.mark.parametrize("scheme", ["csc-mv", "sgma"])
def test_transmit_gives_the_amplifiers_stream(scheme):
    values, settings = updates(1, 2, 200), {"scheme": scheme, "backoff_db": 4, "burst_symbols": 3}
    bursts = sent(values, "rapp_pa", **settings).bursts()
    link = aircomp.Link(devices=2, **settings)
    expected = np.concatenate([burst.items for burst in bursts[1::2]])
    assert reference.error_db(link.transmit(values[0], device=1), expected) < -130
    assert link.round == 0


@pytest.mark.parametrize(("scheme", "symbols"), [("csc-mv", 540), ("sgma", 20)])
def test_airtime_counts_the_padding_and_energy_does_not(scheme, symbols):
    values, settings = updates(1, 3, 1080), {"scheme": scheme, "burst_symbols": 16}
    link = aircomp.Link(devices=3, **settings)
    link(values[0])
    ((metadata, _),) = Loop(values, **settings).run().received["aggregate"]
    expected = (80 * symbols + 32 * np.ceil(symbols / 16)) / 20e6, 3 * 80 * symbols / 20e6
    assert (link.airtime_s, link.energy) == pytest.approx(expected)
    assert (metadata["airtime_s"], metadata["energy"]) == pytest.approx(expected)
