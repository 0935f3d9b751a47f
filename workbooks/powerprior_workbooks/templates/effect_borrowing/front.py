"""The results on the effect-borrowing template's first sheet."""

from dataclasses import replace

from powerprior_workbooks.formula import Column, Expr, Reference, words, xl
from powerprior_workbooks.layout import (
    ALWAYS,
    DISCOUNT_AXIS,
    Axis,
    Book,
    Chart,
    InputColumn,
    Panel,
    PrintedTable,
    SheetTable,
    style,
    validation,
)
from powerprior_workbooks.quantities.estimates import PowerMethod, RobustMethod
from powerprior_workbooks.sections import claims, plan
from powerprior_workbooks.sections.tipping import ScannedEffect
from powerprior_workbooks.templates.effect_borrowing import headline
from powerprior_workbooks.templates.effect_borrowing.inputs import (
    METHODS,
    RIGHT,
    WEIGHT,
    EffectInputs,
)
from powerprior_workbooks.templates.effect_borrowing.operating import OperatingResults
from powerprior_workbooks.templates.effect_borrowing.workings import MethodWorkings

_NOT_THE_SAME = (
    "A discount and a mixture weight are not the same thing, so do not compare their numbers. A "
    "discount keeps a set fraction of the earlier evidence, whatever the trial shows. A weight is "
    "the prior chance that the earlier evidence applies in full, and the trial revises it."
)
_CONDITIONS = (
    "If the earlier evidence is kept at {:weight%} (power prior)",
    "If the earlier evidence has a {:weight%} chance of applying (robust mixture)",
)
_SHARES = (("Share borrowed", style.SHARE), ("Weight after trial", "0.000"))
_AXES = (
    "Discount (fraction of earlier evidence kept)",
    "Weight (prior chance that earlier evidence applies)",
)


def lay_out(book: Book, top: Panel, sheet: Panel, inputs: EffectInputs) -> None:
    estimates, found, answers = inputs.estimates, list[MethodWorkings](), list[Reference]()
    claim_words = _wording(book, inputs)
    methods = PowerMethod(book, estimates), RobustMethod(book, estimates, inputs.vague)
    rows = plan.with_spares(max(inputs.amounts, key=len), 9)
    sheet.heading("2. The two methods")
    both = sheet.reserve(4)
    sheet.note(_NOT_THE_SAME)
    sheet.gap()
    with sheet.side_by_side(at=RIGHT, gutter=1) as panels:
        for k, (name, noun) in enumerate(zip(METHODS, ("discount", "weight"), strict=True)):
            title = METHODS[name]
            role = xl.IF(inputs.primary.eq(title), " (primary)", " (secondary)")
            panels[k].sentence(None, title & xl.IFERROR(role, ""), style.HEADING, when=ALWAYS)
            lines, allowed = panels[k].reserve(2), (validation.DISCOUNT, WEIGHT)[k]
            column = InputColumn(
                f"{noun}s",
                noun.capitalize(),
                inputs.amounts[k],
                allowed,
                f"A {noun}",
                1,
                style.AMOUNT,
            )
            table, [listed] = panels[k].input_table([column], rows)
            each = MethodWorkings(
                book, name, title, noun, methods[k], estimates.claim, inputs.chosen[k], listed
            )
            text = _answer(inputs, each, words(_CONDITIONS[k], inputs.chosen[k]), claim_words)
            answers.append(both.sentence(f"{name}_answer", text, lines=2))
            before = "Before the trial, at the main {}, the claim's probability was {:probability}."
            lines.sentence(f"{name}_prior_line", words(before, noun, each.before[0]))
            printed = _table(table, inputs, each, listed, *_SHARES[k])
            book.report += [printed, answers[k], each.tipping.sentence(lines), ""]
            found.append(each)
    operating = OperatingResults(book, inputs)
    book.report += [
        _NOT_THE_SAME,
        "",
        *headline.lay_out(book, top, inputs, found, answers, operating),
    ]
    _key(sheet, inputs)
    book.report += _warnings(top, sheet, inputs, found[1])
    sheet.charts(*(_chart(book, inputs, x, y) for x, y in zip(found, _AXES, strict=True)))
    sheet.heading("3. Type I error, power and effective sample size")
    operating.table(sheet)
    pooled = xl.ABS(found[0].at_ends[-1] - found[1].at_ends[-1]) < 1e-9
    book.check("A discount of 1 and a weight of 1 give the same probability", pooled)
    book.check("Both tipping points are known", xl.AND(*(each.tipping.are_known for each in found)))


def _chart(book: Book, inputs: EffectInputs, found: MethodWorkings, across: str) -> Chart:
    amount, *numbers = found.drawn
    mean, lower, upper, boundary = map(
        inputs.measure.shown, (*numbers, inputs.estimates.claim.boundary)
    )
    effect = ScannedEffect(amount, mean, lower, upper, boundary, Axis("Effect, as in the table"))
    axis = replace(DISCOUNT_AXIS, title=across)
    return found.tipping.chart(book.chart_data, found.title, axis, effect)


