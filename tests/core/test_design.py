"""Design against analysing every outcome, or simulated ones, one at a time."""

import itertools
import math
from functools import cache

import numpy as np
import pytest
from scipy import special, stats

import powerprior as pp
from support.designs import KINDS, SETTINGS, SIGMA, prior_of


def analyst(design):
    """Whether a pair of results succeeds, by the analysis that the trial would run."""

    @cache
    def posterior(arm, y):
        if not arm.size:
            return arm.prior
        return arm.prior.update((y, SIGMA / math.sqrt(arm.size) if design.sigma else arm.size))

    @cache
    def succeeds(y_t, y_c):
        control = design.control and posterior(design.control, y_c)
        return design.rule.is_met(posterior(design.treated, y_t), control)

    return succeeds


def simulate(family, draw, truth, size, trials):
    if family == "normal":
        return draw.normal(truth, SIGMA / math.sqrt(size), trials)
    counts = (
        draw.binomial(size, truth, trials)
        if family == "beta"
        else draw.poisson(size * truth, trials)
    )
    return counts.astype(float)


def enumerated(design, treated_chances, control_chances):
    succeeds = analyst(design)
    pairs = itertools.product(enumerate(treated_chances), enumerate(control_chances))
    return sum(p * q for (y_t, p), (y_c, q) in pairs if p * q > 1e-14 and succeeds(y_t, y_c))


def binomial(n, p):
    return stats.binom.pmf(np.arange(n + 1), n, p)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("family", SETTINGS)
def test_power_agrees_with_simulation(family, kind):
    initial, _, true_t, true_c = SETTINGS[family]
    sigma, trials = (SIGMA, 1500) if family == "normal" else (None, 40_000)
    design = pp.Design(
        pp.Rule("greater", 0.95), pp.Arm(30, initial), pp.Arm(15, prior_of(kind, family)), sigma
    )
    draw = np.random.default_rng(7)
    results = simulate(family, draw, true_t, 30, trials), simulate(family, draw, true_c, 15, trials)
    exact = float(pp.power(design, true_t, true_c))
    simulated = np.mean(list(map(analyst(design), *results)))
    assert 0.2 < exact < 0.9
    assert simulated == pytest.approx(exact, abs=3.5 * math.sqrt(exact * (1 - exact) / trials))


@pytest.mark.parametrize(
    ("rule", "treated", "control"),
    [
        (pp.Rule("less", 0.8, 0.1), "robust", "random"),
        (pp.Rule("greater", 0.9, 0.8, "ratio"), "fixed", "estimated"),
        (pp.Rule("less", 0.7, 1.5, "odds_ratio"), "estimated", "robust"),
        (pp.Rule("greater", 0.97, -0.12), "estimated", "estimated"),
        (pp.both(pp.Rule("greater", 0.8), pp.Rule("greater", 0.5, 1.4, "ratio")), "tested", "sam"),
        (pp.both(pp.Rule("less", 0.9, 0.3), pp.Rule("less", 0.5, 0.1)), "function", "tested"),
        (pp.Rule("greater", 0.5), "fixed", "fixed"),  # equal counts tie exactly, and so fail
    ],
)
def test_binary_power_is_exact(rule, treated, control):
    design = pp.Design(rule, *(pp.Arm(14, prior_of(kind, "beta")) for kind in (treated, control)))
    expected = enumerated(design, binomial(14, 0.42), binomial(14, 0.33))
    assert pp.power(design, 0.42, 0.33) == pytest.approx(expected, abs=1e-11)


def test_rate_power_and_assurance_are_exact():
    design = pp.Design(
        pp.Rule("less", 0.9, -0.05),
        pp.Arm(20.5, pp.gamma(0.001, 0.001)),
        pp.Arm(8, prior_of("robust", "gamma")),
    )
    counts = np.arange(60)
    sampling = stats.poisson.pmf(counts, 20.5 * 0.1), stats.poisson.pmf(counts, 8 * 0.35)
    assert pp.power(design, 0.1, 0.35) == pytest.approx(enumerated(design, *sampling), abs=1e-11)
    predictive = stats.nbinom.pmf(counts, 5, 50 / 70.5), stats.nbinom.pmf(counts, 14, 40 / 48)
    found = pp.assurance(design, pp.gamma(5, 50), pp.gamma(14, 40))
    assert found == pytest.approx(enumerated(design, *predictive), abs=1e-11)


