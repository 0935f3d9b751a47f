"""The `powerprior` command in Windows, whose code page here is 1252."""

import locale
import os
import subprocess
import sys
from pathlib import Path

import pytest

POWERPRIOR = Path(sys.executable).with_name("powerprior.exe")
NEW = ("new", "discount-grid", "--current", "18/40", "--history", "64/100", "--edition", "addin")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def powerprior(*arguments):
    """The exit code, and all that was written to the pipes."""
    done = subprocess.run([POWERPRIOR, *arguments], capture_output=True)
    return done.returncode, (done.stdout + done.stderr).decode()


def in_command_prompt(arguments):
    Path("typed.bat").write_text(f"@powerprior {arguments}\n")
    path = {"PATH": f"{POWERPRIOR.parent};{os.environ['PATH']}"}
    done = subprocess.run("cmd /c typed.bat", env=os.environ | path, capture_output=True)
    return (done.stdout + done.stderr).decode().strip()


def test_names_outside_the_code_page_reach_a_pipe_whole():
    assert locale.getencoding() == "cp1252"
    Path("Łódź.csv").write_text("study,events,patients\nŁódź,64,100\n東京,10,20\n", "utf-8")
    code, said = powerprior(
        "new", "influence", "--current", "18/40", "--data", "Łódź.csv", "-o", "Łódź.xlsx"
    )
    assert code == 0, said
    assert all(name in said for name in ("Łódź.xlsx", "東京"))
    assert "Kraków Główny.xlsx" in powerprior("check", "Kraków Główny.xlsx")[1]


def test_a_name_with_brackets_is_not_taken_for_a_pattern():
    assert powerprior(*NEW, "-o", "trial1.xlsx")[0] == 0
    code, said = powerprior("share", "trial[1].xlsx")
    assert code != 0
    assert "trial[1].xlsx" in said


def test_a_live_copy_is_tried_in_a_process_of_its_own():
    assert powerprior(*NEW, "-o", "trial.xlsx")[0] == 0
    code, said = powerprior("share", "trial.xlsx", "--live")
    assert (code, "formulas stay live" in said, "frozen" in said) == (0, True, False), said


def test_the_command_prompt_passes_a_formula_in_double_quotes():
    assert in_command_prompt('eval "=PP_MEAN(PP_BETA(1, 3))^2"') == "0.0625"
    assert in_command_prompt('eval "=PP_CHECK(""PP_BETA"", 1, 3)"') == "OK"


@pytest.mark.parametrize("formula", ["'=PP_MEAN(PP_BETA(1, 3))'", "'=2^3'"])
def test_single_quotes_in_the_command_prompt_are_explained(formula):
    assert "Put the formula in double quotes" in in_command_prompt(f"eval {formula}")


def test_a_workbook_that_is_open_in_excel_can_be_read_but_is_not_replaced(held_open):
    book = Path("trial.xlsx")
    assert powerprior(*NEW, "-o", book)[0] == 0
    before = book.read_bytes()
    with held_open(book):
        assert powerprior("check", book)[0] == 0
        assert powerprior("share", book)[0] == 0
        code, said = powerprior(*NEW, "-o", book, "--force")
    assert code == 1
    assert "open in Excel" in said
    assert book.read_bytes() == before
    assert sorted(each.name for each in Path().iterdir()) == ["trial-shared.xlsx", "trial.xlsx"]
    assert powerprior(*NEW, "-o", book, "--force")[0] == 0
