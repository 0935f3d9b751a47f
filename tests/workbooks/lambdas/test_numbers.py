"""In two engines, a LAMBDA gives the right number or an error: never a wrong number."""

import os
import random

import pytest

from powerprior_udfs import CellError, ErrorValue
from powerprior_workbooks.engine import evaluate
from powerprior_workbooks.lambdas import OFFERED
from support.cases import reference_cases
from support.lambda_formulas import extreme_formulas, random_formulas

# A two-arm power takes seconds in these engines, so an ordinary run takes only the first.
IN_FULL = bool(os.environ.get("POWERPRIOR_ALL_LAMBDA_CASES"))


def agrees(found, expected, tolerance=0):
    if isinstance(expected, list) and len(expected) == len(expected[0]) == 1:
        [[expected]] = expected
    if isinstance(found, list) and isinstance(expected, list):
        same_shape = (len(found), len(found[0])) == (len(expected), len(expected[0]))
        cells = zip(*([x for row in rows for x in row] for rows in (found, expected)), strict=True)
        return same_shape and all(isinstance(x, ErrorValue) or agrees(x, y) for x, y in cells)
    if isinstance(expected, float):
        return found == pytest.approx(expected, rel=1e-6, abs=max(1e-6, tolerance))
    return expected is not None and found == expected


def outcomes(engine, cases):
    """The cases that are answered wrongly, and those with an answer that are refused."""
    wrong, refused = [], []
    for formula, expected, tolerance in cases:
        found = engine.evaluate(formula)
        if isinstance(found, ErrorValue):
            refused += [formula] * (expected is not None)
        elif not agrees(found, expected, tolerance):
            wrong.append((formula, found, expected))
    return wrong, refused


def reference(*files):
    cases = (x for x in reference_cases() if x.name.split(":")[0] in files)
    return [(x.formula, x.expected, x.tolerance) for x in cases]


def test_posterior_and_decision_cases(engine):
    cases = reference("posteriors", "decisions")
    wrong, refused = outcomes(engine, cases)
    assert wrong == []
    assert len(refused) < len(cases) / 100, refused


def test_the_other_reference_cases(engine):
    files = {x.name.split(":")[0] for x in reference_cases()} - {"posteriors", "decisions"}
    cases = reference(*files)
    powers = [x for x in cases if x[0].startswith("=PP_POWER")]
    others = [x for x in cases if x not in powers]
    wrong, refused = outcomes(engine, others + (powers if IN_FULL else powers[:1]))
    assert wrong == []
    assert len(others) - len(refused) > 80


def from_the_library(formula):
    try:
        return evaluate(formula)
    except CellError:
        return None


@pytest.mark.parametrize("seed", range(30 if IN_FULL else 3))
def test_random_inputs(engine, seed):
    formulas = random_formulas(random.Random(seed), ("binary", "normal", "rate")[seed % 3])
    assert {name for name in OFFERED if not any(f"{name}(" in x for x in formulas)} <= {
        *("PP_BETA", "PP_NORMAL", "PP_GAMMA")
    }
    wrong, refused = outcomes(engine, [(x, from_the_library(x), 0) for x in formulas])
    assert wrong == []
    assert len(refused) < len(formulas) / 4, refused


# The library declines this as too narrow for its position, but the means are 5 million SDs apart.
FAR_APART = "=PP_PROB_GREATER(PP_NORMAL(1.69099e+06,0.00132753),PP_NORMAL(1.68099e+06,0.00137769))"


def test_extreme_inputs(engine):
    draw = random.Random(0)
    formulas = [x for _ in range(60 if IN_FULL else 6) for x in extreme_formulas(draw)]
    cases = [(x, 1.0 if x == FAR_APART else from_the_library(x), 0) for x in formulas]
    wrong, refused = outcomes(engine, cases)
    assert wrong == []
    assert len(refused) < len(formulas) / 4, refused


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        # By symmetry. A fixed rule gives 0.114.
        ("=PP_PROB_GREATER(PP_BETA(0.001,20.001),PP_BETA(0.001,20.001))", 0.5),
        ('=PP_PROB_GREATER(PP_GAMMA(0.001,5),PP_GAMMA(0.001,5),1,"ratio")', 0.5),
        ("=PP_MIXTURE_CDF(0.5,PP_BETA(1000000,1000000))", 0.5),
        ("=PP_PROB_ABOVE(50,PP_GAMMA(1,1))", 1.9287498479639178e-22),  # exp(-50)
        ("=PP_PROB_ABOVE(0.999,PP_BETA(1,10))", 1e-30),
        ("=PP_SD(PP_NORMAL(0,1E-20))", 1e-20),
        ("=PP_MEAN(PP_PRIOR(64,100,1E-20,PP_BETA(1E-12,1)))", 1.00000064e-12),
    ],
)
def test_where_plain_formulas_fail(engine, formula, expected):
    assert engine.evaluate(formula) == pytest.approx(expected, rel=1e-6, abs=0)


def test_a_quantile_in_a_gap_between_components_is_refused(engine):
    apart = "PP_ROBUST(PP_NORMAL(0,1),PP_NORMAL(100,1),0.5)"
    assert engine.evaluate(f"=PP_QUANTILE(0.5,{apart})") is ErrorValue.NUM
