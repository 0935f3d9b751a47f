"""A mixture's tails and quantiles, on the link scale.

A component's tail costs as much as thirty values of its density. So a long mixture's density is
integrated once into polynomials, which stand in for its tail wherever that is not small.
"""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import special

from powerprior.errors import Inaccurate
from powerprior.families.base import Family
from powerprior.families.panels import own_knots
from powerprior.numerics.antiderivative import Antiderivative, antiderivative
from powerprior.numerics.arrays import Floats, batches, least
from powerprior.numerics.roots import invert

# A probability below this keeps its leading digits only if it is found from exact tails.
SMALL = 1e-5

_LONG = 12  # rows
_BATCH_CELLS = 100_000
_MAX_PANELS = 300
_THIRDS = np.arange(3) / 3  # to follow a density takes narrower panels than to integrate it
_PANEL_WIDTH = 4.5  # in units of the finest detail
_CENTRAL = 0.004  # the smallest tail whose quantile is read from polynomials


class Tails:
    def __init__(self, weights: Floats, components: Family) -> None:
        self._weights, self._components = weights, components

    def exact(self, z: Floats, upper: bool) -> Floats:
        tails: Floats = self._components.tail(z[:, None], upper).dot(self._weights)
        return tails

    def quick(self, z: Floats, upper: bool) -> Floats:
        """As good as `exact` in an average that comes to more than `SMALL`."""
        if len(self._weights) >= _LONG and (curve := self._upper if upper else self._lower):
            return curve(-z if upper else z)
        return self.exact(z, upper)

    def quantiles(self, levels: Sequence[float]) -> list[float]:
        """`levels` lie strictly between 0 and 1."""
        centres, scales, details, *_ = self._components.spread
        centre = float(self._weights.dot(centres))
        gaps = centres - centre
        scale = math.sqrt(self._weights.dot(scales * scales + gaps * gaps))
        finest, curve = least(details), None

        if len(self._weights) >= _LONG and min(min(levels), 1 - max(levels)) > _CENTRAL:
            low = centre + scale * (float(special.ndtri(min(levels))) - 0.5)
            high = centre + scale * (float(special.ndtri(max(levels))) + 0.5)
            panels = math.ceil((high - low) / (_PANEL_WIDTH * finest))
            if 0 < panels <= 10 * len(levels):  # more would cost more than the exact tails
                knots = low + (high - low) / panels * np.arange(panels + 1)
                curve = self._curve(knots, upper=False, floor=0.1)

        def tail(z: float, upper: bool) -> float:
            if curve and low < z < high:
                return 1 - curve.at(z) if upper else curve.at(z)
            return float(self._components.tail(np.array([z]), upper).dot(self._weights))

        return [invert(tail, p, centre, scale, unit=finest) for p in levels]

    @cached_property
    def _lower(self) -> Antiderivative | None:
        return self._whole_curve(upper=False)

    @cached_property
    def _upper(self) -> Antiderivative | None:
        return self._whole_curve(upper=True)

    def _whole_curve(self, upper: bool) -> Antiderivative | None:
        try:
            knots = own_knots(self._components)
        except Inaccurate:  # a row is too narrow for panels
            return None
        knots = np.append(knots[:-1, None] + np.diff(knots)[:, None] * _THIRDS, knots[-1])
        return self._curve(knots, upper, floor=SMALL) if len(knots) <= _MAX_PANELS else None

    def _curve(self, knots: Floats, upper: bool, floor: float) -> Antiderivative | None:
        """An upper tail is a function of -z, so that it too is summed from its small end."""
        start = self.exact(knots[-1:] if upper else knots[:1], upper).item()
        if upper:
            return antiderivative(lambda z: self._density(-z), -knots[::-1], start, floor)
        return antiderivative(self._density, knots, start, floor)

    def _density(self, z: Floats) -> Floats:
        parts = batches(len(z), _BATCH_CELLS // len(self._weights))
        logs = (self._components.log_density(z[part, None]) for part in parts)
        return np.concatenate([np.exp(each, out=each).dot(self._weights) for each in logs])
