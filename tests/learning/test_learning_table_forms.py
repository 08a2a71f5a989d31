"""Tables as NumPy, R, instruments and spreadsheets write them."""

import csv
import io
import random

import numpy as np
import pytest
from gnuradio.aircomp.learning.sources.tables import read_table

VALUES = [[20.5, 978, 14.25], [19.5, 941, 13.5], [21.25, 1086, 15.75], [18.5, 1058, 14.5]]
HEADER = "temp,pressure,power\n"
LINES = [",".join(map(str, row)) + "\n" for row in VALUES]
BODY = "".join(LINES)
NAMED = "sample," + HEADER + "".join(f"S{n},{line}" for n, line in enumerate(LINES))
R_TABLE = '"temp","pressure","power"\n' + "".join(f'"{n}",{line}' for n, line in enumerate(LINES))
COMMENTED = f'# bench 3, Ann, rev B\n{HEADER}{LINES[0]}# gain 3\n# ran hot, "see log\n' + "".join(
    LINES[1:]
)


def saved(**options):
    np.savetxt(file := io.StringIO(), VALUES, **options)
    return file.getvalue()


FORMS = {
    "savetxt": saved(header="temp pressure power", footer="the end"),
    "savetxt with notes": saved(header="bench 3\ntemp pressure power\nC hPa W"),
    "savetxt with commas": saved(header="temp,pressure,power", delimiter=","),
    "comments": COMMENTED,
    "comments among spaces": COMMENTED.replace(",", " "),
    "closing spaces": (HEADER + BODY).replace(",", " ").replace("\n", " \n"),
    "tabs after commas": (HEADER + BODY).replace(",", ",\t"),
    "a row switched off": HEADER + "#9,9,9\n" + BODY + "# 9.5,9,9\n",
    "a named row switched off": NAMED + "#S99,9,9,9\n",
    "rows named by #": NAMED.replace("S", "#"),
    "R": R_TABLE.replace(",", " "),
    "R with commas": R_TABLE,
    "preamble": "Model,FSV3000,\nDate,2026-01-02,\nSpan,1e6,Hz\nPoints,4\n\n" + HEADER + BODY,
    "units": HEADER + "C,,W\n" + BODY,
    "dashes as units": HEADER + "-,-,-\n" + BODY,
    "group names": "weather,,load\n" + HEADER + BODY,
    "a note of two lines": "note," + HEADER + '"a\nb",' + ",".join(LINES),
    "old Mac": (HEADER + BODY).replace("\n", "\r"),
    "tags": "tags," + HEADER + "".join(f"a;b|c,{line}" for line in LINES),
    "empty notes": HEADER.replace("\n", ",notes\n") + BODY.replace("\n", ",\n"),
    "one note": HEADER.replace("\n", ",notes\n") + BODY.replace("13.5", "13.5,redo"),
}


@pytest.fixture
def read(tmp_path):
    def read(text, target="power", classify=False, **columns):
        (tmp_path / "table.csv").write_text(text, "utf-8")
        return read_table(tmp_path / "table.csv", target, classify=classify, **columns)

    return read


def labels_of(data):
    return [data.classes[index] for index in data.targets]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_rows(read, form):
    data = read(FORMS[form])
    assert np.column_stack([data.inputs, data.targets]).tolist() == VALUES
    assert [name.removeprefix("# ") for name in data.feature_names] == ["temp", "pressure"]


def test_a_hash_is_no_part_of_a_name(read):
    assert read(FORMS["savetxt with commas"], "temp").targets[0] == 20.5


def test_a_sentence_above_numbers_is_no_header(read):
    assert read(saved(header="on bench 3"), None).targets[0] == 20.5


def test_a_total_ends_the_table_by_its_name_and_never_by_its_numbers(read, caplog):
    twice = NAMED + NAMED.partition("\n")[2]
    closed = twice + ",,,\nSumme,159.5,8126,116\nMittel,19.9,1016,14.5\nMeasured by Ann\n"
    assert len(read(closed)) == 8
    assert "line 11: 'Summe' is left out" in caplog.text
    assert len(read(closed, last_line=11)) == 9
    assert len(read(twice + "S9,159.5,8126,116\n")) == 9
    assert len(read("f,power\n" + "1,2\n" * 10 + "10,20\n")) == 11


