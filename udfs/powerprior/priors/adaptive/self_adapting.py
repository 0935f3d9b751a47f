"""The self-adapting mixture: a robust prior whose weight comes from a likelihood ratio."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from powerprior.errors import OutOfRange, WrongKind
from powerprior.families.base import LINK_EDGE, CountFamily, Evidence
from powerprior.families.mixture import Adaptation, Mixture
from powerprior.numerics.arrays import Floats
from powerprior.numerics.domains import POSITIVE
from powerprior.priors.adaptive.base import AdaptivePrior
from powerprior.priors.fixed_discount import robust

_ROUNDING = 1e-14


@dataclass(frozen=True)
class SelfAdaptingMixture(AdaptivePrior):
    """The SAM prior (Yang et al. 2023). With m the mean of `informative`, its weight is

        w(y) = 1 / (1 + R),  where  R = max(L(m - delta | y), L(m + delta | y)) / L(m | y).

    The data then update that weight, as in any mixture. An alternative that the endpoint cannot
    take is left out.
    """

    label = "self-adapting mixture"

    delta: float
    informative: Mixture
    vague: Mixture

    def __post_init__(self) -> None:
        POSITIVE.check("delta", self.delta)
        if not self._alternatives.size:
            raise OutOfRange(
                f"delta is {self.delta:g}, but no rate is that far from the informative mean, "
                f"{self.informative.mean:.4g}. Enter a difference in rates: for 15 points, 0.15."
            )

    def adapt(self, evidence: Evidence) -> Adaptation:
        log_ratio = self._log_likelihood_ratios(evidence).max(axis=1, keepdims=True)
        factors = np.minimum(np.hstack([-log_ratio, log_ratio]), 0)  # as 1 is to R
        rows = len(self.informative), len(self.vague)
        return Adaptation(self._even_mixture, evidence, np.repeat(factors, rows, axis=1))

    def change_points(self, standard_error: float) -> Floats:
        """Where the likelier alternative changes sides, and where the weight is one half."""
        return self.informative.mean + self.delta * np.linspace(-0.5, 0.5, 3)

    @cached_property
    def _even_mixture(self) -> Mixture:
        return robust(self.informative, self.vague, 0.5)

    @cached_property
    def _alternatives(self) -> Floats:
        values = self.informative.mean + self.delta * np.array([-1.0, 1.0])
        nearest: Floats = np.clip(values, *self.family.ends)
        return np.extract(np.abs(values - nearest) <= _ROUNDING * self.delta, nearest)

    def _log_likelihood_ratios(self, evidence: Evidence) -> Floats:
        """Of each alternative to the mean, in a row for each result."""
        family, mean, others = self.family, self.informative.mean, self._alternatives
        if not issubclass(family, CountFamily):
            return (others - mean) * (evidence.total - evidence.size * (others + mean) / 2)
        z = np.clip(family.link(np.append(mean, others)), -LINK_EDGE, LINK_EDGE)
        logs = family.log_likelihood(evidence, z)
        return np.asarray(logs[:, 1:] - logs[:, :1])


def sam_prior(informative: Mixture, vague: Mixture, delta: float) -> SelfAdaptingMixture:
    """`delta` is the smallest difference from history that would matter clinically."""
    rule = SelfAdaptingMixture(delta, informative, vague)
    is_history = informative.discounts is not None  # however wide a small discount leaves it
    if not is_history and (2 * _widths(vague) < _widths(informative)).all():
        raise WrongKind(
            "vague is less than half as wide as informative. Give the table that carries history "
            "first, and then the vague one."
        )
    return rule


def _widths(distribution: Mixture) -> Floats:
    """Between the quartiles, on the link scale and its own: few events are narrow on only one."""
    z = np.array([distribution.link_quantile(p) for p in (0.25, 0.75)])
    return np.ravel(np.diff([z, distribution.family.unlink(z)]))
