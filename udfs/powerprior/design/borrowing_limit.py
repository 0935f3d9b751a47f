"""The most borrowing that keeps the type I error under a cap."""

from dataclasses import replace
from functools import cache

from numpy.typing import ArrayLike

from powerprior.analysis.rules import Rule
from powerprior.design.envelopes import Truths
from powerprior.design.operating import CAP_ROUNDING
from powerprior.design.scan import first_above
from powerprior.design.trial import Arm, Design
from powerprior.errors import NoAnswer, WrongKind
from powerprior.families.mixture import Mixture
from powerprior.families.studies import History
from powerprior.numerics.domains import LEVEL
from powerprior.numerics.threads import on_one_thread
from powerprior.priors.fixed_discount import UNIFORM, power_prior

_DISCOUNT_STEPS = 1000


@on_one_thread
def max_discount(
    rule: Rule,
    alpha: float,
    true_control: ArrayLike | None,
    treated: Arm,
    n_control: float | None,
    historical: History,
    initial: Mixture | None = None,
    sigma: float | None = None,
) -> float:
    """The largest multiple d of 0.001 such that, at every such discount up to d,

        P(success | contrast = margin, control = c) <= alpha for each c in `true_control`.

    The controls borrow, from `initial` or by default Beta(1, 1). If `n_control` is None there is
    one arm, which borrows from its own prior, and `true_control` stands in for the benchmark.
    """
    LEVEL.check("alpha", alpha)
    if n_control is None:
        design, start = Design(rule, treated, None, sigma), _one_baseline(treated, initial)
    else:
        start = initial or UNIFORM
        design = Design(rule, treated, Arm(n_control, start), sigma)
    nulls = Truths.under_the_null(design, true_control)

    @cache
    def borrowing(steps: int) -> Design:
        prior = power_prior(historical, steps / _DISCOUNT_STEPS, start)
        if n_control is None:
            return replace(design, treated=Arm(treated.size, prior))
        return replace(design, control=Arm(n_control, prior))

    @cache
    def trial(steps: int) -> tuple[float, float]:
        worst, _, envelope = nulls.envelopes(borrowing(steps), alpha).max(axis=1).tolist()
        return worst, envelope

    def bound(less: int, more: int) -> float:
        return nulls.most_between_priors(borrowing(less), borrowing(more))

    too_much = first_above(trial, alpha + CAP_ROUNDING, 0, _DISCOUNT_STEPS, bound)
    if too_much == 0:
        raise NoAnswer(
            f"Even with no borrowing the type I error reaches {trial(0)[0]:.4g}, above alpha. "
            "Raise alpha or the rule's threshold."
        )
    return 1.0 if too_much is None else (too_much - 1) / _DISCOUNT_STEPS


def _one_baseline(treated: Arm, initial: Mixture | None) -> Mixture:
    prior = treated.prior.fixed
    if prior is None or len(prior) > 1 or initial not in (None, prior):
        raise WrongKind(
            "With one arm, history is added to prior_t. Give that as one row, such as Beta(1, 1), "
            "and leave initial out."
        )
    if prior.discounts is not None and prior.discounts.any():
        raise WrongKind(
            "With one arm, history is added to prior_t, but that has borrowed already. Give the "
            "baseline prior, such as Beta(1, 1)."
        )
    return prior
