"""A record, inside each workbook, of the formulas and fixed numbers it was made with.

With it, any later release can tell which cells of a returned copy were overwritten. In the first
four columns of its sheet are runs of cells down a column: their sheet, first row and column (from
0) and fingerprints. In the next four are anchors: a sheet, "rows" or "columns", the first of them,
and a formula that refers to each. A spreadsheet keeps those up to date as rows are inserted.
"""

import zlib
from collections.abc import Iterable, Iterator
from functools import lru_cache

from powerprior_workbooks.formula.addresses import Area
from powerprior_workbooks.formula.tokens import tokens
from powerprior_workbooks.layout.sheets import BookLayout, CellFormula

SHEET = "Fingerprints"

_SIZE = 7  # "f" for a formula or "n" for a number, then six digits of a checksum
_LONGEST_RUN = 1000
_MOST_ANCHORS = 200  # in one formula


def of_formula(texts: Iterable[str]) -> str:
    """The same however Excel or LibreOffice has spelt the formula. Texts are of whole tokens."""
    plain = "".join(map(_plain, texts))
    return "f" + _checksum(plain.replace("TRUE()", "TRUE").replace("FALSE()", "FALSE"))


def of_number(number: float) -> str:
    return "n" + _checksum(f"{number + 0.0:.15g}")


@lru_cache(maxsize=65536)
def _plain(text: str) -> str:
    parts = []
    for token in tokens(text):
        if token.kind == "string":
            parts.append(token.text)
        elif token.kind == "number" and token.text.count(".") < min(2, len(token.text)):
            parts.append(f"{float(token.text):.12g}")
        elif token.kind == "function":  # a call may have been stored with its add-in's name
            parts.append(f"{token.function}(")
        else:
            parts += token.text.upper().replace("'", "").replace("$", "").split()
    return "".join(parts)


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode()) & 0xFFFFFF:06x}"


def record(layout: BookLayout) -> Iterator[tuple[str, int, int, str]]:
    for sheet in layout.sheets:
        runs: dict[tuple[int, int], list[str]] = {}
        run: list[str] = []
        below = None
        for row, column in sorted(sheet.contents, key=lambda place: place[::-1]):
            content = sheet.contents[row, column]
            if isinstance(content.value, CellFormula):
                fingerprint = of_formula(content.value.texts)
            elif isinstance(content.value, float | int) and content.style.locked:
                fingerprint = of_number(content.value)
            else:
                continue
            if (row, column) != below or len(run) == _LONGEST_RUN:
                run = runs[row, column] = []
            run.append(fingerprint)
            below = (row + 1, column)
        for (row, column), run in runs.items():
            yield sheet.name, row - 1, column - 1, "".join(run)


def recorded(sheet: str, row: int, column: int, run: str) -> Iterator[tuple[Area, str]]:
    """Each cell of one run, with its fingerprint."""
    for down, start in enumerate(range(0, len(run), _SIZE), start=1):
        yield Area.at(sheet, row + down, column + 1), run[start : start + _SIZE]


def anchors(layout: BookLayout) -> Iterator[tuple[str, str, int, str]]:
    """They refer to empty cells beyond each sheet's edges, which nobody has a reason to move."""
    for sheet in layout.sheets:
        bottom, right = sheet.rows + 2, len(sheet.widths) + 2
        edges = {
            "rows": [Area.at(sheet.name, row, right) for row in range(1, bottom)],
            "columns": [Area.at(sheet.name, bottom, column) for column in range(1, right)],
        }
        for kind, cells in edges.items():
            for start in range(0, len(cells), _MOST_ANCHORS):
                some = ",".join(x.reference("") for x in cells[start : start + _MOST_ANCHORS])
                yield sheet.name, kind, start + 1, f"COUNT({some})"
