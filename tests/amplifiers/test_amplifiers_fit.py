"""The models against their formulas, and fits against the amplifiers that made their data."""

import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from gnuradio import aircomp
from gnuradio.aircomp.cli import main
from gnuradio.aircomp.storage.samples import read_samples
from support.reference import error_db

COEFFICIENTS = np.array([[1, 0.5, 0.3j], [0, 0, 0], [-0.3 + 0.1j, -0.1, 0.05j]])


def signal(seed, count=6000, band=0.25):
    """Gaussian, with its peak at 1."""
    white = np.random.default_rng(seed).standard_normal((count, 2)) @ [1, 1j]
    x = np.fft.ifft(white * (abs(np.fft.fftfreq(count)) <= band / 2))
    return x / abs(x).max()


def polynomial(x):
    return sum(np.convolve(x * abs(x) ** k, row)[: len(x)] for k, row in enumerate(COEFFICIENTS))


def saleh(x):
    power = abs(x) ** 2
    return 2.1587 * x / (1 + 1.1517 * power) * np.exp(4.0033j * power / (1 + 9.104 * power))


def late(y, delay):
    return np.fft.ifft(np.fft.fft(y) * np.exp(-2j * np.pi * delay * np.fft.fftfreq(len(y))))


def test_the_models_follow_their_formulas_in_their_own_units(simd_target):
    x = signal(1, 2003)
    assert error_db(aircomp.Saleh()(3 * x), saleh(3 * x)) < -200
    assert error_db(aircomp.Rapp(smoothness=1)(3 * x), 3 * x / np.hypot(1, abs(3 * x))) < -100
    model = aircomp.MemoryPolynomial(COEFFICIENTS)
    for count in 1, 2, 513, 2003:
        assert error_db(model(x[:count]), polynomial(x[:count])) < -110
    assert error_db(model([x, x[::-1]])[1], polynomial(x[::-1])) < -110
    early = aircomp.MemoryPolynomial(COEFFICIENTS, first_tap=-2)
    assert error_db(early(x)[:-2], polynomial(x)[2:]) < -110
    table = aircomp.AmplifierTable([2, 1], [15, 10], [30, 10])
    assert table([0, 0.5, 1.5j, 1e9]) == pytest.approx(
        np.array([0, 5, 12.5j, 15]) * np.exp(1j * np.radians([0, 10, 20, 30]))
    )


@pytest.mark.parametrize(
    ("delay", "scale", "gain"), [(0, 1, 1), (37, 3e4, 1e-3j), (-120, 1e-4, 40 - 9j)]
)
def test_a_fit_finds_the_polynomial_at_any_delay_scale_and_length(delay, scale, gain):
    x, fresh = signal(1), 0.9 * signal(2)
    y = gain * np.roll(polynomial(x) + 3e-3 * signal(3, band=1), delay)
    model = aircomp.Amplifier.fit(scale * x, y[:5000])
    assert (model.order, model.taps, model.delay) == (3, 3, delay)
    assert model.error_db == pytest.approx(
        error_db(np.roll(y, -delay), gain * polynomial(x)), abs=1
    )
    assert error_db(model(scale * fresh), gain * polynomial(fresh)) < -60


@pytest.mark.parametrize("delay", [0.4, 11.3, -6.25])
def test_a_fractional_delay_is_not_taken_for_memory(delay):
    x = signal(1)
    y = late(saleh(x), delay) + 0.01 * signal(3, band=1)
    model = aircomp.Amplifier.fit(x, y)
    assert model.delay + model.kept_delay == pytest.approx(delay, abs=0.01)
    assert model.taps == 1
    assert error_db(model(x)[50:-50], late(saleh(x), delay - model.delay)[50:-50]) < -50


@pytest.mark.parametrize("cycles", [2e-5, -1e-3, 0.1])
def test_a_carrier_offset_between_the_recordings_is_taken_out(cycles):
    x = signal(1)
    y = np.roll(saleh(x), 40) * np.exp(2j * np.pi * cycles * np.arange(len(x)))
    model = aircomp.Amplifier.fit(x, y)
    assert (model.delay, model.taps) == (40, 1)
    assert model.error_db < -40
    assert error_db(abs(model(x)), abs(saleh(x))) < -45


