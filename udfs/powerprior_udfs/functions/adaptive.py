"""Functions that build a rule which sets the borrowing from the current data."""

from __future__ import annotations

import powerprior as pp
from powerprior_udfs import arguments as common
from powerprior_udfs.cells import Rows
from powerprior_udfs.history import studies
from powerprior_udfs.reading import Range, fraction, number
from powerprior_udfs.registry import Argument, Example, function
from powerprior_udfs.rule_tables import write_adaptive_prior


@function(
    "Build",
    "a table",
    common.INFORMATIVE,
    common.VAGUE,
    Argument("delta", "The least difference from history that would matter clinically.", number),
    example=Example(
        "=PP_MEAN(PP_UPDATE(PP_SAM_PRIOR(PP_BETA(37,85),PP_BETA(1,1),0.15),17,40))", 0.3981121732
    ),
)
def PP_SAM_PRIOR(informative: pp.Mixture, vague: pp.Mixture, delta: float) -> Rows:
    """A table that stands for the self-adapting mixture, for PP_UPDATE and the design functions.

    For each outcome the informative weight is 1 / (1 + R), where R is the larger likelihood at the
    informative mean plus or minus `delta`, over that at the mean. The data then update that
    weight. An alternative that the endpoint cannot take, such as a negative rate, is left out.
    A `vague` table that is less than half as wide as `informative` is refused, as a likely swap,
    unless `informative` has a `discount` column.
    """
    return write_adaptive_prior(pp.sam_prior(informative, vague, delta))


@function(
    "Build",
    "a table",
    common.Y_HIST,
    common.N_HIST,
    Argument("significance", "The two-sided p-value below which history is ignored.", number),
    Argument("discount", f"Otherwise, {common.DISCOUNT_MEANING}.", fraction).optional(
        1.0, "Default 1."
    ),
    common.INITIAL,
    example=Example("=PP_MEAN(PP_UPDATE(PP_TEST_THEN_POOL(36,120,0.1),7,40))", 44 / 162),
)
def PP_TEST_THEN_POOL(
    y_hist: Range, n_hist: Range, significance: float, discount: float, initial: pp.Mixture
) -> Rows:
    """A table that stands for test-then-pool, for PP_UPDATE and the design functions.

    History is borrowed unless it differs significantly from the current data: by Fisher's exact
    test, by the exact conditional test for event rates, or by the z test for estimates. Several
    studies are pooled first.
    """
    rule = pp.pool_after_test(studies(y_hist, n_hist), significance, discount, initial)
    return write_adaptive_prior(rule)


@function(
    "Build",
    "a table",
    common.Y_HIST,
    common.N_HIST,
    Argument("max_discount", "The most weight that history may keep.", fraction).optional(
        1.0, "Default 1."
    ),
    Argument("shape", "The Weibull shape, such as 3.", number).optional(
        note="Leave out both shape and scale for the identity."
    ),
    Argument("scale", "The Weibull scale, such as 0.135.", number).optional(),
    common.INITIAL,
    example=Example("=PP_MEAN(PP_UPDATE(PP_DISCOUNT_FUNCTION(36,120),7,40))", 0.2207241231),
)
def PP_DISCOUNT_FUNCTION(
    y_hist: Range,
    n_hist: Range,
    max_discount: float,
    shape: float | None,
    scale: float | None,
    initial: pp.Mixture,
) -> Rows:
    """A table that stands for a discount function, for PP_UPDATE and the design functions.

    For each outcome, p is twice the smaller side of the probability that the current parameter is
    below the historical one. The discount is `max_discount` times p, or times the Weibull CDF at
    p. This is bayesDP's "fixed" method, calculated exactly; its default, "mc", is another model.
    Several studies are pooled first.
    """
    rule = pp.discount_function(studies(y_hist, n_hist), max_discount, shape, scale, initial)
    return write_adaptive_prior(rule)
