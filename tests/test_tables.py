import io

import numpy as np
import pandas as pd
import pytest
from ethobook.errors import InputError
from ethobook.tables import (
    numbers,
    open_grid,
    open_grids,
    read_grid,
    read_table,
    where,
    write_table,
)
from hypothesis import given, settings
from hypothesis import strategies as st

CLEAN = "id,group,body mass\n007,NA,1.5\n8,Témoin,20.25\n"
FORMS = {
    "clean": CLEAN.encode(),
    "bom and crlf": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "utf-16 tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "french excel": CLEAN.replace(",", ";").replace(".", ",").encode("cp1252"),
    "title": ("Mice, day 2\n\n" + CLEAN).encode(),
    "empty rows": CLEAN.replace("\n", "\n,,\n\n").encode(),
    "case and spaces": CLEAN.replace("id,group,body mass", " ID , Group,Body_Mass").encode(),
    "padded": CLEAN.replace(",", " , ").encode(),
    "trailing separator": CLEAN.replace("\n", ",\n").encode(),
    "joined files": CLEAN.replace("\n8", "\nid,group,body mass\n8").encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_way_of_saving_reads_alike(form, tmp_path):
    (path := tmp_path / "table.xls").write_bytes(FORMS[form])
    table = read_table(path, ["id", "group"])
    assert table[["id", "group"]].to_numpy().tolist() == [["007", "NA"], ["8", "Témoin"]]
    assert numbers(table, ["body_mass"])["body_mass"].tolist() == [1.5, 20.25]


def test_a_workbook_is_known_by_its_content_and_needs_a_part_when_ambiguous(tmp_path):
    with pd.ExcelWriter(workbook := io.BytesIO()) as writer:
        pd.DataFrame({"remark": ["none"]}).to_excel(writer, sheet_name="notes", index=False)
        pd.DataFrame({"id": [4], "x": [0.5]}).to_excel(
            writer, sheet_name="a", index=False, startrow=2
        )
        pd.DataFrame({"id": ["007"]}).to_excel(writer, sheet_name="b", index=False)
    (path := tmp_path / "table.csv").write_bytes(workbook.getvalue())
    assert read_table(path, ["id", "x"]).to_dict("index") == {4: {"id": "4", "x": "0.5"}}
    assert read_table(path, ["id"], part="b")["id"].tolist() == ["007"]
    with pytest.raises(InputError, match=r"several worksheets .*\(a, b\)"):
        read_table(path, ["id"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"id,x\n", "no rows"),
        (b"name,x\n1,2\n", "no column 'id'"),
        (b"id,x,X\n1,2,3\n", "two columns called 'x'"),
        (b"id,x\n1,2\n\n2,abc\n", "row 4: x is 'abc', which is not a number"),
        (b"id,x\n1,inf\n", "not a number"),
        (b"id,x\n1,\n", "row 2: x is ''"),
        (b'id,x\n1,"1,234"\n', "decimals or thousands"),
        (b"id;x\n1;1,5\n2;1.500\n", "one decimal mark"),
        (b'id,x\n1,"1,234.5"\n', "one decimal mark"),
        (b"id,x\n1,1,5\n", "row 2 has more cells than its header"),
        (b'id,x\n1,"2\n', "stray quote"),
        (b"PK\x03\x04broken", "no readable workbook"),
    ],
)
def test_bad_tables_are_refused_by_name(content, message, tmp_path):
    (path := tmp_path / "bad.csv").write_bytes(content)
    with pytest.raises(InputError, match=message) as error:
        numbers(read_table(path, ["id"]), ["x"])
    assert "bad.csv" in str(error.value)


def test_gaps_become_nan_only_on_request(tmp_path):
    (path := tmp_path / "t.csv").write_text("id,x\n1,-\n2,NaN\n3,\n4,-2e-1\n")
    np.testing.assert_equal(
        numbers(read_table(path, ["id"]), ["x"], gaps=True)["x"].to_numpy(), [*[np.nan] * 3, -0.2]
    )


