"""The gamma distribution, for an event rate or a constant hazard."""

from powerprior_workbooks.formula import Expr, Operand, xl
from powerprior_workbooks.formula.expressions import expression
from powerprior_workbooks.quantities.distributions import (
    ClosedFormDistribution,
    Distribution,
    Observed,
)


class GammaDistribution(ClosedFormDistribution):
    """Two are compared by their ratio: with rates of 1, X / (X + Y) has a beta distribution."""

    def parameters_after(self, data: Observed, discount: Expr | None = None) -> tuple[Expr, Expr]:
        events, exposure = (x if discount is None else discount * x for x in data.totals)
        return self.first + events, self.second + exposure

    def share_of(self, data: Observed, discount: Expr) -> Expr:
        return discount * data.totals[1] / self.second

    def cdf(self, x: Expr, *, cumulative: bool = True) -> Expr:
        return xl.GAMMA_DIST(x, self.first, 1 / self.second, cumulative)

    def contrast_below(self, control: Distribution, x: Expr) -> Expr:
        share = x * self.second / (x * self.second + control.second)
        return xl.BETA_DIST(share, self.first, control.first, True)

    def contrast_quantile(self, control: Distribution, p: Expr) -> Expr:
        odds = xl.BETA_INV(p, self.first, control.first) / xl.BETA_INV(
            1 - p, control.first, self.first
        )
        return odds * control.second / self.second

    def predictive_tails(self, data: Observed) -> tuple[Expr, Expr]:
        """Those of the negative binomial."""
        share, events = data.n / (self.second + data.n), data.y
        at_least = xl.IF(events.eq(0), 1, xl.BETA_DIST(share, events, self.first, True))
        return xl.BETA_DIST(1 - share, self.first, events + 1, True), at_least

    def linked(self, x: Expr) -> Expr:
        return xl.LN(x)

    def unlinked(self, u: Expr) -> Expr:
        return xl.EXP(u)

    def link_slope(self, x: Expr) -> Operand:
        return x

    def against(self, control: Expr, x: Expr) -> Expr:
        return self.cdf(control * x)

    def _mean(self) -> Expr:
        return self.first / self.second

    def _variance(self) -> Expr:
        return self.first / self.second**2

    def built_in_quantile(self, p: Operand) -> Expr:
        return xl.GAMMA_INV(p, self.first, 1) / self.second

    def _above(self, x: Expr) -> Expr:
        return 1 - self.cdf(x)


def gamma(shape: Operand, rate: Operand) -> GammaDistribution:
    return GammaDistribution(expression(shape), expression(rate), xl.PP_GAMMA(shape, rate))
