"""The beta distribution, for a rate."""

from powerprior_workbooks.formula import Expr, Operand, xl
from powerprior_workbooks.formula.expressions import expression
from powerprior_workbooks.quantities.borrowing import Borrowing
from powerprior_workbooks.quantities.distributions import Distribution, Observed


class BetaDistribution(Distribution):
    def parameters_after(self, data: Observed, discount: Expr | None = None) -> tuple[Expr, Expr]:
        events, total = data.totals
        if discount is None:
            return self.first + events, self.second + (total - events)
        return self.first + discount * events, self.second + discount * (total - events)

    def share_of(self, data: Observed, discount: Expr) -> Expr:
        return discount * data.totals[1] / (self.first + self.second)

    def cdf(self, x: Expr, *, cumulative: bool = True) -> Expr:
        return xl.BETA_DIST(x, self.first, self.second, cumulative)

    def linked(self, x: Expr) -> Expr:
        return xl.LN(x / (1 - x))

    def unlinked(self, u: Expr) -> Expr:
        return 1 / (1 + xl.EXP(-u))

    def link_slope(self, x: Expr) -> Operand:
        return x * (1 - x)

    def against(self, control: Expr, x: Expr) -> Expr:
        # This keeps each sum from 0 to 1, as MIN and MAX cannot do along a range.
        above_0 = (control + x + xl.ABS(control + x)) / 2
        return self.cdf(1 - (1 - above_0 + xl.ABS(1 - above_0)) / 2)

    def _mean(self) -> Expr:
        return self.first / (self.first + self.second)

    def _variance(self) -> Expr:
        a, b = self.first, self.second
        return a * b / (a + b) ** 2 / (a + b + 1)

    def built_in_quantile(self, p: Operand) -> Expr:
        return xl.BETA_INV(p, self.first, self.second)

    def _above(self, x: Expr) -> Expr:
        return xl.BETA_DIST(1 - x, self.second, self.first, True)


def log_beta(of: Distribution) -> Expr:
    return xl.GAMMALN(of.first) + xl.GAMMALN(of.second) - xl.GAMMALN(of.first + of.second)


def beta(a: Operand, b: Operand) -> Distribution:
    return BetaDistribution(expression(a), expression(b), xl.PP_BETA(a, b))


def flat(events: Operand, total: Operand, hist_events: Operand, hist_total: Operand) -> Borrowing:
    """These counts under a Beta(1, 1) prior."""
    return Borrowing(beta(1, 1), Observed.of(events, total), Observed.of(hist_events, hist_total))


def matched_quantile(p: Operand, mean: Expr, variance: Expr) -> Expr:
    """The quantile of the one beta distribution with these moments."""
    size = mean * (1 - mean) / variance - 1
    return xl.BETA_INV(p, mean * size, (1 - mean) * size)
