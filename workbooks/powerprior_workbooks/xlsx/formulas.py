"""The formulas in any part: those of cells, names, rules, tables, charts and shapes."""

import html
import re
from collections.abc import Callable, Iterator

from powerprior_workbooks.xlsx.markup import Edit, edited, escape
from powerprior_workbooks.xlsx.parts import Parts

FORMULA_ELEMENTS = (
    *("f", "formula", "formula1", "formula2", "definedName"),
    *("calculatedColumnFormula", "totalsRowFormula", "FmlaMacro", "FmlaLink", "FmlaRange"),
)
_ATTRIBUTES = "macro|textlink|link|linkedCell|listFillRange|fmla[A-Z][a-z]+"

# Text cannot be taken for any of these, because its "<" is always escaped.
_FORMULA = re.compile(
    rf"""
    <(?:\w+:)?(?:{"|".join(FORMULA_ELEMENTS)})(?:\s[^<>]*)?(?<!/)>(?P<text>[^<]+)
    | <(?:\w+:)?cfvo\s[^<>]*?\bval="(?P<threshold>[^"]+)
    | <(?:\w+:)?(?:sp|cxnSp|pic|graphicFrame|oleObject|controlPr|objectPr|formControlPr)\s
      (?P<attributes>[^<>]+)
    """.encode(),
    re.VERBOSE,
)
_ATTRIBUTE = re.compile(rf'\b(?:{_ATTRIBUTES})="(?P<text>[^"]+)'.encode())


def formulas_in(part: bytes) -> Iterator[str]:
    return (_decoded(part[start:end]) for start, end, _ in _spans(part))


def rewrite(part: bytes, change: Callable[[str], str]) -> bytes:
    """The part with each formula changed. One that stays the same keeps its bytes."""
    edits = []
    for start, end, encode in _spans(part):
        old = _decoded(part[start:end])
        if (new := change(old)) != old:
            edits.append(Edit(start, end, encode(new)))
    return edited(part, edits) if edits else part


def holders(parts: Parts) -> list[str]:
    """The parts that can hold a formula."""
    return [name for name in parts if name.startswith("xl/") and name.endswith((".xml", ".vml"))]


def _spans(part: bytes) -> Iterator[tuple[int, int, Callable[[str], str]]]:
    for match in _FORMULA.finditer(part):
        if match["text"]:
            yield *match.span("text"), escape
        elif match["threshold"]:
            yield *match.span("threshold"), html.escape
        else:
            for attribute in _ATTRIBUTE.finditer(part, *match.span("attributes")):
                yield *attribute.span("text"), html.escape


def _decoded(raw: bytes) -> str:
    return html.unescape(raw.decode(errors="replace"))
