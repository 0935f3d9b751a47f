"""The quadrature rule that turns a continuous discount into a finite mixture.

It is the trapezoid rule in t = logit(discount): evenly spaced wherever the discount can change
the answer, and thinning double-exponentially outside. It is not centred on a mode, because under
conflict the posterior is a spike near 1 / n_hist and may have a second mode.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from powerprior.errors import Inaccurate
from powerprior.families.base import Family
from powerprior.families.mixture import LEAST_WEIGHT, Mixture
from powerprior.numerics.arrays import Floats, Mask, log_sum

_MAX_NODES = 500_000
_TAIL_DEPTH = 40.0
# Halving the step squares the error, so this agreement with the half rule leaves about 1e-11.
_HALF_RULE_TOLERANCE = 5e-6
# Components further apart than this many SDs would leave ripples in the mixture's density.
_OVERLAP = 0.8


class Nodes(NamedTuple):
    logits: Floats
    log_weights: Floats  # summing to the marginal likelihood, not to 1
    components: Family
    log_densities: Floats  # a row for each probe: every node's part of the density there


def converged_nodes(
    prior: Mixture,
    negligible_discount: float,
    analyse: Callable[[Floats], tuple[Floats, Family]],
    probes: Floats,
) -> Nodes:
    """The coarsest rule that gets the total, and the mixture's density at `probes`, right.

    `analyse` gives the log likelihood and the posterior at each of an array of discounts.
    """
    for logits, log_widths in _rules(prior, negligible_discount):
        log_likelihood, components = analyse(prior.family.unlink(logits))
        log_weights = prior.log_density(logits) + log_widths + log_likelihood
        log_densities = log_weights + components.log_density(probes[:, None])
        integrands = np.concatenate([log_weights[None], log_densities])
        if _half_rule_agrees(integrands) and _overlap(log_weights, components):
            return Nodes(logits, log_weights, components, log_densities)
    raise Inaccurate(
        "The average over the discount cannot be found accurately: the discount prior is too "
        "tight, or initial is very strong and conflicts with history. Use a fixed discount."
    )


def storable(log_weights: Floats) -> Mask:
    """Which weights are large enough for a table to hold."""
    return log_weights - log_sum(log_weights) > math.log(2 * LEAST_WEIGHT)


def _rules(prior: Mixture, negligible_discount: float) -> Iterator[tuple[Floats, Floats]]:
    """Ever finer rules, as logits and the log of the width that each stands for."""
    low_shapes, high_shapes = (shapes.tolist() for shapes in prior.components.parameters)
    low = math.log(min(negligible_discount, 0.3 / max(high_shapes)))
    high = 1.5 + math.log(max(*low_shapes, 1))
    start = low - math.log1p(_TAIL_DEPTH / min(low_shapes))
    stop = high + math.log1p(_TAIL_DEPTH / min(high_shapes))
    step = min(0.25, 0.55 / math.sqrt(max(*low_shapes, *high_shapes)))
    while (stop - start) / step < _MAX_NODES:
        even = start + step * np.arange(math.ceil((stop - start) / step) + 1)
        below, above = np.exp(low - even), np.exp(even - high)
        yield even - below + above, np.log(step * (1 + below + above))
        step /= 2


def _half_rule_agrees(log_integrands: Floats) -> bool:
    values = np.exp(log_integrands - log_integrands.max(axis=1, keepdims=True))
    odd, even = values[:, 1::2].sum(axis=1), values[:, ::2].sum(axis=1)
    return bool((np.abs(odd - even) <= _HALF_RULE_TOLERANCE * (odd + even)).all())


def _overlap(log_weights: Floats, components: Family) -> bool:
    centre, scale, *_ = components.spread
    apart = np.abs(centre[1:] - centre[:-1]) > _OVERLAP * np.minimum(scale[1:], scale[:-1])
    return not (apart.any() and (apart & storable(log_weights)[1:]).any())
