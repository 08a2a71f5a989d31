"""TDL profiles, correlated fading, measured responses and the numerologies' presets."""

import numpy as np
import pytest
from gnuradio import aircomp
from gnuradio.aircomp import _native
from gnuradio.aircomp.air.numerologies import NUMEROLOGIES
from scipy.io import savemat
from support import reference
from support.channels import responses
from support.estimates import assert_mean, updates
from support.flowgraphs import streamed

TONES_HZ = np.linspace(-10e6, 10e6, 81)


def misread(scheme, **given):
    link = aircomp.Link(scheme, snr_db=30, **given)
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (3, 200))
    return np.mean([np.sign(link(np.tile(row, (10, 1)))) != row for row in signs])


def two_paths(tones_hz=TONES_HZ, count=40, antennas=2):
    gains = np.random.default_rng(0).normal(size=(2, count, antennas, 1, 2)) @ [1, 1j]
    return gains[0] + gains[1] * np.exp(-2j * np.pi * tones_hz * 90e-9) / 2


@pytest.mark.parametrize(
    ("letter", "spread", "k_db"),
    [("a", 1, None), ("b", 1, None), ("c", 1, None), ("d", 0.994, 13.3), ("e", 1, 22)],
)
def test_a_tdl_profile_has_its_delay_spread_and_k_factor(letter, spread, k_db):
    given = {"channel": f"tdl-{letter}", "delay_spread_s": 3e-7}
    profile = _native.DelayProfile(_native.ChannelSettings(**given))
    delays_s, powers = (
        np.array([0, *profile.delays_s]),
        np.array([profile.direct, *profile.scattered]),
    )
    assert np.sqrt(np.cov(delays_s, aweights=powers, ddof=0)) == pytest.approx(
        spread * 3e-7, rel=1e-3
    )
    assert powers[0] / powers[1] == pytest.approx(10 ** (k_db / 10) if k_db else 0, rel=1e-3)
    h = aircomp.Air(devices=3000, **given).response(1)[:, 0]
    expected = powers @ np.exp(-2j * np.pi * delays_s * 3 * 312.5e3)
    assert abs(np.mean(h[:, 3:] * h[:, :-3].conj()) - expected) < 0.04


@pytest.mark.parametrize("correlation", [0.5, 0.95, 0.9999])
@pytest.mark.parametrize(("first", "apart"), [(1, 1), (63, 2), (250, 13), (10**6, 5)])
def test_correlated_fading_decays_by_the_round(correlation, first, apart):
    air = aircomp.Air(devices=4000, channel="flat", fading_correlation=correlation, subcarriers=1)
    before, after = (air.response(number)[:, 0, 0] for number in (first, first + apart))
    assert_mean(np.abs(after) ** 2, 1)
    assert_mean(np.abs(after - before) ** 2, 2 - 2 * correlation**apart)


def test_ecesa_stays_unbiased_under_correlated_fading():
    link = aircomp.Link(
        "ecesa", devices=300, channel="flat", fading_correlation=0.9, threshold=0.5, snr_db=None
    )
    assert np.mean([link(np.ones((300, 1))) for _ in range(300)]) == pytest.approx(1, abs=0.01)


def test_raw_responses_come_back_with_their_antennas():
    measured = two_paths()
    expected = two_paths(reference.frequencies_hz(aircomp.Waveform()))
    expected /= np.sqrt(np.mean(np.abs(expected) ** 2))
    air = aircomp.Air(
        responses=1e-4 * measured,
        response_frequencies_hz=TONES_HZ,
        raw_responses=True,
        antennas=2,
        devices=30,
    )
    errors = np.array([[reference.error_db(h, each) for each in expected] for h in air.response(1)])
    assert np.median(errors.min(axis=1)) < -29
    assert errors.min(axis=1).max() < -20
    assert len(set(errors.argmin(axis=1))) > 15


def test_an_instruments_timing_is_taken_out():
    late_s = np.random.default_rng(1).uniform(0.5e-6, 1.2e-6, (40, 1, 1))
    measured = two_paths() * np.exp(-2j * np.pi * late_s * TONES_HZ)
    given = {"responses": measured, "response_frequencies_hz": TONES_HZ + 2.4e9}
    assert misread("csc-mv", **given) < 0.01
    assert misread("csc-mv", raw_responses=True, votes_per_symbol=2, **given) > 0.2


@pytest.mark.parametrize("suffix", [".npz", ".mat"])
def test_a_file_gives_the_arrays_channels_in_the_link_and_the_blocks(suffix, tmp_path):
    path, content = (
        tmp_path / f"Room{suffix}",
        {"responses": two_paths(), "frequencies_hz": TONES_HZ},
    )
    savemat(path, content) if suffix == ".mat" else np.savez(path, **content)
    expected = aircomp.Air(responses=content, devices=3).response(1)[:, 0]
    assert reference.error_db(responses(3, responses=str(path))[0], expected) < -100
    values, given = updates(1, 3, 100), {"scheme": "sgma", "snr_db": None, "responses": path}
    assert (
        reference.error_db(
            streamed(values, **given)[0], aircomp.Link(devices=3, **given)(values[0])
        )
        < -80
    )


