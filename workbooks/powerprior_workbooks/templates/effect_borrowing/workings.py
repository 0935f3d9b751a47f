"""One way to borrow an effect, on the Workings sheet."""

from collections.abc import Sequence

from powerprior_workbooks.formula import Column, Expr, xl
from powerprior_workbooks.layout import Book, SheetTable, style
from powerprior_workbooks.layout.tables import ByRow
from powerprior_workbooks.quantities.claims import Claim
from powerprior_workbooks.quantities.estimates import EffectPosterior, PowerMethod, RobustMethod
from powerprior_workbooks.sections.tipping import Tipping

_DRAWN = (0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1)


class MethodWorkings:
    """Its analyses: the main one at the `chosen` amount of the `noun`, then those `listed`."""

    def __init__(
        self,
        book: Book,
        name: str,
        title: str,
        noun: str,
        method: PowerMethod | RobustMethod,
        claim: Claim,
        chosen: Expr,
        listed: Column,
    ) -> None:
        def column(header: str, suffix: str, formula: ByRow) -> Column:
            added = table.column(header, formula, f"{name}_row_{suffix}", style.DETAILED)
            book.verify(added.all)
            return added

        def over(amounts: Sequence[float]) -> tuple[SheetTable, Column, EffectPosterior]:
            table, share = sheet.table(len(amounts)), Column()
            amount = table.constants(noun.capitalize(), amounts, None, style.DECIMAL)
            each = method.at(amount, share)
            if book.edition == "portable":  # only built-in formulas read it
                table.column("Share", each.share, share, style.DETAILED)
            return table, amount, each

        sheet, self.name, self.title, self.noun = book.workings, name, title, noun
        sheet.heading(f"{title}: the main analysis, then each {noun} in the table")
        table, self.share = sheet.table(listed.height + 1), Column(f"{name}_row_shares")
        others = xl.IF(xl.ISNUMBER(listed.above), listed.above, "")
        self.amount = table.column(noun.capitalize(), lambda row: others if row else chosen)
        table.when, each = xl.ISNUMBER(self.amount), method.at(self.amount, self.share)
        table.column("Share", each.share, self.share, style.DETAILED)
        self.mean = column("Mean", "means", each.mean)
        self.after = column("Probability", "chances", each.probability)
        self.before = column("Prior probability", "prior_chances", each.prior_probability)
        self.lower, self.upper = map(column, ("Lower", "Upper"), ("lowers", "uppers"), each.ends())
        sheet.heading(f"{title}: the claim at {noun}s of 0 and 1")
        table, _, each = over((0, 1))
        self.at_ends = table.column("Probability", each.probability, None, style.DETAILED)
        self.tipping = Tipping(book, noun, claim, self.at_ends, method.tipping_points())
        sheet.heading(f"{title}: the effect at {noun}s from 0 to 1")
        table, amount, each = over(_DRAWN)
        mean, lower, upper = (
            table.column(header, formula, None, style.DETAILED)
            for header, formula in zip(
                ("Mean", "Lower", "Upper"), (each.mean, *each.ends()), strict=True
            )
        )
        self.drawn = amount, mean, lower, upper