def test_an_estimated_discount_can_leave_gaps_among_the_successes():
    design = pp.Design(
        pp.Rule("greater", 0.9999, 0.3), pp.Arm(20, pp.empirical_bayes_prior((400, 1000)))
    )
    assert pp.power(design, 0.6) == pytest.approx(enumerated(design, binomial(20, 0.6), [1]))
    with pytest.raises(pp.NoAnswer, match="gaps"):
        pp.boundary(design)


def test_gaps_are_allowed_for_with_a_normal_endpoint():
    rule = pp.empirical_bayes_prior((0.0, 0.05), pp.normal(0, 1000))
    design = pp.Design(pp.Rule("greater", 0.999, -0.2), pp.Arm(25, rule), sigma=SIGMA)
    edges = np.linspace(-3, 4, 700_001)
    y = (edges[1:] + edges[:-1]) / 2
    prior_variance = np.maximum(y**2 - 0.16, 0.05**2)  # the estimate, in closed form
    variance = 1 / (1 / prior_variance + 1 / 0.16)
    succeeds = stats.norm.sf(-0.2, y * variance / 0.16, np.sqrt(variance)) > 0.999
    assert np.count_nonzero(np.diff(succeeds)) == 3
    expected = np.diff(stats.norm.cdf(edges, 0.5, 0.4)) @ succeeds
    assert pp.power(design, 0.5) == pytest.approx(expected, abs=2e-5)


def test_a_kink_just_beside_a_knot_is_not_missed():
    rule = pp.empirical_bayes_prior((0.7173, 0.01), pp.normal(0, 10))
    design = pp.Design(pp.Rule("less"), pp.Arm(1, pp.normal(0, 2)), pp.Arm(1, rule), 0.5)
    means = np.linspace(-4, 4.5, 8501)
    needed = pp.boundary(design, means)["treated_mean"]
    expected = np.trapezoid(
        stats.norm.pdf(means, 0.2, 0.5) * stats.norm.cdf(needed, -1, 0.5), means
    )
    assert pp.power(design, -1, 0.2) == pytest.approx(expected, abs=3e-7)


@pytest.mark.parametrize("n_c", [0, 20])
def test_normal_design_has_a_closed_form(n_c):
    design = pp.Design(
        pp.Rule("less", 0.9, 0.1),
        pp.Arm(40, pp.normal(0, 1e8)),
        pp.Arm(n_c, pp.normal(1, 0.5)),
        SIGMA,
    )
    variance_c = 1 / (4 + n_c / 4)
    weight = variance_c * n_c / 4  # of the data in the control's posterior mean
    limit = 0.1 - stats.norm.ppf(0.9) * math.sqrt(0.1 + variance_c)
    estimate, noise = weight * 1.4 + (1 - weight), weight * variance_c

    table = pp.operating_table(design, [1.4], effect=-1)
    bias, half_width = estimate - 1.4, stats.norm.ppf(0.975) * math.sqrt(variance_c)
    ends = stats.norm.cdf([-half_width, half_width], bias, math.sqrt(noise) + 1e-15)
    assert [column[0] for column in table.values()] == pytest.approx(
        [
            1.4,
            stats.norm.cdf(limit, 1.5 - estimate, math.sqrt(0.1 + noise)),
            stats.norm.cdf(limit, 0.4 - estimate, math.sqrt(0.1 + noise)),
            bias,
            math.sqrt(bias**2 + noise),
            ends[1] - ends[0],
        ],
        abs=1e-10,
    )
    spread = math.sqrt(0.1 + noise + 0.3**2 + (weight * 0.2) ** 2)
    assert pp.assurance(design, pp.normal(0.4, 0.3), pp.normal(1.4, 0.2)) == pytest.approx(
        stats.norm.cdf(limit, 0.4 - estimate, spread), abs=1e-10
    )


