"""Finds a table's header, separator and columns, whatever the program that saved it."""

import csv
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.limits import MAX_COLUMNS

_SEPARATORS = ",;\t| "
_NUMBER = re.compile(r"[-+\u2212]?[\d.,]*\d\.?(e[-+]?\d+)?|[-+]?(nan|inf)", re.IGNORECASE)
_UNIT = re.compile(r"\s*[(\[](px|pixels?|m|s)[)\]]$")
_SPELLINGS = {
    "frame": "frame frameid framenumber frameno framenum frameindex frameidx",
    "time": "time timestamp stamp t",
    "id": "id trackid trackerid objectid",
    "x": "x left bbleft bboxleft bboxx",
    "y": "y top bbtop bboxtop bboxy",
    "w": "w width bbwidth bboxwidth bboxw",
    "h": "h height bbheight bboxheight bboxh",
    "x1": "x1 xmin minx xtl",
    "y1": "y1 ymin miny ytl",
    "x2": "x2 xmax maxx xbr right",
    "y2": "y2 ymax maxy ybr bottom",
    "cx": "cx xc xcenter centerx xcentre centrex",
    "cy": "cy yc ycenter centery ycentre centrey",
    "conf": "conf confidence score probability prob",
    "label": "label classname name category class cls classid",
}
# Where a table has several columns of one meaning, such as "name" and "class", the earliest spelling wins.
_MEANINGS = {word: (name, rank) for name, words in _SPELLINGS.items() for rank, word in enumerate(words.split())}


@dataclass(frozen=True, slots=True)
class Layout:
    separator: str
    skipped: int  # lines before the first row: titles and the header
    width: int  # fields in a row
    columns: dict[str, int]  # the field of each known name
    header: Sequence[str]  # as written; empty if there is none


def find_layout(path: Path, lines: Sequence[str], order: Sequence[str], needed: int, key: Collection[str]) -> Layout:
    """The first line that names the `key` columns is the header. Without one, the columns are in `order`."""
    for index, line in enumerate(lines):
        rows = [(separator, _split(line.removeprefix("# "), separator)) for separator in _SEPARATORS]
        if any(len(fields) > MAX_COLUMNS for _, fields in rows):
            raise InputError(f"{path}, line {index + 1}: more than the limit of {MAX_COLUMNS:,} columns")
        for separator, fields in rows:
            if _is_header(fields, key):
                columns = _columns(fields, f"{path}, line {index + 1}")
                if not (line.startswith("#") and sorted(columns, key=columns.__getitem__) == list(order)):
                    return Layout(separator, index + 1, len(fields), columns, fields)
        if line.startswith("#"):
            continue
        # A comma may be a decimal mark, so it is the last choice.
        for separator, fields in [*rows[1:], rows[0]]:
            numeric = [bool(_NUMBER.fullmatch(field)) for field in fields[:needed]]
            if len(numeric) == needed and numeric[0] and sum(numeric) >= needed - 2:
                _refuse_unknown_header(path, lines[:index], separator, len(fields), order)
                return Layout(separator, index, len(fields), dict(zip(order, range(len(fields)), strict=False)), ())
    if any(line.strip() and not line.startswith("#") for line in lines):
        raise InputError(f"{path}, line 1: expected a table with the columns {','.join(order)}")
    return Layout(",", 0, len(order), {name: index for index, name in enumerate(order)}, ())


def _split(line: str, separator: str) -> list[str]:
    line = line.strip() if separator == " " else line
    try:
        return [field.strip() for field in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
    except csv.Error:
        return []


def _meaning(field: str) -> tuple[str, int]:
    word = re.sub(r"[\W_]", "", _UNIT.sub("", field.lower()))
    return _MEANINGS.get(word, (word, 0))


def _is_header(fields: Sequence[str], key: Collection[str]) -> bool:
    names = {_meaning(field)[0] for field in fields}
    return names.issuperset(key) and len(names & {*_SPELLINGS, *key}) >= 3


def _columns(fields: Sequence[str], place: str) -> dict[str, int]:
    meanings = [_meaning(field) for field in fields]
    for meaning in meanings:
        if meaning[0] and meanings.count(meaning) > 1:
            raise InputError(f"{place}: the column '{fields[meanings.index(meaning)]}' is there twice")
    worst_first = sorted(range(len(fields)), key=lambda index: -meanings[index][1])
    return {meanings[index][0]: index for index in worst_first if meanings[index][0]}


def _refuse_unknown_header(path: Path, above: Sequence[str], separator: str, width: int, order: Sequence[str]) -> None:
    """A title is skipped, but not a header whose order cannot be guessed, nor a broken row."""
    for index, line in enumerate(above):
        fields = [field for field in _split(line, separator) if field]
        broken_row = len(fields) > 1 and all(map(_NUMBER.fullmatch, fields[:2]))
        if (broken_row or len(fields) >= max(width - 1, 4)) and not line.startswith("#"):
            raise InputError(
                f"{path}, line {index + 1}: '{line.strip():.80}' is neither a row of numbers "
                f"nor a header with the columns {','.join(order)}"
            )
