"""`aircomp train`, with flags and experiment files as people type them."""

import csv
import re
import signal
import subprocess
import time

import numpy as np
import pytest
import yaml
from click.testing import CliRunner
from gnuradio.aircomp.cli import main
from gnuradio.aircomp.experiments.files import read_settings, validated
from gnuradio.aircomp.experiments.settings import Experiment
from safetensors.numpy import load_file
from support.processes import AIRCOMP, ENVIRONMENT, output_of, run_program

CLEAN = (
    "scheme: sgma\nsnr_db: -5\nstep: 0.001\nseed: 10\nbackoff_db: null\ntiming_error_s: [1.0e-7]\n"
)
TYPED = {
    "windows line ends": CLEAN.replace("\n", "\r\n").encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "no last line end": CLEAN.strip().encode(),
    "comments and empty lines": ("# größer\n---\n\n" + CLEAN.replace("\n", "  # µ\n\n")).encode(),
    "indented": ("  " + CLEAN.replace("\n", "\n  ")).encode(),
    "scientific whole number": CLEAN.replace("10", "1.0E+01").encode(),
    "upper case": CLEAN.upper().encode(),
    "names as flags": CLEAN.replace("_", "-").encode(),
    "names with spaces": CLEAN.replace("_", " ").encode(),
    "exponent without a point": CLEAN.replace("0.001", "1e-3").encode(),
    "no leading zero": CLEAN.replace("0.001", ".001").encode(),
    "leading zero": CLEAN.replace("10", "010").encode(),
    "whole number with a point": CLEAN.replace("10", "10.0").encode(),
    "whole number with an exponent": CLEAN.replace("10", "1e1").encode(),
    "quotes": CLEAN.replace("-5", '"-5"').replace("sgma", "'sgma'").encode(),
    "none": CLEAN.replace("null", "None").encode(),
    "one number for a list": CLEAN.replace("[1.0e-7]", "100e-9").encode(),
    "list in lines": CLEAN.replace(" [1.0e-7]", "\n  - 1e-7").encode(),
}


def experiment_from(folder, content):
    path = folder / "experiment.yaml"
    path.write_bytes(content)
    return validated(Experiment, read_settings(path))


@pytest.fixture
def train(tmp_path, monkeypatch):
    """Runs the command in an empty folder, and returns its result."""
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(main, f"train {line}", catch_exceptions=False)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_run_leaves_its_metrics_model_settings_and_plot(tmp_path):
    flags = "--task digits --devices 10 --rounds 20 --snr-db 20 --seed 1"
    process = run_program(AIRCOMP, "train", *flags.split(), "--out", tmp_path / "my run")
    assert process.returncode == 0, process.stderr
    files = contents(tmp_path / "my run")
    rows = list(csv.DictReader(files["metrics.csv"].decode().splitlines()))
    assert [row["round"] for row in rows] == [str(number) for number in range(1, 21)]
    assert float(rows[-1]["loss"]) < float(rows[0]["loss"])
    assert float(rows[-1]["airtime_s"]) == pytest.approx(20 * float(rows[0]["airtime_s"]))
    assert f"accuracy {float(rows[-1]['accuracy']):.1%}" in process.stdout
    assert files["training.png"].startswith(b"\x89PNG")
    assert {"format", "version", "seed"} <= yaml.safe_load(files["settings.yaml"]).keys()
    assert load_file(tmp_path / "my run" / "model.safetensors")


def test_help_loads_neither_numpy_nor_gnu_radio():
    shown = output_of("""
        import sys
        from gnuradio.aircomp.cli import main

        main(["train", "--help"], standalone_mode=False)
        assert not {"numpy", "gnuradio.gr"} & sys.modules.keys()
    """)
    assert "--snr-db" in shown


