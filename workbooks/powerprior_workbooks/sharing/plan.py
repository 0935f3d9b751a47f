"""Deciding what to freeze, and at which values."""

from collections import ChainMap
from collections.abc import Mapping
from dataclasses import dataclass

from powerprior_udfs.cells import Cell
from powerprior_workbooks.engine.calculator import NO_SHEET
from powerprior_workbooks.formula.addresses import Area, Place
from powerprior_workbooks.sharing.dependencies import Dependencies
from powerprior_workbooks.sharing.errors import CannotShare, OutOfDate
from powerprior_workbooks.sharing.guards import Guards
from powerprior_workbooks.sharing.recalculation import Recalculated, Recalculation, Standing
from powerprior_workbooks.sharing.repeating import ROAMING, VOLATILE
from powerprior_workbooks.sharing.resolving import Resolver
from powerprior_workbooks.xlsx.saved_book import DefinedName, SavedBook, SavedFormula

_RECALCULATE = (
    "Open the workbook with the add-in installed, recalculate it (Ctrl+Alt+F9 in Excel, "
    "Ctrl+Shift+F9 in LibreOffice), save it and share it again."
)
_MOST_PASSES = 10
# Given #N/A, these would go on to a wrong answer in place of handing the error on.
_IGNORE_ERRORS = frozenset(
    {
        *("IFERROR", "IFNA", "ISERROR", "ISERR", "ISNA", "ISNUMBER", "ISTEXT", "ISNONTEXT"),
        *("ISLOGICAL", "TYPE", "ERROR.TYPE", "COUNT", "COUNTBLANK", "COUNTIF", "COUNTIFS", "SUMIF"),
        *("SUMIFS", "AVERAGEIF", "AVERAGEIFS", "MINIFS", "MAXIFS", "AGGREGATE", "SUBTOTAL"),
        *("MATCH", "XMATCH", "LOOKUP", "VLOOKUP", "HLOOKUP", "XLOOKUP", "FREQUENCY", "RANK"),
        *("RANK.EQ", "RANK.AVG", "DCOUNT", "DSUM", "DAVERAGE", "DMIN", "DMAX", "SORT", "SORTBY"),
        *("UNIQUE", "TOCOL", "TOROW"),
    }
)


@dataclass(frozen=True)
class FreezingPlan:
    book: SavedBook
    resolver: Resolver
    frozen: dict[SavedFormula, Recalculated]
    renewed: dict[SavedFormula, Recalculated]  # those that stay, with new stored values
    names: dict[DefinedName, Recalculated]  # those that hold a call
    guards: Guards
    guard_of: dict[SavedFormula | DefinedName, Area]
    live_calls: dict[SavedFormula, frozenset[str]]  # with the functions that each calls
    not_live: dict[SavedFormula, str]  # in a live copy, why each frozen one is


def make_plan(book: SavedBook, *, as_saved: bool, with_lambdas: bool = False) -> FreezingPlan:
    names = {name: _as_formula(name, at) for at, name in enumerate(book.names.values())}
    extents = {each: each.area for sheet in book.sheets.values() for each in sheet.formulas}
    # A table that was never calculated covers more cells than the file says, so look again.
    for _ in range(_MOST_PASSES):
        graph = Dependencies(book, extents | {each: each.area for each in names.values()})
        chosen = _choose(graph)
        fed = graph.dependents(chosen)
        live = [formula for formula in extents if formula in fed and formula not in chosen]
        results = _recalculate(graph, [*chosen], live, as_saved)
        found = extents | {each: results[each].area for each in extents if each in results}
        if found == extents:
            break
        extents = found
    else:
        raise CannotShare(f"The sizes of its tables depend on one another. {_RECALCULATE}")

    _refuse_doubts({formula: results[formula] for formula in extents if formula in chosen})
    if book.awaits_calculation and not as_saved:
        _refuse_unchecked(graph, results)
    values = _values(book, results)
    not_live, staying = dict[SavedFormula, str](), set[SavedFormula]()
    if with_lambdas:
        from powerprior_workbooks.sharing.live import obstacles  # it loads a second engine

        not_live = obstacles(graph, chosen, results, values)
        staying = chosen.keys() - not_live.keys()
    chosen = {formula: None for formula in chosen if formula not in staying}
    frozen = {formula: results[formula] for formula in extents if formula in chosen}
    renewed = {
        formula: result
        for formula, result in results.items()
        if formula not in chosen
        and (result.supersedes or result.standing is Standing.STALE or formula in staying)
    }
    guards = Guards(graph, values, book.unused_name("Frozen inputs"))
    fed = graph.dependents(chosen) - chosen.keys()
    heedless = [x for x in extents if x in fed and graph.resolved[x].functions & _IGNORE_ERRORS]
    guard_of = guards.assign(chosen, heedless)
    name_of = {formula: name for name, formula in names.items() if formula in chosen}
    return FreezingPlan(
        book,
        graph.resolver,
        frozen,
        renewed,
        {name: results[formula] for formula, name in name_of.items()},
        guards,
        {name_of.get(formula, formula): guard for formula, guard in guard_of.items()},
        {each: graph.resolved[each].functions for each in extents if each in staying},
        not_live,
    )


