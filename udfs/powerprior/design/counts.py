"""Design for endpoints that count events: every likely outcome is listed and weighed."""

import math
from functools import lru_cache
from typing import cast

import numpy as np

from powerprior.analysis.predictive import log_predictive_counts
from powerprior.analysis.rules import Rule
from powerprior.design.count_boundary import CountBoundary, critical_at_points
from powerprior.design.outcomes import UNLIKELY, ListedOutcomes, OutcomeModel, Outcomes, Span
from powerprior.design.trial import Arm
from powerprior.errors import OutOfRange
from powerprior.families.base import LINK_EDGE, CountFamily, Evidence
from powerprior.families.mixture import Mixture
from powerprior.families.studies import StudyResult
from powerprior.numerics.arrays import Floats, greatest, least
from powerprior.numerics.domains import MAX_ARM_SIZE

shared_boundary = lru_cache(maxsize=32)(CountBoundary)


class Counts(OutcomeModel):
    @property
    def family(self) -> type[CountFamily]:
        return cast("type[CountFamily]", self.design.family)

    def evidence(self, arm: Arm, results: Floats) -> Evidence:
        return self.family.evidence(results[:, None], arm.size)

    def sampling(self, arm: Arm, truths: Floats, unlikely: float = UNLIKELY) -> ListedOutcomes:
        counts = self.possible(arm.size, least(truths), greatest(truths))
        z = self.family.link(truths).clip(-LINK_EDGE, LINK_EDGE)
        logs = z[:, None] * (counts - counts[0]) + self.log_ways(counts, arm.size)
        return ListedOutcomes.from_logs(counts, logs, unlikely)

    def predictive(self, arm: Arm, belief: Mixture, so_far: StudyResult = (0, 0)) -> Outcomes:
        events, to_come = so_far[0], arm.size - so_far[1]
        belief = belief.without_light_rows(UNLIKELY)
        counts = self.possible(to_come, 0.0, belief.components.quantile(1 - 1e-14).max())
        _check_events(events)
        logs = log_predictive_counts(belief, self.family, counts, to_come)
        return ListedOutcomes.from_logs(events + counts, logs[None])

    def log_ways(self, counts: Floats, size: float) -> Floats:
        """For a run of counts, the log of the likelihood's constant, over that of the first."""
        rises = np.zeros_like(counts)
        np.log(self.family.more_ways(counts[:-1], size), out=rises[1:])
        leading = rises.astype(np.float32)  # these digits add up with no rounding
        logs: Floats = leading.cumsum(dtype=float) + (rises - leading).cumsum()
        return logs

    def critical_against_points(self, arm: Arm, points: Floats, level: float, span: Span) -> Floats:
        return critical_at_points(arm, points, level, self.design.rule.upper, _counts(span))

    def critical_against_control(
        self, rule: Rule, control: Arm, results: Floats, span: Span
    ) -> Floats:
        return shared_boundary(rule, self.design.treated, control).at(results, _counts(span))

    def possible(self, size: float, lowest_rate: float, highest_rate: float) -> Floats:
        """The counts that have any chance at rates in this range, by Bernstein's inequality."""
        most = self.family.most_events(size)
        low, high = lowest_rate * size, highest_rate * size
        _check_events(high)
        reach = 8.5 * math.sqrt(min(high, most - low)) + 24
        return np.arange(max(math.floor(low - reach), 0), min(math.ceil(high + reach), most) + 1.0)


def _counts(span: Span) -> range:
    return range(int(span[0]), int(span[1]) + 1)


def _check_events(events: float) -> None:
    if events > MAX_ARM_SIZE:
        raise OutOfRange(
            f"An arm could have {events:,.0f} events; the limit in a design is {MAX_ARM_SIZE:,}. "
            "Check that rates and exposure are in the same unit of time."
        )
