"""The normalised power prior's density on the link scale, averaged over every study's discount."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from powerprior.errors import Inaccurate
from powerprior.numerics.arrays import Floats, batches, log_sum, shares
from powerprior.priors.separate_discounts.contours import Complexes, Contour
from powerprior.priors.separate_discounts.model import SeparateModel

TOO_FAR_APART = (
    "The studies are too many standard errors from each other, or from initial, for separate "
    "discounts to be averaged accurately. Use a MAP prior, or one discount for all."
)

_MOST_WORK = 2e10  # multiplications: a few seconds
_MOST_CELLS = 10_000_000
_BATCH_CELLS = 40_000
# A contour is shared among neighbouring points while cancellation costs them under three digits.
_SHARING_LOSS = 7.0
_NEGLIGIBLE = 40.0  # a fall in the log integrand that leaves less than rounding does
_STRIDE = 6
# Averages have a kink at 0, which must be a node: the errors of many studies add up.
_STRETCHES = np.linspace(-40, 20, 199)


class Values(NamedTuple):
    logs: Floats
    rounding: Floats  # the relative error that cancellation leaves
    discounts: Floats  # each study's mean discount at each point; no rows unless asked for


class _Sums(NamedTuple):
    """Integrals along a contour for each point, all on that point's scale."""

    log_scales: Floats
    totals: Floats
    coarse: Floats  # from every third node
    rounding: Floats
    times_discounts: Floats


