"""Array types, and sums that stay accurate in logs."""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
Numbers: TypeAlias = Floats | float


def least(values: Floats) -> float:
    """The minimum, or infinity of none; four times as quick as `min` on a short array."""
    return values.item(values.argmin()) if values.size else math.inf


def greatest(values: Floats) -> float:
    return values.item(values.argmax()) if values.size else -math.inf


def log_sum(logs: Floats) -> Floats:
    """The log of the sum of exponentials, along the last axis; far quicker than scipy's on few."""
    peak = np.maximum(logs.max(axis=-1), -1e300)
    with np.errstate(divide="ignore"):
        total: Floats = peak + np.log(np.exp(logs - peak[..., None]).sum(axis=-1))
    return total


def shares(logs: Floats) -> Floats:
    """Weights that sum to 1 along the last axis, from their logs up to a constant."""
    weights: Floats = np.exp(logs - logs.max(axis=-1, keepdims=True))
    weights /= weights.sum(axis=-1, keepdims=True)
    return weights


def batches(length: int, size: int) -> list[slice]:
    """Slices that cover `length` items, to bound the memory of one step."""
    size = max(size, 1)
    return [slice(start, start + size) for start in range(0, length, size)]