@pytest.mark.parametrize("kind", KINDS)
def test_the_quality_of_the_control_estimate(kind):
    prior = prior_of(kind, "beta")
    design = pp.Design(pp.Rule("greater"), pp.Arm(30, pp.UNIFORM), pp.Arm(25, prior))
    truths = [0, 0.2, 0.45, 0.95]
    table = pp.operating_table(design, truths, effect=0.2)
    mean, _, _, lower, upper = np.array([prior.update((y, 25)).summary() for y in range(26)]).T
    for row, truth in enumerate(truths):
        chances = binomial(25, truth)
        assert [table[name][row] for name in ("bias", "rmse", "coverage")] == pytest.approx(
            [
                chances @ (mean - truth),
                math.sqrt(chances @ (mean - truth) ** 2),
                chances @ ((lower <= truth) & (truth <= upper)),
            ],
            abs=1e-10,
        )
    assert np.isnan(table["power"]).tolist() == [False, False, False, True]


@pytest.mark.parametrize(
    ("rule", "n_t", "n_c", "kind"),
    [
        (pp.Rule("greater", 0.975, -0.05), 3000, 1200, "random"),
        (pp.Rule("less", 0.95, 0.7, "ratio"), 100_000, 100_000, "robust"),
        (pp.Rule("less", 0.95, 0.041), 20_000, 12, "estimated"),
    ],
)
def test_large_boundaries_are_where_the_verdict_changes(rule, n_t, n_c, kind):
    design = pp.Design(rule, pp.Arm(n_t, pp.beta(1e-4, 1e-4)), pp.Arm(n_c, prior_of(kind, "beta")))
    needed, succeeds = pp.boundary(design)["treated_events"], analyst(design)
    worse = -1 if rule.upper else 1
    for y_c in (0, 1, n_c - 1, n_c, *np.random.default_rng(3).integers(n_c, size=12)):
        if math.isnan(needed[y_c]):
            assert not succeeds(n_t if rule.upper else 0, y_c)
        else:
            assert succeeds(needed[y_c], y_c)
            assert not (0 <= needed[y_c] + worse <= n_t and succeeds(needed[y_c] + worse, y_c))


@pytest.mark.parametrize(
    ("family", "margin", "contrast"),
    [
        ("beta", 0.3, "difference"),
        ("beta", -1e-6, "difference"),
        ("beta", 0.7, "ratio"),
        ("beta", 2, "odds_ratio"),
        ("gamma", -0.2, "difference"),
        ("gamma", 0.1, "difference"),
    ],
)
@pytest.mark.parametrize(("n_t", "n_c"), [(1, 30), (9000, 6)])
def test_mass_at_the_very_ends_meets_a_margin(family, margin, contrast, n_t, n_c):
    spiked = getattr(pp, family)(1e-3, 1e-3)
    rule = pp.Rule("greater", 0.7, margin, contrast)
    design = pp.Design(rule, pp.Arm(n_t, spiked), pp.Arm(n_c, spiked))
    succeeds = analyst(design)
    for y_c, needed in zip(*pp.boundary(design, [0, 1, 5, n_c]).values(), strict=True):
        least = n_t + 1 if math.isnan(needed) else needed
        assert math.isnan(needed) or succeeds(least, y_c)
        assert least == 0 or not succeeds(least - 1, y_c)


@pytest.mark.parametrize("kind", ["vague", "estimated"])
def test_a_kept_boundary_serves_only_the_counts_that_it_was_found_for(kind):
    arms = pp.Arm(900, prior_of(kind, "beta")), pp.Arm(400, prior_of("robust", "beta"))
    design = pp.Design(pp.Rule("greater", 0.9123), *arms)
    one_by_one = [pp.power(design, true_t, 0.4) for true_t in (0.9, 0.05, 0.3, 0.62, 0.45)]
    needed = np.nan_to_num(pp.boundary(design)["treated_events"], nan=901)
    expected = stats.binom.sf(needed - 1, 900, [[0.9], [0.05], [0.3], [0.62], [0.45]])
    assert one_by_one == pytest.approx(expected @ binomial(400, 0.4), abs=1e-12)
    assert analyst(design)(needed[160], 160) > analyst(design)(needed[160] - 1, 160)


