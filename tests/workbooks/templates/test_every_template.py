"""What must hold for every template. A new one is picked up without a change here."""

import io
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import pytest

from powerprior_cli import printing
from powerprior_udfs import FUNCTIONS
from powerprior_udfs.cells import ErrorValue
from powerprior_workbooks.checking import check
from powerprior_workbooks.formula import EDITIONS
from powerprior_workbooks.formula.addresses import Area
from powerprior_workbooks.layout.checks import FORMAT_VERSION
from powerprior_workbooks.layout.sheets import CellFormula
from powerprior_workbooks.templates import TEMPLATES
from support import excel_rules
from support.templates import differences, example, live

READY_MADE = Path(__file__).parents[3] / "workbooks"
NUMBER = r"(-?\d[\d.]*(?:[eE][+-]?\d+)?)"
STALE = "Stale: run `python -m powerprior_cli.ready_made workbooks`."

INTEGRATED = {
    "history": "tau_median tau_lower tau_upper forest_estimates forest_lowers forest_uppers "
    + " ".join(
        f"{table}_{column}"
        for table in ("map", "scale", "left_out")
        for column in ("medians", "lowers", "uppers", "sizes", "discounts")
    ),
    "two-arm": "chance lowers uppers chances prior_chances conflicts tipping_discounts",
    "random-discount": "mean_discounts posterior_means posterior_sds lowers uppers probs_in_range "
    "within_variances between_variances between_shares statuses posterior_weights",
}

pytestmark = pytest.mark.parametrize("name", TEMPLATES)
both_editions = pytest.mark.parametrize("edition", EDITIONS)


