"""Drawn trials, each as the cells of its formulas and as its definition."""

import random
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from scipy import special, stats

from powerprior_udfs import FUNCTIONS
from support import by_definition as defined

ENDPOINTS = "binary", "rate", "normal"
FIXED = "vague", "fixed", "robust", "random"
ADAPTIVE = "estimated", "sam", "tested", "function"
SIGMA = 0.5


def call(name, *arguments):
    """A list of numbers is a column."""

    def cells(value):
        if isinstance(value, list):
            return [each if isinstance(each, list) else [float(each)] for each in value]
        return value if value is None or isinstance(value, str) else float(value)

    return FUNCTIONS[f"PP_{name}"](*map(cells, arguments))


def columns(table):
    return np.array(table[1:], float).T[:3]


@dataclass
class DrawnArm:
    endpoint: str
    kind: str
    prior: list  # as cells
    posterior: object
    looks: list
    truth: float
    jumps: object  # of the borrowing, for a standard error

    def size(self, n):
        return SIGMA / n**0.5 if self.endpoint == "normal" and n else n

    def counts(self, n):
        top = n if self.endpoint == "binary" else len(defined.COUNTS) * (n > 0)
        return defined.COUNTS[: int(top) + 1]

    def chances(self, counts, n, truth):
        if self.endpoint == "binary":
            return stats.binom.pmf(counts, n, truth)
        return stats.poisson.pmf(counts, n * truth)

    def to_come(self, belief, y=0, n=0):
        """The final result's distribution: a chance for each count, or a mixture of normals."""
        (w, a, b), final = belief, self.looks[-1]
        if self.endpoint == "normal":
            share = 1 - n / final if final else 1
            sds = np.sqrt((share * b) ** 2 + share * SIGMA**2 / (final or 1))
            return w, (1 - share) * y + share * a, sds
        new = self.counts(final)[:, None] - y
        if final == n:
            return 1.0 * (new[:, 0] == 0)
        if self.endpoint == "binary":
            return stats.betabinom.pmf(new, final - n, a, b) @ w
        return stats.nbinom.pmf(new, a, b / (b + final - n)) @ w

    def sampled(self, truth):
        if self.endpoint == "normal":
            return self.to_come((np.ones(1), np.array([truth]), np.zeros(1)))
        return self.chances(self.counts(self.looks[-1]), self.looks[-1], truth)

    def means(self, outcomes, steps):
        """A grid over the likely means, with a point each side of any jump."""
        w, means, sds = outcomes
        low, high = (means - 7 * sds)[w > 1e-11].min(), (means + 7 * sds)[w > 1e-11].max()
        jumps = np.add.outer(self.jumps(self.size(self.looks[-1])), [-1e-11, 1e-11])
        return np.union1d(np.linspace(low, high, steps), jumps.clip(low, high))


def drawn_prior(draw, endpoint, kind, centre):
    """Its cells, its definition, and where it jumps."""
    n_0, discount = draw.randint(10, 150), draw.uniform(0.1, 1)
    if endpoint == "normal":
        initial = draw.uniform(-1, 1), draw.choice([1, 10, 100])
        history = centre + draw.gauss(0, 0.15), SIGMA / n_0**0.5
    else:
        initial = draw.choice([0.5, 1, 2]), draw.choice([0.5, 1, 2])
        history = max(round(n_0 * min(centre * draw.uniform(0.6, 1.4), 1)), 1), n_0
    vague = call({"binary": "BETA", "rate": "GAMMA", "normal": "NORMAL"}[endpoint], *initial)
    fixed = call("PRIOR", *history, discount, vague)
    if kind == "sam":
        delta = draw.uniform(0.05, 0.3)
        informative = defined.moved(endpoint, *initial, *history, discount)
        rule = defined.self_adapting(endpoint, informative, initial, delta)
        return call("SAM_PRIOR", fixed, vague, delta), rule, lambda error: np.empty(0)
    if kind in FIXED:
        table = {
            "vague": lambda: vague,
            "fixed": lambda: fixed,
            "robust": lambda: call("ROBUST", fixed, vague, draw.uniform(0.3, 0.95)),
            "random": lambda: call("RANDOM_PRIOR", *history, None, vague),
        }[kind]()
        return table, defined.mixture(endpoint, *columns(table)), lambda error: np.empty(0)
    level, weibull = draw.uniform(0.02, 0.4), (draw.uniform(1, 4), draw.uniform(0.1, 0.6))
    given = endpoint, initial, history
    table, discounts = {
        "estimated": (["EB_PRIOR"], defined.likeliest_discounts(*given)),
        "tested": (
            ["TEST_THEN_POOL", level, discount],
            defined.tested_discounts(endpoint, history, level, discount),
        ),
        "function": (
            ["DISCOUNT_FUNCTION", discount, *weibull],
            defined.weibull_discounts(*given, discount, *weibull),
        ),
    }[kind]
    z = special.ndtri(level / 2) * np.array([-1, 1])
    return (
        call(table[0], *history, *table[1:], vague),
        defined.discounted(*given, discounts),
        lambda error: history[0] + z * np.hypot(error, history[1]),
    )


