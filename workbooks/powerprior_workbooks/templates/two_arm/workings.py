"""The two-arm template's Workings sheet."""

from powerprior_workbooks.formula import Column, Operand, xl
from powerprior_workbooks.layout import Book, Panel, SheetTable, style
from powerprior_workbooks.quantities import two_arms
from powerprior_workbooks.quantities.binary.two_arms import by_integrals
from powerprior_workbooks.quantities.closed_two_arms import in_closed_form
from powerprior_workbooks.sections.agreement import Gap
from powerprior_workbooks.sections.tipping import Tipping
from powerprior_workbooks.templates.two_arm.inputs import TwoArmInputs
from powerprior_workbooks.templates.two_arm.main import OtherPrior

CHOSEN, ALONE, POOLED = range(3)  # the first rows of the analyses
INTEGRAL_TOLERANCE = 1e-4

_SCAN_POINTS = 41


class TwoArmWorkings:
    """The analyses at fixed discounts, and any `other` prior that is the main one."""

    def __init__(self, book: Book, inputs: TwoArmInputs) -> None:
        sheet, controls, scanned = book.workings, inputs.controls, Column("scan_chances")
        self.gap = Gap(sheet, inputs.endpoint, controls)
        self.claim, self.claim_words = inputs.claim.lay_out(sheet, inputs.threshold)
        sheet.heading("Each fixed discount")
        treated = sheet.result(
            "treated_rate", "Treated arm's mean", inputs.treated.mean, style.DETAILED
        )
        table, self.effect = self._discounts(sheet, inputs), Column()
        scan, scan_discount = _scan(sheet, inputs)
        columns = self.discount, treated - self.control, self.effect, scan_discount, scanned
        trial = two_arms.TwoArms(
            inputs.treated, controls, inputs.size, self.claim, inputs.level, *columns
        )
        built_in = by_integrals if inputs.endpoint.family == "binary" else in_closed_form
        found = two_arms.by_calls(trial) if book.edition == "addin" else built_in(book, trial)
        table.column("Effect", found.effect, self.effect, style.DETAILED)
        self.lower = table.column("Lower", found.ends[0], "row_lowers", style.DETAILED)
        self.upper = table.column("Upper", found.ends[1], "row_uppers", style.DETAILED)
        self.after = table.column("Probability", found.probability, "row_chances", style.DETAILED)
        self.gain = table.column("Precision gain", found.precision_gain, None, "0.00")
        self.before = table.column(
            "Before the trial", found.prior_probability, "row_priors", style.DETAILED
        )
        self.conflict = table.column("Conflict", found.conflict, "row_conflicts", style.DETAILED)
        scan.column("Probability", found.scan_probability, scanned, style.DETAILED)
        self.tipping = Tipping(
            book, "discount", self.claim, scanned, found.tipping, INTEGRAL_TOLERANCE
        )
        self.other = None if inputs.main.method == "fixed" else OtherPrior(book, inputs, trial)
        pooled = self.conflict[POOLED]
        self.in_conflict = sheet.result(
            "in_conflict",
            "History is in conflict",
            xl.IF(xl.ISNUMBER(pooled), xl.AND(pooled < 0.05, inputs.past.total_size > 0), False),
            note="The conflict p-value with full pooling is below 0.05",
        )

    def _discounts(self, sheet: Panel, inputs: TwoArmInputs) -> SheetTable:
        others = (inputs.other[row] for row in range(inputs.other.height))
        discounts: list[Operand] = [inputs.chosen, 0, 1]
        discounts += [xl.IF(xl.ISNUMBER(each), each, "") for each in others]
        sheet.note("An empty cell in a row that is in use holds a number that is withheld.")
        table = sheet.table(len(discounts))
        self.discount = table.column("Discount", discounts, "row_discounts")
        table.when, mean = xl.ISNUMBER(self.discount), inputs.controls.posterior(self.discount).mean
        self.control = table.column("Control arm's mean", mean, None, style.DETAILED)
        return table


def _scan(sheet: Panel, inputs: TwoArmInputs) -> tuple[SheetTable, Column]:
    """Even in the log of what is borrowed, from the little that can first make a difference."""
    alone, past = inputs.controls.alone, inputs.controls.history.totals[1]
    fewer = xl.MIN(alone.first, alone.second)
    is_binary, now = inputs.endpoint.family == "binary", inputs.controls.current.totals[1]
    times = 4 * past / xl.MIN(fewer, xl.SQRT(fewer)) if is_binary else 100 * past / now
    sheet.heading("The claim at discounts from 0 to 1")
    note = "The points crowd towards 0, where a little borrowing changes most"
    stretch = sheet.result(
        "scan_stretch", "Stretch", xl.MAX(1, xl.LN(1 + times)), style.DECIMAL, note=note
    )
    points = _SCAN_POINTS if sheet.layout.edition == "portable" else 2  # the add-in does the search
    table, shares = sheet.table(points), [k / (points - 1) for k in range(points)]
    share = table.constants("Share of the way", shares, None, style.DECIMAL)
    discount = (xl.EXP(stretch * share) - 1) / (xl.EXP(stretch) - 1)
    return table, table.column("Discount", discount, "scan_discounts", style.DETAILED)
