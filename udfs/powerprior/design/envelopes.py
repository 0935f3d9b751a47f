"""What the searches ask of a design: its chance of success, and how far that could stray nearby."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from powerprior.design.counts import Counts
from powerprior.design.estimates import Estimates
from powerprior.design.operating import (
    SCENARIOS_AT_ONCE,
    controls_or_benchmark,
    is_possible,
    power,
    scenarios,
    treated_values,
)
from powerprior.design.outcomes import UNLIKELY, ListedOutcomes
from powerprior.design.success import chance_of_success, critical_values, overlaid
from powerprior.design.trial import Design
from powerprior.errors import NoAnswer
from powerprior.families.base import CountFamily
from powerprior.numerics.arrays import Floats, batches

# A rough power leaves out rare counts, or lets each panel of an integral be wrong by about 1e-6.
_RARE = 1e-7
_SLACK = 5e3
_ROUGH_INTEGRAL = 5e-5  # the most by which that is taken to be wrong in all


class Truths(NamedTuple):
    """Pairs of true values. With one arm the control values are not used."""

    treated: Floats
    control: Floats

    @classmethod
    def under_the_null(cls, design: Design, true_control: ArrayLike | None) -> "Truths":
        """The values at which the contrast equals the margin, where it can.

        With one arm, `true_control` stands in for the benchmark, which is the default.
        """
        controls = controls_or_benchmark(design, true_control)
        nulls = treated_values(design, controls, design.rule.margin)
        possible = is_possible(design, nulls)
        if not possible.any():
            raise NoAnswer("At no value of true_c can the contrast equal the rule's margin.")
        return cls.checked(design, nulls[possible], controls[possible])

    @classmethod
    def checked(cls, design: Design, treated: ArrayLike, control: ArrayLike) -> "Truths":
        checked = scenarios(design, treated, control if design.control else None)
        return cls(checked.treated, checked.control)

    def subset(self, rows: slice) -> "Truths":
        return Truths(self.treated[rows], self.control[rows])

    def power(self, design: Design) -> Floats:
        return power(design, self.treated, self.control if design.control else None)

    def envelopes(self, design: Design, level: float) -> Floats:
        """Three rows: the power, and the same with an event in each arm short, and to spare.

        Power for counts is a sawtooth function of the size, which the last two enclose. They are
        found roughly, which is quicker, unless that leaves the power's side of `level` in doubt.
        """
        rows = [np.empty((3, 0))]
        find = Truths._of_counts if issubclass(design.family, CountFamily) else Truths._of_means
        for part in self._parts():
            chances, doubt = find(part, design, rough=True)
            if (np.abs(chances[0] - level) <= doubt).any():
                chances, doubt = find(part, design, rough=False)
            rows.append(chances + np.outer([0, -1, 1], doubt))
        return np.hstack(rows)

    def most_between_priors(self, first: Design, second: Design) -> float:
        """The largest chance of succeeding under either of two designs that differ in their priors.

        It bounds the power under the priors between them, if no verdict there changes twice.
        """
        if not issubclass(first.family, CountFamily):
            return 1.0
        most = 0.0
        for part in self._parts():
            trial = part._sampled(first, first, _RARE)
            either = overlaid([trial.critical(first), trial.critical(second)], not first.rule.upper)
            most = max(most, (trial.chance(either) + trial.neglected).max())
        return most

    def bound_between_sizes(self, small: Design, large: Design, upper: bool) -> float:
        """A bound on one pair's power at every size between two, tight where events are rare.

        Given its events, an arm looks lower the larger it is, and a larger arm has more events. So
        each arm is analysed at one size and sampled at the other, whichever way gives the bound.
        """
        family = small.family
        arms = [arm for arm in (small.treated, small.control) if arm]
        if not issubclass(family, CountFamily) or not all(arm.prior.fixed for arm in arms):
            return float(upper)
        first, second = (small, large) if small.rule.upper == upper else (large, small)
        trial = self._sampled(second, first, UNLIKELY)
        for arm, outcomes in zip(arms, (trial.treated, trial.control), strict=False):
            if outcomes.span[1] > family.most_events(arm.size):
                return float(upper)
        return trial.chance(trial.critical(replace(first, control=second.control))).item()

    def _parts(self) -> Iterator["Truths"]:
        return map(self.subset, batches(len(self.treated), SCENARIOS_AT_ONCE))

    def _of_means(self, design: Design, rough: bool) -> tuple[Floats, Floats]:
        model, rough = Estimates(design), rough and design.control is not None
        slack = _SLACK if rough else 1
        control = model.sampling(design.control, self.control, slack) if design.control else None
        chances = chance_of_success(model, model.sampling(design.treated, self.treated), control)
        return chances[None], np.full_like(chances, _ROUGH_INTEGRAL * rough)

    def _of_counts(self, design: Design, rough: bool) -> tuple[Floats, Floats]:
        trial = self._sampled(design, design, _RARE if rough else UNLIKELY)
        critical = trial.critical(design)
        harder = (-1.0) ** np.arange(critical.shape[1]) * (1 if design.rule.upper else -1)
        step = trial.control_step(critical)
        chances = (
            trial.chance(critical),
            trial.chance(critical + harder) - step,
            trial.chance(critical - harder) + step,
        )
        return np.array(chances), trial.neglected + 1e-11 * rough

    def _sampled(self, treated: Design, control: Design, unlikely: float) -> "_Sampled":
        """Each arm's counts, at the size that it has in the design given for it."""
        model = Counts(treated)
        controls = ListedOutcomes(np.zeros(1), np.ones((1, 1)))
        if control.control:
            controls = model.sampling(control.control, self.control, unlikely)
        outcomes = model.sampling(treated.treated, self.treated, unlikely)
        return _Sampled(outcomes, controls, treated.rule.upper)


class _Sampled(NamedTuple):
    treated: ListedOutcomes
    control: ListedOutcomes
    upper: bool

    @property
    def neglected(self) -> Floats:
        """The chance of the counts that are not listed."""
        listed: Floats = self.treated.chances.sum(axis=0) + self.control.chances.sum(axis=0)
        return np.abs(2 - listed)

    def critical(self, design: Design) -> Floats:
        return critical_values(Counts(design), design.rule, self.control.results, self.treated.span)

    def control_step(self, critical: Floats) -> Floats:
        """The most that the chance gains or loses as one control count changes sides.

        That matters only where the next control count makes an abrupt difference: where a rule
        stops borrowing, or the controls are far fewer than the treated.
        """
        given = self.treated.above_level(critical)
        bends = np.abs(given[2:] - 2 * given[1:-1] + given[:-2]) * self.control.chances[1:-1]
        return np.asarray(bends.max(axis=0, initial=0))

    def chance(self, critical: Floats) -> Floats:
        above: Floats = (self.control.chances * self.treated.above_level(critical)).sum(axis=0)
        return above if self.upper else 1 - above
