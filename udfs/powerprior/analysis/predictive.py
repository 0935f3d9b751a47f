"""What a distribution predicts of a study that is still to come."""

import numpy as np
from numpy.typing import ArrayLike

from powerprior.families import Normal
from powerprior.families.base import CountFamily
from powerprior.families.contrasts import prob_less
from powerprior.families.mixture import Mixture
from powerprior.numerics.arrays import Floats, batches, log_sum
from powerprior.numerics.domains import MAX_SCENARIOS, check_length

_CELLS_AT_ONCE = 200_000
_LONGEST_SUM = 100  # counts, which cost about as much as one integral


def predictive(belief: Mixture, y: ArrayLike, n: float) -> Floats:
    """The chance of y events of n, or the density of an estimate y with standard error n:

    p(y) = integral of P(y | theta) belief(theta).

    It is a mixture of beta-binomial, negative binomial or normal distributions.
    """
    results = _checked(belief, y, n)
    if not issubclass(belief.family, CountFamily):
        return np.asarray(_of_estimate(belief, n).pdf(results))
    logs = log_predictive_counts(belief, belief.family, results.ravel(), n)
    return np.minimum(np.exp(logs), 1).reshape(results.shape)


def predictive_cdf(belief: Mixture, y: ArrayLike, n: float) -> Floats:
    """P(Y <= y) = integral of P(Y <= y | theta) belief(theta).

    For counts the inner chance is a beta or gamma tail in theta, so no sum from 0 is needed. A
    count just above one that is known adds the chances between them instead.
    """
    results, family = _checked(belief, y, n), belief.family
    if not issubclass(family, CountFamily):
        return np.asarray(_of_estimate(belief, n).cdf(results))
    counts = np.unique(results)
    apart = (np.diff(counts, prepend=-np.inf) > _LONGEST_SUM) | (counts == family.most_events(n))
    chances = [np.empty(0)]
    for run in np.split(counts, np.flatnonzero(apart))[1:]:
        pivot = family.pivot(run[0], n, upper=False)
        first = 1.0 if pivot is None else prob_less(belief, Mixture.of(pivot))
        steps = np.exp(log_predictive_counts(belief, family, np.arange(run[0], run[-1]) + 1, n))
        chances.append(np.cumsum(np.append(first, steps))[(run - run[0]).astype(int)])
    return np.asarray(np.minimum(np.concatenate(chances), 1)[np.searchsorted(counts, results)])


def log_predictive_counts(
    belief: Mixture, family: type[CountFamily], counts: Floats, n: float
) -> Floats:
    logs = family.log_peak(counts, n)
    for rows in batches(len(counts), _CELLS_AT_ONCE // len(belief)):
        fits = belief.components.log_predictive(family.evidence(counts[rows, None], n))
        logs[rows] += log_sum(belief.log_weights + fits)
    return logs


def _of_estimate(belief: Mixture, error: float) -> Mixture:
    parts = belief.components
    return Mixture(belief.weights, Normal(parts.mean, np.sqrt(parts.variance + error**2)))


def _checked(belief: Mixture, y: ArrayLike, n: float) -> Floats:
    results = np.asarray(y, float)
    check_length("values of y", results.size, MAX_SCENARIOS)
    for each in results.ravel().tolist():
        belief.family.check_study(each, n, "y", "n")
    return results