def test_rows_that_mostly_start_with_a_hash_are_data(read):
    assert len(read("unit,x,power\n0,1,2\n" + "".join(f"#{n},3,4\n" for n in range(9)))) == 10


@pytest.mark.parametrize(
    ("text", "value"),
    [("x;y\n978;1\n1.086;2\n1;0,5\n", 1086), ("x;y\n2.125;1\n1.086;2\n", 1.086)],
)
def test_other_cells_settle_a_point(read, text, value):
    assert read(text, "y").inputs[1, 0] == value


def test_a_late_cell_settles_a_point(read):
    assert read("x;y\n" + "1.086;2\n" * 250 + "0,5;3\n", "y").inputs[0, 0] == 1086


@pytest.mark.parametrize(
    ("text", "settings", "inputs"),
    [
        ("x;y\n1,234;1\n5;2\n", {"decimal": "comma"}, [[1.234], [5]]),
        ("x;y\n1,234;1\n5;2\n", {"decimal": "."}, [[1234], [5]]),
        ("x:y\n1:2\n3:4\n", {"separator": ":"}, [[1], [3]]),
        ("1,5 2,5\n3,5 4,5\n", {"target": "2"}, [[1.5], [3.5]]),
        ("x y\n1,250.5 2\n3,000.5 4\n", {}, [[1250.5], [3000.5]]),
        ("notes\n400,410\n1,2\n3,4\n", {"header_line": 2, "target": "410"}, [[1], [3]]),
        ("0,1,2\n3,4,5\n", {"header_line": 0, "target": "3"}, [[0, 1], [3, 4]]),
        ("x,y\n1,2\n3,4\nx,y,z\n", {"last_line": 3}, [[1], [3]]),
        ("x,y\nV,W\n1,1\n3,4\n", {"first_line": 4}, [[3]]),
        ("2,a\n1,2\n3,4\n", {"header_line": 0, "first_line": 2, "target": "2"}, [[1], [3]]),
        ("x,y\n0.000000000000000000012,2\n", {}, [[1.2e-20]]),
    ],
)
def test_settings_settle_what_the_file_leaves_open(read, text, settings, inputs):
    assert read(text, **{"target": "y"} | settings).inputs.tolist() == inputs


def test_answers_and_percentages_are_features(read):
    data = read("on,duty,sure,power\nyes,96.6%,no,1\nNo,12.5 %,maybe,2\n")
    assert data.inputs.tolist() == [[1, 0.966], [0, 0.125]]
    data = read("sure,power\n" + "yes,1\nno,2\nmaybe,3\n" * 2)
    assert data.feature_names == ("sure=maybe", "sure=no", "sure=yes")
    assert read("duty;power\n12,5%;1\n3%;2\n").inputs.tolist() == [[0.125], [0.03]]


@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize(
    "labels", [["+", "-"], ["EU", "NA"], ["0.5", "0.75"], ["1", "#", "*"], ["#1", "#2"]]
)
def test_signs_rates_and_keys_are_labels(read, labels, separator):
    text = "y,x\n" + "".join(f"{label},{n}\n" for n, label in enumerate(labels * 5))
    assert labels_of(read(text.replace(",", separator), "y", True)) == labels * 5


@pytest.mark.parametrize(
    ("nodes", "names"),
    [("1.1 1.10", ("1.1", "1.10")), ("1E02 0100", ("0100", "1E02")), ("10 2 2.0", ("2", "10"))],
)
def test_devices_merge_only_as_whole_numbers(read, nodes, names):
    text = "node,x,power\n" + "".join(f"{node},1,2\n" for node in nodes.split())
    assert read(text, device_column="node").owner_names == names


@pytest.mark.parametrize(
    ("text", "classify", "cause"),
    [
        ("x;power\n978;1\n1.086;2\n", False, "line 3: '1.086' could be 1086 or 1.086; set `dec"),
        (NAMED.replace("S", "#").replace(",941", ""), False, "line 3 has 3 cells"),
        ((HEADER + BODY).replace(",941", "").replace(",", " "), False, "line 3 has 2 cells"),
        (HEADER + BODY.replace(".", ",", 1), False, "line 2 has 4 cells"),
        ("Title\n" + HEADER + BODY * 60 + "1,2,3,4\n", False, "line 243 has 4 cells"),
        (NAMED.replace("S2", '"S2'), False, "line 4: a quote is left open"),
        ("x,power\n-inf,noise\n1,a\n2,b\n3,a\n", True, "line 2, column x: -inf"),
        ("x,power\n1,1.1\n2,1.10\n", True, "line 3, column power: '1.10' is spelt '1.1' above"),
        ("x,power\n-7.5 dB,1\n-8.5 dB,2\n", False, "line 2, column x: '-7.5 dB' is not a number"),
    ],
)
def test_a_doubt_or_a_fault_stops_the_reading(read, text, classify, cause):
    with pytest.raises(ValueError, match=cause):
        read(text, classify=classify)


