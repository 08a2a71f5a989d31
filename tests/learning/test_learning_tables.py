import gzip
import zipfile

import numpy as np
import pytest
from gnuradio import aircomp
from gnuradio.aircomp.learning.settings import LearningSettings
from gnuradio.aircomp.learning.sources import columns
from gnuradio.aircomp.learning.sources.cells import as_number
from gnuradio.aircomp.learning.sources.tables import read_table
from gnuradio.aircomp.learning.tasks import make_task
from hypothesis import given, settings
from hypothesis import strategies as st

CLEAN = "mass,depth,kind\n1.5,-2,oak\n1250.25,0.001,elm\n3,4,oak\n"
INPUTS = [[1.5, -2], [1250.25, 0.001], [3, 4]]
SAVED_FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "padded": CLEAN.replace(",", " , "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "grouped": CLEAN.replace("1250.25", '"1,250.25"'),
    "grouped by points": CLEAN.replace(",", ";").replace(".", ",").replace("1250", "1.250"),
    "exponent": CLEAN.replace("0.001", "1E-3").replace("-2", "−2"),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "title": "sep=,\nTrees,,\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,\n"),
    "comment": CLEAN + "# the end\n",
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "ids, dates and notes": (
        "TreeID,seen,mass,depth,kind,note\n7,2024-01-05,1.5,-2,oak,\n"
        '8,05.01.2024,1250.25,0.001,elm,"tall, bent"\n9,1/6/2024 12:00,3,4,oak,\n'
    ),
    "capitals": CLEAN.replace("kind", " KIND"),
    "row labels": "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
}


@pytest.fixture
def read(tmp_path):
    def read(text, target="kind", classify=True, **columns):
        (tmp_path / "table.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return read_table(tmp_path / "table.csv", target, classify=classify, **columns)

    return read


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_every_saved_form_gives_the_same_rows(read, form):
    data = read(SAVED_FORMS[form])
    assert data.inputs.tolist() == INPUTS
    assert [data.classes[index] for index in data.targets] == ["oak", "elm", "oak"]
    assert data.feature_names == ("mass", "depth")


@pytest.mark.parametrize(("target", "expected"), [(None, [2001, 1999]), ("3", [7, 8])])
def test_a_headerless_table_numbers_its_columns(read, target, expected):
    assert read("2001,0.5,7\n1999,1.5,8\n", target, classify=False).targets.tolist() == expected


def test_numeric_labels_sort_and_merge_as_numbers(read):
    data = read("x,Label\n1,10\n2,2\n3,2.0\n", None)
    assert (data.classes, data.targets.tolist()) == (("2", "10"), [1, 0, 0])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n\n" + CLEAN.replace("0.001", "inf"), "line 5, column depth: inf is not a number"),
        (CLEAN.replace("3,", "3 kg,"), "line 4, column mass: '3 kg' is not a number"),
        (CLEAN.replace("elm", "Oak"), "line 3, column kind: 'Oak' is spelt 'oak'"),
        (CLEAN.replace("1250.25", "1250,25"), "line 3 has 4 cells"),
        (CLEAN + "5,6\n", "line 5 has 2 cells"),
        (CLEAN.replace("kind", "sort"), "no column is named 'kind'; the columns are mass, depth"),
        (CLEAN.replace("mass", "kind"), "several columns"),
        (CLEAN.replace("elm", "oak"), "1 distinct"),
        ("x;kind\n1,234;a\n5;b\n", "line 2: '1,234' could be 1.234 or 1234"),
        ("x,kind\n1,0.5\n2,1\n", "0.5, which is no class label"),
        ("id,name,kind\n1,a,x\n2,b,y\n", r"no column is left as a feature; not id \(row labels"),
        ("x,kind\n", "no rows"),
        ("", "no table"),
        (
            CLEAN.replace("elm", "frêne").encode("cp1252"),
            "line 3 is not UTF-8 text; set `encoding`",
        ),
    ],
)
def test_a_fault_is_named_with_its_place(read, text, cause):
    with pytest.raises(ValueError, match=f"table.csv: .*{cause}"):
        read(text)


@settings(derandomize=True, deadline=None, database=None)
@given(st.floats(-1e12, 1e12), st.sampled_from(["{:,.4f}", "{:e}", "{!r}"]))
def test_numbers_survive_either_decimal_mark(value, form):
    text = form.format(value)
    expected = float(text.replace(",", ""))
    assert as_number(text, ".") == expected
    assert as_number(text.translate(str.maketrans(".,", ",.")), ",") == expected


def test_an_archive_gives_the_same_rows(tmp_path):
    np.savez(tmp_path / "table.npz", X=INPUTS, Y=["oak", "elm", "oak"])
    data = read_table(tmp_path / "table.npz", None, classify=True)
    assert (data.inputs.tolist(), data.targets.tolist()) == (INPUTS, [1, 0, 1])


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"X": INPUTS, "y": np.array([1, 2, None])}, "pickle"),
        ({"X": INPUTS, "y": [1, np.inf, 2]}, "row 2, column y: inf is not a number"),
        ({"X": INPUTS, "y": [1, 2]}, "the target has 2 rows"),
        ({"X": INPUTS, "z": [1, 2, 3]}, "set `target`"),
        ({"y": [1, 2, 3]}, "such as X and y"),
    ],
)
def test_a_faulty_archive_is_refused(tmp_path, arrays, cause):
    np.savez(tmp_path / "table.npz", **arrays)
    with pytest.raises(ValueError, match=cause):
        read_table(tmp_path / "table.npz", None, classify=False)


