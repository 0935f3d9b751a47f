"""A smooth function's running integral as a polynomial on each panel, for cheap repeated use."""

from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate

import numpy as np
from numpy.polynomial import chebyshev, polynomial

from powerprior.numerics.arrays import Floats, greatest

_ORDER = 24
_NODES = chebyshev.chebpts1(_ORDER)
# From values at the nodes to the Chebyshev coefficients of their integral from -1.
_INTEGRAL = chebyshev.chebint(np.linalg.inv(chebyshev.chebvander(_NODES, _ORDER - 1)), lbnd=-1).T
# From those to the coefficients of powers. Merged into one product, they would magnify rounding.
_POWERS = np.eye(_ORDER + 1)
for _degree in range(2, _ORDER + 1):
    _POWERS[_degree] = 2 * np.roll(_POWERS[_degree - 1], 1) - _POWERS[_degree - 2]
_TOLERANCE = 1e-12


class Antiderivative:
    """A row of `coefficients` is one panel's polynomial, in a variable that runs from -1 to 1."""

    def __init__(self, knots: Floats, coefficients: Floats) -> None:
        self._knots, self._coefficients = knots.tolist(), coefficients
        self._highest_first = coefficients[:, ::-1].tolist()

    def __call__(self, x: Floats) -> Floats:
        """Beyond the knots, it keeps its value at the nearer end."""
        place = np.interp(x, self._knots, np.arange(len(self._knots)))
        panel = np.minimum(place.astype(int), len(self._coefficients) - 1)
        coefficients = self._coefficients.T[:, panel]
        values: Floats = polynomial.polyval(2 * (place - panel) - 1, coefficients, tensor=False)
        return values

    def at(self, x: float) -> float:
        """One point between the knots, without the cost of arrays."""
        knots = self._knots
        panel = bisect_right(knots, x, hi=len(knots) - 1) - 1
        within = 2 * (x - knots[panel]) / (knots[panel + 1] - knots[panel]) - 1
        value = 0.0
        for coefficient in self._highest_first[panel]:
            value = value * within + coefficient
        return value


def antiderivative(
    function: Callable[[Floats], Floats], knots: Floats, start: float, floor: float
) -> Antiderivative | None:
    """`start` plus the integral of a positive function from the first knot.

    It is good to about twelve digits of its value, or of `floor` where that is larger. None if the
    panels are too wide for that.
    """
    radii = (knots[1:] - knots[:-1])[:, None] / 2
    points = knots[:-1, None] + radii * (1 + _NODES)
    series = (function(points.ravel()).reshape(points.shape) * radii).dot(_INTEGRAL)
    starts = np.array([*accumulate(series[:-1].sum(axis=1).tolist(), initial=start)])
    errors = np.abs(series[:, -2:]).T / np.maximum(starts, floor)
    series[:, 0] += starts
    return Antiderivative(knots, series.dot(_POWERS)) if greatest(errors) <= _TOLERANCE else None
