"""Adaptive Gauss-Legendre integration on panels, whose ends are called knots."""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import legendre

from powerprior.errors import Inaccurate
from powerprior.numerics.arrays import Floats, greatest

_ORDER = 24
_NODES, _WEIGHTS = legendre.leggauss(_ORDER)
_NODES, _WEIGHTS = (_NODES + 1) / 2, _WEIGHTS / 2
# One product gives a panel's mean and its last two Legendre coefficients, which bound the error.
_PROJECTIONS = np.vstack(
    [_WEIGHTS, (2 * _ORDER - 2) * _WEIGHTS * legendre.legvander(2 * _NODES - 1, _ORDER - 1).T[-2:]]
)
# A kink between a panel's end and its first node would go unseen. So the ends can be sampled too,
# and what the nodes' polynomial misses there, over that gap, is two more errors.
_ENDS = np.array([1e-7, 1 - 1e-7])
_AT_THE_ENDS = np.linalg.solve(
    *(legendre.legvander(2 * each - 1, _ORDER - 1).T for each in (_NODES, _ENDS))
).T
_WITH_ENDS = (
    np.append(_NODES, _ENDS),
    np.block([[_PROJECTIONS, np.zeros((3, 2))], [_NODES[0] * np.c_[_AT_THE_ENDS, -np.eye(2)]]]),
)
# The rule is exact to twice the degree of those coefficients, so its error is far below this.
_TOLERANCE = 2e-9
_MAX_PANELS = 20_000
_MAX_ROUNDS = 40
_QUARTERS = np.arange(4) / 4
TOO_NARROW = (
    "The result cannot be found accurately, because a distribution is too narrow for its position. "
    "Check the inputs, or measure them from a nearer origin."
)


def panel_rule(knots: Floats) -> tuple[Floats, Floats]:
    """Nodes and weights for the panels between `knots`."""
    widths = np.diff(knots)[:, None]
    return (knots[:-1, None] + widths * _NODES).ravel(), (widths * _WEIGHTS).ravel()


def integrate(
    integrand: Callable[[Floats], Floats], knots: Floats, floor: float = 0.0, may_kink: bool = False
) -> Floats:
    """The integral across `knots`, splitting each panel that the rule does not resolve.

    `integrand` maps a column of points to a column for each integral wanted. The error is relative,
    or relative to `floor` where the integral is smaller than that. `may_kink` says that it may
    bend sharply, or jump, away from the knots.
    """
    nodes, projections = _WITH_ENDS if may_kink else (_NODES, _PROJECTIONS)
    starts, widths = knots[:-1], knots[1:] - knots[:-1]
    settled: Floats | float = 0.0
    for _ in range(_MAX_ROUNDS):
        points = starts[:, None] + widths[:, None] * nodes
        values = integrand(points.reshape(-1, 1)).reshape(len(starts), len(nodes), -1)
        projected = (projections @ values) * widths[:, None, None]
        total: Floats = settled + projected[:, 0].sum(axis=0)
        errors = np.abs(projected[:, 1:]) / np.maximum(np.abs(total), max(floor, 1e-290))
        if greatest(errors) <= _TOLERANCE:
            return total
        resolved = (errors <= _TOLERANCE).all(axis=(1, 2))
        settled = settled + projected[resolved, 0].sum(axis=0)
        starts, widths = starts[~resolved], widths[~resolved]
        if 4 * len(starts) > _MAX_PANELS:
            break
        starts = (starts[:, None] + widths[:, None] * _QUARTERS).ravel()
        widths = np.repeat(widths / 4, 4)
    raise Inaccurate(TOO_NARROW)


def snapped(points: Floats, coarseness: float = 1.0) -> Floats:
    """Breakpoints moved to powers-of-two lattices no wider than their own spacing.

    The lattices nest, so the breakpoints of overlapping components coincide and a mixture of
    hundreds needs few more panels than one component. Infinite breakpoints are dropped.
    """
    with np.errstate(invalid="ignore"):
        gaps = points[:, 1:] - points[:, :-1]
        gaps = np.where(gaps > 0, gaps, np.inf)
    spacing = np.minimum(gaps[:, 1:], gaps[:, :-1])
    usable = np.isfinite(spacing)
    return on_lattice(points[:, 1:-1][usable], coarseness * spacing[usable])


def on_lattice(points: Floats, spacing: Floats) -> Floats:
    """Each point rounded to the largest power of two that is within its `spacing`."""
    lattice = np.exp2(np.floor(np.log2(spacing)))
    knots: Floats = np.rint(points / lattice) * lattice
    return knots


def knots_between(low: float, high: float, *candidates: Floats) -> Floats:
    """The two ends and every candidate between them, in order."""
    knots: Floats = np.concatenate([*candidates, [low, high]])
    knots.sort()
    knots = knots[knots.searchsorted(low) : knots.searchsorted(high) + 1]
    return knots.compress(np.concatenate([[True], knots[1:] > knots[:-1]]))
