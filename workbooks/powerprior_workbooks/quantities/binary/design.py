"""A planned trial with a binary endpoint and one analysis, in built-in functions.

They cannot find a decision boundary, but given one they can add up the probability of success at
any true rates. So the portable edition stores only what takes a search.
"""

import math
from dataclasses import dataclass, replace

from powerprior_workbooks.formula import Expr, Operand, xl
from powerprior_workbooks.quantities.design import Truth

NO_COUNT = -1  # in a boundary, where no treated count succeeds


@dataclass(frozen=True)
class EnumeratedDesign:
    """`needed` is the boundary, at each of the control `counts`. With one arm it is one cell."""

    is_higher: bool
    n_treated: Operand
    n_control: Operand | None
    counts: Expr
    needed: Expr

    def near(self, rate: Expr, rows: int) -> "EnumeratedDesign":
        """Without the control counts that cannot occur at this rate, where that saves much.

        By Hoeffding's inequality, those over 4.5 sqrt(n) from the mean have a chance below 1e-17.
        """
        reach = math.ceil(4.5 * math.sqrt(rows)) + 2
        if self.n_control is None or rows < 5 * reach:
            return self
        middle = xl.INT(self.n_control * rate)
        first, last = xl.MAX(1, middle - reach), xl.MIN(rows, middle + reach)
        counts, needed = (
            xl.INDEX(each, first).through(xl.INDEX(each, last))
            for each in (self.counts, self.needed)
        )
        # The embedded engine takes such a range only as a function's argument.
        return replace(self, counts=counts, needed=xl.INT(needed))

    def success(self, truth: Truth) -> Expr:
        # ABS keeps NO_COUNT inside BINOM.DIST's domain, and the first factor then drops its row.
        needed, size, rate = xl.ABS(self.needed), self.n_treated, truth.treated
        # At least k events is at most n - k patients without one.
        at_most = (size - needed, size, 1 - rate) if self.is_higher else (needed, size, rate)
        given_controls = (self.needed >= 0) * xl.BINOM_DIST(*at_most, True)
        if self.n_control is None:
            return given_controls
        outcomes = xl.BINOM_DIST(self.counts, self.n_control, truth.control, False)
        return xl.SUMPRODUCT(given_controls * outcomes)
