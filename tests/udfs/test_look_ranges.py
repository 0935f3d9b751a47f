"""How looks, rules with two criteria and a missing control arm are read from cells."""

import pytest

import powerprior as pp
import powerprior_udfs as udfs
from powerprior_udfs import FUNCTIONS, CellError, ErrorValue, rule_tables
from powerprior_workbooks.engine import evaluate
from support.blanks import calls_with_a_blank

NUM, VALUE, NA = ErrorValue.NUM, ErrorValue.VALUE, ErrorValue.NA
GREATER, UNIFORM = udfs.PP_RULE("greater"), udfs.PP_BETA(1, 1)
ONE_ARM = udfs.PP_RULE("greater", 0.95, 0.3)
CLEAN = {
    "rule": GREATER,
    "true_t": 0.5,
    "looks_t": [10, 20, 30],
    "prior_t": UNIFORM,
    "true_c": 0.3,
    "looks_c": [5, 10, 15],
    "prior_c": UNIFORM,
    "success": [1, 0.99, 0.975],
    "futility": [0, 0.4],
}


def sequential(function=udfs.PP_SEQUENTIAL, **changes):
    return function(**CLEAN | changes)


@pytest.mark.parametrize(
    "changes",
    [
        {"looks_t": [[10, 20, 30]], "futility": [[0, 0.4]]},
        {"looks_t": [10, 20, 30, None, None], "success": ["100%", "0.99", 0.975, ""]},
        {"success": [1, 0.99, None], "futility": [None, 0.4, None]},
        {"futility": [None, 0.4, 0.9]},
        {"rule": udfs.PP_RULE("greater", 0.5)},
        {"looks_c": [0.05 * 100, 0.1 * 100, 0.15 * 100], "sigma": 3},
        {
            "looks_t": [None, 10, 20, None, 30],
            "looks_c": [None, 5, 10, None, 15],
            "success": [None, 1, 0.99, None, 0.975],
            "futility": [None, None, 0.4],
        },
    ],
)
def test_looks_as_they_are_typed(changes):
    assert sequential(**changes) == sequential()


@pytest.mark.parametrize(
    ("changes", "code", "words"),
    [
        ({"looks_t": [10, 10, 10]}, NUM, "10 at look 1 and 10 at look 2. Sizes are totals so far"),
        ({"looks_c": [10, 15, 5]}, NUM, "control size is 15 at look 2 and 5 at look 3"),
        ({"looks_t": [0, 20, 30]}, NUM, "treated size at look 1 is 0"),
        ({"looks_t": [10, 20, 30.5]}, NUM, "last size in looks_t is 30.5"),
        ({"looks_c": [-5, 10, 15]}, NUM, "control size at look 1 is -5"),
        ({"looks_t": [None, None]}, VALUE, "looks_t is blank"),
        ({"looks_t": [[10, 20], [30, 40]]}, VALUE, "one row or one column"),
        ({"looks_t": [10, None, 30]}, VALUE, "Cell 2 of looks_c is 10, but looks_t has no size"),
        ({"looks_c": [5, 10]}, VALUE, "looks_c ends before look 3 of 3"),
        ({"looks_c": [5, 10, 15, 20]}, VALUE, "Cell 4 of looks_c"),
        ({"looks_c": [5, None, 15]}, VALUE, "looks_c is blank for look 2"),
        ({"looks_c": None}, VALUE, "both looks_c and prior_c"),
        ({"true_c": None}, VALUE, "give true_c"),
        ({"rule": ONE_ARM, "looks_c": None, "prior_c": None}, VALUE, "true_c is given"),
        ({"success": 0.99}, VALUE, "success ends before look 2"),
        ({"success": [None, 0.99, 0.975]}, VALUE, "1 for no stop"),
        ({"success": [99, 99, 0.975]}, NUM, "success at look 1 is 99"),
        ({"success": [1, 1, 1]}, NUM, "success at the last look is 1"),
        ({"futility": 0.4}, VALUE, "futility ends before look 2"),
        ({"futility": [0, 0.995]}, NUM, "futility must be the lower"),
        ({"futility": [-0.1, 0]}, NUM, "futility at look 1 is -0.1"),
        ({"true_t": 50}, NUM, "true_t is 50"),
        ({"looks_c": [0, 10, 15], "prior_c": udfs.PP_EB_PRIOR(9, 30)}, NA, "no controls"),
    ],
)
def test_bad_looks_are_an_error_that_names_the_cause(changes, code, words):
    with pytest.raises(CellError, match=words) as raised:
        sequential(**changes)
    assert raised.value.code is code


def test_the_overall_row_and_ranges_of_true_values():
    header, *looks, overall = sequential()
    assert header == ["look", "n_treated", "n_control", "success", "futility"]
    assert [row[:3] for row in looks] == [[1, 10, 5], [2, 20, 10], [3, 30, 15]]
    assert (looks[0][3:], looks[2][4], overall[0]) == ([0, 0], 0, "overall")
    grid = {"true_t": [[0.5, None, 1.2]], "true_c": [0.3, None]}
    for function, wanted in [
        (udfs.PP_SEQUENTIAL_POWER, sum(row[3] for row in looks)),
        (udfs.PP_EXPECTED_SIZE, 45 - 15 * sum(looks[1][3:])),
    ]:
        assert sequential(function, **grid) == [[pytest.approx(wanted), None, NA], [None] * 3]
    assert overall[1] + overall[2] == pytest.approx(wanted)


