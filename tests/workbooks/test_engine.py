import io
import math

import pytest
import xlsxwriter

from powerprior_udfs import FUNCTIONS
from powerprior_udfs.cells import CellError, ErrorValue
from powerprior_workbooks.engine import CalculatedBook, evaluate
from powerprior_workbooks.engine.whole_book import spilling
from powerprior_workbooks.formula.addresses import Area


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("=PP_MEAN(PP_POSTERIOR(18,40,64,100,0.5))", 51 / 92),
        (" pp_mean( pp_beta(1, 3) ) ", 0.25),
        ("=PP_MEAN(PP_POSTERIOR(18,40,{60;4},{90;10},50%,))", 51 / 92),
        ("=INDEX(PP_GRID(18,40,64,100,0.5, ,0.55),2,4)", 51 / 92),
        ("=SUM(1,,2)", 3),
        ('=LEN("a,,b")', 4),
        ("=SUMPRODUCT({1;10},BETA.DIST(0.5,{1;3},1,TRUE))", 0.5 + 10 / 8),
        ("=BETA.DIST(0.5,1E6,1E6,TRUE)", 0.5),
        ("=BETA.DIST(0.5,3,1,FALSE)", 0.75),
        ("=BETA.INV(1/8,3,1)", 0.5),
        ("=SUMPRODUCT(BINOM.DIST({0;1;3},3,0.5,{FALSE;TRUE;TRUE}))", 1 / 8 + 1 / 2 + 1),
        ("=NORM.DIST(1,1,2,FALSE)", 1 / math.sqrt(8 * math.pi)),
        ("=NORM.S.DIST(NORM.INV(0.3,0,1),TRUE)", 0.3),
        ("=SUMPRODUCT(EXP(GAMMALN({4;5})))", 30),
        ('=SUMPRODUCT(--ISNUMBER({1;"a";2}))', 2),
    ],
)
def test_values(formula, expected):
    assert evaluate(formula) == pytest.approx(expected, rel=1e-12)


def test_a_table_comes_back_whole():
    assert evaluate("=PP_BETA(2,3)") == [["weight", "alpha", "beta"], [1, 2, 3]]
    assert evaluate("=LN({1,0})") == [[0, ErrorValue.NUM]]


@pytest.mark.parametrize(
    ("formula", "code", "reason"),
    [
        ("=1+PP_MEAN(PP_POSTERIOR(50,40,64,100,0.5))", ErrorValue.NUM, "50"),
        ("=IFERROR(PP_BETA(-7,1),PP_BETA(1,-9))", ErrorValue.NUM, "-9"),
        ("=PP_MEEN(PP_BETA(1,1))", ErrorValue.NAME, "Did you mean PP_MEAN"),
        ("=PP_MEAN(A1:C2)", ErrorValue.NAME, "no sheet here for A1:C2"),
        ("=PP_BETA(1;2)", ErrorValue.NAME, "commas"),
        ("=1),(2", ErrorValue.NAME, "brackets"),
        ('=TEXT(PP_QUANTILE({0.1,0.9},PP_BETA(3,4)),"0%")', ErrorValue.VALUE, "TEXT takes one"),
        ("=SUM(POISSON.DIST({1,2},2,FALSE))", ErrorValue.VALUE, "POISSON.DIST takes one"),
        ("=IFERROR(MEEN(1),0)", ErrorValue.NAME, "no function called MEEN"),
        ("=1/0", ErrorValue.DIV0, "outside any PP_ function"),
        ("=BETA.DIST(0.5)", ErrorValue.VALUE, "too few"),
        pytest.param("=" + "1+" * 5000 + "1", ErrorValue.VALUE, "8,192", id="too long"),
    ],
)
def test_an_error_comes_with_its_reason(formula, code, reason):
    with pytest.raises(CellError, match=reason) as caught:
        evaluate(formula)
    assert caught.value.code is code


def test_an_interruption_is_not_turned_into_a_cells_error(monkeypatch):
    def interrupted():
        raise KeyboardInterrupt

    monkeypatch.setitem(FUNCTIONS, "PP_VERSION", interrupted)
    with pytest.raises(KeyboardInterrupt):
        evaluate("=IFERROR(PP_VERSION(),1)")


def test_a_table_that_reads_another_spills_after_it_and_never_past_its_cells():
    tables = {"A1:A3": "C1:C2*10", "C1:C3": "{1;2}", "E1:E2": "{1;2;3}"}
    with xlsxwriter.Workbook(file := io.BytesIO()) as workbook:
        sheet = workbook.add_worksheet("S")
        for address, formula in tables.items():
            corner = address.partition(":")[0]
            sheet.write_array_formula(corner, spilling(formula, Area.parse("S", address)))
        sheet.write_formula("G1", "SUM(A1:A3)")
    book = CalculatedBook(file.getvalue())
    found = [book.value(Area.parse("S", cell)) for cell in ("A2", "A3", "G1", "E1", "E3")]
    assert found == [20, None, 30, ErrorValue.SPILL, None]
