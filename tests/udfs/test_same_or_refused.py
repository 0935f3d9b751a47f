"""A sound call, with one argument as a sheet might really hold it.

Another way to type the same thing must give the same result. A slip must be refused.
"""

import datetime
from functools import cache

import pytest

import powerprior_udfs as udfs
from powerprior_udfs import FUNCTIONS, CellError, ErrorValue
from powerprior_workbooks.engine import evaluate
from support.blanks import typed_arguments

UNIFORM = udfs.PP_BETA(1, 1)
# PP_CHECK describes any slip instead of refusing it.
CALLED = [each for each in FUNCTIONS.values() if each.arguments and each.name != "PP_CHECK"]
every_function = pytest.mark.parametrize("function", CALLED, ids=lambda each: each.name)


@cache
def example(name):
    """The arguments of a function's example, as values."""
    return [evaluate(each) if each else None for each in typed_arguments(FUNCTIONS[name])]


def variants(function, change):
    """The example's arguments, with each of the changes to each of them in turn."""
    given = example(function.name)
    for place, value in enumerate(given):
        for changed in change(value) if value is not None else ():
            yield [*given[:place], changed, *given[place + 1 :]]


def each_cell(change, value):
    return [each_cell(change, x) for x in value] if isinstance(value, list) else change(value)


def is_table(value):
    return isinstance(value, list) and isinstance(value[0][0], str)


def retyped(value):
    yield each_cell(lambda x: f" {x!r}\N{NO-BREAK SPACE}" if isinstance(x, float) else x, value)
    yield each_cell(lambda x: x.upper() if isinstance(x, str) else x or -0.0, value)
    if is_table(value):
        yield [row[::-1] for row in value]
        yield [[None, *row, ""] for row in (value[0], [None] * len(value[0]), *value[1:])]
    elif isinstance(value, list):
        yield [list(column) for column in zip(*value, strict=True)]


def slips(value):
    rows = value if isinstance(value, list) else [[value]]
    for cell in (True, "n/a", "1,5", datetime.date(2027, 7, 10), ErrorValue.REF):
        yield [*rows[:-1], [*rows[-1][:-1], cell]]
    if is_table(value):
        yield from (value[1:], value[:-1], [row[1:] for row in value], [row[:2] for row in value])
    else:
        yield [["heading"] * len(rows[0]), *rows]


def cells(result):
    return [cell for row in result for cell in row] if isinstance(result, list) else [result]


@every_function
def test_another_way_to_type_an_argument_gives_the_same_result(function):
    expected = cells(function(*example(function.name)))
    for arguments in variants(function, retyped):
        assert cells(function(*arguments)) == expected, arguments


@every_function
def test_a_slip_in_an_argument_is_refused_unless_it_is_harmless(function):
    expected = pytest.approx(cells(function(*example(function.name))), rel=1e-9)
    for arguments in variants(function, slips):
        found = function.in_cell(*arguments)
        assert isinstance(found, ErrorValue) or cells(found) == expected, arguments


@pytest.mark.parametrize(
    "formula",
    [
        "PP_MAP_PRIOR({23;12},{107;44},0.5)",
        'PP_MAP_PRIOR({23;12},{107;44},1.5,"rate",PP_NORMAL(0,2))',
        'PP_MAP_PRIOR({1;2},{0.2;0.3},0.5,"normal",PP_NORMAL(0,10))',
        "PP_SEPARATE_PRIOR({23;12},{107;44})",
        "PP_UPDATE(PP_ROBUST(PP_BETA(300,700),PP_BETA(1,1),0.9999),30,100)",
        "PP_SIMPLIFY(PP_MAP_PRIOR({23;12;19},{107;44;51},0.25),8)",
    ],
)
def test_a_table_that_is_short_of_its_lightest_row_is_refused(formula):
    table = evaluate(formula)
    assert table[-1][0] < 1e-3  # within what rounded weights are allowed
    with pytest.raises(CellError, match="holds the whole table"):
        udfs.PP_MEAN(table[:-1])


def test_a_rule_that_is_short_of_a_criterion_is_refused():
    first, second = udfs.PP_RULE("greater", 0.95, 0.2), udfs.PP_RULE("greater", 0.5, 0.35)
    design = 0.35, 60, UNIFORM
    both = udfs.PP_BOTH(first, second)
    assert udfs.PP_POWER([*first, second[1]], *design) == udfs.PP_POWER(both, *design)
    with pytest.raises(CellError, match="a criterion is missing"):
        udfs.PP_POWER(both[:-1], *design)


def test_quantiles_are_read_beside_their_probabilities():
    clean = udfs.PP_FROM_QUANTILES([0.1, 0.5], [0.3, 0.5])
    assert udfs.PP_FROM_QUANTILES([0.1, None, 0.5], [0.3, None, 0.5, None]) == clean
    with pytest.raises(CellError, match="Cell 1 is blank in only one"):
        udfs.PP_FROM_QUANTILES([0.1, 0.5, None], [None, 0.3, 0.5])


@pytest.mark.parametrize(
    ("informative", "vague"),
    [
        (udfs.PP_BETA(37, 85), UNIFORM),
        (udfs.PP_NORMAL(-49, 20), udfs.PP_NORMAL(-49, 88)),
        (udfs.PP_GAMMA(40, 100), udfs.PP_GAMMA(1, 2.5)),
    ],
)
def test_a_self_adapting_mixture_refuses_its_tables_the_wrong_way_round(informative, vague):
    assert udfs.PP_SAM_PRIOR(informative, vague, 0.15)[1][2] == "informative"
    with pytest.raises(CellError, match="history first"):
        udfs.PP_SAM_PRIOR(vague, informative, 0.15)


@pytest.mark.parametrize(
    ("informative", "vague"),
    [(udfs.PP_BETA(0.1, 200), UNIFORM), (udfs.PP_GAMMA(40, 100), udfs.PP_GAMMA(0.001, 0.001))],
)
def test_a_vague_table_may_be_the_narrower_on_one_scale(informative, vague):
    assert udfs.PP_SAM_PRIOR(informative, vague, 0.15)[2][2] == "vague"
