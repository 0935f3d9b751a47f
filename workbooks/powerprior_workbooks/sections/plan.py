"""The inputs, notes and assumptions that most templates have."""

from collections.abc import Sequence

from powerprior_workbooks.formula import Column, Expr, Reference
from powerprior_workbooks.layout import ALWAYS, Book, InputColumn, Panel, validation
from powerprior_workbooks.sections.endpoints import ENDPOINTS
from powerprior_workbooks.sections.endpoints.base import TrialEndpoint

DISCOUNT_MEANING = "The discount is the weight that history keeps: 0 ignores it, 1 pools it."
INTERVALS = (
    "Intervals are equal-tailed credible intervals. A narrow interval at a high discount is not "
    "evidence that history is comparable."
)

_SPARE_ROWS = 4
_COMPARABILITY = (
    "Is the outcome defined and measured in the same way, at the same time point?",
    "Were the eligibility criteria and the mix of patients alike?",
    "Did the controls have the same treatment and standard of care?",
    "Are the studies close enough in time, region and setting?",
    "Are the denominators alike, with missing outcomes handled in the same way?",
    "Were the historical studies chosen before the current results were seen?",
)


def endpoint_of(book: Book, outcome: str) -> TrialEndpoint:
    return ENDPOINTS[book.choose("outcome", "Outcome", outcome, ENDPOINTS)]


def defaults_line(**taken: object) -> list[str]:
    """For the console: the defaults that decide a result, as the options that would set them."""
    options = [f"--{name.replace('_', '-')} {x}" for name, x in taken.items() if x is not None]
    return [f"Taken by default: {' '.join(options)}"] if options else []


def with_spares(given: Sequence[object], at_least: int) -> int:
    """How many rows a table of inputs needs."""
    return max(at_least, len(given) + _SPARE_ROWS)


def description(sheet: Panel, endpoint: str | None, sources: str | None, span: int = 10) -> None:
    sheet.input("endpoint", "Endpoint", endpoint, validation.FREE_TEXT, span=span)
    sheet.input("sources", "Sources of the data", sources or None, validation.FREE_TEXT, span=span)
    sheet.gap(5)


def chosen_discount(
    panel: Panel, discounts: Sequence[float], note: str = "0.5 for 50%"
) -> Reference:
    """The discount that the answer is about: of those given, the nearest to a half."""
    chosen = min(discounts, key=lambda discount: (discount == 0, abs(discount - 0.5)))
    label = "Discount for the main analysis"
    return panel.input("chosen_discount", label, chosen, validation.DISCOUNT, note)


def level(panel: Panel) -> Reference:
    return panel.input("level", "Credible level", 0.95, validation.LEVEL)


def discount_table(
    panel: Panel,
    header: str,
    discounts: Sequence[float],
    reasons: Sequence[str | None],
    rows: int,
    *,
    needed: bool,
) -> Column:
    columns = (
        InputColumn("discounts", header, discounts, validation.DISCOUNT, "A discount"),
        InputColumn(
            "discount_reasons", "Reason for including it", reasons, validation.FREE_TEXT, span=4
        ),
    )
    _, (discount, _) = panel.input_table(columns, rows, ALWAYS if needed else None)
    return discount


def assumptions(
    book: Book, *statements: str | Expr, checklist: Sequence[str] = _COMPARABILITY
) -> None:
    """The sheet of what the model takes for granted, with questions to talk through."""
    sheet = book.sheet("Assumptions", "Assumptions", (72, 12, 56), for_reader=True)
    sheet.heading("What the results take for granted")
    for statement in statements:
        if isinstance(statement, str):
            sheet.text(statement)
        else:
            sheet.sentence(None, statement)
        sheet.gap(5)
    if not checklist:
        return
    sheet.heading("Are the historical and current patients comparable?")
    sheet.note(
        "These answers are a record, not a score, and change no result. One serious difference can "
        "be reason enough not to borrow: a discount does not remove bias."
    )
    answer = validation.one_of("Yes", "No", "Unsure").unguarded()
    columns = (
        InputColumn("checklist_answers", "Answer", (), answer),
        InputColumn("checklist_evidence", "Evidence or comment", (), validation.FREE_TEXT),
    )
    with sheet.side_by_side(at=1) as (left, right):
        left.table(len(checklist)).labels("Question", checklist)
        right.input_table(columns, len(checklist), None)
