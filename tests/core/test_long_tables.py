"""A long table's tails are read from polynomials. These hold them to closed forms in 40 digits."""

import itertools

import numpy as np
import pytest

import powerprior as pp
from powerprior.families import Beta, Gamma, Normal
from powerprior.numerics.antiderivative import antiderivative
from support import precise
from support.precise import mp

ROWS = 13


def drawn(family, rng, rate, size):
    """Rows that differ in size by up to a hundred times, as a random discount's do."""
    sizes = size * 10 ** rng.uniform(0, 2, ROWS)
    rates = rate * np.exp(rng.normal(size=ROWS) / np.sqrt(rate * sizes + 20))
    parameters = {
        Beta: (np.ceil(rates * sizes), np.ceil(np.abs(1 - rates) * sizes)),
        Gamma: (rates * sizes, sizes),
        Normal: (rates, sizes**-0.5),
    }
    return pp.Mixture(rng.dirichlet(np.ones(ROWS)), family(*parameters[family]))


def rows(mixture):
    return [[*map(mp.mpf, row)] for row in zip(*mixture.table.values(), strict=True)]


def beta_below(a_t, b_t, a_c, b_c, _margin):
    """With a whole a_c, the control's upper tail is a finite sum."""
    terms = (
        mp.beta(a_t + i, b_t + b_c) / ((b_c + i) * mp.beta(1 + i, b_c)) for i in range(int(a_c))
    )
    return mp.fsum(terms) / mp.beta(a_t, b_t)


def gamma_below(a_t, b_t, a_c, b_c, ratio):
    return mp.betainc(a_t, a_c, 0, ratio * b_t / (ratio * b_t + b_c), regularized=True)


def normal_below(m_t, s_t, m_c, s_c, margin):
    return mp.ncdf(margin, m_t - m_c, mp.hypot(s_t, s_c))


BELOW = {Beta: beta_below, Gamma: gamma_below, Normal: normal_below}


def below(treated, control, margin):
    pairs = itertools.product(rows(treated), rows(control))
    return float(
        mp.fsum(t[0] * c[0] * BELOW[treated.family](*t[1:], *c[1:], margin) for t, c in pairs)
    )


@pytest.mark.parametrize(
    ("family", "rates", "size", "margin", "contrast"),
    [
        (Beta, (0.05, 0.02), 5, 0, "difference"),
        (Beta, (0.7, 0.002), 30, 0, "difference"),
        (Gamma, (0.02, 0.01), 3, 1.3, "ratio"),
        (Gamma, (3, 0.3), 20, 0.8, "ratio"),
        (Normal, (0.5, 0.4), 50, -0.03, "difference"),
        (Normal, (0.9, 0.4), 1000, 0.01, "difference"),
    ],
)
def test_two_long_tables_compare_as_their_rows_do(family, rates, size, margin, contrast):
    rng = np.random.default_rng(size)
    treated, control = (drawn(family, rng, rate, size) for rate in rates)
    expected = below(treated, control, margin)
    found = [each(treated, control, margin, contrast) for each in (pp.prob_less, pp.prob_greater)]
    assert found == pytest.approx([expected, 1 - expected], rel=1e-10, abs=0)


@pytest.mark.parametrize(("family", "contrast"), [(Gamma, "ratio"), (Normal, "difference")])
@pytest.mark.parametrize("p", [1e-8, 0.025, 0.9])
def test_the_effect_quantile_of_long_tables_has_that_probability(family, contrast, p):
    rng = np.random.default_rng(1)
    treated, control = drawn(family, rng, 0.3, 20), drawn(family, rng, 0.2, 10)
    effect = pp.effect_quantile(p, treated, control, contrast)
    assert below(treated, control, effect) == pytest.approx(p, rel=1e-9, abs=0)


@pytest.mark.parametrize("family", [Beta, Gamma, Normal])
@pytest.mark.parametrize("size", [3, 1e6])
def test_a_long_table_s_quantiles_have_those_probabilities(family, size):
    mixture, levels = drawn(family, np.random.default_rng(2), 0.3, size), [0.025, 0.975]
    found = [
        float(mp.fsum(w * precise.tail(family.name.lower(), *row, x) for w, *row in rows(mixture)))
        for x in mixture.quantile(levels)
    ]
    assert found == pytest.approx(levels, abs=1e-11)


@pytest.mark.parametrize("sd", [1e-4, 1e-12])
def test_a_spike_among_wide_rows_is_not_missed(sd):
    spiked = pp.Mixture(
        np.full(ROWS, 1 / ROWS), Normal(np.append(np.zeros(12), 0.3), np.append(np.ones(12), sd))
    )
    control = drawn(Normal, np.random.default_rng(3), 0.2, 10)
    assert spiked.quantile(0.9) == pytest.approx(
        float(mp.sqrt(2) * mp.erfinv(2 * (0.9 * ROWS - 1) / 12 - 1)), rel=1e-10
    )
    assert pp.prob_less(spiked, control) == pytest.approx(below(spiked, control, 0), rel=1e-10)


def test_rows_whose_widths_differ_vastly_still_have_quantiles():
    mixture = pp.Mixture(np.array([1 - 1e-20, 1e-20]), Normal(np.zeros(2), np.array([1e-9, 1e25])))
    assert mixture.quantile(0.975) == pytest.approx(1.959963984540054e-9, rel=1e-10, abs=0)


def test_an_antiderivative_is_refused_where_panels_are_too_wide():
    assert antiderivative(np.exp, np.array([0.0, 60.0]), 1.0, floor=1.0) is None
    curve = antiderivative(np.exp, np.arange(0.0, 61.0, 3.0), 1.0, floor=1.0)
    x = np.array([0, 0.7, 31.0, 60.0])
    assert curve(x) == pytest.approx(np.exp(x), rel=1e-11)
    assert [*map(curve.at, x)] == pytest.approx(np.exp(x), rel=1e-11)