class SeparateDensity:
    """Surveys the density at `points`, and chooses where the contours near each should cross."""

    def __init__(self, model: SeparateModel, points: Floats) -> None:
        self._model, self._work = model, 0.0
        self._crossings = model.pools
        self._cuts = (points[1:] + points[:-1]) / 2
        discounts, weights = model.discount_rule
        self._spend(len(points) * len(self._crossings) * len(model.estimates) * 100)

        # The integrand on the real axis bounds the density, and is least near the saddle point.
        at_points = model.log_likelihood(model.terms, points)
        at_crossings = model.log_likelihood(model.terms, self._crossings)
        gains = np.sinh(_STRETCHES)[:, None]
        tilted = np.log(weights) + gains * discounts - np.maximum(gains, 0)
        log_averages = log_sum(tilted)
        bounds = at_points[-1, :, None] - at_crossings[-1]
        for part in batches(len(model.estimates), 1_000_000 // bounds.size):
            gain = at_points[:-1][part, :, None] - at_crossings[:-1][part, None]
            averages = np.interp(np.arcsinh(gain), _STRETCHES, log_averages) + np.maximum(gain, 0)
            bounds += averages.sum(axis=0)
        least = bounds.min(axis=1)
        self._choices = _shared_crossings(bounds - least[:, None])

        best = np.arcsinh(at_points - at_crossings[:, bounds.argmin(axis=1)])[:-1]
        likely = np.interp(best, _STRETCHES, np.exp(tilted - log_averages[:, None]) @ discounts)
        self.sizes: Floats = model.start.size + model.studies.size @ likely
        """The information that the discounts which best explain each point would hold."""
        self.rough_logs: Floats = least + 0.5 * np.log(self.sizes)

    def at(self, z: Floats, with_discounts: bool = False) -> Values:
        model = self._model
        logs, rounding = np.empty((2, len(z)))
        discounts = np.empty((len(model.estimates) * with_discounts, len(z)))
        choices = self._choices[np.searchsorted(self._cuts, z)]
        for choice in np.unique(choices):
            contour = Contour(model, self._crossings[choice])
            rows, before = np.flatnonzero(choices == choice), None
            step = 0.22 / math.hypot(1, model.discord / 4)
            while len(rows):
                sums = self._sums(z[rows], contour, step, with_discounts)
                totals = sums.totals
                if (np.abs(totals) < 100 * sums.rounding).any():
                    raise Inaccurate(TOO_FAR_APART)  # cancellation has left no digits
                if before is None:
                    # The rule of every third node has about the cube root of this one's error.
                    settled = np.abs(sums.coarse - totals) < 1e-2 * totals
                    settled &= settled.mean() > 0.5
                else:  # a sum that has failed once is noise until it settles, so ask for more
                    settled = np.abs(before - totals) < 3e-4 * totals
                done, found = rows[settled], totals[settled]
                logs[done] = sums.log_scales[settled] + np.log(found / np.pi)
                rounding[done] = sums.rounding[settled] / found
                discounts[:, done] = sums.times_discounts[:, settled] / found
                rows, before, step = rows[~settled], totals[~settled], step / 2
        return Values(logs, rounding, discounts)

    def _sums(self, z: Floats, contour: Contour, step: float, with_discounts: bool) -> _Sums:
        model = self._model
        discounts, weights = model.discount_rule
        cells_a_node = len(model.estimates) * len(discounts)
        self._spend_on(cells_a_node * contour.length / step / _STRIDE, 2)
        falls, slopes = contour.along(np.arange(step / 2, contour.length, step))
        gains = model.log_likelihood(model.terms, z)
        gains -= model.log_likelihood(model.terms, np.array([contour.crossing]))
        reach = self._reach(gains, falls, slopes)
        falls, slopes, factors = falls[:, :reach], slopes[:reach], contour.linear_factors
        self._spend_on(cells_a_node * len(slopes), len(z))

        # Each study's average over its discount is a product of matrices: z by d, and d by u.
        waves = discounts[:, None] * falls[:-1, None]
        faint = waves.real < -40
        np.exp(waves, out=waves, where=~faint)
        waves[faint] = 1e-30
        powers = discounts ** np.arange(2 + with_discounts)[:, None]
        common = np.exp(falls[-1]) * slopes * step

        scales, (totals, coarse, rounding) = gains[-1].copy(), np.empty((3, len(z)))
        means = np.empty((len(waves) * with_discounts, len(z)))
        for part in batches(len(z), max(_BATCH_CELLS // falls.size, 8)):
            tilted = np.log(weights) + gains[:-1, part, None] * discounts
            tops = tilted.max(axis=2, keepdims=True)
            tilted -= tops
            np.exp(np.maximum(tilted, -200, out=tilted), out=tilted)
            sums = tilted.sum(axis=2, keepdims=True)
            tilted /= sums
            scales[part] += (tops + np.log(sums)).sum(axis=(0, 2))

            plain, first, *second = (
                (tilted * each @ waves.view(float)).view(complex) for each in powers
            )
            product = plain.prod(axis=0) * common
            first /= plain
            terms = product * (factors[-1] + np.tensordot(factors[:-1], first, 1))
            totals[part], coarse[part] = terms.imag.sum(axis=1), 3 * terms.imag[:, 1::3].sum(axis=1)
            rounding[part] = 1e-15 * np.abs(terms.imag).sum(axis=1)
            if second:
                spreads = factors[:-1, None, None] * (second[0] / plain - first * first)
                means[:, part] = (terms * first + product * spreads).imag.sum(axis=2)
        return _Sums(scales, totals, coarse, rounding, means)

    def _reach(self, gains: Floats, falls: Complexes, slopes: Complexes) -> int:
        """How many of a contour's nodes matter: with many studies, only the first few.

        A study's average is at most that of its modulus, which is monotone in the gain.
        """
        discounts, weights = self._model.discount_rule
        extremes = np.column_stack([gains[:-1].min(axis=1), gains[:-1].max(axis=1)])
        tilted = shares(np.log(weights) + extremes[..., None] * discounts)
        sampled = falls.real[:, ::_STRIDE]
        moduli = np.exp(np.clip(discounts[:, None] * sampled[:-1, None], -200, 700))
        bounds = np.log((tilted @ moduli).max(axis=1)).sum(axis=0)
        bounds += sampled[-1] + np.log(np.abs(slopes[::_STRIDE] / slopes[0]))
        return _STRIDE * (int(np.flatnonzero(bounds > -_NEGLIGIBLE).max(initial=0)) + 1)

    def _spend_on(self, cells: float, points: int) -> None:
        self._spend(cells * (points + 100) if cells < _MOST_CELLS else math.inf)

    def _spend(self, work: float) -> None:
        self._work += work
        if self._work > _MOST_WORK:
            raise Inaccurate(TOO_FAR_APART)


def _shared_crossings(losses: Floats) -> NDArray[np.intp]:
    """A column for each row of `losses`, changing as seldom as it can."""
    choices, start = np.empty(len(losses), np.intp), 0
    while start < len(losses):
        runs = np.logical_and.accumulate(losses[start:] < _SHARING_LOSS).sum(axis=0)
        run = slice(start, start + runs.max())
        choices[run] = np.where(runs == runs.max(), losses[run].max(axis=0), np.inf).argmin()
        start = run.stop
    return choices
