"""Adaptive rules, predictive distributions and two criteria, against their definitions."""

import numpy as np
import pytest
from scipy import integrate, special, stats

import powerprior as pp


def is_tested_at(p, history, current, initial):
    """Whether history is borrowed at a significance just below p, and not just above."""
    discounts = [
        pp.pool_after_test(history, p * factor, 0.7, initial).discount(current)
        for factor in (1 - 1e-7, 1 + 1e-7)
    ]
    return discounts == [0.7, 0]


@pytest.mark.parametrize(
    ("history", "n", "counts"),
    [
        ((3, 12), 12, range(13)),
        ((0, 30), 7, range(8)),
        ((50, 50), 300, range(250, 301, 5)),
        ((300_000, 1_000_000), 400_000, [119_000, 120_500, 121_000]),
    ],
)
def test_fisher_s_p_value(history, n, counts):
    tables = {y: [[y, n - y], [history[0], history[1] - history[0]]] for y in counts}
    values = {y: stats.fisher_exact(table).pvalue for y, table in tables.items()}
    usable = {y: p for y, p in values.items() if 1e-5 < p < 0.999}
    assert len(usable) > 2
    assert all(is_tested_at(p, history, (y, n), pp.UNIFORM) for y, p in usable.items())


@pytest.mark.parametrize("y", [0, 3, 11, 19])
def test_rates_are_compared_by_the_exact_conditional_test(y):
    p = stats.binomtest(y, y + 36, 25.5 / 145.5).pvalue
    assert is_tested_at(p, (36, 120), (y, 25.5), pp.gamma(1, 1))


def test_a_p_value_equal_to_the_significance_pools():
    assert pp.pool_after_test((0, 3), 0.1).discount((3, 3)) == 1  # p is 2 in 20


@pytest.mark.parametrize("shape", [0.1, 1, 3])
@pytest.mark.parametrize("y", [0, 8, 25, 90])
def test_the_discount_function_for_a_rate(y, shape):
    # For two gamma variables, P(current < historical) is a beta probability.
    split = stats.beta(y + 0.5, 36.5)
    p = 2 * min(split.cdf(31 / 152), split.sf(31 / 152))
    rule = pp.discount_function((36, 120), 0.8, shape, 0.2, pp.gamma(0.5, 1))
    expected = 0.8 * stats.weibull_min.cdf(p, shape, scale=0.2)
    assert rule.discount((y, 30)) == pytest.approx(expected, abs=1e-12)


def test_the_discount_function_peaks_at_its_change_point():
    rule = pp.discount_function((3, 0.5), initial=pp.normal(-1, 2))
    assert rule.discount((rule.change_points(1.5).item(), 1.5)) == pytest.approx(1)


@pytest.mark.parametrize(
    ("shapes", "delta", "alternatives", "y", "n"),
    [
        ((2, 398), 0.02, [0.025], 0, 150),  # not a lower one clipped to 0 or 0.01
        ((15, 85), 0.15, [0, 0.3], 0, 12),
        ((15, 85), 0.15, [0, 0.3], 3, 12),
        ((900, 100), 0.004, [0.896, 0.904], 18_000, 20_000),
    ],
)
def test_the_self_adapting_weight(shapes, delta, alternatives, y, n):
    logs = stats.binom.logpmf(y, n, [shapes[0] / sum(shapes), *alternatives])
    log_odds = logs[0] - logs[1:].max() + stats.betabinom.logpmf(y, n, *shapes) + np.log(n + 1)
    posterior = pp.sam_prior(pp.beta(*shapes), pp.UNIFORM, delta).update((y, n))
    assert posterior.weights[0] == pytest.approx(special.expit(log_odds), rel=1e-9)


@pytest.mark.parametrize(
    ("belief", "n", "parts"),
    [
        (
            pp.robust(pp.beta(30, 70), pp.beta(0.5, 0.5), 0.7),
            25,
            stats.betabinom(25, [30, 0.5], [70, 0.5]),
        ),
        (
            pp.robust(pp.gamma(30, 70), pp.gamma(1, 2), 0.7),
            10,
            stats.nbinom([30, 1], [7 / 8, 1 / 6]),
        ),
    ],
)
def test_predictive_counts(belief, n, parts):
    counts = np.arange(26)
    expected = parts.pmf(counts[:, None]) @ [0.7, 0.3]
    assert pp.predictive(belief, counts, n) == pytest.approx(expected, rel=1e-11)
    assert pp.predictive_cdf(belief, counts, n) == pytest.approx(expected.cumsum(), rel=1e-9)


def test_predictive_counts_may_be_far_apart_repeated_and_in_any_order():
    counts = np.array([[310, 1000, 2, 300], [999, 300, 700, 0]])
    found = pp.predictive_cdf(pp.beta(3, 5), counts, 1000)
    assert found == pytest.approx(stats.betabinom.cdf(counts, 1000, 3, 5), rel=1e-9)
    assert found[0, 1] == 1


def test_the_predictive_density_of_an_estimate():
    belief = pp.robust(pp.normal(1, 0.5), pp.normal(0, 3), 0.7)
    expected = integrate.quad(lambda x: belief.pdf(x) * stats.norm.pdf(2, x, 0.8), -20, 20)[0]
    assert pp.predictive(belief, 2, 0.8) == pytest.approx(expected)


class TestTippingWithTwoCriteria:
    """History is precise and lukewarm, so it helps significance and harms relevance."""

    SIGNIFICANT, RELEVANT = pp.Rule("greater", 0.975, 0), pp.Rule("greater", 0.5, 0.38)
    CURRENT, HISTORY, VAGUE = (0.7, 0.4), (0.3, 0.1), pp.normal(0, 2)

    def test_discounts(self):
        def flips(rule):
            return pp.tipping_discounts(rule, self.CURRENT, self.HISTORY, self.VAGUE)

        rule = pp.both(self.RELEVANT, self.SIGNIFICANT)
        low, high = flips(rule)
        for discount in np.linspace(0, 1, 101):
            posterior = pp.posterior(self.CURRENT, self.HISTORY, discount, self.VAGUE)
            met = posterior.prob_above(0) > 0.975 and posterior.prob_above(0.38) > 0.5
            assert met == (low < discount < high)
        assert flips(pp.both(self.RELEVANT, self.RELEVANT)) == [high]
        with pytest.raises(pp.NoAnswer, match="not met at any"):
            flips(pp.both(self.SIGNIFICANT, pp.Rule("greater", 0.5, 0.66)))

    def test_weights(self):
        def flip(rule):
            return pp.tipping_weight(rule, self.CURRENT, pp.normal(*self.HISTORY), self.VAGUE)

        assert flip(pp.both(pp.Rule("greater", 0.5, 0), self.RELEVANT)) == flip(self.RELEVANT)
        ends = f"from {flip(self.SIGNIFICANT):.6g} to {flip(self.RELEVANT):.6g}"
        with pytest.raises(pp.NoAnswer, match=ends):
            flip(pp.both(self.SIGNIFICANT, self.RELEVANT))
