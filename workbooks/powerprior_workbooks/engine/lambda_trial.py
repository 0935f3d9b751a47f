"""Calculating formulas with named LAMBDAs, which formualizer lacks, in IronCalc."""

import pickle
import subprocess
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import ironcalc
import psutil

from powerprior_udfs.cells import ERRORS_BY_TEXT, Cell, Rows
from powerprior_workbooks.engine.brackets import Piece
from powerprior_workbooks.formula.addresses import Area, Place
from powerprior_workbooks.formula.tokens import Token

MOST_BYTES = 2 << 30  # memory grows with a formula's work, so this limits its time too

_WORKER = Path(__file__).with_name("lambda_worker.py")


class LambdaTrial:
    def __init__(
        self, definitions: Mapping[str, str], values: Mapping[str, Mapping[Place, Cell]]
    ) -> None:
        """`definitions` are as typed, and `values` are what the cells of each sheet hold."""
        self._values = values
        self._sheets = {name: at for at, name in enumerate(values, start=1)}
        self._model = ironcalc.create("trial")
        for at in self._sheets.values():
            self._model.add_sheet(f"Data_{at}")
        for name, text in definitions.items():
            self._model.new_defined_name(name, None, text)

    def calculate(self, formulas: Iterable[Iterable[Piece]]) -> list[Rows] | None:
        """The result of each array formula, or None if any takes too much memory."""
        texts = ["=" + "".join(map(self._written, pieces)) for pieces in formulas]
        if reply := _run_worker(pickle.dumps((self._model.to_bytes(), texts))):
            return [
                [[ERRORS_BY_TEXT.get(x, x) for x in row] for row in y] for y in pickle.loads(reply)
            ]
        return None

    def _written(self, piece: Piece) -> str:
        if isinstance(piece, Token):
            return piece.typed
        assert isinstance(piece, Area)
        sheet, values = self._sheets[piece.sheet], self._values[piece.sheet]
        for place in piece.places():
            self._put(sheet, place, values.get(place))
        return f"Data_{sheet}!{piece.address()}"

    def _put(self, sheet: int, place: Place, value: Cell) -> None:
        if isinstance(value, str):
            self._model.update_cell_with_text(sheet, *place, value)
        elif isinstance(value, float):
            self._model.update_cell_with_number(sheet, *place, value)
        elif value is not None:
            self._model.set_user_input(sheet, *place, str(value).upper())


def _run_worker(request: bytes) -> bytes | None:
    """IronCalc cannot be interrupted, and aborts when memory runs out, so it runs apart."""
    command, pipe = [sys.executable, "-P", str(_WORKER)], subprocess.PIPE
    with psutil.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe) as worker:
        try:
            with suppress(BrokenPipeError):  # its complaint is read below
                worker.stdin.write(request)  # whole: after a timeout, `communicate` writes no more
                worker.stdin.flush()
            while _memory(worker) <= MOST_BYTES:
                with suppress(subprocess.TimeoutExpired):
                    reply, complaint = worker.communicate(timeout=0.1)
                    if worker.returncode == 1:  # Python's exit after an exception
                        raise RuntimeError(complaint.decode(errors="replace"))
                    return bytes(reply)
        finally:
            with suppress(psutil.NoSuchProcess):
                worker.kill()
    return None


def _memory(worker: psutil.Process) -> int:
    """On Windows, a virtual environment's Python only starts the real one."""
    with suppress(psutil.NoSuchProcess):
        return sum(each.memory_info().rss for each in (worker, *worker.children()))
    return 0
