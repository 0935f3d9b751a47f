"""The two sheets that a copy gains: the list of what was frozen, and a hidden record of inputs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

from powerprior.version import VERSION
from powerprior_udfs.cells import Cell
from powerprior_workbooks.formula.addresses import Area, column_letters, quoted
from powerprior_workbooks.sharing.guards import FIRST_ROW, frozen_formula
from powerprior_workbooks.sharing.plan import FreezingPlan
from powerprior_workbooks.sharing.styles import AddedStyles
from powerprior_workbooks.xlsx.cells import cell_xml
from powerprior_workbooks.xlsx.markup import element, escape
from powerprior_workbooks.xlsx.saved_book import DefinedName

FORMAT_VERSION = 2

_UNCHANGED = "The inputs are as they were when the results were frozen."
_WIDTHS = (28, 80, 34)  # of the list's columns, in digits
_LINE_HEIGHT, _TALLEST_ROW = 15, 409  # in points


@dataclass(frozen=True)
class Frozen:
    """One line of the list."""

    place: str
    formula: str
    outcome: str


class _Cell(NamedTuple):
    value: Cell
    style: int | None = None
    formula: str | None = None


@dataclass(frozen=True)
class InputRecord:
    """The hidden sheet. Its cell B1 counts the inputs that have changed; B2 names the first."""

    xml: str
    values: dict[DefinedName, Area]  # where the value of each frozen name now lies


def record(plan: FreezingPlan) -> InputRecord:
    guards = plan.guards
    last = FIRST_ROW + max(len(guards.checks), 1) - 1
    places, flags = f"A{FIRST_ROW}:A{last}", f"C{FIRST_ROW}:C{last}"
    first = f'IF(B1>0,INDEX({places},MATCH(1,{flags},0)),"")'
    rows = [
        [_Cell("Inputs changed"), _Cell(0, formula=f"SUM({flags})")],
        [_Cell("The first"), _Cell("", formula=first)],
        [*map(_Cell, ("Input", "Its value, or a range's filled cells", "Changed", "Guards"))],
    ]
    for check, gathered in zip_longest(guards.checks, guards.gatherings):
        row = [_Cell(None)] * 3
        if check:
            changed = _Cell(0, formula=f"IF(IFERROR({check.is_unchanged},FALSE),0,1)")
            row = [_Cell(check.label), _Cell(check.recorded), changed]
        if gathered:
            row.append(_Cell(0, formula=f"MAX({','.join(each.address() for each in gathered)})"))
        rows.append(row)
    rows += [[], [_Cell("Format version"), _Cell(FORMAT_VERSION)]]
    values = {}
    for name, result in plan.names.items():
        if result.cells:
            area, top, guard = result.area, len(rows) + 3, plan.guard_of.get(name)
            rows += [[], [_Cell(name.name)]]
            cells = ([result.cells[r, c] for c in area.columns] for r in area.rows)
            rows += [[_Cell(x, formula=frozen_formula(x, guard)) for x in row] for row in cells]
            values[name] = Area(guards.sheet, top, 1, len(rows), len(area.columns))
    return InputRecord(_columns([30, 36, 12]) + _data(rows), values)


def listing(frozen: list[Frozen], record_name: str, styles: AddedStyles) -> str:
    count, first = (f"{quoted(record_name)}!B{row}" for row in (1, 2))
    status = (
        f'IF({count}=0,"{_UNCHANGED}","OUT OF DATE: "&{first}&" has changed since the results '
        'were frozen. Undo the change, or ask for a new copy.")'
    )
    explanation = (
        f"The formulas below were replaced by their values (powerprior {VERSION}), so that this "
        "copy opens without the add-in.",
        "They do not follow changes. If you change one of their inputs, they become #N/A until "
        "you undo the change.",
    )
    rows = [
        [_Cell("Frozen results", styles.title)],
        *([_Cell(line)] for line in explanation),
        [_Cell(_UNCHANGED, styles.heading, status)],
        [],
        [_Cell(each, styles.heading) for each in ("Where", "Formula", "What became of it")],
        *([_Cell(x, styles.wrapped) for x in (y.place, y.formula, y.outcome)] for y in frozen),
    ]
    # Row heights are stated, because not every program fits them to the text on opening.
    lines = [1.6, *[1] * (len(rows) - len(frozen) - 1), *map(_lines, frozen)]
    heights = [min(_LINE_HEIGHT * each + 3, _TALLEST_ROW) for each in lines]
    return (
        '<sheetPr><pageSetUpPr fitToPage="1"/></sheetPr>'
        '<sheetViews><sheetView showGridLines="0" workbookViewId="0"/></sheetViews>'
        f"{_columns(_WIDTHS)}{_data(rows, heights)}"
        '<pageSetup orientation="landscape" fitToHeight="0"/>'
    )


def _lines(line: Frozen) -> int:
    texts = (line.place, line.formula, line.outcome)
    return max(math.ceil(1.15 * len(x) / width) for x, width in zip(texts, _WIDTHS, strict=True))


def _columns(widths: Sequence[int]) -> str:
    stated = (
        {"min": at, "max": at, "width": width, "customWidth": 1}
        for at, width in enumerate(widths, start=1)
    )
    return element("cols", {}, "".join(element("col", each) for each in stated))


def _data(rows: Sequence[Sequence[_Cell]], heights: Sequence[float] = ()) -> str:
    def cell(row: int, column: int, content: _Cell) -> str:
        formula = f"<f>{escape(content.formula)}</f>" if content.formula else ""
        stated: dict[str, object] = {"r": f"{column_letters(column)}{row}", "s": content.style}
        return cell_xml(stated, content.value, formula)

    def line(row: int, cells: Sequence[_Cell]) -> str:
        inner = "".join(cell(row, column, each) for column, each in enumerate(cells, start=1))
        height = {"ht": heights[row - 1], "customHeight": 1} if heights else {}
        return element("row", {"r": row, **height}, inner)

    return element("sheetData", {}, "".join(line(*each) for each in enumerate(rows, start=1)))
