"""What the rest of the library needs from a conjugate family.

An instance is an array of distributions of one family. Much of the work is done on the family's
link scale, `z` (logit, log or identity), where densities are smooth, log-concave and unbounded.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np

from powerprior.numerics.arrays import Floats, Numbers
from powerprior.numerics.domains import Domain

Contrast = Literal["difference", "ratio", "odds_ratio"]

# Beyond this distance on a log or logit scale, exp(z) leaves the range of floating point.
LINK_EDGE = 690.0


@dataclass(frozen=True, slots=True)
class Evidence:
    """Data in the form that adds up across studies and scales with a discount.

    The estimate is total / size. `rest` is size - total, carried apart so that a few non-events
    among millions keep their digits.
    """

    total: Numbers
    size: Numbers
    rest: Numbers = 0.0

    def __add__(self, other: "Evidence") -> "Evidence":
        return Evidence(self.total + other.total, self.size + other.size, self.rest + other.rest)

    def __mul__(self, discount: Numbers) -> "Evidence":
        return Evidence(self.total * discount, self.size * discount, self.rest * discount)

    def __getitem__(self, index: Any) -> "Evidence":
        parts = np.broadcast_arrays(self.total, self.size, self.rest)
        return Evidence(*(part[index] for part in parts))


NO_EVIDENCE = Evidence(0.0, 0.0)


class Spread(NamedTuple):
    """Where a density bends on the link scale, and how its tails fall."""

    centre: Floats
    scale: Floats  # about one standard deviation
    detail: Floats  # the finest feature, which is less than `scale` for a skewed density
    left_decay: Numbers  # the density falls as exp(-decay x distance); infinite if faster
    right_decay: Numbers


class Family(ABC):
    """An array of conjugate distributions. Subclasses are dataclasses of two parameter arrays."""

    name: ClassVar[str]
    endpoint: ClassVar[str]
    domains: ClassVar[dict[str, Domain]]  # by parameter, in the order of the table's columns
    support: ClassVar[Domain]
    ends: ClassVar[tuple[float, float]]
    differences: ClassVar[Domain]
    contrasts: ClassVar[tuple[Contrast, ...]]

    @abstractmethod
    def __init__(self, first: Floats, second: Floats, /) -> None: ...

    @property
    @abstractmethod
    def parameters(self) -> tuple[Floats, Floats]: ...

    def __getitem__(self, index: Any) -> Self:
        first, second = self.parameters
        if first.shape != second.shape:
            first, second = np.broadcast_arrays(first, second)
        return type(self)(first[index], second[index])

    @classmethod
    def joined(cls, *parts: "Family") -> Self:
        """Several arrays of this family, end to end."""
        return cls(*map(np.concatenate, zip(*(each.parameters for each in parts), strict=True)))

    # Data

    @staticmethod
    @abstractmethod
    def check_study(y: float, n: float, y_name: str, n_name: str) -> None:
        """Refuse a result that this endpoint cannot produce."""

    @staticmethod
    @abstractmethod
    def evidence(y: Numbers, n: Numbers) -> Evidence: ...

    @staticmethod
    @abstractmethod
    def as_study(evidence: Evidence) -> tuple[float, float]:
        """The y and n of one study that holds this evidence."""

    @classmethod
    @abstractmethod
    def pivot(cls, y: float, n: float, upper: bool) -> Self | None:
        """The distribution whose CDF at a parameter value is the chance of a result of y or more.

        With `upper` false, its upper tail is the chance of y or less. None where that is certain.
        """

    # Conjugacy

    @abstractmethod
    def update(self, evidence: Evidence) -> Self: ...

    def log_predictive(self, evidence: Evidence) -> Floats:
        """The log chance of the data, minus its largest value over the parameter."""
        return self.observe(evidence)[0]

    def observe(self, evidence: Evidence) -> tuple[Floats, Self]:
        """`log_predictive` and `update` together, which share some of their work."""
        posterior = self.update(evidence)
        return self._log_predictive(evidence, posterior), posterior

    @abstractmethod
    def _log_predictive(self, evidence: Evidence, posterior: Self) -> Floats: ...

    @abstractmethod
    def negligible_discount(self, history: Evidence) -> float:
        """A discount below which `history` hardly changes this one distribution."""

    # Summaries

    @property
    @abstractmethod
    def size(self) -> Floats:
        """The information held, in the units of `Evidence.size`."""

    @property
    @abstractmethod
    def local_size(self) -> Floats:
        """The expected ratio of local information to that of one observation."""

    @property
    @abstractmethod
    def mean(self) -> Floats: ...

    @property
    @abstractmethod
    def variance(self) -> Floats: ...

    @abstractmethod
    def quantile(self, p: float) -> Floats: ...

    # The link scale

    @staticmethod
    @abstractmethod
    def link(x: Floats) -> Floats: ...

    @staticmethod
    @abstractmethod
    def unlink(z: Floats) -> Floats: ...

    @staticmethod
    @abstractmethod
    def log_jacobian(z: Floats) -> Floats:
        """The log of dx/dz."""

    @staticmethod
    @abstractmethod
    def offset(z: Floats, contrast: Contrast, shift: float) -> Floats:
        """The value whose contrast against `z` is `shift` (a log, for ratios); infinite if none."""

    @staticmethod
    @abstractmethod
    def link_estimate(evidence: Evidence) -> tuple[Floats, Floats]:
        """Each study's estimate on the link scale, and its variance; approximate for counts."""

    @classmethod
    @abstractmethod
    def kernel(cls, z: Floats, precision: Floats) -> Self:
        """The distributions that peak at `z`, where their log density has this curvature."""

    @property
    @abstractmethod
    def spread(self) -> Spread: ...

    @property
    @abstractmethod
    def extremes(self) -> Floats:
        """The farthest values that a later study could plausibly point to."""

    @abstractmethod
    def log_density(self, z: Floats) -> Floats: ...

    @abstractmethod
    def score(self, z: Floats) -> Floats:
        """The slope of `log_density`."""

    @abstractmethod
    def tail(self, z: Floats, upper: bool) -> Floats:
        """The probability above or below `z`, never found as 1 minus a number near 1."""


class CountFamily(Family):
    """A family whose studies count events, so that a trial's outcomes can be listed."""

    @staticmethod
    def as_study(evidence: Evidence) -> tuple[float, float]:
        return float(evidence.total), float(evidence.size)

    @staticmethod
    @abstractmethod
    def most_events(n: float) -> float: ...

    @staticmethod
    @abstractmethod
    def cumulant(z: Floats) -> Floats:
        """The log likelihood is y z - n cumulant(z)."""

    @staticmethod
    @abstractmethod
    def log_likelihood(evidence: Evidence, z: Floats) -> Floats:
        """Without its constant."""

    @staticmethod
    @abstractmethod
    def log_peak(y: Floats, n: Numbers) -> Floats:
        """The log chance of y events at the rate y / n, constant included."""

    @staticmethod
    @abstractmethod
    def more_ways(y: Floats, n: float) -> Floats:
        """The likelihood's constant at y + 1 events, over that at y."""
