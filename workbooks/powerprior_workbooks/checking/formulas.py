"""Which formulas and fixed numbers of a returned workbook were overwritten."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial

from powerprior_udfs.cells import Cell
from powerprior_workbooks.checking.returned import ReturnedBook, shown
from powerprior_workbooks.formula.addresses import Area
from powerprior_workbooks.formula.tokens import Token, tokens
from powerprior_workbooks.layout import fingerprints
from powerprior_workbooks.xlsx.packages import UnreadableFile
from powerprior_workbooks.xlsx.saved_book import SavedFormula

_ODS_DECIMALS = 20  # an .ods file keeps no more, which cuts digits from numbers below the next
_TINY = 1e-7


@dataclass
class _Moves:
    """Where a sheet's rows and columns are now: None if deleted, and absent if not recorded."""

    name: str
    lines: dict[str, dict[int, int | None]] = field(
        default_factory=lambda: {"rows": {}, "columns": {}}
    )

    def of(self, area: Area) -> Area | None:
        rows, columns = self.lines["rows"], self.lines["columns"]
        top, bottom = (rows.get(each, each) for each in (area.top, area.bottom))
        left, right = (columns.get(each, each) for each in (area.left, area.right))
        return (
            Area(self.name, top, left, bottom, right) if top and left and bottom and right else None
        )

    def undone(self, name: str) -> "_Moves":
        return _Moves(
            name,
            {kind: {now: was for was, now in x.items() if now} for kind, x in self.lines.items()},
        )


def overwritten(book: ReturnedBook) -> tuple[int, list[str]]:
    """How many cells were checked, and a line for each that is not as it was made."""
    formulas = {
        (name, x.area.corner): x for name, sheet in book.sheets.items() for x in sheet.formulas
    }
    record, moves = _record(book)
    back = {each.name: each.undone(name) for name, each in moves.items()}
    as_made = {name: cache(partial(_as_made, sheet=name, back=back)) for name in book.sheets}
    problems = dict[str, None]()
    for made, fingerprint in record:
        name, cell = moves[made.sheet].name, moves[made.sheet].of(made)
        if name not in book.sheets:
            problems[f"The sheet {made.sheet} was deleted or renamed."] = None
        elif cell is None:
            problems[f"{made.reference('')} was deleted, with its row or column."] = None
        else:
            content = formulas.get((name, cell.corner)) or book.sheets[name].values.get(cell.corner)
            if now := _instead(content, fingerprint, as_made[name]):
                was = "formula" if fingerprint.startswith("f") else "fixed number"
                problems[f"{cell.reference('')}: its {was} was overwritten with {now}."] = None
    return len(record), list(problems)


def _instead(
    content: SavedFormula | Cell, fingerprint: str, as_made: Callable[[Token], str]
) -> str:
    """What a cell holds, unless that is what it was made with."""
    if isinstance(content, SavedFormula):
        is_same = fingerprints.of_formula(map(as_made, tokens(content.own_text))) == fingerprint
        return "" if is_same else f"={content.own_text}"
    if isinstance(content, float) and fingerprint.startswith("n"):
        was_cut = 0 < abs(content) < _TINY and content == round(content, _ODS_DECIMALS)
        if was_cut or fingerprints.of_number(content) == fingerprint:
            return ""
    return shown(content)


def _as_made(token: Token, sheet: str, back: dict[str, _Moves]) -> str:
    if token.kind != "range" or (moves := back.get(token.qualifier or sheet)) is None:
        return token.text
    area = moves.of(Area.parse(moves.name, token.body))
    return token.text if area is None else area.reference("") if token.qualifier else area.address()


def _record(book: ReturnedBook) -> tuple[list[tuple[Area, str]], dict[str, _Moves]]:
    reason = f"has lost its hidden {fingerprints.SHEET} sheet, so it cannot be checked."
    if fingerprints.SHEET not in book.sheets:
        raise UnreadableFile(book.path, reason)
    hidden = book.sheets[fingerprints.SHEET]
    cells = {**hidden.values, **{each.area.corner: each.text for each in hidden.formulas}}
    record, moves = list[tuple[Area, str]](), dict[str, _Moves]()
    for number in sorted({number for number, _ in cells}):
        found = (cells.get((number, column)) for column in range(1, 9))
        row = [int(x) if isinstance(x, float) and x.is_integer() else x for x in found]
        match row[:4]:
            case str(sheet), int(top), int(left), str(run) if min(top, left) >= 0:
                record += fingerprints.recorded(sheet, top, left, run)
                moves.setdefault(sheet, _Moves(sheet))
            case parts if any(parts):
                raise UnreadableFile(book.path, reason)
        match row[4:]:
            case str(sheet), str("rows" | "columns" as kind), int(first), str(anchors):
                each = moves.setdefault(sheet, _Moves(sheet))
                for line, now in enumerate(_anchored(anchors), start=first):
                    each.lines[kind][line] = now.corner[kind == "columns"] if now else None
                    each.name = now.sheet if now else each.name
    if not record:
        raise UnreadableFile(book.path, reason)
    return record, moves


def _anchored(formula: str) -> Iterator[Area | None]:
    """The cell that each argument refers to now."""
    cell = None
    for token in tokens(formula):
        if token.kind == "range" and token.qualifier:
            cell = Area.parse(token.qualifier, token.body)
        elif token.text in (",", ")"):
            yield cell
            cell = None
