"""Live copies, and workbooks with LAMBDAs that come back to be shared or checked."""

import re

import openpyxl
import pytest
from click.testing import CliRunner

from powerprior_cli.main import main
from powerprior_udfs import ErrorValue
from powerprior_workbooks.checking import check
from powerprior_workbooks.engine import lambda_trial
from powerprior_workbooks.lambdas.blank import blank_workbook
from powerprior_workbooks.sharing import CannotShare
from support.lambda_engines import ENGINES, IronCalc
from support.saved_books import ADDIN, SHEET, WORKBOOK, add_links, editing, replace, writing
from support.stored import RELEASED_WITH_LAMBDAS
from support.templates import example

POSTERIOR = "PP_POSTERIOR(A1,A2,A3,A4,A5)"


@pytest.fixture
def analysis(path):
    with writing(path, calculated=False) as (_, sheet):
        sheet.write_dynamic_array_formula("C1", f"=[1]!{POSTERIOR}")
        sheet.write_formula("B1", "=[1]!PP_MEAN(C1:F2)")
        sheet.write_formula("B2", "=100*B1")
        sheet.write_formula("B3", "=INDEX([1]!PP_HDI(C1:F2),2,1)")  # it has no LAMBDA
        sheet.write_formula("B4", "=[1]!PP_QUANTILE(0.5,[1]!PP_BETA(A1*1E7,A2*1E7))")  # refused
        sheet.write_formula("B5", '=IFERROR(B3,"none")')
    add_links(path, ADDIN)


def test_calls_stay_unless_they_have_no_lambda_or_it_refuses(analysis, shared):
    copy = shared(live=True)
    assert [each.place for each in copy.frozen] == ["Trial!B3", "Trial!B4"]
    assert [each.outcome.partition("; ")[2] for each in copy.frozen] == [
        "PP_HDI has no LAMBDA",
        "its LAMBDAs refuse these inputs",
    ]
    assert (copy["C1"], copy["B1"]) == (f"={POSTERIOR}", "=PP_MEAN(C1:F2)")
    assert copy.stored("B1") == pytest.approx(51 / 92)
    assert copy.stored("C2:F2") == [[1, 51, 41, 0.5]]
    assert copy.link_removed
    assert "PP_MEAN" in copy.book.defined_names
    assert "PP_POWER" not in copy.book.defined_names


@pytest.mark.parametrize("kind", ENGINES)
def test_the_copy_follows_the_readers_changes(analysis, shared, kind):
    engine = kind(shared(live=True).path)
    engine.recalculate()
    assert engine.cell(0, 2, 2) == pytest.approx(100 * 51 / 92)
    assert engine.cell(0, 3, 2) == pytest.approx(0.453, abs=1e-3)
    engine.put(0, 5, 1, 1.0)
    engine.recalculate()
    assert engine.cell(0, 2, 2) == pytest.approx(100 * 83 / 142)
    assert (engine.cell(0, 3, 2), engine.cell(0, 5, 2)) == (ErrorValue.NA, ErrorValue.NA)


def test_a_copy_with_nothing_frozen_gains_no_sheet(path):
    with writing(path, calculated=False) as (_, sheet):
        sheet.write_formula("B1", f"=PP_MEAN({POSTERIOR})")
    printed = CliRunner().invoke(main, ["share", str(path), "--live"]).output
    assert "1 formula stays live" in printed
    assert openpyxl.load_workbook(path.with_stem("book-shared")).sheetnames == ["Trial"]


def test_a_call_that_takes_one_cell_of_a_range_is_frozen(path, shared):
    with writing(path, calculated=False) as (_, sheet):
        sheet.write_formula("B2", "=PP_MEAN(PP_BETA(1,1))*A1:A5")
    assert shared(live=True)["B2"] == 20


@pytest.mark.parametrize("live", [False, True])
def test_a_table_that_a_script_wrote_in_one_cell_is_shared_whole(path, shared, live):
    with writing(path, calculated=False) as (_, sheet):
        sheet.write_formula("C1", f"={POSTERIOR}")
        sheet.write_formula("B1", "=D2+E2")
    copy = shared(live=live)
    assert (copy.stored("C2:F2"), copy.stored("B1")) == ([[1, 51, 41, 0.5]], 92)
    assert ('ref="C1:F2"' in copy.parts[SHEET]) == live


def test_a_power_stays_live(path, shared):
    with writing(path, calculated=False) as (_, sheet):
        sheet.write_formula("B1", '=PP_POWER(PP_RULE("greater",0.7,0.5),A5,1,PP_BETA(1,1))')
    engine = IronCalc(shared(live=True).path)
    engine.put(0, 5, 1, 0.3)
    engine.recalculate()
    assert engine.cell(0, 1, 2) == pytest.approx(0.3)  # one response gives a probability of 3/4


def test_many_formulas_reach_a_worker_that_is_slow_to_start(path, shared, monkeypatch):
    slow = path.with_name("slow.py")
    slow.write_text("import time\ntime.sleep(0.5)\n" + lambda_trial._WORKER.read_text())
    monkeypatch.setattr(lambda_trial, "_WORKER", slow)
    with writing(path, calculated=False) as (_, sheet):
        sheet.write_column("B1", [f"=PP_MEAN({POSTERIOR})"] * 1000)  # more than a pipe holds
    assert shared(live=True).frozen == []