def test_normal_tables_with_many_rows_give_the_same_on_a_grid(monkeypatch):
    arms = (pp.Arm(n, prior_of("random", "normal")) for n in (40, 15))
    design = pp.Design(pp.Rule("less", 0.9, -0.1), *arms, SIGMA)
    on_a_grid = pp.power(design, [-0.9, 0.1], 0.2)
    monkeypatch.setattr("powerprior.design.estimate_boundary._FEW_ROWS", math.inf)
    assert pp.power(design, [-0.9, 0.1], 0.2) == pytest.approx(on_a_grid, abs=1e-11)


@pytest.mark.parametrize(
    ("family", "kind", "rule", "true_t", "true_c", "ratio"),
    [
        ("beta", None, pp.Rule("greater", 0.95, 0.2), 0.28, None, 1),
        ("beta", "sam", pp.both(pp.Rule("greater"), pp.Rule("greater", 0.6, 0.2)), 0.6, 0.3, 1),
        ("beta", "robust", pp.Rule("greater"), 0.55, 0.33, 2),
        ("beta", "fixed", pp.Rule("less", 0.9, 0.9, "odds_ratio"), 0.06, 0.1, 0.7),
        ("beta", "robust", pp.Rule("less", 0.9, 1, "ratio"), 0.002, 0.012, 1.5),
        ("gamma", "random", pp.Rule("greater", 0.9), 0.015, 0.003, 1),
        ("gamma", "random", pp.Rule("less", 0.9, 1, "ratio"), 0.12, 0.3, 1),
        ("normal", "robust", pp.Rule("greater"), 1.1, 0.3, 5),
    ],
)
def test_sample_size_against_trying_every_size(family, kind, rule, true_t, true_c, ratio):
    initial, sigma = SETTINGS[family][0], SIGMA if family == "normal" else None
    plan = rule, 0.8, true_t, initial, true_c, kind and prior_of(kind, family), ratio, sigma
    first, stable = by_trying_every_size(*plan)
    assert first[0] > 25
    assert pp.sample_size(*plan) == (pytest.approx(first), pytest.approx(stable))


def by_trying_every_size(
    rule, power, true_t, prior_t, true_c, prior_c, ratio=1, sigma=None, alpha=0.5, drift=None
):
    controls = np.array(drift or [true_c if prior_c else rule.margin])
    if prior_c is None or rule.margin is None:
        nulls = controls
    elif rule.contrast == "odds_ratio":
        nulls = special.expit(special.logit(controls) + math.log(rule.margin))
    else:
        nulls = controls * rule.margin if rule.contrast == "ratio" else controls + rule.margin

    @cache
    def size(n):
        n_c = math.ceil(round(n / ratio, 6)) if prior_c else 0
        design = pp.Design(rule, pp.Arm(n, prior_t), prior_c and pp.Arm(n_c, prior_c), sigma)
        chances = pp.power(design, [true_t, *nulls], prior_c and [true_c, *controls])
        return n, n_c, chances[0], chances[1:].max()

    def will_do(n):
        return size(n)[2] >= power and size(n)[3] <= alpha

    first = next(filter(will_do, itertools.count(1)))
    stable = next(n for n in itertools.count(first) if all(map(will_do, range(n, n + 21))))
    return size(first), size(stable)


@pytest.mark.parametrize(
    ("family", "rule", "true_t", "true_c", "alpha", "drift"),
    [
        ("beta", pp.Rule("greater"), 0.6, 0.3, 0.06, [0.25, 0.35, 0.42]),
        ("beta", pp.Rule("less", 0.95, 0.05), 0.1, 0.3, 0.12, [0.2, 0.3]),
        ("gamma", pp.Rule("greater", 0.95, 1, "ratio"), 0.7, 0.3, 0.1, [0.3, 0.42]),
        ("normal", pp.Rule("greater"), 1.2, 0, 0.06, [0, 0.7]),
    ],
)
def test_a_cap_on_the_type_1_error_against_trying_every_size(
    family, rule, true_t, true_c, alpha, drift
):
    initial, sigma = SETTINGS[family][0], SIGMA if family == "normal" else None
    plan = rule, 0.8, true_t, initial, true_c, prior_of("fixed", family), 1, sigma
    first, stable = by_trying_every_size(*plan, alpha, drift)
    found = pp.sample_size(*plan, alpha=alpha, drift=drift)
    assert found == (pytest.approx(first), pytest.approx(stable))
    assert found.first.n_treated > 2 * pp.sample_size(*plan).first.n_treated


