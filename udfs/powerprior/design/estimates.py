"""Design for a normal endpoint: the boundary is solved for, and outcomes are integrated over."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from powerprior.analysis.rules import Rule
from powerprior.design.outcomes import ListedOutcomes, OutcomeModel, Outcomes, Span
from powerprior.design.trial import Arm
from powerprior.families import Normal
from powerprior.families.base import Evidence
from powerprior.families.mixture import Mixture
from powerprior.families.panels import extent, own_knots
from powerprior.families.studies import StudyResult
from powerprior.numerics.arrays import Floats
from powerprior.numerics.quadrature import integrate, knots_between
from powerprior.numerics.roots import crossings, probit

# Around a change point, results are tried this many to a standard error, for ten each way.
_STEPS_PER_ERROR = 8
_STEPS = np.arange(-10 * _STEPS_PER_ERROR, 10 * _STEPS_PER_ERROR + 1)
_EITHER_SIDE = np.array([-1e-6, 1e-6])  # of a jump, in steps


@dataclass(frozen=True)
class _NormalOutcomes(Outcomes):
    components: Normal
    scenarios: Floats  # a column of weights on the components for each scenario
    change_points: Floats  # where what is averaged may jump

    @property
    def span(self) -> Span:
        return extent(self.components)

    def at_least(self, results: Floats) -> Floats:
        return self.components.tail(results[:, None], upper=True) @ self.scenarios

    def average(self, values: Callable[[Floats], Floats]) -> Floats:
        stack: tuple[int, ...] = ()

        def weighted(results: Floats) -> Floats:
            nonlocal stack
            densities = np.exp(np.maximum(self.components.log_density(results), -200))
            terms = densities @ self.scenarios * values(results[:, 0])
            stack = terms.shape[:-2]
            return np.moveaxis(terms, -2, 0)

        knots = knots_between(*self.span, own_knots(self.components), self.change_points)
        return integrate(weighted, knots, floor=0.1).reshape(*stack, -1)


class Estimates(OutcomeModel):
    def evidence(self, arm: Arm, results: Floats) -> Evidence:
        return Normal.evidence(results[:, None], self._error(arm)) * float(arm.size > 0)

    def sampling(self, arm: Arm, truths: Floats) -> Outcomes:
        errors = np.full_like(truths, self._error(arm))
        return _NormalOutcomes(Normal(truths, errors), np.eye(len(truths)), self._changes(arm))

    def predictive(self, arm: Arm, belief: Mixture, so_far: StudyResult = (0, 0)) -> Outcomes:
        belief = belief.without_light_rows(1e-16)
        mean, known = so_far
        if known == arm.size:
            return ListedOutcomes(np.array([mean], float), np.ones((1, 1)))
        parts, share = belief.components, 1 - known / arm.size  # of the arm that is to come
        sds = np.sqrt(share**2 * parts.variance + share * self._error(arm) ** 2)
        components = Normal((1 - share) * mean + share * parts.mean, sds)
        return _NormalOutcomes(components, belief.weights[:, None], self._changes(arm))

    def critical_against_points(self, arm: Arm, points: Floats, level: float, span: Span) -> Floats:
        column = points[:, None]
        return self._critical_values(
            arm, np.ones_like(column), Normal(column, 0 * column), level, span
        )

    def critical_against_control(
        self, rule: Rule, control: Arm, results: Floats, span: Span
    ) -> Floats:
        weights, posteriors = control.prior.adapt(self.evidence(control, results)).posteriors()
        means, sds = posteriors.parameters
        rivals = Normal(means + rule.shift(Normal), sds)
        return self._critical_values(self.design.treated, weights, rivals, rule.level, span)

    def _error(self, arm: Arm) -> float:
        return self.design.standard_error(arm)

    def _changes(self, arm: Arm) -> Floats:
        return arm.prior.change_points(self._error(arm))

    def _critical_values(
        self, arm: Arm, weights: Floats, rivals: Normal, level: float, span: Span
    ) -> Floats:
        """Critical values against mixtures that are the rows of `weights` and `rivals`."""
        target = probit(level)

        def excess(results: Floats, rows: Floats) -> Floats:
            own_weights, own = arm.prior.adapt(self.evidence(arm, results)).posteriors()
            index = rows.astype(int)
            rival, rival_weights = rivals[index], weights[index]
            claim: Floats | float = 0.0
            for column, own_weight in enumerate(own_weights.T):
                part = own[:, column, None]
                tails = special.ndtr(
                    (part.mean - rival.mean) / np.sqrt(part.variance + rival.variance)
                )
                claim = claim + own_weight * (rival_weights * tails).sum(axis=-1)
            return probit(claim) - target

        if arm.prior.fixed and arm.size:
            ends = _bracket(arm.prior.fixed, self._error(arm), rivals, float(target))
            return _rising_roots(excess, *ends, span)[:, None]
        grid = self._scan(arm, span)
        values = excess(grid, np.arange(len(weights), dtype=float)[:, None])
        flips = crossings(excess, grid, values)
        from_the_start = np.where(values[:, :1] > 0, -np.inf, np.inf)
        return np.sort(np.hstack([from_the_start, flips]), axis=1)

    def _scan(self, arm: Arm, span: Span) -> Floats:
        """Results between which the probability crosses a level at most once, or turns once."""
        if arm.prior.fixed:
            return np.array(span)
        points, step = self._changes(arm)[:, None], self._error(arm) / _STEPS_PER_ERROR
        nearest = np.rint(points / step)  # on one lattice, so that overlaps merge
        around = np.asarray((nearest + _STEPS) * step, float)
        across = np.linspace(span[0], span[1], len(_STEPS))
        beside = points + step * _EITHER_SIDE
        return knots_between(*span, around.ravel(), beside.ravel(), across)


def _bracket(prior: Mixture, error: float, rivals: Normal, target: float) -> tuple[Floats, Floats]:
    """The mixtures' critical value lies among those of their pairs of components."""
    low, high = np.full(len(rivals.mean), np.inf), np.full(len(rivals.mean), -np.inf)
    for mean, variance in zip(prior.components.mean, prior.components.variance, strict=True):
        share = variance / (variance + error**2)  # of the result in the posterior mean
        needed = rivals.mean + target * np.sqrt(share * error**2 + rivals.variance)
        roots = needed + (needed - mean) * error**2 / variance
        low, high = np.minimum(low, roots.min(axis=1)), np.maximum(high, roots.max(axis=1))
    return low, high


def _rising_roots(
    excess: Callable[[Floats, Floats], Floats], low: Floats, high: Floats, span: Span
) -> Floats:
    """The root in each bracket, if it is within `span`; otherwise the bracket's end on its side."""
    if np.array_equal(low, high):
        return low
    from scipy.optimize import elementwise  # slow to load, and most formulas never need it

    found = elementwise.find_root(
        excess,
        (np.clip(low, *span), np.clip(high, *span)),
        args=(np.arange(len(low), dtype=float),),
        tolerances={"xrtol": 1e-14, "fatol": 1e-13},
    )
    return np.where(found.success, found.x, np.where(found.f_bracket[0] > 0, low, high))
