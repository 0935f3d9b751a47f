"""The main analysis's discount: the user's own, or else the one that matches the MAP prior."""

from collections.abc import Callable, Sequence

from powerprior.errors import PowerPriorError
from powerprior_udfs import FUNCTIONS
from powerprior_udfs.cells import CellError, Value
from powerprior_workbooks.formula import Expr, Operand, Reference, words, xl
from powerprior_workbooks.layout import Book, Panel, style, validation
from powerprior_workbooks.sections import options
from powerprior_workbooks.sections.endpoints.base import GivenStudy, TrialEndpoint

_RATE = 0.0123  # NPV weighs each number by its place, so it also tells when two are swapped

DISCOUNT = options.number(
    "--discount",
    "The weight that history keeps in the main analysis: 0 ignores it, 1 pools it. Default: the "
    "one that matches the meta-analytic predictive (MAP) prior.",
)
TAU_SCALE = options.number(
    "--tau-scale",
    "How much studies may differ, for the MAP prior. Default: 0.5 on a log or logit scale, and a "
    "quarter of one patient's SD for means.",
)


def map_prior(
    endpoint: TrialEndpoint, history: Sequence[GivenStudy], tau: float, prior: Sequence[float]
) -> Value:
    """`PP_MAP_PRIOR`, for data that are not yet on a sheet."""
    mean_prior = FUNCTIONS["PP_NORMAL"](*endpoint.mean_prior(*prior))
    return FUNCTIONS["PP_MAP_PRIOR"](*_columns(history), tau, endpoint.family, mean_prior)


def _columns(history: Sequence[GivenStudy]) -> list[Value]:
    return [[[each.y] for each in history], [[each.n_or_se] for each in history]]


def matching(
    endpoint: TrialEndpoint, history: Sequence[GivenStudy], tau: float, prior: Sequence[float]
) -> float:
    """`PP_MATCHING_DISCOUNT`, for data that are not yet on a sheet."""
    predictive, studies = map_prior(endpoint, history, tau, prior), _columns(history)
    initial = FUNCTIONS[f"PP_{endpoint.prior_name.upper()}"](*prior)
    return float(f"{FUNCTIONS['PP_MATCHING_DISCOUNT'](predictive, *studies, initial):.5g}")


class MainDiscount:
    """`match` finds the default. The workbook records it, to say whether it still applies."""

    def __init__(
        self, book: Book, given: float | None, tau_scale: float, match: Callable[[], float]
    ) -> None:
        matched = None
        if given is None and book.layout.given is None:
            try:
                matched = match()
            except (CellError, PowerPriorError) as error:
                book.refusal = f"These data give no default discount, so add --discount. {error}"
        self._book, self.value = book, (matched or 0) if given is None else given
        self._matched = book.record(
            "matched_discount", "Discount that matched the MAP prior", matched
        )
        self._tau = book.record(
            "matched_tau_scale", "Its scale for tau", None if matched is None else tau_scale
        )

    def input(
        self,
        panel: Panel,
        usual_note: str = "0.5 for 50%",
        label: str = "Discount for the main analysis",
    ) -> Reference:
        def note(cell: Expr) -> Expr:
            return xl.IF(self._is_default(cell), "Matched to the MAP prior", usual_note)

        self.cell = panel.input("chosen_discount", label, self.value, validation.DISCOUNT, note)
        return self.cell

    def reason(
        self, front: Panel, history: Sequence[Reference], unchanged: Operand = True
    ) -> Reference:
        """`history` is the inputs that the default rests on. A checksum tells if they change."""
        typed = [
            x for cells in history for x in self._book.typed_in(cells) if isinstance(x, float | int)
        ]
        present_value = sum(x / (1 + _RATE) ** k for k, x in enumerate(typed, start=1))
        checksum = self._book.record("matched_checksum", "Checksum of its inputs", present_value)
        kept = words(
            "No discount was chosen, so it is {}: that makes the prior as wide as the MAP "
            "prior, which lets studies differ (tau's scale {}).",
            self.cell,
            self._tau,
        )
        stale = (
            "Warning: the discount was matched to other data than these. Type the one in your "
            "plan, or make the workbook again with powerprior new."
        )
        change = xl.ABS(xl.NPV(_RATE, *history) - checksum)
        is_same = xl.AND(unchanged, change <= 1e-11 * xl.SQRT(xl.SUMSQ(*history)))
        line = xl.IF(self._is_default(self.cell), xl.IF(is_same, kept, stale), "")
        return front.sentence("discount_reason", line, colours={"Warning": style.ORANGE})

    def _is_default(self, cell: Expr) -> Expr:
        return xl.AND(xl.ISNUMBER(self._matched), cell.eq(self._matched))
