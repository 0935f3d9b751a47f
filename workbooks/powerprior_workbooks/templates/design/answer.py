"""The lines that open the design's first sheet."""

from powerprior_workbooks.formula import Expr, Reference, words, xl
from powerprior_workbooks.layout import WITHHELD, Book, Panel
from powerprior_workbooks.sections.agreement import heterogeneity_line
from powerprior_workbooks.templates.design.front import Front
from powerprior_workbooks.templates.design.inputs import DesignInputs
from powerprior_workbooks.templates.design.review import NOT_SOUGHT
from powerprior_workbooks.templates.design.sizes import CAP_COLOURS, WITHIN, against_cap
from powerprior_workbooks.templates.design.workings import NO_ANSWER, DesignWorkings

REMEDY = "run the command on the Analysis plan sheet"
ROWS = 12


def lay_out(
    book: Book,
    sheet: Panel,
    inputs: DesignInputs,
    found: DesignWorkings,
    shown: Front,
    decision: Expr,
) -> tuple[Reference, Reference]:
    """It gives back the answer, and the line on the sample size."""
    fresh, is_current = found.stored.unless_stale, found.is_current
    subject = "the decision boundaries were" if inputs.is_enumerated else "the results were"
    text = fresh(_answer(inputs, found, shown), "boundaries", subject, REMEDY)
    end, is_long = sheet.row + ROWS, inputs.has_controls and not inputs.is_enumerated
    answer = sheet.answer(
        "answer", text, lines=3 if is_long or inputs.main not in ("alone", "fixed") else 2
    )
    verdict = xl.IF(is_current, against_cap(shown.worst[shown.main], inputs.cap), WITHHELD)
    sheet.verdict("cap_verdict", "Type I error", verdict, CAP_COLOURS)
    lines = [answer]
    if shown.largest is not None:
        limit = fresh(_limit(inputs, shown.largest), "limit", "the largest discount was", REMEDY)
        lines.append(sheet.sentence("limit_line", limit, when=is_current))
    sizes = fresh(_size(inputs, shown), "sizes", "the sample sizes were", REMEDY)
    size_line = sheet.sentence("size_line", sizes, lines=2, when=is_current)
    lines += [size_line, sheet.sentence("decision_line", decision, when=is_current)]
    if inputs.follow_up:
        lines.append(sheet.sentence("events_line", _events(book, inputs, found)))
    if inputs.borrowing and inputs.past:
        if inputs.borrowing.uses_discount:
            lines.append(
                inputs.borrowing.discount.reason(sheet, [x.all for x in inputs.past.typed])
            )
        advice = inputs.borrowing.advice
        lines.append(heterogeneity_line(book, sheet, inputs.endpoint, inputs.past, advice))
    while sheet.row < end:
        sheet.gap(1)
    book.report += lines
    return answer, size_line


def _answer(inputs: DesignInputs, found: DesignWorkings, shown: Front) -> Expr:
    main, worst = shown.main, shown.worst[shown.main]
    effect = inputs.words("a treated {noun} of {:value}", found.hoped.treated)
    if inputs.is_ratio:
        effect = inputs.words("a {noun} ratio of {i.effect}")
    verdict = words("{} of {:exact%}.", xl.LOWER(against_cap(worst, inputs.cap)), inputs.cap)
    results = inputs.words(
        "the power is {:chance} (for {}) and the type I error is {:error%}",
        shown.power[main],
        effect,
        shown.error[main],
    )
    if not inputs.has_controls:
        start = inputs.words("With {i.n_treated} patients and a benchmark of {i.rate:value}")
        if inputs.borrowing:
            start &= ", if " & xl.SUBSTITUTE(inputs.borrowing.words, "controls", "patients")
        return words("{}, {}: {}", start, results, verdict)
    return inputs.words(
        "If {i.borrowing.words} and the true control {noun} is {i.rate:value}, {}. Between control "
        "{noun}s of {i.low:value} and {i.high:value}, the type I error is worst at {:value}, where "
        "it is {:error%}: {}",
        results,
        shown.worst_rate[main],
        worst,
        verdict,
    )


def _within(inputs: DesignInputs) -> Expr:
    return words("within {:exact%}" + " over that range" * inputs.has_controls, inputs.cap)


