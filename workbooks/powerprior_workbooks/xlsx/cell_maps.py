"""What the cells of a sheet hold, in a tenth of a dict's memory, and quick to search by area."""

from array import array
from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

from powerprior_workbooks.formula.addresses import Area, Place

T = TypeVar("T")


class CellMap(Mapping[Place, T]):
    """It runs down each column in turn."""

    def __init__(self) -> None:
        self.columns: list[int] = []  # in order
        self._cells: dict[int, tuple[array[int], list[T]]] = {}  # each column's rows and values

    def within(self, area: Area) -> Iterator[tuple[Place, T]]:
        for column in self.columns[_between(self.columns, area.left, area.right)]:
            rows, values = self._cells[column]
            part = _between(rows, area.top, area.bottom)
            for row, value in zip(rows[part], values[part], strict=True):
                yield (row, column), value

    def __getitem__(self, place: Place) -> T:
        row, column = place
        rows, values = self._cells[column]
        at = bisect_left(rows, row)
        if at == len(rows) or rows[at] != row:
            raise KeyError(place)
        return values[at]

    def __setitem__(self, place: Place, value: T) -> None:
        row, column = place
        if column not in self._cells:
            insort(self.columns, column)
            self._cells[column] = array("i"), []
        rows, values = self._cells[column]
        if rows and row <= rows[-1]:
            part = _between(rows, row, row)
            rows[part], values[part] = array("i", [row]), [value]
        else:
            rows.append(row)
            values.append(value)

    def __iter__(self) -> Iterator[Place]:
        return ((row, column) for column in self.columns for row in self._cells[column][0])

    def __len__(self) -> int:
        return sum(len(rows) for rows, _ in self._cells.values())


def _between(ordered: Sequence[int], low: int, high: int) -> slice:
    return slice(bisect_left(ordered, low), bisect_right(ordered, high))
