"""Setting each stored value against a fresh calculation, before it is made permanent."""

import enum
import math
from collections.abc import Iterable
from dataclasses import dataclass

from powerprior_udfs.cells import Cell, ErrorValue
from powerprior_workbooks.engine.brackets import NeedsOffice
from powerprior_workbooks.engine.calculator import Calculator
from powerprior_workbooks.formula.addresses import LAST_COLUMN, LAST_ROW, Area, Place
from powerprior_workbooks.sharing.dependencies import Dependencies
from powerprior_workbooks.sharing.repeating import repeat, untrusted
from powerprior_workbooks.xlsx.cell_maps import CellMap
from powerprior_workbooks.xlsx.saved_book import SavedFormula

# Far above the rounding of either program, and far below anything a report shows.
_RELATIVE, _ABSOLUTE = 1e-6, 1e-12
_LAMBDA_ABSOLUTE = 1e-7  # a LAMBDA's error need not shrink with its result

Cells = dict[Place, Cell]


class Standing(enum.Enum):
    CONFIRMED = "as saved, and checked"
    UNCHECKED = "as saved, not checked"
    CALCULATED = "calculated for this copy"
    STALE = "out of date"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Recalculated:
    standing: Standing
    area: Area
    cells: Cells
    reason: str = ""  # why it is stale or unknown
    supersedes: bool = False  # what was stored, and all that was worked out from it, is void


