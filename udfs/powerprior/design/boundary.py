"""The decision table: what each control result demands of the treated arm."""

import math

import numpy as np
from numpy.typing import ArrayLike

from powerprior.design.outcomes import OutcomeModel, Span
from powerprior.design.success import critical_values, outcome_model
from powerprior.design.trial import Design
from powerprior.errors import NoAnswer, OutOfRange, WrongKind
from powerprior.families import Beta, Normal
from powerprior.numerics.arrays import Floats
from powerprior.numerics.domains import MAX_ARM_SIZE, MAX_SCENARIOS, check_length
from powerprior.numerics.tables import Table
from powerprior.numerics.threads import on_one_thread

_LEFT_OUT = 1e-3  # of the control prior, in each tail, where results have no end
_ABOUT_ROWS = 50


@on_one_thread
def boundary(design: Design, control_results: ArrayLike | None = None) -> Table:
    """For each control result, the treated result at which the rule starts to be met.

    It is the least count that succeeds under "greater" and the greatest under "less", or NaN if
    none does. For a normal endpoint it is the mean at which P(claim | data) equals the threshold.
    By default every binary count is listed, and for other endpoints the results that the control
    prior makes plausible.
    """
    model = outcome_model(design)
    asked = _plausible(design) if control_results is None else _checked(design, control_results)
    controls, places = np.unique(asked, return_inverse=True)
    critical = _all_critical_values(model, controls)[places]
    if np.isfinite(critical[:, 1:]).any():
        raise NoAnswer(
            "With this adaptive prior on the treated arm, the results that succeed have gaps, so "
            "no one result marks the boundary. The power allows for the gaps."
        )
    if design.family is Normal:
        return Table(control_mean=asked, treated_mean=critical[:, 0])
    most = design.treated.size if design.family is Beta else math.inf
    counts = critical[:, 0] if design.rule.upper else np.minimum(critical[:, 0] - 1, most)
    counts = np.where((counts >= 0) & (counts <= most), counts, np.nan)
    return Table(control_events=asked, treated_events=counts)


def _checked(design: Design, control_results: ArrayLike) -> Floats:
    if not (design.control and design.control.size):
        raise WrongKind("y_c is given, but there are no controls. Leave it out, or give n_c.")
    results = np.asarray(control_results, float).ravel()
    check_length("values of y_c", len(results), MAX_SCENARIOS)
    for each in results.tolist():
        design.family.check_study(each, design.control.size, "y_c", "n_c")
    if design.family is not Normal and results.max() > MAX_ARM_SIZE:
        raise OutOfRange(f"y_c is {results.max():,.0f}; the limit in a design is {MAX_ARM_SIZE:,}.")
    return results


def _plausible(design: Design) -> Floats:
    control = design.control
    if not (control and control.size):
        return np.zeros(1)
    if design.family is Beta:
        return np.arange(control.size + 1.0)
    if prior := control.prior.fixed:
        low, high = prior.quantile([_LEFT_OUT, 1 - _LEFT_OUT]).tolist()
        if design.family is Normal:
            reach = 4 * design.standard_error(control)
            return _round_values(low - reach, high + reach)
        events = high * control.size
        if (most := events + 4 * math.sqrt(events) + 10) < MAX_SCENARIOS:
            return np.arange(most)
    raise WrongKind(
        "The control prior does not say which results are plausible, as it is adaptive or very "
        "vague. Give y_c, the control results to list."
    )


def _round_values(low: float, high: float) -> Floats:
    """Multiples of 1, 2 or 5 times a power of ten."""
    rough = max(high - low, 1e-12 * abs(high)) / _ABOUT_ROWS
    digits = -math.floor(math.log10(rough))
    step = next(each for each in (1, 2, 5, 10) if each >= rough * 10.0**digits) * 10.0**-digits
    multiples = np.arange(math.floor(low / step), math.ceil(high / step) + 1, dtype=float)
    return np.asarray(np.round(multiples * step, digits), float)


def _all_critical_values(model: OutcomeModel, controls: Floats) -> Floats:
    """Where treated results have no end, more are tried until the last flip is well inside."""
    design = model.design
    if design.family is Beta:
        return critical_values(model, design.rule, controls, (0, design.treated.size))
    for low, high in _widening_spans(design, controls):
        critical = critical_values(model, design.rule, controls, (low, high))
        flips = critical < np.inf
        quarter = (high - low) / 4
        inside = (critical < high - quarter) & (
            critical >= low + quarter * (design.family is Normal)
        )
        if (flips.sum(axis=1) % 2).all() and inside[flips].all():
            return critical
    raise OutOfRange(
        "The treated result at which the verdict changes is beyond the limit of a design. Check "
        "the margin, and that the priors are in the units of the data."
    )


def _widening_spans(design: Design, controls: Floats) -> list[Span]:
    if design.family is not Normal:
        n_t, n_c = design.sizes
        least = min(controls[-1] * n_t / (n_c or 1), MAX_ARM_SIZE)  # to match the controls' rate
        # Under an adaptive prior every count has to be tried, so the search ends sooner.
        ends = (8**power for power in range(3, 8 if design.treated.prior.fixed else 6))
        return [(0, min(end, MAX_ARM_SIZE)) for end in ends if end > least]
    margin, error = design.rule.margin or 0, design.standard_error(design.treated)
    low, high = controls[0] + margin, controls[-1] + margin
    return [(low - reach, high + reach) for reach in (high - low + error) * 64.0 ** np.arange(1, 6)]
