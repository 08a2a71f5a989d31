"""A scheme from the user's own file, by each way in. No data file alone may run one."""

import csv
import runpy
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from gnuradio import aircomp
from gnuradio.aircomp.cli import main
from support import reference
from support.estimates import assert_mean, updates
from support.flowgraphs import streamed_energies
from support.processes import AIRCOMP, run_program

EXAMPLE = Path(__file__).parents[2] / "examples" / "own_scheme.py"
SCHEME = "My Schemes/Own.py:Pulses"
SOURCE = """
from pathlib import Path
from gnuradio import aircomp

Path(__file__).with_name("ran").touch()
Pulses = aircomp.VoteScheme("flat", "dither", defaults={"repetitions": 4, "momentum": 0.5})
"""


@pytest.fixture
def ran(tmp_path, monkeypatch):
    """Writes SCHEME's file into the working folder, and tells whether that has been run."""
    monkeypatch.chdir(tmp_path)
    Path("My Schemes").mkdir()
    Path("My Schemes/Own.py").write_text(SOURCE)
    return (tmp_path / "My Schemes" / "ran").exists


def command(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments)])


def test_the_example_learns(capsys):
    runpy.run_path(str(EXAMPLE), run_name="__main__")
    assert float(capsys.readouterr().out.split()[-1].rstrip("%")) > 93


def test_the_example_sends_sinusoidal_chirps_by_link_and_by_stream():
    settings = {"scheme": f"{EXAMPLE}:sinusoidal", "snr_db": None}
    link = aircomp.Link(devices=1, votes_per_symbol=1, backoff_db=None, **settings)
    body = link.transmit([[1]])[128:384]
    chirp = np.exp(24j * np.sin(2 * np.pi * np.arange(256) / 256))
    assert abs(np.mean(body * chirp.conj())) > 0.99

    values, link = updates(1, 3, 50), aircomp.Link(devices=3, **settings)
    link(values[0])
    assert (link.settings.backoff_db, link.method) == (3, "table")
    assert reference.error_db(link.energies, streamed_energies(values, **settings)[0]) < -100


def test_a_link_keeps_its_scheme_in_another_folder(ran, monkeypatch):
    link = aircomp.Link(SCHEME, devices=2)
    monkeypatch.chdir("My Schemes")
    link.set(snr_db=30)
    assert link.settings.repetitions == 4
    assert_mean([link([[1, -1], [0, -1]]) for _ in range(300)], [0.5, -1])


def test_the_command_line_trains_with_it_and_resumes_only_when_told_to_trust_it(ran):
    result = command("train", "--task", "lasso", "--scheme", SCHEME, "--rounds", 2)
    assert result.exit_code == 0, result.output
    (folder,) = Path("runs").iterdir()
    assert folder.name.startswith("lasso-Own")
    assert "momentum: 0.5" in (folder / "settings.yaml").read_text()

    Path("My Schemes").rename("moved")
    resume = ["train", "--resume", "--out", folder, "--rounds", 4]
    assert "if you trust it, add --scheme" in command(*resume).output
    result = command(*resume, "--scheme", "moved/Own.py:Pulses")
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("train", f"Scheme: ' {SCHEME}'"),
        ("sweep", f"scheme: {SCHEME}"),
        ("sweep", f"grid:\n  scheme: [sgma, {SCHEME}]"),
        ("sweep", f"measure: link\npaired:\n  scheme: [{SCHEME}]\n  snr_db: [3]"),
    ],
)
def test_a_file_alone_runs_no_scheme(ran, name, text):
    Path("run.yaml").write_text(text)
    result = command(name, "run.yaml")
    assert result.exit_code != 0
    assert "if you trust it, add --scheme" in result.output
    assert not ran()


def test_a_checkpoint_alone_runs_no_scheme(ran):
    aircomp.train("run", "lasso", scheme=SCHEME, rounds=1)
    Path("My Schemes/ran").unlink()
    Path("My Schemes/Own.py").write_text(f"{SOURCE}\n# changed, so that it would run again")
    with pytest.raises(ValueError, match=r"scheme = csc-mv, but it began with .*Own\.py"):
        aircomp.train("run", "lasso", resume=True)
    assert not ran()


def test_a_sweep_sets_an_allowed_scheme_beside_ours(ran):
    Path("run.yaml").write_text(
        f"measure: link\nrounds: 2\nvalues: 9\ngrid:\n  scheme: [sgma, {SCHEME}]"
    )
    assert "doesn't name" in command("sweep", "run.yaml", "--scheme", "other.py:x").output
    result = command("sweep", "run.yaml", "--scheme", SCHEME)
    assert result.exit_code == 0, result.output
    rows = list(csv.DictReader(Path("runs/run/results.csv").read_text().splitlines()))
    assert [(Path(row["scheme"]).name, row["failure"]) for row in rows] == [
        ("sgma", ""),
        ("Own.py:Pulses", ""),
    ]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (None, "there is no file .*own.py"),
        ("other = 1", "own.py: mine must be a scheme"),
        ("\nmine = 1 / 0", "own.py, line 2: ZeroDivisionError"),
        (SOURCE + "mine = aircomp.VoteScheme(defaults={'backof_db': 3})", "line 7: backof_db"),
        (SOURCE + "mine = aircomp.VoteScheme([1, 2, 3])", "coefficient"),
        (SOURCE + "mine = aircomp.AnalogScheme(precorrection='some')", "precorrection"),
    ],
)
def test_a_faulty_file_is_explained(tmp_path, source, cause):
    if source:
        (tmp_path / "own.py").write_text(source)
    with pytest.raises(ValueError, match=cause):
        aircomp.Link(f"{tmp_path}/own.py:mine")


def test_a_scheme_may_be_given_as_an_object(tmp_path):
    pulses, settings = aircomp.VoteScheme("flat"), {"task": "lasso", "rounds": 3}
    values = np.random.default_rng(0).normal(size=(10, 50))
    assert np.array_equal(aircomp.Link(pulses)(values), aircomp.Link("ppm-mv")(values))
    expected = aircomp.train(scheme="ppm-mv", **settings)
    assert aircomp.train(tmp_path, scheme=pulses, **settings) == expected
    again = aircomp.VoteScheme("flat")
    assert aircomp.train(tmp_path, resume=True, scheme=again, **settings | {"rounds": 4})
    assert "built in Python" in run_program(AIRCOMP, "train", tmp_path / "settings.yaml").stderr
