"""The influence template's data."""

from collections.abc import Sequence
from dataclasses import replace

from powerprior_workbooks.formula import xl
from powerprior_workbooks.layout import Book, InputColumn, Panel, style, validation
from powerprior_workbooks.quantities.borrowing import Borrowing
from powerprior_workbooks.quantities.distributions import Observed
from powerprior_workbooks.sections import plan
from powerprior_workbooks.sections.endpoints.base import GivenStudy
from powerprior_workbooks.sections.endpoints.binary import BINARY
from powerprior_workbooks.sections.given import Controls, Data, at_most, controls

_EXAMPLE = Controls(
    GivenStudy(8, 20),
    [
        GivenStudy(7, 10, "High rate"),
        GivenStudy(2, 10, "Low rate"),
        GivenStudy(14, 20, "High rate, larger"),
    ],
)
_MOST_DATASETS = 30
_MOST_DISCOUNTS = 21


class InfluenceInputs:
    def __init__(
        self,
        book: Book,
        sheet: Panel,
        current: GivenStudy | None = None,
        history: Sequence[GivenStudy] = (),
        data: Data | None = None,
        discounts: Sequence[float] = (0.1, 0.25, 0.5, 0.75, 1),
        prior: Sequence[float] = (1, 1),
    ) -> None:
        arm = controls(current, history, data, _EXAMPLE)
        endpoint = self.endpoint = BINARY
        book.record_source(arm.notes, arm.provenance)
        at_most(_MOST_DATASETS, arm.history, "historical datasets")
        at_most(_MOST_DISCOUNTS, discounts, "discounts")
        sheet.heading("1. The data")
        with sheet.side_by_side(at=6) as (left, right), right.side_by_side(at=1) as (grid, rest):
            now = endpoint.study_table(book, left, "current", "Current controls", [arm.current])
            header, rows = "Historical datasets", max(6, len(arm.history) + 2)
            self.past = endpoint.study_table(
                book, left, "hist", header, arm.history, rows, may_be_empty=False
            )
            column = InputColumn(
                "discounts",
                "Discounts",
                sorted(discounts),
                validation.DISCOUNT,
                "A discount",
                1,
                style.AMOUNT,
            )
            _, [self.discount] = grid.input_table([column], max(8, len(discounts) + 2))
            self.chosen = plan.chosen_discount(rest, discounts, note="")
            self.controls = Borrowing(
                endpoint.prior_inputs(book, rest, prior, ""), now.data, self.past.row
            )
        sheet.widen(self.discount.height + 1)
        self.in_use = sheet.valid_and(xl.ISNUMBER(self.past.size))

    def borrowing(self, history: Observed) -> Borrowing:
        return replace(self.controls, history=history)
