"""The discount function: borrow more, the more alike the current and historical posteriors are."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from powerprior.errors import WrongKind
from powerprior.families import Normal
from powerprior.families.base import LINK_EDGE, Evidence, Family
from powerprior.families.contrast_integral import ContrastIntegral
from powerprior.families.mixture import Mixture
from powerprior.families.panels import DEPTH
from powerprior.families.studies import History
from powerprior.numerics.arrays import Floats, batches
from powerprior.numerics.domains import DISCOUNT, Domain
from powerprior.priors.adaptive.base import DiscountRule, pooled
from powerprior.priors.fixed_discount import UNIFORM

_SHAPE = Domain(0.1, 100, "Enter a Weibull shape from 0.1 to 100, such as 3.")
_SCALE = Domain(0.001, 1000, "Enter a Weibull scale from 0.001 to 1000, such as 0.135.")
_RESULTS_AT_ONCE = 128


@dataclass(frozen=True)
class DiscountFunction(DiscountRule):
    """The discount prior of Haddad et al. (2017), as bayesDP's "fixed" method defines it:

        d(y) = max_discount W(p),  where  p = 2 min(P(theta < theta_0), P(theta > theta_0)).

    theta and theta_0 are `initial` updated by the current data alone and by history alone. W(p) is
    p, or with a shape and a scale the Weibull CDF, 1 - exp(-(p / scale)^shape).
    """

    label = "discount function"

    max_discount: float
    weibull_shape: float | None = None
    weibull_scale: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        DISCOUNT.check("max_discount", self.max_discount)
        if self.weibull_shape is not None and self.weibull_scale is not None:
            _SHAPE.check("shape", self.weibull_shape)
            _SCALE.check("scale", self.weibull_scale)
        elif self.weibull_shape is not None or self.weibull_scale is not None:
            raise WrongKind(
                "Give both shape and scale for a Weibull function, or neither for the identity."
            )

    def discounts(self, evidence: Evidence) -> Floats:
        tails = self._nearer_tails(self.initial.components.update(evidence)[:, 0])[:, None]
        p: Floats = 2 * np.minimum(tails, 1 - tails)
        if self.weibull_shape is not None and self.weibull_scale is not None:
            p = -np.expm1(-((p / self.weibull_scale) ** self.weibull_shape))
        return self.max_discount * p

    def change_points(self, standard_error: float) -> Floats:
        """The peak, where the two posteriors have the same mean."""
        start, mean = self.initial.components, self._historical.components.mean
        return mean + (mean - start.mean) * standard_error**2 / start.variance

    @cached_property
    def _historical(self) -> Mixture:
        return Mixture.of(self.initial.components.update(self.history))

    def _nearer_tails(self, current: Family) -> Floats:
        """The chance that history lies on the far side of each posterior from its own mean."""
        past = self._historical.components
        gaps = current.mean - past.mean
        if self.family is Normal:
            return special.ndtr(-np.abs(gaps) / np.sqrt(current.variance + past.variance))
        # A shape below 1 magnifies a small p, which then needs its leading digits.
        depth = LINK_EDGE if (self.weibull_shape or 1) < 1 else DEPTH
        tails = np.empty_like(gaps)
        for upper in (False, True):
            side = np.flatnonzero((gaps > 0) == upper)
            for batch in batches(len(side), _RESULTS_AT_ONCE):
                rows = side[batch]
                integral = ContrastIntegral(self._historical, current[rows], "difference", depth)
                tails[rows] = integral.tail(0, upper)
        return tails


def discount_function(
    historical: History,
    max_discount: float = 1.0,
    shape: float | None = None,
    scale: float | None = None,
    initial: Mixture = UNIFORM,
) -> DiscountFunction:
    """The rule for these studies, which are compared and borrowed as one."""
    return DiscountFunction(*pooled(historical, initial), initial, max_discount, shape, scale)
