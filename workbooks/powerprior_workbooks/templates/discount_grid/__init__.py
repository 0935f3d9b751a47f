"""The discount grid: how the control rate depends on the weight given to history."""

from typing import Any

from powerprior_workbooks.formula import xl
from powerprior_workbooks.layout import Book, Template
from powerprior_workbooks.quantities.claims import TIE
from powerprior_workbooks.sections import options, plan
from powerprior_workbooks.templates.discount_grid import charts, front
from powerprior_workbooks.templates.discount_grid.inputs import GridInputs
from powerprior_workbooks.templates.discount_grid.workings import GridWorkings


def lay_out(book: Book, **given: Any) -> None:
    purpose = f"The same analysis at several discounts. {plan.DISCOUNT_MEANING}"
    sheet = book.front("Discount grid", purpose)
    top = sheet.reserve(front.ANSWER_ROWS)
    inputs = GridInputs(book, sheet, **given)
    found = GridWorkings(book, inputs)
    front.lay_out(book, top, sheet, inputs, found)
    sheet.charts(
        *(each(book.chart_data, inputs, found) for each in (charts.means, charts.densities))
    )
    plan.assumptions(
        book,
        *inputs.endpoint.assumptions,
        plan.INTERVALS,
        "The grid shows what follows from each discount. It does not say which discount is right, "
        "and it should not be searched for the most welcome result.",
        "A conclusion that holds at every value of the grid may still fail between them.",
    )
    inputs.endpoint.known_answers(book)
    means, ends = found.mean.all, (found.alone, found.gap.history)
    book.check(
        "Every estimate lies between the current-only estimate and history's own",
        xl.AND(xl.MIN(means) >= xl.MIN(*ends) - TIE, xl.MAX(means) <= xl.MAX(*ends) + TIE),
    )
    book.check("Every discount has its result", xl.COUNT(means).eq(xl.COUNT(inputs.discount.all)))


TEMPLATE = Template(
    name="discount-grid",
    title="How much does the control rate depend on borrowing?",
    summary="The control rate at each of several fixed discounts.",
    options=(
        options.CURRENT,
        options.HISTORY,
        *options.STUDY_FILE,
        options.OUTCOME,
        options.DISCOUNTS,
        options.number("--benchmark", "A value to beat, such as a rate of 0.55."),
        options.number(
            "--threshold", "The chance needed to conclude that it is beaten. Default: 0.5."
        ),
        options.number(
            "--meaningful-change", "A shift in the rate that would matter: 0.05 for 5 points."
        ),
        options.PRIOR,
        options.ENDPOINT_NAME,
    ),
    lay_out=lay_out,
)
