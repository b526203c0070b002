import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mrskel as ms
from mrskel.inputs import frames

POINTS = [[1.5, -20.25], [3.0, 4.0], [1234.5, 0.125]]
SAME_POINTS = {
    "clean": "x,y\n1.5,-20.25\n3,4\n1234.5,0.125\n",
    "no header": "1.5,-20.25\n3,4\n1234.5,0.125",
    "title": "Survey, 2024\n\nx,y\n1.5,-20.25\n3,4\n1234.5,0.125\n",
    "padded title": "Survey,\n,\nx,y\n1.5,-20.25\n,\n3,4\n1234.5,0.125\n,\n",
    "title alone": "Survey\n1.5,-20.25\n3,4\n1234.5,0.125\n",
    "units": "x,y\nmm,g\n1.5,-20.25\n3,4\n1234.5,0.125\n",
    "blank rows": "\n\nx,y\n\n1.5,-20.25\n\n  \n3,4\n1234.5,0.125\n\n",
    "decimal commas": "sep=;\nx;y\n1,5;-20,25\n3;4\n1.234,5;0,125\n",
    "quoted decimal commas": 'x,y\n"1,5","-20,25"\n3,4\n"1 234,5","0,125"\n',
    "thousands": 'x,y\n1.5,−20.25\n3,4\n"1,234.5",0.125\n',
    "tabs": "x\ty\n1,5\t-20,25\n3\t4\n1234,5\t0,125\n",
    "spaces": "  x       y\n  1.5 -20.25 \n  3.     4\n1234.5  1.25e-1\n",
    "spaces and decimal commas": "1,5 -20,25\n3,0 4,0\n1234,5 0,125\n",
    "spaces and names": 'n x y\n"Lee, A" 1,5 -20,25\n"Ng, B" 3,0 4,0\nc 1234,5 0,125\n',
    "spaces and a semicolon": "x n y\n1.5 a -20.25\n3 b;c 4\n1234.5 d 0.125\n",
    "spaces and bars": "x n y\n1.5 a|b -20.25\n3 a|c 4\n1234.5 a|d 0.125\n",
    "padding": "x , y\n1.5 , -20.25\n 3, 4 \n1234.5, .125\n",
    "comments": '# made, by "hand\n# x y\n1.5 -20.25\n# 9 9\n#8 8\n3 4\n1234.5 0.125\n',
    "text": 'id,x,note,y\n#f00,1.5,"a, b",-20.25\n#0f0,3,"two\nlines",4\nc,1234.5,né,0.125\n',
    "all quoted": '"x","y"\n"1.5","-20.25"\n"3","4"\n"1234.5","0.125"\n',
    "last separator": "x,y\n1.5,-20.25,\n3,4,\n1234.5,0.125,\n",
    "first column empty": ",x,y\n,1.5,-20.25\n,3,4\n,1234.5,0.125\n",
    "accounts": 'x,y\n$1.50,(20.25)\n$3,4\n"$1,234.50",0.125\n',
    "units in cells": "x;y\n1,5 kg;20,25-\n3 kg;4\n1234,5 kg;0,125\n",
    "full width": "x,y\n１．５,－20.25\n3,4\n1234.5,0.125\n",
    "dates": "d,x,y\n1 Jan 2024 at 5 pm,1.5,-20.25\n2 May 24 at 6,3,4\n3 May 24 at 7,1234.5,0.125",
    "times": "t x y\n2024-01-02 10:00 1.5 -20.25\n2024-01-02 11:00 3 4\n2024-1-3 9:00 1234.5 .125",
    "three headings": "a,a\nx,y\nmm,g\n1.5,-20.25\n3,4\n1234.5,0.125\n",
    "mixed blanks": "1.5 -20.25\n3\t4\n1234.5 \t\t0.125\n",
    "long preamble": "#v 1\n% v 2\n// v 3\nNote\n" * 200 + "x,y\n1.5,-20.25\n3,4\n1234.5,0.125\n",
    "code fence": "```csv\nx,y\n1.5,-20.25\n3,4\n1234.5,0.125\n```\n",
    "huge cell": f"x,y,note\n1.5,-20.25,{'a' * 200_000}\n3,4,b\n1234.5,0.125,c\n",
    "booleans": "x,ok,y\n1.5,True,-20.25\n3,False,4\n1234.5,True,0.125\n",
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("points") / "points.csv"

    def read(text, *arguments, saved_as="utf-8", **options):
        path.write_bytes(text.encode(saved_as))
        return ms.read_points(path, *arguments, **options).tolist()

    return read


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", SAME_POINTS)
@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_files_as_people_save_them(read, form, encoding, end):
    assert read(SAME_POINTS[form]) == POINTS
    assert read(SAME_POINTS[form].replace("\n", end), saved_as=encoding) == POINTS


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("stretch", [1, 9])
def test_a_file_parsed_in_stretches_reads_alike(read, monkeypatch, stretch):
    monkeypatch.setattr(frames, "STRETCH", stretch)
    for text in SAME_POINTS.values():
        assert read(text) == POINTS
    with pytest.raises(ValueError, match="line 202 has 5 cells"):
        read("x,y\n" + "1,2\n" * 200 + "3,4,5,6,7\n")


def test_text_in_another_encoding_does_not_matter(read):
    assert read(SAME_POINTS["text"], saved_as="cp1252") == POINTS


@pytest.mark.parametrize("name", ["penguins.csv", "us_airports.csv"])
@pytest.mark.filterwarnings("ignore:.*Left out 2 rows")
def test_the_shipped_tables_agree_with_pandas(name):
    frame = pd.read_csv(ms.datasets.path(name))
    assert np.array_equal(
        ms.read_points(ms.datasets.path(name)), frame.select_dtypes("number").dropna()
    )


@given(
    st.lists(st.tuples(*[st.floats(allow_nan=False, allow_infinity=False)] * 3), min_size=1),
    st.sampled_from([(",", "."), ("\t", "."), (" ", "."), (";", ","), ("\t", ",")]),
    st.booleans(),
)
def test_what_pandas_writes_comes_back_exactly(read, rows, marks, header):
    frame = pd.DataFrame([*rows, (0.5, 0.5, 0.5)], columns=list("abc"))
    text = frame.to_csv(sep=marks[0], decimal=marks[1], header=header, index=False)
    assert read(text) == frame.to_numpy().tolist()


@pytest.mark.parametrize(
    ("text", "remark"),
    [
        (
            "x,y\nNA,1\n\n1,2\n3,\n#N/A,?\n7\n3,4\n",
            r"4 rows with missing values \(lines 2, 5, 6, 7\)",
        ),
        ("NA,NA\n1,2\n3,4\n", r"1 row with missing values \(line 1\)"),
        ("n,x,y\na,,\nb,1,2\nc,3,4\n", r"1 row with missing values \(line 2\)"),
        ("n,x,y\na,1,2\nb,3,4\nTotal,4,6\n", r"1 row of totals or notes \(line 4\)"),
        ("x,y\n1,2\n3,4\n\nSource: us\n", r"1 row of totals or notes \(line 5\)"),
        ("x,y,z\n1,2,\n3,4,\n", "column 'z', which is empty"),
        (",x,y\n0,1,2\n1,3,4\n", "numbers the rows"),
        ('"x" "y"\n"1" 1 2\n"2" 3 4\n', "numbers the rows"),
        ("n,2010,2020\na,1,2\nb,3,4\n", "line 1 for headings"),
        ("x,y,z\n1,2,ND\n3,4,ND\n,,5\n", "column 'z', since most of it is not numbers"),
        ('x,n,y\n1,"a\nb",2\n\n,c,9\n3,d,4\n', r"1 row with missing values \(line 5\)"),
        ("0,1\n1.0,2.0\n3.0,4.0\n", "line 1 for headings"),
    ],
)
def test_whatever_is_left_out_is_reported(read, text, remark):
    with pytest.warns(UserWarning, match=remark):
        assert read(text) == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('x,n,y\n1,"a\nb",2\n\n3,c,4o\n5,d,6\n', "line 5, column 'y' has '4o'"),
        ("1,2.x\n3,4\n", "line 1, column 2 has '2.x'.*header=True"),
        ("x;y\n1.5;2.5\n3,5;4.5\n", "line 3, column 'x' has '3,5'"),
        ("x,y\n" + "1,2\n" * 500 + "3,inf\n", "line 502, column 'y' has 'inf'"),
        ("x,price\n1,$2.50\n3,€4\n5,$6\n", "line 3, column 'price' has '€4'"),
        ("x,share\n1,5%\n3,6%\n", "line 2, column 'share' has '5%'"),
        ("x\n1.x\n2\n3\n", "line 2, column 'x' has '1.x'"),
        ("x,y\n1o,2o\n3,4\n", "line 2, column 'x' has '1o'"),
        ("a,1o\nb,2\nc,3\n", "line 1, column 2 has '1o'"),
        ("#DIV/0!,1\n2,3\n", "line 1, column 1 has '#DIV/0!'"),
        ("x,y\n1,2\n3,4\n5;6\n", "line 4, column 'x' has '5;6'"),
        ('n,x\na,1\n"b,2\nc,3\n"d",4\n', "quote on line 3 is left open"),
        ('x,n\n1,a\n2,"b\n3,c\n', "quote on line 3 is never closed"),
        ('n,x\n"a,1\nb,2\n', "quote left open on line 2"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", "line 1 has too few headings"),
        ("63,08\n10,72\n", "a zero after the comma"),
        ("a;b\n67,18;-6,63\n77,46;5x8,18\n", "line 3, column 'b' has '5x8,18'"),
        ("a 1,5\nb 2,5\n", "commas or blanks"),
        ("x,y\n1,2\n3,4,5\n6,7\n", "line 3 has 3 cells"),
        ("x,y\n" + "1,2\n" * 500 + "3,4,5,6,7\n", "line 502 has 5 cells"),
        ("x;y\n1,234;2\n", "line 2, '1,234' may hold a fraction or thousands"),
        ("x\n1,5\n2,5\n", "may be one number or two"),
        ("x,y\n1,\n,2\n", "no row has a value in every column"),
        ("", "no column of numbers"),
        ("x,y\n", "no column of numbers"),
        ("PK\x03\x04\x00\x00", "not text"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(text)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("text", "points"),
    [("5", [[5]]), ("1,2,3", [[1, 2, 3]]), ("x\n1\n\n2", [[1], [2]]), ("# a\n1,2", [[1, 2]])],
)
def test_one_row_or_one_column(read, text, points):
    assert read(text) == points


@pytest.mark.parametrize(
    ("text", "columns", "remark"),
    [
        ("x\nNA\n1\n2\n", None, "line 2"),
        ('x\n1\n""\n2\n', None, "line 3"),
        ("n,x\na,one\nb,1\nc,2\n", None, "line 2 for headings"),
        ("1 5 6\n7 8\n2 5 6\n", 0, "line 2"),
    ],
)
def test_a_lone_column_loses_no_row_silently(read, text, columns, remark):
    with pytest.warns(UserWarning, match=remark):
        assert read(text, columns) == [[1], [2]]


def test_a_decimal_comma_is_no_separator_beside_a_better_one(read):
    assert read("a;b;c\n14,01;10.0.40.1;18:30\n79,32;10.0.152.1;16:30\n") == [[14.01], [79.32]]
    assert read("91,17 v6.5\n-8,58 v1.9\n") == [[91.17], [-8.58]]


def test_long_identifiers_are_not_rounded_silently(read):
    with pytest.warns(UserWarning, match="Rounded column 'id'"):
        read(f"id,x\n{2**53 + 1},1\n")


def test_options_settle_what_is_ambiguous(read):
    assert read("x;y\n1,234;2\n", decimal=",") == [[1.234, 2]]
    assert read("x;y\n1,234;2\n", decimal=".") == [[1234, 2]]
    assert read("x\n1,5\n2,5\n", separator=";", decimal=",") == [[1.5], [2.5]]
    assert read("x\n1,5\n2,5\n", separator=",") == [[1, 5], [2, 5]]
    assert read("0,1\n1.5,2.5\n", header=False) == [[0, 1], [1.5, 2.5]]
    assert read("a,7\n1,2\n3,4\n", header=True) == [[1, 2], [3, 4]]


def test_columns_by_name_or_position(read):
    text = "Title\na,b,c\nmm,g,s\n1,2,oops\n4,NA,6\n7,8,9\n"
    with warnings.catch_warnings(action="error"):
        assert read(text, "a") == read(text, [0]) == [[1], [4], [7]]
    assert read(SAME_POINTS["comments"], ["y", -2]) == [row[::-1] for row in POINTS]
    with pytest.raises(ValueError, match=r"no column 'A'\. Did you mean 'a'"):
        read(text, ["A"])
    with pytest.raises(ValueError, match="line 2, column 'id' has '#f00'"):
        read(SAME_POINTS["text"], ["id"])
