"""A trial's chances from their definitions, sharing no code with the library.

A prior is a function from results and a size to rows of weights and of both parameters. For a
normal endpoint the size is a standard error.
"""

import numpy as np
from scipy import special, stats

TIE = 1e-10
COUNTS = np.arange(150.0)  # more events than any drawn rate could give
_STEPS = np.arange(-4.2, 4.2, 1 / 64)  # of the double-exponential rule
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(12)


def distribution(endpoint, a, b):
    if endpoint == "rate":
        return stats.gamma(a, scale=1 / b)
    return (stats.beta if endpoint == "binary" else stats.norm)(a, b)


def moved(endpoint, a, b, y, n, share=1):
    """Parameters after a study that counts for `share`."""
    if endpoint == "normal":
        precision = b**-2.0 + share / n**2
        return (a / b**2 + share * y / n**2) / precision, precision**-0.5
    return a + share * y, b + share * (n - y * (endpoint == "binary"))


def log_fit(endpoint, a, b, y, n):
    """The log prior predictive, up to a function of the data."""
    if endpoint == "normal":
        return -((y - a) ** 2 / (b**2 + n**2) + np.log(b**2 + n**2)) / 2
    if endpoint == "binary":
        return special.betaln(a + y, b + n - y) - special.betaln(a, b)
    return special.gammaln(a + y) - special.gammaln(a) + a * np.log(b) - (a + y) * np.log(b + n)


def mixture(endpoint, weights, a, b):
    def posterior(y, n):
        y = y[:, None]
        if not n:
            return np.broadcast_arrays(weights, a, b + 0 * y)
        fits = np.log(np.maximum(weights, 1e-300)) + log_fit(endpoint, a, b, y, n)
        return np.broadcast_arrays(special.softmax(fits, axis=1), *moved(endpoint, a, b, y, n))

    return posterior


def self_adapting(endpoint, informative, vague, delta):
    mean = distribution(endpoint, *informative).mean()
    lowest, highest = distribution(endpoint, *informative).support()
    others = [each for each in (mean - delta, mean + delta) if lowest <= each <= highest]

    def posterior(y, n):
        def fit(value):
            if endpoint == "normal":
                return stats.norm.logpdf(y, value, n)
            if endpoint == "binary":
                return stats.binom.logpmf(y, n, value)
            return stats.poisson.logpmf(y, n * value)

        weights = special.softmax([fit(mean), np.max([fit(x) for x in others], axis=0)], axis=0)
        return mixture(endpoint, weights.T, *np.transpose([informative, vague]))(y, n)

    return posterior


def discounted(endpoint, initial, history, discounts):
    def posterior(y, n):
        a, b = moved(endpoint, *initial, *history, discounts(y, n)[:, None])
        return mixture(endpoint, np.ones(1), a, b)(y, n)

    return posterior


def likeliest_discounts(endpoint, initial, history):
    def discounts(y, n):
        tried = np.tile(np.append(0, np.logspace(-9, 0, 90)), (len(y), 1))
        for _ in range(7):
            fits = log_fit(endpoint, *moved(endpoint, *initial, *history, tried), y[:, None], n)
            best = fits.argmax(axis=1)[:, None] + [-1, 0, 1]
            low, found, high = np.take_along_axis(tried, best.clip(0, len(fits.T) - 1), axis=1).T
            tried = np.linspace(low, high, 21, axis=1)
        return found

    return discounts


def tested_discounts(endpoint, history, significance, discount):
    y_0, n_0 = history

    def discounts(y, n):
        if endpoint == "normal":
            p = 2 * special.ndtr(-np.abs(y - y_0) / np.hypot(n, n_0))
        elif endpoint == "binary":
            p = [stats.fisher_exact([[k, n - k], [y_0, n_0 - y_0]]).pvalue for k in y]
        else:
            p = [stats.binomtest(int(k), int(k + y_0), n / (n + n_0)).pvalue for k in y]
        return discount * (np.array(p) >= significance)

    return discounts


