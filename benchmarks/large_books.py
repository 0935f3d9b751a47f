"""Workbooks with one very large sheet of patients, and a `PP_` formula on it."""

import zipfile
from pathlib import Path

import numpy as np
import xlsxwriter

_ROWS = 190_000  # about 64 MB of XML


def large_book(path: Path, seed: int, *, has_formulas: bool, is_calculated: bool) -> int:
    """Write it, and give its unpacked size. With `has_formulas`, every row has one."""
    measurements = np.random.default_rng(seed).uniform(0, 100, (_ROWS, 9)).round(2)
    with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
        book.calc_on_load = not is_calculated
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, [18, 40, 64, 100])
        call = "=PP_MEAN(PP_POSTERIOR(A1,B1,C1,D1,0.5))"
        sheet.write_formula(0, 4, call, None, is_calculated * 51 / 92)
        for row, values in enumerate(measurements.tolist(), start=1):
            sheet.write_row(row, 0, [row, *values[:-1]])
            if has_formulas:
                change = is_calculated * (values[1] - values[0])
                sheet.write_formula(row, 9, f"=C{row + 1}-B{row + 1}", None, change)
            else:
                sheet.write_number(row, 9, values[-1])
    with zipfile.ZipFile(path) as archive:
        return sum(each.file_size for each in archive.infolist())
