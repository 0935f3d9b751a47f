"""The `PP_` calls that an addin edition makes when all of it is recalculated."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

from powerprior_udfs import FUNCTIONS
from powerprior_workbooks.engine import bridge
from powerprior_workbooks.sharing.dependencies import Dependencies
from powerprior_workbooks.sharing.recalculation import Recalculation, Standing
from powerprior_workbooks.xlsx.packages import open_package
from powerprior_workbooks.xlsx.saved_book import SavedBook


def calls_made(path: Path) -> list[Callable[[], Any]]:
    """Each with its arguments. As in Excel, every formula is calculated once, and IF is lazy."""
    book, calls = SavedBook(open_package(path)), []
    graph = Dependencies(book, {x: x.area for each in book.sheets.values() for x in each.formulas})
    callers = [formula for formula, resolved in graph.resolved.items() if resolved.has_call]

    def recorded(function: Any, *given: Any) -> Any:
        calls.append(partial(function.in_cell, *given))
        return function(*given)

    recorders = {name: partial(recorded, each) for name, each in FUNCTIONS.items()}
    with (
        mock.patch.dict(FUNCTIONS, recorders),
        mock.patch.object(bridge, "_remembering", lambda x: x),
    ):
        recalculation = Recalculation(graph, as_saved=False)
        recalculation.include(callers)
    for formula in callers:
        if recalculation.results[formula].standing is Standing.UNCHECKED:
            raise AssertionError(f"The calls in {formula.area} were not counted.")
    return calls
