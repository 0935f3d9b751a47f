"""What a cell can hold, and the errors that a cell can show."""

import datetime
import enum
from typing import TypeAlias

from powerprior.errors import PowerPriorError


class ErrorValue(enum.Enum):
    """A spreadsheet error, as an argument or in one place of a result."""

    NULL = "#NULL!"
    DIV0 = "#DIV/0!"
    VALUE = "#VALUE!"
    REF = "#REF!"
    NAME = "#NAME?"
    NUM = "#NUM!"
    NA = "#N/A"
    SPILL = "#SPILL!"
    CALC = "#CALC!"

    def __str__(self) -> str:
        return self.value


Cell: TypeAlias = float | str | bool | datetime.date | ErrorValue | None
Rows: TypeAlias = list[list[Cell]]
Value: TypeAlias = Cell | Rows

ERRORS_BY_TEXT: dict[Cell, ErrorValue] = {error.value: error for error in ErrorValue}


class CellError(PowerPriorError):
    """Raised where a sheet shows an error: `code` is the error and the message is the reason."""

    def __init__(self, code: ErrorValue, reason: str) -> None:
        super().__init__(code, reason)
        self.code = code
        self.reason = reason

    def __str__(self) -> str:
        return self.reason
