"""Two arms, rules and tipping points."""

import powerprior_udfs as udfs
from powerprior_udfs.rule_tables import NO_EFFECT, RULE_HEADINGS
from powerprior_workbooks.formula import Expr
from powerprior_workbooks.lambdas import mixtures
from powerprior_workbooks.lambdas.contrasts import as_shift, borrower_claim, contrast_tail, is_met
from powerprior_workbooks.lambdas.families import BETA, within
from powerprior_workbooks.lambdas.history import alone_and_history, borrowing, negligible_discount
from powerprior_workbooks.lambdas.language import (
    NO_ANSWER,
    WRONG_KIND,
    call,
    exceeds,
    fx,
    helper,
    let,
    require,
    row_of,
)
from powerprior_workbooks.lambdas.mixtures import family_of
from powerprior_workbooks.lambdas.numerics import ACCURACY, expit, invert, log_sum, root
from powerprior_workbooks.lambdas.reading import (
    CONTRASTS,
    choice,
    criterion,
    each,
    offers,
    sound,
)

_NOISE = 1e-9  # of a probability that is an integral


def _contrast(contrast: Expr) -> Expr:
    kind = let("kind", choice(contrast, row_of(*CONTRASTS)))
    require(sound(kind))
    return kind


def _probability(treated: Expr, control: Expr, margin: Expr, contrast: Expr, upper: bool) -> Expr:
    kind = _contrast(contrast)
    return contrast_tail(treated, control, kind, as_shift(treated, control, kind, margin), upper)


@offers(udfs.PP_PROB_GREATER)
def _greater(treated: Expr, control: Expr, margin: Expr, contrast: Expr) -> Expr:
    return _probability(treated, control, margin, contrast, upper=True)


@offers(udfs.PP_PROB_LESS)
def _less(treated: Expr, control: Expr, margin: Expr, contrast: Expr) -> Expr:
    return _probability(treated, control, margin, contrast, upper=False)


@helper
def effect_quantile(p: Expr, treated: Expr, control: Expr, contrast: Expr) -> Expr:
    """A quantile of treated against control."""
    require(as_shift(treated, control, contrast, "").eq(0), within(p, 1e-5, 1 - 1e-5))
    is_ratio = let("is_ratio", contrast > 1)
    variances = mixtures.variance(treated) + mixtures.variance(control)
    on_link = mixtures.spread(treated) + mixtures.spread(control)
    scale = let("scale", fx.IF(is_ratio, on_link, fx.SQRT(variances)))
    gap = mixtures.mean(treated) - mixtures.mean(control)
    centre = fx.IF(is_ratio, mixtures.centre(treated) - mixtures.centre(control), gap)
    reach = ACCURACY * fx.IF(fx.OR(is_ratio, family_of(treated).eq(BETA)), 1, fx.MIN(scale, 1))

    def tail(shift: Expr, is_upper: Expr) -> Expr:
        return contrast_tail(treated, control, contrast, shift, is_upper)

    found = let("found", invert(tail, p, centre, scale, reach, _NOISE))
    return fx.IF(is_ratio, fx.EXP(found), found)


@offers(udfs.PP_EFFECT_QUANTILE)
def _effect_quantile(p: Expr, treated: Expr, control: Expr, contrast: Expr) -> Expr:
    kind = _contrast(contrast)
    return each(p, lambda value: effect_quantile(value, treated, control, kind))


@offers(udfs.PP_RULE)
def _rule(direction: Expr, threshold: Expr, margin: Expr, contrast: Expr) -> Expr:
    require(sound(criterion(direction, threshold, margin, contrast)))
    stated = fx.IF(margin.eq(""), NO_EFFECT, margin)
    return fx.VSTACK(row_of(*RULE_HEADINGS), fx.HSTACK(direction, threshold, stated, contrast))


@helper
def crossings(f: Expr, grid: Expr) -> Expr:
    """Each root of f along a grid of log discounts. It refuses if f may turn back through 0."""
    values = let("values", fx.MAP(grid, lambda x: call(f, x)))
    met = let("met", fx.MAP(values, lambda x: 1 * is_met(x)))
    rises = let("rises", fx.DROP(values, 1) - fx.DROP(values, -1))
    before, after = let("before", fx.DROP(rises, -1)), let("after", fx.DROP(rises, 1))
    clearance = fx.ABS(fx.DROP(fx.DROP(values, 1), -1)) - fx.ABS(after - before)
    require(met >= 0, exceeds(-before * after) * (clearance < 0) < 1)
    flips = let("flips", fx.ABS(fx.DROP(met, 1) - fx.DROP(met, -1)))
    require(fx.SUM(flips) > 0, error=NO_ANSWER)

    def crossing(k: Expr) -> Expr:
        low, high = let("low", fx.INDEX(grid, k, 1)), let("high", fx.INDEX(grid, k + 1, 1))
        return fx.EXP(root(f, low, high, ACCURACY / fx.MAX(fx.EXP(high), 0.01), _NOISE / 10))

    found = let("found", fx.MAP(fx.FILTER(fx.SEQUENCE(fx.ROWS(flips)), flips), crossing))
    require(sound(found))
    return found


@offers(udfs.PP_TIPPING_DISCOUNT)
def _tipping_discount(
    rule: Expr, y: Expr, n: Expr, y_hist: Expr, n_hist: Expr, initial: Expr, treated: Expr
) -> Expr:
    alone, history = alone_and_history(y, n, y_hist, n_hist, 1, initial)
    steps = let("steps", fx.ROUNDUP((4 - fx.LN(negligible_discount(alone, history))) / 0.25, 0))
    # The first point stands for a discount of 0, and the last but one shows a turn just below 1.
    grid = fx.VSTACK(-steps / 4 - 30, (fx.SEQUENCE(steps) - steps - 1) / 4, -0.001, 0)
    return crossings(
        lambda x: borrower_claim(rule, borrowing(alone, history, fx.EXP(x)), treated), grid
    )


@offers(udfs.PP_TIPPING_WEIGHT)
def _tipping_weight(
    rule: Expr, y: Expr, n: Expr, informative: Expr, vague: Expr, treated: Expr
) -> Expr:
    require(family_of(informative).eq(family_of(vague)), error=WRONG_KIND)
    with_history, without = (
        let(name, borrower_claim(rule, mixtures.updated(prior, y, n), treated))
        for name, prior in (("with_history", informative), ("without", vague))
    )
    require(is_met(with_history).ne(is_met(without)), error=NO_ANSWER)
    fit, vague_fit = (
        log_sum(mixtures.log_weights(mixtures.weights(x)) + mixtures.log_fits(x, y, n))
        for x in (informative, vague)
    )
    weight = let("weight", expit(fx.LN(fx.ABS(without / with_history)) + vague_fit - fit))
    error = weight * (1 - weight) * _NOISE * (1 / fx.ABS(without) + 1 / fx.ABS(with_history))
    require(error < ACCURACY)
    return weight
