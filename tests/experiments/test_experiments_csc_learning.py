"""`aircomp reproduce csc-learning`."""

import csv

from click.testing import CliRunner
from gnuradio.aircomp.cli import main
from gnuradio.aircomp.experiments.reproduce.csc_learning import learning_curve


def test_the_quick_form_shows_the_papers_effect_without_mnist(tmp_path):
    result = CliRunner().invoke(main, ["reproduce", "csc-learning", "--quick", "--out", tmp_path])
    assert result.exit_code == 0, result.output
    rows = csv.DictReader((tmp_path / "results.csv").read_text("utf-8").splitlines())
    measured = {row["quantity"]: row["measured"] for row in rows}
    assert "scikit-learn" in measured["data"]
    assert len(list(tmp_path.glob("*.png"))) == 4

    def split(quantity, method):
        return float(measured[f"{quantity}: {method}, 1400 label-split images, 20 dB, round 35"])

    assert split("accuracy", "CSC-MV, 2 votes") > split("accuracy", "OBDA")
    inner, outer = (split(f"loss of the {part} devices", "OBDA") for part in ("inner", "outer"))
    assert outer > 3 * inner


def test_a_folder_without_mnist_is_named_at_once(tmp_path):
    flags = ["--data", tmp_path, "--out", tmp_path / "out"]
    result = CliRunner().invoke(main, ["reproduce", "csc-learning", *flags])
    assert result.exit_code == 1
    assert "train-images" in result.output


def test_a_curve_ends_on_the_last_round_with_every_devices_loss():
    curve = learning_curve(task="digits", devices=4, partition="label", rounds=12, seed=1)
    assert curve["round"] == [5, 10, 12]
    assert len(curve["device_losses"]) == 4
