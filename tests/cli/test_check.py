import re
import zipfile
from pathlib import Path
from unittest import mock
from xml.parsers import expat

import openpyxl
import pytest
from click.testing import CliRunner

from powerprior_cli.main import main
from powerprior_workbooks.layout.sheets import each_cell
from powerprior_workbooks.sharing import share
from powerprior_workbooks.xlsx.packages import open_package, pack
from support.stored import RELEASED
from support.templates import example, live

FORMAT_1 = Path(__file__).parents[1] / "data" / "format-1"
NAMES = example("discount-grid").layout.names


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "book.xlsx"
    path.write_bytes(example("discount-grid").content)
    return path


def check(path):
    return CliRunner().invoke(main, ["check", str(path)])


def set_without_recalculating(path, name, value):
    parts, part = open_package(path).parts, "xl/worksheets/sheet1.xml"
    cell = rf'(<c r="{NAMES[name].address()}" s="\d+"><v>)[^<]+'
    parts[part] = re.sub(cell, rf"\g<1>{value}", parts[part].decode()).encode()
    path.write_bytes(pack(parts))


@pytest.mark.parametrize("old", RELEASED, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_workbooks_of_every_released_format_can_still_be_checked(old):
    """These files are never made again: they stand for the ones that users keep."""
    assert check(old).exit_code == 0


@pytest.mark.parametrize("name", ["two-arm", "random-discount"])
@pytest.mark.parametrize("is_old", [True, False], ids=["format 1", "today"])
def test_a_trip_through_ods_is_no_fault(office, tmp_path, name, is_old):
    path = FORMAT_1 / f"{name}.xlsx"
    if not (is_old and path.exists()):
        path = tmp_path / "book.xlsx"
        path.write_bytes(example(name, "addin" if is_old else "portable").content)
    for saved in (tmp_path / "there.ods", tmp_path / "back.xlsx"):
        with office.open(path) as book:
            book.save(path := saved)
    assert check(path).exit_code == 0


def test_superiority_with_a_margin_keeps_its_meaning_in_the_first_format(office, tmp_path):
    with office.open(FORMAT_1 / "two-arm.xlsx") as book:
        book.set("claim", "Superiority")
        book.recalculate()
        assert "more than 3 points above" in book.get("answer")
        book.save(tmp_path / "back.xlsx")
    assert check(tmp_path / "back.xlsx").exit_code == 0


def test_a_renamed_sheet_is_no_fault(office, path):
    with office.open(path) as book:
        book.command("Protect", Protect=False)
        book.command("RenameTable", Name="Our trial")
        assert book.sheets[0] == "Our trial"
        book.save(path)
    assert check(path).exit_code == 0


def test_new_inputs_are_no_fault(office, path):
    with live(office, "discount-grid") as book:
        book.given(current_events=30, hist_events=[64, 5], hist_total=[100, 9], endpoint="Cure")
        book.book.save(path)
    result = check(path)
    assert result.exit_code == 0
    assert "results agree with the library" in result.stdout


def test_overwritten_formulas_and_their_effects_are_reported(office, path):
    typed, changed = (
        each_cell(NAMES["posterior_means"])[1].address(),
        "C" + str(NAMES["posterior_sds"].top),
    )
    workbook = openpyxl.load_workbook(path)
    workbook.active[typed], workbook.active[changed] = 0.6, "=1/10"
    workbook.save(path)
    with office.open(path) as book:
        book.recalculate()
        book.save(path)
    result = check(path)
    assert result.exit_code == 1
    assert f"{typed}: its formula was overwritten with 0.6." in result.stdout
    assert f"{changed}: its formula was overwritten with =1/10." in result.stdout
    assert f"{typed} (posterior_means) shows 0.6, but its inputs give 0.5223880597" in result.stdout


def test_results_that_were_not_recalculated_are_reported(path):
    set_without_recalculating(path, "current_events", 19)
    result = check(path)
    assert f"shows {19 / 42:.12g}, but its inputs give {20 / 42:.12g}." in result.stdout
    assert "overwritten" not in result.stdout
    assert "--all" in result.stderr


def test_a_bad_input_is_reported_in_the_workbooks_own_words(office, path):
    with live(office, "discount-grid") as book:
        book.given(current_events=50).book.save(path)
    assert f"Fix cell {NAMES['current_events'].address()}" in check(path).stdout


def test_a_bad_input_under_old_results_is_reported(path):
    set_without_recalculating(path, "current_events", 50)
    assert "cannot be recomputed" in check(path).stdout


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda workbook: None, "No results are stored"),
        (lambda workbook: workbook.remove(workbook["Workings"]), "deleted or renamed"),
        (lambda workbook: workbook.remove(workbook["Fingerprints"]), "lost its hidden"),
        (lambda workbook: workbook.defined_names.clear(), "was not made by"),
        (
            lambda workbook: workbook["Checks"].__setitem__(NAMES["format_version"].address(), 99),
            "later",
        ),
    ],
)
def test_a_workbook_that_cannot_be_checked_says_why(path, change, message):
    workbook = openpyxl.load_workbook(path)
    change(workbook)
    workbook.save(path)
    result = check(path)
    assert result.exit_code == 1
    assert message in result.output


def test_a_workbook_far_larger_than_any_template_is_refused(path):
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/media/padding.bin", bytes(30_000_000))
    assert "more than the limit of 30 MB" in check(path).output


def test_running_out_of_memory_is_one_line(path, monkeypatch):
    monkeypatch.setattr(expat, "ParserCreate", mock.Mock(side_effect=MemoryError))
    assert check(path).output == "Error: There is not enough memory. No file was changed.\n"


@pytest.mark.parametrize(
    ("name", "result"), [("threshold", "conclusions"), ("meaningful_change", "change_verdict")]
)
def test_a_stale_verdict_is_found(path, name, result):
    set_without_recalculating(path, name, 0.975)
    assert f"({result}) shows" in check(path).stdout


def test_a_shared_copy_is_named_as_one(path):
    path.write_bytes(example("discount-grid", "addin").content)
    assert "is a shared copy" in check(share(path).path).output
