"""`aircomp reproduce csc-waveform`."""

import csv

import pytest
from matplotlib.image import imread
from support.processes import AIRCOMP, run_program

FIGURES = [
    "fig1-spectrogram",
    "fig2-pmepr",
    "fig3-cubic-metric",
    "fig4-aclr",
    "fig5-spectra",
    "fig6-range",
    "vote-error",
]


def reproduce(folder, *options):
    process = run_program(
        AIRCOMP, "reproduce", "csc-waveform", "--quick", "--out", folder, *options
    )
    assert process.returncode == 0, process.stderr
    with (folder / "results.csv").open(encoding="utf-8") as file:
        return {row["quantity"]: row for row in csv.DictReader(file)}


def test_the_quick_form_redraws_the_paper(tmp_path):
    rows = reproduce(tmp_path)

    def measured(quantity):
        return float(rows[quantity]["measured"])

    assert sorted(path.stem for path in tmp_path.glob("*.png")) == FIGURES
    assert all(imread(path).std() > 0.05 for path in tmp_path.glob("*.png"))
    assert "digits" in rows["gradients"]["measured"]
    assert rows["symbols a round: CSC-MV, 4 votes"] == {
        "quantity": "symbols a round: CSC-MV, 4 votes",
        "paper": "30773",
        "measured": "30773",
    }
    assert measured("symbols a round: OBDA, gradients") == 1140
    # From a separate float64 model. The quick form's 240 symbols leave about 0.1 dB of error.
    for signal, backoff_db in [
        ("CSC-MV, 2 votes", 2.6),
        ("CSC-MV, 4 votes", 3.6),
        ("scrambled OBDA, 48 subcarriers", 4.1),
    ]:
        found_db = measured(f"least back-off for -22 dB (dB): {signal}")
        assert found_db == pytest.approx(backoff_db, abs=0.3)
    pmepr = "median PMEPR (dB): {}".format
    assert measured(pmepr("OBDA, gradients")) > measured(pmepr("scrambled OBDA")) + 0.5


def test_the_papers_network_makes_obda_far_peakier(tmp_path, real_data):
    pytest.importorskip("torch")
    rows = reproduce(tmp_path, "--data", real_data("mnist"))
    plain, scrambled = (
        float(rows[f"median PMEPR (dB): {signal}"]["measured"])
        for signal in ("OBDA, gradients", "scrambled OBDA")
    )
    assert "MNIST" in rows["gradients"]["measured"]
    assert plain > scrambled + 2
