"""Event rates: y events in an exposure of n, with a gamma distribution for the rate."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from scipy import special

from powerprior.errors import OutOfRange
from powerprior.families.base import LINK_EDGE, Contrast, CountFamily, Evidence, Spread
from powerprior.numerics.arrays import Floats, Numbers
from powerprior.numerics.domains import COUNT, POSITIVE, REAL, SHAPE, Domain
from powerprior.numerics.stirling import log_choice, pooling_loss, remainder

# scipy's incomplete gamma cuts its series short at large shapes (4% out at 1e7, five SDs below the
# mean). A beta distribution with a vast second shape is the same distribution, and stays exact.
_LARGE_SHAPE = 1e5
_VAST = 2.0**120
_FAR_ABOVE = 300.0


@dataclass(frozen=True, eq=False)
class Gamma(CountFamily):
    shape: Floats
    rate: Floats

    name: ClassVar = "Gamma"
    endpoint: ClassVar = "event rate"
    domains: ClassVar = {"shape": SHAPE, "rate": POSITIVE}
    support: ClassVar = Domain(0, 1e30, "An event rate is a number from 0 to 1E+30.")
    ends: ClassVar = (0.0, math.inf)
    differences: ClassVar = REAL
    contrasts: ClassVar = ("difference", "ratio")

    @property
    def parameters(self) -> tuple[Floats, Floats]:
        return self.shape, self.rate

    @staticmethod
    def check_study(y: float, n: float, y_name: str, n_name: str) -> None:
        COUNT.check(f"{y_name}, the number of events,", y)
        if n != 0:
            POSITIVE.check(f"{n_name}, the exposure,", n)
        elif y:
            raise OutOfRange(f"{y_name} is {y:.0f} events, but {n_name} is 0. Enter the exposure.")

    @staticmethod
    def evidence(y: Numbers, n: Numbers) -> Evidence:
        return Evidence(y, n)

    @classmethod
    def pivot(cls, y: float, n: float, upper: bool) -> Self | None:
        shape = y if upper else y + 1
        return cls(np.array([shape], float), np.array([n], float)) if shape and n else None

    def update(self, evidence: Evidence) -> Self:
        return type(self)(self.shape + evidence.total, self.rate + evidence.size)

    def _log_predictive(self, evidence: Evidence, posterior: Self) -> Floats:
        events, exposure = evidence.total, evidence.size
        gap = self.shape * exposure - self.rate * events
        loss = pooling_loss(self.shape, self.rate, events, exposure, gap)
        return self._log_height - posterior._log_height - loss

    def negligible_discount(self, history: Evidence) -> float:
        shape, rate = self.shape.item(), self.rate.item()
        pull = history.total / min(shape, 1) + history.size / rate * max(shape, 1)
        return 1 / (float(pull) + 1) / 20

    @property
    def size(self) -> Floats:
        return self.rate

    @property
    def local_size(self) -> Floats:
        return self.rate * (self.shape > 1)

    @property
    def mean(self) -> Floats:
        return self.shape / self.rate

    @property
    def variance(self) -> Floats:
        return self.mean / self.rate

    def quantile(self, p: float) -> Floats:
        large = special.betaincinv(np.maximum(self.shape, _LARGE_SHAPE), _VAST, p) * _VAST
        small = special.gammaincinv(self.shape, p)
        return np.where(self.shape > _LARGE_SHAPE, large, small) / self.rate

    @staticmethod
    def link(x: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(x)

    @staticmethod
    def unlink(z: Floats) -> Floats:
        return np.exp(z)

    @staticmethod
    def log_jacobian(z: Floats) -> Floats:
        return z

    @staticmethod
    def offset(z: Floats, contrast: Contrast, shift: float) -> Floats:
        if shift == 0 or contrast == "ratio":
            return z + shift
        with np.errstate(over="ignore"):
            return Gamma.link(np.maximum(np.exp(z) + shift, 0))

    @staticmethod
    def link_estimate(evidence: Evidence) -> tuple[Floats, Floats]:
        events = np.asarray(evidence.total + 0.5)
        return np.log(events / evidence.size), 1 / events

    @classmethod
    def kernel(cls, z: Floats, precision: Floats) -> Self:
        return cls(precision, precision * np.exp(-z))

    @cached_property
    def spread(self) -> Spread:
        events = self.shape + 1
        scale = 1 / np.sqrt(events)
        return Spread(np.log(events / self.rate), scale, scale / (1 + scale), self.shape, math.inf)

    @property
    def extremes(self) -> Floats:
        far: Floats = self.spread.centre + np.array([-14.0, 5.0])  # a millionth, and 150 times
        return far

    @cached_property
    def _log_height(self) -> Floats:
        """The log density at its mode."""
        return -remainder(self.shape)

    def _from_mode(self, z: Floats) -> Floats:
        return np.minimum(z - np.log(self.mean), _FAR_ABOVE)

    def log_density(self, z: Floats) -> Floats:
        distance = self._from_mode(z)
        return self._log_height + self.shape * (distance - np.expm1(distance))

    def score(self, z: Floats) -> Floats:
        return -self.shape * np.expm1(self._from_mode(z))

    def tail(self, z: Floats, upper: bool) -> Floats:
        log_x = z + np.log(self.rate)
        x = np.exp(np.clip(log_x, -LINK_EDGE, 60.0))
        tails: Floats = (special.gammaincc if upper else special.gammainc)(self.shape, x)
        if self.shape.max(initial=0) > _LARGE_SHAPE:
            exact = special.betaincc if upper else special.betainc
            exact(self.shape, _VAST, x / _VAST, out=tails, where=self.shape > _LARGE_SHAPE)
        # Beyond the edge the lower tail is a pure power.
        log_fall = self.shape * np.minimum(log_x + LINK_EDGE, 0)
        if upper:
            tails -= (1 - tails) * np.expm1(log_fall)
        else:
            tails *= np.exp(log_fall)
        return tails

    @staticmethod
    def most_events(n: float) -> float:
        return math.inf if n else 0.0

    @staticmethod
    def cumulant(z: Floats) -> Floats:
        return np.exp(np.minimum(z, _FAR_ABOVE / 2))

    @staticmethod
    def log_likelihood(evidence: Evidence, z: Floats) -> Floats:
        return evidence.total * z - evidence.size * np.exp(z)

    @staticmethod
    def log_peak(y: Floats, n: Numbers) -> Floats:
        return -log_choice(y)

    @staticmethod
    def more_ways(y: Floats, n: float) -> Floats:
        return n / (y + 1)
