"""The design's inputs, and the rules between them."""

from powerprior_workbooks.formula import Expr, Operand, Reference, words, xl
from powerprior_workbooks.formula.expressions import expression
from powerprior_workbooks.formula.words import PHRASES
from powerprior_workbooks.layout import Book, InputColumn, Panel, validation
from powerprior_workbooks.quantities.design import FollowUp, patients_at
from powerprior_workbooks.sections import claims, plan
from powerprior_workbooks.sections.endpoints.base import StudyInputs
from powerprior_workbooks.sections.given import at_most
from powerprior_workbooks.sections.main_analysis import METHODS, MainAnalysis
from powerprior_workbooks.templates.design.defaults import DesignPlan

MOST_TREATED = 50_000
MOST_CONTROLS = 5_000

_COMPARED = ("fixed", "random", "robust")
_MOST_LOOKS = 5
_RATE = validation.between(0.0001, 0.9999, "0.55 for 55%")


class DesignInputs:
    """`rate` is the expected control value or, with one arm, the benchmark."""

    def __init__(self, book: Book, sheet: Panel, given: DesignPlan) -> None:
        def has(name: str, label: str, usual: object) -> bool:
            return (
                book.choose(f"has_{name}", label, "yes" if usual else "no", ("yes", "no")) == "yes"
            )

        self._book, self.endpoint = book, given.outcome
        self.has_controls = has("controls", "A control arm", given.benchmark is None)
        self.has_looks = has("looks", "Interim looks", given.looks)
        has_second = has("second_criterion", "A second criterion", given.relevant is not None)
        self.is_binary, self.is_ratio = self.endpoint.name == "binary", self._is("rate")
        # Then built-in formulas can follow the true values, from a stored boundary.
        self.is_enumerated = self.is_binary and not self.has_looks
        self.analyses, self.main = {"alone": "No borrowing"}, "alone"
        self.borrowing: MainAnalysis | None = None
        self.past: StudyInputs | None = None
        self._open(sheet)
        if has("history", "History to borrow", given.history):
            self._history(sheet, given)
        with sheet.side_by_side(at=5) as (left, right):
            self._arms(left, given)
            self._criteria(left, given, has_second=has_second)
            self._priors(right, given)
        if self.has_looks:
            self._looks(sheet, given)
        sheet.heading("2. What may be true, and what the trial must achieve")
        sheet.locked = False
        self.name = sheet.input(
            "endpoint", "Endpoint", given.endpoint_name, validation.FREE_TEXT, span=10
        )
        sheet.gap(5)
        sheet.locked = book.edition == "portable" and not self.is_enumerated
        self._scenario(sheet, given)
        sheet.locked = False
        self._require_sense(sheet)
        self.is_higher = str(book.typed_in(self.claim.better)[0]).lower() == "higher"

    def typed(self, cells: Reference | None, most: float = 1e12) -> list[float]:
        """Numbers that shape the sheets. They are read before the workbook can refuse them."""
        values = [0] if cells is None else self._book.typed_in(cells)
        return [x if isinstance(x, float | int) and 0 <= x <= most else 0 for x in values]

    def treated_at(self, control: Expr, effect: Expr) -> Expr:
        """Rounded, because a sum such as 0.7 + 0.3 may miss 1 by rounding alone."""
        return control * effect if self.is_ratio else xl.ROUND(control + effect, 13)

    def is_possible(self, treated: Expr) -> Expr:
        return xl.ABS(treated - 0.5) <= 0.5 if self.is_binary else expression(True)

    def words(self, sentence: str, *values: Operand, **named: object) -> Expr:
        """As `words`, with `{noun}`, these inputs as `{i}`, and the phrase `value`."""
        phrases, noun = {**PHRASES, "value": self._say}, self.endpoint.noun
        return words(sentence, *values, phrases=phrases, noun=noun, i=self, **named)

    def _say(self, value: Expr) -> Expr:
        if self.sd is not None:  # a mean's digits matter only as far as its SD's do
            return xl.ROUND(value, xl.MAX(0, 3 - xl.INT(xl.LOG10(self.sd))))
        return PHRASES["exact%"](value) if self.is_binary else self.endpoint.say(value)

    def _is(self, family: str) -> bool:
        return self.endpoint.family == family

    def _open(self, sheet: Panel) -> None:
        sheet.locked = self._book.edition == "portable"
        if sheet.locked:
            sheet.heading("1. The design: fixed in this workbook")
            sheet.note(
                "The grey cells are locked, because results are stored for them. The Analysis plan "
                "sheet says how to make a workbook for another design."
            )
        else:
            sheet.heading("1. The design")
            sheet.note("The sample sizes and the largest discount are searched for after a change.")
        sheet.gap(4)

    def _history(self, sheet: Panel, given: DesignPlan) -> None:
        book, studies = self._book, given.history
        main = MainAnalysis(book, self.endpoint, given.borrowing, studies, given.prior, _COMPARED)
        self.borrowing, self.main = main, main.method
        self.analyses |= {each: METHODS[each] for each in (*_COMPARED, main.method)}
        rows = max(len(studies), 2) if sheet.locked else plan.with_spares(studies, 1)
        header = "Historical controls" if self.has_controls else "Earlier treated patients"
        self.past = self.endpoint.study_table(
            book, sheet, "hist", header, studies, rows, extra=main.study_columns
        )
        sheet.gap(6)

    def _arms(self, panel: Panel, given: DesignPlan) -> None:
        self.n_treated = panel.input(
            "n_treated", "Treated patients", given.n_treated, validation.whole(1, MOST_TREATED)
        )
        self.n_control: Reference | None = None
        self._value = _RATE if self.is_binary else self.endpoint.value_validation
        if self.has_controls:
            allowed = validation.whole(1, MOST_CONTROLS)
            self.n_control = panel.input("n_control", "Control patients", given.n_control, allowed)
        else:
            label = f"Benchmark {self.endpoint.noun}"
            self.rate = panel.input("benchmark", label, given.benchmark, self._value)
        self.sd: Reference | None = None
        self.follow_up: FollowUp | None = None
        time, unit = validation.between(0, 1_000_000), "In the data's unit of time"
        if self._is("normal"):
            self.sd = panel.input(
                "sd", "SD of one patient's outcome", given.sd, validation.POSITIVE
            )
        elif self.endpoint.name == "survival":
            accrual = panel.input("accrual", "Time to enrol everyone", given.accrual, time, unit)
            length = panel.input("follow_up", "Follow-up after that", given.follow_up, time, unit)
            panel.require(length, accrual + length > 0, "Accrual or follow-up must be above 0")
            self.follow_up, self.times = FollowUp(length, accrual), [length, accrual]
        elif self.is_ratio:
            label = "Follow-up of each patient"
            length = panel.input("follow_up", label, given.follow_up, validation.POSITIVE, unit)
            self.follow_up, self.times = FollowUp(length), [length]

    def _criteria(self, panel: Panel, given: DesignPlan, *, has_second: bool) -> None:
        self.claim = claims.ArmClaim(panel, self.endpoint, given.better, given.claim, given.margin)
        label = "Probability needed for success"
        self.threshold = claims.threshold_input(panel, given.threshold, label)
        self._effect = validation.between(-1, 1, "0.15 for 15 points")
        if self.is_ratio:
            self._effect = validation.between(0.01, 100, "a ratio, such as 0.7")
        elif not self.is_binary:
            self._effect = self.endpoint.value_validation
        self.second: tuple[Reference, Reference] | None = None
        if has_second:
            label, level = "Probability needed for that", validation.between(0.01, 0.999)
            self.second = (
                panel.input("relevant", "Effect to pass as well", given.relevant, self._effect),
                panel.input("relevant_threshold", label, given.relevant_threshold, level),
            )

    def _priors(self, panel: Panel, given: DesignPlan) -> None:
        if self.borrowing and self.borrowing.uses_discount:
            self.borrowing.discount.input(panel)
        elif self.borrowing:
            self.borrowing.discount.input(panel, label="Discount, for comparison")
        self.initial = self.endpoint.prior_inputs(self._book, panel, given.prior)
        if self.borrowing and self.past:
            self.borrowing.inputs(panel, self.past, self.initial)

    def _looks(self, sheet: Panel, given: DesignPlan) -> None:
        at_most(_MOST_LOOKS, given.looks, "interim looks")
        sheet.gap(6)
        share, between = validation.strictly_between(0, 1, "0.5 for half way"), validation.between
        columns = (
            InputColumn(
                "look_shares", "Interim look: share of the size", given.looks, share, "A look"
            ),
            InputColumn(
                "look_futility", "Futile at or below", given.futility, between(0, 0.99), "Futility"
            ),
            InputColumn(
                "look_success",
                "Success above",
                given.early_success,
                between(0.5, 1),
                "Early success",
            ),
        )
        _, self.looks = sheet.input_table(columns, len(given.looks) or 1)
        sheet.note(
            "The levels are of the claim's probability. Futility at 0 and success at 1 never stop."
        )
        shares, futility, success = self.looks
        sheet.require(shares, xl.ISNUMBER(shares), "Every look must be filled in")
        sheet.require(futility, futility < success, "Futility must be below the level for success")
        sizes = [patients_at(shares[row], self.n_treated) for row in range(shares.height)]
        for row, size in enumerate(sizes):
            later = [*sizes, self.n_treated][row + 1]
            demand = "Each look must have some treated patients, and fewer than the next analysis"
            sheet.require(
                Reference(None, shares.cells(row)), xl.AND(size > 0, size < later), demand
            )
        if self.n_control is not None:
            demand = "Each look must have some control patients"
            sheet.require(shares, patients_at(shares, self.n_control) > 0, demand)

    def _scenario(self, sheet: Panel, given: DesignPlan) -> None:
        (low, high), between, noun = given.rate_range, validation.between, self.endpoint.noun
        whose = f"control {noun}" if self.has_controls else f"usual {noun}"
        with sheet.side_by_side(at=5) as (left, right):
            note = f"The {noun} on standard care, for the charts"
            if self.has_controls:
                label, note = f"Expected {whose}", "Allow for drift from history"
                self.rate = left.input("control_rate", label, given.control_rate, self._value)
            self.low = left.input("range_low", f"Lowest plausible {whose}", low, self._value, note)
            self.high = left.input(
                "range_high", f"Highest plausible {whose}", high, self._value, ""
            )
            label, allowed = (
                "Doubt: chance the claim is false",
                between(0.001, 0.4, "for the assurance"),
            )
            self.doubt = left.input("doubt", label, given.doubt, allowed)
            sign = "over" if self.is_ratio else "minus"
            label = f"True effect: treated {sign} {'control' if self.has_controls else 'benchmark'}"
            self.effect = right.input("true_effect", label, given.effect, self._effect)
            allowed = between(0.5, 0.999, "0.8 for 80%")
            self.power = right.input("power_wanted", "Power wanted", given.power, allowed)
            allowed = between(0.0001, 0.5, "0.05 for 5%")
            self.cap = right.input("error_cap", "Cap on the type I error", given.error_cap, allowed)

    def _require_sense(self, sheet: Panel) -> None:
        rate, effect, null, noun = self.rate, self.effect, self.claim.boundary, self.endpoint.noun
        expected = f"expected control {noun}" if self.has_controls else "benchmark"
        demand = f"The highest plausible {noun} must be above the lowest"
        sheet.require(self.high, self.high > self.low, demand)
        demand = f"The {expected} must be within the plausible range"
        sheet.require(rate, xl.AND(rate >= self.low, rate <= self.high), demand)
        shifts = [(self.claim.margin, "margin", null), (effect, "true effect", effect)]
        if self.second:
            shifts.append((self.second[0], "second criterion", self.second[0]))
        for cell, label, shift in shifts if self.is_binary else ():
            demand = f"The {label} must give a treated rate from 0 to 1 at the {expected}"
            sheet.require(cell, self.is_possible(self.treated_at(rate, shift)), demand)
        hint = (
            f"a lower treated {noun} is a {'ratio below 1' if self.is_ratio else 'negative effect'}"
        )
        for cell, label, _ in shifts[1:]:
            demand = f"The {label} must make the claim true ({hint})"
            sheet.require(cell, xl.IF(self.claim.is_higher, cell > null, cell < null), demand)
