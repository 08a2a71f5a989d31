"""The SGMA paper's data, problem and comparison."""

import csv
import datetime
import zipfile

import numpy as np
import pytest
from gnuradio.aircomp.experiments.reproduce import sgma_data, sgma_methods
from gnuradio.aircomp.experiments.reproduce.sgma_regression import Regression, save_regression
from gnuradio.aircomp.learning.dataset import Dataset
from support.processes import AIRCOMP, run_program

SONG_FILE = "year-prediction-msd-1176.csv"


def song_lines(count, features=90, year=2001):
    return "".join(f"{year},{','.join([f'{n}.25'] * features)}\n" for n in range(count))


def price_lines():
    """As in the NYSE file: one symbol first, with times, then the others by day, without."""
    days = [datetime.date(2016, 1, 4) + datetime.timedelta(n) for n in range(23)]
    rows = [(f"{day} 00:00:00", "WLTW", 300 + n) for n, day in enumerate(days)]
    for n, day in enumerate(days):
        rows += [(day, "A", 100 + n), (day, "NAVI", 200 + n)]
    rows.append((f"{days[-1]} 00:00:00", "FTV", 50))
    lines = [f"{day},{symbol},1.5,{close},1.0,2.0,2163600.0\n" for day, symbol, close in rows]
    return ["date,symbol,open,close,low,high,volume\n", *lines]


def test_the_songs_at_hand_are_read_as_text_and_zipped(real_data, tmp_path):
    path = real_data(SONG_FILE)
    with zipfile.ZipFile(tmp_path / "songs.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(path, "YearPredictionMSD.txt")
    for given in path, tmp_path / "songs.zip":
        data, source = sgma_data.load_songs(given)
        rows = np.column_stack([data.targets, data.inputs])
        np.testing.assert_array_equal(rows, np.loadtxt(path, delimiter=","))
        assert "1,176 of 515,345" in source


def test_the_whole_song_file_gives_its_training_part(tmp_path, monkeypatch):
    monkeypatch.setattr(sgma_data, "SONGS", 10)
    monkeypatch.setattr(sgma_data, "TRAINING_SONGS", 7)
    (tmp_path / "songs.txt").write_text(song_lines(10))
    data, source = sgma_data.load_songs(tmp_path / "songs.txt")
    assert data.inputs[:, 0].tolist() == [n + 0.25 for n in range(7)]
    assert source == "YearPredictionMSD (7 training songs)"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (song_lines(5, features=89), "5 rows of 89 features"),
        (song_lines(5, year=7), "years from 1922 to 2011"),
        (song_lines(5)[:-30], "line 5 has"),
    ],
)
def test_other_files_are_not_taken_for_the_songs(tmp_path, text, cause):
    (tmp_path / "songs.txt").write_text(text)
    with pytest.raises(ValueError, match=cause):
        sgma_data.load_songs(tmp_path / "songs.txt")


@pytest.mark.parametrize("shuffled", [False, True])
def test_price_windows_stay_within_a_symbol_and_run_forward(tmp_path, shuffled):
    header, *lines = price_lines()
    if shuffled:
        np.random.default_rng(0).shuffle(lines)
    (tmp_path / "prices.csv").write_text(header + "".join(lines))
    data, source = sgma_data.load_stocks(tmp_path / "prices.csv")
    firsts = np.add.outer([100, 200, 300], [0, 1, 2]).ravel()
    np.testing.assert_array_equal(data.inputs, np.add.outer(firsts, np.arange(20)))
    np.testing.assert_array_equal(data.targets, firsts + 20)
    assert "4 symbols (9 windows)" in source


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("2016-01-05,A,", "1/5/2016,A,", "line 27, column date: '1/5/2016' is not a date"),
        ("2016-01-05,A,", "2016-01-05,WLTW,", "line 27, column date: WLTW has a second price"),
        (",101,", ",,", "line 27, column close: a value is missing"),
        ("close", "last", "no column is named 'close'"),
    ],
)
def test_faulty_prices_are_named_with_their_place(tmp_path, old, new, cause):
    (tmp_path / "prices.csv").write_text("".join(price_lines()).replace(old, new))
    with pytest.raises(ValueError, match=f"prices.csv: {cause}"):
        sgma_data.load_stocks(tmp_path / "prices.csv")


