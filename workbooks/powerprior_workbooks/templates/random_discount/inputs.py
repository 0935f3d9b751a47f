"""The random discount's data and priors."""

from collections.abc import Sequence

from powerprior.errors import WrongKind
from powerprior_workbooks.formula import Reference, words, xl
from powerprior_workbooks.layout import Book, InputColumn, Panel, style, validation
from powerprior_workbooks.quantities.binary.beta import beta
from powerprior_workbooks.quantities.binary.random_discount import SMALLEST_SHAPE
from powerprior_workbooks.quantities.borrowing import Borrowing
from powerprior_workbooks.sections import plan
from powerprior_workbooks.sections.endpoints.base import GivenStudy
from powerprior_workbooks.sections.endpoints.binary import BINARY
from powerprior_workbooks.sections.given import Controls, Data, at_most, controls

_EXAMPLE = Controls(GivenStudy(18, 40), [GivenStudy(64, 100)])
_MOST_DISCOUNTS = 21


class RandomInputs:
    def __init__(
        self,
        book: Book,
        sheet: Panel,
        current: GivenStudy | None = None,
        history: Sequence[GivenStudy] = (),
        data: Data | None = None,
        discount_prior: Sequence[float] = (),
        discounts: Sequence[float] = (),
        weights: Sequence[float] = (),
        clinical_range: Sequence[float | None] = (),
        prior: Sequence[float] = (1, 1),
    ) -> None:
        arm = controls(current, history, data, _EXAMPLE)
        endpoint = self.endpoint = BINARY
        book.record_source(arm.notes, arm.provenance)
        at_most(_MOST_DISCOUNTS, discounts, "discounts")
        if discount_prior and discounts:
            raise WrongKind(
                "Give either --discount-prior (Beta) or --discounts (discrete), not both."
            )
        if weights and len(weights) != len(discounts):
            raise WrongKind("--weights needs one number for each of --discounts.")
        sheet.heading("1. The data and the priors")
        with sheet.side_by_side(at=6) as (left, right):
            now = endpoint.study_table(book, left, "current", "Current controls", [arm.current])
            rows = plan.with_spares(arm.history, 6)
            past = self.past = endpoint.study_table(
                book, left, "hist", "Historical controls", arm.history, rows
            )
            left.gap()
            self._range(left, *clinical_range or ((0.45, 0.6) if arm.is_example else (None, None)))
            self.level = plan.level(left)
            self.controls = Borrowing(endpoint.prior_inputs(book, left, prior), now.data, past.data)
            self._discount_prior(right, discount_prior or (1, 1), discounts, weights)

    def _range(self, panel: Panel, *ends: float | None) -> None:
        allowed = self.endpoint.value_validation
        self.low = panel.input("range_low", "Clinical range from", ends[0], allowed, optional=True)
        self.high = panel.input("range_high", "Clinical range to", ends[1], allowed, optional=True)
        self.has_range = xl.ISNUMBER(self.low)
        for end, other in ((self.low, self.high), (self.high, self.low)):
            demand = "The clinical range needs both ends, or neither"
            panel.require(end, xl.ISNUMBER(end) >= xl.ISNUMBER(other), demand)
        demand = "The range must not end below its start"
        panel.require(self.high, xl.N(self.high) >= xl.N(self.low), demand)

    def _discount_prior(
        self,
        panel: Panel,
        shapes: Sequence[float],
        values: Sequence[float],
        weights: Sequence[float],
    ) -> None:
        label, kinds = "Kind of prior on the discount", validation.one_of("Beta", "Discrete")
        kind = panel.input("discount_prior_kind", label, "Discrete" if values else "Beta", kinds)
        self.is_beta, is_discrete = kind.eq("Beta"), kind.eq("Discrete")
        allowed = validation.between(SMALLEST_SHAPE, 10_000)
        a, b = (
            panel.input(
                f"discount_{x}",
                f"Beta prior on the discount: {x}",
                y,
                allowed,
                "1 if flat",
                when=self.is_beta,
            )
            for x, y in zip(("alpha", "beta"), shapes, strict=True)
        )
        self.beta = beta(a, b)
        panel.gap()
        use = xl.IF(is_discrete, "in use: its chances must add up to 1", "not in use")
        panel.sentence(None, words("Discrete prior on the discount ({})", use), style.BESIDE)
        rows, values = plan.with_spares(values, 7), values or (0, 1)
        weights = weights or [1 / len(values)] * len(values)
        values, weights = zip(*sorted(zip(values, weights, strict=True)), strict=True)
        columns = (
            InputColumn(
                "discounts", "Discount", values, validation.DISCOUNT, "A discount", 1, style.AMOUNT
            ),
            InputColumn(
                "discount_weights",
                "Chance",
                weights,
                validation.PROPORTION,
                "A discount's chance",
                1,
                style.AMOUNT,
            ),
        )
        _, (self.discount, self.weight) = panel.input_table(columns, rows, is_discrete)
        once = xl.COUNTIF(self.discount.all, self.discount).eq(1)
        once = xl.IF(xl.AND(is_discrete, xl.ISNUMBER(self.discount)), once, True)
        panel.require(self.discount, once, "A discount must be listed only once")
        adds_up = xl.IF(is_discrete, xl.ABS(xl.SUM(self.weight.all) - 1) <= 0.001, True)
        first = Reference(None, self.weight[0].cells(None))
        panel.require(first, adds_up, "The discounts' chances must add up to 1")
