"""Guards: hidden cells that turn a frozen value into #N/A once one of its inputs has changed.

A check compares one input with its recorded value. A formula's guard gathers the checks on the
cells that it read, so the copy has the original's chain of dependence and gains no circle.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from powerprior_udfs.cells import Cell, ErrorValue
from powerprior_workbooks.formula.addresses import LAST_ROW, Area, Place, merged, quoted
from powerprior_workbooks.formula.tokens import LONGEST_FORMULA, Token, tokens
from powerprior_workbooks.sharing.dependencies import Dependencies
from powerprior_workbooks.sharing.errors import CannotShare
from powerprior_workbooks.sharing.repeating import ROAMING
from powerprior_workbooks.xlsx.cells import literal
from powerprior_workbooks.xlsx.saved_book import DefinedName, SavedFormula

MOST_INPUTS = 500_000
FIRST_ROW, CHECK_COLUMN, GUARD_COLUMN = 4, 3, 4  # in the hidden sheet

_MOST_ARGUMENTS = 250  # of one function


class InputCheck(NamedTuple):
    label: str
    recorded: Cell  # it goes in column B
    is_unchanged: str  # a formula


class Guards:
    """Each check and each guard is a cell of the hidden sheet: 0, or 1 after a change."""

    def __init__(
        self, graph: Dependencies, values: Mapping[str, Mapping[Place, Cell]], sheet: str
    ) -> None:
        """`values` are those that the copy will hold, or None where that is not known."""
        self.sheet = sheet
        self.checks: list[InputCheck] = []
        self.gatherings: dict[tuple[Area, ...], Area] = {}  # a cell for the largest of others
        self._graph, self._values = graph, values
        self._checked: dict[tuple[Area | DefinedName, str], Area] = {}
        self._watched: dict[Area, list[Area]] = {}
        self._anywhere: list[Area] | None = None

    def assign(
        self, frozen: Collection[SavedFormula], others: Collection[SavedFormula]
    ) -> dict[SavedFormula, Area]:
        """Guards for the frozen formulas, and for others that are to fail whenever those do."""
        graph, wanted = self._graph, {*frozen, *others}
        order = [*graph.in_order([*frozen, *others])]
        circular = graph.circles(order)
        suspects = {*circular, *graph.dependents(circular)}
        guards: dict[SavedFormula | Area, Area | None] = {}
        for node in order:
            cells = [guard for each in graph.needs(node) if (guard := guards.get(each))]
            if isinstance(node, SavedFormula) and node in frozen:
                circle = {node, *graph.dependents([node])} if node in suspects else set()
                cells += self._inputs_of(node, circle)
            guards[node] = self._gathered(cells)
        return {formula: guard for formula in wanted if (guard := guards[formula])}

    def _inputs_of(self, frozen: SavedFormula, circle: set[SavedFormula]) -> Iterator[Area]:
        graph, waiting, seen = self._graph, [frozen], {frozen}
        while waiting:
            resolved = graph.resolved[waiting.pop()]
            if resolved.functions & ROAMING:
                yield from self._watch_everything()
            for name in sorted(resolved.names, key=str) if not circle else ():
                yield from self._watch_name(name, resolved.areas)
            for area in resolved.areas:
                inside = graph.formulas_in(area)
                for part in _without(area, (graph.extents[x] for x in inside if x in circle)):
                    yield from self._watch(part)
                # Where a formula's cells cannot show that it has changed, its own inputs can.
                unseen = [x for x in inside if x not in seen and (x in circle or self._is_open(x))]
                seen.update(unseen)
                waiting += unseen

    def _is_open(self, formula: SavedFormula) -> bool:
        """Whether it may spill further, or has no known value."""
        may_grow = formula.kind == "dynamic" and not self._graph.resolved[formula].has_call
        return may_grow or self._values[formula.area.sheet].get(formula.area.corner) is None

    def _watch(self, area: Area) -> list[Area]:
        if area not in self._watched:
            filled = self._filled(area)
            cells = [
                self._check(Area.at(area.sheet, *place), value, _same(value))
                for place, value in filled
                if value is not None
            ]
            if area.size > 1 or not filled:
                cells.append(self._check(area, len(filled), "COUNTA({now})={was}"))
            self._watched[area] = merged(cells)
        return self._watched[area]

    def _filled(self, area: Area) -> list[tuple[Place, Cell]]:
        """The cells that have a value or a formula, down each column in turn."""
        values, owners = self._values[area.sheet], self._graph.owners[area.sheet]
        maps = self._graph.book.sheets[area.sheet].values, owners
        places = sorted({x for each in maps for x, _ in each.within(area)}, key=lambda x: x[::-1])
        found = ((place, values.get(place)) for place in places)
        return [(place, value) for place, value in found if value is not None or place in owners]

    def _watch_everything(self) -> list[Area]:
        """For OFFSET and INDIRECT: the columns in use, but for cells that might close a circle."""
        if self._anywhere is None:
            graph, cells = self._graph, []
            roaming = [x for x, resolved in graph.resolved.items() if resolved.functions & ROAMING]
            holes = [graph.extents[x] for x in {*roaming, *graph.dependents(roaming)}]
            for sheet, values in self._values.items():
                if columns := {column for (_, column), x in values.items() if x is not None}:
                    used = Area(sheet, 1, min(columns), LAST_ROW, max(columns))
                    for part in _without(used, (x for x in holes if x.sheet == sheet)):
                        cells += self._watch(part)
            self._anywhere = [each for each in [self._gathered(cells)] if each]
        return self._anywhere

    def _watch_name(self, name: DefinedName, read: list[Area]) -> Iterator[Area]:
        """A name can be given another constant, or a longer range."""
        written, meaning = tokens(name.text), name.text.replace("{", "{{").replace("}", "}}")
        if written and all(map(_is_constant, written)):
            yield self._check(name, name.text, f"AND({{now}}=({meaning}))")
        elif len(written) == 1 and _is_fixed_range(written[0]):
            areas = self._graph.resolver.in_sheet(name.text, "").areas
            if areas and all(area in read for area in areas):  # else one cell of it was read
                yield self._check(name, name.text, f"COUNTA({{now}})=COUNTA({meaning})")

    def _check(self, source: Area | DefinedName, recorded: Cell, test: str) -> Area:
        if (source, test) not in self._checked:
            if len(self.checks) == MOST_INPUTS:
                raise CannotShare(
                    f"Its PP_ formulas read more than the limit of {MOST_INPUTS:,} cells."
                )
            if isinstance(source, Area):
                label, now = str(source), source.reference()
            else:
                scope = f"{quoted(source.sheet)}!" if source.sheet else ""
                label, now = f"the name {source.name}", scope + source.name
            row = FIRST_ROW + len(self.checks)
            self.checks.append(InputCheck(label, recorded, test.format(now=now, was=f"B{row}")))
            self._checked[source, test] = Area.at(self.sheet, row, CHECK_COLUMN)
        return self._checked[source, test]

    def _gathered(self, cells: Iterable[Area]) -> Area | None:
        """One cell that is 1 if any of these is."""
        runs = tuple(merged(set(cells)))
        if len(runs) > _MOST_ARGUMENTS:
            parts = (runs[at : at + _MOST_ARGUMENTS] for at in range(0, len(runs), _MOST_ARGUMENTS))
            return self._gathered(filter(None, map(self._gathered, parts)))
        if sum(run.size for run in runs) <= 1:
            return next(iter(runs), None)
        row = FIRST_ROW + len(self.gatherings)
        return self.gatherings.setdefault(runs, Area.at(self.sheet, row, GUARD_COLUMN))


def guarded(formula: str, guard: Area | None) -> str | None:
    """The formula under its guard, unless it has none or would grow too long."""
    text = guard and f"IF({guard.reference()}=0,{formula},NA())"
    return text if text and len(text) < LONGEST_FORMULA else None


def frozen_formula(value: Cell, guard: Area | None) -> str | None:
    """Empty text needs a formula even with no guard: LibreOffice would load it as a blank."""
    text = None if value is None else guarded(literal(value), guard)
    return text or ('""' if value == "" else None)


def _is_constant(token: Token) -> bool:
    return token.kind in ("number", "string") or token.text in set("{},;+-*/%() ")


def _is_fixed_range(token: Token) -> bool:
    is_plain = token.kind == "range" and ":" in token.body and not token.spills
    return is_plain and bool(token.qualifier) and token == token.shifted((1, 1))


def _same(value: Cell) -> str:
    if isinstance(value, ErrorValue):
        return "ISERROR({now})"
    if isinstance(value, float):  # another program may round a formula's last digits differently
        return "AND(ISNUMBER({now}),ABS({now}-{was})<=ABS({was})/10^9+1E-15)"
    return "{now}={was}"


def _without(area: Area, holes: Iterable[Area]) -> Iterator[Area]:
    """The rest of the area, in blocks."""
    rows: dict[int, set[int]] = defaultdict(set)
    for hole in holes:
        for row, column in hole.places():
            if row in area.rows and column in area.columns:
                rows[column].add(row)
    for left, right in _between(area.columns, rows):
        yield area._replace(left=left, right=right)
    for column in sorted(rows):
        for top, bottom in _between(area.rows, rows[column]):
            yield Area(area.sheet, top, column, bottom, column)


def _between(span: range, gaps: Iterable[int]) -> Iterator[tuple[int, int]]:
    edges = pairwise([span.start - 1, *sorted(gaps), span.stop])
    return ((before + 1, after - 1) for before, after in edges if after - before > 1)
