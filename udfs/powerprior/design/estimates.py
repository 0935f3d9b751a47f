"""Design for a normal endpoint: the boundary is solved for, and outcomes are integrated over."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from powerprior.analysis.rules import Rule
from powerprior.design.estimate_boundary import Means
from powerprior.design.outcomes import ListedOutcomes, OutcomeModel, Outcomes, Span
from powerprior.design.trial import Arm
from powerprior.families import Normal
from powerprior.families.base import Evidence
from powerprior.families.mixture import Mixture
from powerprior.families.panels import extent
from powerprior.families.studies import StudyResult
from powerprior.numerics.arrays import Floats
from powerprior.numerics.quadrature import integrate, knots_between

_PANEL_WIDTH = 1.6  # SDs
_PANELS = np.array([-11, -6, -4, -3, -2, -1, 0, 1, 2, 3, 4, 6, 11])


@dataclass(frozen=True)
class _NormalOutcomes(Outcomes):
    components: Normal
    scenarios: Floats  # a column of weights on the components for each scenario
    change_points: Floats  # where what is averaged may jump
    slack: float = 1.0  # the factor by which an average may be less accurate than usual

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

        knots = knots_between(*self.span, self._knots(), self.change_points)
        return integrate(weighted, knots, 0.1 * self.slack, may_kink=True).reshape(*stack, -1)

    def _knots(self) -> Floats:
        """On lattices that nest, and so close that a panel seldom needs splitting."""
        means, sds = self.components.parameters
        widths = _PANEL_WIDTH * sds.min() * np.exp2(np.floor(np.log2(sds / sds.min())))
        return np.ravel((np.rint(means / widths) + _PANELS[:, None]) * widths)


class Estimates(OutcomeModel):
    def evidence(self, arm: Arm, results: Floats) -> Evidence:
        return self._means(arm).evidence(results)

    def sampling(self, arm: Arm, truths: Floats, slack: float = 1.0) -> Outcomes:
        errors = np.full_like(truths, self._error(arm))
        changes = self._means(arm).change_points
        return _NormalOutcomes(Normal(truths, errors), np.eye(len(truths)), changes, slack)

    def predictive(self, arm: Arm, belief: Mixture, so_far: StudyResult = (0, 0)) -> Outcomes:
        belief = belief.without_light_rows(1e-16)
        mean, known = so_far
        if known == arm.size:
            return ListedOutcomes(np.array([mean], float), np.ones((1, 1)))
        parts, share = belief.components, 1 - known / arm.size  # of the arm that is to come
        sds = np.sqrt(share**2 * parts.variance + share * self._error(arm) ** 2)
        components = Normal((1 - share) * mean + share * parts.mean, sds)
        return _NormalOutcomes(components, belief.weights[:, None], self._means(arm).change_points)

    def critical_against_points(self, arm: Arm, points: Floats, level: float, span: Span) -> Floats:
        return self._means(arm).critical_at_points(points, level, span)

    def critical_against_control(
        self, rule: Rule, control: Arm, results: Floats, span: Span
    ) -> Floats:
        treated = self._means(self.design.treated)
        return treated.critical_against(rule, self._means(control), results, span)

    def _error(self, arm: Arm) -> float:
        return self.design.standard_error(arm)

    def _means(self, arm: Arm) -> Means:
        return Means(arm.prior, self._error(arm), is_empty=not arm.size)
