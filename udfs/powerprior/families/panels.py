"""Where to put quadrature panels, so that they cover and resolve a family's densities."""

import math
from functools import cache

import numpy as np

from powerprior.errors import Inaccurate
from powerprior.families.base import Family, Spread
from powerprior.numerics.arrays import Floats, greatest, least
from powerprior.numerics.quadrature import TOO_NARROW, knots_between, on_lattice

# A density is negligible once its log has fallen by this much.
DEPTH = 36.0
# Nodes are rounded to 1e-16 of their position, which must be a negligible part of an SD.
_RESOLUTION = 1e-8


def extent(components: Family, depth: float = DEPTH) -> tuple[float, float]:
    """The interval outside which every component's log density has fallen by `depth`."""
    centre, scale, _, left_decay, right_decay = components.spread
    bulk = math.sqrt(2 * depth) * scale
    if greatest(np.abs(centre) / scale) > 1 / _RESOLUTION:
        raise Inaccurate(TOO_NARROW)
    return least(centre - bulk - depth / left_decay), greatest(centre + bulk + depth / right_decay)


def breakpoints(components: Family, depth: float = DEPTH) -> Floats:
    """A row of points for each component: its centre, and ever wider steps to past its extent."""
    spread = components.spread
    rungs, _ = _ladder(_steps(spread, depth) + 1)
    return spread.centre[:, None] + spread.detail[:, None] * rungs


def shared_breakpoints(components: Family, depth: float = DEPTH, coarseness: float = 1.0) -> Floats:
    """The breakpoints, `snapped` so that those of overlapping components coincide."""
    spread = components.spread
    rungs, gaps = _ladder(_steps(spread, depth), coarseness)
    detail = spread.detail[:, None]
    return on_lattice(spread.centre[:, None] + detail * rungs, detail * gaps).ravel()


def own_knots(components: Family) -> Floats:
    """Knots that cover and resolve all of `components`."""
    return knots_between(*extent(components), shared_breakpoints(components))


def _steps(spread: Spread, depth: float) -> int:
    slowest = least(spread.detail * np.minimum(spread.left_decay, spread.right_decay))
    return math.ceil(math.log(3 * math.sqrt(2 * depth) + depth / slowest, 3)) + 1


@cache
def _ladder(steps: int, coarseness: float = 1.0) -> tuple[Floats, Floats]:
    """Distances from a centre, and from each to the nearest other."""
    outward = 3.0 ** np.arange(1, steps + 1)
    rungs = np.concatenate([-outward[::-1], [0], outward])
    return rungs, coarseness * np.maximum(2 / 3 * np.abs(rungs), 3)
