"""The empirical-Bayes rule: use the discount under which the current data are most likely."""

import math
from dataclasses import dataclass

import numpy as np

from powerprior.families.base import Evidence
from powerprior.families.mixture import Mixture
from powerprior.families.studies import History
from powerprior.numerics.arrays import Floats
from powerprior.priors.adaptive.base import DiscountRule, pooled
from powerprior.priors.fixed_discount import UNIFORM

_GRID_STEP = 0.5  # in log discount
# Central differences of the eighth order: a wide stencil keeps rounding out of a flat maximum.
_STENCIL = 0.05 * np.arange(-4.0, 5.0)
_SLOPE = np.array([3, -32, 168, -672, 0, 672, -168, 32, -3]) / (840 * 0.05)
_CURVATURE = np.array([0, 0, -1, 16, -30, 16, -1, 0, 0]) / (12 * 0.05**2)
_ROUNDING = 1e-12


@dataclass(frozen=True)
class EmpiricalBayes(DiscountRule):
    """The discount that maximises the marginal likelihood (Gravestock and Held 2017):

    d(y) = argmax over 0 <= d <= 1 of the integral of L(theta | y) power_prior(theta | d).
    """

    label = "empirical Bayes"

    def change_points(self, standard_error: float) -> Floats:
        """Where the discount leaves 0 or 1: the fit's slope there is a quadratic in the result."""
        ends = self.initial.components.update(self.history * np.array([0.0, 1.0]))
        predictive = ends.variance + standard_error**2
        half_sum = (self.y_hist - ends.mean) * predictive / ends.variance
        far = half_sum + np.copysign(np.sqrt(half_sum**2 + predictive), half_sum)
        return np.ravel(ends.mean + np.array([far, -predictive / far]))

    def discounts(self, evidence: Evidence) -> Floats:
        """A grid in log discount finds the highest mode, and Newton's method its top."""
        initial = self.initial.components

        def fit(log_discounts: Floats) -> Floats:
            return initial.update(self.history * np.exp(log_discounts)).log_predictive(evidence)

        least = math.log(initial.negligible_discount(self.history)) - 10
        grid = np.arange(0, least, -_GRID_STEP)
        best = grid[fit(grid).argmax(axis=1)][:, None]
        low, high = best - _GRID_STEP, np.minimum(best + _GRID_STEP, 0)
        for _ in range(12):
            nearby = fit(best + _STENCIL)
            slope, curvature = nearby @ _SLOPE[:, None], nearby @ _CURVATURE[:, None]
            step = slope / np.maximum(-curvature, np.abs(slope) / _GRID_STEP + 1e-300)
            before, best = best, np.clip(best + step, low, high)
            if np.abs((best - before) * slope).max() < 1e-13:
                break
        at_best, at_zero = fit(best), initial.log_predictive(evidence)
        return np.where(at_best > at_zero + _ROUNDING * (1 + np.abs(at_zero)), np.exp(best), 0.0)


def empirical_bayes_prior(historical: History, initial: Mixture = UNIFORM) -> EmpiricalBayes:
    """The rule for these studies, which share one discount and so act as one pooled study."""
    return EmpiricalBayes(*pooled(historical, initial), initial)
