"""Any amplifier in links, blocks, the back-off search, runs and sweeps."""

import csv
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from gnuradio import aircomp, blocks, gr
from gnuradio.aircomp import analysis
from gnuradio.aircomp.cli import main
from gnuradio.aircomp.learning.runs import plot
from gnuradio.aircomp.radio.virtual.settings import VirtualSettings
from gnuradio.aircomp.radio.virtual.stages import Stages
from support.flowgraphs import streamed
from support.processes import run_python
from support.reference import error_db

ROOT = Path(__file__).parents[2]
TAPS = np.array([[4, 1.2j, -0.8], [0, 0, 0], [-1 + 0.4j, -0.3j, 0.2]])
MEMORY = aircomp.MemoryPolynomial(TAPS, tap_rate=100e6)
TABLE = aircomp.AmplifierTable([1, 2, 3], [10, 16, 17], [0, 8, 20])
CLEAN = {"channel": "awgn", "snr_db": None}


def values(devices, count):
    return np.random.default_rng(5).standard_normal((devices, count)).astype(np.float32)


def backoff_db(samples):
    return -10 * np.log10(np.mean(abs(samples[100:-100]) ** 2))


def command(line, status=0):
    result = CliRunner().invoke(main, line, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


@pytest.mark.parametrize("amplifier", [MEMORY, TABLE], ids=["memory", "table"])
@pytest.mark.parametrize(("scheme", "count"), [("csc-mv", 500), ("obda-scrambled", 27_000)])
def test_power_control_holds_the_backoff(amplifier, scheme, count):
    link = aircomp.Link(scheme, devices=1, backoff_db=5, **CLEAN)
    for wanted_db in 2, 12:
        link.set(amplifier=amplifier, backoff_db=wanted_db)
        assert backoff_db(link.transmit(values(1, count))) == pytest.approx(wanted_db, abs=0.1)


def test_a_backoff_out_of_reach_is_refused_with_the_least():
    with pytest.raises(ValueError, match=r"the least is 1\.\d+ dB"):
        aircomp.Link("obda-scrambled", amplifier="saleh", backoff_db=0.5)


@pytest.mark.parametrize("tap_rate", [30e6, 80e6, 800e6])
def test_taps_keep_their_frequency_response_at_any_rate(tap_rate):
    amplifier = aircomp.MemoryPolynomial(TAPS, tap_rate=tap_rate, first_tap=-1)
    air = aircomp.Air(devices=1, amplifier=amplifier, backoff_db=60, **CLEAN)
    frequencies_hz = (np.arange(54) - 27) * 20e6 / 64
    wanted = np.exp(-2j * np.pi * np.outer(frequencies_hz / tap_rate, [-1, 0, 1])) @ TAPS[0]
    wanted /= TAPS[0].sum()
    assert error_db(air(np.ones((1, 3, 54)))[0, 1], wanted / np.mean(abs(wanted) ** 2) ** 0.5) < -40


@pytest.mark.parametrize(
    ("amplifier", "given", "method"),
    [
        (MEMORY, {}, "samples"),
        (MEMORY, {"sample_rate": 50e3, "channel": "flat"}, "table"),
        (MEMORY.without_memory(), {}, "table"),
        (aircomp.MemoryPolynomial(TAPS, tap_rate=None), {}, "table"),
        (["saleh", TABLE, "rapp"], {"backoff_db": [2, 9, 4]}, "table"),
        ([MEMORY, TABLE, "rapp"], {"backoff_db": [2, 9, 4], "cell_radius_m": 50}, "samples"),
        ("rapp", {"backoff_db": [2, 9, 4]}, "table"),
    ],
    ids=range(7),
)
def test_the_shortcut_the_samples_and_the_blocks_agree(amplifier, given, method):
    sent = values(3, 300)
    given = {"amplifier": amplifier, "soft": True, "snr_db": None, "burst_symbols": 64} | given
    link = aircomp.Link(devices=3, **given)
    copy, result = pickle.loads(pickle.dumps(link)), link(sent)
    assert link.method == method
    assert np.array_equal(copy(sent), result)
    assert error_db(aircomp.Link(devices=3, shortcuts=False, **given)(sent), result) < -70
    assert error_db(streamed(sent[None], **given)[0], result) < -70


def test_each_device_sends_and_arrives_as_if_all_were_like_it():
    amplifiers = [aircomp.Rapp(smoothness=1), aircomp.Rapp(smoothness=9), "saleh", MEMORY]
    backoffs_db, sent = [3, 3, 9, 5], values(4, 400)
    symbols = np.exp(2j * np.pi * np.random.default_rng(1).random((4, 5, 54)))
    mixed = {"devices": 4, "amplifier": amplifiers, "backoff_db": backoffs_db, "snr_db": None}
    for device, (amplifier, level_db) in enumerate(zip(amplifiers, backoffs_db, strict=True)):
        alike = mixed | {"amplifier": amplifier, "backoff_db": level_db}
        ours, theirs = (aircomp.Link(**each).transmit(sent, device) for each in (mixed, alike))
        assert backoff_db(ours) == pytest.approx(level_db, abs=0.1)
        assert error_db(ours, theirs) < -45
        alone = np.arange(4) == device
        assert error_db(*(aircomp.Air(**each)(symbols, 1, alone) for each in (mixed, alike))) < -40


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"backoff_db": [3, 4]}, "backoff_db holds 2 values for 3 devices"),
        ({"amplifier": "rapp,saleh"}, "amplifier holds 2 values for 3 devices"),
        ({"backoff_db": [3, 0, 4]}, "backoff_db can't be 0"),
        ({"backoff_db": []}, "backoff_db"),
        ({"amplifier": ["saleh"] * 3, "smoothness": 2}, "smoothness doesn't apply"),
        ({"amplifier": "missing.json"}, "missing.json: No such file"),
    ],
    ids=str,
)
def test_a_wrong_choice_is_named(given, cause):
    with pytest.raises(ValueError, match=cause):
        aircomp.Link(devices=3, **given)


