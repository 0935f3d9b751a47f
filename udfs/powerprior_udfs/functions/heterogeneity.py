"""Functions for historical studies that disagree with each other."""

from __future__ import annotations

import powerprior as pp
from powerprior_udfs import arguments as common
from powerprior_udfs import tables
from powerprior_udfs.cells import Rows, Value
from powerprior_udfs.history import studies
from powerprior_udfs.reading import Range, count, number
from powerprior_udfs.registry import Argument, Example, function
from powerprior_udfs.tables import write_distribution

_MAP = (
    common.Y_HIST,
    common.N_HIST,
    Argument(
        "tau_scale",
        "The scale of the half-normal prior for tau, the SD between studies: on the logit scale "
        "(binary), the log scale (rate) or in the estimates' units (normal).",
        number,
    ),
    common.ENDPOINT,
    Argument(
        "mean_prior",
        "A PP_NORMAL table for the studies' mean, on tau's scale.",
        tables.distribution,
    ).optional(None, "Default PP_NORMAL(0,2) for a binary endpoint; otherwise required."),
)
_SEPARATE = (
    Argument(
        "discount_prior",
        f"PP_BETA(c, d), for each study's discount, which is {common.DISCOUNT_MEANING}.",
        tables.distribution,
    ).optional(common.DISCOUNT_PRIOR.default, "Default PP_BETA(1,1)."),
    common.INITIAL,
)
# The placebo arms of eight trials in ankylosing spondylitis.
_ARMS = "{23;12;19;9;39;6;9;10},{107;44;51;39;139;20;78;35}"


@function(
    "Heterogeneity",
    "a table",
    common.Y_HIST,
    common.N_HIST,
    common.ENDPOINT,
    example=Example(f"=INDEX(PP_HETEROGENEITY({_ARMS}),2,3)", 0.05496648504),
)
def PP_HETEROGENEITY(y_hist: Range, n_hist: Range, endpoint: str) -> Rows:
    """Whether the studies agree. A header and one row: q, df, p_value and i_squared.

    `q` is Pearson's chi-square for counts and Cochran's Q for estimates, exact to rounding.
    `i_squared` is a proportion. The p-value is the usual chi-square approximation, which is rough
    where a study expects fewer than five events. With few studies the test has little power, so a
    large p-value does not show that they agree. With one study the result is #N/A.
    """
    found = pp.heterogeneity(studies(y_hist, n_hist), endpoint)
    return [list(found._fields), list(found)]


@function(
    "Heterogeneity",
    "a table",
    *_MAP,
    example=Example(f"=ROUND(PP_MEAN(PP_MAP_PRIOR({_ARMS},1)),5)", 0.25828),
)
def PP_MAP_PRIOR(
    y_hist: Range, n_hist: Range, tau_scale: float, endpoint: str, mean_prior: pp.Mixture | None
) -> Rows:
    """The meta-analytic predictive (MAP) prior: what history predicts for a new study.

    The studies' logits, log rates or means scatter normally, with an SD of tau. Nothing is
    simulated. Probabilities from the table are within about 1e-6 of the model's, before and after
    an update. It has up to some hundreds of rows, and the number changes with the inputs, so nest
    the call or refer to the whole spill, `guard` column included. That column lets other functions
    refuse data that lie too far away for the table, and a mean or variance that is infinite in the
    model: for a rate, the variance when `tau_scale` is above 0.5 and the mean when it is above 1.
    """
    return write_distribution(
        pp.map_prior(studies(y_hist, n_hist), tau_scale, endpoint, mean_prior)
    )


@function(
    "Heterogeneity",
    "one value for each in the range",
    common.P,
    *_MAP,
    example=Example(f"=ROUND(PP_MAP_TAU(0.5,{_ARMS},1),5)", 0.35286),
)
def PP_MAP_TAU(
    p: Range,
    y_hist: Range,
    n_hist: Range,
    tau_scale: float,
    endpoint: str,
    mean_prior: pp.Mixture | None,
) -> Value:
    """A posterior quantile of tau, the SD between studies in PP_MAP_PRIOR's model.

    It has five significant digits or more. `p` is 0, or from 0.0001 to 0.9999.
    """
    taus = pp.map_tau(p.numbers, studies(y_hist, n_hist), tau_scale, endpoint, mean_prior)
    return p.filled(taus.tolist())


