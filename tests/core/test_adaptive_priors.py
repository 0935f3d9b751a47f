"""Toy rules that the library has never heard of, against brute force in plain scipy."""

from dataclasses import dataclass

import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

import powerprior as pp
import powerprior_udfs as udfs
from powerprior_udfs import rule_tables


@dataclass(frozen=True)
class Gate(pp.AdaptivePrior):
    """Changes weights: 90% on `informative` within `reach` of its mean, and none beyond."""

    label = "toy gate"

    reach: float
    informative: pp.Mixture
    vague: pp.Mixture

    def adapt(self, evidence):
        near = np.abs(evidence.total / evidence.size - self.informative.mean) < self.reach
        factors = np.where(near, np.log([0.9, 0.1]), [-np.inf, 0])
        rows = len(self.informative), len(self.vague)
        both = pp.robust(self.informative, self.vague, 0.5)
        return pp.Adaptation(both, evidence, np.repeat(factors, rows, axis=1))

    def change_points(self, standard_error):
        return self.informative.mean + self.reach * np.array([-1, 1])


@dataclass(frozen=True)
class Taper(pp.DiscountRule):
    """Scales evidence: the discount falls in a straight line, to 0 at `reach` from history."""

    label = "toy taper"

    reach: float
    cap: float | None = None

    def discounts(self, evidence):
        gap = evidence.total / evidence.size - self.history.total / self.history.size
        return np.clip(1 - np.abs(gap) / self.reach, 0, self.cap)

    def change_points(self, standard_error):
        return self.y_hist + self.reach * np.array([-1, 0, 1])


INFORMATIVE = pp.robust(pp.beta(120, 280), pp.beta(30, 70), 0.75)
RULES = {
    "flat": pp.UNIFORM,
    "gate": Gate(0.11, INFORMATIVE, pp.UNIFORM),
    "taper": Taper(120, 400, pp.UNIFORM, 0.25),
}


def beta_posterior(kind, y, n):
    """The weights and the distributions that `RULES` should give."""
    gap = abs(y / n - 0.3)
    weights, alpha, beta = np.array([[1.0], [1], [1]])
    if kind == "taper":
        discount = max(1 - gap / 0.25, 0)
        alpha, beta = alpha + 120 * discount, beta + 280 * discount
    if kind == "gate" and gap < 0.11:
        weights, alpha, beta = np.array([[0.675, 0.225, 0.1], [120, 30, 1], [280, 70, 1]])
        weights *= stats.betabinom.pmf(y, n, alpha, beta)
    return weights / weights.sum(), stats.beta(alpha + y, beta + n - y)


@pytest.mark.parametrize("direction", ["greater", "less"])
@pytest.mark.parametrize(
    ("treated", "control"), [("flat", "gate"), ("gate", "taper"), ("taper", "gate")]
)
def test_binary_power_against_every_outcome(treated, control, direction):
    x, widths = np.polynomial.legendre.leggauss(400)
    x, widths = (x[:, None] + 1) / 2, widths / 2
    tails = [arm.sf(x) @ w for w, arm in (beta_posterior(treated, y, 30) for y in range(31))]
    densities = [arm.pdf(x) @ w for w, arm in (beta_posterior(control, y, 20) for y in range(21))]
    greater = (tails * widths) @ np.transpose(densities)
    succeeds = (greater if direction == "greater" else 1 - greater) > 0.8
    expected = stats.binom.pmf(range(31), 30, 0.4) @ succeeds @ stats.binom.pmf(range(21), 20, 0.35)

    design = pp.Design(
        pp.Rule(direction, 0.8), pp.Arm(30, RULES[treated]), pp.Arm(20, RULES[control])
    )
    assert 0.01 < expected < 0.99
    assert pp.power(design, 0.4, 0.35) == pytest.approx(expected, abs=1e-12)


def test_gaps_in_the_success_region_are_counted():
    posteriors = (beta_posterior("gate", y, 10) for y in range(11))
    succeeds = [weights @ parts.cdf(0.37) > 0.96 for weights, parts in posteriors]
    assert np.count_nonzero(np.diff(succeeds)) > 1
    design = pp.Design(pp.Rule("less", 0.96, 0.37), pp.Arm(10, RULES["gate"]))
    assert pp.power(design, 0.3) == pytest.approx(stats.binom.pmf(range(11), 10, 0.3) @ succeeds)
    with pytest.raises(pp.NoAnswer, match="gaps"):
        pp.boundary(design)


def test_rate_power_against_every_outcome():
    counts, exposure = np.arange(80), 12
    shapes, rates = np.array([[48], [1]]), np.array([[60], [1]])
    weights = np.where(np.abs(counts / exposure - 0.8) < 0.3, [[0.9], [0.1]], [[0], [1]])
    weights = weights * stats.nbinom.pmf(counts, shapes, rates / (rates + exposure))
    # For two gamma variables, P(treated < control) is a beta probability.
    split = (1 + exposure) / (1 + exposure + rates + exposure)
    less = stats.beta.cdf(split, 1 + counts[:, None, None], shapes + counts)
    succeeds = (less * weights).sum(axis=1) / weights.sum(axis=0) > 0.9
    expected = stats.poisson.pmf(counts, 6) @ succeeds @ stats.poisson.pmf(counts, 12)

    control = pp.Arm(exposure, Gate(0.3, pp.gamma(48, 60), pp.gamma(1, 1)))
    design = pp.Design(pp.Rule("less", 0.9), pp.Arm(exposure, pp.gamma(1, 1)), control)
    assert pp.power(design, 0.5, 1) == pytest.approx(expected, abs=1e-12)


