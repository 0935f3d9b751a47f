"""Rows that stand for the tails which a fitted table leaves out.

A table fitted to a density follows it only so far. Beyond each end, a guard row of negligible
weight bounds what is missing. It is updated and mixed like any other row, so its share of a result
is always a bound on that result's error, and a result in which it has a real share is refused.
"""

import numpy as np

from powerprior.errors import Inaccurate, NoAnswer, OutOfRange
from powerprior.families.base import CountFamily, Family
from powerprior.numerics.arrays import Floats, Numbers

# A table's guard column holds 0 for an ordinary row, or one of these.
GUARD = 1.0
INFINITE_VARIANCE = 2.0
INFINITE_MEAN = 3.0

MOST_DOUBT = 1e-6


def check_marks(marks: Floats, family: type[Family]) -> None:
    """Guards are a table's last rows, and too light for the weights to show that one is cut off."""
    if not set(marks.tolist()) <= {0.0, GUARD, INFINITE_VARIANCE, INFINITE_MEAN}:
        raise OutOfRange("The guard column must hold 0, 1, 2 or 3. Use the table as it was made.")
    if not marks.any():
        raise OutOfRange(
            "The guard column marks no row. Check that the range holds the whole table."
        )
    if issubclass(family, CountFamily) and np.count_nonzero(marks) % 2:  # one for each tail
        raise OutOfRange("A guard row is missing. Check that the range holds the whole table.")


def check_reach(doubt: Numbers) -> None:
    """`doubt` is the guards' posterior weight."""
    if np.max(doubt) > MOST_DOUBT:
        raise Inaccurate(
            "The data lie too far from the prior for its table, which does not follow the model's "
            "tails that far. Add a vague component to make the prior robust."
        )


def check_tail(probability: float, doubt: float) -> None:
    if doubt > 1e-3 * probability:
        raise Inaccurate("That quantile lies too far out for this table. Enter a less extreme p.")


def check_moment(order: int, weights: Floats, components: Family, marks: Floats) -> None:
    """Refuse a mean (order 1) or a variance (2) that is infinite, or that the guards would move."""
    name, infinite = (("mean", INFINITE_MEAN), ("variance", INFINITE_VARIANCE))[order - 1]
    if marks[weights > 0].max() >= infinite:
        raise NoAnswer(
            f"The {name} is infinite in this model, because an event rate's MAP prior has a heavy "
            "tail. Report quantiles, or use a smaller tau_scale."
        )
    means = components.mean
    squares = components.variance + (means - weights @ means) ** 2
    parts = weights * (np.abs(means) if order == 1 else squares)
    if order == 1 and components.ends[0] < 0:  # a mean of 0 is to be compared with the spread
        parts += weights * np.sqrt(components.variance)
    if parts @ (marks > 0) > 10 * MOST_DOUBT * parts.sum():
        raise Inaccurate(
            f"The {name} depends on a tail too far out for this table to hold. Report quantiles."
        )
