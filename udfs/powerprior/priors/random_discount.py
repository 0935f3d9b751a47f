"""Power priors whose discount has a prior of its own, shared by all the historical studies."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from powerprior.errors import Inaccurate, WrongKind
from powerprior.families import Beta
from powerprior.families.base import NO_EVIDENCE, Evidence, Family
from powerprior.families.mixture import LEAST_WEIGHT, Mixture, checked_weights
from powerprior.families.studies import (
    History,
    StudyResult,
    current_evidence,
    historical_evidence,
    historical_studies,
)
from powerprior.numerics.arrays import Floats, least, log_sum, shares
from powerprior.numerics.domains import DISCOUNT, MAX_COMPONENTS, check_choice
from powerprior.priors.discount_nodes import Nodes, converged_nodes, storable
from powerprior.priors.fixed_discount import UNIFORM, baseline

Convention = Literal["conditional", "joint", "joint_kernel"]

_PROBE_SDS = np.array([-6.0, 0.0, 6.0])


class DiscreteDiscount:
    """A prior that puts `weights` on a few `discounts`."""

    def __init__(self, discounts: ArrayLike, weights: ArrayLike) -> None:
        self.discounts = np.array(discounts, float).ravel()
        self.weights = checked_weights(np.array(weights, float).ravel(), tolerance=1e-3)
        DISCOUNT.check_all("A discount in discount_prior", self.discounts)
        if self.discounts.shape != self.weights.shape:
            raise WrongKind("There must be one weight for each discount.")


DiscountPrior: TypeAlias = Mixture | DiscreteDiscount


@dataclass(frozen=True)
class DiscountModel:
    """The data and baseline prior, seen as a likelihood for the discount."""

    initial: Family
    history: Evidence
    current: Evidence
    # The joint conventions do not normalise the power prior, so history's own fit counts. This is
    # the log of its greatest likelihood; None under the conditional convention.
    history_peak: float | None

    @classmethod
    def of(
        cls,
        current: StudyResult | None,
        historical: History,
        initial: Mixture,
        convention: Convention,
    ) -> "DiscountModel":
        family = initial.family
        return cls(
            baseline(initial),
            historical_evidence(family, historical),
            NO_EVIDENCE if current is None else current_evidence(family, current),
            _history_peak(family, historical, convention),
        )

    def analyse(self, discounts: Floats) -> tuple[Floats, Family]:
        """At each discount, its log likelihood up to a constant, and the posterior."""
        history = self.history * discounts
        log_likelihood, posteriors = self.initial.update(history).observe(self.current)
        if self.history_peak is not None:
            log_likelihood += self.initial.log_predictive(history) + discounts * self.history_peak
        return log_likelihood, posteriors


@dataclass(frozen=True)
class ContinuousAnalysis:
    """A model under a beta prior for the discount, and the rule that integrates it."""

    model: DiscountModel
    prior: Mixture

    def __post_init__(self) -> None:
        if self.prior.family is not Beta or self.prior.discounts is not None:
            raise WrongKind(
                "discount_prior must be a beta distribution, or a table headed discount, weight."
            )

    @cached_property
    def nodes(self) -> Nodes:
        model = self.model
        ends = model.initial.update(model.current + model.history * np.array([0.0, 1.0]))
        probes = (ends.spread.centre[:, None] + ends.spread.scale[:, None] * _PROBE_SDS).ravel()
        if not model.current.size:  # a prior must serve whatever data come later
            probes = np.concatenate([probes, ends[1:].extremes])
        negligible_discount = model.initial.negligible_discount(model.history)
        return converged_nodes(self.prior, negligible_discount, model.analyse, probes)

    def mixture(self, for_any_update: bool) -> Mixture:
        nodes = self.nodes
        weights = shares(nodes.log_weights)
        if least(weights) > 2 * LEAST_WEIGHT and len(weights) <= MAX_COMPONENTS:
            return Mixture(weights, nodes.components, Beta.unlink(nodes.logits))
        kept = storable(nodes.log_weights)
        kept[[0, -1]] = True  # held at the floor, they show an update that lost rows would count
        if kept.sum() > MAX_COMPONENTS:
            raise Inaccurate(
                "An accurate table would be too long, because initial is very strong and "
                "conflicts with history, or the discount prior is very tight. Use a fixed discount."
            )
        weights = np.maximum(weights[kept], LEAST_WEIGHT)
        if for_any_update:
            rescaling = np.log(weights) - nodes.log_weights[kept] + log_sum(nodes.log_weights)
            stored = log_sum(nodes.log_densities[:, kept] + rescaling)
            if not np.allclose(stored, log_sum(nodes.log_densities), rtol=1e-14, atol=1e-10):
                raise Inaccurate(
                    "Some weights of this prior are too small for a table, yet conflicting data "
                    "would make them count. Use the random-discount posterior, which works in logs."
                )
        return Mixture(weights, nodes.components[kept], Beta.unlink(nodes.logits[kept]))


def random_prior(
    historical: History,
    discount_prior: DiscountPrior = UNIFORM,
    initial: Mixture = UNIFORM,
    convention: Convention = "conditional",
) -> Mixture:
    """The power prior averaged over the discount, accurate for any later update.

    Under "conditional" it is the normalised power prior (Duan et al. 2006),

        integral of p(d) L0(theta)^d initial(theta) / C(d) over d,

    where C(d) is the integral of L0^d initial over theta. The joint conventions leave out C(d):
    "joint" keeps the binomial coefficients in L0, and "joint_kernel" does not.
    """
    model = DiscountModel.of(None, historical, initial, convention)
    if isinstance(discount_prior, DiscreteDiscount):
        return discrete_mixture(model, discount_prior)
    return ContinuousAnalysis(model, discount_prior).mixture(for_any_update=True)


def random_posterior(
    current: StudyResult,
    historical: History,
    discount_prior: DiscountPrior = UNIFORM,
    initial: Mixture = UNIFORM,
    convention: Convention = "conditional",
) -> Mixture:
    """The posterior averaged over the discount, which the current data inform too:

        integral of posterior(theta | d) p(d | data) over d.

    `random_prior` has the model and its conventions.
    """
    model = DiscountModel.of(current, historical, initial, convention)
    if isinstance(discount_prior, DiscreteDiscount):
        return discrete_mixture(model, discount_prior)
    return ContinuousAnalysis(model, discount_prior).mixture(for_any_update=False)


def discrete_mixture(model: DiscountModel, prior: DiscreteDiscount) -> Mixture:
    log_likelihood, components = model.analyse(prior.discounts)
    with np.errstate(divide="ignore"):
        weights = shares(np.log(prior.weights) + log_likelihood)
    floor = LEAST_WEIGHT * (prior.weights > 0)
    return Mixture(np.maximum(weights, floor), components, prior.discounts)


def _history_peak(family: type[Family], historical: History, convention: str) -> float | None:
    if check_choice("convention", convention, get_args(Convention)) == "conditional":
        return None
    if family is not Beta:
        raise WrongKind(
            f'convention is "{convention}", which is for binary endpoints only: for others the '
            'result would depend on the units. Use "conditional".'
        )
    events, sizes = np.array(historical_studies(family, historical), float).T
    counts = np.array([events, sizes - events])
    pooled = counts.sum(axis=1, keepdims=True) / max(sizes.sum(), 1)
    if convention == "joint_kernel":
        return float(special.xlogy(counts, pooled).sum())
    # Each study's own peak, minus what it loses by sharing one rate with the others.
    return float(
        Beta.log_peak(events, sizes).sum() - special.rel_entr(counts, sizes * pooled).sum()
    )
