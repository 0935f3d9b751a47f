"""The history template's studies and settings."""

from collections.abc import Sequence

from powerprior_workbooks.formula import xl
from powerprior_workbooks.layout import Book, Panel, validation
from powerprior_workbooks.sections import plan
from powerprior_workbooks.sections.endpoints.base import GivenStudy
from powerprior_workbooks.sections.given import Data, StudyFile

_EXAMPLE = [
    GivenStudy(*counts)
    for counts in ((23, 107), (12, 44), (19, 51), (9, 39), (39, 139), (6, 20), (9, 78), (10, 35))
]
_SOURCE = "Placebo arms in ankylosing spondylitis: Baeten et al. 2013, Lancet 382:1705"


class HistoryInputs:
    def __init__(
        self,
        book: Book,
        sheet: Panel,
        history: Sequence[GivenStudy] = (),
        data: Data | None = None,
        outcome: str | None = None,
        tau_scale: float | None = None,
        robust_weight: float = 0.8,
        prior: Sequence[float] = (),
    ) -> None:
        file, is_example = (
            StudyFile(data, outcome),
            not (history or data) and outcome in (None, "binary"),
        )
        history = _EXAMPLE if is_example else file.take("--history", history)
        example = [f"No data given, so this is the worked example. {_SOURCE}."]
        book.record_source(example if is_example else file.notes, file.provenance)
        endpoint = self.endpoint = plan.endpoint_of(book, file.outcome)
        sheet.heading("The studies")
        plan.description(
            sheet, "ASAS20 response" if is_example else None, _SOURCE if is_example else file.name
        )
        with sheet.side_by_side(at=5) as (left, right):
            header, rows = "Historical controls", len(history) + 2
            self.past = endpoint.study_table(
                book, left, "hist", header, history, rows, may_be_empty=False
            )
            tau = endpoint.usual_tau_scale(history) if tau_scale is None else tau_scale
            is_mean = endpoint.family == "normal"
            allowed = validation.POSITIVE if is_mean else validation.between(0.001, 5)
            note = "A quarter of the SD is usual" if is_mean else "0.5 is usual; 1 is cautious"
            self.tau_scale = right.input(
                "tau_scale", "Scale of tau, the SD between studies", tau, allowed, note
            )
            label, allowed = (
                "Robust prior: chance for history",
                validation.between(0, 1, "0.8 for 80%"),
            )
            self.robust_weight = right.input("robust_weight", label, robust_weight, allowed)
            self.initial = endpoint.prior_inputs(
                book, right, prior or endpoint.usual_prior(history), "Before any history"
            )
        self.in_use = sheet.valid_and(xl.ISNUMBER(self.past.size))
