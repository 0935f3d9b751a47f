"""Every function, sent seeded mixtures of good, extreme and senseless cells.

The outcome must be a finite answer or a spreadsheet error with a reason. Warnings are errors here.
"""

import datetime
import math
import random

import pytest

import powerprior_udfs as udfs
from powerprior_addin.excel.values import from_excel
from powerprior_udfs import FUNCTIONS, CellError, ErrorValue
from powerprior_workbooks.engine import evaluate
from powerprior_workbooks.engine.calculator import NO_SHEET, Calculator
from powerprior_workbooks.formula.addresses import Area
from powerprior_workbooks.formula.tokens import tokens
from support.blanks import calls_with_a_blank

EDGES = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    5e-324,
    1e-300,
    1e-30,
    1e-12,
    1e-6,
    1 - 1e-16,
    1e9,
    1e12,
    1e30,
    -1e30,
]
SENSELESS = [
    *(None, "", " ", True, False, "text", "1e999", "5%", "=1+1", "x" * 32_767, 1.7e308, 10**400),
    *(math.nan, math.inf, datetime.datetime(2027, 1, 2), datetime.time(7, 10), ErrorValue.DIV0),
    *([[None], [None]], [["weight"], [1.0]], [[1.0, 2.0], [3.0, "x"]], [[0.5, None, 0.25]], []),
]
PROBABILITIES = {
    "PP_MIXTURE_CDF",
    "PP_PROB_ABOVE",
    "PP_PROB_BETWEEN",
    "PP_PROB_GREATER",
    "PP_PROB_LESS",
    "PP_DISCOUNT_CDF",
    "PP_DISCOUNT_MEAN",
    "PP_DISCOUNT_QUANTILE",
    "PP_EB_DISCOUNT",
    "PP_HISTORY_WEIGHT",
    "PP_TIPPING_WEIGHT",
    "PP_CONFLICT",
    "PP_MATCHING_DISCOUNT",
    "PP_CDF_GAP",
    "PP_SEPARATE_DISCOUNTS",
    "PP_POWER",
    "PP_ASSURANCE",
    "PP_MAX_DISCOUNT",
    "PP_THRESHOLD",
    "PP_PREDICTIVE_CDF",
    "PP_SEQUENTIAL_POWER",
    "PP_INTERIM_CHANCE",
}
ADAPTIVE = [udfs.PP_EB_PRIOR, udfs.PP_SAM_PRIOR, udfs.PP_TEST_THEN_POOL, udfs.PP_DISCOUNT_FUNCTION]
FITTED = [udfs.PP_MAP_PRIOR, udfs.PP_SEPARATE_PRIOR]
SEARCHES = {"PP_SAMPLE_SIZE", "PP_MAX_DISCOUNT"}


