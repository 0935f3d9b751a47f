"""Functions that build a distribution table."""

from __future__ import annotations

from typing import TYPE_CHECKING

import powerprior as pp
from powerprior_udfs import arguments as common
from powerprior_udfs import rule_tables
from powerprior_udfs.cells import Rows
from powerprior_udfs.history import studies, study_discounts
from powerprior_udfs.reading import Range, fraction, line, number, wrong_kind
from powerprior_udfs.registry import Argument, Example, function
from powerprior_udfs.tables import write_distribution

if TYPE_CHECKING:
    from powerprior.priors.random_discount import Convention, DiscountPrior


@function(
    "Build",
    "a table",
    Argument("alpha", "The first shape, above 0: events that the prior is worth.", number),
    Argument("beta", "The second shape, above 0: non-events that the prior is worth.", number),
    example=Example("=PP_MEAN(PP_BETA(19,23))", 0.4523809524),
)
def PP_BETA(alpha: float, beta: float) -> Rows:
    """A beta distribution, for a binary endpoint's rate or for a discount."""
    return write_distribution(pp.beta(alpha, beta))


@function(
    "Build",
    "a table",
    Argument("mean", "The mean.", number),
    Argument("sd", "The standard deviation, not the variance.", number),
    example=Example("=PP_QUANTILE(0.975,PP_NORMAL(0,1))", 1.959963985),
)
def PP_NORMAL(mean: float, sd: float) -> Rows:
    """A normal distribution, for a mean, a log odds ratio or a log hazard ratio.

    With a normal table, a study is an estimate and its **standard error**. A mean of -51 in 74
    participants with an SD of 88 is entered as `-51, 88/SQRT(74)`.
    """
    return write_distribution(pp.normal(mean, sd))


@function(
    "Build",
    "a table",
    Argument("shape", "The shape, above 0: events that the prior is worth.", number),
    Argument("rate", "The rate, not the scale: exposure that the prior is worth.", number),
    example=Example("=PP_MEAN(PP_GAMMA(35,250))", 0.14),
)
def PP_GAMMA(shape: float, rate: float) -> Rows:
    """A gamma distribution, for events per unit of exposure (Poisson, exponential survival)."""
    return write_distribution(pp.gamma(shape, rate))


@function(
    "Build",
    "a table",
    Argument("p", "Two probabilities, such as {0.025;0.975}.", line),
    Argument("values", "The value that the parameter is below with each probability.", line),
    common.ENDPOINT,
    example=Example("=INDEX(PP_FROM_QUANTILES({0.5;0.95},{0.3;0.5}),2,3)", 11.71001471),
)
def PP_FROM_QUANTILES(p: Range, values: Range, endpoint: str) -> Rows:
    """The beta, normal or gamma distribution with these two quantiles, for an expert's opinion.

    Its probabilities at the two values are within 1e-9 of `p`.
    """
    for place, pair in enumerate(zip(p.cells, values.cells, strict=False), start=1):
        if pair.count(None) == 1:
            raise wrong_kind(f"Cell {place} is blank in only one of p and values. Line them up.")
    return write_distribution(pp.from_quantiles(p.numbers, values.numbers, endpoint))


@function(
    "Build",
    "a table",
    common.Y_HIST,
    common.N_HIST,
    common.DISCOUNT,
    common.INITIAL,
    example=Example("=INDEX(PP_PRIOR(64,100,0.5),2,2)", 33),
)
def PP_PRIOR(y_hist: Range, n_hist: Range, discount: Range, initial: pp.Mixture) -> Rows:
    """The power prior at a fixed discount."""
    historical = studies(y_hist, n_hist)
    return write_distribution(
        pp.power_prior(historical, study_discounts(discount, y_hist), initial)
    )


