"""The smallest trial that has enough power and keeps its type I error within a cap."""

import math
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from powerprior.analysis.rules import Rule
from powerprior.design import operating
from powerprior.design.envelopes import Truths
from powerprior.design.scan import first_above
from powerprior.design.trial import Arm, Design, measures_exposure
from powerprior.errors import NoAnswer, OutOfRange, WrongKind
from powerprior.numerics.arrays import Floats
from powerprior.numerics.domains import LEVEL, MAX_ARM_SIZE, Domain
from powerprior.numerics.threads import on_one_thread
from powerprior.priors.protocol import Prior

_STAYS_FOR = 20
_MAX_WORK = 1e6  # half a minute at most
_MAX_CAP_WORK = 1.5e5  # for one walk towards the cap, which a large trial may take very slowly
_ADAPTIVE_COST = 8  # of an adaptive prior on the treated arm, against a fixed one
# A type I error that hovers about the cap may cross it for ever, so a stable size may not exist.
_MAX_CAP_CROSSINGS = 50
_RATIO = Domain(0.001, 1000, "Enter treated participants for each control, from 0.001 to 1000.")
_CAP = Domain(1e-6, 1, "Enter a proportion from 0.000001 to 1 (no cap): for 5% enter 0.05.")


class TrialSize(NamedTuple):
    n_treated: int
    n_control: int
    power: float
    type_1_error: float  # the largest over the drift; NaN if the null is impossible there


class SampleSize(NamedTuple):
    """For counts, power is a sawtooth function of the size, so there are two answers."""

    first: TrialSize  # the first size that has the power and is within the cap
    stable: TrialSize | None  # the first from which the next 20 treated sizes do the same


@on_one_thread
def sample_size(
    rule: Rule,
    power: float,
    true_treated: float,
    prior_treated: Prior,
    true_control: float | None = None,
    prior_control: Prior | None = None,
    ratio: float = 1.0,
    sigma: float | None = None,
    least_treated: float = 1,
    alpha: float = 0.5,
    drift: ArrayLike | None = None,
    most_treated: float | None = None,
) -> SampleSize:
    """The least n, from `least_treated` to `most_treated`, at which

        P(success | true values) >= power  and  P(success | null at c) <= alpha for c in drift.

    `drift` holds true control values, by default `true_control`. With one arm they stand in for
    the benchmark, which is the default. `ratio` is treated over control; control sizes round up.
    """
    LEVEL.check("power", power)
    _CAP.check("alpha", alpha)
    _RATIO.check("ratio", ratio)
    if (true_control is None) != (prior_control is None):
        raise WrongKind("Give both true_c and prior_c for two arms, or neither for one.")
    control = None if prior_control is None else Arm(1, prior_control)
    smallest = Design(rule, Arm(1, prior_treated), control, sigma)
    largest = int(MAX_ARM_SIZE * (min(ratio, 1) if control else 1)) - _STAYS_FOR
    start = int(_sizes(1, largest).check("least_n_t", least_treated))
    if most_treated is not None:
        largest = min(largest, int(_sizes(start, MAX_ARM_SIZE).check("most_n_t", most_treated)))
    search = _SizeSearch(smallest, power, alpha, ratio, true_treated, true_control, drift, largest)
    if (first := search.next_adequate(start)) is None:
        raise search.no_answer()
    stable = search.next_stable(first)
    return SampleSize(search.at(first), None if stable is None else search.at(stable))


def _sizes(least: int, most: int) -> Domain:
    return Domain(least, most, f"Enter a whole number from {least:,} to {most:,}.", whole=True)


