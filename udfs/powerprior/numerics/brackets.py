"""Many roots at once, each in its own bracket. scipy's solver spends five times as long a step."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from powerprior.errors import Inaccurate
from powerprior.numerics.arrays import Floats

Rows = NDArray[np.intp]

_MAX_STEPS = 300
_NEAR_ZERO = 1e-13


def rising_roots(function: Callable[[Floats, Rows], Floats], low: Floats, high: Floats) -> Floats:
    """Where each row's increasing `function(x, rows)`, of order 1, is 0; or else the nearer end.

    Chandrupatla's method: inverse quadratic interpolation where that is safe, and else bisection.
    """
    rows = np.arange(len(low))
    at_low, at_high = function(low, rows), function(high, rows)
    roots = np.where(at_low < 0, high, low)
    rows = np.flatnonzero((at_low < 0) & (at_high > 0))
    # The root is between the newest point, a, and b. The last point to be dropped is c.
    a, b, f_a, f_b = low[rows], high[rows], at_low[rows], at_high[rows]
    share = f_a / (f_a - f_b)
    for _ in range(_MAX_STEPS):
        if not len(rows):
            return roots
        roots[rows] = x = a + share * (b - a)
        f_x = function(x, rows)
        same = (f_x > 0) == (f_a > 0)
        c, f_c = np.where(same, a, b), np.where(same, f_a, f_b)
        a, b, f_a, f_b = x, np.where(same, b, a), f_x, np.where(same, f_b, f_a)
        going_on = (np.abs(f_a) > _NEAR_ZERO) & (np.abs(b - a) > 1e-15 * np.abs(a))
        if not going_on.all():
            rows = rows[going_on]
            a, b, c, f_a, f_b, f_c = (each[going_on] for each in (a, b, c, f_a, f_b, f_c))
        with np.errstate(divide="ignore", invalid="ignore"):
            across, up = (a - b) / (c - b), (f_a - f_b) / (f_c - f_b)
            slopes = f_c / (f_b - f_a) + (c - a) / (b - a) * f_b / (f_a - f_c)
            safe = (up * up < across) & ((1 - up) ** 2 < 1 - across)
            least = np.minimum(4e-16 * np.abs(a / (b - a)), 0.5)
            share = np.where(safe, np.maximum(f_a / (f_b - f_c) * slopes, least), 0.5)
    raise Inaccurate("The boundary could not be found accurately.")
