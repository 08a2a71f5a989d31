"""The statistics of the channels that are drawn, and of their estimates."""

import numpy as np
import pytest
from gnuradio import aircomp
from scipy import special, stats
from support import reference
from support.channels import csi, responses
from support.estimates import assert_mean
from support.flowgraphs import Stream, sent, through

WAVEFORM = aircomp.Waveform()
DEVICES = 4000
SIGNIFICANCE = 1e-4


@pytest.mark.parametrize("channel", ["flat", "epa", "eva", "etu"])
def test_fading_is_rayleigh_with_the_profiles_frequency_correlation(channel):
    h = responses(DEVICES, channel=channel)[0]
    delays_s, powers = reference.profile(channel)
    spacings_hz = reference.frequencies_hz(WAVEFORM) - reference.frequencies_hz(WAVEFORM)[0]
    assert_mean(h * h[:, :1].conj(), np.exp(-2j * np.pi * np.outer(spacings_hz, delays_s)) @ powers)
    assert_mean(h, 0)
    assert_mean(h**2, 0)
    assert stats.kstest(np.abs(h[:, 5]) ** 2, "expon").pvalue > SIGNIFICANCE


@pytest.mark.parametrize(
    ("settings", "profile"),
    [
        *(({"channel": name}, reference.profile(name)) for name in ("epa", "eva", "etu")),
        (
            {
                "channel": "custom",
                "delays_s": [333e-9, 0],
                "powers_db": [10, 10 + 10 * np.log10(3)],
            },
            ([333e-9, 0], [0.25, 0.75]),
        ),
    ],
    ids=["epa", "eva", "etu", "custom"],
)
def test_paths_lie_at_the_profiles_delays_with_its_powers(settings, profile):
    # Wide and long enough to tell all paths apart.
    waveform = aircomp.Waveform(sample_rate=100e6, fft_size=600, subcarriers=101 * 5)
    delays_s, powers = profile
    h = responses(1000, waveform=waveform, **settings)[0]
    paths = np.exp(-2j * np.pi * np.outer(delays_s, reference.frequencies_hz(waveform)))
    gains = h @ np.linalg.pinv(paths)
    assert reference.error_db(gains @ paths, h) < -70
    unit = gains / np.sqrt(powers)
    assert_mean(unit[:, :, None] * unit[:, None, :].conj(), np.eye(len(powers)))


@pytest.mark.parametrize("k", [0, 1, 4, 50])
def test_rician_fading_has_its_distribution(k):
    h = responses(DEVICES, channel="rician", rician_k=k)[0, :, 0]
    rice = stats.rice(np.sqrt(2 * k), scale=np.sqrt(0.5 / (k + 1)))
    assert stats.kstest(np.abs(h), rice.cdf).pvalue > SIGNIFICANCE
    assert_mean(h, 0)  # the direct path has a random phase


def test_devices_rounds_and_neighbouring_seeds_are_independent():
    h, next_seed = (responses(DEVICES, 2, channel="flat", seed=seed)[..., 0] for seed in (1, 2))
    neighbours = [np.roll(h[0], 1), h[1], np.roll(h[1], 1), np.roll(h[1], -1), *next_seed]
    for other in [*neighbours, np.roll(next_seed[0], 1), np.roll(next_seed[0], -1)]:
        assert_mean(h[0] * other.conj(), 0)
        assert_mean(np.abs(h[0] * other) ** 2, 1)


def test_static_fading_is_drawn_once():
    first, second = responses(3, 2, fading="static")
    assert np.array_equal(first, second)
    assert not np.allclose(first[0], first[1])


def test_a_devices_channel_does_not_depend_on_how_many_there_are():
    assert np.array_equal(responses(3, 2), responses(7, 2)[:, :3])


def test_estimates_have_white_errors_of_the_given_variance():
    true = responses(DEVICES)[0]
    errors = responses(DEVICES, csi_error=0.3)[0] - true
    assert_mean(np.abs(errors.ravel()) ** 2, 0.3)
    assert_mean(errors[:, 0] * errors[:, 1].conj(), 0)
    assert_mean(errors * true.conj(), 0)


