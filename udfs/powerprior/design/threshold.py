"""The threshold that keeps the type I error under a cap."""

import math
from dataclasses import replace
from itertools import count

from numpy.typing import ArrayLike
from scipy import special

from powerprior.design.envelopes import Truths
from powerprior.design.operating import CAP_ROUNDING
from powerprior.design.trial import Design
from powerprior.errors import NoAnswer
from powerprior.numerics.domains import LEVEL
from powerprior.numerics.roots import probit
from powerprior.numerics.threads import on_one_thread

_STEPS = 10_000
_GUESSES = 6  # after which the error is taken to move in steps too large for guessing


@on_one_thread
def least_threshold(design: Design, alpha: float, true_control: ArrayLike | None = None) -> float:
    """The least multiple t of 0.0001 such that, with t as the rule's (first) threshold,

        P(success | contrast = margin, control = c) <= alpha for each c in `true_control`.

    With one arm those values stand in for the benchmark, which is the default. A higher threshold
    never adds a success, so t is found by narrowing a bracket. On the probit scale the error is
    nearly a straight line in the threshold, which gives the first guesses.
    """
    LEVEL.check("alpha", alpha)
    nulls = Truths.under_the_null(design, true_control)

    def at(steps: int) -> Design:
        return replace(design, rule=replace(design.rule, threshold=steps / _STEPS))

    too_low, enough = 0, _STEPS
    guess, slope, before = 1 - alpha, -1.0, None
    for tried in count():
        if enough - too_low == 1:
            break
        steps = math.ceil(guess * _STEPS) if tried < _GUESSES else (too_low + enough) // 2
        steps = min(max(steps, too_low + 1), enough - 1)
        error = nulls.envelopes(at(steps), alpha)[0].max()
        too_low, enough = (too_low, steps) if error <= alpha + CAP_ROUNDING else (steps, enough)
        x, y = float(probit(steps / _STEPS)), float(probit(error) - probit(alpha))
        if before:
            slope = min((y - before[1]) / (x - before[0]), -0.05)
        guess, before = float(special.ndtr(x - y / slope)), (x, y)
    if enough == _STEPS:
        raise NoAnswer(
            "Even at a threshold of 0.9999 the type I error reaches "
            f"{nulls.power(at(_STEPS - 1)).max():.4g}, above alpha. Borrow less, or raise alpha."
        )
    return enough / _STEPS
