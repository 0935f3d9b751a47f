"""A short mixture to print in a protocol, and how far it is from the one that it stands for."""

from collections.abc import Iterator
from functools import lru_cache
from operator import itemgetter

import numpy as np
from numpy.polynomial import legendre

from powerprior.errors import Inaccurate
from powerprior.families import Beta, Normal
from powerprior.families.base import Family
from powerprior.families.mixture import Mixture, common_family
from powerprior.families.panels import breakpoints, extent
from powerprior.numerics.arrays import Floats, shares
from powerprior.numerics.domains import Domain
from powerprior.numerics.quadrature import knots_between, snapped
from powerprior.numerics.threads import on_one_thread

_ROWS = Domain(1, 12, "Enter a whole number of rows from 1 to 12.", whole=True)
_LIGHTEST = 1e-10
_NUDGE = 1e-6
_NUDGES = _NUDGE * np.eye(2, 3, 1)[..., None, None]  # none, of the modes, and of the precisions


@on_one_thread
def simplify(distribution: Mixture, rows: float) -> Mixture:
    """The mixture of `rows` components, heaviest first, that is nearest in Hellinger distance:

        it minimises the integral of (sqrt(f) - sqrt(g))^2.

    The search is local, from several starts. A table that is short enough is returned as it is.
    """
    if len(distribution) <= (count := int(_ROWS.check("rows", rows))):
        return distribution
    fit = _HellingerFit(distribution.without_light_rows(_LIGHTEST), count)
    best = min(map(fit.refined, fit.starts()), key=itemgetter(0))[1].reshape(3, -1)
    weights, components = shares(best[0]), fit.components(*best[1:])
    order = np.argsort(-weights)
    return Mixture(weights[order], components[order])


def cdf_gap(first: Mixture, second: Mixture) -> float:
    """The largest difference between two CDFs (Kolmogorov's distance).

    It is at one of the places where the two densities cross.
    """
    family = common_family(dist=first, other=second)
    first, second = (each.without_light_rows(1e-14) for each in (first, second))

    def above(z: Floats) -> Floats:
        return np.sign(first.log_density(z) - second.log_density(z))

    z, _ = _rule(family.joined(first.components, second.components), 24)
    sides = above(z)
    changes = np.flatnonzero(sides[1:] != sides[:-1])
    low, high = z[changes], z[changes + 1]
    for _ in range(14):  # the gap is flat at a crossing, so its error is the square of this one
        middle = (low + high) / 2
        same = above(middle) == sides[changes]
        low, high = np.where(same, middle, low), np.where(same, high, middle)
    places = np.append((low + high) / 2, z[len(z) // 2])
    return float(np.abs(first.tail(places, False) - second.tail(places, False)).max())


def _rule(components: Family, order: int) -> tuple[Floats, Floats]:
    """Gauss-Legendre nodes and weights on panels that resolve every component."""
    knots = knots_between(*extent(components), snapped(breakpoints(components)))
    if len(knots) * len(components.mean) > 3_000_000:
        raise Inaccurate("The table has too many distinct rows for this. Use a shorter table.")
    nodes, weights = legendre.leggauss(order)
    halves = np.diff(knots)[:, None] / 2
    return (knots[:-1, None] + halves * (nodes + 1)).ravel(), (halves * weights).ravel()


class _HellingerFit:
    """A least-squares problem in each row's log weight, scaled mode and log precision."""

    def __init__(self, target: Mixture, count: int) -> None:
        self._target, self._count = target, count
        z, widths = _rule(target.components, 6)
        masses = np.exp(target.log_density(z)) * widths
        self._z, self._widths, self._roots = z, widths, np.sqrt(masses)
        self._cumulative = np.cumsum(masses) - masses / 2
        low, self._centre, high = self._quantiles(np.array([0.16, 0.5, 0.84]))
        self._scale = (high - low) / 2

    def starts(self) -> Iterator[Floats]:
        """Rows of rising width on one centre; side by side; and the target's own heaviest."""
        count, target = self._count, self._target
        yield self._packed(
            -np.linspace(0, 2, count),
            np.full(count, self._centre),
            self._scale * np.geomspace(0.7, 2.5, count),
        )
        if count > 1:
            levels = np.add.outer([0.2, 0.5, 0.8], np.arange(count)) / count
            low, middle, high = self._quantiles(levels)
            yield self._packed(np.zeros(count), middle, high - low)
        if len(target) <= _ROWS.high * 2:
            heaviest = np.resize(np.argsort(-target.weights), count)
            spread = target.components[heaviest].spread
            yield self._packed(target.log_weights[heaviest], spread.centre, spread.scale)

    def components(self, modes: Floats, log_precisions: Floats) -> Family:
        family = self._target.family
        z = self._centre + self._scale * modes
        precisions = np.exp(log_precisions.clip(-40, 40)) / self._scale**2
        if family is Normal:
            return Normal.kernel(z, precisions)
        limit = 50 if family is Beta else 100
        parameters = family.kernel(z.clip(-limit, limit), precisions).parameters
        domains = family.domains.values()
        return family(
            *(x.clip(d.low, d.high * 0.9) for x, d in zip(parameters, domains, strict=True))
        )

    def refined(self, packed: Floats) -> tuple[float, Floats]:
        """A local minimum and its place, by the Levenberg-Marquardt method."""
        from scipy.optimize import leastsq  # slow to load, and most formulas never need it

        @lru_cache(1)
        def at(place: bytes) -> tuple[Floats, Floats]:
            return self._linearised(np.frombuffer(place))

        def residuals(x: Floats) -> Floats:
            return at(x.tobytes())[0].copy()

        def slopes(x: Floats) -> Floats:
            return at(x.tobytes())[1].copy()

        found, _, details, *_ = leastsq(
            residuals,
            packed,
            Dfun=slopes,
            col_deriv=True,
            full_output=True,
            ftol=1e-6,
            maxfev=200,
            factor=1,
            diag=np.ones_like(packed),
        )
        return float(details["fvec"] @ details["fvec"]), found

    def _linearised(self, packed: Floats) -> tuple[Floats, Floats]:
        """The residuals, and a row of their slopes for each parameter.

        The last two fix the weights' free constant, and count the mass that is off the grid.
        """
        log_weights, *shapes = packed.reshape(3, -1, 1)
        # A row depends on its own parameters alone, so one nudge does for every row.
        logs = self.components(*(np.array(shapes)[:, None] + _NUDGES)).log_density(self._z)
        weights = shares(log_weights.T).T
        parts = np.exp(logs[0]) * weights * self._widths
        masses = parts.sum(axis=0)
        slopes = np.vstack([parts - masses * weights, *(parts * (logs[1:] - logs[0]) / _NUDGE)])
        roots, of_weights = np.sqrt(masses), np.arange(len(packed)) < self._count
        return (
            np.append(roots - self._roots, [1e-3 * log_weights.sum(), 1 - masses.sum()]),
            np.column_stack(
                [slopes / (2 * roots + 1e-150), 1e-3 * of_weights, -slopes.sum(axis=1)]
            ),
        )

    def _quantiles(self, p: Floats) -> Floats:
        return np.asarray(np.interp(p, self._cumulative, self._z))

    def _packed(self, log_weights: Floats, modes: Floats, sds: Floats) -> Floats:
        scaled = (modes - self._centre) / self._scale, -2 * np.log(sds / self._scale)
        return np.concatenate([log_weights - log_weights.mean(), *scaled])
