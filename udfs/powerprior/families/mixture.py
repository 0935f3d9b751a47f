"""The one kind of distribution: a finite mixture of one conjugate family."""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Protocol, Self, overload

import numpy as np
from numpy.typing import ArrayLike

from powerprior.errors import Inaccurate, NoAnswer, OutOfRange, WrongKind
from powerprior.families import guard_rows
from powerprior.families.base import LINK_EDGE, Evidence, Family
from powerprior.families.studies import StudyResult, current_evidence
from powerprior.families.tails import Tails
from powerprior.numerics.arrays import Floats, batches, least, log_sum, shares
from powerprior.numerics.domains import (
    DISCOUNT,
    LEVEL,
    MAX_COMPONENTS,
    PROBABILITY,
    Domain,
    check_length,
)
from powerprior.numerics.tables import Table

if TYPE_CHECKING:
    import pandas as pd

# A weight too small to store is held at this floor, so that an update can tell when it matters.
LEAST_WEIGHT = 1e-300

_WEIGHT = Domain(0, 1.001, "Weights are proportions from 0 to 1 that sum to 1.")
_BATCH_CELLS = 1_000_000


class Summary(NamedTuple):
    """Moments, median and an equal-tailed interval. A moment that would be refused is NaN."""

    mean: float
    sd: float
    median: float
    lower: float
    upper: float


def checked_weights(weights: Floats, tolerance: float) -> Floats:
    """Weights rescaled to sum to 1, if they are within `tolerance` of that already."""
    check_length("rows in the table", len(weights), MAX_COMPONENTS)
    _WEIGHT.check_all("A weight", weights)
    total = math.fsum(weights.tolist())
    if abs(total - 1) > tolerance + 1e-12:
        raise OutOfRange(
            f"The weights sum to {total:.12g}, not 1. Check that the range holds the whole table."
        )
    # Rounding alone is left, so that a table read back from its cells is the same table.
    return weights if abs(total - 1) < 1e-15 else weights / total


