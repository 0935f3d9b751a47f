"""Blocks of cells, and their addresses. Rows and columns count from 1."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

LAST_ROW = 1_048_576
LAST_COLUMN = 16_384

Place = tuple[int, int]  # row and column


class Area(NamedTuple):
    """A block of cells on the sheet of this name."""

    sheet: str
    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def at(cls, sheet: str, row: int, column: int, height: int = 1, width: int = 1) -> "Area":
        return cls(sheet, row, column, row + height - 1, column + width - 1)

    @classmethod
    @lru_cache(maxsize=4096)
    def parse(cls, sheet: str, address: str) -> "Area":
        rows = [int(each) for each in re.findall(r"\d+", address)] or [1, LAST_ROW]
        letters = re.findall(r"[A-Z]+", address.upper())
        columns = [column_number(each) for each in letters] or [1, LAST_COLUMN]
        return cls(sheet, min(rows), min(columns), max(rows), max(columns))

    @property
    def corner(self) -> Place:
        return self.top, self.left

    @property
    def rows(self) -> range:
        return range(self.top, self.bottom + 1)

    @property
    def columns(self) -> range:
        return range(self.left, self.right + 1)

    @property
    def size(self) -> int:
        return (self.bottom - self.top + 1) * (self.right - self.left + 1)

    def contains(self, cell: "Area") -> bool:
        return cell.sheet == self.sheet and cell.top in self.rows and cell.left in self.columns

    def places(self) -> Iterator[Place]:
        return product(self.rows, self.columns)

    def address(self, fixed: str = "") -> str:
        """`A1:B2`, or with `fixed="$"`, `$A$1:$B$2`."""
        first = f"{fixed}{column_letters(self.left)}{fixed}{self.top}"
        last = f"{fixed}{column_letters(self.right)}{fixed}{self.bottom}"
        return first if first == last else f"{first}:{last}"

    def reference(self, fixed: str = "$") -> str:
        """The address with its sheet, for a formula: `'My data'!$A$1:$B$2`."""
        return f"{quoted(self.sheet)}!{self.address(fixed)}"

    def __str__(self) -> str:
        """For a message: `My data!A1:B2`."""
        return f"{self.sheet}!{self.address()}"


def merged(areas: Iterable[Area]) -> list[Area]:
    """The same cells in fewer areas: those that stand one above another become one."""
    joined: list[Area] = []
    for area in sorted(areas, key=lambda each: (each.sheet, each.left, each.right, each.top)):
        if joined and joined[-1]._replace(top=joined[-1].bottom + 1, bottom=area.bottom) == area:
            joined[-1] = joined[-1]._replace(bottom=area.bottom)
        else:
            joined.append(area)
    return sorted(joined)


def quoted(sheet: str) -> str:
    """A sheet's name as a formula has it. A plain word stands bare, unless it could be a cell."""
    is_plain = re.fullmatch(r"(?!(?:R?C?|TRUE|FALSE)$)[A-Z]+", sheet, re.IGNORECASE | re.ASCII)
    return sheet if is_plain else "'" + sheet.replace("'", "''") + "'"


# XlsxWriter and openpyxl have these two, but importing either would slow `powerprior --help`.
@cache
def column_number(letters: str) -> int:
    return 26 * column_number(letters[:-1]) + ord(letters[-1]) - ord("A") + 1 if letters else 0


@cache
def column_letters(number: int) -> str:
    earlier, last = divmod(number - 1, 26)
    return column_letters(earlier) + chr(ord("A") + last) if number else ""
