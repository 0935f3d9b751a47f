"""Writing values into a sheet's cells, leaving every other row as it was."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from powerprior_udfs.cells import Cell, ErrorValue
from powerprior_workbooks.formula.addresses import Area, Place, column_letters, column_number
from powerprior_workbooks.xlsx.markup import Edit, Element, edited, element, escape, parse

_LONGEST_STRING = 127  # in a formula, 255 units of UTF-16: a character may take two
# Files hold these two as #VALUE!, with the detail in a part of its own.
_NEWER_ERRORS = (ErrorValue.SPILL, ErrorValue.CALC)
# What XML cannot hold, and text that would be taken for the code that stands in for it.
_NEEDS_CODE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


@dataclass(frozen=True)
class NewCell:
    """What a cell is to hold."""

    value: Cell
    text: str | None = None  # of its formula
    keeps_formula: bool = False  # then `text` and `extent` are changes to the one that it has
    extent: Area | None = None
    is_result: bool = False  # of a formula, perhaps one in another cell
    as_array: bool = False  # the formula becomes an array formula over `extent`


def write_cells(sheet: bytes, contents: dict[Place, NewCell]) -> bytes:
    wanted: dict[int, dict[int, NewCell]] = defaultdict(dict)
    for (number, column), content in contents.items():
        wanted[number][column] = content
    waiting, slots, last = sorted(wanted, reverse=True), list[tuple[int, Element | None, int]](), 0

    def take_row(row: Element) -> None:
        nonlocal last
        last = number_of(row, last)
        while waiting and waiting[-1] <= last:
            number = waiting.pop()
            slots.append((number, row if number == last else None, row.start))
        row.children.clear()

    root = parse(sheet, take_row)
    data = root.required("sheetData")
    edits = []
    for number, row, place in [*slots, *((x, None, data.closing) for x in reversed(waiting))]:
        old = sheet[row.start : row.end] if row else data.prefixed(f'<row r="{number}"/>').encode()
        new = _row(old, number, wanted[number])
        edits.append(row.replace(new) if row else Edit(place, place, new))
    if contents and (dimension := root.child("dimension")):
        used = Area.parse("", dimension["ref"])
        rows, columns = zip(used.corner, (used.bottom, used.right), *contents, strict=True)
        grown = Area("", min(rows), min(columns), max(rows), max(columns))
        edits += [dimension.set_attributes({"ref": grown.address()})] if grown != used else []
    return edited(sheet, edits)


def literal(value: Cell) -> str:
    """A value as a formula writes it."""
    if isinstance(value, str):
        starts = range(0, len(value) or 1, _LONGEST_STRING)
        pieces = (value[at : at + _LONGEST_STRING].replace('"', '""') for at in starts)
        return "&".join(f'"{_NEEDS_CODE.sub(_coded, piece)}"' for piece in pieces)
    if isinstance(value, float) and abs(value) < sys.float_info.min:
        return "0"  # no spreadsheet reads a smaller number
    return str(ErrorValue.VALUE if value in _NEWER_ERRORS else value).upper().removesuffix(".0")


def cell_xml(
    attributes: dict[str, object], value: Cell, formula: str = "", *, is_result: bool = False
) -> str:
    """One cell. `formula` is its `<f>` element, if it has one."""
    kind, inner = None, ""
    if isinstance(value, str):
        text = escape(_NEEDS_CODE.sub(_coded, value))
        inline = f'<is><t xml:space="preserve">{text}</t></is>'
        kind, inner = ("str", f"<v>{text}</v>") if formula or is_result else ("inlineStr", inline)
    elif isinstance(value, ErrorValue):
        kind, inner = "e", f"<v>{ErrorValue.VALUE if value in _NEWER_ERRORS else value}</v>"
    elif isinstance(value, bool):
        kind, inner = "b", f"<v>{value:d}</v>"
    elif value is not None:
        inner = f"<v>{repr(value).removesuffix('.0')}</v>"
    return element("c", {**attributes, "t": kind}, formula + inner)


def numbered(elements: list[Element]) -> Iterator[tuple[int, Element]]:
    """Rows with their numbers, or cells with their columns. A file may leave these implied."""
    number = 0
    for each in elements:
        if each.name in ("row", "c"):
            number = number_of(each, number)
            yield number, each


def number_of(element: Element, previous: int) -> int:
    stated = element.attributes.get("r")
    if stated is None:
        return previous + 1
    return int(stated) if stated.isdigit() else column_number(stated.rstrip("0123456789"))


def _row(source: bytes, number: int, contents: dict[int, NewCell]) -> str:
    row = parse(source)
    edits, added = [], []
    for column, cell, place in _slots(row, contents):
        if cell:
            edits.append(cell.replace(row.prefixed(_cell(cell, contents[column]))))
            continue
        new = _new_cell({"r": f"{column_letters(column)}{number}"}, contents[column])
        if place == row.closing:
            added.append(new)
        else:
            edits.append(Edit(place, place, row.prefixed(new)))
    if added:
        edits += row.append("".join(added), {"spans": None})
    return edited(source, edits).decode()


def _cell(cell: Element, content: NewCell) -> str:
    attributes: dict[str, object] = {**cell.attributes, "vm": None}
    formula = cell.child("f")
    if formula is None or not content.keeps_formula:
        return _new_cell(attributes | {"cm": None}, content)
    stated: dict[str, object] = dict(formula.attributes)
    if content.text is not None and stated.get("t") == "shared":
        stated |= dict.fromkeys(["t", "si", "ref"])
    if content.as_array:
        stated["t"] = "array"
    if content.extent:
        stated["ref"] = content.extent.address()
    text = formula.text if content.text is None else content.text
    return cell_xml(attributes, content.value, element("f", stated, escape(text)))


def _new_cell(attributes: dict[str, object], content: NewCell) -> str:
    formula = element("f", {}, escape(content.text)) if content.text else ""
    return cell_xml(attributes, content.value, formula, is_result=content.is_result)


def _slots(parent: Element, wanted: Iterable[int]) -> Iterator[tuple[int, Element | None, int]]:
    """Each wanted cell of a row, in order: its element, or else the byte at which it belongs."""
    present = numbered(parent.children)
    number, child = 0, None
    for target in sorted(wanted):
        while number < target:
            number, child = next(present, (2**31, None))
        yield target, child if number == target else None, child.start if child else parent.closing


def _coded(character: re.Match[str]) -> str:
    return f"_x{ord(character[0]):04X}_"
