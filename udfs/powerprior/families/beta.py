"""Binary endpoints: y events among n participants, with a beta distribution for the rate."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from scipy import special

from powerprior.errors import OutOfRange
from powerprior.families.base import LINK_EDGE, Contrast, CountFamily, Evidence, Spread
from powerprior.numerics.arrays import Floats, Numbers, greatest, least
from powerprior.numerics.domains import COUNT, SHAPE, Domain
from powerprior.numerics.stirling import log_choice, pooling_loss, remainder

# Above this logit, x is so near 1 that 1 - x carries more digits.
_NEAR_ONE = 5.0
# This far from its mode, a log density is a straight line to machine precision.
_STRAIGHT = 200.0


@dataclass(frozen=True, eq=False)
class Beta(CountFamily):
    alpha: Floats
    beta: Floats

    name: ClassVar = "Beta"
    endpoint: ClassVar = "binary"
    domains: ClassVar = {"alpha": SHAPE, "beta": SHAPE}
    support: ClassVar = Domain(0, 1, "A rate is a proportion from 0 to 1: for 55% enter 0.55.")
    ends: ClassVar = (0.0, 1.0)
    differences: ClassVar = Domain(
        -1 + 1e-15, 1 - 1e-15, "Two rates differ by less than 1: for 10 points enter 0.1."
    )
    contrasts: ClassVar = ("difference", "ratio", "odds_ratio")

    @property
    def parameters(self) -> tuple[Floats, Floats]:
        return self.alpha, self.beta

    @staticmethod
    def check_study(y: float, n: float, y_name: str, n_name: str) -> None:
        COUNT.check(f"{y_name}, the number of events,", y)
        COUNT.check(f"{n_name}, the number of participants,", n)
        if y > n:
            raise OutOfRange(
                f"{y_name} is {y:.0f} events, but {n_name} is only {n:.0f} participants. "
                "Enter the events first, then the total."
            )

    @staticmethod
    def evidence(y: Numbers, n: Numbers) -> Evidence:
        return Evidence(y, n, n - y)

    @classmethod
    def pivot(cls, y: float, n: float, upper: bool) -> Self | None:
        alpha, beta = (y, n - y + 1) if upper else (y + 1, n - y)
        return cls(np.array([alpha], float), np.array([beta], float)) if alpha and beta else None

    def update(self, evidence: Evidence) -> Self:
        return type(self)(self.alpha + evidence.total, self.beta + evidence.rest)

    def _log_predictive(self, evidence: Evidence, posterior: Self) -> Floats:
        events, rest, size = evidence.total, evidence.rest, self.size
        gap = self.alpha * rest - self.beta * events
        return (
            self._log_height
            - posterior._log_height
            - pooling_loss(self.alpha, size, events, evidence.size, gap)
            - pooling_loss(self.beta, size, rest, evidence.size, -gap)
        )

    def negligible_discount(self, history: Evidence) -> float:
        return min(self.alpha.item(), self.beta.item(), 1.0) / (float(history.size) + 1) / 2

    @property
    def size(self) -> Floats:
        return self.alpha + self.beta

    @property
    def local_size(self) -> Floats:
        return self.beta * (self.alpha > 1) + self.alpha * (self.beta > 1)

    @property
    def mean(self) -> Floats:
        return self.alpha / self.size

    @property
    def variance(self) -> Floats:
        size = self.size
        return self.alpha * self.beta / (size * size * (size + 1))

    def quantile(self, p: float) -> Floats:
        return np.asarray(special.betaincinv(self.alpha, self.beta, p))

    @staticmethod
    def link(x: Floats) -> Floats:
        return special.logit(x)

    @staticmethod
    def unlink(z: Floats) -> Floats:
        return special.expit(z)

    @staticmethod
    def log_jacobian(z: Floats) -> Floats:
        return special.log_expit(z) + special.log_expit(-z)

    @staticmethod
    def offset(z: Floats, contrast: Contrast, shift: float) -> Floats:
        if shift == 0 or contrast == "odds_ratio":
            return z + shift
        with np.errstate(divide="ignore"):
            if contrast == "ratio":
                log_rate = np.minimum(special.log_expit(z) + shift, 0)
                return log_rate - np.log(np.abs(np.expm1(log_rate)))
            rate, rest = special.expit(z) + shift, special.expit(-z) - shift
            return np.log(np.maximum(rate, 0)) - np.log(np.maximum(rest, 0))

    @staticmethod
    def link_estimate(evidence: Evidence) -> tuple[Floats, Floats]:
        events, rest = np.asarray(evidence.total + 0.5), np.asarray(evidence.rest + 0.5)
        return np.log(events / rest), 1 / events + 1 / rest

    @classmethod
    def kernel(cls, z: Floats, precision: Floats) -> Self:
        return cls(precision * (1 + np.exp(z)), precision * (1 + np.exp(-z)))

    @cached_property
    def spread(self) -> Spread:
        events, rest = self.alpha + 1, self.beta + 1
        scale = np.sqrt(1 / events + 1 / rest)
        return Spread(np.log(events / rest), scale, scale / (1 + scale), self.alpha, self.beta)

    @property
    def extremes(self) -> Floats:
        return np.array([-14.0, 14.0])  # one in a million

    @cached_property
    def _log_height(self) -> Floats:
        """The log density at its mode."""
        parts = remainder(np.array([self.size, self.alpha, self.beta]))
        height: Floats = parts[0] - parts[1] - parts[2]
        return height

    @cached_property
    def _mirrored(self) -> tuple[Floats, ...]:
        """The mode and shapes, reflected where need be to put the mean at or below one half."""
        small, large = np.minimum(self.alpha, self.beta), np.maximum(self.alpha, self.beta)
        sign = np.copysign(1.0, self.beta - self.alpha)
        return sign, np.log(small / large), small, large, self.size, small / self.size

    def log_density(self, z: Floats) -> Floats:
        # Measured from the mode, so that the terms grow with the root of the size, not the size.
        sign, mode, small, large, size, mean = self._mirrored
        distance = sign * z
        distance -= mode
        beyond = None
        if greatest(distance) > _STRAIGHT:
            beyond = np.maximum(distance - _STRAIGHT, 0)
            np.minimum(distance, _STRAIGHT, out=distance)
        # In place, as design calls this on large grids, where allocation would cost the most.
        fall = np.expm1(distance)
        fall *= mean
        np.log1p(fall, out=fall)
        fall *= size
        logs: Floats = np.multiply(distance, small, out=distance)
        logs -= fall
        logs += self._log_height
        return logs if beyond is None else logs - large * beyond

    def score(self, z: Floats) -> Floats:
        return self.alpha * special.expit(-z) - self.beta * special.expit(z)

    def tail(self, z: Floats, upper: bool) -> Floats:
        if upper:
            return _lower_tail(self.beta, self.alpha, -z)
        return _lower_tail(self.alpha, self.beta, z)

    @staticmethod
    def most_events(n: float) -> float:
        return n

    @staticmethod
    def cumulant(z: Floats) -> Floats:
        # Several times as fast as logaddexp.
        inside = np.minimum(z, _STRAIGHT)
        softplus: Floats = np.log1p(np.exp(inside, out=inside), out=inside)
        return np.maximum(softplus, z, out=softplus)

    @staticmethod
    def log_likelihood(evidence: Evidence, z: Floats) -> Floats:
        return evidence.total * special.log_expit(z) + evidence.rest * special.log_expit(-z)

    @staticmethod
    def log_peak(y: Floats, n: Numbers) -> Floats:
        return log_choice(np.array(n, float)) - log_choice(y) - log_choice(n - y)

    @staticmethod
    def more_ways(y: Floats, n: float) -> Floats:
        return (n - y) / (y + 1)


def _lower_tail(alpha: Floats, beta: Floats, z: Floats) -> Floats:
    highest = greatest(z)
    if max(-least(z), highest) > LINK_EDGE and greatest(np.abs(z[np.isfinite(z)])) > LINK_EDGE:
        # A shape of 0.001 puts half the mass beyond the edge, where the tail is a pure power.
        inside = np.clip(z, -LINK_EDGE, LINK_EDGE)
        at_edge, beyond = _lower_tail(alpha, beta, inside), z - inside
        outer = special.betainc(beta, alpha, special.expit(-LINK_EDGE))
        below = at_edge * np.exp(alpha * np.minimum(beyond, 0))
        return np.asarray(below - outer * np.expm1(-beta * np.maximum(beyond, 0)))
    tails: Floats = np.asarray(special.betainc(alpha, beta, special.expit(z)), float)
    # With beta at 1 or more, rounding x moves the tail by at most alpha of its own last digits.
    if highest > _NEAR_ONE and (least(beta) < 1 or greatest(alpha) > 1000):
        near_one, rest = z > _NEAR_ONE, special.expit(-z)
        above = special.betainc(beta, alpha, rest, out=np.zeros(tails.shape), where=near_one)
        np.subtract(1, above, out=tails, where=near_one)
        # scipy's complement is exact but slow, so it is kept for where subtraction loses digits.
        if greatest(above) > 0.999:
            special.betaincc(beta, alpha, rest, out=tails, where=above > 0.999)
    return tails