def _limit(inputs: DesignInputs, largest: Expr) -> Expr:
    within = _within(inputs) & ", without the looks," * inputs.has_looks
    none = words(
        "Even with no borrowing, the type I error does not stay {}, so no largest discount is "
        "given.",
        _within(inputs) & " without the looks" * inputs.has_looks,
    )
    every = words("Every discount, up to pooling, keeps the type I error {}.", _within(inputs))
    some = words("The largest discount that keeps the type I error {} is {}.", within, largest)
    line = xl.IF(largest.eq(NO_ANSWER), none, xl.IF(largest.eq(1), every, some))
    return xl.IF(largest.eq(NOT_SOUGHT), "", line)


def _size(inputs: DesignInputs, shown: Front) -> Expr:
    sizes = shown.sizes
    goal = words("{:exact%} power with a type I error {}", inputs.power, _within(inputs))
    if not sizes.is_searched:
        return _first_tried(inputs, shown, goal)
    stable, least = sizes.found[inputs.main][:2], sizes.least[inputs.main][:2]
    takes = words("{} takes {}", goal, sizes.patients(*stable))
    fewer = words(" As few as {} treated can do, but not every size from there.", least[0])
    fewer = xl.IF(least[0] < stable[0], fewer, "")
    # The type I error is sawtooth too, so it may dip under a tight cap at a few sizes only.
    isolated = words(
        "{} is reached at {}, but sizes beside that may fail: no run of larger sizes was found "
        "that all have it.",
        goal,
        sizes.patients(*least),
    )
    has_stable, has_least = xl.ISNUMBER(stable[0]), xl.ISNUMBER(least[0])
    if not inputs.borrowing:
        otherwise = xl.IF(has_least, isolated, words("No size was found that has {}.", goal))
        return xl.IF(has_stable, words("{}.{}", takes, fewer), otherwise)
    alone = sizes.found["alone"][:2]
    has_alone, both = xl.ISNUMBER(alone[0]), "{} and {}" if inputs.has_controls else "{}"
    against = xl.IF(has_alone, words(f", against {both} without.", *alone), ".")
    nor = xl.IF(
        xl.OR(has_least, xl.ISNUMBER(sizes.least["alone"][0])),
        " Without borrowing, no run of sizes was found.",
        " Nor was one without borrowing.",
    )
    instead = xl.IF(
        has_alone, words(" Without borrowing it takes {}.", sizes.patients(*alone)), nor
    )
    otherwise = xl.IF(has_least, isolated, words("no size was found that has {}.", goal))
    return xl.IF(
        has_stable,
        words("{} with this borrowing{}{}", takes, against, fewer),
        words("With this borrowing, {}{}", otherwise, instead),
    )


def _first_tried(inputs: DesignInputs, shown: Front, goal: Expr) -> Expr:
    sizes, main = shown.sizes, shown.main
    treated, control, _, _ = sizes.found[inputs.main]
    tried = words(
        "Treated sizes were tried in steps of {}, up to {}.", *(sizes.treated[k] for k in (0, -1))
    )
    first = words("The first that has {} is {}.", goal, sizes.patients(treated, control))
    will_do = xl.AND(
        shown.power[main] >= inputs.power, against_cap(shown.worst[main], inputs.cap).eq(WITHIN)
    )
    return words(
        "{} {}{}",
        tried,
        xl.IF(xl.ISNUMBER(treated), first, words("None has {}.", goal)),
        xl.IF(will_do, " The planned size has it.", ""),
    )


def _events(book: Book, inputs: DesignInputs, found: DesignWorkings) -> Expr:
    sheet, parts = book.workings, []
    sheet.heading("The events that are expected")
    arms = [("treated", inputs.n_treated), ("control", inputs.n_control)]
    for (arm, patients), size, rate in zip(
        arms, found.main.sizes(found.hoped), found.hoped, strict=True
    ):
        if patients is not None:
            events = sheet.result(f"{arm}_events_expected", arm.capitalize(), size * rate)
            parts.append(words("{:0} events in the {} {} patients", events, patients, arm))
    times = "followed for {} each"
    if inputs.endpoint.name == "survival":
        times = "enrolled over {1} and followed for {0} more"
    expected = words(" and ".join(["{}"] * len(parts)), *parts)
    return words("At that effect, expect about {}, {}.", expected, words(times, *inputs.times))
