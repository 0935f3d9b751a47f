"""Reading numbers, words and ranges from cells. Nothing is rescaled or filled in by guessing."""

import datetime
import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain, repeat
from numbers import Number
from typing import Any

from powerprior.numerics.domains import check_length
from powerprior_udfs.cells import ERRORS_BY_TEXT, Cell, CellError, ErrorValue, Rows, Value

NumberReader = Callable[[Value, str], float]

MAX_RANGE_CELLS = 200_000

_NUMBER = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)\s*(%?)", re.ASCII | re.IGNORECASE)
_SEQUENCES = list, tuple
# Sheets show 15 digits, so a number this near a whole one looks whole and was meant to be.
_ROUNDING = 1e-15


def wrong_kind(reason: str) -> CellError:
    return CellError(ErrorValue.VALUE, reason)


def tidy(given: Any, name: str) -> Value:
    """One cell, or rows of cells. A flat list is a column, and an error is handed on."""
    if type(given) is float or given is None:
        return given
    if hasattr(given, "tolist"):
        given = given.tolist()
    if not isinstance(given, _SEQUENCES):
        return _tidy_cell(given, name)
    rows = given if all(map(isinstance, given, repeat(_SEQUENCES))) else [[x] for x in given]
    if len(set(map(len, rows))) > 1:
        raise wrong_kind(f"The rows of {name} differ in length. Give a rectangular range.")
    size = len(rows) and len(rows) * len(rows[0])
    check_length(f"cells in {name}", size, MAX_RANGE_CELLS)
    if size <= 1:
        return _tidy_cell(rows[0][0], name) if size else None
    return [[x if type(x) is float else _tidy_cell(x, name) for x in row] for row in rows]


def _tidy_cell(cell: Any, name: str) -> Cell:
    if isinstance(cell, str):
        text = cell.strip()
        if text not in ERRORS_BY_TEXT:
            return text or None
        cell = ERRORS_BY_TEXT[text]
    if isinstance(cell, ErrorValue):
        raise CellError(cell, f"{name} holds the error {cell}. Fix the cell that it comes from.")
    if cell is None or isinstance(cell, bool | datetime.date):
        return cell
    if isinstance(cell, int):
        return float(cell) if abs(cell) < 1e308 else math.inf
    if isinstance(cell, Number) and not isinstance(cell, complex):
        return float(cell)  # type: ignore[arg-type]
    raise wrong_kind(f"{name} is of a kind ({type(cell).__name__}) that no formula here takes.")


def is_blank(value: Value) -> bool:
    if isinstance(value, list):
        return all(cell is None for cell in chain.from_iterable(value))
    return value is None


def shown(value: Value) -> str:
    """A value as a message names it."""
    match value:
        case None:
            return "blank"
        case bool():
            return str(value).upper()
        case str():
            return f'the text "{value[:30]}"'
        case datetime.date():
            return "a date"
        case list():
            return f"a range of {len(value)} by {len(value[0])} cells"
        case float():
            return f"the number {value:.15g}"
    return str(value)


def number(value: Value, name: str) -> float:
    if isinstance(value, str) and len(value) < 100 and (match := _NUMBER.fullmatch(value)):
        value = float(match[1]) / (100 if match[2] else 1)
    if type(value) is not float:
        fix = " (a sheet may turn 7/10 into a date)" if isinstance(value, datetime.date) else ""
        raise wrong_kind(f"{name} is {shown(value)}. Enter one number{fix}.")
    if not math.isfinite(value):
        raise CellError(ErrorValue.NUM, f"{name} is not a finite number.")
    return value


def count(value: Value, name: str) -> float:
    """A number that may have to be whole, such as 0.07 x 100, without its rounding error."""
    read = number(value, name)
    whole = read if read.is_integer() else float(round(read))
    return whole if abs(read - whole) <= _ROUNDING * abs(read) else read


def fraction(value: Value, name: str) -> float:
    """A number that must be from 0 to 1, such as ten steps of 0.1, without its rounding error."""
    read = number(value, name)
    nearest = min(max(read, 0.0), 1.0)
    return nearest if abs(read - nearest) <= _ROUNDING else read


def word(value: Value, name: str) -> str:
    """A keyword, whatever its letter case and whether its parts are joined by space or _."""
    if not isinstance(value, str):
        raise wrong_kind(f"{name} is {shown(value)}. Enter a word, in quotes if in the formula.")
    return "_".join(value.lower().replace("-", " ").split())


@dataclass(frozen=True)
class Range:
    """Numbers in a range, where a blank keeps its place so that results stay aligned."""

    rows: list[list[float | None]]

    @property
    def cells(self) -> list[float | None]:
        return list(chain.from_iterable(self.rows))

    @property
    def numbers(self) -> list[float]:
        return [cell for row in self.rows for cell in row if cell is not None]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])

    def filled(self, results: Iterable[Cell]) -> Value:
        """One result in the place of each number."""
        each = iter(results)
        rows: Rows = [[None if cell is None else next(each) for cell in row] for row in self.rows]
        return rows[0][0] if self.shape == (1, 1) else rows


def numbers(value: Value, name: str, read: NumberReader = number) -> Range:
    if not isinstance(value, list):
        return Range([[read(value, name)]])
    within = f"A cell in {name}"
    return Range([[None if cell is None else read(cell, within) for cell in row] for row in value])


def line(value: Value, name: str, read: NumberReader = number) -> Range:
    """One number, a row or a column."""
    found = numbers(value, name, read)
    if min(found.shape) > 1:
        raise wrong_kind(f"{name} is {shown(value)}. Give one row or one column.")
    return found
