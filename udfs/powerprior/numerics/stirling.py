"""Pieces of log-gamma differences that keep their digits when counts run to billions.

Subtracting log-gammas of size 1e10 leaves six digits. Here each is split into x log x - x, whose
large parts cancel on paper, and a small remainder.
"""

import numpy as np
from scipy import special

from powerprior.numerics.arrays import Floats, Numbers, greatest

_SERIES_FROM = 250.0  # where either form is good to 1e-13
_LOG_ROOT_TWO_PI = 0.5 * np.log(2 * np.pi)
_ABOVE_MINUS_ONE = np.nextafter(-1.0, 0.0)


def remainder(x: Floats) -> Floats:
    """log Gamma(x) minus (x log x - x)."""
    logs = np.log(x)
    direct: Floats = special.gammaln(x) + x - x * logs
    if greatest(x) < _SERIES_FROM:
        return direct
    inverse = np.reciprocal(x)
    series = _LOG_ROOT_TWO_PI - 0.5 * logs + inverse * (1 / 12 - inverse * inverse / 360)
    return np.where(x < _SERIES_FROM, direct, series)


def log_choice(count: Floats) -> Floats:
    """log count! minus (count log count - count), which is 0 at 0."""
    positive = np.maximum(count, 1)
    return np.where(count > 0, remainder(positive) + np.log(positive), 0.0)


def pooling_loss(
    first: Floats, first_size: Floats, second: Numbers, second_size: Numbers, gap: Floats
) -> Floats:
    """The log-likelihood that two counts lose when they are given one common rate.

    `gap` is first x second_size - second x first_size, which callers can form more exactly.
    """
    excess = gap / (first + second)
    first_ratio = np.maximum(excess / first_size, _ABOVE_MINUS_ONE)
    second_ratio = np.maximum(-excess / (second_size + 1e-300), _ABOVE_MINUS_ONE)
    loss: Floats = first * np.log1p(first_ratio) + second * np.log1p(second_ratio)
    return loss
