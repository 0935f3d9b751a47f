"""The chance that a trial under way will end in success."""

from dataclasses import replace

from powerprior.design.success import chance_of_success, outcome_model
from powerprior.design.trial import Arm, Design, measures_exposure
from powerprior.errors import NoAnswer, OutOfRange, WrongKind
from powerprior.families import Normal
from powerprior.families.mixture import Mixture
from powerprior.families.studies import StudyResult
from powerprior.numerics.domains import COUNT, REAL


def interim_chance(
    design: Design, treated: StudyResult, control: StudyResult | None = None
) -> float:
    """The predictive probability of success (Spiegelhalter, Freedman and Blackburn 1986):

        sum over the results to come of P(results | data so far) [the rule is met at the end].

    `design` has the final sizes. An arm's data so far are its events and its size, or for a normal
    endpoint its mean and its participants. An adaptive prior predicts with the borrowing that
    those data give, and is applied anew to the final totals.
    """
    if (control is None) != (design.control is None):
        raise WrongKind("Give the control arm's data and its design for two arms, or neither.")
    arms = [(design.treated, treated, _posterior(design, design.treated, treated, "t"))]
    if design.control and control:
        arms.append((design.control, control, _posterior(design, design.control, control, "c")))
    to_come = [(arm.size - n) ** 0.5 / (arm.size or 1) for arm, (_, n), _ in arms]
    if not any(to_come):
        return float(design.rule.is_met(*(posterior for *_, posterior in arms)))
    if design.family is Normal and to_come[0] < to_come[-1] / 3:
        # Integrating over an arm that is far less sure than the other would be all but a step.
        arms.reverse()
        rule = design.rule.with_arms_swapped()
        design = replace(design, rule=rule, treated=arms[0][0], control=arms[1][0])
    model = outcome_model(design)
    first, *second = (model.predictive(arm, posterior, so_far) for arm, so_far, posterior in arms)
    return chance_of_success(model, first, second[0] if second else None).item()


def _posterior(design: Design, arm: Arm, so_far: StudyResult, suffix: str) -> Mixture:
    (y, n), y_name, n_name = so_far, f"y_{suffix}", f"n_{suffix}"
    if not measures_exposure(design.family):
        COUNT.check(f"{n_name}, the number of participants so far,", n)
    if design.family is Normal:
        REAL.check(y_name, y)
    else:
        design.family.check_study(y, n, y_name, n_name)
    if n > arm.size:
        raise OutOfRange(
            f"{n_name} is {n:.15g}, but final_{n_name} is only {arm.size:.15g}. Give the whole "
            "trial's size, not what is still to come."
        )
    if not n and arm.prior.fixed:
        return arm.prior.fixed
    if n and design.family is Normal:
        n = design.standard_error(Arm(n, arm.prior))
    if not n:
        raise NoAnswer(f"{n_name} is 0, so there are no data from which to set the borrowing.")
    return arm.prior.update((y, n))
