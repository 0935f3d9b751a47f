"""Calculating a workbook of our own making, whose formulas the engine is known to get right."""

from typing import Any

import formualizer

from powerprior_udfs.cells import Cell, ErrorValue
from powerprior_workbooks.engine.bridge import Bridge, cell_from_engine, settings, to_engine
from powerprior_workbooks.engine.spelling import as_value
from powerprior_workbooks.formula.addresses import Area

_SPILL = "POWERPRIOR.SPILL"


def spilling(formula: str, area: Area) -> str:
    """How to write a formula whose result fills `area`.

    When the engine spills a table itself, it goes through all that depends on it for each cell.
    """
    return f'{_SPILL}("{area.sheet}","{area.address()}",{as_value(formula)})'


class CalculatedBook:
    """An .xlsx with every formula calculated afresh."""

    def __init__(self, content: bytes) -> None:
        self._book = formualizer.Workbook.from_bytes(content, config=settings())
        self._tables: dict[Area, list[list[Any]]] = {}  # found, but not yet in their cells
        self._book.register_function(_SPILL, self._keep)
        bridge = Bridge(self._book)
        self._book.evaluate_all()
        while self._tables:
            self._spill()
            self._book.evaluate_all()
        bridge.raise_fault()
        self.refusals = bridge.refusals

    def value(self, cell: Area) -> Cell:
        return cell_from_engine(self._book.get_value(cell.sheet, cell.top, cell.left))

    def _keep(self, sheet: str, address: str, result: Any) -> Any:
        area, rows = Area.parse(sheet, address), result if isinstance(result, list) else [[result]]
        if len(rows) > len(area.rows) or len(rows[0]) > len(area.columns):
            rows = [[to_engine(ErrorValue.SPILL)]]
        self._tables[area] = rows
        return rows[0][0]

    def _spill(self) -> None:
        while self._tables:
            area, rows = self._tables.popitem()
            padded = rows + [[]] * (len(area.rows) - len(rows))
            first, *rest = (row + [None] * (len(area.columns) - len(row)) for row in padded)
            self._book.set_values_batch(area.sheet, area.top, area.left + 1, [first[1:]])
            self._book.set_values_batch(area.sheet, area.top + 1, area.left, rest)