@pytest.mark.parametrize("amplifier", ["saleh", TABLE, MEMORY], ids=["saleh", "table", "memory"])
def test_a_link_at_the_least_backoff_just_meets_the_limit(amplifier):
    sent, given = values(1, 500), {"devices": 1, **CLEAN}
    clean = aircomp.Link(backoff_db=None, **given).transmit(sent)
    least_db = analysis.least_backoff_db(clean, limit_db=-24, amplifier=amplifier)
    link = aircomp.Link(amplifier=amplifier, backoff_db=least_db, **given)
    for output in link.transmit(sent), analysis.amplify(clean, least_db, amplifier=amplifier):
        assert analysis.aclr_db(output) == pytest.approx(-24, abs=0.1)
    backoffs_db, levels_db = analysis.aclr_against_backoff(clean, amplifier=amplifier)
    assert np.interp(least_db, backoffs_db, levels_db) == pytest.approx(-24, abs=0.2)


def test_virtual_devices_send_what_a_links_would():
    given = {"sample_rate": 2e6, "oversampling": 2, "devices": 2}
    flawed = given | {"amplifier": [TABLE, aircomp.MemoryPolynomial(TAPS)], "backoff_db": [2, 7]}
    settings, sent = VirtualSettings(linear=False, **flawed), values(2, 100)
    for device, level_db in enumerate(flawed["backoff_db"]):
        clean = aircomp.Link(**given, backoff_db=None).transmit(sent, device)
        wanted = aircomp.Link(**flawed).transmit(sent, device) * 10 ** (level_db / 20)
        output = Stages(settings).sent(clean * settings.amplitude, 1, device, 0)
        assert error_db(output / settings.amplitude, wanted) < -70