def test_a_step_in_the_control_arm_is_not_skipped():
    tested = pp.pool_after_test((181, 344), 0.1, 1, pp.beta(0.001, 0.001))
    plan = pp.Rule("less", 0.8, 0.05525), 0.95, 0.5129, pp.UNIFORM, 0.6081, tested, 5
    first, stable = by_trying_every_size(*plan, None, 0.2, [0.6052, 0.611])
    found = pp.sample_size(*plan, alpha=0.2, drift=[0.6052, 0.611])
    assert found == (pytest.approx(first), pytest.approx(stable))


def test_a_trial_that_succeeds_on_its_prior_is_no_answer():
    rule, vague = pp.Rule("less", 0.975, 0.03), pp.beta(0.0001, 0.0001)

    def chance(n, rate):
        meets_rule = stats.beta.cdf(0.03, np.arange(n + 1) + 1e-4, np.arange(n, -1, -1) + 1e-4)
        return binomial(n, rate) @ (meets_rule > 0.975)

    n = next(n for n in itertools.count(1) if chance(n, 0.01) >= 0.8 and chance(n, 0.03) <= 0.5)
    assert n > 100
    expected = pytest.approx((n, 0, chance(n, 0.01), chance(n, 0.03)))
    assert pp.sample_size(rule, 0.8, 0.01, vague).first == expected
    assert pp.sample_size(rule, 0.8, 0.01, vague, alpha=1).stable == pytest.approx(
        (1, 0, 0.99, 0.97)
    )
    assert pp.sample_size(rule, 0.8, 0.01, vague, least_treated=30, alpha=1).first == expected
    with pytest.raises(pp.OutOfRange, match="least_n_t is 0"):
        pp.sample_size(rule, 0.8, 0.01, vague, least_treated=0)


def test_with_one_arm_the_drift_stands_in_for_the_benchmark():
    plan = pp.Rule("greater", 0.99, 0.2), 0.8, 0.4, pp.UNIFORM, None, None
    first, _ = by_trying_every_size(*plan, alpha=0.15, drift=[0.2, 0.22])
    assert pp.sample_size(*plan, alpha=0.15, drift=[0.2, 0.22]).first == pytest.approx(first)


def test_power_that_comes_from_the_prior_alone_does_not_last():
    plan = pp.Rule("greater", 0.9, 0.4), 0.8, 0.4001, pp.beta(12, 4)
    first, stable = pp.sample_size(*plan, alpha=1)
    assert (first.n_treated, stable) == (1, None)
    with pytest.raises(pp.NoAnswer, match=r"type I error within 0\.5"):
        pp.sample_size(*plan)


def test_a_type_1_error_that_keeps_crossing_the_cap_has_no_stable_size():
    first, stable = pp.sample_size(
        pp.Rule("greater", 0.975, 0.3), 0.8, 0.5, pp.UNIFORM, alpha=0.025
    )
    assert (first.power >= 0.8, first.type_1_error <= 0.025, stable) == (True, True, None)


def test_no_size_meets_a_cap_below_the_rule_s_own_level():
    with pytest.raises(pp.NoAnswer, match=r"type I error within 0\.01"):
        pp.sample_size(pp.Rule("greater", 0.975, 0), 0.8, 1, pp.normal(0, 1e3), sigma=2, alpha=0.01)