class Sheet:
    """Draws arguments that mostly make sense together, so that calls get past the first check."""

    def __init__(self, seed):
        self.draw = random.Random(seed)
        self.headings = self.draw.choice([("alpha", "beta"), ("mean", "sd"), ("shape", "rate")])
        self.studies = self.draw.choice([1, 1, 2, 3])

    def number(self, *usual):
        return self.draw.choice(EDGES if self.draw.random() < 0.12 else usual)

    def table(self, rows):
        weights = self.draw.choice([[0.5, 0.5], [1.0, 0.0], [1e-300, 1.0]]) if rows > 1 else [1.0]
        body = [[w, self.number(0.001, 1.0, 6.5), self.number(0.5, 1.0, 14.0)] for w in weights]
        return [["weight", *self.headings], *body]

    def call(self, function):
        return function.in_cell(*(self.argument(each.name) for each in function.arguments))

    def argument(self, name):
        choose = self.draw.choice
        if self.draw.random() < 0.03:
            return choose(SENSELESS)
        match name.removesuffix("_or_se"):
            case "initial":
                return self.table(1)
            case "prior" | "prior_t" | "prior_c" if self.draw.random() < 0.2:
                return self.call(choose(ADAPTIVE))
            case "dist" | "prior" | "prior_c" | "informative" if self.draw.random() < 0.1:
                return self.call(choose(FITTED))
            case (
                "dist" | "prior" | "prior_t" | "prior_c" | "treated" | "control" | "informative"
                | "vague" | "posterior" | "reference" | "design_t" | "design_c" | "other"
            ):  # fmt: skip
                return self.table(choose([1, 2]))
            case "discount_prior":
                beta = [["weight", "alpha", "beta"], [1.0, self.number(0.1, 2.0), self.number(1.0)]]
                return choose([beta, [["discount", "weight"], [self.number(0.0), 0.5], [1.0, 0.5]]])
            case "rule":
                rule = self.call(udfs.PP_RULE)
                if self.draw.random() < 0.2:
                    return udfs.PP_BOTH.in_cell(rule, self.call(udfs.PP_RULE))
                return rule
            case "looks_t" | "looks_c":
                return [self.number(6.0, 12.0), self.number(14.0), self.number(25.0)]
            case "success":
                return choose([None, [self.number(1.0, 0.99), self.number(0.9), self.number(0.8)]])
            case "futility":
                return choose([None, [self.number(None, 0.2), self.number(0.5)]])
            case "final_n_t" | "final_n_c":
                return self.number(25.0, 40.0)
            case "endpoint":
                return {"alpha": None, "mean": "normal", "shape": "Rate"}[self.headings[0]]
            case "mean_prior":
                return [["weight", "mean", "sd"], [1.0, self.number(-1.0), self.number(2.0)]]
            case "rows":
                return self.number(1.0, 2.0)
            case "direction":
                return choose(["greater", "less"])
            case "contrast":
                return choose([None, None, "ratio", "odds ratio"])
            case "convention":
                return choose([None, "normalised", "joint", "joint_kernel"])
            case "part":
                return choose([None, "within", "between"])
            case "method":
                return choose([None, "elir"])
            case "name":
                return choose(["PP_BETA", "PP_CHECK", "PP_NOTHING"])
            case "y_hist" | "n_hist":
                return [self.argument(name[0]) for _ in range(self.studies)]
            case "values":
                return [self.number(0.05, 0.3), self.number(0.5, 0.9)]
            case "p":
                return [self.number(0.05, 0.3), self.number(0.9)]
            case "y" | "y_t" | "y_c":
                return self.number(0.0, 3.0, 12.0)
            case "n" | "n_t" | "n_c":
                return self.number(12.0, 25.0)
            case "threshold" | "level" | "power":
                return self.number(0.6, 0.8)
        return self.number(0.05, 0.3, 0.5, 0.9)


def check(function, arguments):
    try:
        result = function(*arguments)
    except CellError as error:
        reason = error.reason
        assert 20 < len(reason) <= 255, reason
        return
    for row in result if isinstance(result, list) else [[result]]:
        for cell in row:
            if cell not in (None, ErrorValue.NA) and not isinstance(cell, str):
                assert type(cell) is float
                assert math.isfinite(cell)
                assert function.name not in PROBABILITIES or 0 <= cell <= 1


@pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)
def test_a_finite_answer_or_an_error_with_a_reason(function):
    for seed in range(12 if function.name in SEARCHES else 150):
        sheet = Sheet(f"{function.name} {seed}")
        check(function, [sheet.argument(each.name) for each in function.arguments])


@pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)
def test_a_blank_cell_in_the_engine_is_refused_or_takes_the_default(function):
    blank = Area.at("Inputs", 1, 26)
    for call in calls_with_a_blank(function):
        pieces = [blank if each.text == "Z1" else each for each in tokens(call.formula("Z1"))]
        found = Calculator(["Inputs"]).calculate(pieces, Area.at(NO_SHEET, 1, 1)).value
        assert found == call.expected, call


@pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)
def test_a_blank_cell_from_excel_is_refused_or_takes_the_default(function):
    def as_com(value):
        return tuple(map(as_com, value)) if isinstance(value, list) else value

    for call in calls_with_a_blank(function):
        given = [as_com(evaluate(each)) if each else None for each in call.arguments]
        assert function.in_cell(*map(from_excel, given)) in (call.expected, [[call.expected]]), call
