"""The treated counts at which the verdict changes, for many control counts at once.

Under a fixed prior the claim's probability rises with the treated count, so there is one critical
count, and a search finds it. Under an adaptive prior one more event can lower the probability, so
each count is tried.
"""

import math

import numpy as np
from numpy.typing import NDArray

from powerprior.analysis.rules import TIE, Rule
from powerprior.design.claim_grid import ClaimGrid, Results
from powerprior.design.trial import Arm
from powerprior.families.mixture import Adaptation
from powerprior.numerics.arrays import Floats, batches

_CONTROLS_ON_A_GRID = 1024
_TREATED_ON_A_GRID = 4096
_CONTROL_BLOCK = 128
_TREATED_BLOCK = 256
_TAILS_AT_ONCE = 100_000
_TAILS_IN_A_ROUND = 256  # they cost about as much as setting a round up


def critical_at_points(arm: Arm, z: Floats, level: float, upper: bool, counts: range) -> Floats:
    """Where the posterior probability above each z passes `level`: a row for each z."""
    level = _past_a_tie(level, upper)

    def above(counts: Floats, z: Floats) -> Floats:
        weights, components = _adapted(arm, counts).posteriors()
        return np.asarray((weights * components.tail(z, upper=True)).sum(axis=-1) > level)

    if not arm.prior.fixed:
        every = _as_array(counts)
        blocks = batches(len(every), _TAILS_AT_ONCE // (len(z) * len(arm.prior)))
        return _flips(np.hstack([above(every[part], z[:, None, None]) for part in blocks]), counts)
    probes = max(_TAILS_IN_A_ROUND // (len(z) * len(arm.prior)), 1)
    low, width = np.full((len(z), 1), float(counts.start)), len(counts) + 1
    while width > 1:  # the answer is one of this many counts from `low`
        step = math.ceil(width / (probes + 1))
        tried = low + np.arange(step - 1, width - 1, step)
        met = above(np.minimum(tried, counts[-1]).ravel(), z.repeat(tried.shape[1])[:, None])
        failed = (met.reshape(tried.shape) == 0) & (tried < counts.stop)
        low, width = low + step * failed.sum(axis=1, keepdims=True), step
    return low


class CountBoundary:
    """A design's critical values, worked out for each control count when it is first asked for."""

    def __init__(self, rule: Rule, treated: Arm, control: Arm) -> None:
        self._rule, self._treated, self._control = rule, treated, control
        self._level = _past_a_tie(rule.level, rule.upper)
        # A row for each control count: the first and last treated counts between which its critical
        # values are right, and then those values.
        self._known = np.empty((0, 3))

    def at(self, controls: Floats, treated: range) -> Floats:
        rows = controls.astype(int)
        self._make_room(rows[-1] + 1, 1)
        first, last = self._known[rows, :2].T
        missing = rows[(first > treated[0]) | (last < treated[-1])]
        likely = None
        for part in batches(len(missing), _CONTROLS_ON_A_GRID):
            critical = self._critical(missing[part].astype(float), treated, likely)
            self._store(missing[part], critical, treated)
            likely = _following(critical[:, 0]) if self._treated.prior.fixed else None
        known: Floats = self._known[rows, 2:]
        return known

    def _store(self, rows: NDArray[np.int_], critical: Floats, treated: range) -> None:
        self._make_room(0, critical.shape[1])
        first, last = treated[0], treated[-1]
        found = np.full((len(rows), self._known.shape[1]), np.inf)
        found[:, :2], found[:, 2 : 2 + critical.shape[1]] = (first, last), critical
        if self._treated.prior.fixed:  # a count that fails, or succeeds, speaks for all beyond it
            found[critical[:, 0] > first, 0], found[critical[:, 0] <= last, 1] = 0, np.inf
        self._known[rows] = found

    def _make_room(self, controls: int, flips: int) -> None:
        height, width = self._known.shape
        if controls > height or 2 + flips > width:
            larger = np.full((max(height, controls), max(width, 2 + flips)), np.inf)
            larger[:height, :width] = self._known
            self._known = larger

    def _critical(self, controls: Floats, counts: range, likely: range | None = None) -> Floats:
        """A row for each control count. The `likely` treated counts are tried first."""
        level, results = self._level, _results(self._control, controls)
        if not self._treated.prior.fixed:
            verdicts = []
            for part in batches(len(counts), _TREATED_ON_A_GRID // 2):
                treated = _results(self._treated, _as_array(counts[part]))
                verdicts.append(
                    ClaimGrid(self._rule, treated, results).claims(treated.adapted) > level
                )
            return _flips(np.hstack(verdicts), counts)

        start, width = max(len(counts) - _TREATED_ON_A_GRID, 0) // 2, _TREATED_ON_A_GRID
        if likely:
            start = min(max(likely.start - counts.start, 0), len(counts) - 1)
            width = min(len(likely), width)
        window = counts[start : start + width]
        grid = ClaimGrid(self._rule, _results(self._treated, _as_array(window)), results)
        failures = self._failures(grid, window)[:, None]
        critical: Floats = window.start + failures.astype(float)
        for side, edge in ((counts[:start], 0), (counts[start + len(window) :], len(window))):
            if side and (beyond := np.flatnonzero(failures == edge)).size:
                critical[beyond] = self._critical(controls[beyond], side)
        return critical

    def _failures(self, grid: ClaimGrid, counts: range) -> NDArray[np.int_]:
        """How many treated counts fail, against each control. A few counts show where to look."""

        def among(tried: range, controls: slice = slice(None)) -> NDArray[np.int_]:
            claims = grid.claims(_adapted(self._treated, _as_array(tried)), controls)
            return np.asarray((claims <= self._level).sum(axis=1))

        if len(counts) <= _TREATED_BLOCK:
            return among(counts)
        step = math.isqrt(len(counts))
        failures = step * among(counts[step - 1 :: step])
        for rows in batches(len(failures), _CONTROL_BLOCK):
            low, high = failures[rows].min(), failures[rows].max() + step - 1
            if tried := counts[low:high]:
                failures[rows] = low + among(tried, rows)
        return failures


def _following(critical: Floats) -> range:
    """Where the critical counts are likely to be for the next batch of controls."""
    last, rise = int(critical[-1]), int(np.ptp(critical))
    return range(last - 8, last + rise + rise // 4 + 32)


def _adapted(arm: Arm, counts: Floats) -> Adaptation:
    return arm.prior.adapt(arm.prior.family.evidence(counts[:, None], arm.size))


def _results(arm: Arm, counts: Floats) -> Results:
    if not arm.prior.fixed:
        return Results.of(_adapted(arm, counts))
    # Its posteriors move smoothly, so one count to an SD or two is typical of them all.
    steps = np.floor(np.sqrt(counts)) - np.ceil(np.sqrt(counts[-1] - counts))
    typical = counts[np.append(True, steps[1:] != steps[:-1])]
    return Results.of(_adapted(arm, counts), _adapted(arm, typical))


def _flips(above: Floats, counts: range) -> Floats:
    """The counts at which each row of verdicts changes, padded with infinity."""
    rows, places = np.nonzero(np.diff(above, axis=1, prepend=False))
    order = np.arange(len(rows)) - np.searchsorted(rows, rows)
    critical = np.full((len(above), order.max(initial=0) + 1), np.inf)
    critical[rows, order] = counts.start + places
    return critical


def _past_a_tie(level: float, upper: bool) -> float:
    return level + (TIE if upper else -TIE)


def _as_array(counts: range) -> Floats:
    return np.arange(counts.start, counts.stop, counts.step, dtype=float)
