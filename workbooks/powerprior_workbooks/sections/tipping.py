"""The amounts of borrowing at which a claim's verdict flips: their sentence and their chart."""

from collections.abc import Sequence
from dataclasses import dataclass

from powerprior_workbooks.formula import Column, Expr, Reference, words, xl
from powerprior_workbooks.layout import ALWAYS, Axis, Book, Chart, Panel, Series, style
from powerprior_workbooks.layout.sheets import EXACT
from powerprior_workbooks.quantities.claims import Claim, TippingPoints

# By the number of tipping points: if the claim is met at 0, and if it is not.
_SENTENCES = (
    (
        "No tipping point: the claim is met at every {noun} from 0 to 1.",
        "No tipping point: the claim is not met at any {noun} from 0 to 1.",
    ),
    (
        "Tipping point: the claim is lost above a {noun} of {0}.",
        "Tipping point: the claim needs a {noun} above {0}.",
    ),
    (
        "Tipping points: the claim is lost between {noun}s {0} and {1}.",
        "Tipping points: the claim is met only between {noun}s {0} and {1}.",
    ),
    (
        "Tipping points: the claim is lost between {noun}s {0} and {1}, and above {2}.",
        "Tipping points: the claim is met between {noun}s {0} and {1}, and above {2}.",
    ),
)
_INTERVAL_COLOUR = "#7FA9CE"


@dataclass(frozen=True)
class ScannedEffect:
    """The effect as the table of results shows it, by the row of a table of rising `amount`s.

    Only `rows` are drawn, if any are given. A withheld number leaves a gap.
    """

    amount: Column
    estimate: Expr
    lower: Expr
    upper: Expr
    boundary: Expr  # the value to beat, on the same scale
    axis: Axis
    rows: Sequence[int] = ()


class Tipping:
    """The tipping points of a `noun`, checked against the claim's probability at 0 and at 1."""

    def __init__(
        self,
        book: Book,
        noun: str,
        claim: Claim,
        scanned: Column,
        found: TippingPoints,
        tolerance: float = EXACT,
    ) -> None:
        sheet, self._noun, self._claim = book.workings, noun, claim
        self._probability, is_scanned = scanned, xl.COUNT(scanned.all).eq(scanned.height)
        sheet.heading(f"The {noun}s at which the verdict flips")
        complete = sheet.result(
            f"{noun}_tips_complete", "The search is complete", found.are_complete
        )
        point, (first, last) = Column(f"{noun}_tips_found"), (self._is_met(k) for k in (0, -1))
        adds_up = xl.MOD(xl.COUNT(point.all), 2).eq(1).eq(first.ne(last))
        self.are_known = sheet.result(
            f"{noun}_tips_known",
            "They can be shown",
            xl.IFERROR(sheet.valid_and(complete, is_scanned, adds_up), False),
            note="Their number must also fit the verdicts at 0 and at 1",
            when=ALWAYS,
        )
        table = sheet.table(len(found.points))
        table.column("Found", found.points, point, style.DETAILED)
        point = table.column(
            "Shown", point, f"tipping_{noun}s", style.DETAILED, when=self.are_known
        )
        # Three figures, and enough to tell the point from 1.
        digits = xl.MAX(2 - xl.INT(xl.LOG10(point)), -xl.INT(xl.LOG10(xl.MAX(1 - point, 1e-9))))
        text = xl.IF(point < 1e-9, "0", xl.FIXED(point, digits))
        self._point, self._text = point, table.column("Rounded", text, when=xl.ISNUMBER(point))
        book.verify(point.all, tolerance=tolerance)

    def sentence(self, sheet: Panel, caveat: str = "") -> Reference:
        texts = [self._text[place] for place in range(self._text.height)]
        by_count = [
            xl.IF(self._is_met(0), *(words(each, *texts, noun=self._noun) for each in pair))
            for pair in _SENTENCES[: len(texts) + 1]
        ]
        known = xl.CHOOSE(xl.COUNT(self._point.all) + 1, *by_count)
        text = xl.IF(
            self.are_known, known & caveat if caveat else known, "The tipping point is withheld."
        )
        return sheet.sentence(f"{self._noun}_tipping_line", text, style.Style(bold=True))

    def chart(self, sheet: Panel, title: str, axis: Axis, effect: ScannedEffect) -> Chart:
        """The estimate and its interval against the amount borrowed."""
        noun, rows = self._noun.capitalize(), effect.rows or range(effect.amount.height)
        sheet.heading(f"The effect and its interval, against the {self._noun}")
        table = sheet.table(len(rows))
        x, estimate, lower, upper = (
            table.column(header, xl.IFERROR(1 * each, xl.NA()), None, style.DECIMAL, rows=rows)
            for header, each in (
                (noun, effect.amount),
                ("Estimate", effect.estimate),
                ("Interval from", effect.lower),
                ("Interval to", effect.upper),
            )
        )
        least, most = (
            table.column(header, xl.IFERROR(end, estimate), None, style.DECIMAL).all
            for header, end in (("Lowest drawn", lower), ("Highest drawn", upper))
        )
        sheet.gap()
        line = sheet.table(2)
        ends = line.column(noun, [0, 1]), line.column("Value to beat", effect.boundary)
        span = xl.MIN(least, ends[1].all), xl.MAX(most, ends[1].all)
        return Chart(
            title,
            f"The estimated effect and its credible interval, against the {self._noun}. A level "
            "dashed line is the value to beat, and a labelled upright one marks each tipping "
            "point.",
            axis,
            effect.axis,
            (
                Series(x, estimate, "Estimate"),
                Series(x, lower, "Credible interval", _INTERVAL_COLOUR),
                Series(x, upper, None, _INTERVAL_COLOUR),
                Series(*ends, "Value to beat", style.ORANGE, "dashed"),
                *(self._marker(sheet, k + 1, *span) for k in range(self._point.height)),
            ),
        )

    def _marker(self, sheet: Panel, place: int, low: Expr, high: Expr) -> Series:
        """An upright line. A spare one lies under the last; with no tipping point it is empty."""
        count = xl.COUNT(self._point.all)
        row = xl.MIN(place, count)
        # Each is taller than the one before, so that the labels of close points stay apart.
        top = high + (high - low) * (row - 1) / 8
        sheet.gap()
        label = xl.IF(count > 0, "Tips at " & xl.INDEX(self._text.all, row), " ")
        label = sheet.result(None, f"Label of tipping point {place}", label, style.WORDS)
        table = sheet.table(2)
        x = table.column(
            self._noun.capitalize(), xl.IF(count > 0, xl.INDEX(self._point.all, row), 0)
        )
        y = table.column("Effect", [low, xl.IF(count > 0, top, low)], None, style.DECIMAL)
        return Series(x, y, label, style.GREY, "dashed", label_at=-1, label_side="above")

    def _is_met(self, row: int) -> Expr:
        return self._claim.passes(self._probability[row])
