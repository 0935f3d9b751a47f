"""Searching a sawtooth function, where bisection would find a crossing but not the first."""

from collections.abc import Callable


def first_above(
    trial: Callable[[int], tuple[float, float]],
    level: float,
    start: int,
    stop: int,
    bound: Callable[[int, int], float] = lambda small, large: 1.0,
) -> int | None:
    """The first whole number, going up or down, at which a sawtooth function exceeds `level`.

    `trial` gives the function and its upper envelope. A stretch of up to half the way from 0 is
    skipped if `bound` rules it out, or if the envelope at both its ends clears the level by more
    than a smooth curve could rise in between. Everywhere else each number is tried.

    Stretches end on multiples of a power of two, so a `trial` that remembers is seldom wasted.
    """
    at, stride = start, 1 << start.bit_length()
    while True:
        value, envelope = trial(at)
        if value > level:
            return at
        if at == stop:
            return None
        while 2 * stride > max(min(at, stop), 2):
            stride //= 2
        while True:
            end = min(at - at % stride + stride, stop)
            if stop < at:
                end = max(at + -at % stride - stride, stop)
            small, large = sorted((at, end))
            if large - small == 1:
                break
            clear = level * (1 - ((large - small) / small) ** 2)
            if (envelope < clear and trial(end)[1] < clear) or bound(small, large) < clear:
                break
            stride //= 2
        at, stride = end, 2 * stride
