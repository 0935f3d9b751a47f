"""Choosing the calls that can stay live: those whose LAMBDAs are seen to give the same result."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from powerprior_udfs import FUNCTIONS
from powerprior_udfs.cells import Cell, ErrorValue, Rows
from powerprior_workbooks.engine.lambda_trial import LambdaTrial
from powerprior_workbooks.formula.addresses import Place
from powerprior_workbooks.lambdas import ACCURACY, OFFERED, needed_by
from powerprior_workbooks.sharing.dependencies import Dependencies
from powerprior_workbooks.sharing.recalculation import Recalculated, Standing
from powerprior_workbooks.sharing.repeating import ROAMING, VOLATILE
from powerprior_workbooks.xlsx.saved_book import SavedFormula

_LARGEST_RANGE = 20_000  # a LAMBDA visits every cell, so a whole column would stall it
# The guard of a frozen result takes a change of 1e-9 in its inputs for an edit.
_UNNOTICED = 1e-11


def staying_live(
    graph: Dependencies,
    chosen: Collection[SavedFormula],
    results: Mapping[SavedFormula, Recalculated],
    values: Mapping[str, Mapping[Place, Cell]],
) -> set[SavedFormula]:
    """Of the formulas that were chosen for freezing, those that need not be."""
    named = {each.text for each in chosen if each.kind == "name"}
    # Formulas that call the same functions are too heavy together, so no table is half frozen.
    alike = defaultdict[frozenset[str], list[SavedFormula]](list)
    for each in chosen:
        if _could_stay(graph, each, named) and results[each].standing is not Standing.UNKNOWN:
            alike[frozenset(graph.resolved[each].functions & FUNCTIONS.keys())].append(each)

    def tried(functions: frozenset[str]) -> dict[SavedFormula, float]:
        trial = LambdaTrial({each.name: each.typed for each in needed_by(functions)}, values)
        formulas = alike[functions]
        as_arrays = (graph.resolver.resolve(replace(x, kind="array")).pieces for x in formulas)
        found = zip(formulas, trial.calculate(as_arrays) or (), strict=False)
        return {each: _error(each, rows, results[each]) for each, rows in found}

    with ThreadPoolExecutor(2) as pool:
        errors = {x: error for group in pool.map(tried, alike) for x, error in group.items()}
    live = {each for each in errors if errors[each] <= ACCURACY}
    upstream = set(graph.in_order(each for each in chosen if each not in live))
    return {each for each in live if each not in upstream or errors[each] <= _UNNOTICED}


def _could_stay(graph: Dependencies, formula: SavedFormula, named_calls: Collection[str]) -> bool:
    resolved = graph.resolved[formula]
    if formula.kind in ("name", "dataTable") or not resolved.has_call or resolved.obstacle:
        return False
    # It is stored as an array formula, which must read the cells that it reads now.
    as_array = graph.resolver.resolve(replace(formula, kind="array"))
    return (
        as_array.areas == resolved.areas
        and (resolved.functions & FUNCTIONS.keys()).issubset(OFFERED)
        and resolved.functions.isdisjoint(VOLATILE | ROAMING)
        and all(name.text not in named_calls for name in resolved.names)
        and all(area.size <= _LARGEST_RANGE for area in resolved.areas)
    )


def _error(formula: SavedFormula, rows: Rows, result: Recalculated) -> float:
    """How far the LAMBDAs are from the result, relative to it; infinite if they refuse."""
    area, height, width = result.area, len(rows), len(rows[0])
    if formula.kind == "dynamic" and (height, width) != (len(area.rows), len(area.columns)):
        return math.inf

    def at(row: int, column: int) -> Cell:
        row, column = (row - area.top) * (height > 1), (column - area.left) * (width > 1)
        return rows[row][column] if row < height and column < width else ErrorValue.NA

    return max(_distance(at(*place), value) for place, value in result.cells.items())


def _distance(found: Cell, expected: Cell) -> float:
    if isinstance(found, float) and isinstance(expected, float):
        return abs(found - expected) / max(abs(expected), 1e-3)
    return 0 if found == expected else math.inf