def test_a_cap_that_only_a_vast_trial_could_meet_says_how_far_the_search_got(monkeypatch):
    monkeypatch.setattr("powerprior.design.sizing._MAX_CAP_WORK", 400)
    plan = pp.Rule("greater"), 0.8, 0.6, pp.UNIFORM, 0.25, pp.power_prior((127, 513), 0.5), 4
    with pytest.raises(pp.OutOfRange, match=r"type I error is still about 0\.[5-9]"):
        pp.sample_size(*plan, alpha=0.05, drift=[0.25, 0.4])


def test_no_size_past_the_largest_given_is_tried(monkeypatch):
    monkeypatch.setattr("powerprior.design.sizing._MAX_CAP_WORK", 4000)
    plan = pp.Rule("greater"), 0.8, 0.6, pp.UNIFORM, 0.25, pp.power_prior((127, 513), 0.5), 4
    with pytest.raises(pp.NoAnswer, match=r"up to 96 .* type I error within 0\.05"):
        pp.sample_size(*plan, alpha=0.05, drift=[0.25, 0.4], most_treated=96)
    first, stable = pp.sample_size(*plan)
    assert stable.n_treated > first.n_treated
    assert pp.sample_size(*plan, most_treated=stable.n_treated) == (first, stable)
    assert pp.sample_size(*plan, most_treated=first.n_treated) == (first, None)
    with pytest.raises(pp.NoAnswer, match="Assume a larger effect"):
        pp.sample_size(*plan, most_treated=first.n_treated - 1)
    with pytest.raises(pp.OutOfRange, match=r"most_n_t is 9\. Enter a whole number from 10"):
        pp.sample_size(*plan, least_treated=10, most_treated=9)


def test_no_size_will_do_when_the_truth_is_on_the_losing_side():
    with pytest.raises(pp.NoAnswer, match="the claim is false"):
        pp.sample_size(pp.Rule("greater", 0.975, 0.4), 0.8, 0.3, pp.UNIFORM)


@pytest.mark.parametrize(
    ("family", "alpha", "truths"),
    [("beta", 0.1, [0.3, 0.4, 0.45]), ("gamma", 0.12, [0.3, 0.5]), ("normal", 0.1, [0, 0.6])],
)
def test_the_largest_discount_against_trying_every_one(family, alpha, truths):
    initial, history, *_ = SETTINGS[family]
    rule, treated, sigma = (
        pp.Rule("greater"),
        pp.Arm(60, initial),
        SIGMA if family == "normal" else None,
    )

    def too_high(steps):
        control = pp.Arm(30, pp.power_prior(history, steps / 1000, initial))
        return pp.power(pp.Design(rule, treated, control, sigma), truths, truths).max() > alpha

    first_too_high = next(filter(too_high, range(1001)))
    assert first_too_high > 50
    found = pp.max_discount(rule, alpha, truths, treated, 30, history, initial, sigma)
    assert found == (first_too_high - 1) / 1000


def test_the_largest_discount_at_its_ends():
    arguments = [0.3], pp.Arm(60, pp.UNIFORM), 30, (36, 120)
    assert pp.max_discount(pp.Rule("greater"), 0.05, *arguments) == 1
    with pytest.raises(pp.NoAnswer, match="Even with no borrowing"):
        pp.max_discount(pp.Rule("greater"), 0.001, *arguments)


def test_designs_past_the_limit_are_refused():
    with pytest.raises(pp.OutOfRange, match="500,000"):
        pp.Design(pp.Rule("greater", margin=0.3), pp.Arm(500_001, pp.UNIFORM))
    with pytest.raises(pp.OutOfRange, match="500,000"):
        pp.power(pp.Design(pp.Rule("greater", margin=3), pp.Arm(1e9, pp.gamma(1, 1))), 4)


@pytest.mark.parametrize("family", SETTINGS)
def test_with_one_arm_history_is_borrowed_for_that_arm(family):
    initial, history, *_ = SETTINGS[family]
    benchmark = -0.5 if family == "normal" else 0.2
    rule = pp.Rule("greater", 0.975, benchmark)

    def error(steps):
        arm = pp.Arm(30, pp.power_prior(history, steps / 1000, initial))
        return pp.power(pp.Design(rule, arm, sigma=SIGMA), benchmark)

    found = pp.max_discount(rule, 0.15, None, pp.Arm(30, initial), None, history, sigma=SIGMA)
    assert found == (next(steps for steps in range(1001) if error(steps) > 0.15) - 1) / 1000
    assert found > 0.05


