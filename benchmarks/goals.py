"""The jobs that have a goal, each with its scipy baseline where one is practical."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from benchmarks import baseline
from benchmarks.baseline import BetaMixture
from benchmarks.design import design_goals
from benchmarks.formulas import PP, Call, SheetTable
from benchmarks.heterogeneous import heterogeneous_goals
from benchmarks.trials import DrawnTrial


class Goal(NamedTuple):
    label: str
    seconds: float | None
    formula: Call
    baseline: Callable[[], Any] | None = None


def goals(t: DrawnTrial) -> list[Goal]:
    """`t` is a small trial: one historical study, and a robust prior of two components."""
    arms = t.treated, t.posterior
    treated, control, prior = (BetaMixture(each.rows) for each in (*arms, t.robust_prior))
    random_treated = SheetTable(PP.RANDOM_POSTERIOR(t.y_treated, t.n_treated, *t.past))
    random_arms = random_treated, t.random_posterior
    tipping = SheetTable(PP.RULE("greater", t.tipping_threshold))

    def curve(prior: SheetTable, controls: int, treated: int) -> Call:
        return PP.POWER(t.rule, t.curve_t, treated, t.flat, t.curve_c, controls, prior)

    def looks(count: int, controls: int, vague: SheetTable, prior: SheetTable) -> Call:
        """Evenly spaced, at 21 true values, with twice as many treated. Counts ignore sigma."""
        looks_c = [controls * look // count for look in range(1, count + 1)]
        true_t, looks_t = t.curve_t[len(t.true_c) :], [2 * n for n in looks_c]
        stops = [0.999, 0.995, 0.975][-count:], [0.3, 0.6][: count - 1]
        return PP.SEQUENTIAL_POWER(
            t.rule, true_t, looks_t, vague, t.true_c, looks_c, prior, *stops, t.sigma
        )

    normal_curve = PP.POWER(
        t.rule, t.curve_t, 200, t.wide, t.curve_c, 100, t.robust_normal, t.sigma
    )
    adaptive = {
        "empirical Bayes": PP.EB_PRIOR(*t.past),
        "a self-adapting mixture": PP.SAM_PRIOR(t.fixed_prior, t.flat, 0.15),
        "test-then-pool": PP.TEST_THEN_POOL(*t.past, 0.1),
        "a discount function": PP.DISCOUNT_FUNCTION(*t.past),
    }

    return [
        Goal("A closed-form scalar", 50e-6, PP.MEAN_SHIFT(*t.data, t.discount)),
        Goal(
            "Random-discount summary",
            0.5e-3,
            PP.SUMMARY(PP.RANDOM_POSTERIOR(*t.data)),
            partial(baseline.random_discount_summary, *t.current, *t.history[0]),
        ),
        Goal(
            "Mixture quantile",
            0.1e-3,
            PP.QUANTILE(t.p, t.posterior),
            lambda: control.quantile(*t.p),
        ),
        Goal(
            "Two-arm probability",
            0.2e-3,
            PP.PROB_GREATER(*arms),
            partial(baseline.prob_greater, treated, control),
        ),
        Goal(
            "Effect interval",
            1.5e-3,
            PP.EFFECT_QUANTILE([0.025, 0.975], *arms),
            partial(baseline.effect_interval, treated, control),
        ),
        Goal(
            "  with two random discounts", 50e-3, PP.EFFECT_QUANTILE([0.025, 0.975], *random_arms)
        ),
        Goal("Tipping point", 20e-3, PP.TIPPING_DISCOUNT(tipping, *t.data, None, t.treated)),
        Goal(
            "Power curve, 200 v 100",
            2e-3,
            curve(t.robust_prior, 100, 200),
            partial(baseline.power_curve, t.curve_t, 200, t.curve_c, 100, prior),
        ),
        Goal("  with a random discount", 4e-3, curve(t.random_prior, 100, 200)),
        *(
            Goal(f"  with {name}", 6e-3, curve(SheetTable(rule), 100, 200))
            for name, rule in adaptive.items()
        ),
        Goal("Power curve, 2000 v 1000", 10e-3, curve(t.robust_prior, 1000, 2000)),
        Goal("  with a random discount", 20e-3, curve(t.random_prior, 1000, 2000)),
        Goal("Power curve, 100,000 an arm", None, curve(t.robust_prior, 100_000, 100_000)),
        Goal("Normal power curve, 200 v 100", 3e-3, normal_curve),
        Goal("Two looks, 200 v 100", 14e-3, looks(2, 100, t.flat, t.robust_prior)),
        Goal("Three looks, 2000 v 1000", 0.1, looks(3, 1000, t.flat, t.robust_prior)),
        Goal("Three normal looks, 200 v 100", 9e-3, looks(3, 100, t.wide, t.normal_prior)),
        Goal("  with a robust prior", 45e-3, looks(3, 100, t.wide, t.robust_normal)),
        *(Goal(*each) for each in design_goals(t) + heterogeneous_goals(t)),
    ]


def growing(t: DrawnTrial, count: int) -> dict[str, Call]:
    """Jobs with `count` of one thing, whose cost should grow no faster than that."""
    steps = [each / count for each in range(count)]
    past = t.y_hist * count, t.n_hist * count
    weights = SheetTable(
        PP.RANDOM_POSTERIOR(
            *t.data, [["discount", "weight"], *([each, 1 / count] for each in steps)]
        )
    )
    return {
        "studies: PP_RANDOM_POSTERIOR": PP.RANDOM_POSTERIOR(*t.current, *past),
        "studies: PP_INFLUENCE": PP.INFLUENCE(*t.current, *past, t.discounts),
        "discounts: PP_GRID": PP.GRID(*t.data, steps),
        "rows: PP_SUMMARY": PP.SUMMARY(weights),
        "rows: PP_PROB_GREATER": PP.PROB_GREATER(t.treated, weights),
    }
