"""A program that calculates formulas in an IronCalc model, apart from the process that asks."""

import pickle
import sys
import time
from collections.abc import Iterable, Iterator
from itertools import count, takewhile

import ironcalc

_SECONDS_A_MODEL = 0.1  # a model never frees its closures, which take over 500 MB a second


def results(empty: bytes, formulas: Iterable[str]) -> Iterator[list[list[object]]]:
    """The cells that each formula fills from the first sheet's A1."""
    renew_at = 0.0
    for formula in formulas:
        if time.monotonic() >= renew_at:
            model = ironcalc.load_from_bytes(empty)
            renew_at = time.monotonic() + _SECONDS_A_MODEL
        model.set_user_input(0, 1, 1, formula)
        model.evaluate()
        yield _filled(model)


def _filled(model: ironcalc.Model) -> list[list[object]]:
    def cells(places: Iterable[tuple[int, int]]) -> list[object]:
        values = (model.get_cell_value(0, *place) for place in places)
        return [*takewhile(lambda value: value is not None, values)]

    return [*takewhile(bool, (cells((row, column) for column in count(1)) for row in count(1)))]


if __name__ == "__main__":
    pickle.dump([*results(*pickle.load(sys.stdin.buffer))], sys.stdout.buffer)
