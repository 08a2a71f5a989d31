import numpy as np
import pytest
from gnuradio.aircomp.learning.settings import LearningSettings
from gnuradio.aircomp.learning.sources import array_table, columns, tables
from gnuradio.aircomp.learning.sources.numerals import parse_number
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
    "capitals": CLEAN.replace("kind", " KIND"),
    "row labels": "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
}


@pytest.fixture
def read(tmp_path):
    def read(text, target="kind", classify=True):
        (tmp_path / "table.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return read_table(tmp_path / "table.csv", target, classify=classify)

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
        (CLEAN.replace("0.001", ""), "line 3, column depth: a value is missing"),
        ("\n\n" + CLEAN.replace("0.001", "inf"), "line 5, column depth: inf is not a number"),
        (CLEAN.replace("3,", "3 kg,"), "line 4, column mass: '3 kg' is not a number"),
        (CLEAN.replace("elm", "NA"), "line 3, column kind: the label is missing"),
        (CLEAN.replace("elm", "Oak"), "line 3, column kind: 'Oak' is spelt 'oak'"),
        (CLEAN.replace("1250.25", "1250,25"), "line 3 has 4 cells"),
        (CLEAN + "5,6\n", "line 5 has 2 cells"),
        (CLEAN.replace("kind", "sort"), "no column is named 'kind'; the columns are mass, depth"),
        (CLEAN.replace("mass", "kind"), "several columns"),
        (CLEAN.replace("elm", "oak"), "1 distinct"),
        ("x;kind\n1,234;a\n5;b\n", "line 2: '1,234' could be 1.234 or 1234"),
        ("x,kind\n1,0.5\n2,1\n", "0.5, which is no class label"),
        ("x,kind\n", "no rows"),
        ("", "no table"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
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
    assert parse_number(text, ".") == expected
    assert parse_number(text.translate(str.maketrans(".,", ",.")), ",") == expected


def test_an_archive_gives_the_same_rows(tmp_path):
    np.savez(tmp_path / "table.npz", X=INPUTS, Y=["oak", "elm", "oak"])
    data = read_table(tmp_path / "table.npz", None, classify=True)
    assert (data.inputs.tolist(), data.targets.tolist()) == (INPUTS, [1, 0, 1])


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"X": INPUTS, "y": np.array([1, 2, None])}, "pickle"),
        ({"X": INPUTS, "y": [1, np.nan, 2]}, r"y\[1\] is nan"),
        ({"X": INPUTS, "y": [1, 2]}, "the target has 2 rows"),
        ({"X": INPUTS, "z": [1, 2, 3]}, "set `target`"),
        ({"X": INPUTS}, "such as X and y"),
    ],
)
def test_a_faulty_archive_is_refused(tmp_path, arrays, cause):
    np.savez(tmp_path / "table.npz", **arrays)
    with pytest.raises(ValueError, match=cause):
        read_table(tmp_path / "table.npz", None, classify=False)


@pytest.mark.parametrize(
    ("module", "limit"), [(tables, "MAX_BYTES"), (columns, "MAX_COLUMNS"), (columns, "MAX_VALUES")]
)
def test_tables_past_a_limit_are_refused(read, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(ValueError, match="limit of 2"):
        read(CLEAN)


def test_an_archive_is_measured_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(array_table, "MAX_BYTES", 10_000)
    np.savez_compressed(tmp_path / "table.npz", X=np.zeros((1000, 9)), y=np.zeros(1000))
    with pytest.raises(ValueError, match="unpacks to more"):
        read_table(tmp_path / "table.npz", None, classify=False)


def test_text_labels_reach_the_tasks(tmp_path):
    rows = "".join(f"{n % 3 * 100 + n},{['ash', 'elm', 'oak'][n % 3]}\n" for n in range(60))
    (tmp_path / "trees.csv").write_text("girth,class\n" + rows)
    task = make_task(LearningSettings(task="softmax", data=tmp_path / "trees.csv"))
    assert task.metadata()["classes"] == '["ash", "elm", "oak"]'
    assert task.evaluate(task.optimum())["accuracy"] == 1
    with pytest.raises(ValueError, match="2 classes, and this one has 3"):
        make_task(LearningSettings(task="svm", data=tmp_path / "trees.csv"))
