"""Which treated results meet a design's rule, and the chance of one."""

import numpy as np

from powerprior.analysis.rules import Rule
from powerprior.design.counts import Counts
from powerprior.design.estimates import Estimates
from powerprior.design.outcomes import OutcomeModel, Outcomes, Span
from powerprior.design.trial import Design
from powerprior.families.base import CountFamily
from powerprior.numerics.arrays import Floats
from powerprior.numerics.threads import on_one_thread


def outcome_model(design: Design) -> OutcomeModel:
    return Counts(design) if issubclass(design.family, CountFamily) else Estimates(design)


def critical_values(model: OutcomeModel, rule: Rule, control_results: Floats, span: Span) -> Floats:
    """For each control result, the stretches in which "greater" is met, or "less" is not."""
    design = model.design
    each = [
        model.critical_against_control(criterion, design.control, control_results, span)
        if design.control
        else model.critical_against_points(
            design.treated, criterion.benchmark(design.family), criterion.level, span
        )
        for criterion in rule.criteria
    ]
    return each[0] if len(each) == 1 else overlaid(each, in_all=rule.upper)


@on_one_thread
def chance_of_success(model: OutcomeModel, treated: Outcomes, control: Outcomes | None) -> Floats:
    """For each scenario."""
    rule = model.design.rule

    def given(control_results: Floats) -> Floats:
        critical = critical_values(model, rule, control_results, treated.span)
        above = treated.above_level(critical)
        return above if rule.upper else 1 - above

    return (control.average(given) if control else given(np.zeros(1))[0]).clip(0, 1)


def overlaid(criticals: list[Floats], in_all: bool) -> Floats:
    """The stretches that lie in all of several sets of stretches, or in any."""
    ends = np.sort(np.hstack(criticals), axis=1)
    within = [(each[:, None] <= ends[:, :, None]).sum(axis=2) % 2 == 1 for each in criticals]
    inside = np.all(within, axis=0) if in_all else np.any(within, axis=0)
    flips = np.diff(inside, axis=1, prepend=False) & (ends < np.inf)
    return np.sort(np.where(flips, ends, np.inf), axis=1)[:, : max(flips.sum(axis=1).max(), 1)]
