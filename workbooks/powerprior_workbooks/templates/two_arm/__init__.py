"""Two arms: whether the treatment works, and how much borrowing that conclusion needs."""

from typing import Any

import click

from powerprior_workbooks.formula import xl
from powerprior_workbooks.layout import Book, Template
from powerprior_workbooks.sections import claims, main_analysis, options, plan
from powerprior_workbooks.templates.two_arm import charts, front
from powerprior_workbooks.templates.two_arm.inputs import TwoArmInputs
from powerprior_workbooks.templates.two_arm.results import TwoArmResults
from powerprior_workbooks.templates.two_arm.workings import ALONE, CHOSEN, POOLED, TwoArmWorkings

_WIDTHS = (30, *[12] * 5, 19, *[12] * 4)  # with room for the longest decision


def lay_out(book: Book, **given: Any) -> None:
    purpose = f"Treated against controls that borrow from history. {plan.DISCOUNT_MEANING}"
    sheet = book.front("Two arms", purpose, _WIDTHS)
    top = sheet.reserve(front.ANSWER_ROWS)
    inputs = TwoArmInputs(book, sheet, main_analysis.BorrowOptions.taken_from(given), **given)
    inputs.endpoint.known_answers(book)
    found = TwoArmWorkings(book, inputs)
    shown = TwoArmResults(book, inputs, found)
    book.report.append(front.table(sheet, inputs, shown))
    front.answer(book, top, inputs, found, shown)
    book.report += plan.defaults_line(
        better=None if "better" in given else "higher",
        threshold=None if "threshold" in given else claims.USUAL_THRESHOLD,
        **inputs.main.defaults,
    )
    sheet.charts(
        charts.tipping(book.chart_data, inputs, found), charts.overlay(book.chart_data, inputs)
    )
    chosen, alone, pooled = (found.control[row] for row in (CHOSEN, ALONE, POOLED))
    book.check("No number is withheld", xl.NOT(shown.any_withheld))
    book.check(
        "At the chosen discount the controls lie between no borrowing and full pooling",
        xl.ABS(xl.MEDIAN(chosen, alone, pooled) - chosen) <= 1e-9 * xl.ABS(chosen),
    )
    plan.assumptions(
        book,
        inputs.endpoint.assumptions[0],
        *inputs.main.assumptions,
        *inputs.main.unlisted_priors(inputs.main.method),
        plan.INTERVALS,
        "Only the controls borrow. The two arms are independent, and start from the same prior.",
        "The chance of the claim is a posterior probability, not a p-value. Borrowing can raise "
        "the type I error, which this workbook does not measure.",
        "The tipping point shows what a conclusion rests on. It is not a way to choose the "
        "discount, which belongs in the plan.",
        "A large conflict p-value does not show that history is comparable: a small trial, or a "
        "small discount, can hide a real difference.",
    )


TEMPLATE = Template(
    name="two-arm",
    title="Does the treatment work, and does that depend on borrowing?",
    summary="Treated against control, with a decision and its tipping point.",
    options=(
        click.Option(["--treated"], type=options.COUNTS, help="The treated arm, such as 27/40."),
        options.CURRENT,
        options.HISTORY,
        *options.STUDY_FILE,
        options.OUTCOME,
        claims.BETTER,
        claims.CLAIM,
        claims.MARGIN,
        claims.THRESHOLD,
        options.number(
            "--stop", "Stop if the claim's probability is no more than this. Default: 0.5."
        ),
        *main_analysis.OPTIONS,
        options.DISCOUNTS,
        options.PRIOR,
        options.ENDPOINT_NAME,
    ),
    lay_out=lay_out,
)
