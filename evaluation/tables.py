"""Tables on disk: read as people save them, written so that a spreadsheet runs nothing."""

import gzip
import re
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from observer.evaluation.delimited import (
    NUMBER,
    Sheet,
    as_arrow,
    best_header,
    candidate_headers,
    column_key,
    head_lines,
)

NAME_COLUMNS = ("stimulus", "viewer", "group", "split", "file", "sha256", "prompts")
FORMULA = re.compile(r"'*\s*[=+\-@]")
ROWS_PER_WRITE = 2**14


def read_table(
    path: str | Path,
    required: Collection[str] = (),
    numeric: Collection[str] = (),
    *,
    text: Collection[str] = (),
    row_numbers: bool = False,
) -> pd.DataFrame:
    """A delimited table, with its column names in lower case and joined by underscores.

    The header is the first row that holds the `required` columns. `numeric` columns must hold numbers or nothing, and
    are floats. NAME_COLUMNS and `text` columns are text; the rest are numbers where every cell is one. With
    `row_numbers`, the index is each row's number in the file.
    """
    sheet = _find_sheet(Path(path), required)
    keys = [_unguarded(column_key(name)) for name in sheet.names]
    if twice := [key for key in keys if key and keys.count(key) > 1]:
        raise ValueError(f"{path} has two columns named {twice[0]}")
    positions = list(range(len(keys)))
    cells = pd.concat(list(sheet.blocks(positions)) or [pd.DataFrame(columns=positions, dtype="string[pyarrow]")])
    if (cells[0] == "").any():
        cells = cells[(cells != "").to_numpy(bool).any(axis=1)]
    sheet.refuse_totals(cells)
    columns = {
        key: as_names(cells[at]) if key in (*NAME_COLUMNS, *text) else _column(sheet, cells[at], key, key in numeric)
        for at, key in enumerate(keys)
        if key
    }
    table = pd.DataFrame(columns)
    return table.set_axis(cells.index) if row_numbers else table


def _find_sheet(path: Path, required: Collection[str]) -> Sheet:
    head = head_lines(path)
    if required:
        sheet = best_header(candidate_headers(path, head), lambda keys: len(keys & set(required)), len(set(required)))
    else:  # a title fills few of the table's columns
        first = list(islice(candidate_headers(path, head), 20))
        sheet = best_header(first, len, max((sum(map(bool, one.names)) for one in first), default=0) // 2 + 1)
    if sheet is None:
        raise ValueError(f"{path} is empty")
    if missing := [column for column in required if column not in map(column_key, sheet.names)]:
        raise ValueError(f"{path} lacks the column {', '.join(missing)}")
    return sheet


def _column(sheet: Sheet, cells: pd.Series, key: str, numeric: bool) -> np.ndarray | pd.api.extensions.ExtensionArray:
    if numeric:
        return sheet.numbers(cells, key)
    text = as_arrow(cells)
    if set(pc.unique(text[:100]).to_pylist()) <= {"True", "False"}:
        with suppress(pa.ArrowInvalid):
            return pc.cast(text, pa.bool_()).to_numpy(zero_copy_only=False)
    with suppress(ValueError):
        sheet.numbers(cells.iloc[:100], key)
        values, from_zero = sheet.numbers(cells, key), text.filter(pc.starts_with(text, "0"))
        padded = pc.any(pc.match_substring_regex(pc.unique(from_zero), r"^0\d")).as_py()
        if np.isnan(values).all() == (cells == "").all() and not padded:  # NA and 007 are names
            with suppress(pa.ArrowInvalid):
                return pc.cast(text, pa.int64()).to_numpy() if (values == np.rint(values)).all() else values
            return values
    return as_names(cells)


def as_names(cells: pd.Series) -> pd.api.extensions.ExtensionArray:
    """Cells as text, with one spelling of each accent and without the guard that `write_table` adds."""
    codes, names = cells.factorize()
    clean = [unicodedata.normalize("NFC", _unguarded(name)) or np.nan for name in names]
    return pd.Series(clean, dtype=pd.Series([""]).dtype).array.take(codes)


def _unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and FORMULA.match(text) else text


def write_table(table: pd.DataFrame, path: str | Path) -> None:
    """Write CSV, compressed if the name ends in `.gz`. Text that would start a formula gets an apostrophe first."""
    path = Path(path)
    with gzip.GzipFile(path, "wb", compresslevel=1, mtime=0) if path.suffix == ".gz" else path.open("wb") as file:
        file.write((",".join(_field(name) for name in table.columns) + "\n").encode())
        for start in range(0, len(table) if len(table.columns) else 0, ROWS_PER_WRITE):
            fields = [_fields(column) for _, column in table.iloc[start : start + ROWS_PER_WRITE].items()]
            lines = pc.binary_join_element_wise(*fields, ",", null_handling="replace")
            file.write(pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")[0].as_buffer())
            file.write(b"\n")


def _fields(column: pd.Series) -> pa.Array:
    if column.dtype.kind in "iuf":
        return pc.cast(as_arrow(column), pa.string())
    codes, values = (column.map(str, na_action="ignore") if column.dtype == object else column).factorize()
    return pa.array([*map(_field, values), ""], pa.string()).take(codes % (len(values) + 1))


def _field(value: object) -> str:
    text = str(value)
    if FORMULA.match(text) and not re.fullmatch(NUMBER, text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if re.search(r'[,;|"\t\r\n]', text) else text
