"""Samples read the same from every kind of file."""

import json

import numpy as np
import pytest
from gnuradio.aircomp.storage.samples import read_samples
from scipy.io import wavfile
from sigmf import sigmffile

PARTS = np.random.default_rng(1).integers(-100, 100, (300, 2))
SAMPLES = (PARTS @ [1, 1j] / 128).astype(np.complex64)


def table(row, head="", end="\n"):
    rows = (row.format(n=n, i=x.real, q=x.imag) for n, x in enumerate(SAMPLES))
    return head + end.join(rows) + end


def sigmf(folder, datatype, stored, **more):
    stored.tofile(folder / "x.sigmf-data")
    about = {"core:datatype": datatype, "core:version": "1.0.0", "core:sample_rate": 2e6} | more
    content = {"global": about, "captures": [{"core:sample_start": 0}], "annotations": []}
    (folder / "x.sigmf-meta").write_text(json.dumps(content))
    return folder / "x.sigmf-meta"


@pytest.mark.parametrize(
    ("name", "sample_format", "stored", "offset"),
    [
        ("x.dat", None, SAMPLES, 0),
        ("x.cf64", None, SAMPLES.astype(complex), 0),
        ("x.sc16", None, (PARTS * 256).astype("<i2"), 0),
        ("x.bin", "ci8", PARTS.astype("i1"), 0),
        ("x.CU8", None, (PARTS + 128).astype("u1"), (1 + 1j) / 256),
    ],
)
def test_raw_files(tmp_path, name, sample_format, stored, offset):
    (tmp_path / name).write_bytes(stored.tobytes() + b"\0")
    file = read_samples(tmp_path / name, sample_format)
    assert (len(file), file.sample_rate, file.samples.dtype) == (300, None, np.complex64)
    assert np.array_equal(file.samples, SAMPLES + offset)
    assert np.array_equal(file[10:20], SAMPLES[10:20] + offset)


@pytest.mark.parametrize(
    "text",
    [
        table("{i},{q}", "I,Q\n"),
        table("{i} {q}"),
        table("{q},{i},", "\ufeffQ (V),I (V),\r\n", "\r\n"),
        table("{i};{q}", "Real;Imag\n").replace(".", ","),
        table("{n}\t{i:e}\t{q:e}", "Analyser 3000\nRate\t2e6\n\n"),
        table("{n},{i},{q}", ",I,Q\n"),
        table("{i}{q:+}i"),
        table(" ({i}{q:+}j)", "# made by NumPy\n"),
        table("{i},{q}", "I,Q\r", "\r").replace("-", "\N{MINUS SIGN}"),
        table("ok,{q},{i}", "BEGIN\nState,Q,I\n") + "END\n",
    ],
    ids=range(10),
)
def test_tables(tmp_path, text):
    (tmp_path / "x.csv").write_bytes(text.encode())
    assert np.allclose(read_samples(tmp_path / "x.csv").samples, SAMPLES, atol=1e-6)


def test_numpy_files_and_several_channels(tmp_path):
    for array in SAMPLES, PARTS / 128, SAMPLES[:, None]:
        np.save(tmp_path / "x.npy", array)
        assert np.array_equal(read_samples(tmp_path / "x.npy").samples, SAMPLES)
    (tmp_path / "x.csv").write_text(table("{i},{q},{q},{i}", "I_in,Q_in,I_out,Q_out\n"))
    assert np.allclose(read_samples(tmp_path / "x.csv").samples, [SAMPLES, 1j * SAMPLES.conj()])


def test_wav(tmp_path):
    wavfile.write(tmp_path / "x.wav", 2_400_000, (PARTS * 256).astype("<i2"))
    file = read_samples(tmp_path / "x.wav")
    assert file.sample_rate == 2.4e6
    assert np.array_equal(file.samples, SAMPLES)


def test_sigmf(tmp_path):
    meta = sigmf(tmp_path, "ci16_be", (PARTS * 256).astype(">i2"))
    sigmffile.fromfile(str(meta)).archive(str(tmp_path / "packed.sigmf"))
    for name in "x.sigmf-meta", "x.sigmf-data", "x", "packed.sigmf":
        file = read_samples(tmp_path / name)
        assert file.sample_rate == 2e6
        assert np.array_equal(file.samples, SAMPLES)
    meta = sigmf(tmp_path, "cf32_le", SAMPLES, **{"core:num_channels": 2})
    assert np.array_equal(read_samples(meta).samples, SAMPLES.reshape(-1, 2).T)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("x.cf32", "", "no samples"),
        ("x.dat", table("{i},{q}"), "it is text"),
        ("x.csv", "I,Q\n", "no row of numbers"),
        ("x.csv", "I,Q\n1,2\n3,\n", "row 2"),
        ("x.csv", "I,Q\n1,2\n3,overload\n", "row 2"),
        ("x.csv", table("{i}"), "two columns"),
        ("x.csv", table("{i},{q}", "magnitude,phase\n"), "two columns"),
        ("x.sigmf-meta", "{}", "SigMF"),
        ("x.npy", "", "x.npy"),
        ("x.csv", "Q,I\nNaN,2\n3,4\n", "row 1"),
        ("x.csv", "I,Q\n1,2\n3,(4)\n", "row 2"),
        ("x.wav", "RIFF", "no whole WAV"),
    ],
    ids=range(12),
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(ValueError, match=cause) as error:
        read_samples(tmp_path / name)
    assert name in str(error.value)
