"""Each built-in impairment against its theory, and all of them in every way to compute a round."""

import json

import numpy as np
import pytest
from click.testing import CliRunner
from gnuradio import aircomp
from gnuradio.aircomp import _native
from gnuradio.aircomp.cli import main
from gnuradio.aircomp.learning.runs import plot
from gnuradio.aircomp.link.quality import likely_cause
from scipy.signal import welch
from scipy.special import erfc
from support import reference
from support.estimates import updates
from support.flowgraphs import streamed
from support.radio import run_testbed, table

CLEAN = {"devices": 1, "channel": "awgn", "snr_db": None}
RATE = 80e6
NUMBERS = reference.subcarrier_numbers(54)
PLL = [1e3, 1e4, 1e5, 1e6, 1e7], [-80, -85, -84, -115, -135]
FREE_RUNNING = [100, 2e7], [-40, -146]
STEEP = [1e4, 1e5, 3e5], [-70, -100, -119]


def mask(points, prefix=""):
    return {f"{prefix}phase_noise_offsets_hz": points[0], f"{prefix}phase_noise_dbc_hz": points[1]}


def density(points, hz):
    return 10 ** (np.interp(np.log(hz), np.log(points[0]), points[1]) / 10)


def alone(side="transmitter", **given):
    """The one part that the settings switch on, as a function of samples and their place."""
    (part,) = aircomp.Air(**CLEAN | given).settings.chosen_impairments(side)
    return part.function()


def ones(count):
    return np.ones(count, np.complex64)


def qpsk(count, devices=1):
    return 1j ** np.random.default_rng(0).integers(4, size=(devices, count, 54))


def gaussian(count):
    return np.random.default_rng(0).normal(scale=0.5**0.5, size=(count, 2)).view(complex)[:, 0]


def decibels(power):
    return 10 * np.log10(power)


@pytest.mark.parametrize("points", [PLL, FREE_RUNNING, STEEP, ([1e5], [-110])], ids=str)
def test_phase_noise_has_the_spectrum_of_its_mask(points):
    noisy = alone(**mask(points))(ones(1 << 22), 1, 0, 0)
    np.testing.assert_allclose(np.abs(noisy), 1, atol=1e-5)
    phase = np.unwrap(np.angle(noisy).astype(float))
    hz, found = welch(phase, RATE, "blackmanharris", 1 << 16, detrend="linear")
    ratios = found[1:] / 2 / density(points, hz[1:])
    edges = np.searchsorted(hz[1:], np.geomspace(1e4, 4e7, 25))
    errors_db = decibels([np.mean(part) for part in np.split(ratios, edges)[1:-1]])
    assert np.abs(errors_db).max() < 1


@pytest.mark.parametrize("prefix", ["", "rx_"])
def test_phase_noise_splits_into_common_phase_error_and_interference(prefix):
    air, sent = aircomp.Air(**CLEAN, **mask(PLL, prefix)), qpsk(40)
    gains = np.array([air(sent)[0] / sent[0] for _ in range(300)])
    common = gains.mean(axis=2, keepdims=True)
    hz, symbol_s = np.geomspace(1, RATE / 2, 20000), 64 / 20e6
    powers = 2 * density(PLL, hz) * np.gradient(hz)
    passed = np.sinc(hz * symbol_s) ** 2

    gaps = np.arange(1, 54)[:, None]  # between the 54 - gap pairs of used subcarriers
    leaked = (np.sinc(hz * symbol_s - gaps) ** 2 + np.sinc(hz * symbol_s + gaps) ** 2) * (54 - gaps)
    interference = np.mean(np.abs(gains - common) ** 2)
    assert decibels(interference / (leaked.sum(axis=0) @ powers / 54)) == pytest.approx(0, abs=0.5)

    # From the estimate, which is made in the 3.2 us before the round, to the last symbol.
    apart_s = symbol_s + (16 + 39 * 80 + 13) / 20e6
    expected = powers @ (passed * 4 * np.sin(np.pi * hz * apart_s) ** 2)
    assert np.mean(np.angle(common[:, -1]) ** 2) == pytest.approx(expected, rel=0.25)


def test_slow_phase_noise_is_taken_in_by_the_estimate():
    air = aircomp.Air(**CLEAN, **mask(([1, 1e6], [10, -110])))  # wanders by several radians
    assert max(reference.error_db(air(qpsk(2)), qpsk(2)) for _ in range(10)) < -15


