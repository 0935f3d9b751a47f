"""The forest plot: a table of the studies, and beside it a chart with the same rows."""

from powerprior_workbooks.formula import Column, Expr, Operand, xl
from powerprior_workbooks.layout import Axis, Book, Chart, Panel, Series, style
from powerprior_workbooks.templates.history.inputs import HistoryInputs
from powerprior_workbooks.templates.history.workings import HistoryWorkings

_AXIS_ROWS = 3


def lay_out(book: Book, sheet: Panel, inputs: HistoryInputs, found: HistoryWorkings) -> None:
    endpoint, past, main = inputs.endpoint, inputs.past, found.main
    studies, alone, own = (
        past.size.height,
        endpoint.likelihood(past.row),
        endpoint.estimate(past.row),
    )
    book.workings.heading("Each study alone")
    table = book.workings.table(studies, inputs.in_use)
    estimate = table.column("Estimate", own, None, style.DETAILED)
    ends = [*map(alone.built_in_quantile, (0.025, 0.975))]  # six calls a study would be slow
    lower = table.column("Lower", xl.MIN(estimate, ends[0]), None, style.DETAILED)
    upper = table.column("Upper", xl.MAX(estimate, ends[1]), None, style.DETAILED)
    sheet.heading("What each study found, and what a new trial may find")
    with sheet.side_by_side(at=4) as (left, right):
        table = left.table(studies + 1)
        names: list[Operand] = [xl.IF(xl.ISNUMBER(past.size), past.name & "", "")] * studies
        table.column("Study", [*names, "A new trial (MAP prior)"], None, style.WORDS)
        x, low, high = (
            table.column(
                header,
                [*[each] * studies, predicted[0]],
                name,
                endpoint.value_format,
                tolerance=1e-5,
            )
            for header, each, predicted, name in (
                (endpoint.noun.capitalize(), estimate, main.median, "forest_estimates"),
                ("95% from", lower, main.lower, "forest_lowers"),
                ("95% to", upper, main.upper, "forest_uppers"),
            )
        )
        right.advance(1)
        chart = _chart(book.chart_data, inputs, (x, low, high))
        right.chart_beside(chart, studies + 1 + _AXIS_ROWS)
    sheet.note(
        "A study's interval is from its own data and a flat prior. A new trial's allows for how "
        "studies differ."
    )


def _chart(sheet: Panel, inputs: HistoryInputs, shown: tuple[Column, Column, Column]) -> Chart:
    def series(rows: range, colour: str) -> list[Series]:
        def drawn(value: Expr | int, instead: Expr | int) -> Expr:
            return xl.IF(xl.ISNUMBER(shown[0]), value, instead if len(rows) > 1 else xl.NA())

        table, first = (
            sheet.table(len(rows)),
            xl.MATCH(xl.MAX(inputs.past.size.all), inputs.past.size.all, 0),
        )
        x, low, high = (
            table.column(
                header, drawn(each, xl.INDEX(each.all, first)), None, style.DECIMAL, rows=rows
            )
            for header, each in zip(("Estimate", "From", "To"), shown, strict=True)
        )
        y = table.column("Height", [drawn(-row - 1, -first) for row in rows], rows=rows)
        reach = table.column("Below", x - low), table.column("Above", high - x)
        ends = (Series(end, y, line="none") for end in (low, high))
        return [
            Series(x, y, None, colour, "none", markers=True, interval=reach, is_level=True),
            *ends,
        ]

    count = shown[0].height
    sheet.heading("The forest plot")
    return Chart(
        "",
        "A forest plot: each study's estimate and 95% interval, level with its row in the table, "
        "and last the prediction for a new trial.",
        inputs.endpoint.axis,
        Axis("", low=-count - 0.5, high=-0.5, numbered=False),
        [*series(range(count - 1), style.NAVY), *series(range(count - 1, count), style.ORANGE)],
        legend=False,
        plot_share=count / (count + _AXIS_ROWS),
    )
