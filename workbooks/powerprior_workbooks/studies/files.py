"""The rows of a CSV file, or of each sheet of a workbook, as a person who opens it sees them."""

import csv
import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from powerprior_workbooks.xlsx import packages
from powerprior_workbooks.xlsx.packages import MEGABYTE, Package, UnreadableFile

LARGEST_FILE = 5 * MEGABYTE
LARGEST_UNPACKED = 20 * MEGABYTE
MOST_CELLS = 2_000_000

_SEPARATORS = ",;\t| "
_NUMERIC = re.compile(r"[-+]?\d(?:[\d\s.,'\u2019/%()\[\]\xb7]|of|e\+){0,40}")
# A few accents cannot tell one code page from another, so only the Western one is offered.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


@dataclass(frozen=True)
class Row:
    """A row that is not empty, numbered as in a spreadsheet."""

    number: int
    cells: dict[int, str]  # by column, from 0; no blanks
    width: int = 0  # in a CSV file, how many fields it has
    fault: str = ""  # why it may not be meant to count

    def __getitem__(self, column: int) -> str:
        return self.cells.get(column, "")


@dataclass(frozen=True)
class FileSheet:
    rows: list[Row]
    name: str = ""
    separator: str | None = None


def read_sheets(path: Path) -> list[FileSheet]:
    """A workbook's visible sheets, or a text file as one sheet."""
    content = packages.read_file(path, LARGEST_FILE)
    if packages.is_workbook(content):
        return _sheets(packages.unpack(path, content, LARGEST_UNPACKED))
    return [_separated(path, content)]


def holds_data(fields: Iterable[str]) -> bool:
    """Whether a row has two numbers, or one cell such as 23/107."""
    numbers = [field for field in map(str.strip, fields) if _NUMERIC.fullmatch(field)]
    return len(numbers) > 1 or any(re.search(r"\d ?(/|of) ?\d", each) for each in numbers)


def _separated(path: Path, content: bytes) -> FileSheet:
    from charset_normalizer import from_bytes

    matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1.0)
    # In a table of numbers, the library may rank a sign in UTF-8 below three Western letters.
    decoded = next(
        (each for each in matches if each.multi_byte_usage and each.encoding == "utf_8"),
        matches.best(),
    )
    text = "" if decoded is None else str(decoded).lstrip("\ufeff").rstrip(_SEPARATORS + "\r\n")
    if decoded is None or "\0" in text:
        raise UnreadableFile(path, "is not a CSV file or a workbook. Save it as CSV UTF-8.")
    lines = re.split(r"\r\n?|\n", text)
    separator = _separator([line[:10_000] for line in lines[:200] if line.strip()])
    if separator == " ":
        lines = ["" if line.startswith("#") else _tidy(line) for line in lines]
    width = max(line.count(separator) for line in lines) + 1
    if width * len(lines) > MOST_CELLS:
        raise UnreadableFile(path, f"has more than the limit of {MOST_CELLS:,} cells.")
    try:
        reader = csv.reader(
            io.StringIO("\n".join(lines)), delimiter=separator, skipinitialspace=True, strict=True
        )
        records = [[*map(_tidy, fields)] for fields in reader]
    except csv.Error as error:
        odd = (number for number, line in enumerate(lines, 1) if line.count('"') % 2)
        place = next((f" on line {number}" for number in odd), "")
        reason = f"has a double quote out of place{place}. Remove it, or save the table as .xlsx."
        raise UnreadableFile(path, reason) from error
    if _has_row_names(records, lines):
        records[0].insert(0, "")
    rows = [
        Row(number, {at: field for at, field in enumerate(fields) if field}, len(fields))
        for number, fields in enumerate(records, start=1)
        if any(fields)
    ]
    return FileSheet(rows, separator=separator)


def _separator(lines: list[str]) -> str:
    """The mark that parts the numbers of most lines. Spaces come last, as names hold them too."""

    def fields(separator: str) -> list[list[str]]:
        texts = map(_tidy, lines) if separator == " " else lines
        return [next(csv.reader([each], delimiter=separator), []) for each in texts]

    def fit(separator: str) -> tuple[int, int]:
        rows = fields(separator)
        return sum(map(holds_data, rows)), sum(len(row) > 1 for row in rows)

    def is_even(separator: str) -> bool:
        return len(set(map(len, fields(separator)))) == 1

    best = max(_SEPARATORS[:-1], key=fit)
    is_aligned_by_tabs = best == "\t" and not is_even("\t") and is_even(" ")
    return " " if is_aligned_by_tabs or (not fit(best)[0] and fit(" ")[0]) else best


def _has_row_names(records: list[list[str]], lines: list[str]) -> bool:
    """R's write.table starts each row with its name, and gives that column no heading."""
    body = [fields for fields in records[1:] if any(fields)]
    if not body or any(len(fields) != len(records[0]) + 1 for fields in body):
        return False
    # A last column without a heading has the same shape, so look for R's other habits.
    is_quoted = all(line.startswith('"') for line in lines if line)
    is_numbered = all(fields[0].isdigit() for fields in body)
    if not any(_NUMERIC.fullmatch(fields[1]) for fields in body):
        return is_numbered
    return is_quoted and (is_numbered or not re.match(r"(?i)stud|trial|author", records[0][0]))


def _sheets(package: Package) -> list[FileSheet]:
    stored, typed = package.workbook(formulas=False), package.workbook(formulas=True)
    return [
        FileSheet(_rows(sheet, typed[sheet.title], package.has_placeholders), sheet.title)
        for sheet in stored.worksheets
        if sheet.sheet_state == "visible"
    ]


def _rows(stored: Any, typed: Any, uncalculated: bool) -> list[Row]:
    cells: dict[int, dict[int, str]] = defaultdict(dict)
    faults = {}
    # iter_rows would create every cell up to the farthest one that was ever formatted.
    for (row, column), cell in typed._cells.items():
        if text := _text(stored.cell(row, column), cell, uncalculated):
            cells[row][column - 1] = text
            if cell.font.strike:
                faults[row] = "is struck through. Delete the row, or take the line off"
    for merged in stored.merged_cells.ranges:
        label = merged.start_cell.value
        if isinstance(label, str) and _tidy(label):  # it belongs to each row that it is beside
            for row in range(merged.min_row, merged.max_row + 1):
                cells[row][merged.min_col - 1] = _tidy(label)
    for row, dimension in stored.row_dimensions.items():
        if dimension.hidden:
            faults[row] = "is hidden or filtered out. Show it if it counts, or else delete it"
    return [Row(row, cells[row], fault=faults.get(row, "")) for row in sorted(cells)]


def _text(stored: Any, typed: Any, uncalculated: bool) -> str:
    """A cell as text. A formula that has no value yet stays a formula."""
    value = stored.value
    unset = stored.data_type == "n" and (value is None or (uncalculated and value == 0))
    if typed.data_type == "f" and unset:
        return getattr(typed.value, "text", typed.value) or "="
    if type(value) in (int, float):
        return f"{100 * value:.15g}%" if "%" in stored.number_format else f"{value:.15g}"
    return "" if value is None else _tidy(str(value)).removesuffix(" 00:00:00")


def _tidy(text: str) -> str:
    """Text with single plain spaces, and none of the invisible marks that pasting brings."""
    text = unicodedata.normalize("NFC", text)  # a Mac may store an accent apart from its letter
    return " ".join(re.sub(r"[\u200b\u200e\u200f\u2060\ufeff\x1a]", "", text).split())
