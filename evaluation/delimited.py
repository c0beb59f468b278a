"""Delimited text as cells: where the header is, what separates the fields, and what the numbers mean."""

import csv
import gzip
import io
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import webencodings

SEPARATORS = (",", "\t", ";", "|")
MOST_BYTES = 16 * 2**30
MOST_ROWS = 100_000_000
BLOCK_BYTES = 2**24
HEAD_LINES = 400
MISSING = ("", ".", "-", "na", "n/a", "nan", "-nan", "null", "none", "#n/a")
NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
GROUPED = {mark: rf"^[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+$" for mark in ".,"}
DECIMAL = {
    mark: rf"^[-+]?(\d*|\d{{1,3}}([{other} ]\d{{3}})+)\{mark}\d+([eE][-+]?\d+)?$" for mark, other in (".,", ",.")
}


def text_blocks(path: Path, errors: str = "strict", size: int = BLOCK_BYTES) -> Iterator[str]:
    """A file's text in runs of whole lines, so that memory does not grow with the file."""
    carried, total = "", 0
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            for text in webencodings.iter_decode(iter(lambda: file.read(size), b""), "utf-8", errors)[0]:
                total += len(text)
                if max(total, path.stat().st_size) > MOST_BYTES or len(carried) > 4 * BLOCK_BYTES:
                    raise ValueError(f"{path} is past the limits of {MOST_BYTES >> 30} GiB a file and 64 MiB a line")
                text = carried + text
                cut = text.rfind("\n") + 1 or text.rfind("\r", 0, -1) + 1
                if '"' in text and len(carried) < size and text.count('"', 0, cut) % 2:  # inside a quoted cell
                    cut = text.rfind("\n", 0, text.rfind('"', 0, cut)) + 1
                carried = text[cut:]
                if cut:
                    yield text[:cut]
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise ValueError(f"{path} is not a whole gzip file ({error})") from None
    if carried:
        yield carried


def head_lines(path: Path, errors: str = "strict") -> list[str]:
    text = "".join(islice(text_blocks(path, errors, 2**18), 2))  # a lone quotation mark may cut the first short
    lines = re.split(r"\r\n|\r|\n", text, maxsplit=HEAD_LINES)[:HEAD_LINES]
    if not any(line.strip() for line in lines):
        raise ValueError(f"{path} is empty")
    return [line[:100_000] for line in lines]


def split_line(line: str, separator: str) -> list[str]:
    rows = csv.reader(io.StringIO(line, newline=""), delimiter=separator, skipinitialspace=True)
    return [cell.strip() for cell in next(rows, [])]


def column_key(name: str) -> str:
    """`Onset Ms`, `ONSET_MS` and `onset (ms)` are one column."""
    name = unicodedata.normalize("NFKC", name).casefold().strip()
    return re.sub(r"[\s_()\[\]]+", "_", name).strip("_")


