"""The one tokeniser: every formula that is read, is read here."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple, get_args

from powerprior_workbooks.formula.addresses import (
    LAST_COLUMN,
    LAST_ROW,
    Place,
    column_letters,
    column_number,
)

LONGEST_FORMULA = 8192  # Excel's own limit

_QUOTED = r"'(?:[^']|'')*+'"
_BRACKETED = r"\[(?:'.|[^\[\]']|\[(?:'.|[^\[\]'])*+\])*+\]"
_COLUMN = r"\$?(?:[A-Z]{1,2}|[A-W][A-Z]{2}|X[A-E][A-Z]|XF[A-D])"
_ROW = r"\$?\d{1,7}"
_NAME = r"(?:[^\W\d]|\\)[\w.\\?]*+"
_TOKEN = re.compile(
    rf"""
    (?P<whole> [-+*/&=<>(),]  # the commonest first
    | (?P<string> "(?:[^"]|"")*+" ) | \#[A-Z/0]+[!?]?
    | (?P<anchor> (?:_xlfn\.)? ANCHORARRAY\( )?
      @? (?: (?P<qualifier> {_QUOTED} | (?:\[[^\[\]]+\])? [\w.]*+ (?::[\w.]++)? ) ! @? )?
      (?: (?P<range> {_COLUMN}{_ROW} (?::{_COLUMN}{_ROW})? | {_COLUMN}:{_COLUMN} | {_ROW}:{_ROW} )
          (?![\w.(\[])
        | (?P<function> {_NAME} ) \s* \(
        | (?P<table> (?:{_NAME})? {_BRACKETED} )
        | (?P<name> {_NAME} )
        | (?P<lost> \#REF! )
      )
      (?(anchor) \) | (?P<hash> \# )? )
    | (?P<number> [\d.]+ (?:E[+-]?\d+)? ) | . )
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_GROUPS = tuple(_TOKEN.groupindex)
# What files put before newer functions, those of an add-in, and the parameters of LET.
_STORED_PREFIX = re.compile(r"^(?:_xl\w+\.|org\.powerprior\.functions\.)+", re.IGNORECASE)

TokenKind = Literal["range", "function", "table", "name", "lost", "string", "number", "other"]
_NAMED_KINDS: tuple[TokenKind, ...] = get_args(TokenKind)[:-1]


class Token(NamedTuple):
    """A piece of a formula. A function's has its opening bracket; an "other" may be an operator."""

    text: str
    kind: TokenKind = "other"
    body: str = ""  # the range or name alone
    qualifier: str = ""  # what precedes "!", without its quotes
    spills: bool = False  # A1#, which files store as ANCHORARRAY(A1)

    @property
    def function(self) -> str:
        """A function's name, in capitals and without the prefix that files give it."""
        return _STORED_PREFIX.sub("", self.body).upper()

    @property
    def typed(self) -> str:
        """The text as its author typed it."""
        if self.spills and self.text.endswith(")"):
            return self.text.partition("(")[2][:-1] + "#"
        return _STORED_PREFIX.sub("", self.text) if self.kind in ("function", "name") else self.text

    def shifted(self, offset: Place) -> "Token":
        """The token as it reads in a formula copied by so many rows and columns."""
        if self.kind != "range" or offset == (0, 0):
            return self
        down, across = offset

        def shift(part: re.Match[str]) -> str:
            if part[0].startswith("$"):
                return part[0]
            if part[0].isdigit():
                return str((int(part[0]) + down - 1) % LAST_ROW + 1)
            return column_letters((column_number(part[0].upper()) + across - 1) % LAST_COLUMN + 1)

        body = re.sub(r"\$?(?:\d+|[A-Za-z]+)", shift, self.body)
        before, _, after = self.text.rpartition(self.body)
        return self._replace(text=before + body + after, body=body)


@lru_cache(maxsize=4096)
def tokens(formula: str) -> tuple[Token, ...]:
    """The pieces of a formula. Their texts, joined, are the formula."""
    return tuple(map(_token, _TOKEN.findall(formula)))


@lru_cache(maxsize=65536)
def _token(groups: tuple[str, ...]) -> Token:
    match = dict(zip(_GROUPS, groups, strict=True))
    kind = next(filter(match.get, _NAMED_KINDS), None)
    if kind is None:
        return Token(match["whole"])
    qualifier, spills = match["qualifier"], bool(match["anchor"] or match["hash"])
    if qualifier.startswith("'"):
        qualifier = qualifier[1:-1].replace("''", "'")
    return Token(match["whole"], kind, match[kind], qualifier, spills)