@pytest.mark.parametrize(
    ("side", "given", "tolerance"),
    [
        ("transmitter", mask(PLL), 0),
        ("receiver", {"interferer": "noise", "interferer_bandwidth_hz": 1e5}, 1e-6),
        ("receiver", {"interferer": "tone", "interferer_offset_hz": 1234567}, 1e-6),
    ],
    ids=str,
)
def test_a_process_runs_on_through_bursts_and_is_new_in_each_round(side, given, tolerance):
    apply, cuts = alone(side, **given), [0, 1, 334, 20001, 50000]
    whole = apply(ones(50000), 1, 0, 10**9)
    pieces = [apply(ones(n), 1, 0, 10**9 + at) for at, n in zip(cuts, np.diff(cuts), strict=False)]
    np.testing.assert_allclose(np.concatenate(pieces), whole, rtol=0, atol=tolerance)
    for other in (
        apply(ones(50000), 2, 0, 10**9),
        alone(side, seed=2, **given)(ones(50000), 1, 0, 10**9),
    ):
        assert reference.error_db(other, whole) > -45


@pytest.mark.parametrize(
    "given",
    [
        mask(FREE_RUNNING),
        {"clock_offset_ppm": 90},
        {"dac_bits": 3},
        {"dac_headroom_db": 0},
        {"iq_gain_db": 1},
    ],
    ids=str,
)
def test_every_instruction_set_gives_the_same(given):
    apply, targets, results = alone(**given), _native.simd_targets(), []
    try:
        for target in targets:
            _native.use_simd_target(target)
            results.append(apply(gaussian(1001), 1, 0, 777))
    finally:
        _native.use_simd_target(targets[0])
    np.testing.assert_allclose(results, [results[0]] * len(targets), atol=1e-5)


def test_devices_have_their_own_oscillators_and_antennas_share_one():
    white = [1e5], [-110]
    apply = alone(devices=2, **mask(white))
    phases = [np.angle(apply(ones(40000), 1, device, 0)) for device in (0, 1)]
    assert abs(np.corrcoef(phases)[0, 1]) < 0.02
    apply = alone("receiver", antennas=2, **mask(white, "rx_"))
    assert np.array_equal(apply(ones(99), 1, 0, 0), apply(ones(99), 1, 1, 0))