def _as_formula(name: DefinedName, number: int) -> SavedFormula:
    return SavedFormula(Area.at(NO_SHEET, number + 1, 1), name.text, "name", scope=name.sheet)


def _choose(graph: Dependencies) -> dict[SavedFormula, None]:
    """The calls; what-if tables over them, which would repeat one value; and volatile inputs."""
    resolved = graph.resolved
    calls = [formula for formula in resolved if resolved[formula].has_call]
    fed = graph.dependents(calls)
    calls += [formula for formula in resolved if formula.kind == "dataTable" and formula in fed]
    inputs = [each for each in graph.in_order(calls) if isinstance(each, SavedFormula)]
    if any(resolved[formula].functions & ROAMING for formula in inputs):
        inputs = [*resolved]
    volatile = (each for each in inputs if resolved[each].functions & VOLATILE)
    return dict.fromkeys([*calls, *(x for x in volatile if not graph.book.lacks_value(x))])


def _recalculate(
    graph: Dependencies, chosen: list[SavedFormula], live: list[SavedFormula], as_saved: bool
) -> dict[SavedFormula, Recalculated]:
    if not chosen:
        return {}
    recalculation = Recalculation(graph, as_saved=as_saved)
    recalculation.include(chosen)
    superseded = any(result.supersedes for result in recalculation.results.values())
    if superseded or any(map(graph.book.lacks_value, live)):
        recalculation.include(live)
    return recalculation.results


def _refuse_doubts(frozen: dict[SavedFormula, Recalculated]) -> None:
    for formula, result in frozen.items():
        if result.standing is Standing.STALE:
            raise OutOfDate(f"{result.reason}. {_RECALCULATE}")
        if result.standing is Standing.UNKNOWN:
            raise CannotShare(
                f"{formula.area} has no saved result, and cannot be calculated here: "
                f"{result.reason}. {_RECALCULATE}"
            )


def _refuse_unchecked(graph: Dependencies, results: dict[SavedFormula, Recalculated]) -> None:
    for formula, result in results.items():
        is_volatile = graph.resolved[formula].functions & VOLATILE
        if result.standing is Standing.UNCHECKED and not is_volatile:
            raise OutOfDate(
                f"It was saved without being recalculated, and {formula.area} cannot be checked "
                "here. Set calculation to automatic, save the workbook and share it again."
            )


def _values(
    book: SavedBook, results: dict[SavedFormula, Recalculated]
) -> dict[str, Mapping[Place, Cell]]:
    """What each cell of the copy will hold, or None where that is not known."""
    values: dict[str, Mapping[Place, Cell]] = {}
    for name, sheet in book.sheets.items():
        changes: dict[Place, Cell] = {}
        for formula in sheet.formulas:
            result = results.get(formula)
            if result or book.lacks_value(formula):
                changes |= dict.fromkeys(formula.area.places()) | (result.cells if result else {})
        values[name] = ChainMap(changes, sheet.values)  # type: ignore[arg-type]  # only read
    return values
