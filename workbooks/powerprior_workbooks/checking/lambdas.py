"""Checking a workbook that holds the LAMBDAs: their definitions, and each result that they gave."""

import zlib

from powerprior.version import VERSION
from powerprior_udfs import ErrorValue
from powerprior_workbooks.formula.addresses import Area
from powerprior_workbooks.formula.stored_calls import LAMBDA_MARK, find_calls
from powerprior_workbooks.formula.tokens import tokens
from powerprior_workbooks.lambdas import DEFINITIONS
from powerprior_workbooks.sharing.dependencies import Dependencies
from powerprior_workbooks.sharing.recalculation import Recalculation, Standing
from powerprior_workbooks.xlsx.saved_book import SavedBook, SavedFormula

# For each earlier release, the checksums of its definitions that are no longer today's.
_CHANGED_SINCE = {"0.1.0": {"PP.WEIGHTS_IN": 3393501560}}


def altered_definitions(book: SavedBook) -> list[str]:
    held = {name.upper(): text for name, text in book.lambdas.items()}
    release = held.pop(LAMBDA_MARK.upper()).strip('"')
    released = _CHANGED_SINCE.get(release, {})

    def as_released(name: str) -> int | None:
        return released.get(name) or (
            _checksum(DEFINITIONS[name].stored) if name in DEFINITIONS else None
        )

    called = {x.function for text in held.values() for x in tokens(text)} & DEFINITIONS.keys()
    altered = [x for x in sorted({*held, *called}) if _checksum(held.get(x, "")) != as_released(x)]
    if altered and release not in (VERSION, *_CHANGED_SINCE):
        return [f"Its LAMBDAs are from powerprior {release[:20]}. Upgrade to check them."]
    return [
        f"The name {name} was {'changed' if name in held else 'deleted'}, perhaps by a program "
        "that has no LAMBDAs. Renew it with `powerprior share --live`."
        for name in altered
    ]


def overwritten(book: SavedBook) -> list[str]:
    """A line for each cell of a live copy that has lost its call. Deleting its row is no fault."""
    calls = {
        (name, x.area.corner)
        for name, sheet in book.sheets.items()
        for x in sheet.formulas
        if find_calls(x.text)
    }
    listed = (x for text in book.live_cells for x in tokens(text) if x.kind == "range")
    cells = (Area.parse(x.qualifier, x.body) for x in listed if x.qualifier in book.sheets)
    return [
        f"{cell}: its PP_ formula was overwritten or cleared."
        for cell in cells
        if (cell.sheet, cell.corner) not in calls
    ]


def wrong_results(book: SavedBook) -> tuple[int, list[str]]:
    """How many formulas with a call agree with the library, and a line for each of the others."""
    graph = Dependencies(
        book, {x: x.area for sheet in book.sheets.values() for x in sheet.formulas}
    )
    calls = [formula for formula, resolved in graph.resolved.items() if resolved.has_call]
    recalculation = Recalculation(graph, as_saved=False)
    recalculation.include(calls)
    results = recalculation.results
    problems = [f"{x.reason}." for x in results.values() if x.standing is Standing.STALE]
    for formula in calls:
        if results[formula].standing in (Standing.UNCHECKED, Standing.UNKNOWN):
            problems.append(f"{formula.area} cannot be recalculated here, so it is not checked.")
        elif results[formula].standing is Standing.CALCULATED and not _was_refused(book, formula):
            problems.append(f"{formula.area} has no result to check. Calculate it, and save.")
    return sum(results[each].standing is Standing.CONFIRMED for each in calls), problems


def _was_refused(book: SavedBook, formula: SavedFormula) -> bool:
    """A refusal cannot mislead, so it is neither a problem nor counted as checked."""
    return isinstance(book.stored(formula)[formula.area.corner], ErrorValue)


def _checksum(definition: str) -> int:
    """Without what a program may change on saving: prefixes, spaces, case and number formats."""
    pieces = (x for x in tokens(definition) if x.text.strip())
    meaning = [float(x.text) if x.kind == "number" else x.typed.upper() for x in pieces]
    return zlib.crc32(repr(meaning).encode())