@pytest.mark.parametrize("ppm", [40, -25])
@pytest.mark.parametrize("burst_symbols", [50, 256])
def test_a_clock_offset_turns_phases_in_step_with_time_and_subcarrier(ppm, burst_symbols):
    air = aircomp.Air(**CLEAN, clock_offset_ppm=ppm, burst_symbols=burst_symbols)
    sent, symbols = qpsk(600), np.arange(600)
    between = 2 * air.waveform.padding + air.waveform.ramp
    middles = 80 * symbols + between * (symbols // burst_symbols) + 16 + 13 + 32
    expected = sent * np.exp(2j * np.pi * ppm * 1e-6 * np.outer(middles, NUMBERS) / 64)
    assert reference.error_db(air(sent), expected) < -50


def test_each_device_keeps_its_clock():
    apply = alone(devices=200, clock_offset_ppm=np.arange(200), clock_spread_ppm=10)
    tone = np.exp(0.5j * np.arange(400)).astype(np.complex64)

    def drawn_ppm(round):
        turns = [np.angle(apply(tone, round, k, 20000)[200] / tone[200]) for k in range(200)]
        return np.array(turns) / 0.5 / 20200e-6 - np.arange(200)

    assert np.array_equal(drawn_ppm(1), drawn_ppm(2))
    assert np.abs(drawn_ppm(1)).max() < 10.3
    assert np.std(drawn_ppm(1)) == pytest.approx(10 / 3**0.5, rel=0.1)


@pytest.mark.parametrize("bits", [6, 10, 14])
@pytest.mark.parametrize(("side", "name"), [("transmitter", "dac"), ("receiver", "adc")])
def test_a_full_scale_tone_gains_six_decibels_a_bit(side, name, bits):
    tone = np.exp(0.1234567j * np.arange(100000))
    converted = alone(side, **{f"{name}_bits": bits, f"{name}_headroom_db": 0})(tone, 1, 0, 0)
    assert len(np.unique(converted.real)) == pytest.approx(2**bits, rel=0.01)
    assert -reference.error_db(converted, tone) == pytest.approx(6.02 * bits + 1.76, abs=0.3)


def test_one_bit_keeps_the_signs_and_silence():
    converted = alone(dac_bits=1, dac_headroom_db=0)(np.array([3 - 0.1j, -1e-9 + 1j, 0]), 1, 0, 0)
    assert converted.tolist() == [0.5 - 0.5j, -0.5 + 0.5j, 0]


def test_clipping_has_the_error_of_a_gaussian_tail():
    signal, level = gaussian(400000), np.sqrt(2 * 10**0.3)  # in a rail's standard deviations
    tail = (1 + level**2) * erfc(level / 2**0.5) - level * np.sqrt(2 / np.pi) * np.exp(
        -(level**2) / 2
    )
    clipped = alone(dac_headroom_db=3)(signal, 1, 0, 0)
    assert reference.error_db(clipped, signal) == pytest.approx(decibels(tail), abs=0.15)


def test_the_adc_leaves_room_for_devices_noise_and_interferer():
    given = {"devices": 5, "snr_db": 0, "interferer": "tone", "sir_db": -10, "adc_headroom_db": 20}
    adc = aircomp.Air(**given).settings.chosen_impairments("receiver")[-1].function()
    assert adc(1e3 * ones(1), 1, 0, 0) == pytest.approx(10 * np.sqrt(5 + 4 + 10))


def test_the_receivers_rails_are_scaled_and_skewed():
    signal, gain = gaussian(101), 10 ** (2 / 20)
    expected = signal.real + 1j * gain * (signal * np.exp(-1j * np.radians(7))).imag
    found = alone("receiver", rx_iq_gain_db=2, rx_iq_phase_deg=7)(signal, 1, 0, 0)
    assert reference.error_db(found, expected * np.sqrt(2 / (1 + gain**2))) < -120


@pytest.mark.parametrize("name", ["leakage_dbc", "rx_leakage_db"])
def test_leakage_falls_on_the_middle_subcarrier_at_its_level(name):
    air = aircomp.Air(**CLEAN, **{name: -30})
    powers = np.abs(air(qpsk(3)) - qpsk(3))[0] ** 2 / 54
    assert air.method == "subcarriers"
    np.testing.assert_allclose(powers, np.tile(1e-3 * (NUMBERS == 0), (3, 1)), atol=1e-7)


def test_the_leakages_of_devices_add_in_power():
    def power(seed):
        air = aircomp.Air(**CLEAN | {"devices": 20}, leakage_dbc=0, seed=seed)
        return np.abs(air(np.zeros((20, 1, 54)))[0, 0, 27]) ** 2 / 54

    assert np.mean([power(seed) for seed in range(100)]) == pytest.approx(20, rel=0.3)


@pytest.mark.parametrize("each_round", [False, True])
def test_shadowing_is_log_normal_and_in_the_response_and_the_estimate(each_round):
    given = {"devices": 2000, "antennas": 2, "channel": "flat", "snr_db": None}
    plain = aircomp.Air(**given)
    air = aircomp.Air(shadowing_db=8, shadowing_each_round=each_round, **given)
    first, second = (20 * np.log10(np.abs(air.response(n) / plain.response(n))) for n in (1, 2))
    assert np.ptp(first, axis=(1, 2)).max() < 1e-4
    assert [first.mean(), first.std()] == pytest.approx([0, 8], abs=0.5)
    assert np.mean(first > 8) == pytest.approx(0.159, abs=0.025)
    assert np.corrcoef(first.ravel(), second.ravel())[0, 1] == pytest.approx(
        1 - each_round, abs=0.07
    )
    assert np.array_equal(air.estimate(1), air.response(1))
    sent = qpsk(1, 2000)
    assert reference.error_db(air(sent, 1), np.einsum("klm,knm->lnm", air.response(1), sent)) < -100


@pytest.mark.parametrize("channel", ["awgn", "flat"])
@pytest.mark.parametrize("scheme", ["sgma", "ecesa"])
def test_analog_means_stay_unbiased_under_shadowing(scheme, channel):
    given = {"shadowing_db": 6, "shadowing_each_round": True, "csi_error": 0.2, "snr_db": None}
    link = aircomp.Link(scheme, devices=200, channel=channel, **given)
    assert np.mean([link(np.ones((200, 54))) for _ in range(60)]) == pytest.approx(1, abs=0.04)


@pytest.mark.parametrize("correlation", [0, 0.8])
def test_a_memory_stays_unbiased_under_shadowing_that_lasts(correlation):
    given = {"shadowing_db": 8, "fading_correlation": correlation, "snr_db": None}
    link = aircomp.Link("ecesa", devices=2000, channel="flat", **given)
    assert np.mean([link(np.ones((2000, 54))) for _ in range(8)][1:]) == pytest.approx(1, abs=0.02)


def test_a_tone_falls_on_its_subcarrier_with_a_phase_for_each_antenna():
    air = aircomp.Air(
        **CLEAN, antennas=2, interferer="Tone", sir_db=6, interferer_offset_hz=-5 * 312500
    )
    received = air(np.zeros((1, 1, 54)))[:, 0]
    np.testing.assert_allclose(
        np.abs(received) ** 2 / 54, [10**-0.6 * (NUMBERS == -5)] * 2, atol=1e-6
    )
    assert abs(np.angle(received[0, 22] / received[1, 22])) > 0.01


@pytest.mark.parametrize("width_hz", [1e6, 2.4e6, 9e6, 20e6, 60e6])
def test_interfering_noise_fills_its_band_with_its_power(width_hz):
    given = {"interferer_bandwidth_hz": width_hz, "interferer_offset_hz": 5e6, "sir_db": -3}
    noise = alone("receiver", interferer="noise", **given)(0 * ones(1 << 20), 1, 0, 0)
    hz, found = welch(noise, RATE, nperseg=2048, detrend=False, return_onesided=False)
    found_db, away = decibels(found * width_hz) - 3, np.abs(hz - 5e6) / (width_hz / 2)
    assert decibels(np.mean(np.abs(noise) ** 2)) == pytest.approx(3, abs=0.15)
    assert np.abs(found_db[away < 0.75]).max() < 1
    assert found_db[away > 1.3].max(initial=-99) < -35


@pytest.mark.parametrize("rate", [80e6, 20e6, 30.72e6, 1e6, 100e6])
@pytest.mark.parametrize("is_sigmf", [False, True])
def test_a_recording_loops_at_its_own_rate(tmp_path, rate, is_sigmf):
    path = tmp_path / ("Tone.sigmf-data" if is_sigmf else "Tone.cf32")
    (0.01 * np.exp(2j * np.pi * 0.07 * np.arange(1000))).astype(np.complex64).tofile(path)
    about = {"core:datatype": "cf32_le", "core:sample_rate": rate, "core:version": "1.0.0"}
    meta = {"global": about, "captures": [], "annotations": []}
    path.with_suffix(".sigmf-meta").write_text(json.dumps(meta))
    given = {} if is_sigmf or rate == 20e6 else {"interferer_bandwidth_hz": rate}
    apply = alone("receiver", interferer=path, sir_db=20, **given)
    played = np.concatenate([apply(0 * ones(50001), 1, 0, start) for start in (0, 50001)])
    tone = np.exp(2j * np.pi * 0.07 * rate / RATE * np.arange(len(played)))
    assert reference.error_db(played, 0.1 * tone * np.exp(1j * np.angle(played[0]))) < -55


@pytest.mark.parametrize(
    ("given", "method"),
    [
        (mask(PLL), "samples"),
        (mask(([1e5], [-95]), "rx_") | {"antennas": 2}, "samples"),
        ({"clock_offset_ppm": [50, -80, 0], "clock_spread_ppm": 20}, "samples"),
        ({"dac_bits": 5}, "table"),
        ({"adc_bits": 6, "adc_headroom_db": 3}, "samples"),
        ({"rx_iq_gain_db": 1}, "samples"),
        ({"leakage_dbc": -20, "rx_leakage_db": -20}, "table"),
        ({"shadowing_db": 6, "shadowing_each_round": True}, "table"),
        ({"interferer": "noise", "antennas": 2}, "table"),
        ({"interferer": "tone", "scheme": "sgma"}, "subcarriers"),
        ({"shadowing_db": 6, "scheme": "ecesa"}, "subcarriers"),
    ],
    ids=str,
)
@pytest.mark.parametrize("common", [{}, {"carrier_offset_hz": 1e3, "votes_per_symbol": 1}], ids=str)
def test_shortcuts_samples_threads_and_blocks_agree(given, method, common):
    scheme = {"scheme": given["scheme"]} if "scheme" in given else {"soft": True}
    values, plain = updates(2, 3, 1200), {"snr_db": None, "burst_symbols": 64} | scheme | common

    def run(**more):
        link = aircomp.Link(devices=3, **plain | more)
        return np.array([link(each) for each in values]), link.method

    (fast, taken), (slow, _) = run(**given, threads=3), run(**given, shortcuts=False, threads=1)
    assert taken == method or (common and "scheme" in given)
    assert reference.error_db(fast, slow) < -60
    assert reference.error_db(streamed(values, **plain | given), slow) < -60
    assert reference.error_db(run(antennas=given.get("antennas", 1))[0], slow) > -50


def test_a_run_and_a_sweep_notice_a_changed_recording(tmp_path, monkeypatch):
    def command(line):
        return CliRunner().invoke(main, line, catch_exceptions=False).output

    def swept():
        command("sweep sweep.yaml --out swept")
        return [{**row, "interferer": ""} for row in table(tmp_path / "swept/results.csv")]

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(plot, "plot_training", lambda *_: None)
    gaussian(999).astype(np.complex64).tofile("other.cf32")
    (tmp_path / "sweep.yaml").write_text(
        "measure: link\nscheme: sgma\nrounds: 2\ngrid:\n  interferer: [tone, other.cf32]\n"
    )
    before = swept()
    command("train --task lasso --interferer other.cf32 --rounds 2 --out run")
    monkeypatch.chdir("run")
    assert "round 3/3" in command("train --resume --rounds 3 --out .")
    monkeypatch.chdir(tmp_path)
    ones(999).tofile("other.cf32")
    assert "other.cf32 has changed" in command("train --resume --rounds 4 --out run")
    assert [was == now for was, now in zip(before, swept(), strict=True)] == [True, False]


def test_the_virtual_radios_meet_them_all(tmp_path):
    plain = {"devices": 3, "channel": "awgn", "seed": 3}
    flaws = mask(PLL) | mask(PLL, "rx_") | {"clock_spread_ppm": 2, "dac_bits": 10, "adc_bits": 10}
    flaws |= {"leakage_dbc": -35, "rx_leakage_db": -35, "rx_iq_gain_db": 0.2, "shadowing_db": 3}
    history = run_testbed(tmp_path, rounds=6, interferer="noise", sir_db=20, **plain, **flaws)
    assert history[-1]["accuracy"] > aircomp.train(rounds=6, **plain)[-1]["accuracy"] - 0.05
    powers_db = [float(row["power_db"]) for row in table(tmp_path / "devices.csv")[:3]]
    shadows = np.abs(aircomp.Air(shadowing_db=3, **plain).response(1)[:, 0, 0])
    assert np.ptp(powers_db - 20 * np.log10(shadows)) < 0.7 < np.ptp(powers_db)


def test_an_impairment_is_blamed_when_nothing_else_is():
    def cause(**given):
        return likely_cause(aircomp.Link(**given).settings, 1e-3)

    assert cause() == ""
    assert "adc_bits, shadowing_db" in cause(adc_bits=2, shadowing_db=9)
    assert "noise" in cause(adc_bits=2, snr_db=-30)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"phase_noise_dbc_hz": [-80, -90]}, "a level for each of phase_noise_offsets_hz"),
        (mask(([1e4, 1e3], [-80, -90]), "rx_"), "rx_phase_noise_offsets_hz must rise"),
        (mask(([0, 1e3], [-80, -90])), "phase_noise_offsets_hz"),
        (mask(([1e3], [80])), "phase_noise_dbc_hz"),
        (mask(([1e3], [np.nan])), "phase_noise_dbc_hz"),
        ({"clock_offset_ppm": [1, 2]}, "one for each of 10"),
        ({"clock_offset_ppm": np.nan}, "clock_offset_ppm"),
        ({"clock_spread_ppm": 2, "oversampling": 1}, "oversampling"),
        ({"adc_bits": 0}, "adc_bits"),
        ({"shadowing_db": -1}, "shadowing_db"),
        ({"sir_db": 3}, "sir_db needs an interferer"),
        ({"interferer": "tone", "interferer_offset_hz": 5e7}, "raise oversampling"),
        ({"interferer": "tone", "interferer_bandwidth_hz": 1e3}, "doesn't apply"),
        ({"interferer": "tune"}, "tone, noise"),
    ],
    ids=str,
)
def test_wrong_settings_are_refused(given, cause):
    with pytest.raises(ValueError, match=cause):
        aircomp.Link(**given)


@pytest.mark.parametrize("value", [0, np.nan])
def test_a_recording_without_a_signal_is_refused(tmp_path, value):
    np.full(100, value, np.complex64).tofile(tmp_path / "empty.cf32")
    with pytest.raises(ValueError, match=r"empty\.cf32 is silent"):
        aircomp.Link(interferer=tmp_path / "empty.cf32")(updates(10, 4))
