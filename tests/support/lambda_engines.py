"""Two spreadsheet engines that have nothing in common, each with a workbook's LAMBDAs loaded."""

import re
import shutil

import formulon
import ironcalc

from powerprior_udfs import ErrorValue
from support.saved_books import WORKBOOK, editing

_ERRORS = {error.value: error for error in ErrorValue}
_FORMULON_ERRORS = {getattr(formulon.ErrorCode, error.name): error for error in ErrorValue}


class Formulon:
    """Rows and columns count from 1, and sheets from 0."""

    def __init__(self, path):
        self.book = formulon.Workbook.load(path.read_bytes())
        for name in list(self.book.iter_defined_names()):
            # It reads optional parameters as they are typed, and not as files store them.
            if "_xlop." in name.formula:
                typed = re.sub(r"_xlop\.(\w+)", r"[_xlpm.\1]", name.formula)
                self.book.set_defined_name(name.name, typed)

    def put(self, sheet, row, column, value):
        place = sheet, row - 1, column - 1
        if value is None:
            self.book.set_blank(*place)
        else:
            (self.book.set_text if isinstance(value, str) else self.book.set_number)(*place, value)

    def recalculate(self):
        self.book.recalc()

    def cell(self, sheet, row, column):
        return self._plain(self.book.get_value(sheet, row - 1, column - 1))

    def evaluate(self, formula):
        try:
            rows = self.book.evaluate_formula_array(0, 0, 26, formula)
        except formulon.FormulonError as error:
            if "kOutOfMemory" not in str(error):
                raise
            return ErrorValue.CALC  # it frees nothing within a formula, and the largest powers fail
        return _unwrapped([[self._plain(value) for value in row] for row in rows])

    @staticmethod
    def _plain(value):
        plain = value.to_python()
        return _FORMULON_ERRORS[value.error_code] if isinstance(plain, formulon.Value) else plain


class IronCalc:
    def __init__(self, path):
        # Unlike Excel, it lets a defined name hide a LAMBDA's variable of the same name.
        copy = shutil.copy(path, path.with_stem(f"{path.stem}-ironcalc"))
        with editing(copy) as parts:
            parts[WORKBOOK] = re.sub(r"(_xl(?:pm|op)\.)", r"\1local_", parts[WORKBOOK])
        self.model = ironcalc.load_from_xlsx(str(copy))

    def put(self, sheet, row, column, value):
        self.model.set_user_input(sheet, row, column, "" if value is None else str(value))

    def recalculate(self):
        self.model.evaluate()

    def cell(self, sheet, row, column):
        value = self.model.get_cell_value(sheet, row, column)
        return _ERRORS.get(value, value)

    def evaluate(self, formula):
        if "PP_POWER" in formula:  # a model never frees its closures, and a power makes many
            self.model = ironcalc.load_from_bytes(self.model.to_bytes())
        self.model.set_user_input(0, 1, 27, formula)
        self.model.evaluate()
        rows = []
        while self.cell(0, len(rows) + 1, 27) is not None:
            row = (self.cell(0, len(rows) + 1, column) for column in range(27, 40))
            rows.append([value for value in row if value is not None])
        return _unwrapped(rows)


def _unwrapped(rows):
    return rows[0][0] if len(rows) == len(rows[0]) == 1 else rows


ENGINES = Formulon, IronCalc
