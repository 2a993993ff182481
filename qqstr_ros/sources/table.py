"""Reads tables as people save them, a block of rows at a time, so that memory stays level."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn, TextIO

import numpy as np
import polars as pl

from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.limits import MAX_FRAME_NUMBER
from qqstr_ros.scene.text import open_text
from qqstr_ros.sources.layout import Layout, find_layout

_BLOCK = 1 << 19  # characters
_USUAL_WIDTH = 20  # wider tables get shorter blocks, as a row takes memory for every column, even if it is blank
_HEAD_LINES = 200
_SPARE_FIELDS = 2  # read past the header's width, to notice rows that have too many
_UNKNOWN = ["na", "n/a", "#n/a", "null", "none", "-"]
_SPACES = "[\u00a0\u202f '\u2019]"


class Table:
    """A table with known columns. Without a header they are in `order`, of which the first `needed` are numbers."""

    def __init__(self, path: Path, order: Sequence[str], needed: int, key: Collection[str] = ("frame",)) -> None:
        self.path = path
        with open_text(path) as text:
            head = text.read(_BLOCK).split("\n")
        self.layout: Layout = find_layout(path, head[:_HEAD_LINES], order, needed, key)
        self.decimal_mark: str | None = None  # once a number has shown it

    def __contains__(self, name: str) -> bool:
        return name in self.layout.columns

    def __iter__(self) -> Iterator["Rows"]:
        with open_text(self.path) as text:
            for _ in range(self.layout.skipped):
                text.readline(_BLOCK)
            line = self.layout.skipped + 1
            block = self._next_block(text, line) or "\n"  # even a table with no rows has a block
            while block:
                yield self._parse(block, line)
                line += block.count("\n")
                block = self._next_block(text, line)

    def require(self, *names: str) -> None:
        for name in names:
            if name not in self:
                raise InputError(f"{self.path}, line {self.layout.skipped}: the header has no column '{name}'")

    def _next_block(self, text: TextIO, line: int) -> str:
        block = text.read(_BLOCK * _USUAL_WIDTH // max(self.layout.width, _USUAL_WIDTH))
        rest = text.readline(_BLOCK)
        if len(rest) == _BLOCK:
            raise InputError(f"{self.path}, line {line + block.count(chr(10))}: too long to be a row of a table")
        return block + rest

    def _parse(self, block: str, first_line: int) -> "Rows":
        layout = self.layout
        if layout.separator == " ":
            block = re.sub(r"(?m)^ +| +$| +(?= )", "", block)
        if "#" in block and layout.columns.get("label") != 0:
            block = re.sub(r"(?m)^#.*$", "", block)
        if f'{layout.separator} "' in block:
            block = block.replace(f'{layout.separator} "', f'{layout.separator}"')
        # Where no field starts with a quotation mark, any other is text, such as an inch mark.
        quoted = '"' in block and re.search(f'(?m)(^|[{layout.separator}])"', block)
        names = [str(index) for index in range(layout.width + _SPARE_FIELDS)]
        try:
            cells = pl.read_csv(
                f"{layout.separator.join(names)}\n{block}".encode(),
                separator=layout.separator,
                quote_char='"' if quoted else None,
                infer_schema=False,
                truncate_ragged_lines=True,
            )
        except pl.exceptions.PolarsError as error:
            odd = (index for index, line in enumerate(block.split("\n")) if line.count('"') % 2)
            raise InputError(f"{self.path}, line {first_line + next(odd, 0)}: a quotation mark is unmatched") from error
        return Rows(self, cells.with_row_index("line", first_line)).without_fillers()


@dataclass(slots=True)
class Rows:
    """Some rows of a table, as text. Each getter converts a column, or says which cell is wrong."""

    table: Table
    cells: pl.DataFrame

    def __len__(self) -> int:
        return self.cells.height

    def without_fillers(self) -> "Rows":
        """Less blank rows and repeats of the header. Rows with more fields than the header are refused."""
        layout = self.table.layout
        first = min(layout.columns.get("frame", 0), layout.width - 1)
        rows = self
        if self.cells[str(first)].cast(pl.Float64, strict=False).has_nulls():
            filled = pl.any_horizontal(pl.exclude("line").str.strip_chars().fill_null("") != "")
            repeated = pl.col(str(first)).str.strip_chars().eq_missing(layout.header[first] if layout.header else "\n")
            rows = Rows(self.table, self.cells.filter(filled & ~repeated))
        spare = rows.cells[str(layout.width)]
        if spare.null_count() < len(rows) and (extra := spare.str.strip_chars().fill_null("") != "").any():
            rows.refuse(extra.to_numpy(), f"more than the {layout.width} fields of the first row")
        return rows

    def refuse(self, wrong: np.ndarray, cause: str, name: str | None = None) -> NoReturn:
        raise self.refusal(wrong, cause, name)

    def refusal(self, wrong: np.ndarray, cause: str, name: str | None = None) -> InputError:
        row = int(np.argmax(wrong))
        cell = f", column {name}: '{self._column(name)[row] or '':.40}'" if name else ":"
        return InputError(f"{self.table.path}, line {self.cells['line'][row]}{cell} {cause}")

    def text(self, name: str) -> pl.Series:
        return self._column(name).fill_null("").str.strip_chars()

    def numbers(self, name: str, blank: float | None = None) -> np.ndarray:
        """A column as floats. Empty cells become `blank`, and are refused without one."""
        values = self._column(name).cast(pl.Float64, strict=False)
        if values.has_nulls() or self.table.decimal_mark == ",":
            cells = self._plain(name)
            values = cells.cast(pl.Float64, strict=False)
            empty = (cells == "") | cells.str.to_lowercase().is_in(_UNKNOWN)
            if (words := values.is_null() & ~empty).any():
                self.refuse(words.to_numpy(), "is not a number", name)
            if blank is None and empty.any():
                self.refuse(empty.to_numpy(), "is no number, and one is needed", name)
            values = values.fill_null(np.nan if blank is None else blank)
        return values.to_numpy()

    def frames(self) -> np.ndarray:
        frames = self.numbers("frame")
        if (wrong := frames != np.floor(frames)).any():
            self.refuse(wrong, "is not a whole number", "frame")
        if (wrong := frames < 1).any():
            self.refuse(wrong, "is below 1: frames are numbered from 1", "frame")
        if (wrong := frames > MAX_FRAME_NUMBER).any():
            self.refuse(wrong, f"is beyond the limit of {MAX_FRAME_NUMBER:,} frames", "frame")
        return frames.astype(np.int64)

    def boxes(self, blank: float | None = None) -> np.ndarray:
        """(n, 4) x, y, w, h, from those columns, or from corners, or from centres and sizes."""
        (x, w), (y, h) = self._span("x", "w", blank), self._span("y", "h", blank)
        return np.column_stack([x, y, w, h])

    def lacking_boxes(self) -> pl.Series:
        """Whether all of a row's cells are empty but for its frame, time and id."""
        kept = [str(index) for name, index in self.table.layout.columns.items() if name in ("frame", "time", "id")]
        return self.cells.select(pl.all_horizontal(pl.exclude("line", *kept).is_null())).to_series()

    def _span(self, axis: str, extent: str, blank: float | None) -> tuple[np.ndarray, np.ndarray]:
        table = self.table
        start = next((name for name in (axis, f"{axis}1") if name in table), None)
        if start is None and f"c{axis}" in table and extent in table:
            size = self.numbers(extent, blank)
            return _as_written(self.numbers(f"c{axis}", blank) - size / 2), size
        table.require(start or axis)
        low = self.numbers(start or axis, blank)
        if extent not in table and f"{axis}2" in table:
            with np.errstate(invalid="ignore"):
                return low, _as_written(self.numbers(f"{axis}2", blank) - low)
        table.require(extent)
        return low, self.numbers(extent, blank)

    def _column(self, name: str) -> pl.Series:
        return self.cells[str(self.table.layout.columns[name])]

    def _plain(self, name: str) -> pl.Series:
        """Cells with a decimal point and no marks between thousands."""
        cells = self.text(name).str.replace_all(_SPACES, "").str.replace("\N{MINUS SIGN}", "-", literal=True)
        if self.table.decimal_mark is None and cells.str.contains(",", literal=True).any():
            self.table.decimal_mark = self._decimal_mark(cells, name)
        if self.table.decimal_mark == ",":
            grouped = cells.str.contains(r"^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$")
            cells = cells.str.replace_all(".", "", literal=True).zip_with(grouped, cells)
            cells = cells.str.replace(",", ".", literal=True)
        else:
            grouped = cells.str.contains(r"^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$")
            cells = cells.str.replace_all(",", "", literal=True).zip_with(grouped, cells)
        percent = cells.str.contains(r"^[\d.]+%$")
        return cells.str.replace("%", "e-2", literal=True).zip_with(percent, cells)

    def _decimal_mark(self, column: pl.Series, name: str) -> str:
        """What a comma means is shown by any number whose mark cannot separate thousands."""
        cells = pl.concat(self.cells.drop("line").get_columns()).drop_nulls().str.strip_chars()
        cells = cells.filter(~cells.str.contains(r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"))
        commas = cells.str.contains(r"^[-+]?[\d.]*,\d+([eE][-+]?\d+)?$").sum()
        points = cells.str.contains(r"^[-+]?[\d,]*\.\d+([eE][-+]?\d+)?$").sum()
        if commas == points == 0 and self.table.layout.separator != ";":
            doubtful = column.str.contains(r"^[-+]?\d+,\d{3}$").to_numpy()
            if doubtful.any():
                self.refuse(doubtful, "may hold a decimal comma or thousands; write it without the comma", name)
        return "." if points > commas else ","


def _as_written(values: np.ndarray) -> np.ndarray:
    """Less the rounding error of a subtraction, so that corners give the very boxes that sizes give."""
    return np.round(values, 9)
