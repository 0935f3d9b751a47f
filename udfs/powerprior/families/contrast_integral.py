"""The integral that compares two arms: one's density times the other's tail."""

import numpy as np

from powerprior.errors import OutOfRange
from powerprior.families.base import Contrast, Family
from powerprior.families.mixture import Mixture
from powerprior.families.panels import DEPTH, extent, shared_breakpoints
from powerprior.families.tails import SMALL, Tails
from powerprior.numerics.arrays import Floats, greatest
from powerprior.numerics.quadrature import integrate, knots_between

_ENDS = np.array([-np.inf, np.inf])
_COARSENESS = 1.5  # beyond this, the panels that must be split cost more than those saved
_MAX_WORK = 500_000  # panels times rows: about a gigabyte and a few seconds


class ContrastIntegral:
    """`other` against each of `rivals` or, with `weights`, against their mixture.

    At the usual `depth`, a probability below `SMALL` may lose its leading digits.
    """

    def __init__(
        self,
        other: Mixture,
        rivals: Family,
        contrast: Contrast,
        depth: float = DEPTH,
        weights: Floats | None = None,
    ) -> None:
        self._other, self._rivals, self._weights = other, rivals, weights
        self._contrast, self._is_deep = contrast, depth > DEPTH
        self._rival_column = rivals[:, None]  # numpy is quickest along the many points
        self._extent = extent(rivals, depth)
        self._rival_knots = shared_breakpoints(rivals, depth, _COARSENESS)
        # Where the tail reaches an end of its range, the integrand has a kink.
        own = shared_breakpoints(other.components, DEPTH, _COARSENESS)
        self._other_knots = np.concatenate([own, _ENDS])

    def tail(self, shift: float, upper: bool) -> Floats:
        """The probability that the contrast lies above, or below, `shift`."""
        other_knots = self._rivals.offset(self._other_knots, self._contrast, -shift)
        knots = knots_between(*self._extent, self._rival_knots, other_knots)
        if len(knots) * (len(self._other) + len(self._rivals.spread.centre)) > _MAX_WORK:
            raise OutOfRange(
                "The tables have too many distinct rows to compare. Use shorter tables."
            )
        own_tail = self._other.tails.exact if self._is_deep else self._other.tails.quick

        def other_tail(z: Floats) -> Floats:
            return own_tail(self._rivals.offset(z, self._contrast, shift), upper)

        def integrand(column: Floats) -> Floats:
            z = column.ravel()
            densities = np.exp(self._rival_column.log_density(z))
            if self._weights is not None:
                densities = self._weights.dot(densities)
            return (densities * other_tail(z)).T

        if self._is_deep and self._weights is not None:
            masses = Tails(self._weights, self._rivals).exact(knots, not upper)
            tails = other_tail(knots)
            knots = knots[_that_matter(masses, tails) if upper else _that_matter(tails, masses)]
        return np.minimum(integrate(integrand, knots, floor=0 if self._is_deep else SMALL), 1)


def _that_matter(rising: Floats, falling: Floats) -> slice:
    """The knots that hold all of the integral, from each arm's tail at every knot.

    Left of a knot the integral is at most `rising`, and right of it at most `falling`. In all, it
    is at least their product.
    """
    negligible = 1e-16 * greatest(rising * falling)
    return slice(max((rising < negligible).sum() - 1, 0), (falling >= negligible).sum() + 1)