@function(
    "Build",
    "a table",
    common.Y_HIST,
    common.N_HIST,
    *common.RANDOM_DISCOUNT,
    example=Example("=PP_MIXTURE_CDF(0.01,PP_RANDOM_PRIOR(64,100))", 3.934797107e-05),
)
def PP_RANDOM_PRIOR(
    y_hist: Range,
    n_hist: Range,
    discount_prior: DiscountPrior,
    initial: pp.Mixture,
    convention: Convention,
) -> Rows:
    """The power prior with a random discount, accurate for any later update.

    Keep every row, however light: under conflict the light rows become the posterior. Where such
    rows would be too light for a cell to hold (a very tight discount prior with a huge history),
    the function refuses; use `PP_RANDOM_POSTERIOR`.
    """
    historical = studies(y_hist, n_hist)
    return write_distribution(pp.random_prior(historical, discount_prior, initial, convention))


@function(
    "Build",
    "a table",
    common.INFORMATIVE,
    common.VAGUE,
    Argument("informative_weight", "The prior probability that history applies.", fraction),
    example=Example(
        "=INDEX(PP_UPDATE(PP_ROBUST(PP_BETA(65,37),PP_BETA(1,1),0.8),18,40),2,1)", 0.6861135189
    ),
)
def PP_ROBUST(informative: pp.Mixture, vague: pp.Mixture, informative_weight: float) -> Rows:
    """A robust prior: a mixture of an informative table and a vague one.

    The weight is not a discount. A discount shrinks history by a set amount; a weight is the
    chance that history applies in full, and the data revise it.
    """
    return write_distribution(pp.robust(informative, vague, informative_weight))


@function(
    "Build",
    "a table",
    common.Y_HIST,
    common.N_HIST,
    common.INITIAL,
    example=Example("=PP_MEAN(PP_UPDATE(PP_EB_PRIOR(64,100),26,40))", 0.6408450704),
)
def PP_EB_PRIOR(y_hist: Range, n_hist: Range, initial: pp.Mixture) -> Rows:
    """A table that stands for the empirical-Bayes rule, for PP_UPDATE and the design functions.

    They estimate the discount again for each outcome. The studies share that discount, so the
    table shows them pooled.
    """
    return rule_tables.write_adaptive_prior(
        pp.empirical_bayes_prior(studies(y_hist, n_hist), initial)
    )


@function(
    "Build",
    "a table",
    Argument(
        "prior", "A distribution table, or an adaptive rule such as PP_EB_PRIOR.", rule_tables.prior
    ),
    common.Y,
    common.N,
    example=Example("=PP_MEAN(PP_UPDATE(PP_BETA(33,19),18,40))", 0.5543478261),
)
def PP_UPDATE(prior: pp.Prior, y: float, n: float) -> Rows:
    """The posterior after one study. A mixture's weights are updated too."""
    return write_distribution(prior.update((y, n)))


@function(
    "Build",
    "a table",
    *common.DATA,
    common.DISCOUNT,
    common.INITIAL,
    example=Example("=INDEX(PP_POSTERIOR(18,40,64,100,0.5),2,2)", 51),
)
def PP_POSTERIOR(
    y: float, n: float, y_hist: Range, n_hist: Range, discount: Range, initial: pp.Mixture
) -> Rows:
    """The posterior at a fixed discount: the weight that history keeps, from 0 to 1."""
    historical = studies(y_hist, n_hist)
    discounts = study_discounts(discount, y_hist)
    return write_distribution(pp.posterior((y, n), historical, discounts, initial))


@function(
    "Build",
    "a table",
    *common.DATA,
    *common.RANDOM_DISCOUNT,
    example=Example("=PP_SD(PP_RANDOM_POSTERIOR(18,40,64,100))", 0.06829134062),
)
def PP_RANDOM_POSTERIOR(
    y: float,
    n: float,
    y_hist: Range,
    n_hist: Range,
    discount_prior: DiscountPrior,
    initial: pp.Mixture,
    convention: Convention,
) -> Rows:
    """The posterior with a random discount, which all the historical studies share.

    A discrete discount prior gives its rows in the order given. A beta prior gives a row for each
    quadrature node, commonly about 70; the number changes with the inputs, so nest the call or
    refer to the whole spill. The conventions are different models: for 18/40 against 64/100 the
    mean discount is 0.411 (conditional), 0.162 (joint) or 0.014 (joint_kernel).
    """
    historical = studies(y_hist, n_hist)
    posterior = pp.random_posterior((y, n), historical, discount_prior, initial, convention)
    return write_distribution(posterior)