@given(
    values=st.lists(st.floats(-1e6, 1e6).map(lambda x: round(x, 2)), min_size=1, max_size=5),
    words=st.text("abéÖµ,;\" '", min_size=1, max_size=8),
    marks=st.sampled_from([",.", ";,", ";.", "\t,", "\t."]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_what_pandas_writes_is_read_back(tmp_path_factory, values, words, marks, encoding):
    path = tmp_path_factory.mktemp("table") / "t.csv"
    written = pd.DataFrame({"name": f"x{words}x", "value": values})
    written.to_csv(path, sep=marks[0], decimal=marks[1], encoding=encoding, index=False)
    table = read_table(path, ["name", "value"])
    assert set(table["name"]) == {" ".join(f"x{words}x".split())}
    assert numbers(table, ["value"])["value"].tolist() == values


def test_formulas_are_written_as_text(tmp_path):
    table = pd.DataFrame({"=head": ["=1+1", "-/-", "@x", "-3", "WT"], "p_@x": [-1.5] * 5})
    write_table(table, tmp_path / "t.csv")
    grid = read_grid(tmp_path / "t.csv")
    written = [line.split(",")[0] for line in (tmp_path / "t.csv").read_text().splitlines()]
    assert written == ["'=head", "'=1+1", "-/-", "'@x", "-3", "WT"]
    assert grid[0].tolist() == ["=head", *table["=head"]]
    assert grid[1].tolist()[:2] == ["p_'@x", "-1.5"]


def test_commas_in_titles_and_decimals_do_not_split_a_grid(tmp_path):
    (path := tmp_path / "a.txt").write_text("Pool 2, Monday\nLab 1, room 4\n\n;\n1,5;2\n3;4,5\n")
    grid = open_grid(path)
    assert grid.body().loc[5:].to_numpy().tolist() == [["1,5", "2"], ["3", "4,5"]]
    assert grid.blank_lines(grid.body()) == [3]


def test_every_filled_worksheet_is_read_with_its_row_numbers(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        pd.DataFrame({"id": [" 007"]}).to_excel(book, sheet_name="a", index=False, startrow=2)
        pd.DataFrame().to_excel(book, sheet_name="blank")
        pd.DataFrame({"id": ["x"]}).to_excel(book, sheet_name="b", index=False)
    grids = {name: grid.body() for name, grid in open_grids(path).items()}
    assert list(grids) == ["a", "b"]
    assert grids["a"][0].to_dict() == {3: "id", 4: "007"}
    assert where(grids["a"], 4) == f"{path}, sheet a, row 4"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id;x;y\n1;1.100;2,5\n", "x is '1.100', but other numbers have a decimal comma"),
        ("id,x,y\n1,1,2\n2,3,4\nMean:,2,3\nSD,1,1\n", "row 4 is a summary"),
    ],
)
def test_numbers_that_only_look_like_data_are_refused(text, message, tmp_path):
    (path := tmp_path / "t.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        numbers(read_table(path, ["id"]), ["x", "y"])


def test_an_accent_is_the_same_however_it_is_stored(tmp_path):
    (path := tmp_path / "t.csv").write_text("id\nTe\u0301moin\nT\u00e9moin\n", "utf-8")
    assert set(read_table(path, ["id"])["id"]) == {"Témoin"}


def test_a_worksheet_is_found_by_its_name_as_a_cell_gives_it(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        for number in (1, 2):
            pd.DataFrame({"id": [number]}).to_excel(book, sheet_name=f"Trial   {number}")
    assert read_table(path, ["id"], part="Trial 2")["id"].tolist() == ["2"]


CELLS = ["1", "-2.5", "0,25", "1,234", " 3 ", "1e3", "", "-", "NA", "null", "inf", "True", "x"]


@settings(max_examples=300)
@given(
    rows=st.lists(
        st.tuples(st.sampled_from(["a", "NA", "", "007"]), *[st.sampled_from(CELLS)] * 2)
        | st.sampled_from([("b", "1", "2.5"), ("", "", ""), ()]),
        max_size=5,
    ),
    separator=st.sampled_from(";\t"),
    trailing=st.booleans(),
)
def test_reading_numbers_directly_changes_nothing(tmp_path_factory, rows, separator, trailing):
    path = tmp_path_factory.mktemp("table") / "t.csv"
    lines = [("name", "x", "y"), ("first", "0", "0"), *rows]
    path.write_text("".join(separator.join(row) + separator * trailing + "\n" for row in lines))

    def read(numeric):
        table = read_table(path, ["name", "x", "y"], numeric=numeric)
        try:
            values = numbers(table, ["x", "y"], gaps=True)
        except InputError as error:
            return str(error)
        values = values.assign(name=table["name"].replace("", np.nan))
        return values.dropna(how="all").to_csv()

    assert read(["x", "y"]) == read([])
