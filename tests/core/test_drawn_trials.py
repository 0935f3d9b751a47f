"""The design and interim functions, as cells call them, against their definitions.

Set DRAWN_TRIALS to try more than the usual few of each endpoint.
"""

import os

import numpy as np
import pytest

from powerprior_udfs.cells import CellError
from support import by_definition as defined
from support.drawn_trials import (
    ADAPTIVE,
    ENDPOINTS,
    DrawnArm,
    DrawnTrial,
    call,
    columns,
    drawn_prior,
)

_SEEDS = range(int(os.environ.get("DRAWN_TRIALS", "5")))


@pytest.fixture(scope="module", params=[(e, s) for s in _SEEDS for e in ENDPOINTS], ids=str)
def trial(request):
    return DrawnTrial(*request.param)


def close(trial, expected):
    """The definition scans normal means on a grid, which can miss the very narrowest gaps."""
    if trial.endpoint != "normal":
        return pytest.approx(expected, abs=1e-9 if trial.is_exact else 2e-7)
    return pytest.approx(expected, abs=2e-5 if trial.treated.kind in ADAPTIVE else 2e-7)


def of_arms(trial, cells):
    """Each arm's arguments, with blanks for a control arm that is not there."""
    given = [each for arm in trial.arms for each in cells(arm)]
    return given + [None] * len(given) * (not trial.control)


def test_power(trial):
    arms = of_arms(trial, lambda arm: (arm.truth, arm.looks[-1], arm.prior))
    expected = trial.chance(*(arm.sampled(arm.truth) for arm in trial.arms))
    assert call("POWER", trial.rule, *arms, trial.sigma) == close(trial, expected)


def test_assurance(trial):
    tables = {
        id(arm): drawn_prior(trial.draw, trial.endpoint, "fixed", arm.truth)[0]
        for arm in trial.arms
    }
    if trial.endpoint == "rate":  # sure enough to keep the events among those that are listed
        tables = {id(arm): call("GAMMA", 40 * arm.truth + 1, 40) for arm in trial.arms}
    arms = of_arms(trial, lambda arm: (tables[id(arm)], arm.looks[-1], arm.prior))
    expected = trial.chance(*(arm.to_come(columns(tables[id(arm)])) for arm in trial.arms))
    assert call("ASSURANCE", trial.rule, *arms, trial.sigma) == close(trial, expected)


def test_the_chance_at_a_look(trial):
    def so_far(arm):
        n = arm.looks[-2:][0] - (arm is trial.treated and len(arm.looks) == 1 < arm.looks[0])
        return arm.truth if trial.endpoint == "normal" else round(arm.truth * n), n

    def to_come(arm):
        y, n = so_far(arm)
        return arm.to_come([each[0] for each in arm.posterior(np.array([y]), arm.size(n))], y, n)

    outcomes = list(map(to_come, trial.arms))
    if trial.endpoint == "rate" and min(map(sum, outcomes)) < 1 - 1e-10:
        pytest.skip("The definition does not list enough events.")
    if trial.endpoint == "normal" and trial.treated.looks == [1]:
        pytest.skip("No treated results are to come.")
    arms = of_arms(trial, lambda arm: (*so_far(arm), arm.looks[-1], arm.prior))
    found = call("INTERIM_CHANCE", trial.rule, *arms, trial.sigma)
    assert found == close(trial, trial.chance(*outcomes))


def test_looks(trial):
    arms = of_arms(trial, lambda arm: (arm.truth, arm.looks, arm.prior))
    stopping = [*trial.success, trial.criteria[0][1]], trial.futility or None
    _, *looks, overall = call("SEQUENTIAL", trial.rule, *arms, *stopping, trial.sigma)
    normal = trial.endpoint == "normal"
    expected, error = (trial.simulated_stops(), 0.01) if normal else (trial.stops(), 1e-9)
    assert np.array(looks)[:, 3:] == pytest.approx(expected, abs=error)
    sizes = np.sum([arm.looks for arm in trial.arms], axis=0)
    size = sizes[-1] - (sizes[-1] - sizes) @ expected.sum(axis=1)
    assert overall[1] + overall[2] == pytest.approx(size, abs=error * sizes[-1])


def test_the_threshold(trial):
    direction, _, margin, contrast = trial.criteria[0]
    alpha, control = trial.draw.choice([0.025, 0.05, 0.2]), trial.control and trial.control.truth
    null = margin
    if control:
        odds = margin * control / (1 - control)
        null = {"difference": control + margin, "ratio": control * margin}.get(
            contrast, odds / (1 + odds)
        )
    if trial.endpoint != "normal" and not 0 <= null <= (1 if trial.endpoint == "binary" else 9):
        pytest.skip("The null is impossible.")

    def error(threshold):
        criteria = [(direction, threshold, margin, contrast), *trial.criteria[1:]]
        return trial.chance(*map(DrawnArm.sampled, trial.arms, [null, control]), criteria=criteria)

    arms = of_arms(trial, lambda arm: (arm.looks[-1], arm.prior))
    try:
        found = call("THRESHOLD", trial.rule, alpha, control, *arms, trial.sigma)
    except CellError:
        found = 1
    slack = 2e-5 * (trial.endpoint == "normal")
    assert found == 1 or error(found) <= alpha + slack
    assert found == 0.0001 or error(found - 0.0001) > alpha - slack


def test_the_quality_of_the_estimate(trial):
    arm, (direction, _, margin, _) = trial.arms[-1], trial.criteria[0]
    effect = margin + (0.005 if direction == "greater" else -0.005)
    arms = of_arms(trial, lambda arm: (arm.looks[-1], arm.prior))
    found = call("OC_TABLE", trial.rule, arm.truth, effect, *arms, trial.sigma)[1][3:]

    def errors_and_cover(y):
        w, a, b = arm.posterior(y, arm.size(arm.looks[-1]))
        parts = defined.distribution(trial.endpoint, a, b)
        below = (w * parts.cdf(arm.truth)).sum(axis=1)
        return (w * parts.mean()).sum(axis=1) - arm.truth, np.abs(below - 0.5) <= 0.475

    outcomes = arm.sampled(arm.truth)
    if trial.endpoint == "normal":
        sampling = defined.distribution("normal", arm.truth, outcomes[2][0])
        bias, square = (
            defined.integral(
                lambda y, k=k: errors_and_cover(y)[0] ** k * sampling.pdf(y), arm.means(outcomes, 9)
            )
            for k in (1, 2)
        )
        (coverage,) = defined.chance_of_means(
            lambda y, rows: errors_and_cover(y)[1][None if rows is None else ...],
            arm.means(outcomes, 2000),
            sampling.sf,
        )
    else:
        errors, covers = errors_and_cover(arm.counts(arm.looks[-1]))
        bias, square, coverage = np.array([errors, errors**2, covers]) @ outcomes
    assert found == pytest.approx(
        [bias, square**0.5, coverage], abs=1e-8 if trial.is_exact else 1e-6
    )
