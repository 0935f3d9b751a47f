"""Trial design: what borrowing does to the type I error, the power and the sample size."""

from typing import Any

import click

from powerprior_workbooks.formula import ByEdition, Expr, xl
from powerprior_workbooks.formula.expressions import array, expression
from powerprior_workbooks.layout import Book, Template
from powerprior_workbooks.quantities.binary.design import NO_COUNT, EnumeratedDesign
from powerprior_workbooks.quantities.design import PlannedTrial, Truth
from powerprior_workbooks.sections import claims, main_analysis, options, plan
from powerprior_workbooks.templates.design import answer, draft
from powerprior_workbooks.templates.design.decisions import Decisions
from powerprior_workbooks.templates.design.defaults import read_plan
from powerprior_workbooks.templates.design.front import Front
from powerprior_workbooks.templates.design.inputs import DesignInputs
from powerprior_workbooks.templates.design.stopping import StoppingTable
from powerprior_workbooks.templates.design.workings import DesignWorkings

_PURPOSE = (
    "Power is the chance that the planned trial succeeds if the treatment does as well as hoped. "
    "The type I error is the chance that it succeeds although its claim is false. "
    f"{plan.DISCOUNT_MEANING}"
)


def lay_out(book: Book, **given: Any) -> None:
    sheet = book.front("Design", _PURPOSE)
    top = sheet.reserve(answer.ROWS)
    planned = read_plan(book, **given)
    inputs = DesignInputs(book, sheet, planned)
    found = DesignWorkings(book, inputs)
    decisions = Decisions(book, inputs, found)
    shown = Front(book, sheet, inputs, found)
    lines = answer.lay_out(book, top, inputs, found, shown, decisions.at_expected_result())
    book.report += shown.spacing
    if found.main.looks:
        StoppingTable(book, inputs, found, decisions).lay_out(found.main.looks)
    if inputs.has_controls:
        decisions.lay_out(lines[0])
    draft.lay_out(book, inputs, found, shown, lines)
    plan.assumptions(book, *_assumptions(inputs, found))
    _known_answers(book)
    defaults = planned.defaults(given) | (inputs.borrowing.defaults if inputs.borrowing else {})
    book.report += plan.defaults_line(**defaults)


def _assumptions(inputs: DesignInputs, found: DesignWorkings) -> list[str | Expr]:
    noun = inputs.endpoint.noun
    statements: list[str | Expr] = [f"{inputs.endpoint.assumptions[0]} Nobody drops out."]
    if found.is_piecemeal:
        statements.append(
            "Each arm's follow-up is taken at its expected value for the true hazard, and its "
            "events as a Poisson count. That is an approximation, which is poorer with few events."
        )
    statements.append(
        "A look sees the complete results of its share of each arm. The type I error takes it that "
        "every stop for futility is obeyed."
        if inputs.has_looks
        else "The trial is analysed once, with every planned patient."
    )
    statements.append(
        "The historical results are known and fixed. They inform the control arm alone. Borrowing "
        f"gains power by assuming that the control {noun} has not drifted. If it has, the type I "
        "error rises on one side of history and the power falls on the other. The worst type I "
        f"error, and all that must meet the cap, are taken over {found.points} {noun}s spread over "
        "the plausible range. They say nothing of any outside it."
        if inputs.has_controls
        else "The benchmark is known without error, and the cap applies there alone. Any history "
        "is of earlier patients on this treatment, and informs the trial's only arm."
    )
    if inputs.borrowing:
        statements.append(
            "The random discount is a normalised power prior. The robust mixture is the power "
            "prior at the chosen discount, mixed with a vague prior."
        )
        statements += inputs.borrowing.unlisted_priors(*inputs.analyses)
    return statements


def _known_answers(book: Book) -> None:
    """With one patient an arm, a claim has probability 5/6 if they differ its way."""
    one, flat, truth = expression(1), xl.PP_BETA(1, 1), Truth(expression(0.7), expression(0.4))
    for direction, needed, label, expected in (
        ("greater", array(1, NO_COUNT), "0.7 × (1 - 0.4)", 0.7 * 0.6),
        ("less", array(NO_COUNT, 0), "(1 - 0.7) × 0.4", 0.3 * 0.4),
    ):
        summed = EnumeratedDesign(direction == "greater", 1, 1, array(0, 1), needed).success(truth)
        called = PlannedTrial(xl.PP_RULE(direction, 0.8), one, one, flat, flat).success(truth)
        case = f"One patient an arm, “{direction}”, threshold 0.8: {label}"
        book.known_answer(case, ByEdition(summed, called), expected)


def _numbers(name: str, example: str, meaning: str) -> click.Option:
    return click.Option([name], type=options.Numbers(example), help=meaning)


TEMPLATE = Template(
    name="design",
    title="What does borrowing do to the type I error and the power?",
    summary="Type I error, power and sample size for a planned trial with one arm or two.",
    options=(
        options.HISTORY,
        *options.STUDY_FILE,
        options.OUTCOME,
        options.number("--n-treated", "The planned size of the treated arm.", "PATIENTS"),
        options.number("--n-control", "The planned size of the control arm.", "PATIENTS"),
        options.number("--benchmark", "For one arm, in place of --n-control: the value to beat."),
        options.number("--sd", "The SD of one patient's outcome. Default: history's."),
        options.number("--accrual", "For survival: how long enrolment takes."),
        options.number(
            "--follow-up",
            "For survival, the time from the end of accrual to the analysis. For a rate, each "
            "patient's exposure: 1 by default.",
        ),
        claims.BETTER,
        claims.CLAIM,
        claims.MARGIN,
        claims.THRESHOLD,
        options.number("--relevant", "A second criterion: an effect that must be passed as well."),
        options.number("--relevant-threshold", "The probability needed for that. Default: 0.5."),
        options.number(
            "--effect",
            "The true effect, for the power: treated minus control (or benchmark), or their ratio "
            "for rates and survival. Default for non-inferiority: none.",
        ),
        _numbers(
            "--looks",
            "SHARE,...",
            "Interim looks, as shares of the planned size (0.5) or as treated patients (20,40).",
        ),
        _numbers(
            "--futility",
            "P,...",
            "Stop at a look if the claim's probability is no more than this. Default: 0.5.",
        ),
        _numbers(
            "--early-success", "P,...", "Stop at a look if it is above this. Default: 1, never."
        ),
        *main_analysis.OPTIONS,
        click.Option(
            ["--control-rate", "--control-mean"],
            type=options.NUMBER,
            help="The expected control rate, mean or hazard. Default: history's.",
        ),
        click.Option(
            ["--range", "rate_range"],
            type=options.Numbers("LOW,HIGH", exactly=True),
            help="The plausible control values. Default: the MAP prior's 95% interval.",
        ),
        options.number("--power", "The power wanted, for the sample size. Default: 0.8."),
        options.number(
            "--cap", "The cap on the type I error over the range. Default: twice 1 - threshold."
        ),
        options.number(
            "--doubt", "For the assurance: the chance that the claim is false. Default: 0.05."
        ),
        options.PRIOR,
        options.ENDPOINT_NAME,
    ),
    lay_out=lay_out,
)
