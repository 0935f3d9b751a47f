"""A design's chance of success, and the quality of its control estimate."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from powerprior.design.outcomes import OutcomeModel
from powerprior.design.success import chance_of_success, outcome_model
from powerprior.design.trial import Arm, Design
from powerprior.errors import OutOfRange, WrongKind
from powerprior.families.base import Family
from powerprior.families.contrasts import as_shift
from powerprior.families.mixture import Mixture, common_family
from powerprior.numerics.arrays import Floats, Mask, batches
from powerprior.numerics.domains import MAX_SCENARIOS, check_length
from powerprior.numerics.tables import Table
from powerprior.numerics.threads import on_one_thread

# A type I error this little above its cap equals it.
CAP_ROUNDING = 1e-12

SCENARIOS_AT_ONCE = 48


class Scenarios(NamedTuple):
    """True values, broadcast together and flattened."""

    shape: tuple[int, ...]
    treated: Floats
    control: Floats
    possible: NDArray[np.intp]  # the places where the endpoint can take the treated value


def scenarios(design: Design, true_treated: ArrayLike, true_control: ArrayLike | None) -> Scenarios:
    _check_control_given(design, true_control, "true_c")
    treated, control = np.broadcast_arrays(
        np.asarray(true_treated, float),
        np.asarray(0.0 if true_control is None else true_control, float),
    )
    check_length("true values", treated.size, MAX_SCENARIOS)
    support = design.family.support
    support.check_all("true_c", control)
    nearest = np.clip(treated.ravel(), support.low, support.high)
    possible = np.flatnonzero(is_possible(design, treated))
    return Scenarios(treated.shape, nearest, control.ravel(), possible)


def controls_or_benchmark(design: Design, true_control: ArrayLike | None) -> Floats:
    if design.control and true_control is None:
        raise WrongKind("There is a control arm, so give true_c too.")
    return np.asarray(design.rule.margin if true_control is None else true_control, float).ravel()


def power(design: Design, true_treated: ArrayLike, true_control: ArrayLike | None = None) -> Floats:
    """The chance of success at the true values; under the null it is the type I error:

        sum over y_c of P(y_c | true_control) P(y_t succeeds against y_c | true_treated).

    For a normal endpoint the sum is an integral.
    The values broadcast together. A treated value that the endpoint cannot take gives NaN.
    """
    shape, treated, control, possible = scenarios(design, true_treated, true_control)
    model, chances = outcome_model(design), np.full(treated.size, np.nan)
    for part in batches(len(possible), SCENARIOS_AT_ONCE):
        rows = possible[part]
        treated_outcomes = model.sampling(design.treated, treated[rows])
        control_outcomes = model.sampling(design.control, control[rows]) if design.control else None
        chances[rows] = chance_of_success(model, treated_outcomes, control_outcomes)
    return chances.reshape(shape)


def assurance(
    design: Design, design_treated: Mixture, design_control: Mixture | None = None
) -> float:
    """The power averaged over design priors for the true values (O'Hagan et al. 2005):

        integral of power(theta_t, theta_c) design_treated(theta_t) design_control(theta_c).

    It is the power with each arm's prior predictive in place of its sampling distribution.
    """
    _check_control_given(design, design_control, "design_c")
    design_control = design_control or design_treated
    common_family(prior_t=design.treated.prior, design_t=design_treated, design_c=design_control)
    model = outcome_model(design)
    treated = model.predictive(design.treated, design_treated)
    control = model.predictive(design.control, design_control) if design.control else None
    return chance_of_success(model, treated, control).item()


def operating_table(design: Design, true_control: ArrayLike | None, effect: float) -> Table:
    """By true control value: type I error, power at `effect`, and how well control is estimated.

    With m the control's posterior mean, the bias is E[m - true_c] and the RMSE is the root of
    E[(m - true_c)^2]. Coverage is the chance that the equal-tailed 95% interval holds true_c.

    With one arm, `true_control` stands in for the benchmark, which is the default, and it is that
    arm that is estimated. `effect` is then a value of the parameter itself, as the margin is.
    """
    truths, rule = controls_or_benchmark(design, true_control), design.rule
    if design.control:
        as_shift(design.family, rule.contrast, effect, "effect")
        hoped_for, controls = treated_values(design, truths, effect), truths
    else:
        _check_beats_benchmark(design, effect)
        hoped_for, controls = np.full_like(truths, effect), None
    errors, powers = power(
        design, [treated_values(design, truths, rule.margin), hoped_for], controls
    )
    table = Table(true_c=truths, type_1_error=errors, power=powers)
    estimated = design.control or design.treated
    quality = np.empty((3, len(truths)))
    for part in batches(len(truths), SCENARIOS_AT_ONCE):
        quality[:, part] = _estimate_quality(outcome_model(design), estimated, truths[part])
    table.update(zip(("bias", "rmse", "coverage"), quality, strict=True))
    return table


def treated_values(design: Design, true_control: Floats, contrast: float | None) -> Floats:
    """The treated values whose contrast with each control value is as given; None is no effect.

    With one arm they are the values themselves, which stand in for the benchmark.
    """
    design.family.support.check_all("true_c", true_control)
    if contrast is None or design.control is None:
        return true_control
    if design.rule.contrast == "difference":
        return true_control + contrast
    scaled = true_control * contrast
    return scaled if design.rule.contrast == "ratio" else scaled / (1 - true_control + scaled)


def is_possible(design: Design, values: Floats) -> Mask:
    """Which values the endpoint can take; a sum such as 0.7 + 0.3 may miss 1 by rounding alone."""
    support = design.family.support
    return np.abs(values - np.clip(values, support.low, support.high)) < 1e-14


def _check_beats_benchmark(design: Design, effect: float) -> None:
    rule = design.rule
    gain = effect - (rule.margin or 0)
    if (gain if rule.upper else -gain) <= 0 or not is_possible(design, np.array(effect)):
        raise OutOfRange(
            f"effect is {effect:g}. With one arm it is the true value itself, not its distance "
            f"from the benchmark: enter a possible value {rule.direction} than {rule.margin:g}."
        )


def _check_control_given(design: Design, given: object, name: str) -> None:
    if design.control is None and given is not None:
        raise WrongKind(
            f"{name} is given, so give the control arm's size and prior too, or leave it out for "
            "one arm."
        )
    if design.control and design.control.size and given is None:
        raise WrongKind(f"There is a control arm, so give {name} too.")


@on_one_thread
def _estimate_quality(model: OutcomeModel, arm: Arm, truths: Floats) -> tuple[Floats, ...]:
    outcomes, family = model.sampling(arm, truths), model.design.family

    def estimates(results: Floats) -> tuple[Floats, Family]:
        return arm.prior.adapt(model.evidence(arm, results)).posteriors()

    weights, components = estimates(np.array(outcomes.span[:1]))
    unit = np.sqrt((weights * components.variance).sum())  # any scale of the right order will do

    def errors_and_squares(results: Floats) -> Floats:
        weights, components = estimates(results)
        errors = ((weights * components.mean).sum(axis=1, keepdims=True) - truths) / unit
        return np.stack([errors, errors**2])

    # The interval covers the truth while the probability above it is between 2.5% and 97.5%.
    reaches, passes = (
        outcomes.above_level(
            model.critical_against_points(arm, family.link(truths), level, outcomes.span)
        )
        for level in (0.025, 0.975)
    )
    bias, mean_square = outcomes.average(errors_and_squares)
    coverage = np.clip(np.diagonal(reaches - passes), 0, 1)
    return unit * bias, unit * np.sqrt(mean_square), coverage
