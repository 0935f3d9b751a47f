"""XML with byte positions, so that an edit changes its own bytes and no others."""

import html
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.parsers import expat

_OPENING_TAG = re.compile(rb"""<(?:[^>"']|"[^"]*"|'[^']*')*+>""")


class DamagedPart(Exception):
    """A part is missing, is not XML, or lacks something that the format requires."""


class Edit(NamedTuple):
    start: int
    end: int
    xml: str


@dataclass(slots=True, eq=False)
class Element:
    source: bytes = field(repr=False)
    tag: str
    attributes: dict[str, str]
    start: int
    closing: int = 0  # where the closing tag starts, if there is one
    text: str = ""
    children: list["Element"] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.tag.rpartition(":")[2]

    @property
    def end(self) -> int:
        return self._opened if self._is_empty else self.source.index(b">", self.closing) + 1

    @property
    def xml(self) -> str:
        return self.source[self.start : self.end].decode()

    def __getitem__(self, attribute: str) -> str:
        if attribute not in self.attributes:
            raise DamagedPart(attribute)
        return self.attributes[attribute]

    def integer(self, attribute: str) -> int:
        try:
            return int(self[attribute])
        except ValueError as error:
            raise DamagedPart(attribute) from error

    def child(self, name: str) -> "Element | None":
        return next((each for each in self.children if each.name == name), None)

    def required(self, name: str) -> "Element":
        child = self.child(name)
        if child is None:
            raise DamagedPart(name)
        return child

    def below(self, *names: str) -> Iterator["Element"]:
        for each in self.children:
            if each.name in names:
                yield each
            yield from each.below(*names)

    def replace(self, xml: str) -> Edit:
        return Edit(self.start, self.end, xml)

    def remove(self) -> Edit:
        return self.replace("")

    def set_text(self, text: str) -> Edit:
        return Edit(self._opened, self.closing, escape(text))

    def set_attributes(self, changes: Mapping[str, object]) -> Edit:
        """A value of None removes the attribute."""
        ending = "/>" if self._is_empty else ">"
        return Edit(self.start, self._opened, _opening(self.tag, self.attributes, changes) + ending)

    def append(self, xml: str, changes: Mapping[str, object] | None = None) -> list[Edit]:
        """New last children, and perhaps new attributes."""
        if self._is_empty:
            opening = _opening(self.tag, self.attributes, changes or {})
            return [self.replace(f"{opening}>{self.prefixed(xml)}</{self.tag}>")]
        added = Edit(self.closing, self.closing, self.prefixed(xml))
        return [self.set_attributes(changes), added] if changes else [added]

    def insert(self, xml: str, *, after: Iterable[str]) -> Edit:
        """A new child, behind those that the schema puts first."""
        earlier = set(after)
        place = max((x.end for x in self.children if x.name in earlier), default=self._opened)
        return Edit(place, place, self.prefixed(xml))

    def prefixed(self, xml: str) -> str:
        """New XML in this element's namespace: some programs write `<x:c>` for `<c>`."""
        prefix = self.tag.removesuffix(self.name)
        return re.sub(r"<(/?)(?=\w+[\s/>])", rf"<\1{prefix}", xml) if prefix else xml

    @property
    def _opened(self) -> int:
        tag = _OPENING_TAG.match(self.source, self.start)
        assert tag, "the parser has already read this tag"
        return tag.end()

    @property
    def _is_empty(self) -> bool:
        return self.source.endswith(b"/>", 0, self._opened)


def parse(source: bytes, take_row: Callable[[Element], None] = lambda row: None) -> Element:
    """The root. A sheet's rows go to `take_row` one by one, and are not kept."""
    parser = expat.ParserCreate("UTF-8")
    parser.buffer_text = True
    stack = [Element(source, "", {}, 0)]

    def start(tag: str, attributes: dict[str, str]) -> None:
        element = Element(source, tag, attributes, parser.CurrentByteIndex)
        stack[-1].children.append(element)
        stack.append(element)

    def end(tag: str) -> None:
        element = stack.pop()
        element.closing = parser.CurrentByteIndex
        if tag.endswith("row") and stack[-1].name == "sheetData":
            take_row(element)
            stack[-1].children.pop()
            stack[-1].text = ""

    def text(content: str) -> None:
        stack[-1].text += content

    def doctype(*declaration: object) -> None:
        raise DamagedPart("a workbook may not declare entities")

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = text, doctype
    try:
        parser.Parse(source, True)
    except expat.ExpatError as error:
        raise DamagedPart(error) from error
    return stack[0].children[0]


def edited(source: bytes, edits: Iterable[Edit]) -> bytes:
    pieces, view, done = list[bytes | memoryview](), memoryview(source), 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        assert edit.start >= done, "edits may not overlap"
        pieces += [view[done : edit.start], edit.xml.encode()]
        done = edit.end
    return b"".join([*pieces, view[done:]])


def element(tag: str, attributes: Mapping[str, object], inner: str = "") -> str:
    opening = _opening(tag, attributes, {})
    return f"{opening}>{inner}</{tag}>" if inner else f"{opening}/>"


def escape(text: str) -> str:
    return html.escape(text, quote=False)


def _opening(tag: str, attributes: Mapping[str, object], changes: Mapping[str, object]) -> str:
    pairs = {**attributes, **changes}.items()
    quoted = (f' {key}="{html.escape(str(value))}"' for key, value in pairs if value is not None)
    return f"<{tag}{''.join(quoted)}"
