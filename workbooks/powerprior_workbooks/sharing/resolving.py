"""What a formula reads and calls, once its names, tables and spill references are followed."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from powerprior_udfs import FUNCTIONS
from powerprior_workbooks.engine.brackets import Brackets, NeedsOffice, Piece, areas_in, nested
from powerprior_workbooks.formula.addresses import Area, Place
from powerprior_workbooks.formula.stored_calls import normalise
from powerprior_workbooks.formula.tokens import Token, tokens
from powerprior_workbooks.sharing.intersection import intersected
from powerprior_workbooks.xlsx.saved_book import DefinedName, SavedBook, SavedFormula, SavedTable

# The extent of each dynamic array, by its sheet and first cell.
Spills = Mapping[tuple[str, Place], Area]

_MOST_TOKENS = 100_000  # names within names can multiply without end


@dataclass(slots=True)
class Resolved:
    """A formula in which every reference is an `Area`."""

    pieces: list[Piece] = field(default_factory=list)
    areas: list[Area] = field(default_factory=list)
    functions: frozenset[str] = frozenset()
    names: frozenset[DefinedName] = frozenset()
    obstacle: str = ""  # what only a spreadsheet program could follow

    @property
    def has_call(self) -> bool:
        return not self.functions.isdisjoint(FUNCTIONS)

    @property
    def is_one_call(self) -> bool:
        """Whether the formula is a `PP_` call with nothing round it."""
        first, *rest = nested(self.pieces)
        return isinstance(first, Brackets) and first.function in FUNCTIONS and not rest


@dataclass(frozen=True)
class Resolver:
    book: SavedBook
    spills: Spills

    def resolve(self, formula: SavedFormula) -> Resolved:
        resolved = Resolved()
        self._follow(formula.text, formula.offset, formula, (), resolved)
        builds_range = Token(":") in resolved.pieces
        has_range = builds_range or any(area.size > 1 for area in resolved.areas)
        if has_range and formula.kind in ("plain", "shared") and not resolved.obstacle:
            try:
                resolved.pieces = intersected(resolved.pieces, formula.area)
                resolved.areas = [*areas_in(resolved.pieces)]
            except NeedsOffice as obstacle:
                resolved.obstacle = str(obstacle)
        if builds_range:  # as in A1:INDEX(...), which reads the cells between
            resolved.areas += _spans(resolved.areas)
        return resolved

    def in_sheet(self, text: str, sheet: str) -> Resolved:
        """For a formula that belongs to no one cell, such as a rule's or a chart's."""
        return self.resolve(SavedFormula(Area.at(sheet, 1, 1), text, "array"))

    def name(self, token: Token, sheet: str) -> DefinedName | None:
        if token.qualifier.startswith("[") and token.qualifier != "[0]":
            return None
        scope = next(iter(self._sheets(token, sheet)), None)
        key = token.body.casefold()
        return self.book.names.get((key, scope)) or self.book.names.get((key, None))

    def anchor(self, token: Token, sheet: str) -> tuple[str, Place] | None:
        """The cell whose array a spill reference means."""
        if token.kind == "name" and (name := self.name(token, sheet)) and name.text:
            token = tokens(name.text)[0]
        sheets = self._sheets(token, sheet) if token.kind == "range" else []
        return (sheets[0], Area.parse(sheets[0], token.body).corner) if sheets else None

    def _follow(
        self,
        text: str,
        offset: Place,
        formula: SavedFormula,
        within: tuple[DefinedName, ...],
        out: Resolved,
    ) -> None:
        cell = formula.area
        if formula.kind == "name":
            cell = Area.at(formula.scope or self.book.first_sheet, 1, 1)
        for written in tokens(normalise(text)):
            token = written.shifted(offset)
            name = self.name(token, cell.sheet) if token.kind in ("name", "function") else None
            if token.spills or token.kind in ("range", "table") or self._is_table(token):
                areas = self._areas(token, cell)
                out.areas += areas
                out.pieces += areas
                if len(areas) != 1:
                    out.obstacle = f"the reference {token.text}"
                elif formula.kind == "name" and token != token.shifted((1, 1)):
                    out.obstacle = f"the relative reference {token.text}"
            elif name and name not in within and len(out.pieces) < _MOST_TOKENS:
                out.names |= {name}
                out.pieces.append(Token("(", "name"))
                # A name's relative references are stored as seen from A1.
                self._follow(
                    name.text, (cell.top - 1, cell.left - 1), formula, (*within, name), out
                )
                out.pieces.append(Token(")"))
                if token.kind == "function":
                    out.obstacle = f"the function {name.name}"
            else:
                out.pieces.append(Token("#REF!") if token.kind == "lost" else token)
                if token.kind == "function":
                    out.functions |= {token.function}
                if token.kind != "lost" and (token.qualifier or _is_unknown_name(token)):
                    out.obstacle = f"the name {token.text.removesuffix('(')}"

    def _is_table(self, token: Token) -> bool:
        return token.kind == "name" and token.body.casefold() in self.book.tables

    def _areas(self, token: Token, cell: Area) -> list[Area]:
        if token.spills:
            anchor = self.anchor(token, cell.sheet)
            return [self.spills[anchor]] if anchor and anchor in self.spills else []
        if token.kind == "range":
            return [Area.parse(sheet, token.body) for sheet in self._sheets(token, cell.sheet)]
        name, _, items = token.body.casefold().partition("[")
        around = (each for each in self.book.tables.values() if each.area.contains(cell))
        table = self.book.tables.get(name) if name else next(around, None)
        return _table_areas(table, items, cell.top) if table and not token.qualifier else []

    def _sheets(self, token: Token, own: str) -> list[str]:
        return self.book.sheets_called(token.qualifier) if token.qualifier else [own]


def _is_unknown_name(token: Token) -> bool:
    return token.kind == "name" and not re.match(r"_xlpm\.|(TRUE|FALSE)$", token.body, re.I)


def _spans(areas: list[Area]) -> Iterator[Area]:
    for sheet in {area.sheet for area in areas}:
        _, tops, lefts, bottoms, rights = zip(*(x for x in areas if x.sheet == sheet), strict=True)
        yield Area(sheet, min(tops), min(lefts), max(bottoms), max(rights))


def _table_areas(table: SavedTable, items: str, own_row: int) -> list[Area]:
    """What `Table[[#This Row],[events]]` and its kin mean; `items` follows the first bracket."""
    area = table.area
    first, last = area.top + table.header_rows, area.bottom - table.totals_rows
    bands = {
        "#all": (area.top, area.bottom),
        "#data": (first, last),
        "#headers": (area.top, area.top),
        "#totals": (area.bottom, area.bottom),
        "#this row": (own_row, own_row),
    }
    rows: list[int] = []
    columns: list[int] = []
    for inside, bare in re.findall(r"\[((?:'.|[^\[\]'])+)\]|,([^\[\],]+)\]", f"[{items}"):
        item = inside or bare
        column = re.sub(r"'(.)", r"\1", item)
        if item in bands:
            rows += bands[item]
        elif column in table.columns:
            columns.append(area.left + table.columns.index(column))
        else:
            return []
    rows, columns = rows or [first, last], columns or [area.left, area.right]
    return [Area(area.sheet, min(rows), min(columns), max(rows), max(columns))]
