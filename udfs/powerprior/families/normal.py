"""Estimates: y with standard error n, and a normal distribution for the quantity estimated."""

import math
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from scipy import special

from powerprior.families.base import Contrast, Evidence, Family, Spread
from powerprior.numerics.arrays import Floats, Numbers
from powerprior.numerics.domains import POSITIVE, REAL


@dataclass(frozen=True, eq=False)
class Normal(Family):
    location: Floats
    sd: Floats

    name: ClassVar = "Normal"
    endpoint: ClassVar = "normal"
    domains: ClassVar = {"mean": REAL, "sd": POSITIVE}
    support: ClassVar = REAL
    ends: ClassVar = (-math.inf, math.inf)
    differences: ClassVar = REAL
    contrasts: ClassVar = ("difference",)

    @property
    def parameters(self) -> tuple[Floats, Floats]:
        return self.location, self.sd

    @staticmethod
    def check_study(y: float, n: float, y_name: str, n_name: str) -> None:
        REAL.check(f"{y_name}, the estimate,", y)
        POSITIVE.check(f"{n_name}, which for normal data is the standard error,", n)

    @staticmethod
    def evidence(y: Numbers, n: Numbers) -> Evidence:
        precision = 1 / (n * n)
        return Evidence(y * precision, precision)

    @staticmethod
    def as_study(evidence: Evidence) -> tuple[float, float]:
        return float(evidence.total / evidence.size), float(evidence.size) ** -0.5

    @classmethod
    def pivot(cls, y: float, n: float, upper: bool) -> Self:
        return cls(np.array([y], float), np.array([n], float))

    def update(self, evidence: Evidence) -> Self:
        variance = self.variance
        gain = 1 + evidence.size * variance
        return type(self)(
            (self.location + evidence.total * variance) / gain, self.sd / np.sqrt(gain)
        )

    def _log_predictive(self, evidence: Evidence, posterior: Self) -> Floats:
        precision = evidence.size
        gap = evidence.total / (precision + 1e-300) - self.location
        gain = precision * self.variance
        return -0.5 * (np.log1p(gain) + gap * gap * precision / (1 + gain))

    def negligible_discount(self, history: Evidence) -> float:
        estimate, error = self.as_study(history)
        sd = self.sd.item()
        conflict = abs(estimate - self.location.item()) / sd
        return min((error / sd) ** 2 / (10 + conflict) ** 2, 0.1)

    @property
    def size(self) -> Floats:
        return 1 / self.variance

    @property
    def local_size(self) -> Floats:
        return self.size

    @property
    def mean(self) -> Floats:
        return self.location

    @property
    def variance(self) -> Floats:
        return self.sd * self.sd

    def quantile(self, p: float) -> Floats:
        return self.location + self.sd * special.ndtri(p)

    @staticmethod
    def link(x: Floats) -> Floats:
        return x

    @staticmethod
    def unlink(z: Floats) -> Floats:
        return z

    @staticmethod
    def log_jacobian(z: Floats) -> Floats:
        return np.zeros_like(z)

    @staticmethod
    def offset(z: Floats, contrast: Contrast, shift: float) -> Floats:
        return z + shift

    @staticmethod
    def link_estimate(evidence: Evidence) -> tuple[Floats, Floats]:
        variance = 1 / np.asarray(evidence.size)
        return evidence.total * variance, variance

    @classmethod
    def kernel(cls, z: Floats, precision: Floats) -> Self:
        return cls(z, 1 / np.sqrt(precision))

    @property
    def spread(self) -> Spread:
        return Spread(self.location, self.sd, self.sd, math.inf, math.inf)

    @property
    def extremes(self) -> Floats:
        far: Floats = self.location + self.sd * np.array([-100.0, 100.0])
        return far

    def log_density(self, z: Floats) -> Floats:
        standard = (z - self.location) / self.sd
        return -0.5 * standard * standard - np.log(math.sqrt(2 * math.pi) * self.sd)

    def score(self, z: Floats) -> Floats:
        return (self.location - z) / self.variance

    def tail(self, z: Floats, upper: bool) -> Floats:
        return special.ndtr((self.location - z if upper else z - self.location) / self.sd)