def test_the_probe_takes_any_amplifier():
    clean = aircomp.Link(devices=1, backoff_db=None).transmit(values(1, 100))
    probe = aircomp.backoff_probe(
        amplifier=TABLE, snapshot_samples=len(clean), updates_per_second=0
    )
    flowgraph = gr.top_block()
    flowgraph.connect(blocks.vector_source_c(clean), probe)
    aircomp.run(flowgraph)
    assert probe.level() == pytest.approx(
        analysis.least_backoff_db(clean, amplifier=TABLE), abs=0.02
    )
    assert probe.level() != pytest.approx(analysis.least_backoff_db(clean), abs=0.05)


def test_the_theory_of_votes_weighs_devices_alike_at_any_backoff():
    mixed = analysis.vote_error(2, 1, backoff_db=[30, 40, 20], snr_db=0)
    assert mixed == pytest.approx(analysis.vote_error(2, 1, backoff_db=None, snr_db=0), rel=0.01)


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(plot, "plot_training", lambda *_: None)
    Path("lab").mkdir()
    TABLE.save("lab/PA_1.json")


@pytest.mark.usefixtures("project")
def test_a_run_goes_on_with_its_files_moved_but_not_changed():
    Path("lab/run.yaml").write_text(
        "task: lasso\ndevices: 2\namplifier: [PA_1.json, saleh]\nbackoff_db: [3, 6]\n"
    )
    command("train lab/run.yaml --rounds 6 --out whole")
    command("train lab/run.yaml --rounds 2 --out parts")
    command("train --resume --rounds 4 --out parts")
    shutil.move("lab", "moved")
    command("train moved/run.yaml --resume --rounds 6 --out parts")
    assert Path("parts/metrics.csv").read_text() == Path("whole/metrics.csv").read_text()
    MEMORY.save("moved/PA_1.json")
    assert "PA_1.json has changed" in command("train --resume --rounds 8 --out parts", 1)


@pytest.mark.usefixtures("project")
@pytest.mark.parametrize("name", ["responses", "interferer"])
def test_so_it_is_with_the_other_files_that_settings_name(name):
    content = np.exp(0.01j * np.arange(54 * 40)).reshape((-1, 54) if name == "responses" else -1)
    np.save("lab/air.npy", content)
    Path("lab/run.yaml").write_text(f"task: lasso\ndevices: 2\n{name}: air.npy\n")
    command("train lab/run.yaml --rounds 2 --out run")
    command("train --resume --rounds 3 --out run")
    np.save("lab/air.npy", content.conj())
    assert "air.npy has changed" in command("train --resume --rounds 4 --out run", 1)


@pytest.mark.usefixtures("project")
def test_a_sweep_computes_a_changed_files_points_again():
    Path("lab/sweep.yaml").write_text(
        "measure: link\nscheme: sgma\ndevices: 2\nrounds: 2\nbackoff_db: [3, 6]\n"
        "grid:\n  amplifier: [rapp, PA_1.json]\n"
    )

    def rows():
        command("sweep lab/sweep.yaml --out out")
        return list(csv.reader(Path("out/results.csv").read_text().splitlines()))[1:]

    before = rows()
    MEMORY.save("lab/PA_1.json")
    assert [was == now for was, now in zip(before, rows(), strict=True)] == [True, False]


def test_the_figure_is_drawn_from_the_measured_transmitter(real_data, tmp_path):
    command(f"reproduce amplifier --quick --data {real_data('amplifier')} --out {tmp_path}/out")
    rows = csv.reader((tmp_path / "out/results.csv").read_text().splitlines())
    advantages_db = [float(value) for name, _, value in rows if name.startswith("advantage")]
    assert len(advantages_db) == 4
    assert min(advantages_db) > 1


def test_the_example_learns_through_its_amplifier(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run_python((ROOT / "examples/measured_amplifier.py").read_text())
    assert result.returncode == 0, result.stderr
    assert float(result.stdout.splitlines()[1].rpartition(" ")[2][:-1]) > 70
