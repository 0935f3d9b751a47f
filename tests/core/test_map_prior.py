"""MAP priors against sums on a grid, on awkward histories, and at the limits of their tables."""

import math

import numpy as np
import pytest
from scipy import integrate, interpolate, special, stats

import powerprior as pp
import powerprior_udfs as udfs
from powerprior_udfs import CellError, ErrorValue
from support.brute_force import MapOnGrid, log_likelihood, unlink

SPONDYLITIS = [(23, 107), (12, 44), (19, 51), (9, 39), (39, 139), (6, 20), (9, 78), (10, 35)]
RATES = [(14, 120), (32, 210.5), (9, 95)]
RULE = pp.Rule("greater")


@pytest.mark.parametrize(
    ("history", "tau_scale", "endpoint", "mean_prior", "current"),
    [
        ([(3, 20), (11, 25), (0, 9)], 0.5, "binary", (0, 2), (19, 20)),
        ([(0, 30), (0, 12)], 1, "binary", (0, 2), (0, 50)),
        ([(12, 12), (28, 30)], 0.125, "binary", (1, 1), (4, 10)),
        ([(7, 40.5), (0, 11)], 0.5, "rate", (-2, 2), (30, 20)),
        ([(0.3, 0.4), (-0.8, 0.3)], 0.25, "normal", (0, 2), (3, 0.5)),
    ],
)
def test_a_prior_and_its_update_agree_with_a_grid(
    history, tau_scale, endpoint, mean_prior, current
):
    prior = pp.map_prior(history, tau_scale, endpoint, pp.normal(*mean_prior))
    grid = MapOnGrid(history, tau_scale, endpoint, mean_prior, error=0.2)
    for table, (x, expected) in (prior, grid.cdf()), (prior.update(current), grid.cdf(current)):
        assert table.cdf(x) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("endpoint", "n"), [("binary", 3), ("binary", 30), ("rate", 30)])
def test_no_events_under_a_vague_mean_put_the_right_mass_past_the_table_s_edge(endpoint, n):
    """Given tau and one study's parameter z, the next study's is normal."""
    taus, weights = special.roots_legendre(40)
    taus = 4 * (taus + 1)[:, None]
    z, variances = np.arange(-90, 10, 0.02), 100 + taus**2
    masses = weights[:, None] * stats.norm.pdf(taus) * stats.norm.pdf(z, 0, np.sqrt(variances))
    masses *= np.exp(log_likelihood(endpoint, 0, n, z))
    following = stats.norm(z * 100 / variances, taus * np.sqrt(1 + 100 / variances))
    prior = pp.map_prior((0, n), 1, endpoint, pp.normal(0, 10))
    for place in (-20, -8):
        expected = np.average(following.cdf(place), weights=masses)
        assert prior.cdf(unlink(endpoint, place)) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("tau_scale", "error"), [(0.5, 1e-5), (1, 2e-3)])
def test_the_sample_size_is_that_of_the_model_and_not_of_the_table_s_edge(tau_scale, error):
    grid = MapOnGrid([(64, 100)], tau_scale, "binary", (0, 2), error=0.4, reach=60)
    z, inside = grid.z, np.abs(grid.z) < 45
    bends = -interpolate.make_interp_spline(z, np.log(grid.density + 1e-300), k=5)(z, 2)
    expected = np.average((bends * (2 + 2 * np.cosh(z)))[inside], weights=grid.density[inside])
    prior = pp.map_prior((64, 100), tau_scale)
    assert pp.effective_sample_size(prior) == pytest.approx(expected, rel=error)


@pytest.mark.parametrize("p", [0.0001, 0.025, 0.5, 0.9999])
def test_with_no_participants_tau_keeps_its_prior(p):
    assert pp.map_tau(p, (0, 0), 0.5) == pytest.approx(stats.halfnorm.ppf(p, scale=0.5), rel=1e-5)


def test_one_estimate_under_a_flat_prior_predicts_twice_the_variance_between_studies():
    prior = pp.map_prior((1e5, 0.2), 0.25, "normal", pp.normal(0, 1e9))
    assert prior.mean == pytest.approx(1e5, abs=1e-6)
    assert prior.variance == pytest.approx(0.2**2 + 2 * 0.25**2)


@pytest.mark.parametrize(
    "history",
    [[(0, 0)], [(0, 1)], [(0, 1e7)], [(3e6, 1e7)], [(0, 100), (100, 100)], [(0, 100)] * 200],
    ids=lambda history: f"{len(history)} of {history[0]}",
)
def test_an_awkward_history_mirrors_when_events_and_non_events_swap(history):
    def results(studies):
        prior = pp.map_prior(studies, 0.5)
        size = pp.effective_sample_size(pp.robust(prior, pp.UNIFORM, 0.8))
        return prior.mean, pp.matching_discount(prior, studies), size

    mean, discount, size = results(history)
    mirrored = results([(n - y, n) for y, n in history])
    assert mirrored[0] == pytest.approx(1 - mean, abs=1e-6)
    assert mirrored[1:] == pytest.approx((discount, size), rel=5e-3)


def test_blank_and_empty_studies_change_nothing():
    padded = udfs.PP_MAP_PRIOR([23, None, 0, 12], [107, None, 0, 44], 0.5)
    assert padded == udfs.PP_MAP_PRIOR([23, 12], [107, 44], 0.5)


@pytest.mark.parametrize("endpoint", ["normal", "rate"])
def test_there_is_no_default_mean_where_it_would_depend_on_the_units(endpoint):
    with pytest.raises(pp.WrongKind, match="give mean_prior"):
        pp.map_prior(RATES, 0.5, endpoint)