@pytest.mark.parametrize(
    ("module", "limit"), [(columns, "MAX_BYTES"), (columns, "MAX_COLUMNS"), (columns, "MAX_VALUES")]
)
def test_tables_past_a_limit_are_refused(read, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(ValueError, match="limit of 2"):
        read(CLEAN)


def test_an_archive_is_measured_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(columns, "MAX_BYTES", 10_000)
    np.savez_compressed(tmp_path / "table.npz", X=np.zeros((1000, 9)), y=np.zeros(1000))
    with pytest.raises(ValueError, match="more than the limit"):
        read_table(tmp_path / "table.npz", None, classify=False)


def test_text_labels_reach_the_tasks(tmp_path):
    rows = "".join(f"{n % 3 * 100 + n},{['ash', 'elm', 'oak'][n % 3]}\n" for n in range(60))
    (tmp_path / "trees.csv").write_text("girth,class\n" + rows)
    task = make_task(LearningSettings(task="softmax", data=tmp_path / "trees.csv"))
    assert task.metadata()["classes"] == '["ash", "elm", "oak"]'
    assert task.evaluate(task.optimum())["accuracy"] == 1
    with pytest.raises(ValueError, match="2 classes, and this one has 3"):
        make_task(LearningSettings(task="svm", data=tmp_path / "trees.csv"))


def test_truth_values_are_features(read):
    assert read("wet,x,kind\nTRUE,1,a\nFalse,2,b\n").inputs.tolist() == [[1, 1], [0, 2]]


def test_columns_that_are_left_out_are_listed(read, caplog):
    data = read("id,Id_mA,drain id,who,kind\n1,2,0.5,Ann,a\n2,3,0.7,Bo,b\n")
    assert data.feature_names == ("Id_mA", "drain id")
    assert "id (row labels), who (too many different texts)" in caplog.text


@pytest.mark.parametrize("ignore", ["DEPTH", "2", ["depth"], 2])
def test_an_ignored_column_may_have_gaps(read, ignore):
    chosen = LearningSettings(ignore=ignore).ignore
    assert read(CLEAN.replace("0.001", ""), ignore=chosen).inputs.tolist() == [
        [1.5],
        [1250.25],
        [3],
    ]


def test_packed_tables_give_the_same_rows(tmp_path, monkeypatch):
    text = CLEAN + "\n" * 5000
    (tmp_path / "trees.csv.gz").write_bytes(gzip.compress(text.encode()))
    with zipfile.ZipFile(tmp_path / "trees.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("trees/trees.csv", text)
        archive.writestr("__MACOSX/trees/._trees.csv", b"\0\5")
    for path in tmp_path / "trees.csv.gz", tmp_path / "trees.zip":
        assert read_table(path, "kind", classify=True).inputs.tolist() == INPUTS
        with monkeypatch.context() as patch:
            patch.setattr(columns, "MAX_BYTES", 1000)
            with pytest.raises(ValueError, match="limit of 1,000"):
                read_table(path, "kind", classify=True)
        path.write_bytes(path.read_bytes()[:-20])
        with pytest.raises(ValueError, match="damaged or cut short"):
            read_table(path, "kind", classify=True)


@pytest.fixture
def sites(tmp_path):
    """Three sites of 40, 10 and 1 rows, whose levels differ."""
    random = np.random.default_rng(0)
    names = random.permutation(["north"] * 40 + ["east"] * 10 + ["west"])
    x = random.normal(size=51)
    y = x + np.select([names == "east", names == "west"], [10, -30])
    np.savez(tmp_path / "sites.npz", site=names, x=x, y=y)
    rows = "".join(f"{name},{a},{b}\n" for name, a, b in zip(names, x, y, strict=True))
    (tmp_path / "sites.csv").write_text("Site,x,y\n" + rows)
    return {"task": "lasso", "data": tmp_path / "sites.csv", "device_column": "site", "devices": 3}


@pytest.mark.parametrize("suffix", [".csv", ".npz"])
@pytest.mark.parametrize("seed", range(4))
def test_a_column_gives_each_device_its_own_rows(sites, suffix, seed):
    chosen = sites | {"data": sites["data"].with_suffix(suffix), "seed": seed}
    task = make_task(LearningSettings(**chosen))
    assert task.metadata() == {"features": '["x"]', "devices": '["east", "north", "west"]'}
    train = task.train
    errors = (train.targets.mean() - train.targets) / train.targets.std()
    expected = np.bincount(train.owners, errors) * 3 / len(train)
    assert list(np.bincount(train.owners)) == [8, 32, 1]
    np.testing.assert_allclose(task.gradients(task.initial(), 1, range(3))[:, 1], expected, 1e-4)


def test_uneven_devices_reach_the_pooled_optimum(sites):
    task = make_task(LearningSettings(**sites))
    loss = aircomp.train(scheme="ideal-mean", **sites)[-1]["loss"]
    assert loss == pytest.approx(task.evaluate(task.optimum())["loss"], rel=1e-4)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"devices": 10}, "names 3 devices, but `devices` is 10; set it to 3"),
        ({"partition": "label"}, "`partition` doesn't apply"),
        ({"samples": 5}, "device west is left with no rows"),
        ({"device_column": "y"}, "both the target and the device_column"),
        ({"device_column": "sight"}, "no column is named 'sight'; the columns are Site, x, y"),
        ({"data": None}, "`device_column` is for a table"),
    ],
)
def test_a_device_column_that_cannot_work_is_explained(sites, change, cause):
    with pytest.raises(ValueError, match=cause):
        make_task(LearningSettings(**sites | change))
