"""Root finding: one root of an increasing function, or every crossing of many functions."""

import math
from collections.abc import Callable

import numpy as np
from scipy import special

from powerprior.errors import Inaccurate
from powerprior.numerics.arrays import Floats

_MAX_STEPS = 300


def probit(p: Floats | float) -> Floats:
    """A scale on which tail probabilities are nearly straight lines, kept finite."""
    return np.asarray(special.ndtri(np.clip(p, 1e-300, 1 - 1e-16)))


def invert(
    tail: Callable[[float, bool], float], p: float, centre: float, scale: float, unit: float
) -> float:
    """The quantile of a distribution known by `tail(x, upper)` and roughly by centre and scale.

    On the probit scale the nearer tail is almost a straight line, so a polynomial through the last
    few points foretells the root, commonly to eleven digits of `unit` after four or five. Steps
    stay inside a bracket that only shrinks.
    """
    upper = p > 0.5
    sign, target = -1 if upper else 1, float(special.ndtri(min(p, 1 - p)))
    x = centre + sign * scale * target
    low, high = -math.inf, math.inf
    stride = earlier_step = last_step = scale
    curve = _InverseCurve()
    for _ in range(_MAX_STEPS):
        gap = sign * (float(special.ndtri(min(max(tail(x, upper), 0.0), 1.0))) - target)
        if gap == 0:
            return x
        low, high = (x, high) if gap < 0 else (low, x)
        tolerance = 1e-12 * unit + 1e-15 * abs(x)

        step, error = curve.step_to_zero(x, gap, slope=stride)
        if error < 10 * tolerance and abs(gap) < 1e-6:
            return min(max(x + step, low), high)

        if math.isinf(high - low):
            stride *= 3
            if not (low < x + step < high and abs(step) < stride):
                step = math.copysign(stride, -gap)
        elif high - low < tolerance:
            return (low + high) / 2
        elif not (low < x + step < high and abs(step) < earlier_step / 2):
            step = (low + high) / 2 - x  # polynomials can bounce between modes; halving cannot
        earlier_step, last_step = last_step, abs(step)
        x += step
    raise Inaccurate(f"The quantile at {p:g} could not be found accurately.")


class _InverseCurve:
    """x as a polynomial in the gap, through the last five points, in Newton's form."""

    def __init__(self) -> None:
        self._gaps: list[float] = []  # newest first
        self._differences: list[float] = []

    def step_to_zero(self, x: float, gap: float, slope: float) -> tuple[float, float]:
        """Add a point: the step from it to the root, and its error. A lone point uses `slope`."""
        if gap in self._gaps or math.isinf(gap):  # where the tail is flat, start afresh
            self._gaps, self._differences = [], []
        step, term, factor, nearness, differences = 0.0, math.inf, -gap, 1.0, [x]
        for old_gap, older in zip(self._gaps, self._differences, strict=True):
            differences.append((differences[-1] - older) / (gap - old_gap))
            term = differences[-1] * factor
            step += term
            factor *= -old_gap
            if abs(old_gap) < 1:
                nearness *= old_gap
        if math.isfinite(gap):
            self._gaps, self._differences = [gap, *self._gaps[:3]], differences[:4]
        if len(differences) == 1:
            return -gap * slope, math.inf
        # The last term can be small by chance, so the points themselves must also be near.
        return step, max(abs(term), abs(step * nearness) / 10)


def crossings(function: Callable[[Floats, Floats], Floats], grid: Floats, values: Floats) -> Floats:
    """Where each of several smooth functions changes sign, as rows padded with infinity.

    `values` has a row for each function, sampled on `grid`, and `function(x, row)` evaluates
    them anywhere. A turn towards zero between samples is followed to its tip, so that a pair of
    crossings closer than the grid is found too.
    """
    from scipy.optimize import elementwise  # slow to load, and most formulas never need it

    positive = values > 0
    row, left = np.nonzero(positive[:, 1:] != positive[:, :-1])
    low, high = grid[left], grid[left + 1]

    side = np.where(positive[:, 1:-1], 1.0, -1.0)
    before, at, after = side * values[:, :-2], side * values[:, 1:-1], side * values[:, 2:]
    turn_row, turn = np.nonzero(
        (before > at) & (after >= at) & (at < 2 * (before + after - 2 * at))
    )
    if len(turn):

        def towards_zero(x: Floats, row: Floats, side: Floats) -> Floats:
            return side * function(x, row)

        tip = elementwise.find_minimum(
            towards_zero,
            (grid[turn], grid[turn + 1], grid[turn + 2]),
            args=(turn_row, side[turn_row, turn]),
        )
        through = tip.f_x < 0
        row = np.concatenate([row, turn_row[through], turn_row[through]])
        low = np.concatenate([low, grid[turn][through], tip.x[through]])
        high = np.concatenate([high, tip.x[through], grid[turn + 2][through]])
    if not len(row):
        return np.empty((len(values), 0))

    found = elementwise.find_root(
        function, (low, high), args=(row,), tolerances={"xrtol": 1e-14, "fatol": 1e-14}
    )
    # Rounding can move a sample that was all but zero to the other side; it is then the root.
    nearer = np.where(np.abs(found.f_bracket[0]) < np.abs(found.f_bracket[1]), *found.bracket)
    roots = np.where(found.success, found.x, nearer)
    order = np.lexsort((roots, row))
    row, roots = row[order], roots[order]
    place = np.arange(len(row)) - np.searchsorted(row, row)
    padded = np.full((len(values), place.max() + 1), np.inf)
    padded[row, place] = roots
    return padded
