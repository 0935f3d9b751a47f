"""The probability that treated beats control, for many pairs of results at once.

Both arms' posteriors are laid on one quadrature grid. A prior is evaluated there once and
multiplied by each result's likelihood, so its number of rows hardly matters. The control's masses
are accumulated along the grid, and one matrix product then gives every pair's probability.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import NDArray

from powerprior.analysis.rules import Rule
from powerprior.families.base import Contrast, CountFamily, Evidence, Family
from powerprior.families.mixture import Adaptation, Mixture
from powerprior.families.panels import DEPTH, extent
from powerprior.numerics.arrays import Floats, greatest, least, log_sum
from powerprior.numerics.quadrature import panel_rule

_ALL = slice(None)
_LIGHTEST = 1e-15
# A panel spans this many times the finest detail near it, which is good to about 1e-12. Away from
# the posteriors, it may span this many times its distance from them.
_DETAILS_PER_PANEL = 8.0
_WIDENING = 1.1
_FEW_FEATURES = 100
# Past this, a likelihood's terms are too large to be added up without losing digits.
_LARGE_COUNT = 2e6
_UNIT_EVIDENCE = Evidence(*np.eye(3)[:, :, None])

_NODES, _WEIGHTS = panel_rule(np.array([-1.0, 1.0]))
_ORDER = len(_NODES)
_CARDINAL = np.linalg.inv(legendre.legvander(_NODES, _ORDER - 1))
# The share of each node's mass that lies below each node of its panel. Integrating twice in this
# way is Gauss collocation, which is of as high an order as the rule itself.
_SHARE_BELOW = legendre.legval(_NODES, legendre.legint(_CARDINAL, lbnd=-1)) / _WEIGHTS[:, None]


class Results(NamedTuple):
    """How each of some results of one arm is analysed."""

    adapted: Adaptation
    components: Family  # enough of the posteriors' to show how sharp they can be, and where

    @classmethod
    def of(cls, adapted: Adaptation, typical: Adaptation | None = None) -> "Results":
        weights, components = (typical or adapted).posteriors()
        return cls(adapted, components[weights > _LIGHTEST])


class ClaimGrid:
    """P(treated against control exceeds the margin), for treated results among those given."""

    def __init__(self, rule: Rule, treated: Results, control: Results) -> None:
        family = treated.adapted.prior.family
        shift = rule.shift(family)
        axes = _axes(family, rule.contrast, abs(shift))
        treated_axis, control_axis = axes if shift >= 0 else axes[::-1]
        features = (
            treated_axis.features(treated.components),
            control_axis.features(control.components),
        )
        nodes, widths = panel_rule(_knots(*features))
        self._off_grid = float(shift < 0)  # the verdict where an arm is beyond the other's reach
        self._treated = _OnGrid(treated, treated_axis, nodes, widths)
        controls = _OnGrid(control, control_axis, nodes, widths)
        masses, scales, self._control_share = controls.masses(control.adapted)
        self._control_below = _accumulated(masses)
        self._control_below *= scales

    def claims(self, treated: Adaptation, controls: slice = _ALL) -> Floats:
        """A row for each control result, and a column for each treated result."""
        masses, scales, share = self._treated.masses(treated)
        claims: Floats = self._control_below[controls] @ masses.T
        claims *= scales.T
        if self._off_grid:
            claims += 1 - self._control_share[controls] * share.T
        return claims

    def paired_claims(self, treated: Adaptation, controls: NDArray[np.intp]) -> Floats:
        """One for each treated result, against the control result beside it."""
        masses, scales, share = self._treated.masses(treated)
        claims = np.einsum("rz,rz->r", self._control_below[controls], masses)[:, None] * scales
        return np.ravel(claims + self._off_grid * (1 - self._control_share[controls] * share))


class _Features(NamedTuple):
    """Where some densities bend on the grid, and the interval that holds them."""

    centres: Floats
    details: Floats
    low: float
    high: float


@dataclass(frozen=True)
class _Axis:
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

    def features(self, components: Family) -> _Features:
        centres, _, details, *_ = components.spread
        low, high = self.points(np.array(extent(components)))
        if not self.stops_short:
            return _Features(self.points(centres), details, low, high)
        first, last = self.ends
        inside = np.clip(centres, first + details, last - details)
        centres = self.points(inside)
        details = np.abs(self.points(inside + details / 2) - self.points(inside - details / 2))
        details /= 1 + 2 * details
        # Towards where the grid stops, any density falls as exp(-distance).
        low = centres.min() - DEPTH if math.isinf(low) else min(low, centres.min() - details.max())
        high = (
            centres.max() + DEPTH if math.isinf(high) else max(high, centres.max() + details.max())
        )
        return _Features(centres, details, low, high)


def _axes(family: type[Family], contrast: Contrast, margin: float) -> tuple[_Axis, _Axis]:
    """For the arm that is higher by a positive margin, and for the other."""
    if contrast != "difference":
        return _Axis(family), _Axis(family, contrast, -margin)
    if math.isinf(family.ends[1]):
        return _Axis(family, contrast, margin), _Axis(family)
    # The lower rate, and one minus the higher, each have 1 - margin to range over.
    room = math.log1p(-margin)
    return _Axis(family, "ratio", room, sign=-1), _Axis(family, "ratio", room)


def _knots(*features: _Features) -> Floats:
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


class _OnGrid:
    """One arm's posteriors at the nodes."""

    def __init__(self, results: Results, axis: _Axis, nodes: Floats, widths: Floats) -> None:
        prior, _, factors = results.adapted
        self._z = z = axis.link(nodes)
        self._log_widths = np.log(widths) + (axis.log_slope(nodes, z) if axis.stops_short else 0)
        self._stop = None
        if axis.stops_short:
            (first, last), (low, high) = axis.ends, extent(results.components)
            self._stop = (first, True) if first > low else (last, False) if last < high else None

        self._log_prior = self._log_widths + (prior.log_density(z) if factors is None else 0)
        # The log likelihood of counts is linear in the evidence, so one product gives them all.
        self._basis = None
        if issubclass(prior.family, CountFamily):
            likelihoods = prior.family.log_likelihood(_UNIT_EVIDENCE, z)
            self._basis = np.concatenate([likelihoods, self._log_prior[None]])

    def masses(self, adapted: Adaptation) -> tuple[Floats, Floats, Floats]:
        """A row for each result, the factor that scales it, and how much of it is on the grid."""
        logs = self._logs(adapted)
        if adapted.log_factors is not None:
            logs += _log_priors(adapted.prior, adapted.log_factors, self._z)
        logs -= logs.max(axis=1, keepdims=True)
        masses = np.exp(np.maximum(logs, -100, out=logs), out=logs)  # underflow is slow
        share = np.ones((len(masses), 1))
        if self._stop:
            weights, components = adapted.posteriors()
            tails = components.tail(np.array(self._stop[:1]), upper=self._stop[1])
            share = (weights * tails).sum(axis=1, keepdims=True)
        return masses, share / masses.sum(axis=1, keepdims=True), share

    def _logs(self, adapted: Adaptation) -> Floats:
        evidence = adapted.evidence
        if self._basis is None:
            logs: Floats = self._z - np.divide(evidence.total, evidence.size + 1e-300)
            logs *= logs
            logs *= -evidence.size / 2
            return np.add(logs, self._log_prior, out=logs)
        amounts = np.ones((np.size(evidence.total), 4))
        for column, amount in enumerate((evidence.total, evidence.size, evidence.rest)):
            amounts[:, column, None] = amount
        if len(adapted.prior) == 1 and greatest(amounts[:, ::2]) > _LARGE_COUNT:
            return adapted.posteriors()[1].log_density(self._z) + self._log_widths
        return amounts @ self._basis


def _log_priors(prior: Mixture, log_factors: Floats, z: Floats) -> Floats:
    """A row for each result. Neighbouring components that share their factors are summed once."""
    logs = prior.log_weights + prior.components.log_density(z[:, None])
    starts = np.flatnonzero((log_factors[:, 1:] != log_factors[:, :-1]).any(axis=0)) + 1
    sums = map(log_sum, np.split(logs, starts, axis=1))
    parts: Iterable[Floats] = map(np.add, log_factors[:, [0, *starts]].T[:, :, None], sums)
    return reduce(_log_add, parts)


def _log_add(first: Floats, second: Floats) -> Floats:
    """Several times as fast as logaddexp."""
    larger = np.maximum(first, second)
    smaller = np.maximum(np.minimum(first, second) - larger, -100)
    return np.asarray(larger + np.log1p(np.exp(smaller)))


def _accumulated(masses: Floats) -> Floats:
    """The mass below each node."""
    panels = masses.reshape(-1, _ORDER)
    totals = (panels @ np.ones(_ORDER)).reshape(len(masses), -1)
    below: Floats = panels @ _SHARE_BELOW
    below += (np.cumsum(totals, axis=1) - totals).reshape(-1, 1)
    return below.reshape(masses.shape)
