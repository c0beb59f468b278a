import gzip

import numpy as np
import pandas as pd
import pytest

from observer.evaluation import delimited
from observer.evaluation.tables import read_table, write_table

CLEAN = "viewer,onset_ms,x_px\n007,1250,0.5\nNA,20,-3.25\n"
EXPECTED = {"viewer": ["007", "NA"], "onset_ms": [1250, 20], "x_px": [0.5, -3.25]}


def read(tmp_path, content, name="t.csv"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(tmp_path / name, ("viewer", "onset_ms"), ("onset_ms", "x_px"))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\n").rstrip(),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", ",\n") + ",,,\n",
        "sep=,\n" + CLEAN.replace("\nNA", "\n   \n\nNA"),
        "Pilot study,,\n,,\n" + CLEAN,
        CLEAN.replace("viewer,onset_ms,x_px", "VIEWER , Onset (ms),X Px"),
        CLEAN.replace("1250", '"1,250"'),
        CLEAN.replace("1250", "1.25E+03"),
        CLEAN.replace("007,", '"007", "').replace("1250", '1250"'),
        "viewer;onset_ms;x_px\n007;1.250;0,5\nNA;20;-3,25\n",
        "viewer;onset_ms;x_px\n007;1\xa0250;0,5\nNA;20;\N{MINUS SIGN}3,25\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    assert read(tmp_path, content).to_dict("list") == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("viewer,x_px\na,1\n", "lacks the column onset_ms"),
        ("viewer,onset_ms,Onset Ms\na,1,2\n", "two columns named onset_ms"),
        ("title\n\nviewer,onset_ms\na,1\n\nb,12 ms\n", "row 6: onset_ms '12 ms' is not a number"),
        ('viewer,onset_ms\na,"1,250"\n', "row 2: onset_ms '1,250' could be thousands or a decimal"),
        ("viewer;onset_ms\na;1.250\n", "row 2: onset_ms '1.250' could be thousands or a decimal"),
        ("viewer,onset_ms\na,1\na,2\na,1,250\n", "row 4: more cells"),
        ('onset_ms,viewer\n1,a\n2,"b\n3,c\n', "row 3: a quotation mark is not closed"),
        ("viewer,onset_ms\na,1,5\na,2,5\n", "row 2: more cells"),
        ("viewer,onset_ms,x_px\na,1,2\nTotal,1,\n", "row 3: a row of totals"),
        ("viewer,onset_ms\nJosé,1\n".encode("latin-1"), "not UTF-8"),
    ],
)
def test_what_cannot_be_read_safely_is_refused_by_cause(tmp_path, content, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, content)


def test_a_cut_gzip_file_is_refused(tmp_path):
    with pytest.raises(ValueError, match="not a whole gzip file"):
        read(tmp_path, gzip.compress(CLEAN.encode())[:-12], "t.csv.gz")


def test_other_columns_are_numbers_only_if_nothing_is_lost(tmp_path):
    table = read(tmp_path, "viewer,onset_ms,item,code,region,score,ok\na,1,3,007,NA,1.5,True\nb,2,4,8,NA,n/a,False\n")
    assert table.iloc[0].tolist() == ["a", 1, 3, "007", "NA", 1.5, True]
    assert table.item.dtype == int and np.isnan(table.score[1])


def test_formulas_are_guarded_and_ordinary_cells_stay_plain(tmp_path):
    names = ["uvo_-0IEt9", "-3", "=1+1", "@a", "'=b", "-cmd", "it's"]
    write_table(pd.DataFrame({"viewer": names, "x": -1.5}), tmp_path / "t.csv")
    cells = ["uvo_-0IEt9", "-3", "'=1+1", "'@a", "''=b", "'-cmd", "it's"]
    assert (tmp_path / "t.csv").read_text() == "viewer,x\n" + "".join(f"{cell},-1.5\n" for cell in cells)
    assert read_table(tmp_path / "t.csv").viewer.tolist() == names


@pytest.mark.parametrize("block_bytes", [97, delimited.BLOCK_BYTES])
def test_any_text_and_number_comes_back(tmp_path, monkeypatch, block_bytes):
    monkeypatch.setattr(delimited.text_blocks, "__defaults__", ("strict", block_bytes))
    rng = np.random.default_rng(0)
    names = ["".join(rng.choice(list("a7é=+-@',;|\"\t\n ."), 5)).strip() + "z" for _ in range(400)]
    table = pd.DataFrame(
        {"viewer": names, "x": rng.normal(size=400) * 10.0 ** rng.integers(-9, 9, 400), "n": range(400)}
    )
    table.loc[::7, "x"] = np.nan
    write_table(table, tmp_path / "t.csv.gz")
    pd.testing.assert_frame_equal(read_table(tmp_path / "t.csv.gz", ["viewer", "x"]), table, check_exact=True)


def test_size_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "MOST_ROWS", 2)
    with pytest.raises(ValueError, match="limit of 2 rows"):
        read(tmp_path, CLEAN)
    monkeypatch.setattr(delimited, "MOST_BYTES", 10)
    with pytest.raises(ValueError, match="past the limits"):
        read(tmp_path, CLEAN)
