"""The LAMBDAs read cells as the add-in does, and refuse what they were not written for."""

import pytest

from powerprior_udfs import FUNCTIONS, CellError, ErrorValue
from powerprior_workbooks.engine import evaluate
from powerprior_workbooks.lambdas import OFFERED

BETA = "PP_BETA(2,3)"


def constant(rows):
    def cell(value):
        return f'"{value}"' if isinstance(value, str) else f"{value:.15G}"

    return "{" + ";".join(",".join(map(cell, row)) for row in rows) + "}"


@pytest.mark.parametrize(
    "formula",
    [
        *(
            "PP_BETA(-1,1)",
            "PP_BETA({1,2},1)",
            "PP_BETA(TRUE,1)",
            'PP_BETA("",1)',
            "PP_BETA(NA(),1)",
        ),
        *("PP_NORMAL(0,0)", "PP_GAMMA(1,0)", "PP_MEAN(0.5)", "PP_MEAN({1,2,3;1,2,3})"),
        *("PP_PRIOR(64,100,-0.1)", "PP_PRIOR(101,100,1)", "PP_PRIOR(64,100.5,1)"),
        *("PP_PRIOR({1,2;3,4},{5,6;7,8},1)", "PP_PRIOR({1,2},10,1)", "PP_PRIOR(1,10,{0.5,1})"),
        *('PP_PRIOR({1,""},{10,10},1)', 'PP_PRIOR({1,2},{10,10},{1,""})'),
        *("PP_PRIOR(1,0,1,PP_GAMMA(1,1))", "PP_PRIOR(1,0,1,PP_NORMAL(0,1))"),
        f"PP_PRIOR(1,10,1,PP_ROBUST({BETA},{BETA},0.5))",
        *(f"PP_ROBUST({BETA},{BETA},80)", f"PP_ROBUST({BETA},PP_GAMMA(1,1),0.8)"),
        *(f"PP_UPDATE({BETA},5,4)", f"PP_UPDATE({BETA},1/0,4)", f"PP_MIXTURE_CDF(55,{BETA})"),
        *(
            "PP_QUANTILE(0,PP_NORMAL(0,1))",
            "PP_QUANTILE(1,PP_GAMMA(1,1))",
            f"PP_SUMMARY({BETA},95)",
        ),
        *(f"PP_PROB_BETWEEN(0.6,0.4,{BETA})", "PP_MIXTURE_PDF(0,PP_BETA(0.5,1))"),
        *(f'PP_VARIANCE({BETA},"all")', f"PP_DISCOUNT_MEAN({BETA})", "PP_GRID(1,2,3,4,{0,2})"),
        'PP_MEAN({"weight","alpha","beta","alpha";1,2,3,4})',
        'PP_MEAN({"weight","alpha","beta";1.5,2,3;-0.5,1,1})',
        'PP_MEAN({"weight","alpha","beta";0.999612345678912,2,3})',
        'PP_MEAN({"weight","alpha","beta","";1,2,3,4})',
        'PP_RANDOM_PRIOR(1,1,,PP_NORMAL(0,1),"joint")',
        "PP_RANDOM_PRIOR(1,10,PP_GAMMA(1,1))",
        *(f"PP_PROB_GREATER({BETA},{BETA},10)", f'PP_PROB_LESS({BETA},{BETA},0,"ratio")'),
        'PP_PROB_GREATER(PP_NORMAL(0,1),PP_NORMAL(0,1),1,"ratio")',
        *('PP_RULE("more")', 'PP_RULE("less",97.5)', "PP_ESS(PP_NORMAL(0,1))"),
        'PP_TIPPING_DISCOUNT(PP_RULE("greater"),18,40,64,100)',
        'PP_TIPPING_DISCOUNT(PP_RULE("greater",0.9,0.99),18,40,64,100)',
        f'PP_POWER(PP_RULE("greater"),0.5,10,{BETA},0.5,10)',
        f'PP_POWER(PP_RULE("greater",0.9,0.2),0.5,10.5,{BETA})',
        f'PP_POWER(PP_RULE("greater",0.9,0.2),1.5,10,{BETA})',
    ],
)
def test_bad_input_gives_the_addins_error(engine, formula):
    with pytest.raises(CellError) as refusal:
        evaluate(formula)
    assert engine.evaluate(f"={formula}") is refusal.value.code


def test_a_row_beside_a_column_pairs_off(engine):
    table = engine.evaluate("=PP_PRIOR({10,20},{40;50},{1,0.5})")
    assert table == [["weight", "alpha", "beta"], [1, 21, 46]]


def test_rounded_weights_are_rescaled(engine):
    table = '{"weight","alpha","beta";0.333,1,1;0.333,1,3;0.333,3,1}'
    assert engine.evaluate(f"=PP_MEAN({table})") == pytest.approx(0.5)


def test_ranges_with_blank_cells(engine):
    rows = [(10, 40, " Beta", "Weight", None, "ALPHA"), (None,) * 6, (20, 50, 3, 1, None, 1)]
    for row, cells in enumerate(rows, start=1):
        for column, value in enumerate(cells, start=1):
            engine.put(0, row, column, value)
    assert engine.evaluate("=PP_MEAN(C1:F5)") == 0.25
    assert engine.evaluate("=PP_PRIOR(A1:A4,B1:B4,0.5,H1:J2)")[1] == [1, 16, 31, 0.5]
    assert engine.evaluate("=PP_PRIOR(10,40,A2)") is ErrorValue.VALUE
    assert engine.evaluate("=PP_MIXTURE_CDF(A1:A3,PP_NORMAL(10,0.1))") == [[0.5], [""], [1]]


@pytest.mark.parametrize(
    ("table", "use"),
    [
        ("PP_MAP_PRIOR({23;12;19},{107;44;51},1)", "PP_MEAN(TAKE({},999))"),
        ("PP_EB_PRIOR(64,100)", "PP_UPDATE({},18,40)"),
        (f"PP_SAM_PRIOR({BETA},PP_BETA(1,1),0.1)", "PP_UPDATE({},18,40)"),
        ("PP_TEST_THEN_POOL(36,120,0.1)", 'PP_POWER(PP_RULE("less",0.9,0.3),0.2,20,{})'),
        (
            'PP_BOTH(PP_RULE("greater",0.9,0.2),PP_RULE("greater",0.5,0.3))',
            f"PP_POWER({{}},0.3,20,{BETA})",
        ),
    ],
)
def test_a_table_from_a_function_that_is_not_offered_is_refused(engine, table, use):
    assert engine.evaluate("=" + use.format(constant(evaluate(table)))) is ErrorValue.VALUE


@pytest.mark.parametrize("name", [name for name in FUNCTIONS if name not in OFFERED])
def test_a_function_that_is_not_offered_gives_an_error(engine, name):
    assert isinstance(engine.evaluate(FUNCTIONS[name].example.formula), ErrorValue)