@pytest.mark.parametrize(
    ("recorded_dc", "leakage", "dc", "cycles", "ppm"),
    [(0, 0, 0.02, 0, 0), (0, 0, 2j, 0, 0), (0.03, 0, 0, 0, 0), (0, 0.05, 0.1j, 0.01, -80)],
)
def test_what_two_radios_add_is_taken_out(recorded_dc, leakage, dc, cycles, ppm):
    x, times = signal(1), np.arange(6000)
    finely = np.fft.ifft(np.insert(np.fft.fft(polynomial(x)), 3000, np.zeros(63 * 6000))) * 64
    y = np.interp(times * (1 + ppm * 1e-6) - 20, np.arange(64 * 6000) / 64, finely)
    y = (y + leakage) * np.exp(2j * np.pi * cycles * times) + dc
    model = aircomp.Amplifier.fit(x + recorded_dc, y)
    assert model.error_db < (-40 if ppm else -45)
    assert abs(model.gain) == pytest.approx(abs(COEFFICIENTS[0].sum()), rel=0.02)


def test_a_mean_that_was_amplified_stays():
    x = signal(1) + 0.1
    assert error_db(aircomp.Amplifier.fit(x, polynomial(x))(x), polynomial(x)) < -70


@pytest.mark.parametrize("seed", range(4))
def test_past_the_measured_level_and_band_a_fit_stays_tame(seed):
    """A long echo tempts the taps to huge gains outside the band."""
    x = signal(seed, 1200, band=0.15)
    y = saleh(x) + 0.1 * np.roll(x, 25)
    model = aircomp.Amplifier.fit(x, y)
    weak = 0.01 * signal(9, band=1)
    assert model(weak).std() < 2 * abs(model.gain) * weak.std()
    for level in 2, 100, 1e12:
        assert abs(model(level * signal(9, band=1))).max() <= 1.1 * abs(y).max()
        assert model(np.full(99, level))[50] == pytest.approx(model(np.ones(99))[50])


def test_the_measured_transmitter(real_data):
    folder = real_data("amplifier")
    model = aircomp.Amplifier.fit(folder / "train_input.csv", folder / "train_output.csv", 800e6)
    x, y = (read_samples(folder / f"test_{side}.csv").samples for side in ("input", "output"))
    assert error_db(model(x), y) < -32
    assert model.error_db == pytest.approx(error_db(model(x), y), abs=1)


@pytest.mark.parametrize(
    ("y", "more", "cause"),
    [
        (signal(2), {}, "no copy"),
        (signal(1).conj(), {}, "order of I and Q"),
        (abs(signal(1)), {}, "complex"),
        (signal(1) * np.nan, {}, "finite"),
        (signal(1)[:20], {}, "256"),
        (signal(1), {"taps": 0}, "taps"),
        (signal(1), {"sample_rate": -1}, "sample_rate"),
    ],
    ids=range(7),
)
def test_what_cannot_be_fitted_is_refused(y, more, cause):
    with pytest.raises(ValueError, match=cause):
        aircomp.Amplifier.fit(signal(1), y, **more)


def test_the_command_saves_what_python_fits_and_overwrites_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    x = signal(1).astype(np.complex64)
    y = np.roll(polynomial(x), 8).astype(np.complex64)
    np.savetxt("x.csv", np.c_[x.real, x.imag], delimiter=",", header="I,Q", comments="")
    y.tofile("y.cf32")
    line = "fit-amplifier x.csv y.cf32 --sample-rate 1e8 --out pa"
    assert "8.00 samples" in CliRunner().invoke(main, line).output
    model = aircomp.Amplifier.fit(x, y, 1e8)
    assert dict(aircomp.Amplifier.load("pa.json")) == dict(model)
    assert Path("pa.png").read_bytes().startswith(b"\x89PNG")
    assert "pa.json exists" in CliRunner().invoke(main, line).output
    assert "two signals" in CliRunner().invoke(main, "fit-amplifier x.csv").output


