"""Calculating anyone's formula, one at a time, or saying that the engine cannot be trusted with it.

Given a whole file, the engine stops at a link to another workbook, spills arrays into their own
stored values and takes omitted arguments for 0. A received workbook may have all three.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import formualizer

from powerprior_udfs import FUNCTIONS
from powerprior_udfs.cells import Cell, Value
from powerprior_workbooks.engine.brackets import NeedsOffice, Piece
from powerprior_workbooks.engine.bridge import Bridge, from_engine, settings, to_engine
from powerprior_workbooks.engine.spelling import (
    AS_SHOWN,
    ONE_CELL,
    as_value,
    engine_text,
    sheet_name,
)
from powerprior_workbooks.formula.addresses import LAST_ROW, Area, Place

NO_SHEET = ""  # where formulas that have no cell are calculated


class Evaluation(NamedTuple):
    value: Value
    reason: str  # for an error, where the function that gave it said why


class Calculator:
    def __init__(self, sheets: Iterable[str] = ()) -> None:
        self._book = formualizer.Workbook(config=settings())
        for sheet in [*sheets, NO_SHEET]:
            self._book.add_sheet(sheet_name(sheet))
        self._blank = Area.at(NO_SHEET, LAST_ROW, 1)
        self._bridge = Bridge(self._book)
        self._known = dict.fromkeys([*FUNCTIONS, "SINGLE"], True)
        # A cell shows only the corner of a table and drops an error's reason; an argument has both.
        self._results: list[Any] = []
        self._book.register_function("POWERPRIOR.KEEP", self._results.append)
        self._given_an_array = ""
        self._book.register_function(ONE_CELL, self._one_cell)
        self._book.register_function(AS_SHOWN, _as_shown)

    def put(self, sheet: str, place: Place, value: Cell) -> None:
        self._book.set_value(sheet_name(sheet), *place, None if value is None else to_engine(value))

    def knows(self, function: str) -> bool:
        """Asked apart from the formula, where IFERROR could hide the answer."""
        if function not in self._known:
            probe = self._blank._replace(left=2, right=2)
            self._known[function] = not _is_failure(self._evaluate(f"{function}()", probe))
        return self._known[function]

    def calculate(self, pieces: Sequence[Piece], cell: Area) -> Evaluation:
        """The formula's whole result. Its cell is left for the caller to fill."""
        self._given_an_array = ""
        result = self._evaluate(engine_text(pieces, self._blank), cell)
        if self._given_an_array:
            raise NeedsOffice(f"a range where {self._given_an_array} takes one value")
        if _is_failure(result):
            raise NeedsOffice("a kind of formula that is not supported")
        reason = result.get("message") if isinstance(result, dict) else None
        return Evaluation(from_engine(result), reason or "")

    def _one_cell(self, function: str, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        if len(value) * len(value[0]) > 1:
            self._given_an_array = function
        return value[0][0]

    def _evaluate(self, text: str, cell: Area) -> Any:
        self._results.clear()
        sheet = sheet_name(cell.sheet)
        try:
            self._book.set_formula(sheet, *cell.corner, f"=POWERPRIOR.KEEP({as_value(text)})")
            outcome = self._book.evaluate_cell(sheet, *cell.corner)
        except (RuntimeError, formualizer.ExcelEvaluationError):
            outcome = {"kind": "NImpl"}
        self._bridge.raise_fault()
        return self._results[-1] if self._results else outcome


def _as_shown(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_as_shown, value))
    return float(f"{value:.15g}") if type(value) is float else value


def _is_failure(result: Any) -> bool:
    """An error of the engine's own, as against one that the formula really gives."""
    real = ("Null", "Div", "Value", "Ref", "Num", "Na")
    return isinstance(result, dict) and result.get("kind") not in real
