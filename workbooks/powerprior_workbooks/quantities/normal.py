"""The normal distribution, for a mean."""

from powerprior_workbooks.formula import Expr, Operand, xl
from powerprior_workbooks.formula.expressions import expression
from powerprior_workbooks.quantities.distributions import (
    ClosedFormDistribution,
    Distribution,
    Observed,
)


class NormalDistribution(ClosedFormDistribution):
    """The `totals` of its data are the sums of estimate / SE² and of 1 / SE²."""

    def parameters_after(self, data: Observed, discount: Expr | None = None) -> tuple[Expr, Expr]:
        weighted, precision = (x if discount is None else discount * x for x in data.totals)
        precision = 1 / self.second**2 + precision
        return (self.first / self.second**2 + weighted) / precision, 1 / xl.SQRT(precision)

    def share_of(self, data: Observed, discount: Expr) -> Expr:
        return discount * data.totals[1] * self.second**2

    def cdf(self, x: Expr, *, cumulative: bool = True) -> Expr:
        return xl.NORM_DIST(x, self.first, self.second, cumulative)

    def contrast_below(self, control: Distribution, x: Expr) -> Expr:
        return xl.NORM_DIST(x, *self._minus(control), True)

    def contrast_quantile(self, control: Distribution, p: Expr) -> Expr:
        return xl.NORM_INV(p, *self._minus(control))

    def predictive_tails(self, data: Observed) -> tuple[Expr, Expr]:
        score = (data.y - self.first) / xl.SQRT(xl.SUMSQ(self.second, data.n))
        return xl.NORM_S_DIST(score, True), xl.NORM_S_DIST(-score, True)

    def _minus(self, control: Distribution) -> tuple[Expr, Expr]:
        return self.first - control.first, xl.SQRT(xl.SUMSQ(self.second, control.second))

    def linked(self, x: Expr) -> Expr:
        return x

    def unlinked(self, u: Expr) -> Expr:
        return u

    def link_slope(self, x: Expr) -> Operand:
        return 1

    def against(self, control: Expr, x: Expr) -> Expr:
        return self.cdf(control + x)

    def _mean(self) -> Expr:
        return self.first

    def _variance(self) -> Expr:
        return self.second**2

    def built_in_quantile(self, p: Operand) -> Expr:
        return xl.NORM_INV(p, self.first, self.second)

    def _above(self, x: Expr) -> Expr:
        return xl.NORM_S_DIST((self.first - x) / self.second, True)


def normal(mean: Operand, sd: Operand) -> NormalDistribution:
    return NormalDistribution(expression(mean), expression(sd), xl.PP_NORMAL(mean, sd))