def parts(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {part: archive.read(part).decode() for part in archive.namelist()}


def stored(name, edition):
    """The value stored for each cell of the layout, by sheet, row and column."""
    built = example(name, edition)
    workbook = openpyxl.load_workbook(io.BytesIO(built.content), data_only=True)
    values = {
        (sheet.name, row, column): workbook[sheet.name].cell(row, column).value
        for sheet in built.layout.sheets
        for row, column in sheet.contents
    }
    return {place: None if value == "" else value for place, value in values.items()}


def formulas(name, edition):
    return example(name, edition).layout.formulas()


def unlike(first, second, tolerance):
    """The places where two sets of cells differ."""

    def same(one, other):
        if isinstance(one, float | int) and isinstance(other, float | int):
            return one == pytest.approx(other, rel=tolerance, abs=tolerance)
        return str(one) == str(other)

    return {at: (first[at], second[at]) for at in first if not same(first[at], second[at])}


@both_editions
def test_the_ready_made_file_is_current(name, edition):
    committed = parts((READY_MADE / TEMPLATES[name].file_name(edition)).read_bytes())
    fresh = parts(example(name, edition).content)
    assert list(committed) == list(fresh), STALE
    # The last digits of a saved value depend on the processor.
    varying = rf"(?<=v>){NUMBER}(?=<)"
    if (name, edition) == ("history", "portable"):  # so do PP_SIMPLIFY's, which are in formulas
        varying = rf"(?:(?<=v>)|(?<=current,)){NUMBER}(?=[<,])"
        committed, fresh = (
            {part: re.sub(r"(?:[fn][0-9a-f]{6})+</t>", "", xml) for part, xml in each.items()}
            for each in (committed, fresh)
        )
    for part in fresh:
        was, now = re.split(varying, committed[part]), re.split(varying, fresh[part])
        same = was[::2] == now[::2] and list(map(float, was[1::2])) == pytest.approx(
            list(map(float, now[1::2])), rel=1e-7, abs=1e-9
        )
        assert same, f"{part} differs. {STALE}"


def test_the_command_gives_the_same_bytes_every_time(name, tmp_path):
    path = tmp_path / "book.xlsx"
    command = [sys.executable, "-m", "powerprior_cli", "new", name, "-o", path]
    printed = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout
    assert path.read_bytes() == example(name).content
    assert printing.report(example(name)) in printed


@both_editions
def test_formulas_and_names_are_within_excels_limits(name, edition):
    for formula in formulas(name, edition):
        assert len(formula.text) <= 8192
        assert all(len(text) <= 255 for text in excel_rules.strings_in(formula.text)), formula
    names = example(name, edition).layout.names
    assert [each for each in names if not excel_rules.is_valid_name(each)] == []


@both_editions
def test_only_the_addin_edition_needs_more_than_excel_2010(name, edition):
    used = set().union(*(excel_rules.functions_in(each.text) for each in formulas(name, edition)))
    assert used - excel_rules.EXCEL_2010 <= ({*FUNCTIONS, "IFNA"} if edition == "addin" else set())
    assert bool(used & set(FUNCTIONS)) == (edition == "addin")
    assert ("xl/metadata.xml" in parts(example(name, edition).content)) == (edition == "addin")


@both_editions
def test_no_formula_relies_on_dynamic_arrays(name, edition):
    ranges = {each for each, area in example(name, edition).layout.names.items() if area.size > 1}
    for formula in formulas(name, edition):
        if "PP_" not in formula.text:
            assert excel_rules.intersected(formula.text, ranges) == [], formula.text


@both_editions
def test_every_sheet_is_titled_protected_unmerged_and_one_page_wide(name, edition):
    workbook = openpyxl.load_workbook(io.BytesIO(example(name, edition).content))
    assert workbook.worksheets[0]["A1"].value == TEMPLATES[name].title
    stamp = example(name, edition).layout.names["format_version"]
    assert workbook["Checks"][stamp.address()].value == FORMAT_VERSION
    for sheet in (each for each in workbook if each.sheet_state == "visible"):
        assert sheet["A1"].value
        assert not sheet.merged_cells.ranges
        assert sheet.protection.sheet
        assert not sheet.protection.password
        assert sheet.sheet_properties.pageSetUpPr.fitToPage
        assert sheet.page_setup.fitToWidth in (None, 1)
        for cell in (cell for row in sheet.iter_rows() for cell in row):
            assert cell.protection.locked or (cell.data_type != "f" and cell.border.left.style)


@both_editions
def test_charts_have_alt_text_and_stored_points(name, edition):
    for part, xml in parts(example(name, edition).content).items():
        if part.startswith("xl/drawings/drawing"):
            assert all(
                re.search(r'descr="[^"]{20}', tag) for tag in re.findall("<xdr:cNvPr.*?>", xml)
            )
        if part.startswith("xl/charts/chart"):
            assert xml.count("<c:numCache>") == xml.count("<c:numRef>") > 0
            assert "<c:xVal><c:strRef>" not in xml, "a chart draws empty text as zero"


@both_editions
def test_every_formula_has_a_stored_value_and_the_checks_pass(name, edition):
    for part, xml in parts(example(name, edition).content).items():
        assert not re.search(r'<c r="\w+"(?: s="\d+")?><f>[^<]*</f><v></v>', xml), part
    errors = {str(error) for error in ErrorValue}
    for (sheet, row, column), value in stored(name, edition).items():
        is_gap = sheet == "Chart data" and value == "#N/A"
        assert is_gap or value not in (*errors, "FAIL"), (sheet, row, column)
    assert "PASS" in example(name, edition).values["known_verdicts"]


def test_the_answer_is_on_a_laptops_first_screen(name):
    layout = example(name).layout
    front, answer = layout.sheets[0], layout.names["answer"]
    assert (answer.sheet, answer.top <= 10) == (front.name, True)
    assert sum(7 * width + 5 for width in front.widths) <= 1366


def test_workings_do_not_print(name):
    workbook = openpyxl.load_workbook(io.BytesIO(example(name).content))
    assert "$A$1:" in workbook.worksheets[0].print_area
    for sheet in (each for each in workbook if each.title in ("Workings", "Chart data")):
        assert sheet[sheet.print_area.partition("!")[2]].value is None


def test_no_text_is_cut_off(name):
    values, cut = stored(name, "portable"), []
    for sheet in example(name).layout.sheets:
        for (row, column), entry in sheet.contents.items():
            text, look = values[sheet.name, row, column], entry.style
            if not isinstance(text, str) or look.wrap or look.shrink or column > len(sheet.widths):
                continue
            end = column + 1
            while look.align == "left" and end <= len(sheet.widths):
                if (row, end) in sheet.contents and sheet.contents[row, end].value is not None:
                    break
                end += 1
            if len(text) > look.characters_in(sum(sheet.widths[column - 1 : end - 1])):
                cut.append(text)
    assert cut == []


def test_the_editions_agree(name):
    """Each result to its own tolerance, and every sentence to the letter."""
    portable, addin = example(name), example(name, "addin")
    assert differences(TEMPLATES[name], portable.values) == []
    assert printing.report(portable) == printing.report(addin)


def test_only_integrals_have_a_loose_tolerance(name):
    loose = {x for x, tolerance in example(name).layout.tolerances.items() if tolerance > 1e-9}
    assert loose == set(INTEGRATED.get(name, "").split())


@both_editions
def test_a_fresh_workbook_passes_the_check(name, edition, tmp_path):
    path = tmp_path / "book.xlsx"
    path.write_bytes(example(name, edition).content)
    findings = check(path)
    assert findings.problems == []
    assert findings.results_checked > 0


@both_editions
def test_libreoffice_finds_the_stored_values_and_saves_a_copy_that_passes_the_check(
    name, edition, office, tmp_path
):
    with live(office, name, edition) as book:
        found = {
            (sheet.name, *place): value
            for sheet in book.layout.sheets
            for place, value in book.cells(sheet).items()
        }
        book.book.save(tmp_path / "saved.xlsx")
    assert unlike(stored(name, edition), found, 1e-8) == {}
    assert check(tmp_path / "saved.xlsx").problems == []


def test_a_bad_input_hides_every_result_and_names_its_cell(name, office):
    with live(office, name) as book:
        front = book.layout.sheets[0]
        results = [at for at, each in front.contents.items() if isinstance(each.value, CellFormula)]
        for field in book.layout.fields:
            area, good = field.cells.area, book[field.cells.name]
            cell = Area.at(area.sheet, *area.corner)
            first = good[0] if isinstance(good, list) else good
            if not field.validation.holds or first is None or field.conditional:
                continue
            place = cell.reference()
            for bad in ("seven", -1e300, ErrorValue.NA, *([] if field.optional else [None])):
                book.book.set(place, bad)
                shown = book.given().cells(front)
                assert f"cell {cell.address()}:" in book["input_message"], field.label
                assert [at for at in results if isinstance(shown[at], float | ErrorValue)] == []
            book.book.set(place, first)
        assert book.given()["input_message"] is None