@function(
    "Heterogeneity",
    "one value",
    common.DIST,
    common.Y_HIST,
    common.N_HIST,
    common.INITIAL,
    example=Example(f"=ROUND(PP_MATCHING_DISCOUNT(PP_MAP_PRIOR({_ARMS},1),{_ARMS}),5)", 0.03834),
)
def PP_MATCHING_DISCOUNT(
    dist: pp.Mixture, y_hist: Range, n_hist: Range, initial: pp.Mixture
) -> float:
    """The largest discount at which the power prior's 95% interval is as wide as that of dist.

    It is at most 1, and 0 if no discount makes the interval that wide. Only the widths are matched:
    the power prior keeps its own centre and its lighter tails. The search gives nine digits, and
    a MAP prior's table supports about five.
    """
    return pp.matching_discount(dist, studies(y_hist, n_hist), initial)


@function(
    "Heterogeneity",
    "a table",
    common.DIST,
    Argument("rows", "How many rows the result has, from 1 to 12.", count),
    example=Example(f"=ROUND(PP_MEAN(PP_SIMPLIFY(PP_MAP_PRIOR({_ARMS},1),4)),3)", 0.258),
)
def PP_SIMPLIFY(dist: pp.Mixture, rows: float) -> Rows:
    """The nearest mixture with that many rows, heaviest first, to print in a protocol.

    Nearest is in Hellinger distance, by a local search from several starts. A table that is short
    enough comes back as it is. The result is a different prior: report its `PP_CDF_GAP` from the
    original, and note that conflicting data widen that gap.
    """
    return write_distribution(pp.simplify(dist, rows))


@function(
    "Heterogeneity",
    "one value",
    common.DIST,
    Argument("other", "A table of the same kind, to compare with.", tables.distribution),
    example=Example("=PP_CDF_GAP(PP_BETA(1,1),PP_BETA(2,1))", 0.25),
)
def PP_CDF_GAP(dist: pp.Mixture, other: pp.Mixture) -> float:
    """The largest difference between two distributions' CDFs, such as a simplified one's error.

    It is within 1e-9.
    """
    return pp.cdf_gap(dist, other)


@function(
    "Heterogeneity",
    "a table",
    common.Y_HIST,
    common.N_HIST,
    *_SEPARATE,
    example=Example("=ROUND(PP_MEAN(PP_SEPARATE_PRIOR({64;30},{100;70})),5)", 0.54744),
)
def PP_SEPARATE_PRIOR(
    y_hist: Range, n_hist: Range, discount_prior: pp.Mixture, initial: pp.Mixture
) -> Rows:
    """The normalised power prior in which each study has a random discount of its own.

    Probabilities from the table are within about 1e-6 of the model's. Refer to the whole spill: its
    `guard` column lets an update refuse data that lie too far away for the table, and
    `PP_SEPARATE_POSTERIOR` then gives the answer. It takes up to 1,000 studies, and may refuse
    large ones that disagree by dozens of standard errors. One study gives `PP_RANDOM_PRIOR`.
    """
    return write_distribution(pp.separate_prior(studies(y_hist, n_hist), discount_prior, initial))


@function(
    "Heterogeneity",
    "a table",
    *common.DATA,
    *_SEPARATE,
    example=Example("=ROUND(PP_MEAN(PP_SEPARATE_POSTERIOR(18,40,{64;30},{100;70})),5)", 0.50261),
)
def PP_SEPARATE_POSTERIOR(
    y: float,
    n: float,
    y_hist: Range,
    n_hist: Range,
    discount_prior: pp.Mixture,
    initial: pp.Mixture,
) -> Rows:
    """The posterior when each historical study has a random discount of its own.

    Probabilities from the table are within 1e-6 of the model's, however strongly the current data
    conflict with history.
    """
    historical = studies(y_hist, n_hist)
    return write_distribution(pp.separate_posterior((y, n), historical, discount_prior, initial))


@function(
    "Heterogeneity",
    "a table",
    *common.DATA,
    *_SEPARATE,
    example=Example("=ROUND(INDEX(PP_SEPARATE_DISCOUNTS(18,40,{64;30},{100;70}),2,1),5)", 0.58429),
)
def PP_SEPARATE_DISCOUNTS(
    y: float,
    n: float,
    y_hist: Range,
    n_hist: Range,
    discount_prior: pp.Mixture,
    initial: pp.Mixture,
) -> Rows:
    """A column with each study's posterior mean discount, in PP_SEPARATE_POSTERIOR's model.

    It has no header, and a blank row of history stays blank, so it lines up beside the studies.
    Each mean is within 1e-6.
    """
    means = iter(
        pp.separate_discounts((y, n), studies(y_hist, n_hist), discount_prior, initial).tolist()
    )
    return [[None if cell is None else next(means)] for cell in y_hist.cells]
