"""Functions that take a trial from its posteriors to a verdict."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import powerprior as pp
from powerprior_udfs import arguments as common
from powerprior_udfs import rule_tables, tables
from powerprior_udfs.cells import Rows, Value
from powerprior_udfs.history import studies
from powerprior_udfs.reading import Range, count, number, numbers, word
from powerprior_udfs.registry import Argument, Example, function

if TYPE_CHECKING:
    from powerprior.analysis.diagnostics import Method
    from powerprior.analysis.rules import Direction
    from powerprior.families.base import Contrast

_TREATED = Argument("treated", "The treated arm's posterior table.", tables.distribution)
_CONTROL = Argument("control", "The control arm's posterior table.", tables.distribution)
_OTHER_ARM = _TREATED.optional(note="If given, the arm that borrows is the control.")
_MARGIN = Argument("margin", "On the contrast's scale, not its logarithm.", number).optional(
    note="Default no effect: 0, or 1 for a ratio."
)
_CONTRAST = Argument(
    "contrast", 'Treated against control: "difference", "ratio" or "odds_ratio".', word
).optional("difference", 'Default "difference".')
_FUTURE_STUDY = (
    Argument(
        "y", "Events, or for normal data an estimate; or a range.", partial(numbers, read=count)
    ),
    replace(common.N, help=common.N.help.replace("Current", "The study's")),
    common.DIST,
)
_ARMS = "PP_BETA(53,29),PP_BETA(51,41)"


@function(
    "Decisions",
    "one value",
    _TREATED,
    _CONTROL,
    _MARGIN,
    _CONTRAST,
    example=Example(f"=PP_PROB_GREATER({_ARMS})", 0.8935320008),
)
def PP_PROB_GREATER(
    treated: pp.Mixture, control: pp.Mixture, margin: float | None, contrast: Contrast
) -> float:
    """The probability that treated against control is greater than the margin.

    Event rates have no odds ratio, and normal tables are compared by their difference only.
    """
    return pp.prob_greater(treated, control, margin, contrast)


@function(
    "Decisions",
    "one value",
    _TREATED,
    _CONTROL,
    _MARGIN,
    _CONTRAST,
    example=Example(f'=PP_PROB_LESS({_ARMS},1.25,"ratio")', 0.7113953736),
)
def PP_PROB_LESS(
    treated: pp.Mixture, control: pp.Mixture, margin: float | None, contrast: Contrast
) -> float:
    """The probability that treated against control is less than the margin."""
    return pp.prob_less(treated, control, margin, contrast)


@function(
    "Decisions",
    "one value for each in the range",
    common.P,
    _TREATED,
    _CONTROL,
    _CONTRAST,
    example=Example(f"=PP_EFFECT_QUANTILE(0.975,{_ARMS})", 0.2348605821),
)
def PP_EFFECT_QUANTILE(
    p: Range, treated: pp.Mixture, control: pp.Mixture, contrast: Contrast
) -> Value:
    """A quantile of treated against control. With p = {0.025,0.975} it is the 95% interval."""
    return p.filled(pp.effect_quantile(each, treated, control, contrast) for each in p.numbers)


@function(
    "Decisions",
    "a table",
    Argument("direction", '"greater" or "less": the side of the margin that is claimed.', word),
    Argument("threshold", "The probability that the claim must exceed.", number).optional(
        0.975, "Default 0.975."
    ),
    _MARGIN.optional(note="With one arm it is the benchmark, and is required."),
    _CONTRAST,
    example=Example('=INDEX(PP_RULE("greater"),2,2)', 0.975),
)
def PP_RULE(
    direction: Direction, threshold: float, margin: float | None, contrast: Contrast
) -> Rows:
    """The rule for success: P(contrast greater, or less, than the margin) exceeds the threshold.

    Non-inferiority by 10 points, where higher is better, is `PP_RULE("greater",0.975,-0.1)`.
    """
    return rule_tables.write_rule(pp.Rule(direction, threshold, margin, contrast))


@function(
    "Decisions",
    "a table",
    replace(common.RULE, help="The first criterion, from PP_RULE. Its margin is the null."),
    Argument("other", "The second criterion, in the same direction.", rule_tables.rule),
    example=Example(
        '=PP_POWER(PP_BOTH(PP_RULE("greater",0.95,0.2),PP_RULE("greater",0.5,0.35)),0.35,60,'
        "PP_BETA(1,1))",
        0.5484399524,
    ),
)
def PP_BOTH(rule: pp.Rule, other: pp.Rule) -> Rows:
    """A rule that is met when both are, such as significance and clinical relevance.

    Every function that takes a rule takes it. The type I error is taken at the first one's margin,
    and a threshold that is searched for or replaced is the first one's. The table has a row for
    each criterion, joined by "and", and a range that cuts the last one off is refused.
    """
    return rule_tables.write_rule(pp.both(rule, other))


@function(
    "Decisions",
    "a table",
    common.RULE,
    *common.DATA,
    common.INITIAL,
    _OTHER_ARM,
    example=Example(
        '=INDEX(PP_TIPPING_DISCOUNT(PP_RULE("greater",0.5,0.55),12,30,45,60),1,1)', 0.3805693742
    ),
)
def PP_TIPPING_DISCOUNT(
    rule: pp.Rule,
    y: float,
    n: float,
    y_hist: Range,
    n_hist: Range,
    initial: pp.Mixture,
    treated: pp.Mixture | None,
) -> Rows:
    """A column of every discount at which the verdict flips; #N/A if it never does."""
    flips = pp.tipping_discounts(rule, (y, n), studies(y_hist, n_hist), initial, treated)
    return [[flip] for flip in flips]