@pytest.mark.parametrize(
    "flags",
    [
        "--snr-db none --backoff-db 5 --cell-radius-m 40 --seed 9007199254740993 --no-shortcuts",
        "--scheme SGMA --devices 2 --timing_error_s 0,-1e-7 --engine blocks",
        "--task lasso --data 'my table.csv' --target no --step 1e-2",
    ],
)
def test_a_runs_own_settings_repeat_it_from_anywhere(train, tmp_path, monkeypatch, flags):
    table = np.random.default_rng(0).normal(size=(60, 3))
    np.savetxt("my table.csv", table, delimiter=",", header="a,no,b", comments="")
    assert train(f"{flags} --rounds 3 --out first").exit_code == 0
    monkeypatch.chdir("first")
    assert train("settings.yaml --out ../second").exit_code == 0
    for name in "settings.yaml", "metrics.csv":
        assert contents(tmp_path / "first")[name] == contents(tmp_path / "second")[name]


def test_flags_replace_the_files_settings(train, tmp_path):
    (tmp_path / "mine.yaml").write_text("rounds: 50\ndevices: 3\nsnr_db: 7\n")
    train("mine.yaml --rounds 1 --snr-db none --out run")
    used = yaml.safe_load((tmp_path / "run" / "settings.yaml").read_text())
    assert (used["rounds"], used["devices"], used["snr_db"]) == (1, 3, None)


@pytest.mark.parametrize(
    ("first", "second"),
    [("csc-mv", "csc-fast"), ("sgma", "csc-mv"), ("csc-fast --no-soft", "sgma")],
)
def test_a_runs_settings_with_another_scheme_take_that_schemes_defaults(
    train, tmp_path, first, second
):
    train(f"--scheme {first} --snr-db 7 --rounds 2 --out first")
    train(f"first/settings.yaml --scheme {second} --out second")
    train(f"--scheme {second} --snr-db 7 --rounds 2 --out direct")
    assert (
        contents(tmp_path / "second")["metrics.csv"] == contents(tmp_path / "direct")["metrics.csv"]
    )


def test_a_runs_settings_with_its_own_scheme_stay_as_they_are(train, tmp_path):
    train("--soft --update sign --rounds 2 --out first")
    train("first/settings.yaml --scheme CSC-MV --out second")
    assert (
        contents(tmp_path / "second")["metrics.csv"] == contents(tmp_path / "first")["metrics.csv"]
    )


def test_a_file_that_is_no_runs_settings_is_kept(train, tmp_path):
    (tmp_path / "settings.yaml").write_text("rounds: 2  # mine\n")
    assert "already holds" in train("--resume --out .").output
    assert (tmp_path / "settings.yaml").read_text().endswith("# mine\n")


@pytest.mark.parametrize("engine", ["link", "blocks"])
def test_a_fault_in_own_code_has_its_line_and_leaves_the_folder_free(train, tmp_path, engine):
    (tmp_path / "own.py").write_text(
        "from gnuradio import aircomp\n"
        "def gradient(model, device): return model + [1, 2, 3]\n"
        "def make(given): return aircomp.GradientTask(gradient, [0, 0], given)\n"
    )
    assert "own.py, line 2)" in train(f"--task own.py:make --engine {engine} --out run").output
    assert train("--rounds 1 --out run").exit_code == 0


def test_a_run_never_overwrites_another(train, tmp_path):
    train("--rounds 1")
    (first,) = (tmp_path / "runs").iterdir()
    before = contents(first)
    refused = train(f"--rounds 2 --out {first}")
    assert refused.exit_code == 1
    assert "already holds" in refused.output
    train("--rounds 2")
    assert len(list((tmp_path / "runs").iterdir())) == 2
    assert contents(first) == before


@pytest.mark.parametrize("form", TYPED)
def test_a_file_as_typed_means_the_same(tmp_path, form):
    expected = Experiment(
        scheme="sgma", snr_db=-5, step=0.001, seed=10, backoff_db=None, timing_error_s=[1e-7]
    )
    assert experiment_from(tmp_path, TYPED[form]) == expected


@pytest.mark.parametrize("content", [b"", b"# nothing yet\n", b"---\n"])
def test_an_empty_file_means_the_defaults(tmp_path, content):
    assert experiment_from(tmp_path, content) == Experiment()


def test_names_may_have_underscores(tmp_path):
    typed = experiment_from(
        tmp_path, b"scheme: CSC_fast\ntask: elastic_net\nstep_rule: inverse_sqrt"
    )
    assert typed == Experiment(scheme="csc-fast", task="elastic-net", step_rule="inverse-sqrt")


