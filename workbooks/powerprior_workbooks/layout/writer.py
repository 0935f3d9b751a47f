"""Writing a layout as an .xlsx: a bare draft to calculate, then the real one with its values."""

import datetime
import io
import zipfile
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import Any

import xlsxwriter

from powerprior_udfs.cells import Cell, ErrorValue
from powerprior_workbooks.engine.whole_book import spilling
from powerprior_workbooks.formula.addresses import Area, Place, column_letters
from powerprior_workbooks.formula.expressions import Trait
from powerprior_workbooks.layout import fingerprints, style
from powerprior_workbooks.layout.drawing import drawn
from powerprior_workbooks.layout.sheets import (
    BookLayout,
    CellFormula,
    Field,
    SheetLayout,
    each_cell,
    storable,
)
from powerprior_workbooks.layout.style import Style
from powerprior_workbooks.xlsx.cells import cell_xml
from powerprior_workbooks.xlsx.markup import element, escape
from powerprior_workbooks.xlsx.packages import pack

_MADE = datetime.datetime(2000, 1, 1)  # not today, so that the same inputs give the same bytes
_BLANK = "ZZ1"  # the engine takes an argument that is left out for 0, but not an empty cell
_A4 = 9
_ROWS_ON_A_PAGE = 95
# XlsxWriter takes "" to mean that a formula has no stored value. This is taken out afterwards.
_EMPTY_TEXT = "\ue000"


def draft(layout: BookLayout) -> bytes:
    """Only the cells and names, with nothing in the way of a formula that spills."""
    file = io.BytesIO()
    with _workbook(file, layout) as workbook:
        for sheet in layout.sheets:
            workbook.add_worksheet(sheet.name)
    parts = _parts(file)
    for number, sheet in enumerate(layout.sheets, start=1):
        part, data = f"xl/worksheets/sheet{number}.xml", element("sheetData", {}, _bare_rows(sheet))
        parts[part] = parts[part].replace(b"<sheetData/>", data.encode())
    return pack(parts, zipfile.ZIP_STORED)


def _bare_rows(sheet: SheetLayout) -> str:
    """XlsxWriter would take five times as long over them."""
    rows, spilt = defaultdict[int, list[str]](list), set[Place]()
    for (row, column), content in sorted(sheet.contents.items()):
        address, value = f"{column_letters(column)}{row}", content.value
        if isinstance(value, CellFormula):
            text = "".join([each or _BLANK for each in value.texts])
            if value.cells.size > 1:
                text = spilling(text, value.cells)
                spilt.update(value.cells.places())
            kind = f' t="array" ref="{address}"' if value.has(Trait.CALLS_ADDIN) else ""
            rows[row].append(f'<c r="{address}"><f{kind}>{escape(text)}</f></c>')
        elif value is not None and (row, column) not in spilt:
            kept = storable(value) if isinstance(value, float) else value
            rows[row].append(cell_xml({"r": address}, kept))
    return "".join(f'<row r="{row}">{"".join(cells)}</row>' for row, cells in rows.items())


def finished(layout: BookLayout, value: Callable[[Area], Cell]) -> bytes:
    file = io.BytesIO()
    with _workbook(file, layout) as workbook:
        format_of = cache(lambda look: workbook.add_format(_format(look)))
        for sheet in layout.sheets:
            worksheet = workbook.add_worksheet(sheet.name)
            _set_up(worksheet, sheet)
            _write_cells(worksheet, sheet, format_of, value)
            _colour_verdicts(workbook, worksheet, sheet)
            _show_small_numbers(workbook, worksheet, sheet)
            for area, left, right, chart in sheet.charts:
                drawing = drawn(workbook, chart, value)
                _place(worksheet, sheet, drawing, area, left, right, chart.alt_text)
        for field in layout.fields:
            _validate(workbook, field, layout)
        _write_record(workbook.add_worksheet(fingerprints.SHEET), layout)
    marked = f"v>{_EMPTY_TEXT}</".encode()
    return pack({name: part.replace(marked, b"v></") for name, part in _parts(file).items()})


def _parts(file: io.BytesIO) -> dict[str, bytes]:
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _workbook(file: io.BytesIO, layout: BookLayout) -> Any:
    workbook = xlsxwriter.Workbook(file, {"in_memory": True})
    workbook.set_properties({"title": layout.title, "author": "powerprior", "created": _MADE})
    workbook.set_size(2200, 1400)
    for name, area in layout.names.items():
        workbook.define_name(name, f"={area.reference()}")
    return workbook


def _corners(area: Area) -> tuple[int, int, int, int]:
    """XlsxWriter counts from 0."""
    return area.top - 1, area.left - 1, area.bottom - 1, area.right - 1


def _set_up(worksheet: Any, sheet: SheetLayout) -> None:
    width = len(sheet.widths)
    for column, each in enumerate(sheet.widths):
        worksheet.set_column(column, column, each)
    if any(column > width for _, column in sheet.contents):
        worksheet.set_column(width, width, None, None, {"hidden": True})
    worksheet.set_default_row(style.ROW_HEIGHT)
    for row, height in sheet.heights.items():
        worksheet.set_row(row - 1, height)
    worksheet.hide_gridlines(2)
    worksheet.protect("", {"format_columns": True, "format_rows": True, "objects": True})
    worksheet.set_paper(_A4)
    worksheet.set_margins(0.5, 0.5, 0.5, 0.7)
    worksheet.set_footer("&L&9&F: &A&R&9Page &P of &N")
    if sheet.for_reader:
        worksheet.print_area(0, 0, sheet.rows - 1, width - 1)
    else:  # a sheet cannot be told not to print, but it can be told to print an empty cell
        worksheet.print_area(sheet.rows + 1, 0, sheet.rows + 1, 0)
    worksheet.fit_to_pages(1, 1 if sheet.rows <= _ROWS_ON_A_PAGE else 0)
    worksheet.set_h_pagebreaks(sheet.page_breaks)
    if sheet.kept_header is not None:
        worksheet.freeze_panes(sheet.kept_header, 0)
        worksheet.repeat_rows(sheet.kept_header - 1)
    if sum(sheet.widths) > 175:
        worksheet.set_landscape()


