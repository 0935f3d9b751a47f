"""The discount grid's plan and data."""

from collections.abc import Sequence

from powerprior_workbooks.formula import xl
from powerprior_workbooks.layout import Book, Panel, validation
from powerprior_workbooks.quantities.borrowing import Borrowing
from powerprior_workbooks.sections import plan
from powerprior_workbooks.sections.endpoints.base import GivenStudy
from powerprior_workbooks.sections.given import Controls, Data, at_most, controls

_EXAMPLE = Controls(GivenStudy(18, 40), [GivenStudy(64, 100)])
_MOST_DISCOUNTS = 41
_REASONS = {
    0: "The reference: current controls alone",
    0.25: "If history is only loosely comparable",
    0.5: "If history is broadly comparable",
    0.75: "If history is closely comparable",
    1: "The limit: history counts like current controls",
}


class GridInputs:
    def __init__(
        self,
        book: Book,
        sheet: Panel,
        current: GivenStudy | None = None,
        history: Sequence[GivenStudy] = (),
        data: Data | None = None,
        discounts: Sequence[float] = tuple(_REASONS),
        benchmark: float | None = None,
        threshold: float = 0.5,
        meaningful_change: float | None = None,
        prior: Sequence[float] = (),
        outcome: str | None = None,
        endpoint_name: str | None = None,
    ) -> None:
        arm = controls(current, history, data, _EXAMPLE, outcome)
        endpoint = self.endpoint = plan.endpoint_of(book, arm.outcome)
        discounts = sorted(discounts)
        at_most(_MOST_DISCOUNTS, discounts, "discounts")
        book.record_source(arm.notes, arm.provenance)
        if arm.is_example:
            benchmark = 0.55 if benchmark is None else benchmark
            meaningful_change = 0.05 if meaningful_change is None else meaningful_change
        sheet.heading("1. The plan and the data")
        plan.description(
            sheet, endpoint_name or ("Response" if arm.is_example else None), arm.source
        )
        with sheet.side_by_side(at=5) as (left, right):
            label, allowed = f"Benchmark {endpoint.noun}", endpoint.value_validation
            self.benchmark = left.input("benchmark", label, benchmark, allowed, optional=True)
            label, allowed = "Chance needed to say “above”", validation.strictly_between(0, 1)
            note = "0.5 means more likely than not"
            self.threshold = left.input("threshold", label, threshold, allowed, note)
            label, allowed = "Change that would matter", endpoint.change_validation
            self.change = left.input(
                "meaningful_change", label, meaningful_change, allowed, optional=True
            )
            self.level = plan.level(left)
            self.chosen = plan.chosen_discount(right, discounts)
            initial = endpoint.prior_inputs(book, right, prior or endpoint.usual_prior(arm.history))
        sheet.gap()
        with sheet.side_by_side(at=6) as (left, right):
            now = endpoint.study_table(book, left, "current", "Current controls", [arm.current])
            rows = plan.with_spares(arm.history, 8)
            past = self.past = endpoint.study_table(
                book, left, "hist", "Historical controls", arm.history, rows
            )
            reasons, rows = [*map(_REASONS.get, discounts)], plan.with_spares(discounts, 10)
            self.discount = plan.discount_table(
                right, "Discount", discounts, reasons, rows, needed=True
            )
        self.controls = Borrowing(initial, now.data, past.data)
        self.has_benchmark = xl.ISNUMBER(self.benchmark)
        self.in_use = sheet.valid_and(xl.ISNUMBER(self.discount))
