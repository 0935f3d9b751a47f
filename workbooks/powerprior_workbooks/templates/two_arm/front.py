"""The results on the two-arm template's first sheet."""

from powerprior_workbooks.formula import Column, Expr, Reference, xl
from powerprior_workbooks.formula.expressions import joined
from powerprior_workbooks.layout import Book, Panel, PrintedTable, style
from powerprior_workbooks.sections import claims
from powerprior_workbooks.sections.agreement import heterogeneity_line
from powerprior_workbooks.templates.two_arm.inputs import TwoArmInputs
from powerprior_workbooks.templates.two_arm.results import TwoArmResults
from powerprior_workbooks.templates.two_arm.workings import (
    ALONE,
    INTEGRAL_TOLERANCE,
    POOLED,
    TwoArmWorkings,
)

ANSWER_ROWS = 12

_P_VALUE = '[<0.001]"<0.001";0.000'
_COLOURS = {"Go": style.GREEN, "Stop": style.RED, "Consider": style.ORANGE, "Prior": style.RED}
_CONFLICT = (
    "the gap between current and past controls may matter. Go through the Assumptions sheet."
)
_NOT_MAIN = " That is with a fixed discount in place of the main analysis."
_WITHHELD = (
    "built-in formulas cannot vouch for some numbers, so they are withheld. Use the addin edition."
)


def answer(
    book: Book, sheet: Panel, inputs: TwoArmInputs, found: TwoArmWorkings, shown: TwoArmResults
) -> None:
    """The rows at the top."""
    with sheet.side_by_side(at=5) as (left, right):
        decision = left.verdict("decision", "Decision", shown.decision[0], _COLOURS)
        right.result("chance", "Chance of the claim", shown.after[0], style.PROBABILITY)
    book.verify(Reference("chance"), tolerance=INTEGRAL_TOLERANCE)
    lines = [
        _sentence(sheet, inputs, found, shown),
        found.tipping.sentence(sheet, "" if inputs.main.method == "fixed" else _NOT_MAIN),
        _conflict_line(sheet, inputs, found),
        heterogeneity_line(book, sheet, inputs.endpoint, inputs.past, inputs.main.advice),
    ]
    if inputs.main.uses_discount:
        lines.append(inputs.main.discount.reason(sheet, [each.all for each in inputs.past.typed]))
    lines += [  # last, as they are mostly empty
        sheet.warning("conflict_warning", xl.OR(found.in_conflict, found.gap.is_wide), _CONFLICT),
        claims.prior_warning(sheet, "prior_warning", decision, shown.before[0]),
        sheet.warning("withheld_warning", shown.any_withheld, _WITHHELD),
    ]
    book.report += [*lines, (decision, "Decision: ")]


def _sentence(
    sheet: Panel, inputs: TwoArmInputs, found: TwoArmWorkings, shown: TwoArmResults
) -> Reference:
    endpoint, ends = inputs.endpoint, (shown.lower[0], shown.upper[0])
    effect, lower, upper = (
        xl.FIXED(endpoint.in_change_unit(x), shown.digits) for x in (shown.effect[0], *ends)
    )
    interval = endpoint.words(" ({:%} credible interval {} to {})", inputs.level, lower, upper)
    text = endpoint.words(
        "If {}, {} is estimated at {}{unit}{}. The posterior probability that {} is "
        "{:probability}. Decision: {}.",
        inputs.main.words,
        endpoint.effect_words,
        effect,
        xl.IF(xl.COUNT(*ends).eq(2), interval, ""),
        found.claim_words,
        shown.after[0],
        shown.decision[0],
    )
    text = xl.IF(
        xl.COUNT(shown.effect[0], shown.after[0]).eq(2), text, "The main result is withheld."
    )
    return sheet.answer("answer", found.other.unless_stale(text) if found.other else text, lines=3)


def _conflict_line(sheet: Panel, inputs: TwoArmInputs, found: TwoArmWorkings) -> Reference:
    compared = inputs.endpoint.words(
        "The current controls ({:value}) {} with history at full weight ({:value}): {:p}.",
        found.gap.current,
        xl.IF(found.in_conflict, "conflict", "do not clearly conflict"),
        found.gap.history,
        found.conflict[POOLED],
    )
    return sheet.sentence("conflict_line", xl.IF(xl.ISNUMBER(found.conflict[POOLED]), compared, ""))


def table(sheet: Panel, inputs: TwoArmInputs, shown: TwoArmResults) -> PrintedTable:
    def column(header: str, of: Column, number_format: str, *, strong: bool = False) -> Column:
        colours = _COLOURS if of is shown.decision else None
        return rows.column(
            header, shown.sorted(of), None, number_format, strong=strong, colours=colours
        )

    endpoint, effect = inputs.endpoint, inputs.endpoint.effect_format
    sheet.heading("The same analysis at other discounts")
    rows = sheet.table(shown.order.height, xl.ISNUMBER(shown.order))
    rows.column("Discount", _label(inputs, shown), None, style.WORDS)
    printed = {
        "discount": shown.printed,
        "control": column(f"Control {endpoint.noun}", shown.control, endpoint.value_format),
        endpoint.contrast: column(endpoint.effect_header, shown.effect, effect, strong=True),
        "lower": column("Interval from", shown.lower, effect),
        "upper": column("Interval to", shown.upper, effect),
        "chance": column("Chance of the claim", shown.after, style.PROBABILITY, strong=True),
        "decision": column("Decision", shown.decision, style.WORDS, strong=True),
        "borrowed": column(f"{endpoint.size_header} borrowed", shown.borrowed, "#,##0.0"),
    }
    column("Precision gain", shown.gain, "#,##0.0")
    column("Prior chance of claim", shown.before, style.CHANCE)
    printed["conflict"] = column("Conflict p-value", shown.conflict, _P_VALUE)
    sheet.note(
        "The chance of the claim is its posterior probability; the prior chance is from history "
        "and the prior alone. Precision gain is the extra controls that would give the same "
        "precision; conflict can make it negative. A small conflict p-value means that history, at "
        "that discount, did not predict the current controls."
    )
    return PrintedTable(printed, plain=["discount"])


def _label(inputs: TwoArmInputs, shown: TwoArmResults) -> Expr:
    discount, row = shown.sorted(shown.discount), shown.order
    digits = xl.MEDIAN(3, 1 - xl.INT(xl.LOG10(xl.IF(inputs.chosen > 0, inputs.chosen, 1))), 8)
    role = xl.IF(
        row.eq(ALONE + 1), " (no borrowing)", xl.IF(row.eq(POOLED + 1), " (full pooling)", "")
    )
    main = xl.FIXED(discount, digits) if inputs.main.method == "fixed" else inputs.main.label
    return xl.IF(row.eq(1), joined([main, " (main)"]), xl.FIXED(discount, digits) & role)
