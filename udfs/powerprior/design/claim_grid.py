"""The probability that treated beats control, for many pairs of results at once.

Both arms' posteriors are laid on one quadrature grid. A prior is evaluated there once and
multiplied by each result's likelihood, so its number of rows hardly matters. The control's masses
are accumulated along the grid, and one matrix product then gives every pair's probability.
"""

from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import NDArray

from powerprior.analysis.rules import Rule
from powerprior.design.grid_knots import ArmAxis, axes, shared_knots
from powerprior.families.base import CountFamily, Evidence, Family
from powerprior.families.mixture import Adaptation, Mixture
from powerprior.families.panels import extent
from powerprior.numerics.arrays import Floats, greatest, log_sum
from powerprior.numerics.quadrature import panel_rule

_ALL = slice(None)
_LIGHTEST = 1e-15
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
        treated_axis, control_axis = axes(family, rule.contrast, shift)
        knots = shared_knots(
            treated_axis.features(treated.components), control_axis.features(control.components)
        )
        nodes, widths = panel_rule(knots)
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


class _OnGrid:
    """One arm's posteriors at the nodes."""

    def __init__(self, results: Results, axis: ArmAxis, nodes: Floats, widths: Floats) -> None:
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
