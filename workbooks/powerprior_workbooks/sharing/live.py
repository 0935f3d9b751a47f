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
from powerprior_workbooks.sharing.resolving import Resolved
from powerprior_workbooks.xlsx.saved_book import SavedFormula

_LARGEST_RANGE = 20_000  # a LAMBDA visits every cell, so a whole column would stall it
# The guard of a frozen result takes a change of 1e-9 in its inputs for an edit.
_UNNOTICED = 1e-11


def obstacles(
    graph: Dependencies,
    chosen: Collection[SavedFormula],
    results: Mapping[SavedFormula, Recalculated],
    values: Mapping[str, Mapping[Place, Cell]],
) -> dict[SavedFormula, str]:
    """Of the formulas that were chosen for freezing, why each that cannot stay live cannot."""
    named = {each.text for each in chosen if each.kind == "name"}
    reasons = {x: why for x in chosen if (why := _untried(graph, x, results[x], named))}
    # Formulas that call the same functions are too heavy together, so no table is half frozen.
    alike = defaultdict[frozenset[str], list[SavedFormula]](list)
    for each in (x for x in chosen if x not in reasons):
        alike[frozenset(graph.resolved[each].functions & FUNCTIONS.keys())].append(each)

    def tried(functions: frozenset[str]) -> list[Rows] | None:
        trial = LambdaTrial({each.name: each.typed for each in needed_by(functions)}, values)
        return trial.calculate(_as_array(graph, each).pieces for each in alike[functions])

    errors: dict[SavedFormula, float] = {}
    with ThreadPoolExecutor(2) as pool:
        for formulas, found in zip(alike.values(), pool.map(tried, alike), strict=True):
            if found is None:
                reasons |= dict.fromkeys(formulas, "its LAMBDAs are too heavy")
            else:
                errors |= {
                    x: _error(x, y, results[x]) for x, y in zip(formulas, found, strict=True)
                }
    reasons |= {x: "its LAMBDAs refuse these inputs" for x in errors if errors[x] > ACCURACY}
    upstream = set(graph.in_order(reasons))
    feeding = (each for each in errors if each in upstream and errors[each] > _UNNOTICED)
    return dict.fromkeys(feeding, "a frozen formula reads it") | reasons


def _untried(
    graph: Dependencies, formula: SavedFormula, result: Recalculated, named_calls: Collection[str]
) -> str:
    """Why a formula's LAMBDAs are not even tried, if they are not."""
    resolved = graph.resolved[formula]
    if lacking := sorted((resolved.functions & FUNCTIONS.keys()).difference(OFFERED)):
        return f"{lacking[0]} has no LAMBDA"
    if formula.kind == "name" or any(name.text in named_calls for name in resolved.names):
        return "its call is in a defined name"
    if any(area.size > _LARGEST_RANGE for area in resolved.areas):
        return f"it reads a range of over {_LARGEST_RANGE:,} cells"
    if (
        formula.kind == "dataTable"
        or resolved.obstacle
        or result.standing is Standing.UNKNOWN
        or not resolved.functions.isdisjoint(VOLATILE | ROAMING)
        or not resolved.has_call
    ):
        return "it cannot be tried here"
    # It is stored as an array formula, which must read the cells that it reads now.
    return (
        "" if _as_array(graph, formula).areas == resolved.areas else "it takes one cell of a range"
    )


def _as_array(graph: Dependencies, formula: SavedFormula) -> Resolved:
    return graph.resolver.resolve(replace(formula, kind="array"))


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