def test_none_is_that_choice_where_a_setting_has_it(train, tmp_path):
    fields = Experiment.model_fields
    assert [name for name in fields if "'none'" in str(fields[name].annotation)] == ["averaging"]
    assert experiment_from(tmp_path, b"averaging: none").averaging == "none"
    assert experiment_from(tmp_path, b"averaging: null").averaging is None
    train("--task lasso --averaging none --rounds 1 --out run")
    assert yaml.safe_load((tmp_path / "run/settings.yaml").read_text())["averaging"] == "none"


def test_a_column_of_devices_gives_their_number(train, tmp_path):
    rows = "".join(f"{'abc'[n % 3]},{n},{2 * n}\n" for n in range(30))
    (tmp_path / "sites.csv").write_text("site,x,y\n" + rows)
    flags = "--task lasso --data sites.csv --device-column site --rounds 2"
    assert "3 devices" in train(f"{flags} --out run").output
    assert train("--resume --out run --rounds 3").exit_code == 0
    assert "set it to 3" in train(f"{flags} --devices 10").output


def test_a_list_may_be_typed_as_on_the_command_line(tmp_path):
    assert experiment_from(tmp_path, b"distances_m: 10, 20.5").distances_m == (10, 20.5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("rounds: 3\nsnr_bd: 5", "line 2: there is no setting snr_bd; did you mean snr_db"),
        ("rounds: 3\nRounds: 4", "line 2: rounds is given twice"),
        ("rounds = 3", "line 1: expected `setting: value`"),
        ("rounds: 3\n\tseed: 2", "line 2"),
        ("seed: 2\nstep: 0,5", "line 2.*step.*0,5"),
        ("seed: 2\nsnr_db: 20 dB", "line 2.*snr_db.*20 dB"),
        ("seed: 2\nsnr_db:", "line 2.*snr_db"),
        ("snr_db: [0, 10]", "line 1: snr_db.*aircomp sweep"),
        ("seed: 2\nfading: blok", "line 2: fading"),
        ("seed: 2\nantennas: 0", "line 2: antennas"),
        ("channel:\n  snr_db: 3", "channel"),
        ("format: 99", "format 99"),
        ("channel: &loop\n  channel: *loop", "line"),
    ],
)
def test_a_mistake_in_a_file_is_named_with_its_place(train, tmp_path, text, cause):
    (tmp_path / "mine.yaml").write_text(text)
    result = train("mine.yaml --rounds 1")
    assert result.exit_code == 1
    assert re.search(cause, result.output), result.output
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--scheme chirp", "csc-mv, sgma"),
        ("--rounds 0", "rounds"),
        ("--snr-db loud", "snr_db"),
        ("--snr-db nan", "snr_db"),
        ("--backoff-db 0", "backoff_db"),
        ("--votes-per-symbol 28", "votes_per_symbol"),
        ("--fft-size 99999999999", "fft_size"),
        ("--devices 5000", "5000 devices"),
        ("--distances-m 10,20", "distances_m"),
        ("--channel urban --engine blocks", "channel"),
        ("--channel urban --scheme ideal-mean", "channel"),
        ("--task lasso --data absent.csv", "absent.csv"),
    ],
)
def test_an_impossible_setting_fails_in_one_line_and_writes_nothing(train, tmp_path, flags, cause):
    result = train(flags)
    assert result.exit_code == 1
    assert cause in result.output
    assert len(result.output.splitlines()) == 1
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("engine", ["link", "blocks"])
def test_ctrl_c_saves_the_rounds_so_far(tmp_path, engine):
    command = [AIRCOMP, "train", "--rounds", "1000000", "--engine", engine, "--out", tmp_path]
    metrics = tmp_path / "metrics.csv"
    command = ["env", "--default-signal=INT", *command]  # a background job would ignore it
    with subprocess.Popen(command, env=ENVIRONMENT, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not (metrics.exists() and "\n1," in metrics.read_text()):
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        errors = process.stderr.read()
    assert process.returncode == 130, errors
    assert "Traceback" not in errors
    assert load_file(tmp_path / "model.safetensors")