def _write_cells(
    worksheet: Any,
    sheet: SheetLayout,
    format_of: Callable[[Style], Any],
    value: Callable[[Area], Cell],
) -> None:
    spilt: list[Area] = []
    for place, content in sheet.contents.items():
        cell, look = Area.at(sheet.name, *place), format_of(content.style)
        if not isinstance(formula := content.value, CellFormula):
            _write_constant(worksheet, cell, formula, look)
            continue
        corners, written = _corners(formula.cells), (formula.text, look, _stored(value(cell)))
        if formula.has(Trait.CALLS_ADDIN):  # as anything else, Excel would put an @ before the call
            worksheet.write_dynamic_array_formula(*corners, *written)
            spilt += each_cell(formula.cells)[1:]
        else:
            worksheet.write_formula(*corners[:2], *written)
    for cell in spilt:
        _write_constant(worksheet, cell, value(cell), format_of(sheet.contents[cell.corner].style))


def _write_constant(worksheet: Any, cell: Area, value: Cell, look: Any) -> None:
    row, column, _, _ = _corners(cell)
    if value is None:
        worksheet.write_blank(row, column, None, look)
    elif isinstance(value, ErrorValue):
        worksheet.write_error(row, column, str(value), look)
    elif isinstance(value, str):  # never a formula, whatever it starts with
        worksheet.write_string(row, column, value, look)
    else:
        worksheet.write(row, column, _stored(value), look)


def _stored(value: Cell) -> object:
    if isinstance(value, float):
        return storable(value)
    if value is None or value == "":
        return _EMPTY_TEXT
    return str(value) if isinstance(value, ErrorValue) else value


def _write_record(worksheet: Any, layout: BookLayout) -> None:
    worksheet.very_hidden()
    for row, run in enumerate(fingerprints.record(layout)):
        worksheet.write_row(row, 0, run)
    for row, (*place, formula) in enumerate(fingerprints.anchors(layout)):
        worksheet.write_row(row, 4, place)
        worksheet.write_formula(row, 7, formula)


def _format(look: Style) -> dict[str, object]:
    options: dict[str, object] = {
        "font_name": style.FONT,
        "font_size": look.size,
        "font_color": look.colour,
        "bold": look.bold,
        "italic": look.italic,
        "align": look.align,
        "valign": "vcenter",
        "indent": look.indent,
        "text_wrap": look.wrap,
        "shrink": look.shrink,
        "num_format": look.number_format,
        "locked": look.locked,
    }
    for edge in look.edges:
        options |= {edge: 1, f"{edge}_color": look.edge_colour}
    return options | ({"bg_color": look.fill} if look.fill else {})


def _colour_verdicts(workbook: Any, worksheet: Any, sheet: SheetLayout) -> None:
    for area, colours in sheet.colours:
        for word, colour in colours.items():
            look = workbook.add_format({"font_color": colour, "bold": True})
            rule = {"type": "text", "criteria": "begins with", "value": word, "format": look}
            worksheet.conditional_format(*_corners(area), rule)


def _show_small_numbers(workbook: Any, worksheet: Any, sheet: SheetLayout) -> None:
    for area, number_format in sheet.finer:
        column, look = area.address("$"), workbook.add_format({"num_format": number_format})
        are_small = f"=MAX(MAX({column}),-MIN({column}))<0.01"
        rule = {"type": "formula", "criteria": are_small, "format": look}
        worksheet.conditional_format(*_corners(area), rule)


def _place(
    worksheet: Any,
    sheet: SheetLayout,
    drawing: Any,
    area: Area,
    left: float,
    right: float,
    alt: str,
) -> None:
    pixels, margin = sum(int(7 * sheet.widths[column - 1] + 5) for column in area.columns), 4
    height = len(area.rows) * style.ROW_HEIGHT * 4 / 3
    drawing.set_size({"width": (right - left) * pixels - 2 * margin, "height": height - margin})
    options = {"x_offset": round(left * pixels) + margin, "description": alt}
    worksheet.insert_chart(*_corners(area)[:2], drawing, options)


def _validate(workbook: Any, field: Field, layout: BookLayout) -> None:
    area, validation = field.cells.area, field.validation
    if not validation.on_typing or layout.content(area).style.locked:
        return
    worksheet = workbook.get_worksheet_by_name(area.sheet)
    messages = {
        "error_title": "Check this entry",
        "error_message": f"{validation.demand(field.label)}.",
    }
    if worksheet.data_validation(*_corners(area), {**validation.on_typing, **messages}):
        raise ValueError(f"Excel would refuse the validation of {field.label}.")
    if validation.holds:
        look = {"font_color": style.RED, "bg_color": style.PALE_RED, "bold": True}
        is_named = "=problem_cell=ADDRESS(ROW(),COLUMN(),4)"
        rule = {"type": "formula", "criteria": is_named, "format": workbook.add_format(look)}
        worksheet.conditional_format(*_corners(area), rule)
