"""Carrying out a plan on the parts of a workbook."""

from collections.abc import Iterator
from functools import partial
from itertools import count

from powerprior_workbooks.formula.addresses import Place, quoted
from powerprior_workbooks.formula.stored_calls import SHARED_MARK, find_calls, normalise
from powerprior_workbooks.formula.tokens import Token, tokens
from powerprior_workbooks.sharing.errors import CannotShare
from powerprior_workbooks.sharing.guards import frozen_formula, guarded
from powerprior_workbooks.sharing.listing import Frozen, listing, record
from powerprior_workbooks.sharing.plan import FreezingPlan
from powerprior_workbooks.sharing.rules import drop_rules
from powerprior_workbooks.sharing.styles import AddedStyles, add_styles
from powerprior_workbooks.xlsx.cells import NewCell, write_cells
from powerprior_workbooks.xlsx.formulas import formulas_in, holders, rewrite
from powerprior_workbooks.xlsx.markup import Edit, Element, element, escape
from powerprior_workbooks.xlsx.packages import WORKBOOK
from powerprior_workbooks.xlsx.parts import BEFORE_NAMES, Parts, id_attribute, unused
from powerprior_workbooks.xlsx.saved_book import DefinedName


class Freezer:
    def __init__(self, plan: FreezingPlan, parts: Parts) -> None:
        self._plan, self._book, self._parts = plan, plan.book, parts
        self._arrays = {
            (x.area.sheet, x.area.corner): x for x in plan.frozen if x.kind == "dynamic"
        }
        self._lost = {name for name, result in plan.names.items() if not result.cells}
        self._live: set[str] = set()  # as they are written into the copy
        self._flag = unused(SHARED_MARK + "_{}", (x.name for x in self._book.names.values()))

    def freeze(self) -> list[Frozen]:
        """Change the parts, and return the list that the copy now holds."""
        frozen = [*self._cells_and_names()]
        for sheet in self._book.sheets.values():
            if sheet.part:
                frozen += self._drop_rules(sheet.name, sheet.part)
        for table in self._book.tables.values():
            self._parts.edit(table.part, self._column_formulas)
        if frozen or self._plan.live_calls:
            for sheet in self._book.sheets.values():
                if sheet.part:
                    self._freeze_sheet(sheet.name, sheet.part)
            if frozen:
                self._add_sheets(frozen, add_styles(self._parts))
            else:
                self._parts.edit(WORKBOOK, partial(_calculation, on_opening=True))
            for chain in self._parts.related(WORKBOOK, "calcChain"):
                self._parts.remove(chain)  # it would list the frozen cells; Excel makes a new one
        self._refuse_leftovers()
        return frozen

    def _cells_and_names(self) -> Iterator[Frozen]:
        for formula, result in self._plan.frozen.items():
            outcome = "; ".join(
                filter(None, (result.standing.value, self._plan.not_live.get(formula)))
            )
            yield Frozen(str(result.area), _typed(formula.own_text), outcome)
        for name, result in self._plan.names.items():
            outcome = result.standing.value if result.cells else "the name was removed"
            yield Frozen(f"the name {name.name}", _typed(name.text), outcome)

    def _needs_addin(self, formula: str, sheet: str) -> bool:
        if find_calls(formula):
            return True
        return bool(self._lost and self._lost & self._plan.resolver.in_sheet(formula, sheet).names)

    def _drop_rules(self, sheet: str, part: str) -> list[Frozen]:
        after_cells = self._parts[part].rfind(b"sheetData>") + 1
        if not self._lost and b"PP_" not in self._parts[part][after_cells:].upper():
            return []
        self._parts[part], dropped = drop_rules(
            self._parts[part], lambda formula: self._needs_addin(formula, sheet)
        )
        return [
            Frozen(f"{sheet}!{cells}", _typed(formula), f"the {kind} was removed")
            for kind, cells, formula in dropped
        ]

    def _column_formulas(self, table: Element) -> Iterator[Edit]:
        """A table would put its column's formula into each new row."""
        for column in table.below("tableColumn"):
            for formula in column.children:
                if self._plan.resolver.in_sheet(formula.text, self._book.first_sheet).has_call:
                    yield formula.remove()
                    if formula.name == "totalsRowFormula":
                        yield column.set_attributes({"totalsRowFunction": None})

    def _freeze_sheet(self, sheet: str, part: str) -> None:
        parts = self._parts
        if contents := dict(self._contents(sheet)):
            parts[part] = write_cells(parts[part], contents)
        tables = (each.part for each in self._book.tables.values() if each.area.sheet == sheet)
        for holder in (part, *tables):
            parts[holder] = rewrite(parts[holder], lambda text: self._without_spills(text, sheet))

    def _contents(self, name: str) -> Iterator[tuple[Place, NewCell]]:
        plan, sheet = self._plan, self._book.sheets[name]
        # The cells of a shared formula each get its text, if it is to change in any of them.
        changing = {
            x.text
            for x in sheet.formulas
            if x in plan.frozen or x in plan.guard_of or x in plan.live_calls
        }
        for formula in sheet.formulas:
            guard, corner = plan.guard_of.get(formula), formula.area.corner
            result = plan.frozen.get(formula) or plan.renewed.get(formula)
            if result:
                for place, value in (dict.fromkeys(formula.area.places()) | result.cells).items():
                    text = frozen_formula(value, guard) if formula in plan.frozen else None
                    yield place, NewCell(value, text, is_result=formula not in plan.frozen)
            unshare = formula.kind == "shared" and (
                formula.text in changing or any(x.spills for x in tokens(formula.text))
            )
            if formula in plan.live_calls and result:
                own = normalise(formula.own_text)
                text = guarded(own, guard) or own
                self._live.add(self._without_spills(text, name))
                yield (
                    corner,
                    NewCell(
                        result.cells[corner],
                        text,
                        keeps_formula=True,
                        extent=result.area,
                        as_array=True,
                    ),
                )
            elif formula not in plan.frozen and (result or guard or unshare):
                own = formula.own_text
                value = (result.cells if result else sheet.values).get(corner)
                text = guarded(own, guard) or (own if unshare else None)
                extent = result.area if result and result.area != formula.area else None
                yield corner, NewCell(value, text, keeps_formula=True, extent=extent)

    def _without_spills(self, formula: str, sheet: str) -> str:
        """`A1#` means nothing once A1 is a value, so it becomes the range that it covered."""

        def fixed(token: Token) -> str:
            anchor = self._plan.resolver.anchor(token, sheet) if token.spills else None
            if anchor not in self._arrays:
                return token.text
            area = self._plan.frozen[self._arrays[anchor]].area
            is_local = token.kind == "range" and not token.qualifier
            return area.address("$") if is_local else area.reference()

        has_spill = "#" in formula or "ANCHORARRAY" in formula.upper()
        return "".join(map(fixed, tokens(formula))) if has_spill else formula

    def _add_sheets(self, frozen: list[Frozen], styles: AddedStyles) -> None:
        list_name, record_name = self._book.unused_name("Frozen results"), self._plan.guards.sheet
        inputs = record(self._plan)
        keys = [
            self._parts.add("worksheet", xml)
            for xml in (listing(frozen, record_name, styles), inputs.xml)
        ]
        values = {name: area.reference() for name, area in inputs.values.items()}

        def edits(workbook: Element) -> Iterator[Edit]:
            sheets = workbook.required("sheets")
            first = sheets.children[0]
            namespaces = {key: x for key, x in first.attributes.items() if key.startswith("xmlns:")}
            numbers = count(max(each.integer("sheetId") for each in sheets.children) + 1)
            added = (
                {"name": name, "sheetId": next(numbers), "state": state, id_attribute(first): key}
                for name, state, key in zip(
                    (list_name, record_name), (None, "hidden"), keys, strict=True
                )
            )
            yield from sheets.append("".join(element("sheet", x | namespaces) for x in added))
            yield from self._names(workbook, values, f"{quoted(record_name)}!$B$1")
            yield from _calculation(workbook, on_opening=bool(self._plan.renewed))

        self._parts.edit(WORKBOOK, edits)

    def _names(
        self, workbook: Element, values: dict[DefinedName, str], flag: str
    ) -> Iterator[Edit]:
        ours = element("definedName", {"name": self._flag}, escape(flag))
        listed = workbook.child("definedNames")
        if listed is None:
            yield workbook.insert(element("definedNames", {}, ours), after=BEFORE_NAMES)
            return
        yield from listed.append(ours)
        for defined in listed.children:
            name = DefinedName.read(defined, [*self._book.sheets])
            text = values.get(name) or self._without_spills(
                name.text, name.sheet or self._book.first_sheet
            )
            if name in self._lost:
                yield defined.remove()
            elif text != name.text:
                yield defined.set_text(text)

    def _refuse_leftovers(self) -> None:
        sheets = {sheet.part: sheet.name for sheet in self._book.sheets.values()}
        for part in holders(self._parts):
            for formula in formulas_in(self._parts[part]):
                sheet = sheets.get(part, self._book.first_sheet)
                if formula not in self._live and self._needs_addin(formula, sheet):
                    raise CannotShare(
                        f"A chart, shape or control uses {_typed(formula)}, which needs the "
                        "add-in and cannot be frozen. Put that formula in cells, and use those."
                    )


def _calculation(workbook: Element, *, on_opening: bool) -> Iterator[Edit]:
    """Calculation becomes automatic, or the guards would not notice a change."""
    stated = {"fullCalcOnLoad": 1} if on_opening else {}
    if settings := workbook.child("calcPr"):
        yield settings.set_attributes({"calcMode": None, **stated})
    elif on_opening:
        yield workbook.insert(element("calcPr", stated), after=(*BEFORE_NAMES, "definedNames"))


def _typed(formula: str) -> str:
    """The formula as its author sees it, without the add-in's path."""
    return "=" + "".join(token.typed for token in tokens(normalise(formula)))
