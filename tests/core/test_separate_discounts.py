"""A discount for each study, against a sum over every combination of discounts."""

import numpy as np
import pytest
from scipy import stats

import powerprior as pp
import powerprior_udfs as udfs
from support.brute_force import SeparateOnGrid

INITIAL = {"binary": pp.beta, "rate": pp.gamma, "normal": pp.normal}


@pytest.mark.parametrize(
    ("history", "shapes", "endpoint", "initial", "current"),
    [
        ([(10, 200), (90, 200)], (1, 1), "binary", (1, 1), (2, 30)),
        ([(6, 14), (6, 13)], (0.5, 0.5), "binary", (1e-4, 1e-4), (19, 21)),
        ([(0, 13), (1, 39)], (0.5, 0.5), "binary", (0.001, 1), (7, 54)),
        ([(0, 40), (12, 55.5)], (2, 2), "rate", (0.001, 0.001), (30, 20)),
        ([(-2.55, 0.09), (-2.66, 0.04)], (1, 1), "normal", (0, 0.5), (-1.5, 0.1)),
        ([(1000.2, 0.1), (1000.9, 0.3)], (6, 2), "normal", (0, 1e4), (999, 0.2)),
    ],
)
def test_against_every_combination(history, shapes, endpoint, initial, current):
    model = history, pp.beta(*shapes), INITIAL[endpoint](*initial)
    before, after = (SeparateOnGrid(history, shapes, endpoint, initial, y) for y in (None, current))
    prior, posterior = pp.separate_prior(*model), pp.separate_posterior(current, *model)
    for table, grid in (prior, before), (posterior, after), (prior.update(current), after):
        x = table.quantile([0.025, 0.3, 0.5, 0.975])
        if endpoint != "normal":
            x = np.clip(x, 1e-9, 1 - 1e-9 if endpoint == "binary" else None)
        assert table.cdf(x) == pytest.approx(grid.cdf(x), abs=1e-6)
    assert pp.separate_discounts(current, *model) == pytest.approx(after.mean_discounts, abs=1e-6)


def test_as_many_studies_as_are_allowed_agree_with_a_sample_of_their_discounts():
    rng = np.random.default_rng(1)
    errors = rng.uniform(0.5, 1.5, 1000)
    estimates = rng.normal(0, np.hypot(errors, 1))
    weights = stats.qmc.Sobol(1000, seed=rng).random(4096) / errors**2
    precisions = weights.sum(axis=1) + 1 / 100**2
    each = stats.norm(weights @ estimates / precisions, precisions**-0.5)
    history = list(zip(estimates, errors, strict=True))
    found = pp.separate_posterior((0.5, 0.5), history, initial=pp.normal(0, 100))
    fits = stats.norm.pdf(0.5, each.mean(), np.hypot(each.std(), 0.5))
    means = (precisions * each.mean() + 0.5 / 0.5**2) / (precisions + 1 / 0.5**2)
    assert found.mean == pytest.approx(np.average(means, weights=fits), abs=2e-5)


def test_the_discounts_line_up_beside_the_studies():
    (first,), (second,) = udfs.PP_SEPARATE_DISCOUNTS(18, 40, [64, 30], [100, 70])
    padded = udfs.PP_SEPARATE_DISCOUNTS(18, 40, [[64, None, 0, 30]], [[100, None, 0, 70]])
    assert padded == [[first], [None], [0.5], [second]]


def test_a_posterior_answers_where_the_prior_s_table_cannot():
    history, current = [(15, 50)] * 40, (380, 400)
    with pytest.raises(pp.Inaccurate, match="too far from the prior"):
        pp.separate_prior(history).update(current)
    assert pp.separate_posterior(current, history).mean == pytest.approx(0.885140868, abs=1e-7)


@pytest.mark.parametrize(
    ("history", "initial"),
    [([(1e6, 1e7), (9e6, 1e7)], pp.UNIFORM), ([(-2.55, 0.09), (-2.66, 0.04)], pp.normal(2, 0.5))],
)
def test_extreme_conflict_among_the_studies_or_with_the_baseline_is_refused(history, initial):
    with pytest.raises(pp.Inaccurate, match="too many standard errors"):
        pp.separate_prior(history, initial=initial)
