"""Looks for endpoints that count events: the grid is every likely count."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from powerprior.design.counts import Counts
from powerprior.design.stages import Grid, Layout, Stage
from powerprior.design.success import critical_values
from powerprior.design.trial import Arm
from powerprior.errors import OutOfRange
from powerprior.numerics.arrays import Floats

_MAX_EVENTS = 20_000
_NEGLIGIBLE = -100.0  # a log chance; exp is slow where it underflows


@dataclass
class _CountGrid(Grid):
    model: Counts
    size: float
    results: Floats
    chances: Floats

    def __post_init__(self) -> None:
        self.weights = np.ones_like(self.results)

    def above(self, critical: Floats) -> Floats:
        inside = np.logical_xor.reduce(self.results >= critical.T[:, :, None])
        return np.asarray(inside, float)

    def looking_back(self, earlier: Self, rows: slice) -> Floats:
        """Hypergeometric, or for an event rate binomial."""
        added = self.size - earlier.size
        most = int(min(self.results[-1] - earlier.results[0], self.model.family.most_events(added)))
        # By the number of new events, with an impossible number at either end.
        log_ways = np.full(most + 3, -np.inf)
        log_ways[1:-1] = self.model.log_ways(np.arange(most + 1.0), added)
        new_events = self.results[rows, None].astype(int) - (earlier.results.astype(int) - 1)
        logs = log_ways.take(new_events, mode="clip")
        logs += earlier.log_ways
        logs -= self.log_ways[rows, None]
        chances: Floats = np.exp(logs, out=np.zeros_like(logs), where=logs > _NEGLIGIBLE)
        return chances

    @cached_property
    def log_ways(self) -> Floats:
        from_none = self.model.log_ways(np.arange(self.results[-1] + 1), self.size)
        return from_none.take(self.results.astype(int))


class CountLayout(Layout):
    def lengths(self) -> list[tuple[float, float]]:
        model = Counts(self.analyses[-1].design)
        ranges = [(each.min(), each.max()) for each in (self.true_treated, self.true_control)]
        events = max(n * high for n, (_, high) in zip(model.design.sizes, ranges, strict=True))
        if events > _MAX_EVENTS:
            raise OutOfRange(
                f"An arm would expect {events:,.0f} events; the limit with interim looks is "
                f"{_MAX_EVENTS:,}. For a trial this large, use a normal endpoint."
            )
        return [
            (len(model.possible(n_t, *ranges[0])), len(model.possible(n_c, *ranges[1])))
            for n_t, n_c in (each.design.sizes for each in self.analyses)
        ]

    def boundary_work(self, treated_length: float, control_length: float) -> float:
        prior = self.analyses[0].design.treated.prior
        return treated_length * control_length * (200 if prior.fixed else 4000)

    def stages(self) -> Iterator[Stage]:
        for analysis in self.analyses:
            design = analysis.design
            model = Counts(design)
            treated = _grid(model, design.treated, self.true_treated)
            control = _grid(
                model, design.control or Arm(0, design.treated.prior), self.true_control
            )
            span = treated.results[0], treated.results[-1]
            critical = {
                rule: critical_values(model, rule, control.results, span) for rule in analysis.rules
            }
            yield Stage(treated, control, critical)


def _grid(model: Counts, arm: Arm, truths: Floats) -> _CountGrid:
    outcomes = model.sampling(arm, truths)
    return _CountGrid(model, arm.size, outcomes.results, outcomes.chances)
