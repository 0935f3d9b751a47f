"""How much borrowing a conclusion needs: the discount or mixture weight at which it flips."""

import math
from bisect import bisect_right
from typing import NamedTuple

import numpy as np
from scipy import special

from powerprior.analysis.rules import Rule
from powerprior.errors import NoAnswer
from powerprior.families.contrast_integral import ContrastIntegral
from powerprior.families.mixture import Mixture, common_family
from powerprior.families.studies import History, StudyResult, current_evidence, historical_evidence
from powerprior.numerics.arrays import Floats, log_sum
from powerprior.numerics.roots import crossings
from powerprior.priors.fixed_discount import UNIFORM, baseline

_GRID_STEP = 0.3  # in log discount


class _Verdicts(NamedTuple):
    """Of one criterion, as the borrowing rises."""

    met_at_zero: bool
    flips: list[float]


def tipping_discounts(
    rule: Rule,
    current: StudyResult,
    historical: History,
    initial: Mixture = UNIFORM,
    treated: Mixture | None = None,
) -> list[float]:
    """Every discount d at which P(claim | data, d) crosses the threshold and the verdict flips.

    With `treated`, the borrowing arm is the control.
    """
    family = initial.family if treated is None else common_family(initial=initial, treated=treated)
    current_only = baseline(initial).update(current_evidence(family, current))
    history = historical_evidence(family, historical)

    def probability(criterion: Rule, discounts: Floats) -> Floats:
        posteriors = current_only.update(history * discounts.ravel())
        if treated is None:
            claim = posteriors.tail(criterion.benchmark(family), rule.upper)
        else:
            integral = ContrastIntegral(treated.bulk, posteriors, criterion.contrast)
            claim = integral.tail(criterion.shift(family), rule.upper)
        return claim.reshape(discounts.shape)

    least = math.log(current_only.negligible_discount(history)) - 4
    # The point just short of 1 shows a turn within the last step.
    grid = np.array([0, *np.exp(np.arange(-_GRID_STEP, least, -_GRID_STEP))[::-1], 1 - 1e-3, 1])

    def verdicts(criterion: Rule) -> _Verdicts:
        def gap(discounts: Floats, _row: object) -> Floats:
            return probability(criterion, discounts) - criterion.threshold

        values = criterion.excess(probability(criterion, grid))
        return _Verdicts(values[0] > 0, crossings(gap, grid, values[None])[0].tolist())

    return _flips("discount", [verdicts(each) for each in rule.criteria])


def tipping_weight(
    rule: Rule,
    current: StudyResult,
    informative: Mixture,
    vague: Mixture,
    treated: Mixture | None = None,
) -> float:
    """The prior weight w on `informative` at which the verdict flips (Best et al. 2021).

    The claim's probability is linear in the posterior weight, so a criterion has at most one. With
    P1 and P0 the probabilities under each prior alone, t the threshold and B the Bayes factor for
    `informative`,

        w / (1 - w) = (t - P0) / (P1 - t) / B.
    """
    evidence = current_evidence(common_family(informative=informative, vague=vague), current)
    arms, log_fits = [], []
    for prior in (informative, vague):
        arm = prior.update(current)
        arms.append((arm, None) if treated is None else (treated, arm))
        log_fits.append(log_sum(prior.log_weights + prior.components.log_predictive(evidence)))

    def verdicts(criterion: Rule) -> _Verdicts:
        claims = [criterion.probability(*each) for each in arms]
        met = [criterion.excess(claim) > 0 for claim in claims]
        log_gaps = [math.log(abs(claim - criterion.threshold) or 1e-300) for claim in claims]
        weight = float(special.expit(log_gaps[1] - log_gaps[0] + log_fits[1] - log_fits[0]))
        return _Verdicts(met[1], [] if met[0] == met[1] else [weight])

    flips = _flips("weight", [verdicts(each) for each in rule.criteria])
    if len(flips) > 1:
        raise NoAnswer(
            f"There are two tipping points: the criteria are all met only at weights from "
            f"{flips[0]:.6g} to {flips[1]:.6g}. Each criterion alone gives one of them."
        )
    return flips[0]


def _flips(what: str, criteria: list[_Verdicts]) -> list[float]:
    """Where it changes whether all the criteria are met."""

    def is_met_past(point: float) -> bool:
        return all((start + bisect_right(flips, point)) % 2 for start, flips in criteria)

    found, met = [], is_met_past(-1)
    for point in sorted(flip for each in criteria for flip in each.flips):
        if is_met_past(point) != met:
            found.append(point)
            met = not met
    if not found:
        verdict = "is met at every" if met else "is not met at any"
        raise NoAnswer(f"There is no tipping point: the rule {verdict} {what} from 0 to 1.")
    return found
