"""The tables for long and moving channels, and the amplifier's lanes, against every sample."""

import threading
import time

import numpy as np
import pytest
from gnuradio import aircomp
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import CubicSpline
from support import reference
from support.estimates import updates
from support.numerologies import numerologies

STEADY_DB, MOVING_DB = -100, -80


def limit_db(settings):
    """The samples' own gains move in straight lines, which is less exact at a high Doppler."""
    doppler_hz = settings.get("doppler_hz", 0)
    return STEADY_DB if doppler_hz == 0 else MOVING_DB if doppler_hz <= 50 else -58


def method_that_agrees(values, active=None, **settings):
    fast, plain = (
        aircomp.Link(devices=values.shape[1], snr_db=None, shortcuts=each, **settings)
        for each in (True, False)
    )
    for update in values:
        means = fast(update, active=active), plain(update, active=active)
        compared = means if fast.energies is None else (fast.energies, plain.energies)
        assert reference.error_db(*compared) < limit_db(settings)
    return fast.method


# Each way is reached with and without symmetry, with several kinds of device, and with antennas.
LONG_OR_MOVING = [
    {"channel": "eva"},
    {"channel": "etu", "antennas": 2, "shadowing_db": 5},
    {"channel": "etu", "iq_gain_db": 1, "votes_per_symbol": 1},
    {"channel": "tdl-c", "delay_spread_s": 3e-7, "backoff_db": None},
    {"channel": "eva", "carrier_spread_hz": 2e4},
    {"channel": "etu", "timing_jitter_s": 2e-6, "antennas": 2},
    {"channel": "awgn", "timing_error_s": [5e-7, -5e-7, 0, 9e-6], "abstain_below": 0.5},
    {"channel": "eva", "cell_radius_m": 50, "backoff_db": 4, "amplifier": "saleh"},
    {"channel": "eva", "scheme": "csc-fast", "carrier_offset_hz": 300},
    {"channel": "etu", "votes_per_symbol": 3, "carrier_spread_hz": 1e4, "backoff_db": [1, 2, 3, 4]},
    {"channel": "eva", "ramp": 0},
    {"channel": "eva", "ramp": 5, "oversampling": 3},
    {"doppler_hz": 1},
    {"doppler_hz": 1000, "antennas": 2},
    {"doppler_hz": 30, "channel": "rician", "carrier_spread_hz": 1000},
    {"doppler_hz": 1000, "channel": "etu", "shadowing_db": 5},
    {"doppler_hz": 50, "channel": "etu", "carrier_offset_hz": 1000, "timing_error_s": -4e-7},
    {"doppler_hz": 1000, "channel": "tdl-d", "delay_spread_s": 1e-7, "votes_per_symbol": 1},
    {"doppler_hz": 1000, "cell_radius_m": 50, "backoff_db": 4},
    {"doppler_hz": 50, "timing_jitter_s": 4e-8, "carrier_spread_hz": 900, "antennas": 2},
    {"doppler_hz": 50, "votes_per_symbol": 4},
]


@pytest.mark.parametrize("settings", LONG_OR_MOVING, ids=str)
def test_long_and_moving_channels_take_tables_that_agree(settings):
    assert method_that_agrees(updates(2, 4, 3001), seed=4, **settings) == "table"


