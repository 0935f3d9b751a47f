"""The results on the discount grid's first sheet."""

from powerprior_workbooks.formula import Reference, xl
from powerprior_workbooks.layout import Book, Panel, PrintedTable, style
from powerprior_workbooks.sections.agreement import heterogeneity_line
from powerprior_workbooks.templates.discount_grid.inputs import GridInputs
from powerprior_workbooks.templates.discount_grid.workings import GridWorkings

ANSWER_ROWS = 7


def lay_out(book: Book, top: Panel, sheet: Panel, inputs: GridInputs, found: GridWorkings) -> None:
    lines = [*_sentences(top, inputs, found), found.gap.warning(top)]
    lines.append(heterogeneity_line(book, top, inputs.endpoint, inputs.past))
    sheet.heading("2. The results")
    book.report += [_table(sheet, inputs, found), *lines, *_warnings(sheet, inputs, found)]


def _sentences(sheet: Panel, inputs: GridInputs, found: GridWorkings) -> list[Reference]:
    words = inputs.endpoint.words
    estimate = words(
        "If history counts at {i.chosen:%} weight, the control {noun} is estimated at {:value} "
        "({i.level:%} credible interval {:value} to {:value})",
        *found.chosen,
        i=inputs,
    )
    above = words(
        ", and the posterior probability that it is above {:value} is {:chance}.",
        inputs.benchmark,
        found.chosen_above,
    )
    same = words(
        "The conclusion is the same at every discount in the grid: “{}” the benchmark.",
        xl.LOWER(found.first_conclusion),
    )
    changes = words(
        "The conclusion about the benchmark changes{}.", xl.MID(found.all_changes, 5, 999)
    )
    none = "Enter a benchmark to see whether a conclusion depends on the discount."
    cut_off = words(" “Above” takes a chance over {:exact%}.", inputs.threshold)
    conclusion = xl.IF(found.all_changes.eq(""), same, changes) & cut_off
    conclusion = xl.IF(inputs.has_benchmark, conclusion, none)
    moves = words("Borrowing moves the estimate by up to {:change}{unit}", found.largest_shift)
    matters = words(": {} to matter (the plan says {:change} would).", found.matters, inputs.change)
    return [
        sheet.answer("answer", estimate & xl.IF(inputs.has_benchmark, above, ".")),
        sheet.sentence("conclusion_line", conclusion),
        sheet.sentence("change_line", moves & xl.IF(found.matters.eq(""), ".", matters)),
    ]


def _warnings(sheet: Panel, inputs: GridInputs, found: GridWorkings) -> list[Reference]:
    listed, lines = inputs.discount.all, []
    with sheet.side_by_side(at=6) as (left, right):
        message = "the grid has no 0, so the analysis without history is missing."
        lines.append(left.warning("zero_warning", xl.MIN(listed) > 0, message))
        message = "a discount is in the grid twice."
        lines.append(right.warning("duplicate_warning", xl.SUM(found.is_repeated.all) > 0, message))
    message = "the main analysis's discount is not in the grid, so these lines omit it."
    return [
        *lines,
        sheet.warning("main_warning", xl.ISNA(xl.MATCH(inputs.chosen, listed, 0)), message),
    ]


def _table(sheet: Panel, inputs: GridInputs, found: GridWorkings) -> PrintedTable:
    endpoint, discount = inputs.endpoint, inputs.discount
    table, value = sheet.table(discount.height, inputs.in_use), endpoint.value_format
    role = xl.IF(
        discount.eq(0), " (history ignored)", xl.IF(discount.eq(1), " (history pooled)", "")
    )
    label = xl.IF(xl.ROUND(discount, 2).eq(discount), xl.FIXED(discount, 2), discount)
    table.column("Discount", label & role, None, style.WORDS)
    summaries = {
        "mean": table.column(
            f"Estimated {endpoint.noun}", found.mean, "posterior_means", value, strong=True
        ),
        "sd": table.column("Standard deviation", found.sd, "posterior_sds", value),
        "lower": table.column("Interval from", found.lower, "posterior_lowers", value),
        "upper": table.column("Interval to", found.upper, "posterior_uppers", value),
        "shift": table.column(
            "Shift due to history", found.shift, "mean_shifts", endpoint.change_format
        ),
    }
    patients = discount * inputs.past.total_size
    borrowed = table.column(
        f"{endpoint.size_header} borrowed", patients, "patients_borrowed", style.ONE_DECIMAL
    )
    parameters = {
        name: table.column(f"Posterior {name}", each, f"posterior_{name}s", style.TWO_DECIMALS)
        for name, each in zip(endpoint.parameter_names, found.parameters, strict=True)
        if not found.are_moments
    }
    table.when = sheet.valid_and(xl.ISNUMBER(discount), inputs.has_benchmark)
    above = table.column("Chance above benchmark", found.above, "probs_above", style.CHANCE)
    table.column("Conclusion", found.conclusion, "conclusions", style.WORDS)
    columns = {
        "discount": discount,
        **parameters,
        **summaries,
        "prob_above": above,
        "borrowed": borrowed,
    }
    return PrintedTable(columns, plain=["discount", *parameters, "borrowed"])
