"""A workbook that was made from a template, as it has come back."""

from pathlib import Path

from powerprior_workbooks.formula.addresses import Area
from powerprior_workbooks.formula.stored_calls import SHARED_MARK
from powerprior_workbooks.formula.tokens import tokens
from powerprior_workbooks.layout.checks import FORMAT_VERSION
from powerprior_workbooks.layout.template import named_values
from powerprior_workbooks.templates import TEMPLATES
from powerprior_workbooks.xlsx.markup import DamagedPart
from powerprior_workbooks.xlsx.packages import (
    MEGABYTE,
    WORKBOOK,
    Package,
    UnreadableFile,
    open_package,
)
from powerprior_workbooks.xlsx.saved_book import SavedBook

_LARGEST_UNPACKED = 30 * MEGABYTE  # well above the largest template
_MOST_NAMED_CELLS = 500_000
_NOT_A_TEMPLATE = "was not made by `powerprior new`, or has lost its Checks sheet."


def open_returned(path: Path) -> Package:
    return open_package(path, _LARGEST_UNPACKED)


def read_returned(package: Package) -> SavedBook:
    try:
        return SavedBook(package)
    except DamagedPart as error:
        raise UnreadableFile(package.path) from error


class ReturnedBook:
    """`values` are what its `names` hold."""

    def __init__(self, package: Package) -> None:
        path = self.path = package.path
        if SHARED_MARK.encode() in package.parts[WORKBOOK]:
            reason = "is a shared copy, whose results are frozen. Check the one it was made from."
            raise UnreadableFile(path, reason)
        if b"template_name" not in package.parts[WORKBOOK]:  # before the slow work of loading it
            raise UnreadableFile(path, _NOT_A_TEMPLATE)
        saved = read_returned(package)
        self.sheets, self.names = saved.sheets, self._names(saved)
        self.values = named_values(self.names, lambda x: self.sheets[x.sheet].values.get(x.corner))
        name, edition, version = map(
            self.values.get, ("template_name", "template_edition", "format_version")
        )
        if not (isinstance(name, str) and edition and isinstance(version, float)):
            raise UnreadableFile(path, _NOT_A_TEMPLATE)
        if version > FORMAT_VERSION or name not in TEMPLATES:
            raise UnreadableFile(
                path, "was made by a later release. Upgrade powerprior to check it."
            )
        self.template = TEMPLATES[name]

    def _names(self, saved: SavedBook) -> dict[str, Area]:
        """Those that are one block of cells, as a template's all are."""
        names = {}
        for defined in (each for each in saved.names.values() if each.sheet is None):
            match tokens(defined.text):
                case [block] if block.kind == "range" and block.qualifier in saved.sheets:
                    names[defined.name] = Area.parse(block.qualifier, block.body)
        if sum(area.size for area in names.values()) > _MOST_NAMED_CELLS:
            raise UnreadableFile(
                self.path, f"names more than the limit of {_MOST_NAMED_CELLS:,} cells."
            )
        return names


def shown(cell: object) -> str:
    if cell is None:
        return "nothing"
    return f"{cell:.12g}" if isinstance(cell, float) else repr(str(cell))