@pytest.mark.parametrize(
    ("delays_s", "votes"), [([0, 1e-7, 4e-7], 2), ([0, 1e-7, 4e-7], 4), ([0, 1.6e-6, 5e-6], 2)]
)
def test_at_a_kilohertz_the_tables_agree_with_smooth_gains_in_numpy(delays_s, votes):
    common = {"devices": 2, "snr_db": None, "doppler_hz": 1000, "channel": "custom"}
    waveform, values = aircomp.Waveform(), updates(1, 2, 250 * votes)[0]
    layout = {"votes_per_symbol": votes, "lead": 1}
    link = aircomp.Link(delays_s=delays_s, powers_db=[0, 0, 0], **layout, **common)
    link(values, round=1)
    assert link.method == "table"

    # A path's rays depend on neither its power nor its delay, so each can be heard alone.
    tone = np.zeros((2, 256, 54))
    tone[:, :, 27] = 1
    middles = 64 + 52 + 127.5 + 320 * np.arange(256)
    received = 0
    for device, path in np.ndindex(2, 3):
        alone = np.where(np.arange(3) == path, 0, -300).tolist()
        air = aircomp.Air(delays_s=[0, 0, 0], powers_db=alone, backoff_db=None, **common)
        gains = air(tone, 1, np.arange(2) == device).reshape(256, 54)[:, 27] / np.sqrt(3)
        sent = link.transmit(values, device, round=1) * 10 ** (link.settings.backoff_db / 20)
        delayed = np.append(np.zeros(round(delays_s[path] * 80e6)), sent)[: len(sent)]
        received += delayed * CubicSpline(middles, gains)(np.arange(len(sent)))
    bins = reference.match(reference.demodulate(received, waveform), reference.coefficients())
    expected = reference.energies(bins, votes, guard=27 // votes - 1, lead=1)
    assert reference.error_db(link.energies, expected) < MOVING_DB


@pytest.mark.usefixtures("simd_target")
@pytest.mark.parametrize(
    "settings",
    [
        {"channel": "eva", "carrier_spread_hz": 1e3},
        {"channel": "etu", "doppler_hz": 50},
        {"channel": "etu", "votes_per_symbol": 3},
        {"doppler_hz": 50, "timing_jitter_s": 1e-8},
        {"votes_per_symbol": 8},
    ],
    ids=str,
)
def test_each_instruction_set_agrees(settings):
    assert method_that_agrees(updates(1, 3, 4000), **settings) != "samples"


def test_four_votes_on_a_long_channel_take_tables_that_agree():
    settings = {"votes_per_symbol": 4, "timing_jitter_s": 5e-7, "carrier_spread_hz": 500}
    assert method_that_agrees(updates(1, 2, 50_001), **settings) == "table"


@pytest.mark.parametrize("doppler_hz", [0, 500])
@pytest.mark.parametrize("timing_jitter_s", [0, 3e-8])
def test_many_devices_of_which_some_are_silent_agree(doppler_hz, timing_jitter_s):
    settings = {"doppler_hz": doppler_hz, "timing_jitter_s": timing_jitter_s, "burst_symbols": 50}
    settings["channel"] = "epa" if doppler_hz else "eva"
    active = np.arange(90) % 7 != 0
    assert method_that_agrees(updates(1, 90, 401), active, **settings) == "table"


@given(
    numerology=numerologies(),
    channel=st.sampled_from(["flat", "rician", "epa", "eva", "etu"]),
    doppler_hz=st.sampled_from([0, 0, 30, 300]),
    carrier_spread_hz=st.sampled_from([0, 100]),
    timing_jitter_s=st.sampled_from([0, 2e-8, 6e-7]),
    burst_symbols=st.sampled_from([1, 3, 9, 100]),
    size=st.integers(300, 900),
)
def test_any_numerology_on_any_channel_agrees(numerology, size, **settings):
    numerology["votes_per_symbol"] = min(2, numerology["votes_per_symbol"])
    method_that_agrees(updates(1, 3, size), backoff_db=4, **numerology | settings)


@given(
    fft_size=st.sampled_from([4, 8, 16, 32, 128, 512, 2048]),
    used=st.floats(0.1, 1),
    oversampling=st.integers(1, 5),
    smoothness=st.sampled_from([1, 2, 3, 4, 1.7]),
    symbols=st.integers(1, 40),
)
def test_analog_symbols_are_amplified_alike_at_any_size(fft_size, used, symbols, **settings):
    subcarriers = max(2, round(used * fft_size))
    settings |= {"fft_size": fft_size, "subcarriers": subcarriers, "backoff_db": 4}
    settings |= {"scheme": "sgma", "channel": "flat", "prefix": 2, "ramp": 1, "advance": 0}
    assert method_that_agrees(updates(1, 2, symbols * subcarriers), **settings) == "subcarriers"


@pytest.mark.parametrize(
    "settings",
    [
        {"channel": "eva", "timing_jitter_s": 1e-7},
        {"channel": "etu", "votes_per_symbol": 3, "carrier_spread_hz": 100},
        {"channel": "etu", "doppler_hz": 300},
        {"doppler_hz": 300, "timing_jitter_s": 1e-8},
    ],
    ids=str,
)
def test_threads_and_earlier_rounds_change_no_bit(settings):
    values = updates(1, 5, 9000)[0]

    def energies(threads, earlier):
        link = aircomp.Link(devices=5, antennas=2, threads=threads, burst_symbols=64, **settings)
        link(values[:, :earlier])
        link(values)
        assert link.method == "table"
        return link.energies

    assert np.array_equal(energies(1, 10), energies(3, 9000))


PHASORS = np.exp(2j * np.pi * np.random.default_rng(0).random((3, 54)))
SYMMETRIC = np.concatenate([PHASORS * 1j**turns for turns in range(4)])
ALPHABETS = {
    "unrelated": PHASORS,
    "repeated": np.vstack([SYMMETRIC, PHASORS]),
    "with silence": np.vstack([SYMMETRIC, np.zeros(54)]),
    "weak": 1e-6 * SYMMETRIC,
    "strong": 1e6 * SYMMETRIC,
}


@pytest.mark.parametrize("name", ALPHABETS)
@pytest.mark.parametrize(
    "settings",
    [{"channel": "etu"}, {"channel": "eva", "timing_jitter_s": 1e-6}, {"doppler_hz": 30}],
    ids=str,
)
def test_any_alphabet_takes_tables_that_agree(name, settings):
    class Letters(aircomp.Encoder):
        def alphabet(self):
            return ALPHABETS[name]

        def encode(self, values, round):
            return (len(ALPHABETS[name]) * round.random(values.shape)).astype(int)

    class Projection(aircomp.Decoder):
        def decode(self, received, round):
            return (received[0] @ PHASORS[0]).real

    scheme = aircomp.Scheme(Letters(), Projection())
    assert method_that_agrees(updates(1, 3, 900), scheme=scheme, **settings) == "table"


@pytest.mark.parametrize("settings", [{"doppler_hz": 30}, {"timing_jitter_s": 1e-6}], ids=str)
def test_an_interrupted_round_ends_before_the_other_threads_last_antenna(settings):
    has_begun, antennas = threading.Event(), set()

    class Interrupting(aircomp.Impairment):
        side, additive = "receiver", True

        def apply(self, samples, place):
            if threading.current_thread() is threading.main_thread():
                has_begun.wait(10)
                raise KeyboardInterrupt
            has_begun.set()
            antennas.add(place.radio)
            time.sleep(0.05)
            return samples

    link = aircomp.Link(devices=2, antennas=32, threads=2, impairments=[Interrupting()], **settings)
    with pytest.raises(KeyboardInterrupt):
        link(updates(1, 2, 4000)[0])
    assert link.method == "table"
    assert 0 < len(antennas) < 32
