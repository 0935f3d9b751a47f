"""What a design with looks needs to know of an endpoint: each look's results, on a grid."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from powerprior.analysis.rules import Rule
from powerprior.design.looks import PlannedAnalysis
from powerprior.design.outcomes import UNLIKELY
from powerprior.numerics.arrays import Floats, Mask, batches

_CELLS_AT_ONCE = 60_000


class Grid(ABC):
    """One arm's possible results at one look. A sum over them, with `weights`, is a chance."""

    results: Floats
    weights: Floats
    chances: Floats  # or densities: a row for each result and a column for each scenario

    @abstractmethod
    def above(self, critical: Floats) -> Floats:
        """For each row of critical values, weights that cover only the stretches that it marks."""

    @abstractmethod
    def looking_back(self, earlier: Self, rows: slice) -> Floats:
        """The chance, or density, of each earlier result, in a row for each of these results.

        The result now is sufficient for the true value, so this is the same in every scenario.
        """

    def expectations(self, earlier: Self, weighted: Floats) -> Floats:
        """Given each result now, the mean of what has a weighted row for each earlier result."""
        if earlier is self:
            return weighted / self.weights[:, None]
        means = np.empty((len(self.results), weighted.shape[1]))
        for rows in batches(len(self.results), _CELLS_AT_ONCE // len(earlier.results)):
            chances = self.looking_back(earlier, rows)
            likely = chances.max(axis=0) >= UNLIKELY * chances.max()
            near = slice(likely.argmax(), len(likely) - likely[::-1].argmax())
            np.matmul(chances[:, near], weighted[near], out=means[rows])
        return means

    def meeting(self, rule: Rule, critical: Floats) -> Floats:
        """Weights that cover only the results that meet the rule."""
        return self.above(critical) if rule.upper else self.weights - self.above(critical)


class Stage(NamedTuple):
    """One look. With one arm, or no controls yet, the control grid has one result."""

    treated: Grid
    control: Grid
    # Critical values, in a row for each control result, of the analysis's rules that exist.
    critical: dict[Rule, Floats]


class Layout(ABC):
    """The grids that cover some scenarios at every look."""

    def __init__(
        self, analyses: Sequence[PlannedAnalysis], true_treated: Floats, true_control: Floats
    ) -> None:
        self.analyses = analyses
        self.true_treated, self.true_control = true_treated, true_control

    def subset(self, chosen: Mask) -> Self:
        return type(self)(self.analyses, self.true_treated[chosen], self.true_control[chosen])

    @abstractmethod
    def lengths(self) -> list[tuple[float, float]]:
        """About how many treated and control results each look has, known before any work."""

    @abstractmethod
    def boundary_work(self, treated_length: float, control_length: float) -> float:
        """Of finding one criterion's critical values at a look, in multiplications."""

    @abstractmethod
    def stages(self) -> Iterator[Stage]: ...
