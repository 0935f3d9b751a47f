"""Where to put the panels of a quadrature grid that two arms share."""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from powerprior.families.base import Contrast, Family
from powerprior.families.panels import DEPTH, extent
from powerprior.numerics.arrays import Floats, least

# A panel spans this many times the finest detail near it, which is good to about 1e-12. Away from
# the posteriors, it may span this many times its distance from them.
_DETAILS_PER_PANEL = 8.0
_WIDENING = 1.1
_FEW_FEATURES = 100


class Features(NamedTuple):
    """Where some densities bend on the grid, and the interval that holds them."""

    centres: Floats
    details: Floats
    low: float
    high: float


@dataclass(frozen=True)
class ArmAxis:
    """An arm's link value at each point of the grid. The two arms' values there are a margin apart.

    So the grid may not reach one end of an arm's range, and is drawn out towards where it stops.
    """

    family: type[Family]
    contrast: Contrast = "ratio"
    shift: float = 0.0
    sign: float = 1.0

    def link(self, points: Floats) -> Floats:
        return self.sign * self.family.offset(self.sign * points, self.contrast, self.shift)

    def points(self, z: Floats) -> Floats:
        return self.sign * self.family.offset(self.sign * z, self.contrast, -self.shift)

    @property
    def stops_short(self) -> bool:
        return bool(self.shift and np.isfinite(self.ends).any())

    @cached_property
    def ends(self) -> Floats:
        return self.link(np.array([-np.inf, np.inf]))

    def log_slope(self, points: Floats, z: Floats) -> Floats:
        """Of `link`, but for a constant factor."""
        return self.family.log_jacobian(points) - self.family.log_jacobian(z)

    def features(self, components: Family) -> Features:
        centres, _, details, *_ = components.spread
        low, high = self.points(np.array(extent(components)))
        if not self.stops_short:
            return Features(self.points(centres), details, low, high)
        inside = np.clip(centres, self.ends[0] + details, self.ends[1] - details)
        centres = self.points(inside)
        details = np.abs(self.points(inside + details / 2) - self.points(inside - details / 2))
        details /= 1 + 2 * details
        # Towards where the grid stops, any density falls as exp(-distance).
        first, last = centres.min(), centres.max()
        low = first - DEPTH if math.isinf(low) else min(low, first - details.max())
        high = last + DEPTH if math.isinf(high) else max(high, last + details.max())
        return Features(centres, details, low, high)


def axes(family: type[Family], contrast: Contrast, shift: float) -> tuple[ArmAxis, ArmAxis]:
    """For the treated arm and the control."""
    higher, lower = _axes_apart(family, contrast, abs(shift))
    return (higher, lower) if shift >= 0 else (lower, higher)


def _axes_apart(family: type[Family], contrast: Contrast, margin: float) -> tuple[ArmAxis, ArmAxis]:
    """For the arm that is higher by a positive margin, and for the other."""
    if contrast != "difference":
        return ArmAxis(family), ArmAxis(family, contrast, -margin)
    if math.isinf(family.ends[1]):
        return ArmAxis(family, contrast, margin), ArmAxis(family)
    # The lower rate, and one minus the higher, each have 1 - margin to range over.
    room = math.log1p(-margin)
    return ArmAxis(family, "ratio", room, sign=-1), ArmAxis(family, "ratio", room)


def shared_knots(*features: Features) -> Floats:
    """As few panels as resolve the features: each takes an equal share of the panels wanted."""
    all_centres, all_details, lows, highs = zip(*features, strict=True)
    centres, details = np.concatenate(all_centres), np.concatenate(all_details)
    low, high = min(lows), max(highs)
    if len(centres) > _FEW_FEATURES:  # keep one of each width in each place
        grades = np.rint(4 * np.log2(details))
        places = np.rint(centres / np.exp2(grades / 4 + 1))
        _, kept = np.unique(places * 1024 + grades, return_index=True)
        centres, details = centres[kept], details[kept]
    # Each feature asks for widths at points that reach past both ends. A width grows only so fast.
    rungs, spans = _ladder(math.ceil(math.log2((high - low) / least(details))))
    points = (centres[:, None] + details[:, None] * rungs).ravel()
    order = points.argsort()
    points, widths = points[order], (details[:, None] * spans).ravel()[order]
    rise = _WIDENING * points
    from_below = np.minimum.accumulate(widths - rise) + rise
    from_above = np.minimum.accumulate((widths + rise)[::-1])[::-1] - rise
    widths = np.minimum(from_below, from_above)
    points = np.minimum(np.maximum(points, low), high)
    panels = np.zeros_like(points)
    ((points[1:] - points[:-1]) / np.sqrt(widths[1:] * widths[:-1])).cumsum(out=panels[1:])
    count = math.ceil(panels[-1])
    return np.asarray(np.interp(np.arange(count + 1) * (panels[-1] / count), panels, points))


@cache
def _ladder(doublings: int) -> tuple[Floats, Floats]:
    """Distances from a feature, and the width of panel that it asks for at each, in its details."""
    outward = 2.5 * 2.0 ** np.arange(doublings)
    rungs = np.concatenate([-outward, [0], outward])
    return rungs, np.maximum(_WIDENING * np.abs(rungs), _DETAILS_PER_PANEL)
