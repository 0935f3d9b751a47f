"""The treated means at which the verdict changes, for a normal endpoint."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from powerprior.analysis.rules import Rule
from powerprior.design.claim_grid import ClaimGrid, Results
from powerprior.design.outcomes import Span
from powerprior.families import Normal
from powerprior.families.base import Evidence
from powerprior.families.mixture import Adaptation, Mixture
from powerprior.numerics.arrays import Floats
from powerprior.numerics.brackets import Rows, rising_roots
from powerprior.numerics.quadrature import knots_between
from powerprior.numerics.roots import crossings, probit
from powerprior.priors.protocol import Prior

# The claim's probability for means and rivals that are paired, or for a row and a column of them.
Claims = Callable[[Floats, Rows], Floats]

# Around a change point, results are tried this many to a standard error, for ten each way.
_STEPS_PER_ERROR = 8
_STEPS = np.arange(-10 * _STEPS_PER_ERROR, 10 * _STEPS_PER_ERROR + 1)
# Where both priors have more rows than this a grid is quicker, unless it has too many SEs to cover.
_FEW_ROWS = 4
_MOST_ERRORS = 200


@dataclass(frozen=True)
class Means:
    """How one arm's mean is analysed. An empty arm's says nothing."""

    prior: Prior
    error: float
    is_empty: bool

    def evidence(self, means: Floats) -> Evidence:
        return Normal.evidence(means[:, None], self.error) * float(not self.is_empty)

    def adapt(self, means: Floats) -> Adaptation:
        return self.prior.adapt(self.evidence(means))

    @cached_property
    def change_points(self) -> Floats:
        return self.prior.change_points(self.error)

    def landmarks(self, span: Span) -> Floats:
        """Means between which a probability crosses a level at most once, or turns once."""
        points, step = self.change_points[:, None], self.error / _STEPS_PER_ERROR
        around = np.ravel(points / step + _STEPS)
        across = np.linspace(span[0] / step, span[1] / step, len(_STEPS))
        on_a_lattice = np.rint(np.append(around, across)) * step  # so that overlaps merge
        beside = points + (1e-9 * step + 1e-13 * np.abs(points)) * [-1, 1]  # a jump
        return knots_between(*span, on_a_lattice, beside.ravel())

    def critical_at_points(self, points: Floats, level: float, span: Span) -> Floats:
        column = points[:, None]
        return self._against(np.ones_like(column), Normal(column, 0 * column), level, span)

    def critical_against(self, rule: Rule, control: "Means", means: Floats, span: Span) -> Floats:
        widest = max((span[1] - span[0]) / self.error, np.ptp(means) / control.error)
        # A scan tries so many means that one long table is enough.
        rows = (min if self.prior.fixed else max)(len(self.prior), len(control.prior))
        if rows <= _FEW_ROWS or widest > _MOST_ERRORS:
            weights, posteriors = control.adapt(means).posteriors()
            rivals = Normal(posteriors.mean + rule.shift(Normal), posteriors.parameters[1])
            return self._against(weights, rivals, rule.level, span)

        grid = ClaimGrid(rule, self._results(self.landmarks(span)), control._results(means))

        def claims(means: Floats, rows: Rows) -> Floats:
            if rows.ndim > 1:
                return grid.claims(self.adapt(means))
            return grid.paired_claims(self.adapt(means), rows)

        if not self.prior.fixed:
            return self._scanned(claims, len(means), rule.level, span)
        tried = np.linspace(*span, math.ceil(widest) + 1)
        failures = (grid.claims(self.adapt(tried)) <= rule.level).sum(axis=1)
        low, high = tried.take([failures - 1, failures], mode="clip")
        return _solved(claims, low, high, rule.level)

    def _results(self, means: Floats) -> Results:
        # A fixed prior's posteriors move smoothly, so one mean to an SE is typical of them all.
        typical = np.unique(np.rint(means / self.error)) * self.error
        return Results.of(self.adapt(means), self.adapt(typical) if self.prior.fixed else None)

    def _against(self, weights: Floats, rivals: Normal, level: float, span: Span) -> Floats:
        """In closed form, against mixtures that are the rows of `weights` and `rivals`."""
        centres, variances = np.broadcast_arrays(rivals.mean, rivals.variance)

        def claims(means: Floats, rows: Rows) -> Floats:
            own_weights, own = self.adapt(means).posteriors()
            spreads = np.sqrt(own.variance[..., None] + variances[rows, None])
            tails = special.ndtr((own.mean[..., None] - centres[rows, None]) / spreads)
            return np.asarray(np.einsum("...k,...j,...kj", own_weights, weights[rows], tails))

        if not self.prior.fixed or self.is_empty:
            return self._scanned(claims, len(weights), level, span)
        low, high = _bracket(self.prior.fixed, self.error, rivals, float(probit(level)))
        if np.array_equal(low, high):
            return low[:, None]
        return _solved(claims, low.clip(*span), high.clip(*span), level)

    def _scanned(self, claims: Claims, rivals: int, level: float, span: Span) -> Floats:
        """For each rival, every mean at which the verdict changes."""
        scan = np.array(span) if self.is_empty else self.landmarks(span)
        excess = claims(scan, np.arange(rivals)[:, None]) - level
        flips = crossings(lambda x, rows: claims(x, rows.astype(int)) - level, scan, excess)
        from_the_start = np.where(excess[:, :1] > 0, -np.inf, np.inf)
        return np.sort(np.hstack([from_the_start, flips]), axis=1)


def _solved(claims: Claims, low: Floats, high: Floats, level: float) -> Floats:
    """Under a fixed prior the probability rises with the mean, so each rival has one."""
    target = probit(level)
    return rising_roots(lambda x, rows: probit(claims(x, rows)) - target, low, high)[:, None]


def _bracket(prior: Mixture, error: float, rivals: Normal, target: float) -> tuple[Floats, Floats]:
    """The mixtures' critical value lies among those of their pairs of components."""
    low, high = np.full(len(rivals.mean), np.inf), np.full(len(rivals.mean), -np.inf)
    for mean, variance in zip(prior.components.mean, prior.components.variance, strict=True):
        share = variance / (variance + error**2)  # of the result in the posterior mean
        needed = rivals.mean + target * np.sqrt(share * error**2 + rivals.variance)
        roots = needed + (needed - mean) * error**2 / variance
        low, high = np.minimum(low, roots.min(axis=1)), np.maximum(high, roots.max(axis=1))
    return low, high