def weibull_discounts(endpoint, initial, history, most, shape, scale):
    alone = mixture(endpoint, np.ones(1), *np.array(initial)[:, None])

    def discounts(y, n):
        above = exceeds(endpoint, alone(y, n), alone(np.array(history[:1]), history[1]), 0)[0]
        return most * stats.weibull_min.cdf(2 * np.minimum(above, 1 - above), shape, scale=scale)

    return discounts


def exceeds(endpoint, treated, control, margin, contrast="difference"):
    """P(contrast > margin), in a row for each control posterior; None is a benchmark."""
    w, a, b = treated
    if control is None:
        return (w * distribution(endpoint, a, b).sf(margin)).sum(axis=1)[None]
    if endpoint == "normal":
        return normal_exceeds(treated, [each[:, None] for each in control], margin)
    top = 1 if endpoint == "binary" else np.inf
    scale, shift = (1, margin) if contrast == "difference" else (margin, 0)
    low, high = max(-shift, 0), top if contrast == "odds_ratio" else min((top - shift) / scale, top)
    stretch = np.pi / 2 * np.sinh(_STEPS)
    if endpoint == "binary":
        x = np.minimum(low + (high - low) * special.expit(2 * stretch), 1 - 1e-16)
    else:
        x = low + np.exp(stretch)
    widths = (x - low) * np.pi / 2 * np.cosh(_STEPS) / 64
    if endpoint == "binary":
        widths *= 2 * special.expit(-2 * stretch)
    needed = (x * scale + shift) / (1 - x + x * scale if contrast == "odds_ratio" else 1)
    tails = np.einsum("tk,xtk->xt", w, distribution(endpoint, a, b).sf(needed[:, None, None]))
    w, a, b = control
    rivals = distribution(endpoint, a, b)
    masses = np.einsum("ck,xck,x->cx", w, rivals.pdf(x[:, None, None]), widths)
    # The last sliver of the range can hold mass, so it is whatever the rest leaves.
    return (
        masses @ tails
        + np.outer(1 - masses.sum(axis=1), tails[-1])
        + np.outer((w * rivals.cdf(low)).sum(axis=1), 1 - tails[-1])
    )


def normal_exceeds(treated, control, margin):
    w, means, sds = control
    return sum(
        share
        * (w * special.ndtr((a[:, None] - means - margin) / np.hypot(b[:, None], sds))).sum(-1)
        for share, a, b in zip(*(each.T for each in treated), strict=True)
    )


def is_met(criteria, claim):
    """A criterion is a direction, threshold, margin and contrast; `claim` takes the last two."""
    return np.all(
        [
            (claim(*rest) if direction == "greater" else 1 - claim(*rest)) > threshold + TIE
            for direction, threshold, *rest in criteria
        ],
        axis=0,
    )


def chance_of_means(holds, grid, tail):
    """For each row, the chance of a mean at which `holds(means, rows)`, by scan and bisection."""
    verdicts = holds(grid, None)
    rows, places = np.nonzero(verdicts[:, 1:] != verdicts[:, :-1])
    low, high, ends_true = grid[places], grid[places + 1], verdicts[rows, places + 1]
    for _ in range(36 if len(rows) else 0):
        middle = (low + high) / 2
        past = holds(middle, rows) == ends_true
        low, high = np.where(past, low, middle), np.where(past, middle, high)
    steps = np.where(ends_true, 1, -1) * tail((low + high) / 2)
    return verdicts[:, 0] + np.bincount(rows, steps, len(verdicts))


def integral(function, knots, tolerance=1e-9):
    """Gauss-Legendre panels, each halved until its halves agree with it."""

    def panels(low, width):
        x = low[:, None] + width[:, None] * (_NODES + 1) / 2
        return function(x.ravel()).reshape(x.shape) @ _WEIGHTS * width / 2

    low, width, total = knots[:-1], np.diff(knots), 0
    whole = panels(low, width)
    while len(low):
        low, width = np.append(low, low + width / 2), np.tile(width / 2, 2)
        halves = panels(low, width)
        agree = np.tile(np.abs(halves.reshape(2, -1).sum(axis=0) - whole) < tolerance, 2)
        total += halves[agree].sum()
        low, width, whole = low[~agree], width[~agree], halves[~agree]
    return total
