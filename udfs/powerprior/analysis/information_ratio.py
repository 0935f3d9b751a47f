"""The expected local information ratio, which is the usual effective sample size."""

import numpy as np

from powerprior.errors import Inaccurate, NoAnswer
from powerprior.families import Beta
from powerprior.families.base import CountFamily
from powerprior.families.mixture import Mixture
from powerprior.families.panels import own_knots
from powerprior.numerics.arrays import Floats, batches, shares
from powerprior.numerics.quadrature import integrate, knots_between

# Between shapes just above 1 the integrand decays very slowly, so its ends lie far out.
_FAR = 3.0 ** np.arange(28)
_EVERYWHERE = np.array([[-np.inf], [np.inf]])
# A fitted table that ends this far out on the link scale was cut short there. Its curvature is
# sound from the first margin inwards, and the strips between the margins show what is left out.
_CUT_SHORT = 20.0
_MARGINS = np.array([3.5, 4.5, 5.5])
_MOST_LEFT_OUT = 0.01
_BATCH_CELLS = 15_000  # few enough to stay in the processor's cache


def information_ratio(mixture: Mixture, natural: bool) -> float:
    if mixture.guards is None:
        return _within(_EVERYWHERE, mixture.without_light_rows(0), natural).item()
    present = mixture.weights > 0
    fitted = present & (mixture.guards == 0)
    guards = mixture.components[present & ~fitted].spread
    if np.min(np.minimum(guards.left_decay, guards.right_decay), initial=1) < 1 - 1e-9:
        raise NoAnswer(
            "The information ratio is not finite in this model, whose tails are too heavy "
            "(tau_scale above 1, or a baseline shape below 1). Simplify the table first."
        )
    rows = Mixture(mixture.weights[fitted], mixture.components[fitted])
    ends = _cut_ends(rows, guards.centre)
    if np.isinf(ends).all():
        return _within(ends, rows, natural).item()
    # One observation says almost nothing at a rate near 0, so the least mass there can count.
    sizes = _within(ends + np.array([_MARGINS, -_MARGINS]), rows, natural)
    outer, inner = np.abs(np.diff(sizes))
    left_out = outer * outer / max(inner - outer, outer / 100, 1e-300)  # as a geometric series
    if left_out > _MOST_LEFT_OUT * sizes[0]:
        raise Inaccurate(
            "The information ratio depends on rates too near 0 or 1 for this table to hold. "
            "Simplify the table first."
        )
    return float(sizes[0])


def _cut_ends(rows: Mixture, guard_centres: Floats) -> Floats:
    if not isinstance(rows.components, CountFamily):
        return _EVERYWHERE
    origin = 0.0 if rows.family is Beta else rows.link_quantile(0.99)
    low = guard_centres[guard_centres < origin - _CUT_SHORT].max(initial=-np.inf)
    high = guard_centres[guard_centres > origin + _CUT_SHORT].min(initial=np.inf)
    return np.array([[low], [high]])


def _within(ends: Floats, mixture: Mixture, natural: bool) -> Floats:
    """The components' own information, minus what is lost by not knowing which of them applies.

    `ends` has a column for each stretch of the link scale to count, the widest first.
    """
    parts = mixture.components
    decays = parts.spread.left_decay, parts.spread.right_decay
    if not natural and min(map(np.min, decays)) < 1:
        raise NoAnswer('ELIR is undefined where a shape is below 1. Use "natural".')
    # Far out, the loss falls at the second smallest shape minus 1, so that must be positive.
    for shapes, end in zip(decays, ends[:, 0], strict=True):
        if np.isinf(end) and (np.unique(shapes)[1:] <= 1).any():
            raise NoAnswer(
                "The information ratio is not finite, because rows of the table have different "
                "shapes of 1 or less. Use a baseline prior with shapes of at least 1, or the "
                'method "moment".'
            )

    def loss_at(z: Floats) -> Floats:
        logs = mixture.log_weights + parts.log_density(z)
        scores = parts.score(z)
        scores = scores - np.take_along_axis(scores, logs.argmax(axis=1, keepdims=True), axis=1)
        gaps = scores - (shares(logs) * scores).sum(axis=1, keepdims=True)
        with np.errstate(divide="ignore"):  # in logs, as a shape below 1 has an unbounded density
            loss: Floats = np.exp(logs - parts.log_jacobian(z) + np.log(gaps**2)).sum(axis=1)
        return loss

    def lost(z: Floats) -> Floats:
        loss = np.concatenate(
            [loss_at(z[x]) for x in batches(len(z), _BATCH_CELLS // len(mixture))]
        )
        return np.where((z > ends[0]) & (z < ends[1]), loss[:, None], 0.0)

    weights = mixture.weights[None]
    if np.isfinite(ends).any():
        weights = weights * np.diff(parts.tail(ends[..., None], upper=False), axis=0)[0]
    sizes: Floats = weights @ (parts.size if natural else parts.local_size)
    if len(mixture) > 1:
        knots = own_knots(parts)
        left, right = (_FAR if np.min(decay) < np.inf else _FAR[:0] for decay in decays)
        knots = np.concatenate([knots[0] - left[::-1], knots, knots[-1] + right])
        low, high = np.clip(ends[:, 0], knots[0], knots[-1])
        sizes -= integrate(lost, knots_between(low, high, knots, ends.ravel()), floor=sizes[0])
    if sizes[0] <= 0:
        raise NoAnswer(
            f"The information ratio is {sizes[0]:.4g} for this table, which is no sample size. "
            'Use the method "moment".'
        )
    return sizes
