"""Draft wording for the analysis plan, built from the inputs and results."""

from powerprior_workbooks.formula import Expr, Operand, words, xl
from powerprior_workbooks.formula.expressions import joined
from powerprior_workbooks.layout import Book
from powerprior_workbooks.quantities.design import patients_at
from powerprior_workbooks.sections.main_analysis import METHODS
from powerprior_workbooks.templates.design.front import Front
from powerprior_workbooks.templates.design.inputs import DesignInputs
from powerprior_workbooks.templates.design.stored import further_options
from powerprior_workbooks.templates.design.workings import DesignWorkings

_FIXED = (
    "a power prior with a fixed discount of {m.discount.cell}, where 0 ignores them and 1 pools "
    "them"
)
_RANDOM = "a Beta({m.discount_prior[0]}, {m.discount_prior[1]}) prior"
_MAP = "a meta-analytic predictive prior, whose tau has a half-normal prior of scale {m.tau_scale}"
_ROBUST = ". That prior will have weight {m.robust_weight} in a mixture with a vague one"
_BORROWING = {
    "fixed": _FIXED,
    "robust": _FIXED + _ROBUST,
    "random": f"a normalised power prior whose discount has {_RANDOM}",
    "separate": f"a normalised power prior in which each study's discount has {_RANDOM}",
    "map": _MAP,
    "robust-map": _MAP + _ROBUST,
    "by-study": "a power prior with a fixed discount for each study [list them]",
    "table": "a mixture prior [give its table, and how it was derived]",
}
_HOW_FOUND = {
    "continuous": "by numerical integration, with an SD of {i.sd} taken as known",
    "survival": "by enumerating Poisson counts of events over each arm's expected follow-up",
}


def lay_out(
    book: Book, inputs: DesignInputs, found: DesignWorkings, shown: Front, lines: tuple[Expr, Expr]
) -> None:
    """`lines` are the first sheet's answer and its line on the sample size."""
    sheet = book.sheet("Analysis plan", "A draft for the analysis plan", (110, 2), for_reader=True)
    sheet.note(
        "Copy a cell to take its paragraph. Add why any historical patients are comparable, and "
        "why this borrowing and this range were chosen."
    )
    book.show_problem(sheet)
    sheet.paragraph("plan_method", _method(inputs, found), 1300 if inputs.has_looks else 900)
    characteristics = xl.IF(found.is_current, _characteristics(inputs, found, shown), lines[0])
    sheet.paragraph("plan_characteristics", characteristics, 560)
    sizes = shown.sizes.least or shown.sizes.found
    is_found = xl.OR(*(xl.ISNUMBER(each[0]) for each in sizes.values()))
    allowance = " These sizes keep the allocation, and do not allow for dropout."
    sheet.paragraph("plan_sizes", lines[1] & xl.IF(is_found, allowance, ""), 420)
    if book.edition == "portable":
        sheet.heading("To make this workbook again")
        sheet.note(
            "This command follows the inputs as they stand. Change any value in it for another "
            "design. Whoever runs it needs powerprior; with --edition addin, every input is live."
        )
        command = found.stored.command(book, inputs.past, "redesign.xlsx", further_options(inputs))
        sheet.paragraph(
            "remake_command", command, 550 + 30 * (inputs.past.size.height if inputs.past else 0)
        )


def _method(inputs: DesignInputs, found: DesignWorkings) -> Expr:
    name = xl.IF(inputs.name.eq(""), "[name the endpoint]", inputs.name)
    text = "The endpoint is {name}. The trial will assign {i.n_treated} patients to treatment"
    text += " and {i.n_control} to control. " if inputs.has_controls else ", with no controls. "
    if inputs.endpoint.name == "survival":
        text += (
            "They will enter evenly over a time of {i.times[1]}, and be followed for {i.times[0]} "
            "more. Survival is taken to be exponential. "
        )
    elif inputs.follow_up:
        text += "Each will be followed for a time of {i.times[0]}. "
    text += "Each arm's" if inputs.has_controls else "The"
    text += " {noun} will have a {family}({i.initial.first}, {i.initial.second}) initial prior. "
    parts = [inputs.words(text, name=name, family=inputs.endpoint.prior_name)]
    if inputs.past and inputs.borrowing:
        count, arm = (
            xl.COUNTIF(inputs.past.size.all, ">0"),
            "control" if inputs.has_controls else "treated",
        )
        text = (
            f"Historical {arm} patients from {{}} ({{}} {inputs.endpoint.size_noun} in all) will "
        )
        text += f"enter the {arm} arm through {_BORROWING[inputs.main]}. "
        studies = count & xl.IF(count.eq(1), " study", " studies")
        parts.append(words(text, studies, xl.SUM(inputs.past.size.all), m=inputs.borrowing))
        parts += [each & " " for each in inputs.borrowing.unlisted_priors(inputs.main)]
    parts.append(words("The trial will be declared a success if {}.", found.rule_words))
    for row in range(inputs.looks[0].height if inputs.has_looks else 0):
        share, futility, success = (each[row] for each in inputs.looks)
        futile = words("will stop for futility at a probability of {} or less", futility)
        early = words("will stop for success with a threshold of {}", success)
        parts.append(
            words(
                " After {} treated patients ({:%} of its size) it {}, and {}.",
                patients_at(share, inputs.n_treated),
                share,
                xl.IF(futility > 0, futile, "will not stop for futility"),
                xl.IF(success < 1, early, "will not stop for success"),
            )
        )
    return joined(parts)


def _characteristics(inputs: DesignInputs, found: DesignWorkings, shown: Front) -> Expr:
    method = _HOW_FOUND.get(inputs.endpoint.name, "by exact enumeration")
    text = f"Operating characteristics were found {method}. "
    text += "At a control {noun} of {i.rate:value}, the" if inputs.has_controls else "The"
    text += (
        " power is {0:chance} when the treated {noun} is {w.hoped.treated:value}, and the type I "
        "error is {1:error%} (treated {noun} {w.null.treated:value})."
    )
    main = shown.main
    parts = [inputs.words(text, shown.power[main], shown.error[main], w=found)]
    if inputs.has_controls:
        text = (
            " Over {} control {noun}s from {i.low:value} to {i.high:value}, the largest type I "
            "error is {:error%}, at {:value}."
        )
        parts.append(inputs.words(text, found.points, shown.worst[main], shown.worst_rate[main]))
    for row, label in enumerate(inputs.analyses.values()):
        if row != main:
            how: Operand = "no borrowing" if row == 0 else f"the {label.lower()}"
            if inputs.borrowing and label == METHODS["fixed"]:
                how = words("a fixed discount of {}", inputs.borrowing.discount.cell)
            parts.append(words(" With {} it is {:error%}.", how, shown.worst[row]))
    return joined(parts)