@dataclass(frozen=True, eq=False, repr=False)
class Mixture:
    """A prior or posterior. `discounts` holds each component's discount, where it has one.

    `guards` marks the rows that stand for what a fitted table leaves out: see `guard_rows`.
    """

    weights: Floats
    components: Family
    discounts: Floats | None = None
    guards: Floats | None = None

    def __post_init__(self) -> None:
        # Weights copied from a paper are rounded; those with other columns come from this library.
        tolerance = 1e-3 if self.discounts is None and self.guards is None else 1e-9
        object.__setattr__(self, "weights", checked_weights(self.weights, tolerance))
        domains = self.components.domains.items()
        for (name, domain), values in zip(domains, self.components.parameters, strict=True):
            if values.shape != self.weights.shape:
                raise WrongKind(f"There must be one {name} for each weight.")
            domain.check_all(name, values)
        if self.discounts is not None:
            DISCOUNT.check_all("discount", self.discounts)
        if self.guards is not None:
            guard_rows.check_marks(self.guards, self.family)

    @classmethod
    def of(cls, component: Family, discount: float | None = None) -> Self:
        """The mixture of one component."""
        return cls(np.array([1.0]), component, None if discount is None else np.array([discount]))

    @property
    def family(self) -> type[Family]:
        return type(self.components)

    def __len__(self) -> int:
        return len(self.weights)

    @cached_property
    def _key(self) -> tuple[object, ...]:
        return self.family, *((name, column.tobytes()) for name, column in self.table.items())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mixture) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __repr__(self) -> str:
        name = self.components.name
        if len(self) > 1:
            return f"Mixture of {len(self)} {name.lower()} distributions"
        first, second = self.components.parameters
        return f"{name}({first[0]:.10g}, {second[0]:.10g})"

    @property
    def table(self) -> Table:
        columns = Table(weight=self.weights)
        columns.update(zip(self.components.domains, self.components.parameters, strict=True))
        if self.discounts is not None:
            columns["discount"] = self.discounts
        if self.guards is not None:
            columns["guard"] = self.guards
        return columns

    def to_pandas(self) -> "pd.DataFrame":
        return self.table.to_pandas()

    def update(self, current: StudyResult) -> "Mixture":
        """The posterior after one study, in which the components that predicted it gain weight:

        w_k | y is proportional to w_k p_k(y), where p_k is component k's prior predictive.
        """
        evidence = current_evidence(self.family, current)
        guards = self.guards
        if guards is not None and evidence.size:  # any exposure makes every moment finite
            guards = np.minimum(guards, guard_rows.GUARD)
        return Mixture(*self.posteriors(evidence), self.discounts, guards)

    def posteriors(
        self, evidence: Evidence, log_factors: Floats | None = None
    ) -> tuple[Floats, Family]:
        """Updated weights and components; a column of evidence gives a row of each per result."""
        if len(self) == 1:
            components = self.components.update(evidence)
            return np.ones_like(components.parameters[0]), components
        log_fits, components = self.components.observe(evidence)
        log_weights = self.log_weights if log_factors is None else self.log_weights + log_factors
        weights = shares(log_weights + log_fits)
        present = self.weights > 0
        if (weights * (present & (self.weights < 2 * LEAST_WEIGHT))).max() > 1e-12:
            raise Inaccurate(
                "These data conflict with the prior so strongly that rows too light for a table "
                "would decide the result. Take the random-discount posterior of all the data."
            )
        if self.guards is not None:
            guard_rows.check_reach(weights @ (self.guards > 0))
        return np.maximum(weights, LEAST_WEIGHT * present), components

    @property
    def mean(self) -> float:
        self._check_moment(1)
        return float(self.weights @ self.components.mean)

    @property
    def within_variance(self) -> float:
        """The average of the components' variances: E[Var(theta | k)]."""
        self._check_moment(2)
        return float(self.weights @ self.components.variance)

    @property
    def between_variance(self) -> float:
        """The variance of the components' means: Var(E[theta | k])."""
        self._check_moment(2)
        means = self.components.mean
        gaps = means - means[self.weights.argmax()]  # exactly 0 where the means are all alike
        return float(self.weights @ (gaps - self.weights @ gaps) ** 2)

    @property
    def variance(self) -> float:
        return self.within_variance + self.between_variance

    @property
    def sd(self) -> float:
        return math.sqrt(self.variance)

    @property
    def mean_discount(self) -> float:
        if self.discounts is None:
            raise WrongKind(
                "The table has no discount column. Use a power prior or posterior with one "
                "discount, fixed or random."
            )
        return min(float(self.weights @ self.discounts), 1.0)

    @overload
    def cdf(self, x: float) -> float: ...
    @overload
    def cdf(self, x: ArrayLike) -> Floats: ...
    def cdf(self, x: ArrayLike) -> Floats | float:
        """The probability at or below `x`."""
        return self.tail(self._link("x", x), upper=False)[()]

    @overload
    def prob_above(self, x: float) -> float: ...
    @overload
    def prob_above(self, x: ArrayLike) -> Floats: ...
    def prob_above(self, x: ArrayLike) -> Floats | float:
        return self.tail(self._link("x", x), upper=True)[()]

    def prob_between(self, low: float, high: float) -> float:
        ends = np.array([self._link("low", low), self._link("high", high)])[:, None]
        if low > high:
            raise OutOfRange(f"low is {low:g}, which is above high, {high:g}. Swap them.")
        below, above = (self.components.tail(ends, upper) for upper in (False, True))
        # Each component subtracts within its smaller tail, where the digits are.
        between = np.where(below[0] < 0.5, below[1] - below[0], above[0] - above[1])
        return float(np.clip(self.weights @ between, 0, 1))

    @overload
    def pdf(self, x: float) -> float: ...
    @overload
    def pdf(self, x: ArrayLike) -> Floats: ...
    def pdf(self, x: ArrayLike) -> Floats | float:
        z = self._link("x", x)
        at_end = np.isinf(z)
        inside = np.where(at_end, 0.0, z)
        with np.errstate(over="ignore"):
            density = np.array(np.exp(self.log_density(inside) - self.family.log_jacobian(inside)))
        for end in set(z[at_end].tolist()):
            density[z == end] = self._density_at_end(end)
        if np.isinf(density).any():
            raise OutOfRange(
                "The density is infinite at that end of the range, because a shape is below 1. "
                "Use an x inside the range."
            )
        return density[()]

    @overload
    def quantile(self, p: float) -> float: ...
    @overload
    def quantile(self, p: ArrayLike) -> Floats: ...
    def quantile(self, p: ArrayLike) -> Floats | float:
        levels = np.asarray(p, float)
        PROBABILITY.check_all("p", levels)
        z = np.array(self.link_quantiles(levels.ravel().tolist()))
        return self.family.unlink(z).reshape(levels.shape)[()]

    def summary(self, level: float = 0.95) -> Summary:
        tail = (1 - LEVEL.check("level", level)) / 2
        mean = sd = math.nan
        with suppress(NoAnswer, Inaccurate):
            mean = self.mean
            sd = self.sd
        return Summary(mean, sd, *self.quantile([0.5, tail, 1 - tail]).tolist())

    # As a `Prior`, which does not adapt.

    @property
    def fixed(self) -> Self:
        return self

    def adapt(self, evidence: Evidence) -> "Adaptation":
        return Adaptation(self, evidence)

    def change_points(self, standard_error: float) -> Floats:
        return np.empty(0)

    # On the link scale, unchecked: what the numerical methods build on.

    @cached_property
    def log_weights(self) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self.weights)

    def tail(self, z: Floats, upper: bool) -> Floats:
        tails = [self.components.tail(part, upper) @ self.weights for part in self._columns(z)]
        return np.minimum(np.concatenate(tails), 1).reshape(z.shape)

    def log_density(self, z: Floats) -> Floats:
        if len(self) == 1:
            return self.components.log_density(z.ravel()).reshape(z.shape)
        logs = [self.components.log_density(part) + self.log_weights for part in self._columns(z)]
        return np.concatenate([log_sum(part) for part in logs]).reshape(z.shape)

    def link_quantile(self, p: float) -> float:
        return self.link_quantiles([p])[0]

    def link_quantiles(self, levels: list[float]) -> list[float]:
        inside = [p for p in levels if 0 < p < 1]
        if inside and self.guards is not None:
            smallest = min(min(inside), 1 - max(inside))
            guard_rows.check_tail(smallest, float(self.weights @ (self.guards > 0)))
        found = iter(self.tails.quantiles(inside) if inside else ())
        return [next(found) if 0 < p < 1 else self._link_end(p) for p in levels]

    @cached_property
    def tails(self) -> Tails:
        return Tails(self.weights, self.components)

    @cached_property
    def bulk(self) -> "Mixture":
        """Without the rows that rounding would lose from a total."""
        return self.without_light_rows(1e-16)

    def without_light_rows(self, lightest: float) -> "Mixture":
        if least(self.weights) > lightest:
            return self
        heavy = self.weights > lightest
        return Mixture(self.weights[heavy], self.components[heavy])

    def _check_moment(self, order: int) -> None:
        if self.guards is not None:
            guard_rows.check_moment(order, self.weights, self.components, self.guards)

    def _columns(self, z: Floats) -> list[Floats]:
        column = z.reshape(-1, 1)
        return [column[part] for part in batches(z.size or 1, _BATCH_CELLS // len(self))]

    def _link(self, name: str, x: ArrayLike) -> Floats:
        values = np.asarray(x, float)
        self.family.support.check_all(name, values)
        return np.asarray(self.family.link(values))

    def _link_end(self, p: float) -> float:
        if math.isinf(self.family.ends[int(p)]):
            raise OutOfRange(
                f"p is {p:g}, but this distribution has no end on that side. "
                "Enter a p between 0 and 1."
            )
        return math.inf if p else -math.inf

    def _density_at_end(self, end: float) -> float:
        """Near an end the density is a power of the distance, which is flat at a shape of 1."""
        spread = self.components.spread
        shapes = np.where(self.weights > 0, spread.left_decay if end < 0 else spread.right_decay, 2)
        if shapes.min() < 1:
            return math.inf
        z = np.array([math.copysign(LINK_EDGE, end)])
        logs = (self.components.log_density(z) - self.family.log_jacobian(z))[shapes == 1]
        return float(self.weights[shapes == 1] @ np.exp(logs))


class Adaptation(NamedTuple):
    """How each of a column of results is analysed: for result i,

    posterior(theta) is proportional to L(theta | evidence_i) sum_k factor_ik w_k f_k(theta).
    """

    prior: Mixture  # the weights w and components f
    evidence: Evidence  # the result, plus any history that is borrowed for it
    log_factors: Floats | None = None  # a row for each result; None leaves the weights alone

    def posteriors(self) -> tuple[Floats, Family]:
        """A row of weights and a row of components for each result."""
        return self.prior.posteriors(self.evidence, self.log_factors)


class _HasFamily(Protocol):
    @property
    def family(self) -> type[Family]: ...


def common_family(**named: _HasFamily) -> type[Family]:
    """The family of tables that are used together."""
    (first_name, first), *others = named.items()
    for name, other in others:
        if other.family is not first.family:
            raise WrongKind(
                f"{first_name} is a {first.family.name} table but {name} is a "
                f"{other.family.name} table. Use the same kind of endpoint for both."
            )
    return first.family