class DrawnTrial:
    def __init__(self, endpoint, seed):
        self.draw = draw = random.Random(f"{endpoint} {seed}")
        self.endpoint, self.sigma = endpoint, SIGMA if endpoint == "normal" else None
        two_arms, looks = draw.random() < 0.75, draw.randint(1, 3)
        direction, centre = draw.choice(["greater", "less"]), draw.uniform(0.05, 0.9)
        contrasts = ["difference", "ratio", "odds_ratio"][: 3 - ENDPOINTS.index(endpoint)]

        def criterion(threshold):
            if not two_arms:
                return direction, threshold, centre + draw.uniform(-0.04, 0.09), "difference"
            contrast = draw.choice(contrasts)
            margin = draw.choice([0, draw.uniform(-0.2, 0.2)])
            return direction, threshold, margin if contrast == "difference" else 4**margin, contrast

        def arm(kind, truth, least):
            looks_n = np.cumsum([draw.randint(each, 16) for each in least]).tolist()
            prior, posterior, jumps = drawn_prior(draw, endpoint, kind, centre)
            return DrawnArm(endpoint, kind, prior, posterior, looks_n, truth, jumps)

        self.criteria = [criterion(draw.choice([0.6, 0.8, 0.9, 0.975]))]
        self.rule = call("RULE", *self.criteria[0])
        if draw.random() < 0.25:
            self.criteria.append(criterion(draw.uniform(0.3, 0.9)))
            self.rule = call("BOTH", self.rule, call("RULE", *self.criteria[1]))
        gain = draw.uniform(0, 0.35) * (1 if direction == "greater" else -1)
        kind = "vague" if two_arms and draw.random() < 0.5 else draw.choice(FIXED + ADAPTIVE)
        self.treated = arm(kind, min(max(centre + gain, 0.01), 0.99), [1] * looks)
        kind = draw.choice(FIXED + ADAPTIVE)
        least = [int(kind in ADAPTIVE)] + [0] * (looks - 1)
        self.control = arm(kind, centre, least) if two_arms else None
        self.arms = [each for each in (self.treated, self.control) if each]
        # The definition finds the top of a flat likelihood to only seven digits.
        self.is_exact = all(each.kind != "estimated" for each in self.arms)
        self.success = [draw.choice([1, 0.99, 0.9]) for _ in range(looks - 1)]
        self.futility = [draw.choice([0, 0.2, 0.5]) for _ in range(looks - 1)]

    def __repr__(self):
        return str([self.criteria, *((each.kind, each.looks, each.truth) for each in self.arms)])

    def verdicts(self, criteria, look=-1):
        """For counts: a row for each control count, and a column for each treated count."""
        return defined.is_met(criteria, partial(self._claims, look % len(self.treated.looks)))

    @cache  # noqa: B019
    def _claims(self, look, margin, contrast):
        treated, *control = (
            each.posterior(each.counts(each.looks[look]), each.looks[look]) for each in self.arms
        )
        return defined.exceeds(self.endpoint, treated, *control or [None], margin, contrast)

    def chance(self, treated, control=None, criteria=None):
        """Of success at the end, given the distribution of each arm's result."""
        criteria = criteria or self.criteria
        if self.endpoint != "normal":
            return (control if self.control else [1]) @ (self.verdicts(criteria) @ treated)
        arm = self.treated
        grid = arm.means(treated, 2 if arm.kind in FIXED else 600)
        own = partial(arm.posterior, n=arm.size(arm.looks[-1]))
        scanned = own(grid)

        def given(y_c):
            rivals = self._rivals(y_c, -1)

            def holds(y_t, rows):
                mine = scanned if rows is None else own(y_t)
                theirs = [each[:, None] if rows is None else each[rows] for each in rivals]
                return self._means_meet(criteria, mine, theirs)

            w, means, sds = treated
            return defined.chance_of_means(
                holds, grid, lambda y: special.ndtr((means - y[:, None]) / sds) @ w
            )

        if not (self.control and control[2].any()):
            return given(control[1][:1] if self.control else np.zeros(1))[0]
        w, means, sds = control
        return defined.integral(
            lambda y: given(y) * (stats.norm.pdf(y[:, None], means, sds) @ w),
            np.union1d(self.control.means(control, 9), arm.means(treated, 5)),
        )

    def _rivals(self, y_c, look):
        if not self.control:
            return np.ones((len(y_c), 1)), *np.zeros((2, len(y_c), 1))
        return self.control.posterior(y_c, self.control.size(self.control.looks[look]))

    @staticmethod
    def _means_meet(criteria, treated, control):
        return defined.is_met(
            criteria, lambda margin, _: defined.normal_exceeds(treated, control, margin)
        )

    def _stopping_rules(self):
        (direction, threshold, *rest), *others = self.criteria
        stops = zip([*self.success, threshold], [*self.futility, -1], strict=True)
        return [
            ([(direction, success, *rest), *others], [(direction, futility or -1, *rest)])
            for success, futility in stops
        ]

    def stops(self):
        """The chances of success and of futility at each look, carrying the counts forward."""
        joint, stops = np.ones((1, 1)), []

        def step(arm, look):
            before, now = [0, *arm.looks][look : look + 2]
            return arm.chances(
                arm.counts(now)[:, None] - arm.counts(before), now - before, arm.truth
            )

        for look, rules in enumerate(self._stopping_rules()):
            joint = joint @ step(self.treated, look).T
            joint = step(self.control, look) @ joint if self.control else joint
            succeeds, goes_on = (self.verdicts(each, look) for each in rules)
            stops.append([joint[succeeds].sum(), joint[~goes_on].sum()])
            joint = joint * (goes_on & ~succeeds)
        return np.array(stops)

    def simulated_stops(self):
        """The same for means, over 8,192 trials that are spread evenly by a Sobol sequence."""
        looks = len(self.treated.looks)
        noise = special.ndtri(stats.qmc.Sobol(2 * looks, seed=1).random(8192)).reshape(-1, 2, looks)
        means = [
            arm.truth
            + SIGMA
            * np.cumsum(noise[:, side] * np.diff(arm.looks, prepend=0) ** 0.5, axis=1)
            / np.maximum(arm.looks, 1)
            for side, arm in enumerate(self.arms)
        ]
        running, stops = np.ones(len(noise), bool), []
        for look, rules in enumerate(self._stopping_rules()):
            own = self.treated.posterior(
                means[0][:, look], self.treated.size(self.treated.looks[look])
            )
            rivals = self._rivals(means[-1][:, look], look)
            succeeds, goes_on = (self._means_meet(each, own, rivals) for each in rules)
            stops.append([np.mean(running & succeeds), np.mean(running & ~goes_on)])
            running &= goes_on & ~succeeds
        return np.array(stops)
