"""What we write is valid for Microsoft's Open XML SDK, which is stricter than LibreOffice."""

import json
import subprocess
from pathlib import Path

import pytest

from powerprior_addin.excel import host
from powerprior_addin.excel.help_sheet import help_workbook
from powerprior_addin.excel.self_check import self_check_workbook
from powerprior_workbooks.sharing import share
from powerprior_workbooks.xlsx.packages import open_package, pack

READY_MADE = Path(__file__).parents[1] / "workbooks"
ADDIN_EDITION = READY_MADE / "discount-grid-addin.xlsx"


@pytest.fixture
def errors_in(validator):
    def validate(path):
        done = subprocess.run([validator, path], capture_output=True, timeout=300)
        assert done.stdout, done.stderr
        return [
            f"{each['path']}: {each['description']}" for each in json.loads(done.stdout)["errors"]
        ]

    return validate


@pytest.mark.parametrize("path", sorted(READY_MADE.glob("*.xlsx")), ids=lambda path: path.stem)
def test_a_ready_made_workbook(errors_in, path):
    assert errors_in(path) == []


@pytest.mark.parametrize("live", [False, True])
def test_a_shared_copy(errors_in, tmp_path, live):
    share(ADDIN_EDITION, tmp_path / "shared.xlsx", live=live)
    assert errors_in(tmp_path / "shared.xlsx") == []


@pytest.mark.parametrize(
    ("name", "make"),
    [("addin.xlam", host.build), ("check.xlsx", self_check_workbook), ("help.xlsx", help_workbook)],
)
def test_the_addin_and_its_workbooks(errors_in, tmp_path, name, make):
    (tmp_path / name).write_bytes(make())
    assert errors_in(tmp_path / name) == []


def test_the_validator_finds_a_misplaced_element(errors_in, tmp_path):
    parts, sheet = dict(open_package(ADDIN_EDITION).parts), "xl/worksheets/sheet1.xml"
    parts[sheet] = parts[sheet].replace(b"</worksheet>", b"<sheetData/></worksheet>")
    (tmp_path / "broken.xlsx").write_bytes(pack(parts))
    assert "sheetData" in errors_in(tmp_path / "broken.xlsx")[0]