def _wording(book: Book, inputs: EffectInputs) -> Reference:
    """The claim in words, on the workings."""
    sheet, measure, of = book.workings, inputs.measure, inputs.estimates
    sheet.heading("For the sentences")
    scale = xl.IF(measure.is_ratio, xl.EXP(xl.MIN(of.trial.mean, of.past.mean)), 1)
    finest = xl.MIN(of.trial.sd, of.past.sd) * scale
    finest = sheet.result("finest_step", "Smaller standard error, as shown", finest, style.DETAILED)
    sheet.result(measure.digits, "Decimals in the sentences", xl.MAX(2, -xl.INT(xl.LOG10(finest))))
    side, value = xl.IF(of.claim.is_higher, "above", "below"), measure.shown(of.claim.boundary)
    claim = words("the {} is {} {}", measure.words, side, xl.ROUND(value, measure.digits + 1))
    return sheet.sentence("claim_words", claim)


def _answer(
    inputs: EffectInputs, found: MethodWorkings, condition: Expr, claim_words: Expr
) -> Expr:
    measure, of, ends = inputs.measure, inputs.estimates, (found.lower[0], found.upper[0])
    interval = words(" ({:%} credible interval {} to {})", of.level, *map(measure.say, ends))
    verdict = claims.verdict(
        of.claim,
        found.after[0],
        found.before[0],
        "the claim is met",
        "the claim is not met",
        "no verdict, as the prior alone passes the cut-off",
    )
    return words(
        "{}, the {} is estimated at {}{}. The posterior probability that {} is {:probability}: {}.",
        condition,
        measure.words,
        measure.say(found.mean[0]),
        xl.IF(xl.COUNT(*ends).eq(2), interval, ""),
        claim_words,
        found.after[0],
        verdict,
    )


def _warnings(
    top: Panel, sheet: Panel, inputs: EffectInputs, robust: MethodWorkings
) -> list[Reference]:
    lopsided = "an interval is lopsided about its estimate. Check the numbers and the measure."
    narrow = (
        "the vague prior is hardly wider than the trial's own result. Check its SD and its units."
    )
    unsettled = (
        "an interval is withheld, as the search for it did not settle. Use the addin edition."
    )
    is_short = xl.COUNT(robust.lower.all, robust.upper.all) < 2 * xl.COUNT(robust.share.all)
    return [
        top.warning("interval_warning", xl.OR(*inputs.evidence.lopsided), lopsided),
        top.warning("vague_warning", inputs.vague.sd < 2 * inputs.estimates.trial.sd, narrow),
        sheet.warning("withheld_warning", is_short, unsettled),
    ]


def _table(
    table: SheetTable,
    inputs: EffectInputs,
    found: MethodWorkings,
    listed: Column,
    share: str,
    shown: str,
) -> PrintedTable:
    """Its rows are one above those of the workings, which start with the main analysis."""

    def effect(header: str, column: Column, suffix: str) -> Column:
        value = claims.or_withheld(column.below, inputs.measure.shown(column.below))
        return table.column(header, value, f"{name}_{suffix}", "0.000", strong=column is found.mean)

    name, after, table.when = found.name, found.after.below, xl.ISNUMBER(found.amount.below)
    verdict = claims.verdict(inputs.estimates.claim, after, found.before.below, "Met", "Not met")
    table.column(share, found.share.below, f"{name}_shares", shown)
    printed = {
        found.noun: listed,
        "estimate": effect("Estimate", found.mean, "means"),
        "lower": effect("Interval from", found.lower, "lowers"),
        "upper": effect("Interval to", found.upper, "uppers"),
        "chance": table.column(
            "Chance of claim", after, f"{name}_chances", style.PROBABILITY, strong=True
        ),
        "claim": table.column(
            "Claim", verdict, f"{name}_verdicts", style.WORDS, colours=headline.COLOURS
        ),
    }
    return PrintedTable(printed, plain=[found.noun])


def _key(sheet: Panel, inputs: EffectInputs) -> None:
    measure = inputs.measure
    sheet.note(
        "Share borrowed is how much of the estimate is owed to the earlier evidence. Weight after "
        "trial is the chance that the earlier evidence applies, once the trial has been seen. "
        f"“{claims.PRIOR_PASSES}” means that the cut-off was passed before the trial, which "
        "therefore shows nothing by passing it."
    )
    coarse = " Three decimals are too few here: enter the estimates in smaller units."
    is_coarse = xl.AND(measure.digits > 3, xl.NOT(measure.is_ratio))
    scale = words(
        "Estimates and intervals are for the {}.{}", measure.words, xl.IF(is_coarse, coarse, "")
    )
    sheet.sentence("scale_line", scale, style.NOTE)