def test_the_operating_table_of_one_arm():
    design = pp.Design(pp.Rule("greater", 0.9, 0.3), pp.Arm(20, pp.beta(4, 6)))
    counts = np.arange(21)
    succeeds = stats.beta.sf(0.3, 4 + counts, 26 - counts) > 0.9
    table = pp.operating_table(design, [0.3, 0.35], effect=0.5)
    assert table["type_1_error"] == pytest.approx([binomial(20, p) @ succeeds for p in (0.3, 0.35)])
    assert table["power"] == pytest.approx([binomial(20, 0.5) @ succeeds] * 2)
    assert table["bias"] == pytest.approx([10 / 30 - 0.3, 11 / 30 - 0.35])
    assert pp.operating_table(design, None, 0.5)["true_c"] == [0.3]
    with pytest.raises(pp.OutOfRange, match="the true value itself"):
        pp.operating_table(design, None, effect=0.2)


@pytest.mark.parametrize("direction", ["greater", "less"])
@pytest.mark.parametrize(
    ("treated", "control"), [("vague", "robust"), ("robust", "sam"), ("estimated", None)]
)
@pytest.mark.parametrize("family", ["gamma", "normal"])
def test_other_boundaries_are_where_the_verdict_changes(family, treated, control, direction):
    rule = pp.both(pp.Rule(direction, 0.9, 0.6), pp.Rule(direction, 0.6, 0.5))
    arms = (
        pp.Arm(60 if control else 900, prior_of(treated, family)),
        control and pp.Arm(25, prior_of(control, family)),
    )
    design = pp.Design(rule, *arms, SIGMA if family == "normal" else None)
    asked = [9, 0, 30, 9] if control == "sam" else None
    controls, needed = pp.boundary(design, asked).values()
    assert asked in (None, controls.tolist())
    assert len(controls) > 20 or control != "robust"
    worse = (-1 if rule.upper else 1) * (1e-6 if family == "normal" else 1)
    succeeds = analyst(design)
    for y_c, y_t in list(zip(controls, needed, strict=True))[:: 1 if asked else 7]:
        assert succeeds(y_t - worse * (family == "normal"), y_c)
        assert not succeeds(y_t + worse, y_c)


@pytest.mark.parametrize("two_arms", [False, True])
@pytest.mark.parametrize("family", SETTINGS)
def test_the_least_threshold_is_the_first_within_the_cap(family, two_arms):
    margin, truths = (None, [0.3, 0.4]) if two_arms else (0.25, None)
    prior = prior_of("tested", family)
    arms = (
        (pp.Arm(30, SETTINGS[family][0]), pp.Arm(20, prior)) if two_arms else (pp.Arm(30, prior),)
    )

    def design(threshold):
        rule = pp.both(pp.Rule("greater", threshold, margin), pp.Rule("greater", 0.5, 0.05))
        return pp.Design(rule, *arms, sigma=SIGMA)

    def error(threshold):
        return pp.power(design(threshold), truths or margin, truths).max()

    found = pp.least_threshold(design(0.5), 0.05, truths)
    assert error(found) <= 0.05 < error(found - 0.0001)
    assert found == round(found, 4)


def test_no_threshold_outweighs_a_prior_that_has_decided():
    design = pp.Design(pp.Rule("greater", margin=0.3), pp.Arm(10, pp.beta(500, 500)))
    with pytest.raises(pp.NoAnswer, match=r"0\.9999 the type I error reaches 1"):
        pp.least_threshold(design, 0.05)


def test_no_size_will_do_when_the_truth_is_not_relevant():
    rule = pp.both(pp.Rule("greater", 0.975, 0.2), pp.Rule("greater", 0.5, 0.35))
    with pytest.raises(pp.NoAnswer, match=r"further criterion.*greater than 0\.35"):
        pp.sample_size(rule, 0.8, 0.35, pp.UNIFORM)
