"""The predictive density of a new study's parameter, for counts, and the table that fits it."""

import math

import numpy as np
from scipy import special

from powerprior.families import Gamma, guard_rows
from powerprior.families.mixture import Mixture
from powerprior.numerics.arrays import Floats, batches, log_sum, shares
from powerprior.numerics.quadrature import panel_rule
from powerprior.priors.fitted.lattice import SHARPER, Lattice, Survey, cone, fitted_span
from powerprior.priors.fitted.table import DEPTH, Density, tabulate
from powerprior.priors.meta_analytic.count_posterior import CountPosterior
from powerprior.priors.meta_analytic.model import Hierarchy

_HERMITE_NODES, _HERMITE_WEIGHTS = special.roots_hermitenorm(12)
_TAIL_NODES, _TAIL_WIDTHS = panel_rule(np.array([0, 1 / 256, 1 / 32, 1 / 4, 1]))
_BATCH_CELLS = 60_000


class _Prediction:
    """A sum of normals over nodes of mu and tau. Every term is positive, so tails keep digits."""

    def __init__(self, posterior: CountPosterior) -> None:
        self._posterior, taus, details = posterior, posterior.taus, posterior.details
        # Where tau is far below mu's width, it is cheaper to average over the study's deviation.
        narrow = taus < details / 4
        steps = 0.95 / np.sqrt(details**-2 + np.where(narrow, 0, taus**-2))
        rows, mu, logs = posterior.nodes(steps)
        self._log_total = log_sum(logs).item()
        weights = np.exp(logs - self._log_total)
        self.log_masses = np.log(np.bincount(rows, weights) + 1e-300)
        self._narrow = np.flatnonzero(narrow)
        wide = ~narrow[rows] & (weights > math.exp(-DEPTH - 14))
        self._mu, self._taus, self._weights = mu[wide], taus[rows[wide]], weights[wide]

    def log_at(self, z: Floats) -> Floats:
        density = self._over_nodes(z) + self._over_deviations(z)
        return np.log(density / math.sqrt(2 * math.pi) + 1e-300)

    def beyond(self, low: float, high: float) -> tuple[float, float]:
        gaps = np.array([low - self._mu, self._mu - high])
        tails = special.ndtr(gaps / self._taus) @ self._weights
        # A narrow tau's nodes are too far apart to be counted on each side of an end.
        reach = low - self._posterior.low.min(), self._posterior.high.max() - high
        lengths = np.maximum(reach, 0)
        z = np.append(low - lengths[0] * _TAIL_NODES, high + lengths[1] * _TAIL_NODES)
        densities = self._over_deviations(z).reshape(2, -1) / math.sqrt(2 * math.pi)
        below, above = tails + lengths * (densities @ _TAIL_WIDTHS)
        return below, above

    def _over_nodes(self, z: Floats) -> Floats:
        mu, taus = self._mu, self._taus
        factors, heights, density = -0.5 / taus**2, self._weights / taus, np.empty_like(z)
        for part in batches(len(z), _BATCH_CELLS // (len(mu) + 1)):
            terms = z[part, None] - mu
            terms *= terms
            terms *= factors
            np.maximum(terms, -300, out=terms)  # exp is slow where it underflows
            density[part] = np.exp(terms, out=terms) @ heights
        return density

    def _over_deviations(self, z: Floats) -> Floats:
        posterior, rows, density = self._posterior, self._narrow, np.zeros_like(z)
        if len(rows):
            near = (z > posterior.low[rows].min()) & (z < posterior.high[rows].max())
            mu = z[near, None, None] - posterior.taus[rows] * _HERMITE_NODES[:, None]
            logs = posterior.log_at(rows, mu) - self._log_total
            density[near] = np.exp(logs).sum(axis=2) @ _HERMITE_WEIGHTS
        return density


def predictive_table(model: Hierarchy, posterior: CountPosterior) -> Mixture:
    prediction = _Prediction(posterior)
    survey, precision = _outline(posterior, prediction.log_masses)
    logs = prediction.log_at(survey.points)
    span = fitted_span(model.family, survey.points, logs, DEPTH)
    lattice = Lattice(model.family, survey, precision, logs, span)
    decay = 1 / model.tau_scale  # a half-normal mixture of normals has exponential tails
    density = Density(
        log_at=prediction.log_at,
        logs=prediction.log_at(lattice.points),
        depth=DEPTH,
        beyond=prediction.beyond(*span),
        decays=(decay, decay),
        upper_mark=_upper_mark(model),
    )
    return tabulate(lattice, density)


def _outline(posterior: CountPosterior, log_masses: Floats) -> tuple[Survey, Floats]:
    """Points that cover the prediction, and the precision that kernels need at each.

    Both come from treating the prediction at each tau as normal.
    """
    centres, variances = posterior.centres, posterior.taus**2 + posterior.details**2
    centre = centres[np.argmax(log_masses - 0.5 * np.log(variances))]
    least = variances[log_masses > -16].min()
    reach = posterior.taus * np.sqrt(2 * np.maximum(log_masses + DEPTH + 5, 0))
    # A large study can pull the narrowest part away from the mode; it must not fall between points.
    aside = abs(centres[np.argmax(log_masses > -20)] - centre) / math.sqrt(least)
    low, high = (posterior.low - reach).min(), (posterior.high + reach).max()
    survey = Survey(centre, math.sqrt(least), low, high, max(0.2 / max(aside, 1), 0.02))

    z = survey.points
    distances = z[:, None] - centres
    parts = shares(log_masses - 0.5 * (distances**2 / variances + np.log(variances)))
    at_own_centre = parts[np.minimum(np.searchsorted(z, centres), len(z) - 1), range(len(centres))]
    visibility = np.clip(1 + np.log(at_own_centre + 1e-300) / 16, 0, 1)
    peaks = (0.6 * visibility * cone(distances, variances)).max(axis=1)
    return survey, SHARPER * parts @ (1 / variances) + np.maximum(peaks, cone(z - centre, least))


def _upper_mark(model: Hierarchy) -> float:
    """A rate's moment of order m is the average of exp(m mu + (m tau)^2 / 2).

    The half-normal prior outweighs that while m tau_scale < 1. At exactly 1 the likelihood decides:
    it falls as 1 / tau for each study that has events, so two such studies make the moment finite.
    """
    if model.family is Gamma:
        with_events = np.count_nonzero(model.studies.total)
        for order, mark in ((1, guard_rows.INFINITE_MEAN), (2, guard_rows.INFINITE_VARIANCE)):
            if order * model.tau_scale > 1 or (order * model.tau_scale == 1 and with_events < 2):
                return mark
    return guard_rows.GUARD
