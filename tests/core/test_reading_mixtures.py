"""Intervals, distances and short forms of a distribution, and the ways to give one."""

import numpy as np
import pytest
from scipy import optimize, stats

import powerprior as pp
import powerprior_udfs as udfs
from powerprior_udfs import CellError

MAP = pp.map_prior([(23, 107), (12, 44), (19, 51), (9, 78)], 1)
TWO_PEAKS = pp.robust(pp.beta(20, 80), pp.beta(80, 20), 0.7)


@pytest.mark.parametrize(
    "distribution",
    [
        pp.normal(-50, 7),
        pp.gamma(1.2, 300),
        pp.beta(1.001, 5),
        pp.beta(3e6, 7e6),
        pp.robust(pp.normal(0, 1), pp.normal(1, 3), 0.5),
        MAP,
        pp.map_prior([(23, 107), (12, 44), (19, 51), (9, 78)], 1.5),
    ],
    ids=repr,
)
@pytest.mark.parametrize("level", [0.1, 0.95])
def test_the_highest_density_interval_is_the_shortest(distribution, level):
    def width(p):
        return np.diff(distribution.quantile([p, p + level])).item()

    shortest = optimize.minimize_scalar(width, bounds=(0, 1 - level), options={"xatol": 1e-10})
    lower, upper = pp.highest_density_interval(distribution, level)
    assert distribution.prob_between(lower, upper) == pytest.approx(level, abs=1e-8)
    assert upper - lower == pytest.approx(shortest.fun, rel=1e-7)


@pytest.mark.parametrize(
    ("distribution", "expected"),
    [
        (pp.beta(1, 9), (0, 1 - 0.05 ** (1 / 9))),
        (pp.beta(0.2, 1), (0, 0.95**5)),
        (pp.beta(4, 1), (0.05**0.25, 1)),
        (pp.gamma(1, 2), (0, np.log(20) / 2)),
    ],
    ids=repr,
)
def test_a_density_that_only_falls_has_an_interval_from_its_end(distribution, expected):
    assert pp.highest_density_interval(distribution) == pytest.approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("distribution", "reason"),
    [
        (TWO_PEAKS, "in pieces"),
        (pp.beta(0.5, 0.5), "in pieces"),
        (pp.UNIFORM, "flat"),
        (pp.robust(pp.beta(36, 64), pp.UNIFORM, 0.8), "flat"),
    ],
    ids=repr,
)
def test_a_region_that_is_no_one_interval_is_refused(distribution, reason):
    with pytest.raises(pp.NoAnswer, match=reason):
        pp.highest_density_interval(distribution)


def test_a_low_level_takes_only_the_higher_peak():
    lower, upper = pp.highest_density_interval(TWO_PEAKS, 0.35)
    assert (lower, upper) == pytest.approx(pp.highest_density_interval(pp.beta(20, 80), 0.5))


def test_the_gap_between_two_normal_cdfs():
    expected = 2 * stats.norm.cdf(0.25) - 1
    assert pp.cdf_gap(pp.normal(100, 2), pp.normal(101, 2)) == pytest.approx(expected, abs=1e-9)
    assert pp.cdf_gap(pp.normal(0, 1), pp.normal(1e4, 1)) == 1
    assert pp.cdf_gap(MAP, MAP) == 0


def test_each_further_row_brings_a_short_mixture_nearer():
    shorter = [pp.simplify(MAP, rows) for rows in (1, 2, 3, 4)]
    gaps, x = [pp.cdf_gap(MAP, each) for each in shorter], np.linspace(0, 1, 1001)
    assert [len(each) for each in shorter] == [1, 2, 3, 4]
    assert gaps == sorted(gaps, reverse=True)
    assert gaps[-1] < 1e-3
    assert gaps[1] == pytest.approx(np.abs(MAP.cdf(x) - shorter[1].cdf(x)).max(), rel=1e-3)


@pytest.mark.parametrize(
    "mixture",
    [
        TWO_PEAKS,
        pp.robust(pp.beta(65, 37), pp.UNIFORM, 0.8),
        pp.robust(pp.gamma(30, 2e5), pp.gamma(0.5, 10), 0.6),
        pp.robust(pp.normal(1e4, 1), pp.normal(0, 1e5), 0.9),
    ],
    ids=lambda mixture: mixture.family.name,
)
@pytest.mark.parametrize("copies", [2, 32])
def test_simplifying_finds_the_rows_that_were_repeated(mixture, copies):
    rows = np.tile([0, 1], copies)
    repeated = pp.Mixture(mixture.weights[rows] / copies, mixture.components[rows])
    assert pp.cdf_gap(pp.simplify(repeated, 2), mixture) < 1e-4


@pytest.mark.parametrize(
    ("endpoint", "known", "parameters"),
    [
        ("binary", stats.beta(0.3, 4000), (0.3, 4000)),
        ("binary", stats.beta(9e5, 12), (9e5, 12)),
        ("rate", stats.gamma(0.2, scale=1 / 50), (0.2, 50)),
        ("normal", stats.norm(-3, 8), (-3, 8)),
    ],
)
def test_two_quantiles_give_back_their_distribution(endpoint, known, parameters):
    found = pp.from_quantiles([0.9, 0.2], known.ppf([0.9, 0.2]).tolist(), endpoint)
    assert np.ravel(found.components.parameters) == pytest.approx(parameters, rel=1e-7)


def test_the_matching_discount_is_the_largest_where_the_width_rises_and_then_falls():
    vague = pp.gamma(0.001, 0.001)  # its own interval is narrower than any power prior's
    target = pp.power_prior((30, 200), 0.3, vague)
    assert pp.matching_discount(target, (30, 200), vague) == pytest.approx(0.3, rel=1e-9)
    assert pp.matching_discount(pp.beta(0.5, 0.5), (30, 200)) == 0


def test_studies_without_events_agree():
    assert pp.heterogeneity([(0, 20), (0, 0), (0, 35)]) == (0, 1, 1, 0)
    with pytest.raises(pp.NoAnswer, match="at least two"):
        pp.heterogeneity([(3, 20), (0, 0)])


class TestTablesAsRBesTPrintsThem:
    ROWS = (["w", 0.3, 0.7], ["a", 20, 50], ["b", 4, 10])

    @pytest.mark.parametrize(
        "above",
        [
            [],
            [[None, "rob", "inf"]],
            [["comp1", "comp2", None]],
            [["Univariate beta mixture", None, None], [None] * 3, [None, "comp1", "comp2"]],
        ],
    )
    def test_with_or_without_names(self, above):
        table = [[None, *row, None] for row in (*above, *self.ROWS)]
        assert udfs.PP_MEAN(table) == pytest.approx(5 / 6)

    def test_the_title_line_tells_a_gamma_mixture(self):
        assert udfs.PP_MEAN([["Univariate Gamma mixture", None, None], *self.ROWS]) == 5

    def test_as_a_design_s_prior(self):
        assert udfs.PP_UPDATE([["W", 1], ["A", 2], ["B", 3]], 1, 2) == udfs.PP_BETA(3, 4)

    def test_two_mixtures_in_one_range_are_refused(self):
        with pytest.raises(CellError, match="one mixture"):
            udfs.PP_MEAN([*self.ROWS, *self.ROWS])
