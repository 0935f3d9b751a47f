"""Other sizes of the trial, and the one that has the power wanted within the cap."""

from collections.abc import Sequence
from dataclasses import replace

from powerprior_workbooks.formula import Column, Expr, Operand, words, xl
from powerprior_workbooks.formula.expressions import array, stored
from powerprior_workbooks.layout import Book, Panel, style
from powerprior_workbooks.quantities.claims import TIE
from powerprior_workbooks.templates.design.inputs import MOST_TREATED, DesignInputs
from powerprior_workbooks.templates.design.workings import (
    NO_ANSWER,
    DesignWorkings,
    key,
    round_step,
)

ERROR = r'[<0.00005]"<0.01"\%;0.00%'
WITHIN, ABOVE = "Within the cap", "Above the cap"
CAP_COLOURS = {"Within": style.GREEN, "Above": style.RED}


def against_cap(error: Expr, cap: Expr) -> Expr:
    return xl.IF(error > cap + TIE, ABOVE, WITHIN)


class Sizes:
    """`found` has, by analysis, the treated and control sizes, the power and the worst error.

    After a search, the next 20 sizes qualify too, and `least` has the first size that qualifies.
    """

    def __init__(self, book: Book, inputs: DesignInputs, found: DesignWorkings) -> None:
        self._inputs, self._found, self.is_current = inputs, found, found.stored.current["sizes"]
        # The library's search counts exposure rather than patients, and allows for no looks.
        self.is_searched = not (inputs.has_looks or inputs.follow_up)
        self._other_sizes(book.workings)
        self.found: dict[str, list[Expr]] = {}
        self.least: dict[str, list[Expr]] = {}
        if self.is_searched:
            self._search(book.workings)
        else:
            self.found[inputs.main] = self._first_adequate(book.workings)
        self._sheet(book)

    def patients(self, treated: Expr, control: Expr) -> Expr:
        if self._inputs.has_controls:
            return words("{} treated and {} control patients", treated, control)
        return words("{} patients", treated)

    def nearest(self, sheet: Panel, wanted: Expr, as_planned: Sequence[Expr]) -> Expr:
        """The sentence on a size that a reader tries. `as_planned` is a power and a worst error."""
        inputs = self._inputs
        sheet.heading("The size that the reader tries")
        place = xl.MEDIAN(1, xl.ROUND(wanted / self.treated[0], 0), self.treated.height)
        row = sheet.result(None, "Its row among the other sizes", place)
        planned = inputs.n_treated, 0 if inputs.n_control is None else inputs.n_control, *as_planned
        tried = self.treated, self.control, self.power, self.error
        treated, control, power, error = (
            xl.IF(wanted.eq(inputs.n_treated), own, xl.INDEX(each.all, row))
            for own, each in zip(planned, tried, strict=True)
        )
        result = words(
            "the power is {:chance} and the worst type I error is {:error%}: {}.",
            power,
            error,
            xl.LOWER(against_cap(error, inputs.cap)),
        )
        return words(
            "{} {}, {}",
            xl.IF(treated.eq(wanted), "With", "That size was not worked out. With the nearest,"),
            self.patients(treated, control),
            xl.IF(xl.COUNT(power, error).eq(2), result, "this design cannot be calculated."),
        )

    def _other_sizes(self, sheet: Panel) -> None:
        def column(header: str, call: Expr, name: str | None = None) -> Column:
            # A size may be too small for its looks, or past the library's limits.
            return table.column(header, stored(xl.IFERROR(call, "")), name, style.DECIMAL)

        inputs, found = self._inputs, self._found
        rows = 20 if inputs.has_looks or found.is_piecemeal else 40
        sheet.heading("Other sizes, up to at least twice the planned one")
        step = sheet.result(None, "Step", xl.MAX(1, round_step(2 * inputs.n_treated / rows)))
        table = sheet.table(rows)
        self.treated = table.column(
            "Treated", [step * (k + 1) for k in range(rows)], "tried_treated"
        )
        planned: Operand = 0 if inputs.n_control is None else inputs.n_control
        rounded_up = 0 - xl.INT(1e-9 - self.treated * planned / inputs.n_treated)
        self.control = table.column("Controls", rounded_up, "tried_control")
        controls = self.control if inputs.has_controls else None
        trial = replace(found.main, n_treated=self.treated, n_control=controls)
        table.when = self.is_current
        self.power = column("Power", trial.success(found.hoped), "tried_powers")
        errors = [column("Type I error", xl.MAX(trial.success(x))) for x in found.capped]
        worst = xl.IF(xl.COUNT(*errors, self.power).eq(len(errors) + 1), xl.MAX(*errors), "")
        self.error = table.column("Worst type I error", worst, "tried_errors", style.DECIMAL)
        meets = xl.AND(self.power >= inputs.power, self.error <= inputs.cap + TIE)
        verdict = xl.IF(xl.ISNUMBER(self.error), xl.IF(meets, "yes", "no"), "no")
        self._is_adequate = table.column("Meets both?", verdict, "tried_verdicts")

    def _first_adequate(self, sheet: Panel) -> list[Expr]:
        sheet.gap()
        first = xl.IFERROR(xl.MATCH("yes", self._is_adequate.all, 0), NO_ANSWER)
        row = sheet.result(None, "First row that meets both", first, when=self.is_current)
        columns = self.treated, self.control, self.power, self.error
        return [xl.IF(xl.ISNUMBER(row), xl.INDEX(x.all, row), NO_ANSWER) for x in columns]

    def _search(self, sheet: Panel) -> None:
        inputs = self._inputs
        alone = self.found["alone"] = self._sample_size(sheet, "alone", MOST_TREATED)
        if inputs.borrowing:
            # Borrowing that needs twice the patients of none is not worth the search. Nor is there
            # any search while that cell is empty, as it is until the first search has spilt.
            twice = xl.IF(xl.ISNUMBER(alone[0]), xl.MAX(2 * alone[0], inputs.n_treated), 1)
            most: Expr = xl.IF(alone[0].eq(NO_ANSWER), MOST_TREATED, twice)
            label = "Most treated patients tried below"
            most = sheet.result("most_tried", label, most, when=self.is_current)
            self.found[inputs.main] = self._sample_size(sheet, inputs.main, most)

    def _sample_size(self, sheet: Panel, name: str, most: Operand) -> list[Expr]:
        inputs, found = self._inputs, self._found
        sheet.heading(f"Sample size: {inputs.analyses[name].lower()}")
        sheet.note(
            "The first size that has the power within the cap, then the first from which the next "
            "20 treated sizes do too."
        )
        table, headers = sheet.table(2), ["n_treated", "n_control", "power", "type_1_error"]
        columns = [table.constants(x, (), f"found_{key(name)}_{x}") for x in headers]
        goal = inputs.power, found.hoped, inputs.cap, found.capped[0]
        search = found.trials[name].sample_size(*goal, most)
        # A search that reaches its limit has found nothing, and the other results still hold.
        nothing = array(headers, *[[NO_ANSWER] * len(headers)] * table.rows)
        table.fill(stored(xl.IFERROR(search, nothing)), self.is_current)
        self.least[name] = [each[0] for each in columns]
        return [each[1] for each in columns]

    def _sheet(self, book: Book) -> None:
        widths = (12, 12, 12, 16, 18, 18)
        sheet = book.sheet(
            "Other sizes", "What if the size were different?", widths, for_reader=True
        )
        looks = " Each look keeps its share of the size." * self._inputs.has_looks
        sheet.note(
            f"The main analysis at the planned allocation.{looks} Of these sizes, only those "
            "marked “yes” will do."
        )
        book.show_problem(sheet)
        table = sheet.table(self.treated.height, self.is_current)
        table.column("Treated", self.treated, None, style.COUNT, strong=True)
        if self._inputs.has_controls:
            table.column("Controls", self.control, None, style.COUNT)
        table.column("Power", self.power, "other_powers", style.CHANCE)
        table.column("Worst type I error", self.error, "other_errors", ERROR)
        verdict = xl.IF(xl.ISNUMBER(self.error), against_cap(self.error, self._inputs.cap), "")
        table.column("Against the cap", verdict, None, style.WORDS, colours=CAP_COLOURS)
        table.column("Has the power within the cap?", self._is_adequate, None, style.WORDS)
