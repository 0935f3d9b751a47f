"""What a saved workbook holds: its values, formulas, names and tables."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.utils.datetime import from_ISO8601, to_excel
from openpyxl.utils.escape import unescape

from powerprior_udfs.cells import ERRORS_BY_TEXT, Cell, ErrorValue
from powerprior_workbooks.formula.addresses import LAST_ROW, Area, Place
from powerprior_workbooks.formula.stored_calls import LAMBDA_MARK, LIVE_MARK, is_lambda_name
from powerprior_workbooks.formula.tokens import tokens
from powerprior_workbooks.xlsx.cell_maps import CellMap
from powerprior_workbooks.xlsx.cells import number_of, numbered
from powerprior_workbooks.xlsx.markup import DamagedPart, Element, parse
from powerprior_workbooks.xlsx.packages import WORKBOOK, Package
from powerprior_workbooks.xlsx.parts import Parts, id_attribute, unused

_shared_float = lru_cache(16384)(float)  # most columns of data repeat a few numbers

FormulaKind = Literal["plain", "shared", "array", "dynamic", "dataTable", "name"]


@dataclass(frozen=True, eq=False, slots=True)
class SavedFormula:
    """A formula and the cells that it filled when the workbook was saved."""

    area: Area
    text: str
    kind: FormulaKind
    offset: Place = (0, 0)  # from the cell for which a shared formula's text was written
    scope: str | None = None  # the sheet that a defined name belongs to

    @property
    def own_text(self) -> str:
        """As it reads in its own cell."""
        if self.offset == (0, 0):
            return self.text
        return "".join(token.shifted(self.offset).text for token in tokens(self.text))


@dataclass(frozen=True)
class SavedSheet:
    name: str
    part: str | None  # a chart sheet has no cells
    values: CellMap[Cell] = field(default_factory=CellMap)
    dates: CellMap[float] = field(default_factory=CellMap)  # the numbers that are shown as dates
    formulas: list[SavedFormula] = field(default_factory=list)


@dataclass(frozen=True)
class DefinedName:
    name: str
    sheet: str | None  # None for the whole workbook
    text: str

    @classmethod
    def read(cls, defined: Element, sheets: list[str]) -> "DefinedName":
        position = defined.attributes.get("localSheetId")
        sheet = None if position is None else sheets[int(position)]
        return cls(defined["name"], sheet, defined.text)


@dataclass(frozen=True)
class SavedTable:
    part: str
    area: Area
    header_rows: int
    totals_rows: int
    columns: list[str]


class SavedBook:
    def __init__(self, package: Package) -> None:
        self._has_placeholders = package.has_placeholders
        try:
            self._read(Parts(package.parts))
        except (LookupError, ValueError, OverflowError) as error:  # such as a number that is none
            raise DamagedPart(error) from error

    def _read(self, parts: Parts) -> None:
        workbook, related = parse(parts[WORKBOOK]), parts.relationships(WORKBOOK)
        self.awaits_calculation = any(map(_is_pending, workbook.below("calcPr")))
        self.sheets: dict[str, SavedSheet] = {}
        self.tables: dict[str, SavedTable] = {}
        strings, date_styles = _shared_strings(parts), _date_styles(parts)
        for listed in workbook.required("sheets").children:
            kind, part = related.get(listed[id_attribute(listed)], ("", ""))
            sheet = SavedSheet(listed["name"], part if kind == "worksheet" else None)
            self.sheets[sheet.name] = sheet
            if sheet.part:
                parse(parts[part], _SheetReader(sheet, strings, date_styles).take_row)
                self.tables.update(_tables(parts, part, sheet.name))
        names = [DefinedName.read(each, [*self.sheets]) for each in workbook.below("definedName")]
        # A call of one of our LAMBDAs is a PP_ call like any other, not a name to be followed.
        ours = [x for x in names if x.sheet is None and is_lambda_name(x.name)]
        ours *= any(x.name.casefold() == LAMBDA_MARK for x in ours)
        self.live_cells = [x.text for x in ours if x.name.upper().startswith(LIVE_MARK)]
        self.lambdas = {x.name: x.text for x in ours if not x.name.upper().startswith(LIVE_MARK)}
        self.names = {(x.name.casefold(), x.sheet): x for x in names if x not in ours}
        self.first_sheet, *_ = self.sheets  # stands for the sheet of a formula that has none
        self._positions = {name.casefold(): at for at, name in enumerate(self.sheets)}

    def sheets_called(self, qualifier: str) -> list[str]:
        """The sheet that a formula means by `data`, or those that it means by `First:Last`."""
        ends = [self._positions.get(each, -1) for each in qualifier.casefold().split(":")]
        return [] if -1 in ends else [*self.sheets][min(ends) : max(ends) + 1]

    def unused_name(self, name: str) -> str:
        """For a new sheet: this name, or else this name with a number."""
        is_taken = name.casefold() in self._positions
        return unused(f"{name} {{}}", [*self.sheets, f"{name} 1"]) if is_taken else name

    def stored(self, formula: SavedFormula) -> dict[Place, Cell]:
        values = {} if formula.kind == "name" else self.sheets[formula.area.sheet].values
        return {place: values.get(place) for place in formula.area.places()}

    def lacks_value(self, formula: SavedFormula) -> bool:
        return any(map(self.is_missing, self.stored(formula).values()))

    def is_missing(self, stored: Cell) -> bool:
        is_zero = isinstance(stored, float) and stored == 0
        is_refusal = bool(self.lambdas) and stored in (ErrorValue.NUM, ErrorValue.VALUE)
        return (
            is_refusal or stored in (None, ErrorValue.NAME) or (is_zero and self._has_placeholders)
        )


def _is_pending(settings: Element) -> bool:
    """Whether the workbook may have been saved between a change and its recalculation."""
    off = {key for key, value in settings.attributes.items() if value in ("0", "false")}
    is_manual = settings.attributes.get("calcMode") == "manual"
    return "calcCompleted" in off or (is_manual and "calcOnSave" in off)


@dataclass
class _SheetReader:
    sheet: SavedSheet
    strings: list[str]
    date_styles: set[str]
    row: int = 0
    shared: dict[str, SavedFormula] = field(default_factory=dict)

    def take_row(self, row: Element) -> None:
        self.row = number_of(row, self.row)
        for column, cell in numbered(row.children):
            place = (self.row, column)
            for child in cell.children:
                name = child.name
                if name == "f":
                    self.sheet.formulas.append(self._formula(place, cell, child))
                elif name in ("v", "is") and (value := self._value(cell, child)) is not None:
                    self.sheet.values[place] = value
                    if isinstance(value, float) and cell.attributes.get("s") in self.date_styles:
                        self.sheet.dates[place] = value

    def _value(self, cell: Element, stored: Element) -> Cell:
        kind, text = cell.attributes.get("t", "n"), stored.text
        if kind == "inlineStr":
            return _text(stored)
        if kind == "str":
            return str(unescape(text))
        if not text:
            return None
        if kind == "n":
            return _shared_float(text)
        if kind == "d":
            moment: datetime.date = from_ISO8601(text)
            return float(to_excel(moment))
        if kind == "s":
            return self.strings[int(text)]
        return text in ("1", "true") if kind == "b" else ERRORS_BY_TEXT.get(text)

    def _formula(self, place: Place, cell: Element, stored: Element) -> SavedFormula:
        kind, own = stored.attributes.get("t"), Area.at(self.sheet.name, *place)
        text = stored.text.removeprefix("=")
        if kind == "shared":
            first = self.shared.setdefault(stored["si"], SavedFormula(own, text, "shared"))
            if text:
                return SavedFormula(own, text, "shared")
            offset = (own.top - first.area.top, own.left - first.area.left)
            return SavedFormula(own, first.text, "shared", offset)
        if kind not in ("array", "dataTable"):
            return SavedFormula(own, text, "plain")
        area = Area.parse(self.sheet.name, stored.attributes.get("ref", own.address()))
        if area.size > LAST_ROW:
            raise ValueError("an array formula cannot fill so many cells")
        if kind == "array":
            return SavedFormula(area, text, "dynamic" if "cm" in cell.attributes else "array")
        # A what-if table has no text. It repeats the formulas above it and to its left.
        above = area._replace(top=area.top - 1, bottom=area.top - 1, left=area.left - 1)
        beside = area._replace(left=area.left - 1, right=area.left - 1)
        return SavedFormula(area, f"TABLE({above.address()},{beside.address()})", "dataTable")


def _text(rich: Element) -> str:
    runs = (
        run if run.name == "t" else run.child("t") for run in rich.children if run.name != "rPh"
    )
    return str(unescape("".join(run.text for run in runs if run)))


def _shared_strings(parts: Parts) -> list[str]:
    listed = [part for part in parts.related(WORKBOOK, "sharedStrings") if part in parts]
    return [_text(each) for part in listed for each in parse(parts[part]).children]


def _date_styles(parts: Parts) -> set[str]:
    dates: set[str] = set()
    for part in parts.related(WORKBOOK, "styles"):
        styles = parse(parts[part])
        formats = {str(key): code for key, code in BUILTIN_FORMATS.items()} | {
            each["numFmtId"]: each["formatCode"]
            for listed in styles.below("numFmts")
            for each in listed.children
        }
        for listed in styles.below("cellXfs"):
            codes = (formats.get(each.attributes.get("numFmtId", "")) for each in listed.children)
            dates.update(str(at) for at, code in enumerate(codes) if is_date_format(code))
    return dates


def _tables(parts: Parts, sheet_part: str, sheet: str) -> Iterator[tuple[str, SavedTable]]:
    for part in parts.related(sheet_part, "table"):
        table = parse(parts[part])
        stated = table.attributes
        yield (
            stated["displayName"].casefold(),
            SavedTable(
                part,
                Area.parse(sheet, stated["ref"]),
                int(stated.get("headerRowCount", 1)),
                int(stated.get("totalsRowCount", 0)),
                [unescape(x["name"]).casefold() for x in table.below("tableColumn")],
            ),
        )
