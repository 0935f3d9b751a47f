"""A workbook being laid out: its sheets, its checks, and what its maker is told."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from powerprior.errors import WrongKind
from powerprior_udfs.cells import Cell
from powerprior_workbooks.formula import Column, Expr, Reference, xl
from powerprior_workbooks.layout import style
from powerprior_workbooks.layout.checks import Checks
from powerprior_workbooks.layout.panel import Panel
from powerprior_workbooks.layout.sheets import ALWAYS, EXACT, BookLayout, SheetLayout, each_cell

WIDTHS = (30, *[12] * 10)
WORKINGS_WIDTHS = (34, *[13] * 9)

# A template's further sheets come after the workings.
_ORDER = {"Assumptions": -2, "Workings": -1, "Chart data": 1, "Calls": 2, "Checks": 3}
_EDITION_NOTES = {
    "portable": "Nothing needs to be installed.",
    "addin": "This edition needs the powerprior add-in, in Excel 2021 or later or in LibreOffice.",
}

Note = str | list[list[str]]  # a line, or the rows of a table


@dataclass(frozen=True)
class PrintedTable:
    """Columns by their headings. A row whose first cell is blank is left out."""

    columns: Mapping[str, Column]
    plain: Sequence[str] = ()  # the headings of those that have no trailing zeros


class Book:
    """What a template's `lay_out` fills in. `powerprior new` prints `notes`, then `report`."""

    def __init__(self, layout: BookLayout) -> None:
        self.layout, self.edition, self.checks = layout, layout.edition, Checks(layout)
        self.refusal = ""  # why there can be no workbook, if its inputs do not say
        self.notes: list[Note] = []
        self.report: list[
            PrintedTable | Reference | tuple[Reference, str] | str
        ] = []  # a cell, its lead

    def front(self, name: str, purpose: str, widths: Sequence[float] = WIDTHS) -> Panel:
        """The first sheet: the title, what it is for, and the line that says what to fix."""
        panel = self.sheet(name, self.layout.title, widths, for_reader=True)
        panel.text(purpose)
        panel.note(f"Type only in the boxes; the rest follows. {_EDITION_NOTES[self.edition]}")
        self.show_problem(panel, "input_message")
        return panel

    def show_problem(self, panel: Panel, name: str | None = None) -> None:
        """The line that says why there are no results, and is empty when there are."""
        panel.sentence(name, self.checks.problem, style.PROBLEM, when=ALWAYS)

    def sheet(
        self,
        name: str,
        title: str,
        widths: Sequence[float] = WORKINGS_WIDTHS,
        *,
        for_reader: bool = False,
    ) -> Panel:
        """A further sheet. It widens to fit its tables."""
        sheet = SheetLayout(name, list(widths), for_reader)
        self.layout.sheets.append(sheet)
        panel = Panel(self.layout, sheet, range(1, len(widths) + 1))
        panel.title(title)
        return panel

    @cached_property
    def workings(self) -> Panel:
        panel = self.sheet("Workings", "Workings")
        panel.note("Every step behind the results. Nothing here needs changing.")
        return panel

    @cached_property
    def chart_data(self) -> Panel:
        """The sheet for the points of the charts, which are #N/A while there are no results."""
        panel = self.sheet("Chart data", "Chart data")
        panel.note("The points that the charts draw. Spare rows repeat the last one in use.")
        panel.otherwise = xl.NA()
        return panel

    def held(
        self, name: str, title: str, call: Expr, headers: Sequence[str], rows: int = 1
    ) -> Expr:
        """A small table that many calls take. The addin edition finds it once, in the workings.

        Every call from Excel costs milliseconds, however little it does.
        """
        if self.edition == "portable":
            return call
        self.workings.heading(title)
        table = self.workings.table(rows)
        for place, header in enumerate(headers, start=1):
            table.column(header, [xl.INDEX(call, row + 2, place) for row in range(rows)])
        return table.whole(name)

    def name_cell(self, name: str, cell: Column) -> Reference:
        """Give one cell of a column a name of its own."""
        reference = Reference(name)
        self.layout.place(reference, cell.cells(None))
        return reference

    def verify(self, *results: Reference, tolerance: float = EXACT) -> None:
        """Have `check` compare these named workings too, as a sentence quotes them."""
        self.layout.tolerances |= {str(each.name): tolerance for each in results}

    def typed_in(self, cells: Reference) -> list[object]:
        """What an input holds as the workbook is made, which may be invalid."""
        return [self.layout.content(each).value for each in each_cell(cells.area)]

    def record(self, name: str, label: str, value: Cell) -> Reference:
        """A constant on the Checks sheet. A workbook that is made from another keeps it."""
        self.checks.records.append((cell := Reference(name), label, self.recorded(name, value)))
        return cell

    def recorded(self, name: str, usual: Cell) -> Cell:
        given: Cell = usual if self.layout.given is None else self.layout.given.get(name, usual)
        return given

    def choose(self, name: str, label: str, value: str, choices: Collection[str]) -> str:
        """An option that shapes the sheets, which is recorded so that they can be made again."""
        self.record(name, label, value)
        if (chosen := self.recorded(name, value)) not in choices:
            raise WrongKind(f"The Checks sheet's “{label}” has been changed.")
        return str(chosen)

    def known_answer(self, label: str, quantity: Expr, expected: float) -> None:
        """A calculation on fixed numbers, repeated on the Checks sheet beside its true value."""
        self.checks.known_answers.append((label, quantity, expected))

    def check(self, label: str, condition: Expr, *, when: Expr | None = None) -> None:
        """Something that must be true of the live results, shown on the Checks sheet."""
        self.checks.on_results.append((label, condition, when))

    def record_source(self, notes: Sequence[Note], provenance: Sequence[str]) -> None:
        """Where the data came from and how they were read: to print, and for the Checks sheet."""
        self.notes += notes
        self.checks.source = provenance

    def finished(self) -> BookLayout:
        calls = self.sheet("Calls", "Calls", (30, 12, 18, 10)) if self.edition == "addin" else None
        self.checks.lay_out(self.sheet("Checks", "Checks", (62, 24, 16, 10, 16)), calls)
        self.layout.sheets[1:] = sorted(self.layout.sheets[1:], key=lambda x: _ORDER.get(x.name, 0))
        return self.layout