def test_a_file_of_the_first_format_opens(tmp_path):
    content = {"format": 1, "amplifier": "memory-polynomial", "coefficients": [["2j"], ["-0.5j"]]}
    (tmp_path / "pa.json").write_text(json.dumps(content | {"largest_input": 2, "tap_rate": 1e8}))
    assert aircomp.Amplifier.load(tmp_path / "pa.json")([1, 5]) == pytest.approx([1.5j, 2j])


LEVELS = np.geomspace(0.01, 1, 60)
OUTPUTS = saleh(LEVELS)
COLUMNS = {
    "v": LEVELS, "w": abs(OUTPUTS), "deg": np.angle(OUTPUTS, True), "rad": np.angle(OUTPUTS),
    "pin": 20 * np.log10(LEVELS), "pout": 20 * np.log10(abs(OUTPUTS)), "mw": LEVELS**2,
    "watts": abs(OUTPUTS) ** 2 / 1000, "gain": 20 * np.log10(abs(OUTPUTS) / LEVELS),
}  # fmt: skip


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Pin (dBm),Pout (dBm),Phase (deg)", "{pin},{pout},{deg}"),
        ("", "{pin} {pout} {deg}"),
        ("\ufeffFreq;AM/PM [°];Gain [dB];Pin [dBm]", "2400;{deg};{gain};{pin}"),
        ("# vin vout phase_rad", "{v} {w} {rad}"),
        ("input_amplitude,output_amplitude,phase_deg", "{v},{w},{deg}"),
        ("Pin_mW\tPout_W\tphase", "{mw}\t{watts}\t{deg}"),
        ("0,0,0", "{v},{w},{deg}"),
        ("Note,Phase,Pin,Pout\n,deg,dBm,dBm", "warm,{deg},{pin},{pout}"),
        ("Power(dBm),S21(DB),S21(DEG)", "{pin},{gain},{deg}"),
    ],
)
def test_a_table_means_the_same_in_any_units(tmp_path, header, row):
    rows = [row.format(**{name: COLUMNS[name][n] for name in COLUMNS}) for n in range(60)]
    text = "\r\n".join([header, *rows])
    (tmp_path / "pa.csv").write_bytes((text.replace(".", ",") if ";" in row else text).encode())
    table = aircomp.Amplifier.load(tmp_path / "pa.csv")
    assert error_db(table(signal(1)), saleh(signal(1))) < -55
    table.save(tmp_path / "pa.json")
    assert dict(aircomp.Amplifier.load(tmp_path / "pa.json")) == dict(table)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,21,0\n2,22,1\n", "units are unclear"),
        ("-2,18\n-2,19\n", "listed twice"),
        ("Pin (dBm),Pout (dBm)\nn/a,1\n2,22\n3,23\n", "row 1"),
        ("Pin (dBm),AM/AM (dB)\n-20,0\n0,-2\n", "name it `gain"),
        ("Pin (dBm),Pout (dBm),AM/PM (deg/dB)\n-20,0,0\n0,18,2\n", "slope"),
        ("I,Q\n-1,2\n3,4\n", "holds samples"),
        ('{"format": 2, "amplifier": "table"}', "format 2"),
        ('{"format": 1, "amplifier": "tab', "cut short"),
        ('{"format": 1, "amplifier": "table", "input": [1, 2], "output": [1, NaN]}', "finite"),
        ('{"global": {}}', "no saved amplifier"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, text, cause):
    (tmp_path / "pa.txt").write_text(text)
    with pytest.raises(ValueError, match=rf"pa\.txt: .*{cause}"):
        aircomp.Link(amplifier=tmp_path / "pa.txt")


@pytest.mark.parametrize(
    "text",
    [
        "IBO (dB),OBO (dB)\n20,14\n0,0\n",
        "Input back-off,Output back-off\n-20,-14\n0,0\n",
        "Vin (mV),Vout (V)\n100,0.19953\n1000,1\n",
        "Pin (uW),Pout (dBW)\n10,-44\n1000,-30\n",
    ],
)
def test_backoffs_count_down_and_prefixes_scale(tmp_path, text):
    (tmp_path / "pa.csv").write_text(text)
    table = aircomp.Amplifier.load(tmp_path / "pa.csv")
    assert np.allclose(table(np.array([0.1, 1])), [10 ** (-14 / 20), 1], rtol=1e-4)