@pytest.mark.parametrize(
    ("text", "target", "warning"),
    [
        (HEADER.replace("temp", "") + BODY, "power", "line 2: '20.5' is in a column with no"),
        (FORMS["units"], "power", "line 2 holds no number, and is left out as units"),
        (FORMS["a named row switched off"], "power", "with # are left out: 1"),
        ("100,200,mod\n" + "1,2,am\n3,4,fm\n" * 3, "3", "a header, set `header_line`"),
    ],
)
def test_a_judgement_is_told(read, caplog, text, target, warning):
    read(text, target, classify=target == "3")
    assert warning in caplog.text


def test_a_header_of_wavelengths_is_a_doubt(read):
    text = "400,410,420,430\n" + "4,3,2,1\n" * 9
    with pytest.raises(ValueError, match=r"line 1: 400, 410, .* set `header_line` to 1, or to 0"):
        read(text, "4")
    assert (len(read(text, "4", header_line=1)), len(read(text, "4", header_line=0))) == (9, 10)


@pytest.mark.parametrize("target", [None, "y_train"])
@pytest.mark.parametrize("test_rows", [1, 4])
def test_a_split_archive_gives_its_training_rows(tmp_path, caplog, target, test_rows):
    x, y, path = np.array(VALUES)[:, :2], np.array(VALUES)[:, 2], tmp_path / "split.npz"
    np.savez(path, x_train=x, y_train=y, x_test=x[:test_rows], y_test=y[:test_rows], rate=1e6)
    data = read_table(path, target, classify=False)
    assert np.column_stack([data.inputs, data.targets]).tolist() == VALUES
    assert "x_test (not the rows of y_train)" in caplog.text


def test_a_folder_points_to_the_task_that_reads_it(tmp_path):
    with pytest.raises(ValueError, match=r"it is a folder; .* mnist or softmax"):
        read_table(tmp_path, classify=True)


def random_table(seed, notes):
    """Text, numbers and labels, with all 17 digits, in a random dialect."""
    chance = random.Random(seed)
    mark, file = chance.choice(".,"), io.StringIO()
    writer = csv.writer(
        file, delimiter=chance.choice(",;\t|"), quoting=chance.choice([0, 1]), lineterminator="\n"
    )
    writer.writerow(["note", "x", "on", "z", "label"])
    inputs, labels = [], chance.choices(["a.b", "c,d", "é"], k=30)
    for label in labels:
        x, on = chance.gauss(0, 1) * 10.0 ** chance.randint(-30, 30), chance.random() < 0.5
        inputs.append([x, on, 1000.5])
        writer.writerow(
            [chance.choice(notes), repr(x).replace(".", mark), on, f"1 000{mark}5", label]
        )
        file.write("\n" * (chance.random() < 0.2))
    return file.getvalue(), inputs, labels


@pytest.mark.parametrize("seed", range(24))
def test_cells_and_line_numbers_survive_any_dialect(read, seed):
    notes = ["ok", "two\nlines", "a\n\n# b"] + ["ok, b; c", 'ok 5" dish'] * (seed % 2)
    text, inputs, labels = random_table(seed, notes)
    data = read(text, "label", True, ignore="note")
    assert (data.inputs.tolist(), labels_of(data)) == (inputs, labels)
    above, _, below = text.rpartition("é")
    line = above[: max(map(above.rfind, ["ok", "two", "a\n"]))].count("\n") + 1
    with pytest.raises(ValueError, match=f"line {line}, column label: 'É' is spelt"):
        read(above + "É" + below, "label", True)


def test_a_quote_after_a_space_is_a_quote(read):
    assert labels_of(read('x, y\n1, "a"\n2, "b"\n', "y", True)) == ["a", "b"]
