"""The two-arm template's plan and data."""

from collections.abc import Sequence

from powerprior_workbooks.layout import Book, Panel, validation
from powerprior_workbooks.quantities.borrowing import Borrowing
from powerprior_workbooks.sections import claims, plan
from powerprior_workbooks.sections.endpoints.base import GivenStudy
from powerprior_workbooks.sections.given import Controls, Data, StudyFile, at_most
from powerprior_workbooks.sections.main_analysis import BorrowOptions, MainAnalysis

_MOST_DISCOUNTS = 12
_EXAMPLE_TREATED = GivenStudy(415, 558, "New trial")
_EXAMPLE = Controls(
    GivenStudy(426, 592, "New trial"),
    [GivenStudy(417, 576), GivenStudy(90, 111), GivenStudy(49, 62), GivenStudy(376, 487)],
    "Rotavirus vaccine: Liu 2018, Pharm Stat 17:61-73. The margin is only an illustration.",
    ["No data given, so this is the worked example: a rotavirus vaccine trial."],
    is_example=True,
)


class TwoArmInputs:
    def __init__(
        self,
        book: Book,
        sheet: Panel,
        borrowing: BorrowOptions,
        treated: GivenStudy | None = None,
        current: GivenStudy | None = None,
        history: Sequence[GivenStudy] = (),
        data: Data | None = None,
        outcome: str | None = None,
        better: str | None = None,
        claim: str | None = None,
        margin: float | None = None,
        threshold: float = claims.USUAL_THRESHOLD,
        stop: float = 0.5,
        discounts: Sequence[float] = (0.1, 0.25, 0.5, 0.75),
        prior: Sequence[float] = (),
        endpoint_name: str | None = None,
    ) -> None:
        treated, arm = _read(treated, current, history, data, outcome)
        endpoint = self.endpoint = plan.endpoint_of(book, arm.outcome)
        book.record_source(arm.notes, arm.provenance)
        prior = prior or ((0.5, 0.5) if arm.is_example else endpoint.usual_prior(arm.history))
        if arm.is_example and claim != "superiority":
            claim, margin = "non-inferiority", 0.03 if margin is None else margin
        main = self.main = MainAnalysis(book, endpoint, borrowing, arm.history, prior)
        others = sorted({*discounts} - {0, 1, main.discount.value})
        at_most(_MOST_DISCOUNTS, others, "other discounts")
        sheet.heading("The plan and the data")
        usual_name = "Vaccine response" if arm.is_example else None
        plan.description(sheet, endpoint_name or usual_name, arm.source)
        with sheet.side_by_side(at=5) as (left, right):
            self.claim = claims.ArmClaim(left, endpoint, better, claim, margin)
            self._cut_offs(left, threshold, stop)
            use = "for the main analysis" if main.uses_discount else "to compare with"
            self.chosen = main.discount.input(right, label=f"Discount {use}")
            self.level, initial = plan.level(right), endpoint.prior_inputs(book, right, prior)
        sheet.gap()
        with sheet.side_by_side(at=6) as (left, right):
            new, now = (
                endpoint.study_table(book, left, prefix, header, [study], may_be_empty=False)
                for prefix, header, study in (
                    ("treated", "Treated", treated),
                    ("current", "Current controls", arm.current),
                )
            )
            header, rows = "Historical controls", plan.with_spares(arm.history, 6)
            self.past = endpoint.study_table(
                book, left, "hist", header, arm.history, rows, extra=main.study_columns
            )
            rows = plan.with_spares(others, 7)
            self.other = plan.discount_table(
                right, "Other discounts", others, (), rows, needed=False
            )
            right.note("No borrowing (0) and full pooling (1) are always shown.")
        sheet.gap(5)
        main.inputs(sheet, self.past, initial)
        after = initial.updated(new.data)
        self.treated = endpoint.held(
            book, "treated_posterior", "The treated arm's posterior", after
        )
        self.size = now.total_size
        self.controls = Borrowing(initial, now.data, self.past.data)

    def _cut_offs(self, panel: Panel, go: float, stop: float) -> None:
        note = "Go if the claim's chance is above this"
        self.threshold = claims.threshold_input(panel, go, "Cut-off for Go", note)
        allowed = validation.between(0, 1, "0.5 for 50%")
        note = "Stop at this or less; Consider in between"
        self.stop = panel.input("stop_threshold", "Cut-off for Stop", stop, allowed, note)
        demand = "The cut-off for Stop must not be above the one for Go"
        panel.require(self.stop, self.stop <= self.threshold, demand)


def _read(
    treated: GivenStudy | None,
    current: GivenStudy | None,
    history: Sequence[GivenStudy],
    data: Data | None,
    outcome: str | None,
) -> tuple[GivenStudy, Controls]:
    """What the options say between them; the example if there are no data."""
    if not (treated or current or history or data) and outcome in (None, "binary"):
        return _EXAMPLE_TREATED, _EXAMPLE
    file = StudyFile(data, outcome)
    [current], history = file.take("--current", current), file.take("--history", history)
    [treated] = file.take("--treated", treated)
    return treated, Controls(
        current, history, file.name, file.notes, False, file.provenance, file.outcome
    )
