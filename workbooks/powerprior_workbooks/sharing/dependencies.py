"""Which formulas read which cells."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from powerprior_workbooks.formula.addresses import Area
from powerprior_workbooks.sharing.resolving import Resolver
from powerprior_workbooks.xlsx.cell_maps import CellMap
from powerprior_workbooks.xlsx.saved_book import SavedBook, SavedFormula


class Dependencies:
    """A graph of formulas and areas, so that an area read by many formulas is searched once."""

    def __init__(self, book: SavedBook, extents: Mapping[SavedFormula, Area]) -> None:
        """`extents` gives each formula's cells, which for an array may not be those saved."""
        self.book = book
        self.extents = extents
        dynamic = (area for formula, area in extents.items() if formula.kind == "dynamic")
        self.resolver = Resolver(book, {(area.sheet, area.corner): area for area in dynamic})
        self.resolved = {formula: self.resolver.resolve(formula) for formula in extents}
        self.owners = {sheet: CellMap[SavedFormula]() for sheet in book.sheets}
        for formula, area in extents.items():
            for place in area.places() if formula.kind != "name" else ():
                self.owners[area.sheet][place] = formula
        # Areas that hold only data are left out of these, as a large sheet has a great many.
        self._inside: dict[Area, list[SavedFormula]] = {}
        self._readers: dict[Area, list[SavedFormula]] = defaultdict(list)
        self._covering: dict[SavedFormula, list[Area]] = defaultdict(list)
        for formula, resolved in self.resolved.items():
            for area in filter(self._holds_formulas, resolved.areas):
                self._readers[area].append(formula)

    def _holds_formulas(self, area: Area) -> bool:
        if area not in self._inside:
            for formula in {each: None for _, each in self.owners[area.sheet].within(area)}:
                self._inside.setdefault(area, []).append(formula)
                self._covering[formula].append(area)
        return area in self._inside

    def formulas_in(self, area: Area) -> Sequence[SavedFormula]:
        """For an area that a formula reads."""
        return self._inside.get(area, ())

    def dependents(self, formulas: Iterable[SavedFormula]) -> set[SavedFormula]:
        """Every formula that these feed, however indirectly."""
        found: set[SavedFormula] = set()
        seen: set[Area] = set()
        waiting = list(formulas)
        while waiting:
            for area in self._covering[waiting.pop()]:
                if area not in seen:
                    seen.add(area)
                    waiting += (each for each in self._readers[area] if each not in found)
                    found.update(self._readers[area])
        return found

    def in_order(self, formulas: Iterable[SavedFormula]) -> Iterator[SavedFormula | Area]:
        """These formulas and all that they read, each after what it needs unless in a circle."""
        seen: set[SavedFormula | Area] = set()
        path: list[SavedFormula | Area] = []
        waiting: list[Iterator[SavedFormula | Area]] = [iter(formulas)]
        while waiting:
            node = next(waiting[-1], None)
            if node is None:
                waiting.pop()
                if path:
                    yield path.pop()
            elif node not in seen:
                seen.add(node)
                path.append(node)
                waiting.append(self.needs(node))

    def circles(self, order: list[SavedFormula | Area]) -> list[SavedFormula]:
        """A formula from each circle among those that `in_order` gave."""
        place = {node: at for at, node in enumerate(order)}
        backward = ((x, y) for x in order for y in self.needs(x) if place[y] > place[x])
        return [each for pair in backward for each in pair if isinstance(each, SavedFormula)]

    def needs(self, node: SavedFormula | Area) -> Iterator[SavedFormula | Area]:
        return iter(self.formulas_in(node) if isinstance(node, Area) else self.resolved[node].areas)
