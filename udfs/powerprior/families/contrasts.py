"""The distribution of treated against control, for any two mixtures of one family."""

import math
from functools import cached_property
from typing import get_args

import numpy as np

from powerprior.errors import OutOfRange, WrongKind
from powerprior.families.base import LINK_EDGE, Contrast, Family
from powerprior.families.contrast_integral import ContrastIntegral
from powerprior.families.mixture import Mixture, common_family
from powerprior.families.panels import DEPTH
from powerprior.families.tails import SMALL
from powerprior.numerics.domains import POSITIVE, PROBABILITY, check_choice
from powerprior.numerics.roots import invert

_CONTRASTS: tuple[Contrast, ...] = get_args(Contrast)


def check_contrast(family: type[Family], contrast: str) -> Contrast:
    checked: Contrast = check_choice("contrast", contrast, _CONTRASTS)
    if checked not in family.contrasts:
        raise WrongKind(
            f'contrast is "{contrast}", which has no meaning for {family.endpoint} endpoints. Use '
            + " or ".join(f'"{each}"' for each in family.contrasts)
            + " (a log odds ratio or log hazard ratio is compared as a difference)."
        )
    return checked


def as_shift(family: type[Family], contrast: str, value: float | None, name: str) -> float:
    """A value of the contrast on its additive scale: the log, for a ratio. None is no effect."""
    contrast = check_contrast(family, contrast)
    if value is None:
        return 0.0
    if contrast == "difference":
        return family.differences.check(name, value)
    return math.log(POSITIVE.check(f"{name}, a ratio and not its logarithm,", value))


def prob_greater(
    treated: Mixture,
    control: Mixture,
    margin: float | None = None,
    contrast: Contrast = "difference",
) -> float:
    """The probability that treated against control exceeds `margin`, by default no effect.

    For a difference it is the integral of f_control(x) P(theta_treated > x + margin) over x.
    """
    shift = as_shift(common_family(treated=treated, control=control), contrast, margin, "margin")
    return _Effect(treated, control, contrast).tail(shift, upper=True)


def prob_less(
    treated: Mixture,
    control: Mixture,
    margin: float | None = None,
    contrast: Contrast = "difference",
) -> float:
    """The probability that treated against control is below `margin`, by default no effect.

    For a difference it is the integral of f_control(x) P(theta_treated < x + margin) over x.
    """
    shift = as_shift(common_family(treated=treated, control=control), contrast, margin, "margin")
    return _Effect(treated, control, contrast).tail(shift, upper=False)


def effect_quantile(
    p: float, treated: Mixture, control: Mixture, contrast: Contrast = "difference"
) -> float:
    """The q at which P(treated against control <= q) = p."""
    family = common_family(treated=treated, control=control)
    is_ratio = check_contrast(family, contrast) != "difference"
    if PROBABILITY.check("p", p) in (0, 1):
        width = family.ends[1] - family.ends[0]
        end = ((0.0, math.inf) if is_ratio else (-width, width))[int(p)]
        if math.isinf(end):
            raise OutOfRange(f"p is {p:g}, but the {contrast} has no end on that side.")
        return end
    (mean_t, variance_t), (mean_c, variance_c) = (
        _rough_moments(arm, contrast) for arm in (treated, control)
    )
    scale = math.sqrt(variance_t + variance_c)
    shift = invert(_Effect(treated, control, contrast).tail, p, mean_t - mean_c, scale, unit=scale)
    if is_ratio and shift > LINK_EDGE:
        raise OutOfRange(
            f"The {contrast} at p = {p:g} is too large for a cell, as happens with no events under "
            "a very vague prior. Use the difference."
        )
    return math.exp(shift) if is_ratio else shift


class _Effect:
    """Treated against control, on the contrast's additive scale."""

    def __init__(self, treated: Mixture, control: Mixture, contrast: Contrast) -> None:
        # Tails cost more than densities, so the shorter table has them.
        self._swapped = len(treated) > len(control)
        self._arms = other, rivals = (control, treated) if self._swapped else (treated, control)
        self._contrast = contrast
        self._bulk = self._integral(other.bulk, rivals.bulk, DEPTH)

    def tail(self, shift: float, upper: bool) -> float:
        if self._swapped:
            shift, upper = -shift, not upper
        tail = self._bulk.tail(shift, upper).item()
        return tail if tail > SMALL else self._whole.tail(shift, upper).item()

    @cached_property
    def _whole(self) -> ContrastIntegral:
        """With the light rows and the far tails, where a small probability has its digits."""
        other, rivals = (arm.without_light_rows(0) for arm in self._arms)
        return self._integral(other, rivals, LINK_EDGE)

    def _integral(self, other: Mixture, rivals: Mixture, depth: float) -> ContrastIntegral:
        return ContrastIntegral(other, rivals.components, self._contrast, depth, rivals.weights)


def _rough_moments(arm: Mixture, contrast: Contrast) -> tuple[float, float]:
    """The mean and variance on the contrast's additive scale, good enough to start a search."""
    if contrast == "difference":
        if arm.guards is None:
            return arm.mean, arm.variance
        low, high = arm.quantile([0.16, 0.84]).tolist()  # its moments may be infinite
        return (low + high) / 2, ((high - low) / 2) ** 2
    centre, scale, *_ = arm.components.spread
    if contrast == "ratio":
        log_value = np.log(arm.family.unlink(centre))
        centre, scale = log_value, scale * np.exp(arm.family.log_jacobian(centre) - log_value)
    mean = float(arm.weights @ centre)
    return mean, float(arm.weights @ (scale**2 + (centre - mean) ** 2))