class Recalculation:
    def __init__(self, dependencies: Dependencies, *, as_saved: bool) -> None:
        self.results: dict[SavedFormula, Recalculated] = {}
        self._graph, self._book, self._as_saved = dependencies, dependencies.book, as_saved
        self._calculator = Calculator(self._book.sheets)
        self._loaded = {name: CellMap[bool]() for name in self._book.sheets}
        self._gaps: dict[Area, str] = {}  # why an area's values are not all known, or ""
        self._dates: dict[Area, Area] = {}  # a date within the area
        self._renewed: set[Area] = set()  # what was stored from these no longer counts

    def include(self, formulas: Iterable[SavedFormula]) -> None:
        """Give a result to these formulas, and to all that they read."""
        for node in self._graph.in_order(formulas):
            if isinstance(node, Area):
                self._load(node)
            elif node not in self.results:
                result = self.results[node] = self._result(node)
                for place in {node.area.corner, *result.cells}:
                    self._calculator.put(node.area.sheet, place, result.cells.get(place))

    def _load(self, area: Area) -> None:
        if area in self._gaps:
            return
        sheet, owners = self._book.sheets[area.sheet], self._graph.owners[area.sheet]
        loaded = self._loaded[area.sheet]
        for place, value in sheet.values.within(area):
            if place not in loaded and place not in owners:
                loaded[place] = True
                self._calculator.put(area.sheet, place, value)
        if date := next(sheet.dates.within(area), None):
            self._dates[area] = Area.at(area.sheet, *date[0])
        self._gaps[area] = ""
        for formula in self._graph.formulas_in(area):
            result = self.results.get(formula)
            if result is None:
                self._gaps[area] = f"{formula.area} refers to itself"
            elif result.standing is Standing.UNKNOWN:
                self._gaps[area] = result.reason
            if result and result.supersedes:
                self._renewed.add(area)

    def _result(self, formula: SavedFormula) -> Recalculated:
        resolved, stored = self._graph.resolved[formula], self._book.stored(formula)
        outdated = not self._renewed.isdisjoint(resolved.areas)
        usable = not outdated and not self._book.lacks_value(formula)
        as_saved = Recalculated(Standing.UNCHECKED, formula.area, stored)
        # The version is that of the add-in that gave the results.
        if usable and (self._as_saved or "PP_VERSION" in resolved.functions):
            return as_saved
        try:
            area, fresh = self._calculate(formula)
            differing = [x for x in stored | fresh if not self._agree(stored.get(x), fresh.get(x))]
            if differing and (function := untrusted(resolved)):
                raise NeedsOffice(f"{self._label(formula)} uses the function {function}")
        except NeedsOffice as obstacle:
            if usable:
                return as_saved
            return Recalculated(
                Standing.UNKNOWN, formula.area, {}, str(obstacle), supersedes=outdated
            )
        if not differing:
            return Recalculated(Standing.CONFIRMED, area, stored)
        stale = (
            [] if outdated else [x for x in differing if not self._book.is_missing(stored.get(x))]
        )
        if not stale:
            return Recalculated(Standing.CALCULATED, area, fresh, supersedes=True)
        place = stale[0]
        reason = (
            f"{Area.at(area.sheet, *place)} was saved as "
            f"{_shown(stored[place])}, but its formula now gives {_shown(fresh.get(place))}"
        )
        return Recalculated(Standing.STALE, area, fresh, reason)

    def _calculate(self, formula: SavedFormula) -> tuple[Area, Cells]:
        resolved, area = self._graph.resolved[formula], formula.area
        label = self._label(formula)
        for read in resolved.areas:
            if gap := self._gaps.get(read, f"{label} refers to itself"):
                raise NeedsOffice(gap)
            # The engine would pass a count that turned into a date as some 46,000.
            if resolved.has_call and read in self._dates:
                raise NeedsOffice(f"{self._dates[read]} holds a date")
        try:
            rows = repeat(self._calculator, resolved, area)
        except NeedsOffice as obstacle:
            raise NeedsOffice(f"{label} uses {obstacle}") from obstacle
        height, width = len(rows), len(rows[0])
        # A script writes a table's formula in one plain cell, and the add-ins spill it on opening.
        is_unspilt = (
            formula.kind == "plain" and resolved.is_one_call and self._book.lacks_value(formula)
        )
        if formula.kind in ("dynamic", "name") or is_unspilt:
            area = area._replace(bottom=area.top + height - 1, right=area.left + width - 1)
            if self._is_blocked(area, formula):
                raise NeedsOffice(f"{label} has no room for its {height} by {width} table")
        elif formula.kind != "array" and height * width > 1 and not resolved.is_one_call:
            raise NeedsOffice(f"{label} takes one cell of a range without saying which")

        def fitted(row: int, column: int) -> Cell:
            """Over a fixed range, one row or column repeats and the rest is #N/A."""
            row, column = row if height > 1 else 0, column if width > 1 else 0
            return rows[row][column] if row < height and column < width else ErrorValue.NA

        return area, {(r, c): fitted(r - area.top, c - area.left) for r, c in area.places()}

    def _label(self, formula: SavedFormula) -> str:
        return "a defined name" if formula.kind == "name" else str(formula.area)

    def _is_blocked(self, area: Area, formula: SavedFormula) -> bool:
        if formula.kind == "name" or area == formula.area:
            return False
        values, owners = self._book.sheets[area.sheet].values, self._graph.owners[area.sheet]
        taken = set(area.places()) - set(formula.area.places())
        outside = area.bottom > LAST_ROW or area.right > LAST_COLUMN
        return outside or any(x in values or owners.get(x, formula) is not formula for x in taken)

    def _agree(self, stored: Cell, fresh: Cell) -> bool:
        if isinstance(stored, ErrorValue) and isinstance(fresh, ErrorValue):
            return stored is not ErrorValue.NAME  # programs differ over which error a fault gives
        if isinstance(stored, float | bool) and isinstance(fresh, float | bool):
            is_lambdas = self._book.lambdas and not self._book.is_missing(stored)
            floor = _LAMBDA_ABSOLUTE if is_lambdas else _ABSOLUTE if stored else 0
            return math.isclose(stored, fresh, rel_tol=_RELATIVE, abs_tol=floor)
        return stored == fresh


def _shown(value: Cell) -> str:
    if isinstance(value, float):
        return f"{value:.8g}"
    return "nothing" if value is None else f'"{value}"' if isinstance(value, str) else str(value)
