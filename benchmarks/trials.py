"""Trials drawn from a seed, so that no input is one that the code was tuned to."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from benchmarks.formulas import PP, SheetTable


@dataclass(frozen=True)
class InputSize:
    current: int  # controls; the treated arm is twice as large
    studies: int
    discounts: int
    points: int  # in a range of x or p
    planned: int  # controls in a design; the treated arm is twice as large
    effect: float
    random_discount: bool  # in the tables that functions read; otherwise a robust mixture


SMALL = InputSize(
    current=40, studies=1, discounts=5, points=1, planned=100, effect=0.15, random_discount=False
)
LARGE = InputSize(
    current=1000,
    studies=200,
    discounts=41,
    points=20,
    planned=1000,
    effect=0.05,
    random_discount=True,
)


class DrawnTrial:
    """History is a little better than the current controls, so that borrowing matters."""

    def __init__(self, size: InputSize, seed: tuple[int, ...]) -> None:
        rng = np.random.default_rng(seed)
        self.size = size
        self.rate = round(rng.uniform(0.2, 0.6), 3)
        self.discount = round(rng.uniform(0.2, 0.8), 3)
        self.n = round(size.current * rng.uniform(0.9, 1.1))
        self.y = round(self.n * self.rate)
        error = (self.rate * (1 - self.rate) / self.n) ** 0.5
        self.n_hist = rng.integers(80, 120, size.studies).tolist()
        self.y_hist = [round(n * (self.rate + 2 * error)) for n in self.n_hist]
        self.n_treated = 2 * self.n
        self.y_treated = round(self.n_treated * (self.rate + 3 * error))
        self.discounts = np.linspace(0, 1, size.discounts).round(6).tolist()
        self.x = (self.rate + error * rng.uniform(-2, 2, size.points)).round(6).tolist()
        self.p = rng.uniform(0.01, 0.99, size.points).round(6).tolist()
        self.true_c = (self.rate + np.linspace(-0.1, 0.1, 21)).round(6).tolist()
        # A curve has the type I error at each control rate, then the power.
        self.curve_c = 2 * self.true_c
        self.curve_t = self.true_c + [round(each + size.effect, 6) for each in self.true_c]

        self.current = self.y, self.n
        self.past = self.y_hist, self.n_hist
        self.history = list(zip(*self.past, strict=True))
        self.data = *self.current, *self.past
        self.flat = SheetTable(PP.BETA(1, 1))
        self.rule = SheetTable(PP.RULE("greater"))
        self.treated = SheetTable(PP.UPDATE(self.flat, self.y_treated, self.n_treated))
        self.fixed_prior = SheetTable(PP.PRIOR(*self.past, self.discount))
        self.robust_prior = SheetTable(PP.ROBUST(self.fixed_prior, self.flat, 0.8))
        self.random_prior = SheetTable(PP.RANDOM_PRIOR(*self.past))
        self.prior = self.random_prior if size.random_discount else self.robust_prior
        self.posterior = SheetTable(PP.UPDATE(self.prior, *self.current))
        self.random_posterior = SheetTable(PP.RANDOM_POSTERIOR(*self.data))

        # For normal data, on the same scale as the rates.
        self.sigma = 0.5
        self.wide = SheetTable(PP.NORMAL(0, 100))
        estimate, size_borrowed = self.y_hist[0] / self.n_hist[0], self.discount * self.n_hist[0]
        self.normal_prior = SheetTable(PP.NORMAL(estimate, self.sigma / size_borrowed**0.5))
        unit_information = PP.NORMAL(estimate, self.sigma)
        self.robust_normal = SheetTable(PP.ROBUST(self.normal_prior, unit_information, 0.8))

    @cached_property
    def tipping_threshold(self) -> float:
        """Between the claim's chance without history and with it, so that the verdict flips."""
        controls = (PP.POSTERIOR(*self.data, each) for each in (0, self.discount))
        return sum(PP.PROB_GREATER(self.treated, each).in_cell_layer()() for each in controls) / 2