def test_formulas_that_are_too_heavy_are_frozen(path, shared, monkeypatch):
    monkeypatch.setattr(lambda_trial, "MOST_BYTES", 200 << 20)
    power = '=PP_POWER(PP_RULE("greater",0.975),A5,500,PP_BETA(1,1),0.4,500,PP_BETA(1,1))'
    with writing(path, calculated=False) as (_, sheet):
        sheet.write_column("B1", [power, power, f"=PP_MEAN({POSTERIOR})"])
    copy = shared(live=True)
    assert [each.place for each in copy.frozen] == ["Trial!B1", "Trial!B2"]
    assert copy["B3"] == f"=PP_MEAN({POSTERIOR})"


@pytest.mark.parametrize("kind", ENGINES)
def test_a_live_template_follows_the_readers_changes(path, shared, kind):
    built = example("discount-grid", "addin")
    path.write_bytes(built.content)
    copy = shared(live=True)
    assert copy.frozen == []
    with editing(copy.path) as parts:
        # Each engine lacks something that the "was moved" guards need: ROW of a name, or of INDEX.
        for name in parts:
            parts[name] = re.sub(r"IFERROR\(AND\(ROWS?\([^<]*,FALSE\)", "TRUE", parts[name])
    engine, names = kind(copy.path), built.layout.names

    def cells(name):
        sheet = copy.book.sheetnames.index(names[name].sheet)
        return [(sheet, *place) for place in names[name].places()]

    engine.put(*cells("current_events")[0], 10.0)
    engine.recalculate()
    found = {x: [engine.cell(*at) for at in cells(x)] for x in ("grid_mean", "known_verdicts")}
    assert found["grid_mean"][:5] == pytest.approx([11 / 42, 27 / 67, 43 / 92, 59 / 117, 75 / 142])
    assert set(found["known_verdicts"]) == {"PASS"}
    assert "estimated at 46.7%" in engine.cell(*cells("answer")[0])


def test_a_name_of_the_users_is_not_replaced(path, shared):
    with writing(path, calculated=False) as (book, sheet):
        book.define_name("PP.MEAN", "=Trial!$A$1")
        sheet.write_formula("B1", f"=PP_MEAN({POSTERIOR})")
    with pytest.raises(CannotShare, match=r"PP\.MEAN"):
        shared(live=True)


@pytest.fixture
def returned(analysis, path, shared):
    """The live copy, in the place of the original."""
    shared(live=True).path.replace(path)
    return path


def test_a_live_copy_passes_the_check(returned):
    findings = check(returned)
    assert (findings.results_checked, findings.problems) == (2, [])
    assert "All 2 PP_ formulas" in CliRunner().invoke(main, ["check", str(returned)]).output


@pytest.mark.parametrize("old", RELEASED_WITH_LAMBDAS, ids=lambda path: path.stem)
def test_released_workbooks_with_lambdas_still_pass_the_check(old):
    findings = check(old)
    assert findings.problems == []
    assert findings.results_checked > 0 or old.stem == "blank"


def test_the_check_finds_a_stale_result(returned):
    replace(returned, SHEET, "<v>18</v>", "<v>19</v>")
    assert "Trial!D2 was saved as 51, but its formula now gives 52." in check(returned).problems


def test_the_check_finds_a_result_that_was_typed_over(returned):
    with editing(returned) as parts:
        parts[SHEET] = re.sub(r'<c r="B1".*?</c>', '<c r="B1"><v>0.96</v></c>', parts[SHEET])
    assert check(returned).problems == ["Trial!B1: its PP_ formula was overwritten or cleared."]


def test_the_check_finds_a_changed_definition(returned):
    replace(returned, WORKBOOK, "PP.MEAN(_xlpm.dist_)", "1.01*PP.MEAN(_xlpm.dist_)")
    [problem] = check(returned).problems
    assert problem.startswith("The name PP_MEAN was changed")


def test_sharing_it_again_renews_the_definitions(returned, shared):
    replace(returned, WORKBOOK, "PP.MEAN(_xlpm.dist_)", "1.01*PP.MEAN(_xlpm.dist_)")
    assert check(shared(live=True).path).problems == []


def test_sharing_it_without_live_freezes_it_and_removes_the_lambdas(returned, shared):
    copy = shared()
    assert copy["B1"] == pytest.approx(51 / 92)
    assert "LAMBDA" not in copy.parts[WORKBOOK]


def test_a_blank_workbook_that_comes_back(path, shared):
    path.write_bytes(blank_workbook())
    typed = '<c r="A1"><f>PP_MEAN(PP_BETA(1,3))</f><v>0.25</v></c>'
    refused = '<c r="B1" t="e"><f>PP_MEAN(PP_BETA("1",4))</f><v>#VALUE!</v></c>'
    replace(
        path, SHEET, "<sheetData/>", f'<sheetData><row r="1">{typed}{refused}</row></sheetData>'
    )
    assert check(path).problems == []
    assert shared()["Analysis!A1:B1"] == [[0.25, 0.2]]
    replace(path, SHEET, "<v>0.25</v>", "<v>0.3</v>")
    assert check(path).problems == ["Analysis!A1 was saved as 0.3, but its formula now gives 0.25."]
