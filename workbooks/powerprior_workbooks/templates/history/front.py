"""The results on the history template's first sheet."""

from powerprior_workbooks.formula import Column, Expr, Reference, words, xl
from powerprior_workbooks.formula.expressions import joined
from powerprior_workbooks.layout import Book, Panel, PrintedTable, style
from powerprior_workbooks.layout.tables import ByRow
from powerprior_workbooks.sections.agreement import heterogeneity_line
from powerprior_workbooks.sections.stored import REFRESH, with_a_point
from powerprior_workbooks.templates.history.inputs import HistoryInputs
from powerprior_workbooks.templates.history.workings import (
    PROTOCOL_ROWS,
    TAU_MULTIPLES,
    HistoryWorkings,
    Worth,
)

ANSWER_ROWS = 6

_TOLERANCE = 1e-4  # of a fitted table's summaries, between one machine and another


def lay_out(
    book: Book, top: Panel, sheet: Panel, inputs: HistoryInputs, found: HistoryWorkings
) -> None:
    past = inputs.past
    sheet.heading("The prior for a new trial's controls")
    main = _table(
        sheet,
        inputs,
        "Prior",
        ["MAP prior", "Robust MAP prior"],
        found.main,
        "map",
        found.is_current,
    )
    sheet.note(
        "The effective sample size is what the prior is worth. At the matching discount, a power "
        "prior has as wide an interval. The robust prior allows that history may not apply at all."
    )
    book.name_cell("effective_sample_size", main.columns["ess"][0])
    book.name_cell("matching_discount", main.columns["discount"][0])
    sheet.heading("How that depends on the scale of tau")
    scales = [
        xl.ROUND(each * inputs.tau_scale, 6) & (" (chosen)" if each == 1 else "")
        for each in TAU_MULTIPLES
    ]
    book.report += [
        main,
        _table(sheet, inputs, "Scale", scales, found.by_scale, "scale", found.is_current),
    ]
    if found.left_out:
        sheet.heading("How it depends on any one study")
        is_shown = xl.AND(found.is_current, found.left_out.median.ne(""))
        _table(sheet, inputs, "Left out", past.name & "", found.left_out, "left_out", is_shown)
    protocol = _protocol(sheet, inputs, found)
    book.report += [
        _answer(top, inputs, found),
        heterogeneity_line(book, top, inputs.endpoint, past, ""),
    ]
    tau = words(
        "The SD between studies, tau, is about {:3} (95% interval {:3} to {:3}) on {}.",
        *found.tau,
        inputs.endpoint.link_scale,
    )
    book.report += [top.sentence("tau_line", xl.IFERROR(tau, ""), when=found.is_current), *protocol]
    book.verify(*found.tau, tolerance=_TOLERANCE)


def _answer(sheet: Panel, inputs: HistoryInputs, found: HistoryWorkings) -> Reference:
    endpoint, main = inputs.endpoint, found.main
    size = endpoint.words("about {} {size}", xl.ROUND(main.size[0], xl.IF(main.size[0] < 10, 1, 0)))
    worth = endpoint.words(
        "These {} {size} are worth {} to a new trial. ",
        xl.ROUND(inputs.past.total_size, 1),
        xl.IFERROR(size, "less than their number"),
    )
    predicted = endpoint.words(
        "They predict a control {noun} of {m.median[0]:value} (95% interval {m.lower[0]:value} to "
        "{m.upper[0]:value}). A discount of {} gives an interval as wide.",
        xl.ROUND(main.discount[0], 2 - xl.INT(xl.LOG10(xl.MAX(main.discount[0], 1e-9)))),
        m=main,
    )
    text = xl.IFERROR(
        worth & predicted, "The library cannot find an accurate MAP prior for these inputs."
    )
    return sheet.answer(
        "answer", found.stored.unless_stale(text, "priors", "the priors were", REFRESH), lines=2
    )


def _table(
    sheet: Panel,
    inputs: HistoryInputs,
    header: str,
    labels: ByRow,
    worth: Worth,
    name: str,
    when: Expr,
) -> PrintedTable:
    def column(title: str, of: Column, suffix: str, number_format: str) -> Column:
        return table.column(title, of, f"{name}_{suffix}", number_format, strong=of is worth.size)

    table, value = sheet.table(worth.median.height, when), inputs.endpoint.value_format
    table.tolerance = _TOLERANCE
    columns = {
        header.lower(): table.column(header, labels, None, style.WORDS),
        "median": column("Median", worth.median, "medians", value),
        "lower": column("95% from", worth.lower, "lowers", value),
        "upper": column("95% to", worth.upper, "uppers", value),
        "ess": column("Effective sample size", worth.size, "sizes", "#,##0.0"),
        "discount": column("Matching discount", worth.discount, "discounts", style.DECIMAL),
    }
    return PrintedTable(columns)


def _protocol(sheet: Panel, inputs: HistoryInputs, found: HistoryWorkings) -> list[Reference]:
    sheet.heading("The MAP prior as a short mixture, for the protocol")
    table = sheet.table(PROTOCOL_ROWS, found.is_current)
    table.labels("Component", [str(row + 1) for row in range(PROTOCOL_ROWS)])
    for header, column in zip(inputs.endpoint.headings, found.protocol, strict=True):
        table.column(header, column, None, "0.0000")
    rows = [
        joined(
            [
                ";" * (row > 0),
                *(
                    x
                    for k, each in enumerate(found.protocol)
                    for x in ("," * (k > 0), with_a_point(each[row]))
                ),
            ]
        )
        for row in range(PROTOCOL_ROWS)
    ]
    error = words(
        "No probability from this mixture is more than {:5} from the MAP prior's. After data that "
        "conflict with it, the gap is wider.",
        found.protocol_gap,
    )
    option = words('To use it in two-arm or design: --prior-table "{}"', joined(rows))
    return [
        sheet.sentence("protocol_line", xl.IFERROR(error, ""), style.NOTE, when=found.is_current),
        sheet.sentence("protocol_option", option, style.NOTE, when=found.is_current),
    ]
