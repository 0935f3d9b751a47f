"""A distribution of one conjugate family, and the data that update it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Self

from powerprior_workbooks.formula import ByEdition, Column, Expr, Operand, xl
from powerprior_workbooks.formula.expressions import expression, spilt


@dataclass(frozen=True)
class Observed:
    """Data as `PP_` functions take them: one study's cells or, if `pooled`, whole columns.

    `statistics` are what adds up over studies, where that is not `y` and `n` themselves.
    """

    y: Expr
    n: Expr
    pooled: bool = False
    statistics: tuple[Expr, Expr] | None = None

    @classmethod
    def of(cls, y: Operand, n: Operand) -> "Observed":
        return cls(expression(y), expression(n))

    def weighted(self, weights: Expr) -> "Observed":
        """With a weight for each study. Only built-in formulas can use it."""
        y, n = (xl.SUMPRODUCT(weights, each) for each in self.statistics or (self.y, self.n))
        return Observed(y, n)

    @property
    def totals(self) -> tuple[Expr, Expr]:
        y, n = self.statistics or (self.y, self.n)
        return (xl.SUM(y), xl.SUM(n)) if self.pooled else (y, n)


@dataclass(frozen=True)
class Distribution(ABC):
    """Its two parameters are for built-in functions, and its `table` is for `PP_` calls.

    A family supplies the abstract methods, in built-in functions.
    """

    first: Expr
    second: Expr
    table: Expr

    @property
    def parameters(self) -> tuple[Expr, Expr]:
        first, second = (xl.INDEX(self.table, 2, column) for column in (2, 3))
        return ByEdition(self.first, first), ByEdition(self.second, second)

    def held_in(self, first: Expr, second: Expr) -> Self:
        """The same, reading cells that hold its `parameters`. That keeps formulas short."""
        return replace(self, first=first, second=second)

    def updated(self, data: Observed) -> Self:
        first, second = self.parameters_after(data)
        return replace(
            self, first=first, second=second, table=xl.PP_UPDATE(self.table, data.y, data.n)
        )

    @property
    def mean(self) -> Expr:
        return ByEdition(self._mean(), xl.PP_MEAN(self.table))

    @property
    def variance(self) -> Expr:
        return ByEdition(self._variance(), xl.PP_VARIANCE(self.table))

    @property
    def sd(self) -> Expr:
        return ByEdition(xl.SQRT(self._variance()), xl.PP_SD(self.table))

    def quantile(self, p: Operand) -> Expr:
        return ByEdition(self.built_in_quantile(p), xl.PP_QUANTILE(p, self.table))

    def prob_above(self, x: Expr) -> Expr:
        return ByEdition(self._above(x), xl.PP_PROB_ABOVE(x, self.table))

    def prob_between(self, low: Expr, high: Expr) -> Expr:
        between = self.cdf(high) - self.cdf(low)
        return ByEdition(between, xl.PP_PROB_BETWEEN(low, high, self.table))

    def density(self, x: Column) -> Expr:
        """For a column beside `x`."""
        return ByEdition(self.cdf(x, cumulative=False), spilt(xl.PP_MIXTURE_PDF(x.all, self.table)))

    @abstractmethod
    def parameters_after(
        self, data: Observed, discount: Expr | None = None
    ) -> tuple[Expr, Expr]: ...

    @abstractmethod
    def share_of(self, data: Observed, discount: Expr) -> Expr:
        """How much of the mean is owed to these data, which it has been updated by."""

    @abstractmethod
    def cdf(self, x: Expr, *, cumulative: bool = True) -> Expr: ...

    @abstractmethod
    def linked(self, x: Expr) -> Expr:
        """`x` on the scale that has no ends: the logit, the log or its own."""

    @abstractmethod
    def unlinked(self, u: Expr) -> Expr: ...

    @abstractmethod
    def link_slope(self, x: Expr) -> Operand:
        """How fast `unlinked` rises where it is `x`."""

    @abstractmethod
    def against(self, control: Expr, x: Expr) -> Expr:
        """The probability that this against each of these control values is below `x`."""

    @abstractmethod
    def _mean(self) -> Expr: ...

    @abstractmethod
    def _variance(self) -> Expr: ...

    @abstractmethod
    def built_in_quantile(self, p: Operand) -> Expr: ...

    @abstractmethod
    def _above(self, x: Expr) -> Expr:
        """The upper tail as a tail, not as one minus the rest."""


class ClosedFormDistribution(Distribution):
    """One whose comparison with a control, and whose prediction, need no integral."""

    @abstractmethod
    def contrast_below(self, control: Distribution, x: Expr) -> Expr:
        """The probability that this against the control is below `x`."""

    @abstractmethod
    def contrast_quantile(self, control: Distribution, p: Expr) -> Expr: ...

    @abstractmethod
    def predictive_tails(self, data: Observed) -> tuple[Expr, Expr]:
        """The probabilities of at most, and of at least, what was observed."""