class TestNormalEndpoint:
    """The standard error is 1, and the prior jumps at `reach` either side of 0."""

    @staticmethod
    def gate(reach):
        return Gate(reach, pp.normal(0, 0.2), pp.normal(0, 10))

    @staticmethod
    def prob_below(x, y, reach, added_variance=0):
        variances = np.array([0.04, 100])
        weights = np.array([0.9, 0.1] if abs(y) < reach else [0, 1])
        weights = weights * np.exp(-(y**2) / (2 + 2 * variances)) / np.sqrt(1 + variances)
        shrunk = variances / (1 + variances)
        tails = special.ndtr((x - y * shrunk) / np.sqrt(shrunk + added_variance))
        return weights @ tails / weights.sum()

    # A jump just beyond 0 or 1 falls outside the nodes of a panel that ends there.
    @pytest.mark.parametrize("reach", [0.001, 1.0004, 1.37])
    def test_a_jump_in_the_control_prior(self, reach):
        def success(y):
            needed = optimize.brentq(lambda x: self.prob_below(x, y, reach, 1) - 0.9, -30, 30)
            return stats.norm.sf(needed, 2) * stats.norm.pdf(y, 0.5)

        expected = integrate.quad(success, -9, 9, points=[-reach, reach], epsabs=1e-12)[0]
        treated, control = pp.Arm(1, pp.normal(0, 1e8)), pp.Arm(1, self.gate(reach))
        design = pp.Design(pp.Rule("greater", 0.9), treated, control, sigma=1)
        assert pp.power(design, 2, 0.5) == pytest.approx(expected, abs=1e-10)

    @pytest.mark.parametrize("reach", [0.01, 0.5])
    def test_a_jump_in_the_treated_prior_leaves_a_gap(self, reach):
        def excess(y):
            return 1 - self.prob_below(-0.6, y, reach) - 0.95

        assert excess(-0.999 * reach) > 0 > excess(1.001 * reach)
        again = optimize.brentq(excess, 1.001 * reach, 5)
        expected = np.diff(stats.norm.cdf([-reach, reach], 0.3))[0] + stats.norm.sf(again, 0.3)
        design = pp.Design(pp.Rule("greater", 0.95, -0.6), pp.Arm(1, self.gate(reach)), sigma=1)
        assert pp.power(design, 0.3) == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize("kind", ["gate", "taper"])
def test_the_spreadsheet_functions_take_any_rule(kind):
    table = rule_tables.write_adaptive_prior(RULES[kind])
    assert rule_tables.prior(table, "prior") == RULES[kind]
    weights, parts = beta_posterior(kind, 8, 20)
    assert udfs.PP_MEAN(udfs.PP_UPDATE(table, 8, 20)) == pytest.approx(weights @ parts.mean())
    design = pp.Design(pp.Rule("greater", 0.9, 0.2), pp.Arm(20, RULES[kind]))
    assert udfs.PP_POWER(udfs.PP_RULE("greater", 0.9, 0.2), 0.4, 20, table) == pp.power(design, 0.4)


def test_a_rule_s_table():
    assert udfs.PP_EB_PRIOR(64, 100) == [  # as saved workbooks hold it
        ["prior", "y_hist", "n_hist", "alpha", "beta"],
        ["empirical Bayes", 64, 100, 1, 1],
    ]
    assert rule_tables.write_adaptive_prior(RULES["gate"]) == [
        ["prior", "reach", "part", "weight", "alpha", "beta"],
        ["toy gate", 0.11, "informative", 0.75, 120, 280],
        ["toy gate", 0.11, "informative", 0.25, 30, 70],
        ["toy gate", 0.11, "vague", 1, 1, 1],
    ]


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda rows: rows[:-1], "rows for informative and vague"),
        (lambda rows: [rows[0], *rows[2:]], "sum to 0.25"),
        (lambda rows: [[row[0], *row[2:]] for row in rows], "no column headed reach"),
        (lambda rows: [row[:2] for row in rows], "rows for informative and vague"),
        (lambda rows: [*rows[:-1], ["toy gate", 0.2, *rows[-1][2:]]], "differ under reach"),
        (lambda rows: [rows[0], ["gait", *rows[1][1:]]], "The rules are: .*empirical Bayes"),
    ],
)
def test_a_spoilt_table_is_refused(spoil, words):
    with pytest.raises(udfs.CellError, match=words):
        udfs.PP_UPDATE(spoil(rule_tables.write_adaptive_prior(RULES["gate"])), 8, 20)


def test_a_label_has_one_meaning():
    with pytest.raises(TypeError, match="toy gate"):
        type("Other", (Gate,), {"label": "toy gate"})


def test_a_vast_history_is_borrowed_as_a_fixed_prior_would_be():
    history, rule = (3e8, 1e9), pp.Rule("greater", 0.9)
    priors = pp.pool_after_test(history, 1e-6), pp.power_prior(history, 1)
    designs = (pp.Design(rule, pp.Arm(200, pp.UNIFORM), pp.Arm(8, each)) for each in priors)
    tested, pooled = (pp.boundary(each)["treated_events"] for each in designs)
    assert tested.tolist() == pooled.tolist()


def test_a_self_adapting_mixture_takes_a_power_prior_however_little_it_borrows():
    wide, vague = pp.normal(0, 1000), pp.normal(5, 3)
    unborrowed = pp.power_prior((5, 0.1), 0, wide)
    assert pp.sam_prior(unborrowed, vague, 1).informative == unborrowed
    with pytest.raises(pp.WrongKind, match="half as wide"):
        pp.sam_prior(wide, vague, 1)
