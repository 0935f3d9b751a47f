"""The goals for the searches, and for designs in which both arms borrow."""

import math

from benchmarks.formulas import PP, Call, SheetTable
from benchmarks.trials import DrawnTrial

_ORDINARY_CELL = 50e-3


def design_goals(t: DrawnTrial) -> list[tuple[str, float, Call]]:
    """A label, the goal in seconds, and the formula. Counts ignore sigma."""
    estimated = SheetTable(PP.EB_PRIOR(*t.past))
    past_mean = t.y_hist[0] / t.n_hist[0], t.sigma / t.n_hist[0] ** 0.5
    estimated_normal = SheetTable(PP.EB_PRIOR(*past_mean, t.wide))
    drift = t.true_c[6:15]
    # The effect at which 40,000 an arm have about 80% power.
    slight = 2.8 * math.sqrt(2 * t.rate * (1 - t.rate) / 40_000)

    def size(vague: SheetTable, prior: SheetTable, effect: float, ratio: int = 2) -> Call:
        return PP.SAMPLE_SIZE(t.rule, 0.8, t.rate + effect, vague, t.rate, prior, ratio, t.sigma)

    def both_borrow(prior: SheetTable, controls: int) -> Call:
        arms = t.curve_t, 2 * controls, prior, t.curve_c, controls, prior
        return PP.POWER(t.rule, *arms, t.sigma)

    return [
        ("Power curve, two random discounts", _ORDINARY_CELL, both_borrow(t.random_prior, 100)),
        ("  2000 v 1000", _ORDINARY_CELL, both_borrow(t.random_prior, 1000)),
        ("  normal, two empirical Bayes arms", _ORDINARY_CELL, both_borrow(estimated_normal, 100)),
        ("Sample size", 30e-3, size(t.flat, t.robust_prior, t.size.effect)),
        ("  with a random discount", 30e-3, size(t.flat, t.random_prior, t.size.effect)),
        ("  with empirical Bayes", 30e-3, size(t.flat, estimated, t.size.effect)),
        ("  normal", 30e-3, size(t.wide, t.robust_normal, t.size.effect)),
        ("  of 40,000 an arm", 0.5, size(t.flat, t.robust_prior, slight, ratio=1)),
        (
            "Largest discount",
            _ORDINARY_CELL,
            PP.MAX_DISCOUNT(t.rule, 0.05, drift, 200, t.flat, 100, *t.past),
        ),
        (
            "Least threshold",
            _ORDINARY_CELL,
            PP.THRESHOLD(t.rule, 0.05, drift, 200, t.flat, 100, t.robust_prior),
        ),
    ]