@pytest.mark.parametrize(
    "function",
    [
        each
        for each in FUNCTIONS.values()
        if each.arguments[:1] and each.arguments[0].name == "rule" and each.name != "PP_BOTH"
    ],
    ids=lambda each: each.name,
)
def test_every_function_heeds_a_second_criterion(function):
    call = next(calls_with_a_blank(function))
    rule = function.example.formula.split(f"{function.name}(")[1].split(")")[0] + ")"
    margin = evaluate(rule)[1][2]
    margin = 0 if margin == "no effect" else margin

    def result(other):
        try:
            return evaluate(call.formula(f"PP_BOTH({rule},{other})"))
        except CellError as error:
            return error.code

    alone = evaluate(call.formula(rule))
    assert result(f'PP_RULE("greater",0.001,{margin - 0.02})') == alone
    assert result(f'PP_RULE("greater",0.99,{margin + 0.02})') not in (alone, VALUE, NUM)


def test_a_rule_s_table_has_a_row_for_each_criterion():
    relevant = udfs.PP_RULE("greater", 0.5, 1.2, "ratio")
    assert udfs.PP_BOTH(udfs.PP_BOTH(GREATER, relevant), ONE_ARM) == [
        GREATER[0],
        [*GREATER[1][:3], "difference, and"],
        [*relevant[1][:3], "ratio, and"],
        ONE_ARM[1],
    ]


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("PP_BOTH", (GREATER, udfs.PP_RULE("less")), "one direction"),
        ("PP_BOTH", (GREATER + GREATER[1:] * 4, GREATER), "6 criteria"),
        ("PP_POWER", (udfs.PP_BOTH(ONE_ARM, GREATER), 0.4, 20, UNIFORM), "needs a margin"),
        ("PP_INTERIM_CHANCE", (ONE_ARM, 9, 30, 20, UNIFORM), "final_n_t is only 20"),
        ("PP_INTERIM_CHANCE", (ONE_ARM, 20, 9, 30, UNIFORM), "Enter the events first"),
        ("PP_INTERIM_CHANCE", (ONE_ARM, 0, 0, 30, udfs.PP_EB_PRIOR(9, 30)), "n_t is 0"),
        (
            "PP_INTERIM_CHANCE",
            (ONE_ARM, 1, 0.4, 30, udfs.PP_NORMAL(0, 9), *[None] * 4, 2),
            "so far",
        ),
        ("PP_INTERIM_CHANCE", (ONE_ARM, 5, 9, 30, UNIFORM, None, 9, 30, UNIFORM), "y_c is blank"),
        ("PP_MAX_DISCOUNT", (ONE_ARM, 0.1, [0.1, 0.2], 30, UNIFORM, None, 9, 30), "n_c is blank"),
        ("PP_MAX_DISCOUNT", (GREATER, 0.1, None, 30, UNIFORM, 20, 9, 30), "give true_c"),
        (
            "PP_MAX_DISCOUNT",
            (ONE_ARM, 0.1, None, 30, UNIFORM, None, 9, 30, udfs.PP_BETA(2, 2)),
            "leave initial out",
        ),
        (
            "PP_MAX_DISCOUNT",
            (ONE_ARM, 0.1, None, 30, udfs.PP_PRIOR(9, 30, 1), None, 9, 30),
            "borrowed already",
        ),
        ("PP_THRESHOLD", (GREATER, 0.1, 0.3, 30, UNIFORM, None, UNIFORM), "both n_c and prior_c"),
        ("PP_BOUNDARY", (GREATER, 30, UNIFORM, 20, UNIFORM, None, 21), "y_c is 21 events"),
        ("PP_BOUNDARY", (GREATER, 30, udfs.PP_GAMMA(1, 1), 20, udfs.PP_GAMMA(1, 1e-3)), "Give y_c"),
        ("PP_SAM_PRIOR", (udfs.PP_BETA(3, 7), UNIFORM, 15), "for 15 points, 0.15"),
        ("PP_SAM_PRIOR", (udfs.PP_BETA(3, 7), udfs.PP_GAMMA(1, 1), 0.1), "same kind of endpoint"),
        ("PP_TEST_THEN_POOL", (9, 30, 10), "significance is 10"),
        ("PP_DISCOUNT_FUNCTION", (9, 30, None, 3), "both shape and scale"),
        ("PP_PREDICTIVE", ([3, 41], 40, UNIFORM), "y is 41 events"),
        ("PP_SAMPLE_SIZE", (ONE_ARM, 0.8, 0.4, UNIFORM, *[None] * 7, 20), "up to 20"),
    ],
)
def test_other_bad_input_names_its_cause(name, arguments, words):
    assert words in udfs.PP_CHECK(name, *arguments)


def test_a_self_adapting_mixture_keeps_a_fitted_table_whole():
    informative = pp.map_prior([(14, 50), (22, 70), (9, 45)], 0.5)
    rule = pp.sam_prior(informative, pp.UNIFORM, 0.15)
    assert informative.guards is not None
    read = rule_tables.prior(rule_tables.write_adaptive_prior(rule), "prior")
    assert read.vague == pp.UNIFORM
    for heading, column in informative.table.items():
        assert read.informative.table[heading] == pytest.approx(column, rel=1e-14, abs=0)
