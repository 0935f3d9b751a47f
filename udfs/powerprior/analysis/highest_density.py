"""The highest-density interval of a distribution."""

import math
from typing import NamedTuple

import numpy as np

from powerprior.errors import NoAnswer
from powerprior.families.mixture import Mixture
from powerprior.families.panels import own_knots
from powerprior.numerics.arrays import Floats
from powerprior.numerics.domains import LEVEL
from powerprior.numerics.quadrature import panel_rule

# A piece with less probability than this is ignored, as is a spike at the very end of the range.
_NEGLIGIBLE = 1e-7
_TIE = 1e-9  # between log densities


class Interval(NamedTuple):
    lower: float
    upper: float


def highest_density_interval(distribution: Mixture, level: float = 0.95) -> Interval:
    """The region {theta: density(theta) >= c} that has probability `level`, if it is one interval.

    The density is that of the parameter itself, not of its logit or log.
    """
    from scipy.optimize import brentq  # slow to load, and most formulas never need it

    LEVEL.check("level", level)
    mixture, family = distribution.without_light_rows(1e-15), distribution.family

    def heights(z: Floats) -> Floats:
        return mixture.log_density(z) - family.log_jacobian(z)

    z, widths = panel_rule(own_knots(mixture.components))
    masses, logs = np.exp(mixture.log_density(z)) * widths, heights(z)
    below = np.cumsum(masses)
    central = (below > _NEGLIGIBLE) & (below - masses < 1 - _NEGLIGIBLE)
    peak = int(np.where(central, logs, -np.inf).argmax())

    def ends(p: float) -> Floats:
        levels = np.clip([p, p + level], _NEGLIGIBLE / 100, 1 - _NEGLIGIBLE / 100)
        return np.array([mixture.link_quantile(each) for each in levels.tolist()])

    def excess(p: float) -> float:
        return -np.diff(heights(ends(p))).item()

    # The interval holds the mode, so only one lower tail in this bracket gives equal heights.
    around_peak = mixture.tail(z[np.clip([peak - 1, peak + 1], 0, len(z) - 1)], False)
    least, most = max(around_peak[0] - level, 0), min(around_peak[1], 1 - level)
    spike = 2 * _NEGLIGIBLE
    if excess(least) < 0 < excess(most):
        p = brentq(excess, least, most, xtol=1e-15)
    elif least + spike < most - spike and excess(least + spike) < 0 < excess(most - spike):
        p = brentq(excess, least + spike, most - spike, xtol=1e-15)
    else:
        p = least if excess((least + most) / 2) >= 0 else most

    low, high = ends(p)
    cut, inside = heights(np.array([low, high])).min(), (z > low) & (z < high)
    if masses @ np.where(inside, logs < cut - _TIE, logs > cut + _TIE) > 10 * _NEGLIGIBLE:
        raise NoAnswer(
            "The highest-density region is in pieces, so it is no interval. Use equal tails."
        )
    slid = p + (1 - level) * np.array([-0.01, 0.01])
    if any(0 < each < 1 - level and np.ptp([cut, *heights(ends(each))]) < _TIE for each in slid):
        raise NoAnswer(
            "The density is flat at the interval's ends, so many intervals are as short. Use equal "
            "tails."
        )
    lower, upper = family.unlink(np.array([low, high])).tolist()
    first, last = family.ends
    return Interval(
        first if p == 0 and math.isfinite(first) else lower,
        last if p == 1 - level and math.isfinite(last) else upper,
    )
