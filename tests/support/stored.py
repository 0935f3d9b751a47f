"""What a saved workbook shows without being recalculated, read by openpyxl."""

from pathlib import Path

import openpyxl

_DATA = Path(__file__).parents[1] / "data"
RELEASED = sorted(_DATA.glob("format-*/*.xlsx"))
RELEASED_WITH_LAMBDAS = sorted(_DATA.glob("format-*/lambdas/*.xlsx"))


def stored_values(path):
    """By defined name: a cell's value, or a column's values without its blanks."""
    workbook = openpyxl.load_workbook(path, data_only=True)
    values = {}
    for name, defined in workbook.defined_names.items():
        for sheet, address in defined.destinations:
            cells = workbook[sheet][address]
            if ":" in address:
                values[name] = [row[0].value for row in cells if row[0].value not in (None, "")]
            else:
                values[name] = cells.value
    return values