def regression(folder, rows=403, nodes=10):
    random = np.random.default_rng(0)
    inputs = random.normal(5, 3, (rows, 6))
    targets = inputs[:, :2].sum(axis=1) + random.normal(size=rows)
    return inputs, targets, save_regression(Dataset(inputs, targets), nodes, 0.1, 0.2, folder)


@pytest.mark.parametrize("rows", [33, 403])
def test_the_condensed_rows_give_the_risk_and_gradient_of_all_rows(tmp_path, rows):
    inputs, targets, path = regression(tmp_path, rows)
    design = np.column_stack([(inputs - inputs.mean(0)) / inputs.std(0), np.ones(rows)])
    targets, l1 = (targets - targets.mean()) / targets.std(), 0.1 * (np.arange(7) < 6)

    def risk(model):
        return np.mean((design @ model - targets) ** 2) / 2 + l1 @ (np.abs(model) + model**2)

    def smooth_gradient(model):
        return design.T @ (design @ model - targets) / rows + 2 * l1 * model

    optimum = np.zeros(7)
    for _ in range(500):  # proximal gradient descent
        moved = optimum - 0.3 * smooth_gradient(optimum)
        optimum = np.sign(moved) * np.maximum(np.abs(moved) - 0.3 * l1, 0)
    model, task = np.linspace(-1, 1, 7, dtype=np.float32), Regression(path, huber=0.5)
    assert task.evaluate(model)["loss"] == pytest.approx(risk(model) - risk(optimum), rel=1e-6)
    expected = smooth_gradient(model) + l1 * np.clip(model / 0.5, -1, 1)
    np.testing.assert_allclose(task.gradients(model, 1, range(10)).mean(0), expected, atol=1e-5)


@pytest.mark.parametrize("size", [21, 91])
def test_nodes_spend_an_energy_of_one_against_the_stated_noise(size):
    link = sgma_methods.unit_energy_link("sgma", 100, size, noise=10, seed=1)
    values = np.zeros((100, size))
    values[:, 0] = 1  # so E is 1, and the other entries hold nothing but noise
    noise = np.array([link(values)[1:] for _ in range(500)])
    expected = 10**2 / 100**2 / (np.pi / 4)
    assert np.mean(noise**2) == pytest.approx(expected, rel=4 * np.sqrt(2 / noise.size))


def test_a_tuned_step_is_as_good_as_any_on_a_wide_grid(tmp_path):
    case = {"problem": regression(tmp_path)[2], "scheme": "sgma", "noise": 1, "rounds": 40}

    def risk(step, huber=0):
        runs = [sgma_methods.run_method(**case, step=step, huber=huber, seed=s) for s in (1, 2)]
        return sum(run["final"] for run in runs)

    tuned = sgma_methods.tune(**case, smoothed=False, seeds=[1, 2])
    assert risk(**tuned) < 1.02 * min(map(risk, 2.0 ** np.arange(-10, 5)))


@pytest.mark.parametrize(
    ("name", "figures", "row"),
    [
        ("sgma-songs", ["fig2-noise-1", "fig3-noise-10"], ("data", "no songs")),
        ("sgma-stocks", ["fig4-noise-1", "fig5-noise-10"], ("data", "not the NYSE set")),
        ("sgma-bounds", ["nodes", "rates"], ("convex: largest risk over bound", "0.")),
    ],
)
def test_the_quick_forms_run(tmp_path, name, figures, row):
    process = run_program(AIRCOMP, "reproduce", name, "--quick", "--out", tmp_path)
    assert process.returncode == 0, process.stderr
    assert sorted(path.stem for path in tmp_path.glob("*.png")) == figures
    with (tmp_path / "results.csv").open(encoding="utf-8") as file:
        measured = {line["quantity"]: line["measured"] for line in csv.DictReader(file)}
    assert measured[row[0]].startswith(row[1])
    assert not {"nan", "inf", ""} & set(measured.values())