@function(
    "Decisions",
    "one value",
    common.RULE,
    common.Y,
    common.N,
    common.INFORMATIVE,
    common.VAGUE,
    _OTHER_ARM,
    example=Example(
        '=PP_TIPPING_WEIGHT(PP_RULE("greater",0.975,0),0.3988,0.4305,'
        "PP_NORMAL(0.48,0.121),PP_NORMAL(0,2.87))",
        0.490260344,
    ),
)
def PP_TIPPING_WEIGHT(
    rule: pp.Rule,
    y: float,
    n: float,
    informative: pp.Mixture,
    vague: pp.Mixture,
    treated: pp.Mixture | None,
) -> float:
    """The robust mixture's informative weight at which the verdict flips; #N/A if it never does.

    One criterion never has more than one. If a rule from `PP_BOTH` has two, the result is #N/A, and
    the reason gives them.
    """
    return pp.tipping_weight(rule, (y, n), informative, vague, treated)


@function(
    "Decisions",
    "one value",
    common.DIST,
    Argument("method", '"natural", "elir" or "moment".', word).optional(
        "natural", 'Default "natural".'
    ),
    common.SIGMA,
    example=Example("=PP_ESS(PP_ROBUST(PP_BETA(65,37),PP_BETA(1,1),0.8))", 68.98848861),
)
def PP_ESS(dist: pp.Mixture, method: Method, sigma: float | None) -> float:
    """The effective sample size: the participants (or exposure) that a distribution is worth.

    `"natural"` is the expected local information ratio (ELIR) on the logit, log or identity scale.
    It is alpha + beta for any one beta distribution. It is #N/A where the ratio is not positive,
    as when two rows have different shapes of 1 or less on the same side.

    The other methods are for comparing with published figures. `"elir"` works on the parameter's
    own scale. It is the same when every shape exceeds 1, but calls Beta(1, 11) 1 and is #N/A for
    a shape below 1. `"moment"` matches the mean and variance, so a small vague part dominates it:
    it calls the prior in the example 10.
    """
    return pp.effective_sample_size(dist, method, sigma)


@function(
    "Decisions",
    "one value",
    Argument("posterior", "The posterior with borrowing.", tables.distribution),
    Argument("reference", "The posterior without borrowing.", tables.distribution),
    Argument("n", "The current participants, also for normal data.", number),
    example=Example(
        "=PP_BORROWED(PP_POSTERIOR(18,40,64,100,0.5),PP_POSTERIOR(18,40,64,100,0),40)", 46.75189342
    ),
)
def PP_BORROWED(posterior: pp.Mixture, reference: pp.Mixture, n: float) -> float:
    """The precision gained by borrowing, in participants. It can be negative under conflict.

    It is n x (variance of reference / variance of posterior - 1), which is not the same as
    discount x n_hist, the patients borrowed.
    """
    return pp.precision_gain(posterior, reference, n)


@function(
    "Decisions",
    "one value",
    Argument("prior", "The prior table to test against the data.", tables.distribution),
    common.Y,
    common.N,
    example=Example("=PP_CONFLICT(PP_PRIOR(64,100,1),18,40)", 0.0562809664),
)
def PP_CONFLICT(prior: pp.Mixture, y: float, n: float) -> float:
    """The prior-predictive p-value of the data. A small one means that they conflict with it.

    It is twice the smaller tail, each tail including `y`, and at most 1.
    """
    return pp.conflict_p_value(prior, (y, n))


@function(
    "Decisions",
    "one value for each in the range",
    *_FUTURE_STUDY,
    example=Example("=PP_PREDICTIVE(12,40,PP_PRIOR(36,120,0.5))", 0.1062656279),
)
def PP_PREDICTIVE(y: Range, n: float, dist: pp.Mixture) -> Value:
    """The predictive probability of y events in a new study. For normal data, the density of y."""
    return y.filled(pp.predictive(dist, y.numbers, n).tolist())


@function(
    "Decisions",
    "one value for each in the range",
    *_FUTURE_STUDY,
    example=Example("=PP_PREDICTIVE_CDF(7,20,PP_BETA(1,1))", 8 / 21),
)
def PP_PREDICTIVE_CDF(y: Range, n: float, dist: pp.Mixture) -> Value:
    """The predictive probability that a new study's result is at most y."""
    return y.filled(pp.predictive_cdf(dist, y.numbers, n).tolist())
