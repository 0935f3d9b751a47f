"""The tables and charts on the design's first sheet."""

from powerprior_workbooks.formula import Column, Expr, Operand, Reference, words, xl
from powerprior_workbooks.layout import Book, Panel, PrintedTable, style, validation
from powerprior_workbooks.templates.design import charts
from powerprior_workbooks.templates.design.inputs import MOST_TREATED, DesignInputs
from powerprior_workbooks.templates.design.review import Review
from powerprior_workbooks.templates.design.sizes import CAP_COLOURS, ERROR, Sizes, against_cap
from powerprior_workbooks.templates.design.workings import DesignWorkings, key

_NOT_FOUND = "not found"
_AS_BAD = 1e-9  # type I errors this close are equally bad


class Front:
    """`main` is the row of the main analysis."""

    def __init__(
        self, book: Book, sheet: Panel, inputs: DesignInputs, found: DesignWorkings
    ) -> None:
        self._book, self._inputs, self._found = book, inputs, found
        self.main = [*inputs.analyses].index(inputs.main)
        self.sizes, review = Sizes(book, inputs, found), Review(book, inputs, found)
        sheet.heading("3. How the design performs")
        compared = self._comparison(sheet)
        self.spacing = self._spacing(sheet)
        review.lay_out(sheet)
        sheet.page_break()
        sheet.heading("4. What if the size were different?")
        self._other_size(sheet)
        self._searched(sheet, review.largest)
        sheet.charts(*charts.by_size(book.chart_data, inputs, self.sizes))
        sheet.heading(f"5. What if the {charts.drifting(inputs)} drifts?")
        sheet.charts(*charts.by_drift(book.chart_data, inputs, found))
        sheet.gap()
        by_rate = self._by_rate(sheet)
        book.report += [by_rate, compared] if inputs.has_controls else [compared]
        self._checks()

    def _histories(self) -> list[Operand]:
        main = self._inputs.borrowing
        if not main:
            return ["None"]
        histories: dict[str, Operand] = {
            "alone": "Ignored",
            "fixed": words("Counts at {:weight%} weight", main.discount.cell),
            "random": words("Its weight has a Beta({}, {}) prior", *main.discount_prior),
            "robust": words(
                "As chosen, with prior chance {:exact%}; else ignored", main.robust_weight
            ),
        }
        return [histories.get(name, "As in the answer above") for name in self._inputs.analyses]

    def _comparison(self, sheet: Panel) -> PrintedTable:
        inputs, found, noun = self._inputs, self._found, self._inputs.endpoint.noun
        table, errors = sheet.table(len(inputs.analyses)), [x.all for x in found.errors.values()]
        labels = table.labels("Analysis", list(inputs.analyses.values()))
        table.column("History", self._histories(), None, style.WORDS, span=4)
        table.when = found.is_current
        self.power = table.column(
            f"Power at the expected {noun}",
            found.expected_power,
            "powers",
            style.CHANCE,
            strong=True,
        )
        header = "Type I error there" if inputs.has_controls else "Type I error"
        self.error = table.column(header, found.expected_error, "type_1_errors", ERROR, strong=True)
        columns = {"power": self.power, "type_1_error": self.error}
        self.worst = self.error
        if inputs.has_controls:
            header = "Worst type I error in the range"
            self.worst = table.column(
                header, [*map(xl.MAX, errors)], "worst_errors", ERROR, strong=True
            )
            # From the lowest, since a mean can be negative.
            above = found.rate.all - inputs.low
            rates = [
                xl.ROUND(
                    inputs.low
                    + xl.SUMPRODUCT(xl.MAX(xl.ISNUMBER(x) * (x >= self.worst - _AS_BAD) * above)),
                    13,
                )
                for x in errors
            ]
            header, shown = f"At a control {noun} of", inputs.endpoint.value_format
            self.worst_rate = table.column(header, rates, "worst_rates", shown)
            columns |= {"worst_error": self.worst, "worst_rate": self.worst_rate}
        verdict = against_cap(self.worst, inputs.cap)
        table.column(
            "Against the cap", verdict, "cap_verdicts", style.WORDS, span=2, colours=CAP_COLOURS
        )
        for name, column in columns.items():
            self._book.name_cell(name, column[self.main])
        if not inputs.has_controls:
            self._book.name_cell("worst_error", self.error[self.main])
        return PrintedTable({"analysis": labels, **columns}, plain=["worst_rate"])

    def _spacing(self, sheet: Panel) -> list[Reference]:
        inputs, found = self._inputs, self._found
        if inputs.n_control is None:
            sheet.gap()
            return []
        step, worst = (inputs.high - inputs.low) / (found.points - 1), self.worst_rate[self.main]
        if inputs.is_ratio:
            step = worst * xl.LN(inputs.high / inputs.low) / (found.points - 1)
        variance = inputs.endpoint.unit_variance(worst) if inputs.sd is None else inputs.sd**2
        size = found.main.sizes(found.null._replace(control=worst))[1]
        message = (
            f"the range is so wide that a peak could lie between the {found.points} "
            f"{inputs.endpoint.noun}s tried. Narrow it."
        )
        is_wide = step > xl.SQRT(variance / size)
        return [sheet.warning("spacing_warning", is_wide, message, when=found.is_current)]

    def _other_size(self, sheet: Panel) -> None:
        note, allowed = "Type a size, and read the line below", validation.whole(1, MOST_TREATED)
        planned = self._inputs.typed(self._inputs.n_treated, MOST_TREATED)[0] or None
        wanted = sheet.input(
            "try_size", "Treated patients to try", planned, allowed, note, optional=True
        )
        as_planned = self.power[self.main], self.worst[self.main]
        nearest = self.sizes.nearest(self._book.workings, xl.N(wanted), as_planned)
        line = xl.IF(xl.ISNUMBER(wanted), nearest, "")
        sheet.sentence("try_line", line, style.SUBHEADING, when=self.sizes.is_current)

    def _searched(self, sheet: Panel, largest: Reference | None) -> None:
        def column(header: str, place: int, name: str, number_format: str) -> Column:
            cells = [xl.IF(xl.ISNUMBER(x[place]), x[place], _NOT_FOUND) for x in found.values()]
            return table.column(header, cells, name, number_format)

        found, inputs = self.sizes.found, self._inputs
        sheet.gap()
        with sheet.side_by_side(at=7) as (left, right):
            table = left.table(len(found), self.sizes.is_current)
            header = "Sample size for the power wanted, within the cap"
            header += " (the next 20 qualify too)" * self.sizes.is_searched
            table.labels(header, [inputs.analyses[x] for x in found])
            treated = column("Treated", 0, "sizes_treated", style.COUNT)
            if inputs.has_controls:
                control = column("Controls", 1, "sizes_control", style.COUNT)
                total = xl.IF(xl.ISNUMBER(treated), treated + control, _NOT_FOUND)
                table.column("In all", total, "sizes_total", style.COUNT, strong=True)
            column("Power", 2, "sizes_power", style.CHANCE)
            column("Worst type I error", 3, "sizes_error", ERROR)
            if least := [self.sizes.least[x][0] for x in found if x in self.sizes.least]:
                cells = [xl.IF(xl.ISNUMBER(x), x, _NOT_FOUND) for x in least]
                table.column("Fewest treated that will do", cells, "sizes_least", style.COUNT)
            self.largest: Expr | None = None
            if largest is not None:
                label, is_current = (
                    "Largest discount within the cap",
                    self._found.stored.current["limit"],
                )
                self.largest = right.result(
                    "largest_discount", label, largest, "0.000", when=is_current
                )

    def _by_rate(self, sheet: Panel) -> PrintedTable:
        def column(
            header: str, of: Column, name: str | None, shown: str, *, strong: bool = False
        ) -> Column:
            return table.column(header, [of[row] for row in rows], name, shown, strong=strong)

        inputs, found, rows = self._inputs, self._found, charts.listed(self._found)
        # Four analyses fit across the sheet, so a further one takes the robust mixture's place.
        names = [x for x in inputs.analyses if x != "robust" or len(inputs.analyses) < 5]
        with (
            sheet.side_by_side(at=1) as (_, rest),
            rest.side_by_side(at=len(names) + 1) as (left, right),
        ):
            left.text(
                "Type I error" + ": the claim is only just false" * (len(names) > 1),
                style.SUBHEADING,
            )
            right.text("Power: the true effect is as entered", style.SUBHEADING)
        table, value = sheet.table(len(rows), found.is_current), inputs.endpoint.value_format
        header = f"True {charts.drifting(inputs)}"
        printed = {"control": column(header, found.rate, "true_rates", value, strong=True)}
        for kind, treated, results, shown in (
            ("error", found.nulls, found.errors, ERROR),
            ("power", found.treated, found.powers, style.CHANCE),
        ):
            column(f"Treated {inputs.endpoint.noun}", treated, None, value)
            for name in names:
                printed[f"{kind}_{key(name)}"] = column(
                    inputs.analyses[name],
                    results[name],
                    f"{kind}s_{key(name)}",
                    shown,
                    strong=name == inputs.main,
                )
            self._book.verify(*(each.all for each in results.values()))
        if inputs.is_binary:
            sheet.note("A blank means that the treated rate would be below 0 or above 1.")
        return PrintedTable(printed, plain=["control"])

    def _checks(self) -> None:
        inputs, cap, largest = self._inputs, self._inputs.cap, self.largest
        if not inputs.follow_up:  # with it, the two are for different exposures
            self._book.check(
                "Every analysis has at least as much power as type I error",
                xl.SUMPRODUCT((self.power.all < self.error.all - _AS_BAD) * 1).eq(0),
                when=self._found.is_current,
            )
        if largest is None or not inputs.borrowing or inputs.has_looks:
            return
        chosen = inputs.borrowing.discount.cell
        is_within = xl.OR(
            chosen > largest, xl.ROUND(chosen, 3).ne(chosen), self.worst[self.main] <= cap + _AS_BAD
        )
        self._book.check(
            "A chosen discount up to the largest keeps the type I error within the cap",
            xl.IF(xl.ISNUMBER(largest), is_within, self.worst[0] > cap),
            when=self._found.stored.current["limit"],
        )