def test_a_tau_scale_in_other_units_is_refused():
    with pytest.raises(pp.OutOfRange, match="logit or log scale"):
        pp.map_prior(SPONDYLITIS, 44)


class TestDataTooFarAway:
    TIGHT = udfs.PP_MAP_PRIOR(*zip(*SPONDYLITIS, strict=True), 0.01)

    def test_they_are_refused_after_a_trip_through_other_functions(self):
        narrow = udfs.PP_ROBUST(self.TIGHT, udfs.PP_BETA(2000, 8000), 0.5)
        for table in self.TIGHT, udfs.PP_UPDATE(self.TIGHT, 5, 20), narrow:
            with pytest.raises(CellError, match="too far from the prior"):
                udfs.PP_UPDATE(table, 9000, 10000)

    def test_a_vague_component_answers_for_them(self):
        posterior = udfs.PP_UPDATE(udfs.PP_ROBUST(self.TIGHT, udfs.PP_BETA(1, 1), 0.8), 9000, 10000)
        assert udfs.PP_MEAN(posterior) == pytest.approx(9001 / 10002, rel=1e-12)

    def test_a_normal_table_refuses_them_too(self):
        prior = pp.map_prior((0, 0.1), 0.01, "normal", pp.normal(0, 10))
        with pytest.raises(pp.Inaccurate, match="too far from the prior"):
            prior.update((5, 0.1))

    def test_a_design_refuses_them_only_where_they_could_happen(self):
        prior = pp.map_prior(SPONDYLITIS, 0.01)
        design = pp.Design(RULE, pp.Arm(2000, pp.UNIFORM), pp.Arm(2000, prior))
        assert 0.01 < pp.power(design, 0.25, 0.25) < 0.04
        with pytest.raises(pp.Inaccurate, match="too far from the prior"):
            pp.power(design, 0.9, 0.9)

    def test_a_quantile_past_the_table_is_refused(self):
        with pytest.raises(CellError, match="too far out"):
            udfs.PP_QUANTILE(1e-100, self.TIGHT)

    def test_a_table_without_its_last_rows_is_refused(self):
        with pytest.raises(CellError, match="whole table"):
            udfs.PP_MEAN(self.TIGHT[:-2])


class TestInfiniteMoments:
    @staticmethod
    def prior(tau_scale, history=RATES):
        y, n = zip(*history, strict=True)
        return udfs.PP_MAP_PRIOR(y, n, tau_scale, "rate", udfs.PP_NORMAL(-2, 2))

    @pytest.mark.parametrize(
        ("function", "tau_scale", "history"),
        [
            (udfs.PP_SD, 0.51, RATES * 50),
            (udfs.PP_SD, 0.5, RATES[:1]),
            (udfs.PP_MEAN, 1.01, RATES),
            (udfs.PP_MEAN, 1, RATES[:1]),
        ],
    )
    def test_they_are_refused_until_there_is_exposure(self, function, tau_scale, history):
        prior = self.prior(tau_scale, history)
        robust = udfs.PP_ROBUST(prior, udfs.PP_GAMMA(1, 1), 0.8)
        for table in prior, robust, udfs.PP_UPDATE(robust, 0, 0):
            with pytest.raises(CellError, match="infinite in this model"):
                function(table)
        assert 0 < function(udfs.PP_UPDATE(robust, 15, 100)) < 0.2
        assert function(udfs.PP_ROBUST(prior, udfs.PP_GAMMA(1, 1), 0)) == 1

    def test_a_finite_variance_that_the_table_cannot_hold_is_refused(self):
        with pytest.raises(CellError, match="tail too far out"):
            udfs.PP_SD(self.prior(0.5))

    def test_a_finite_one_agrees_with_a_grid(self):
        grid = MapOnGrid(RATES, 0.4, "rate", (-2, 2), error=0.13, reach=45)
        first, second = (np.average(np.exp(m * grid.z), weights=grid.density) for m in (1, 2))
        assert udfs.PP_SD(self.prior(0.4)) == pytest.approx(math.sqrt(second - first**2), rel=1e-4)

    def test_what_needs_no_moment_still_works(self):
        prior = self.prior(1.5)
        mean, sd, median, *_ = udfs.PP_SUMMARY(prior)[1]
        assert (mean, sd) == (ErrorValue.NA, ErrorValue.NA)
        assert f"median {median:.4g}," in udfs.PP_DESCRIBE(prior)
        assert udfs.PP_EFFECT_QUANTILE(0.5, prior, prior) == pytest.approx(0, abs=1e-9)

    def test_so_is_the_information_ratio_when_tau_s_scale_exceeds_1(self):
        prior = pp.map_prior(SPONDYLITIS, 2)
        with pytest.raises(pp.NoAnswer, match="not finite"):
            pp.effective_sample_size(prior)
        assert 10 < pp.effective_sample_size(prior.update((5, 20))) < 70


def test_tau_s_quantiles_agree_with_quadrature():
    y, errors = np.array([0.1, 0.9, -0.3]), np.array([0.2, 0.1, 0.3])

    def density(tau):
        covariance = np.diag(errors**2 + tau**2) + 4
        return stats.multivariate_normal.pdf(y, cov=covariance) * stats.norm.pdf(tau, scale=0.5)

    levels = [0.0001, 0.5, 0.9999]
    taus = pp.map_tau(levels, list(zip(y, errors, strict=True)), 0.5, "normal", pp.normal(0, 2))
    *below, total = (integrate.quad(density, 0, each, epsabs=0)[0] for each in (*taus, 6))
    assert np.divide(below, total) == pytest.approx(levels, abs=1e-9)
