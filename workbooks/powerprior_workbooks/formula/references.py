"""References to cells. One may be used before its cells are placed, but must be placed."""

from __future__ import annotations

from functools import lru_cache

from powerprior_workbooks.formula.addresses import Area
from powerprior_workbooks.formula.expressions import Edition, Expr, Written


class Reference(Expr):
    """A cell or a block, written as its defined name if it has one."""

    def __init__(self, name: str | None = None, area: Area | None = None) -> None:
        self.name, self._area = name, area
        self.is_input = False

    def place(self, area: Area) -> None:
        if self._area is not None:
            raise ValueError(f"{self.name or 'A reference'} is placed twice.")
        self._area = area

    @property
    def area(self) -> Area:
        if self._area is None:
            raise LookupError(f"{self.name or 'A reference'} is used, but is on no sheet.")
        return self._area

    def cells(self, row: int | None) -> Area:
        return self.area

    def address(self, sheet: str, row: int | None) -> str:
        area = self.area
        return self.name or _seen_from(sheet, area)

    def written(self, edition: Edition) -> Written:
        return Written((self,))


class Column(Expr):
    """A table's column. In a formula it is the cell in the formula's own row.

    `column[0]` is its first cell wherever the formula stands, and `column.all` the whole of it.
    """

    __iter__ = None

    def __init__(
        self, whole: Reference | str | None = None, index: int | None = None, shift: int = 0
    ) -> None:
        self.all = whole if isinstance(whole, Reference) else Reference(whole)
        self._index, self._shift = index, shift

    def __getitem__(self, index: int) -> Column:
        return Column(self.all, index)

    @property
    def above(self) -> Column:
        return Column(self.all, shift=-1)

    @property
    def below(self) -> Column:
        return Column(self.all, shift=1)

    @property
    def height(self) -> int:
        return len(self.all.area.rows)

    def cells(self, row: int | None) -> Area:
        area = self.all.area
        if self._index is not None:
            return Area.at(area.sheet, area.rows[self._index], area.left)
        if row is None or not 0 <= row + self._shift < len(area.rows):
            raise LookupError(f"The column at {area} has no cell beside this formula.")
        return Area.at(area.sheet, area.top + row + self._shift, area.left)

    def address(self, sheet: str, row: int | None) -> str:
        cell, whole = self.cells(row), self.all
        if not whole.is_input:
            return _seen_from(sheet, cell)
        # By its place in the column, since an address would follow a cell that is cut and pasted.
        name = whole.address(sheet, row)
        return f"INDEX({name},{cell.top - whole.area.top + 1})" if self.height > 1 else name

    def written(self, edition: Edition) -> Written:
        return Written((self,))


@lru_cache(maxsize=65536)
def _seen_from(sheet: str, area: Area) -> str:
    return area.address() if area.sheet == sheet else area.reference(fixed="")