@pytest.mark.parametrize("csi_error", [0, 1e-4, 0.1, 3])
@pytest.mark.parametrize(
    "settings",
    [
        {"channel": "epa"},
        {"channel": "awgn"},
        {"channel": "rician"},
        {"channel": "rician", "rician_k": 2000},
    ],
    ids=str,
)
def test_mean_gain_is_what_phase_correction_leaves(settings, csi_error):
    true = responses(DEVICES, **settings)[0]
    ((metadata, estimates),) = csi(DEVICES, csi_error=csi_error, **settings)
    left = (true * np.exp(-1j * np.angle(estimates.reshape(true.shape)))).real
    assert_mean(left.mean(axis=1), metadata["mean_gain"], slack=1e-6)


def test_timing_jitter_is_uniform_and_drawn_each_round():
    h = responses(
        1000, 2, channel="awgn", timing_error_s=100e-9, timing_jitter_s=200e-9, csi_sees_jitter=True
    )
    delays_ns = -1e9 * np.angle(h[..., 28] / h[..., 27]) / (2 * np.pi * 20e6 / 64)
    assert stats.kstest(delays_ns[0], stats.uniform(-100, 400).cdf).pvalue > SIGNIFICANCE
    assert_mean((delays_ns[0] - 100) * (delays_ns[1] - 100), 0)


def doppler_gains(rounds, samples, doppler, **settings):
    """The gain at the carrier, at each sample of each round. `doppler` is in cycles a sample."""
    header = sent(np.ones((1, 1, 1))).headers[0] | {"length": samples}
    tags = [(r * samples, "aircomp_burst", header | {"round": r}) for r in range(rounds)]
    mac = aircomp.fading_mac(snr_db=None, doppler_hz=doppler * WAVEFORM.stream_rate, **settings)
    return through(mac, Stream(np.ones(rounds * samples), tags)).items.reshape(rounds, samples)


@pytest.mark.parametrize(("channel", "settled"), [("flat", 0), ("epa", 45)])
def test_doppler_has_the_bessel_autocorrelation(channel, settled):
    h = doppler_gains(1000, 250, 0.008, channel=channel)[:, settled:]
    lags = np.arange(0, 200, 10)
    assert_mean(h[:, lags] * h[:, :1].conj(), special.j0(2 * np.pi * 0.008 * lags))
    assert_mean(h[:, lags] * h[:, :1], 0)
    assert stats.kstest(np.abs(h[:, 77]) ** 2, "expon").pvalue > SIGNIFICANCE


def test_doppler_on_a_long_stream_stays_in_its_band_and_averages_to_unit_power():
    mac = aircomp.fading_mac(channel="flat", snr_db=None, doppler_hz=0.002 * WAVEFORM.stream_rate)
    h = through(mac, np.ones(200_000)).items
    spectrum = np.abs(np.fft.fft(h * np.blackman(len(h)))) ** 2
    assert spectrum[np.abs(np.fft.fftfreq(len(h))) > 0.00205].sum() < 1e-5 * spectrum.sum()
    assert np.mean(np.abs(h) ** 2) == pytest.approx(1, abs=0.1)


def test_doppler_goes_on_from_burst_to_burst_and_starts_at_the_csi():
    settings = {"channel": "flat", "snr_db": None, "doppler_hz": 5e4}
    bursts = sent(np.ones((1, 1, 12)), burst_symbols=2)
    bursts.items[:] = 1
    h = through(aircomp.fading_mac(**settings), bursts).items
    assert len(bursts.headers) == 3
    assert np.abs(np.diff(h)).max() < 3 * 2 * np.pi * 5e4 / WAVEFORM.stream_rate
    assert h[0] == pytest.approx(responses(1, **settings)[0, 0, 0], abs=1e-5)