def test_a_file_may_have_other_names_its_tones_first_and_empty_tones(tmp_path):
    is_used = (abs(TONES_HZ) < 9e6) & (TONES_HZ != 0)
    savemat(tmp_path / "room.mat", {"H": (two_paths()[:, 0] * is_used).T, "f": TONES_HZ, "fs": 2e7})
    clean = {"responses": two_paths()[:, 0, is_used], "frequencies_hz": TONES_HZ[is_used]}
    found, expected = (aircomp.Air(responses=each) for each in (tmp_path / "room.mat", clean))
    assert reference.error_db(found.response(1), expected.response(1)) < -100


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.npz", b"PK\3\4 cut short", "damaged"),
        ("a.npy", b"", "damaged"),
        ("a.mat", b"", "damaged"),
        ("a.mat", b"MATLAB 7.3".ljust(124) + b"\0\2IM", "-v7"),
    ],
    ids=range(4),
)
def test_an_unreadable_file_is_named(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=f"{name} .*{cause}"):
        aircomp.Air(responses=tmp_path / name)


def test_links_work_on_measured_wifi(real_data):
    path = real_data("wifi-responses.npz")
    assert misread("csc-fast", responses=path) < 0.01
    link = aircomp.Link("sgma", responses=path)
    assert_mean([link(np.ones((10, 54))).mean() for _ in range(200)], 1)
    sizes = np.abs(np.load(path)["responses"]).reshape(-1, 56)[:, 1:54]
    sizes /= np.sqrt(np.mean(sizes**2))
    for drawn in np.delete(np.abs(aircomp.Air(responses=path).response(1)[:, 0]), 27, axis=1):
        assert np.min(np.sum((sizes - drawn) ** 2, axis=1)) < 3e-3 * np.sum(drawn**2)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"delay_spread_s": 1e-7}, "delay_spread_s needs"),
        ({"channel": "measured"}, "responses"),
        ({"channel": "eva", "responses": np.ones(54)}, "responses"),
        ({"responses": np.ones((3, 56))}, "response_frequencies_hz"),
        ({"responses": np.ones((3, 81)), "response_frequencies_hz": TONES_HZ / 4}, "covers"),
        ({"responses": np.full(54, np.nan)}, "finite"),
        ({"responses": np.ones(54), "doppler_hz": 5}, "doppler_hz"),
        ({"fading_correlation": 0.9, "doppler_hz": 5}, "fading_correlation"),
        ({"numerology": "lte", "waveform": aircomp.Waveform()}, "not both"),
        ({"numerology": "6g"}, "numerology"),
    ],
)
def test_a_wrong_setting_is_named(given, cause):
    with pytest.raises(ValueError, match=cause):
        aircomp.Link(**given)


@pytest.mark.parametrize(
    ("name", "spacing_hz", "prefix_s"),
    [
        ("wifi", 312.5e3, 0.8e-6),
        ("lte", 15e3, 4.69e-6),
        ("nr-15", 15e3, 4.69e-6),
        ("nr-30", 30e3, 2.34e-6),
    ],
)
def test_a_preset_has_its_standards_spacing_and_prefix(name, spacing_hz, prefix_s):
    for waveform in aircomp.Waveform(name), aircomp.Link("sgma", numerology=name.upper()).waveform:
        assert waveform.sample_rate / waveform.fft_size == spacing_hz
        assert waveform.prefix / waveform.sample_rate == pytest.approx(prefix_s, rel=2e-3)
    assert aircomp.Air(numerology=name, prefix=30).waveform.prefix == 30


@pytest.mark.parametrize("name", NUMEROLOGIES)
@pytest.mark.parametrize("scheme", ["csc-mv", "fsk-mv", "sgma"])
def test_a_preset_carries_votes_and_means(name, scheme):
    assert misread(scheme, numerology=name, channel="tdl-a", delay_spread_s=30e-9) < 0.01


def test_saved_settings_follow_another_numerology(tmp_path):
    from click.testing import CliRunner
    from gnuradio.aircomp.cli import main

    aircomp.train(tmp_path / "first", rounds=1, numerology="lte", ramp=3)
    words = [
        "train",
        f"{tmp_path}/first/settings.yaml",
        "--numerology",
        "nr-15",
        "--out",
        f"{tmp_path}/second",
    ]
    assert CliRunner().invoke(main, words).exit_code == 0
    assert {"fft_size: 2048", "prefix: 144", "ramp: 3"} <= set(
        (tmp_path / "second/settings.yaml").read_text().splitlines()
    )