@dataclass(frozen=True)
class Sheet:
    """A table within a text file. Rows are numbered as a spreadsheet shows them."""

    path: Path
    head: list[str]
    separator: str
    names: list[str]
    first_line: int  # lines above the data
    errors: str = "strict"

    @cached_property
    def first_rows(self) -> list[list[str]]:
        return [split_line(line, self.separator) for line in self.head[self.first_line :][:100] if line.strip()]

    @cached_property
    def decimal(self) -> str | None:
        return _decimal_mark(pa.array([cell for row in self.first_rows for cell in row], pa.string()))

    def blocks(self, columns: Sequence[int], long_rows: bool = False) -> Iterator[pd.DataFrame]:
        """The cells of some columns as trimmed text, labelled by position and indexed by row number."""
        width = Counter(map(len, self.first_rows)).most_common(1)[0][0] if self.first_rows else len(self.names)
        spare = [] if long_rows else list(range(len(self.names), width))
        row, skip = self.first_line + 1, self.first_line
        for text in text_blocks(self.path, self.errors):
            if skip:
                parts = re.split(r"\r\n|\r|\n", text, maxsplit=skip)
                text, skip = (parts[-1], 0) if len(parts) > skip else ("", skip - len(parts) + 1)
            if not text:
                continue
            if '"' in text:
                text = self._closed(text, row, long_rows)
            cells, odd = self._parse(text, width, [*columns, *spare], row)
            long = [number for number, fields in odd.items() if any(fields[len(self.names) :])]
            long += list(cells.index[(cells[spare] != "").any(axis=1)][:1]) if spare else []
            if long and not long_rows:
                raise ValueError(f"{self.path}, row {min(long)}: more cells than the header's {len(self.names)}")
            row += len(cells)
            if row > MOST_ROWS:
                raise ValueError(f"{self.path} is past the limit of {MOST_ROWS:,} rows")
            yield cells[list(columns)]
        pa.default_memory_pool().release_unused()

    def _closed(self, text: str, row: int, lenient: bool) -> str:
        """Refuse or, if `lenient`, replace an unclosed quotation mark, which would swallow the rows after it."""
        mark = re.escape(self.separator)
        inside = r'[^"\r\n]' if lenient else r'[^"]'
        quoted = rf'"(?:{inside}++|"")*+" *(?=[{mark}\r\n]|\Z)'

        def cell(found: re.Match[str]) -> str:
            if not (found[1] or lenient):
                number = row + text.count("\n", 0, found.start())
                raise ValueError(f"{self.path}, row {number}: a quotation mark is not closed")
            return found[1] or "'"  # trackers log a typed quotation mark as it is

        return re.sub(rf'(?<![^{mark}\r\n]) ?(?:({quoted})|")', cell, text)

    def _parse(self, text: str, width: int, columns: list[int], row: int) -> tuple[pd.DataFrame, dict[int, list[str]]]:
        """Arrow takes only rows of one width. The others (messages, mostly) are split here and put back."""
        odd: dict[int, list[str]] = {}

        def keep(found: Any) -> str:
            odd[row + found.number - 1] = split_line(found.text[:100_000], self.separator)
            return "skip"

        data, names = text.encode(), [str(column) for column in columns]
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(
                use_threads=False, block_size=len(data) + 1, column_names=[*map(str, range(width))]
            ),
            pyarrow.csv.ParseOptions(delimiter=self.separator, ignore_empty_lines=False, invalid_row_handler=keep),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(names, pa.string()),
                include_columns=names,
                include_missing_columns=True,
            ),
        )
        numbers = pd.RangeIndex(row, row + table.num_rows + len(odd))
        trimmed = [cells.fill_null("") for cells in table.columns]
        if any(mark in text for mark in ' \t\0\xa0"' if mark != self.separator):
            trimmed = [pc.utf8_trim(cells, " \t\r\n\0\xa0") for cells in trimmed]
        frame = pd.DataFrame(dict(zip(columns, map(pd.arrays.ArrowExtensionArray, trimmed), strict=True)))
        frame.index = numbers.difference(list(odd)) if odd else numbers
        if odd:
            padded = [[fields[column] if column < len(fields) else "" for column in columns] for fields in odd.values()]
            frame = pd.concat(
                [frame, pd.DataFrame(padded, list(odd), columns, pd.ArrowDtype(pa.string()))]
            ).sort_index()
        return frame, odd

    def numbers(self, cells: pd.Series, name: str) -> np.ndarray:
        """Cells as floats, with NaN for missing ones. A cell that is no number, or could be two, is an error."""
        text = as_arrow(cells)
        text = pc.if_else(pc.is_in(text, pa.array(["", ".", "-"])), None, text)
        if self.separator != ";" and (self.decimal != "," or not pc.any(pc.match_substring(text, ".")).as_py()):
            try:
                return pc.cast(text, pa.float64()).to_numpy(zero_copy_only=False)
            except pa.ArrowInvalid:
                pass
        if not pc.all(pc.string_is_ascii(text), min_count=0).as_py():
            text = pc.replace_substring(pc.utf8_normalize(text, "NFKC"), "\N{MINUS SIGN}", "-")
        text = pc.if_else(pc.is_in(pc.ascii_lower(text), pa.array(MISSING)), None, text)
        mark = _decimal_mark(text[:1000]) or _decimal_mark(text) or self.decimal
        if mark is None:
            mark = "," if self.separator == ";" else "."
            doubtful = pc.match_substring_regex(text, GROUPED["." if mark == "," else ","])
            self._refuse(cells, doubtful, name, "could be thousands or a decimal; save it with no thousands separator")
        groups = f"[{'.' if mark == ',' else ','} ]"
        if pc.any(pc.match_substring_regex(text, groups)).as_py():
            grouped = pc.match_substring_regex(text, rf"^[-+]?[1-9]\d{{0,2}}({groups}\d{{3}})+(\{mark}\d*)?$")
            text = pc.if_else(grouped, pc.replace_substring_regex(text, groups, ""), text)
        text = pc.replace_substring(text, mark, ".")
        self._refuse(cells, pc.invert(pc.match_substring_regex(text, NUMBER)), name, "is not a number")
        return pc.cast(text, pa.float64()).to_numpy(zero_copy_only=False)

    def refuse_totals(self, cells: pd.DataFrame) -> None:
        last = [cell.lower().rstrip(":") for cell in cells.iloc[-1]] if len(cells) > 1 else [""]
        if last[0] in ("total", "totals") and "" in last:
            raise ValueError(f"{self.path}, row {cells.index[-1]}: a row of totals; delete it")

    def _refuse(self, cells: pd.Series, wrong: pa.Array, name: str, problem: str) -> None:
        if (first := pc.index(wrong, True).as_py()) >= 0:
            raise ValueError(f"{self.path}, row {cells.index[first]}: {name} {cells.iloc[first][:60]!r} {problem}")


def as_arrow(cells: pd.Series) -> pa.Array:
    array = pa.array(cells)
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def _decimal_mark(text: pa.Array) -> str | None:
    """The mark that most cells can only be using for decimals, if any cell settles it."""
    votes = {
        mark: pc.sum(
            pc.and_not(pc.match_substring_regex(text, DECIMAL[mark]), pc.match_substring_regex(text, GROUPED[mark])),
            min_count=0,
        ).as_py()
        for mark in ".,"
    }
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None


def candidate_headers(path: Path, head: list[str], errors: str = "strict") -> Iterator[Sheet]:
    """Each line of the head taken as the header, under the separator that splits it most."""
    for number, line in enumerate(head):
        if line.strip() and not re.fullmatch(r'"?sep=."?\s*', line):
            splits = {separator: split_line(line, separator) for separator in SEPARATORS if separator in line}
            separator = max(splits, key=lambda key: len(splits[key]), default=",")
            yield Sheet(path, head, separator, splits.get(separator) or split_line(line, ","), number + 1, errors)


def best_header(sheets: Iterable[Sheet], score: Callable[[set[str]], int], full: int) -> Sheet | None:
    """The first header that scores `full`, or failing that the best."""
    best, most = None, -1
    for sheet in sheets:
        if (points := score({column_key(name) for name in sheet.names} - {""})) > most:
            best, most = sheet, points
        if most >= full:
            break
    return best
