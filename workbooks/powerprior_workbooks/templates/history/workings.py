"""The history template's priors. Built-in formulas cannot find them, so they are `stored`."""

from collections.abc import Sequence
from dataclasses import dataclass

from powerprior_workbooks.formula import Column, Expr, Operand, xl
from powerprior_workbooks.formula.expressions import stored
from powerprior_workbooks.layout import WITHHELD, Book, Panel, style
from powerprior_workbooks.quantities.distributions import Observed
from powerprior_workbooks.sections.stored import Dependency, StoredInputs, study_dependencies
from powerprior_workbooks.templates.history.inputs import HistoryInputs

TAU_MULTIPLES = (0.25, 0.5, 1, 2)
MOST_LEFT_OUT = 42  # rows of studies, beyond which leaving each out takes too long
PROTOCOL_ROWS = 4


@dataclass(frozen=True)
class Worth:
    """Columns that sum priors up, a row for each. The library may refuse one as infinite."""

    median: Column
    lower: Column
    upper: Column
    size: Column
    discount: Column


class HistoryWorkings:
    def __init__(self, book: Book, inputs: HistoryInputs) -> None:
        sheet, endpoint, past, self._inputs = book.workings, inputs.endpoint, inputs.past, inputs
        settings = (
            Dependency("Scale of tau", inputs.tau_scale),
            Dependency("Robust prior: weight", inputs.robust_weight),
            Dependency("Initial prior: first parameter", inputs.initial.first),
            Dependency("Initial prior: second parameter", inputs.initial.second),
        )
        self.stored = StoredInputs(book, {"priors": [*study_dependencies(past), *settings]})
        self.is_current = self.stored.current["priors"]
        prior = self._map(past.data)
        robust = xl.PP_ROBUST(prior, endpoint.vague(past).table, inputs.robust_weight)
        self.main = self._worth(
            sheet,
            "The MAP prior, and its robust version",
            [(x, past.data) for x in (prior, robust)],
        )
        arguments = endpoint.map_arguments(past.data, inputs.tau_scale, inputs.initial)
        self.tau = [
            sheet.result(
                f"tau_{name}",
                f"Tau: {name}",
                _kept(xl.PP_MAP_TAU(p, *arguments)),
                style.DECIMAL,
                when=self.is_current,
            )
            for name, p in (("median", 0.5), ("lower", 0.025), ("upper", 0.975))
        ]
        scaled = [(self._map(past.data, each), past.data) for each in TAU_MULTIPLES]
        self.by_scale = self._worth(sheet, "With other scales of tau", scaled)
        self.left_out = self._each_left_out(sheet) if past.size.height <= MOST_LEFT_OUT else None
        self._protocol(sheet, prior)

    def _map(self, history: Observed, multiple: float = 1) -> Expr:
        tau = self._inputs.tau_scale if multiple == 1 else multiple * self._inputs.tau_scale
        return self._inputs.endpoint.map_prior(history, tau, self._inputs.initial)

    def _worth(
        self,
        sheet: Panel,
        heading: str,
        priors: Sequence[tuple[Expr, Observed]],
        when: Expr | None = None,
    ) -> Worth:
        def column(header: str, calls: Sequence[Expr]) -> Column:
            return table.column(header, [*map(_kept, calls)], None, style.DETAILED)

        inputs, sigma = self._inputs, self._inputs.endpoint.sigma(self._inputs.past)
        sheet.heading(heading)
        table = sheet.table(len(priors), self.is_current if when is None else when)
        return Worth(
            column("Median", [xl.PP_QUANTILE(0.5, each) for each, _ in priors]),
            column("Lower", [xl.PP_QUANTILE(0.025, each) for each, _ in priors]),
            column("Upper", [xl.PP_QUANTILE(0.975, each) for each, _ in priors]),
            column("Effective size", [xl.PP_ESS(each, "natural", sigma) for each, _ in priors]),
            column(
                "Matching discount",
                [xl.PP_MATCHING_DISCOUNT(x, y.y, y.n, inputs.initial.table) for x, y in priors],
            ),
        )

    def _each_left_out(self, sheet: Panel) -> Worth:
        past, rows = self._inputs.past, range(self._inputs.past.size.height)
        sheet.heading("The studies, with spare rows as empty text")
        table = sheet.table(len(rows), self._inputs.in_use)
        place = table.constants("Row", [row + 1 for row in rows], "study_rows").all
        y, n = (
            table.column("y", past.row.y, "study_ys").all,
            table.column("n or SE", past.row.n, "study_ns").all,
        )
        others = [
            Observed(xl.IF(place.eq(k + 1), "", y), xl.IF(place.eq(k + 1), "", n)) for k in rows
        ]
        has_others = xl.AND(self.is_current, xl.ISNUMBER(past.size), xl.COUNT(past.size.all) > 1)
        return self._worth(
            sheet, "With each study left out", [(self._map(x), x) for x in others], has_others
        )

    def _protocol(self, sheet: Panel, prior: Expr) -> None:
        """The short mixture is rounded as it is printed, before its error is found."""
        headers = self._inputs.endpoint.headings
        sheet.heading("The nearest short mixture")
        table = sheet.table(PROTOCOL_ROWS)
        found = [table.constants(header, (), None, style.DETAILED) for header in headers]
        table.fill(stored(xl.PP_SIMPLIFY(prior, PROTOCOL_ROWS)), self.is_current)
        sheet.gap()
        table, (weight, *parameters) = sheet.table(PROTOCOL_ROWS, self.is_current), found
        self.protocol = [Column() for _ in headers]
        rest = [xl.ROUND(weight, 4)] * (PROTOCOL_ROWS - 1)
        heaviest = xl.ROUND(1 - xl.SUM(self.protocol[0][1].through(self.protocol[0][-1])), 4)
        table.column("weight", [heaviest, *rest], self.protocol[0])
        for header, each, column in zip(headers[1:], parameters, self.protocol[1:], strict=True):
            table.column(
                header, xl.ROUND(each, 4 - xl.INT(xl.LOG10(xl.MAX(xl.ABS(each), 1e-9)))), column
            )
        gap = _kept(xl.PP_CDF_GAP(prior, table.whole("protocol_prior")))
        self.protocol_gap = sheet.result(
            "protocol_gap", "Its largest error", gap, style.SMALL, when=self.is_current
        )


def _kept(call: Expr) -> Operand:
    """To the digits that a fitted table has. The other results hold if the library refuses one."""
    return stored(xl.IFERROR(xl.ROUND(call, 9), WITHHELD))
