"""What design needs to know of an endpoint: the results an arm can give, and the verdict on them.

Verdicts are held as critical values: a row of treated results, in order and padded with infinity,
at which the posterior probability of exceeding the margin alternately rises above a level and
falls back. A fixed prior gives one. An adaptive prior on the treated arm can give more, and so
leave gaps in the success region.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from powerprior.analysis.rules import Rule
from powerprior.design.trial import Arm, Design
from powerprior.families.base import Evidence
from powerprior.families.mixture import Mixture
from powerprior.families.studies import StudyResult
from powerprior.numerics.arrays import Floats, batches

Span = tuple[float, float]

UNLIKELY = 1e-16
_BATCH = 2048
_NEVER = -180.0  # a log chance; exp is slow where it underflows


class Outcomes(ABC):
    """The distribution of one arm's result, with a column for each scenario."""

    @property
    @abstractmethod
    def span(self) -> Span:
        """Results outside this are too unlikely to count."""

    @abstractmethod
    def at_least(self, results: Floats) -> Floats:
        """The chance of each result or a larger one, as rows."""

    @abstractmethod
    def average(self, values: Callable[[Floats], Floats]) -> Floats:
        """The expectation of `values`, which is of order 1.

        It gives a row for each result, or a stack of such tables.
        """

    def above_level(self, critical: Floats) -> Floats:
        """The chance of a result in the stretches that `critical` marks, as rows."""
        return between(critical, self.at_least)


@dataclass(frozen=True)
class ListedOutcomes(Outcomes):
    results: Floats
    chances: Floats

    @classmethod
    def from_logs(
        cls, results: Floats, log_chances: Floats, unlikely: float = UNLIKELY
    ) -> "ListedOutcomes":
        """From a row of logs, up to a constant, for each scenario."""
        logs = log_chances - log_chances.max(axis=1, keepdims=True)
        chances = np.exp(np.maximum(logs, _NEVER)) * (logs > _NEVER)
        chances /= chances.sum(axis=1, keepdims=True)
        likely = chances.max(axis=0) > unlikely
        return cls(results[likely], chances.T[likely])

    @property
    def span(self) -> Span:
        return self.results[0], self.results[-1]

    @cached_property
    def _tails(self) -> Floats:
        tails = np.zeros((len(self.results) + 1, self.chances.shape[1]))
        np.cumsum(self.chances[::-1], axis=0, out=tails[-2::-1])
        tails /= tails[0].copy()
        return tails

    def at_least(self, results: Floats) -> Floats:
        return self._tails[np.searchsorted(self.results, results)]

    def average(self, values: Callable[[Floats], Floats]) -> Floats:
        parts = batches(len(self.results), _BATCH)
        sums = [(self.chances[part] * values(self.results[part])).sum(axis=-2) for part in parts]
        return np.asarray(sum(sums))


def between(critical: Floats, from_each: Callable[[Floats], Floats]) -> Floats:
    """What the stretches hold, given what lies from each of a column of results upwards."""
    total = from_each(critical[:, 0])
    for column in range(1, critical.shape[1]):
        total = total + (-1) ** column * from_each(critical[:, column])
    return total


class OutcomeModel(ABC):
    """The calculations behind one design."""

    def __init__(self, design: Design) -> None:
        self.design = design

    @abstractmethod
    def evidence(self, arm: Arm, results: Floats) -> Evidence:
        """A column of evidence, one for each result."""

    @abstractmethod
    def sampling(self, arm: Arm, truths: Floats) -> Outcomes:
        """An arm's result under each true value."""

    @abstractmethod
    def predictive(self, arm: Arm, belief: Mixture, so_far: StudyResult = (0, 0)) -> Outcomes:
        """An arm's result when its true value is drawn from `belief`.

        `so_far` is the result, and the size, of the part of the arm that is already known.
        """

    @abstractmethod
    def critical_against_points(self, arm: Arm, points: Floats, level: float, span: Span) -> Floats:
        """A row of critical values for P(parameter > point), for each point on the link scale."""

    @abstractmethod
    def critical_against_control(
        self, rule: Rule, control: Arm, results: Floats, span: Span
    ) -> Floats:
        """One criterion's critical values, right within `span`: a row for each control result."""
