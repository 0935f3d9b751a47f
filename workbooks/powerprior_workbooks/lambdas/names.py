"""Putting definitions into a workbook's defined names."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from powerprior.version import VERSION
from powerprior_workbooks.formula.addresses import Area
from powerprior_workbooks.formula.stored_calls import LAMBDA_MARK, LIVE_MARK, is_lambda_name
from powerprior_workbooks.lambdas.language import Definition
from powerprior_workbooks.xlsx.markup import Edit, Element, element, escape
from powerprior_workbooks.xlsx.packages import WORKBOOK
from powerprior_workbooks.xlsx.parts import BEFORE_NAMES, Parts

_LONGEST_COMMENT = 255
_CELLS_IN_A_NAME = 100  # a formula holds 8,192 characters


def set_definitions(
    parts: Parts, definitions: Sequence[Definition], live: Sequence[Area] = ()
) -> None:
    """Make these the workbook's LAMBDAs, in place of any of ours. `live` formulas call them."""
    listed = [(each.name, each.comment[:_LONGEST_COMMENT], each.stored) for each in definitions]
    if listed:
        listed.append((LAMBDA_MARK, "The release that wrote the PP_ functions.", f'"{VERSION}"'))
    listed += [
        (f"{LIVE_MARK}{number}", "Cells that held PP_ formulas when this copy was made.", cells)
        for number, cells in enumerate(_unions(live), start=1)
    ]
    added = "".join(
        element("definedName", {"name": name, "comment": comment}, escape(text))
        for name, comment, text in listed
    )

    def edits(workbook: Element) -> Iterator[Edit]:
        names = workbook.child("definedNames")
        if names is None:
            if added:
                yield workbook.insert(element("definedNames", {}, added), after=BEFORE_NAMES)
            return
        ours = [
            each
            for each in names.children
            if is_lambda_name(each["name"]) and "localSheetId" not in each.attributes
        ]
        if not added and len(ours) == len(names.children):
            yield names.remove()
            return
        yield from (each.remove() for each in ours)
        yield from names.append(added)

    parts.edit(WORKBOOK, edits)


def _unions(formulas: Sequence[Area]) -> Iterator[str]:
    """References to their first cells, which follow inserted rows. A union has one sheet."""
    for sheet, areas in groupby(formulas, lambda area: area.sheet):
        cells = [Area.at(sheet, *each.corner).reference() for each in areas]
        for start in range(0, len(cells), _CELLS_IN_A_NAME):
            yield ",".join(cells[start : start + _CELLS_IN_A_NAME])