@dataclass
class _SizeSearch:
    """One design at any number of treated participants."""

    design: Design
    power: float
    alpha: float
    ratio: float
    true_treated: float
    true_control: float | None
    drift: ArrayLike | None
    largest: int  # of the sizes that may be an answer
    _powers: dict[int, list[float]] = field(default_factory=dict)
    _errors: dict[int, Floats] = field(default_factory=dict)
    _over_cap: int | None = None  # the last size that had the power but broke the cap
    _work: float = 0.0

    def __post_init__(self) -> None:
        rule, support = self.design.rule, self.design.family.support
        support.check("true_t", self.true_treated)
        expected = rule.margin if self.true_control is None else self.true_control
        first, *others = rule.criteria
        self._check_claim(first, "the claim is false and any success would be a type I error")
        for other in others:
            if self.power > 1 - other.threshold:  # the most that a false claim's chance tends to
                self._check_claim(other, "a further criterion's claim is false")
        drift = np.asarray(expected if self.drift is None else self.drift, float).ravel()
        support.check_all("A value in drift", drift)
        nulls = operating.treated_values(self.design, drift, rule.margin)
        possible = operating.is_possible(self.design, nulls)
        if self.drift is not None and not possible.any():
            raise NoAnswer("At no value of drift can the contrast equal the rule's margin.")
        self._nulls = Truths.checked(self.design, nulls[possible], drift[possible])
        self._hoped_for = Truths.checked(self.design, self.true_treated, expected or 0)

    def next_adequate(self, start: int) -> int | None:
        """Each condition in turn moves the size up, until both hold at once."""
        reached = math.nextafter(self.power, 0)
        n: int | None = start
        while n is not None and n <= self.largest:
            n = first_above(self._power, reached, n, self.largest, self._power_bound)
            if n is None or self._is_within_cap(n):
                return n
            self._over_cap = n
            n = self._next_within_cap(n)
        return None

    def next_stable(self, first: int) -> int | None:
        n: int | None = first
        crossings = 0
        while n is not None and crossings < _MAX_CAP_CROSSINGS:
            last = n + _STAYS_FOR  # the last failure rules out the most sizes
            failure = first_above(self._shortfall, 1 - self.power, last, n + 1)
            if failure is None:
                failure = first_above(self._error, self._cap, last, n + 1)
                crossings += 1
            if failure is None:
                return n
            n = self.next_adequate(failure) if failure < self.largest else None
        return None

    def at(self, n: int) -> TrialSize:
        truths = Truths(*map(np.append, self._hoped_for, self._nulls))
        power, *errors = truths.power(self._resized(n)).tolist()
        return TrialSize(n, self._controls(n), power, max(errors, default=math.nan))

    def no_answer(self) -> NoAnswer:
        start = f"No treated size up to {self.largest:,} reaches a power of {self.power:g}"
        fix = ", or give exposure in larger units" if measures_exposure(self.design.family) else ""
        if self._over_cap is None:
            return NoAnswer(f"{start}. Assume a larger effect{fix}.")
        return NoAnswer(
            f"{start} with a type I error within {self.alpha:g}. Borrow less, assume a larger "
            "effect, or raise alpha or the rule's threshold."
        )

    def _power(self, n: int) -> tuple[float, float]:
        """The power, and its upper envelope."""
        chance, _, envelope = self._chances(n)
        return chance, envelope + self._rounding(n)

    def _shortfall(self, n: int) -> tuple[float, float]:
        """The power's complement, so that the search is for a rise."""
        chance, envelope, _ = self._chances(n)
        return 1 - chance, 1 - envelope + self._rounding(n)

    def _chances(self, n: int) -> list[float]:
        if n not in self._powers:
            self._spend(n)
            self._powers[n] = self._hoped_for.envelopes(self._resized(n), self.power)[:, 0].tolist()
        return self._powers[n]

    def _error(self, n: int) -> tuple[float, float]:
        """The largest type I error, and its upper envelope."""
        error, _, envelope = self._null_errors(n).max(axis=1, initial=0)
        return error, envelope + self._rounding(n)

    def _null_errors(self, n: int) -> Floats:
        if n not in self._errors:
            self._spend(n, len(self._nulls.treated))
            self._errors[n] = self._nulls.envelopes(self._resized(n), self.alpha)
        return self._errors[n]

    @property
    def _cap(self) -> float:
        return self.alpha + operating.CAP_ROUNDING

    def _is_within_cap(self, n: int) -> bool:
        return self._error(n)[0] <= self._cap

    def _next_within_cap(self, start: int) -> int | None:
        """The next size within the cap at the one null that is worst now, which is far cheaper."""
        place = self._null_errors(start)[0].argmax()
        worst = self._nulls.subset(slice(place, place + 1))
        allowance = self._work + _MAX_CAP_WORK

        @cache
        def specificity(n: int) -> tuple[float, float]:
            """One minus the type I error, so that the search is for a rise."""
            self._spend(n)
            error, envelope, _ = worst.envelopes(self._resized(n), self.alpha)[:, 0]
            if self._work > allowance:
                raise OutOfRange(
                    f"The search reached its limit at {n:,} treated participants, where the type I "
                    f"error is still about {error:.3g}. Borrow less, narrow drift, or raise alpha "
                    "or the rule's threshold."
                )
            return 1 - error, 1 - envelope + self._rounding(n)

        def bound(small: int, large: int) -> float:
            return 1 - self._bound(small, large, worst, upper=False)

        return first_above(specificity, 1 - self._cap, start + 1, self.largest + 1, bound)

    def _power_bound(self, small: int, large: int) -> float:
        return self._bound(small, large, self._hoped_for, upper=True)

    def _bound(self, small: int, large: int, truth: Truths, upper: bool) -> float:
        rate = truth.treated.item() + (
            truth.control.item() / self.ratio if self.design.control else 0
        )
        if (large - small) * rate > 0.5:  # with more new events, the envelope is as tight
            return float(upper)
        return truth.bound_between_sizes(self._resized(small), self._resized(large), upper)

    def _check_claim(self, criterion: Rule, otherwise: str) -> None:
        control = np.array(criterion.margin if self.true_control is None else self.true_control)
        design = replace(self.design, rule=criterion)
        null = operating.treated_values(design, control.astype(float), criterion.margin).item()
        if (self.true_treated - null) * (1 if criterion.upper else -1) <= 1e-14 * abs(null):
            raise NoAnswer(
                f"true_t is {self.true_treated:g}, so {otherwise}. "
                f"Enter a value {criterion.direction} than {null:g}."
            )

    def _controls(self, n: int) -> int:
        return math.ceil(n / self.ratio - 1e-9) if self.design.control else 0

    def _rounding(self, n: int) -> float:
        """Rounding the control size up adds a sawtooth of its own, of at most this height."""
        return 0.25 / self._controls(n) if self.design.control else 0

    def _resized(self, n: int) -> Design:
        treated, control = self.design.treated, self.design.control
        resized = Arm(self._controls(n), control.prior) if control else None
        return replace(self.design, treated=Arm(n, treated.prior), control=resized)

    def _spend(self, n: int, scenarios: int = 1) -> None:
        """Count work rather than seconds, so that every machine refuses the same searches."""
        prior, control = self.design.treated.prior, self.design.control
        cost = 10 + math.sqrt(n + self._controls(n))
        if control:
            cost = (cost + len(prior)) * (1 if prior.fixed else _ADAPTIVE_COST)
        self._work += cost * (1 + (scenarios - 1) / 4)
        if self._work > _MAX_WORK:
            raise OutOfRange(
                f"The search reached its limit at {n:,} treated participants, with no answer yet. "
                "Calculate the power and type I error at the sizes that you have in mind."
            )
