"""Removing the link to the add-in, and the paths on the author's machine."""

import re
from collections.abc import Iterator
from pathlib import PureWindowsPath

from powerprior_workbooks.formula.stored_calls import find_calls
from powerprior_workbooks.formula.tokens import Token, tokens
from powerprior_workbooks.sharing.errors import CannotShare
from powerprior_workbooks.xlsx.formulas import formulas_in, holders, rewrite
from powerprior_workbooks.xlsx.markup import DamagedPart, edited, parse
from powerprior_workbooks.xlsx.packages import WORKBOOK
from powerprior_workbooks.xlsx.parts import Parts, id_attribute

_NUMBER = re.compile(r"\[(\d+)\]")


def remove_folders(parts: Parts) -> None:
    """Excel notes the workbook's own folder, and the full path of each link that is relative."""
    parts.edit(
        WORKBOOK,
        lambda root: (
            x.remove() for x in root.children if x.name == "absPath" or any(x.below("absPath"))
        ),
    )
    for link in parts.related(WORKBOOK, "externalLink"):
        notes = [*parse(parts[link]).below("alternateUrls")]
        if notes:
            parts[link] = edited(parts[link], (each.remove() for each in notes))
            parts.unrelate(
                link, [url[id_attribute(url)] for each in notes for url in each.children]
            )


def called_links(parts: Parts) -> set[str]:
    """The books, such as `[1]`, in which `PP_` calls are looked for."""
    return {call.qualifier for formula in _linked(parts) for call in find_calls(formula)}


def remove_addin_links(parts: Parts, called: set[str]) -> bool:
    """Formulas name a link by its place in the list, so the later ones move up."""
    listed = parse(parts[WORKBOOK]).child("externalReferences")
    if listed is None:
        return False
    related = parts.relationships(WORKBOOK)
    keys = [each[id_attribute(each)] for each in listed.children]
    if not related.keys() >= set(keys):
        raise DamagedPart("a link")
    links = {number: related[key].target for number, key in enumerate(keys, start=1)}
    used = {_link(token): token for formula in _linked(parts) for token in tokens(formula)}
    going = []
    for number, part in links.items():
        is_ours = any(_is_addin(each.target) for each in parts.relationships(part).values())
        if is_ours and number in used:
            raise CannotShare(
                f"It uses {used[number].body} from the add-in, which this version of powerprior "
                "does not know. Upgrade powerprior, or remove that formula."
            )
        if is_ours or (f"[{number}]" in called and number not in used):  # under another name
            going.append(number)
    if not going:
        return False

    gone = [listed] if len(going) == len(links) else [listed.children[n - 1] for n in going]
    parts.edit(WORKBOOK, lambda _: (each.remove() for each in gone))
    for number in going:
        parts.remove(links[number])
    for part in holders(parts):
        parts[part] = rewrite(parts[part], lambda formula: _renumbered(formula, going))
    return True


def _is_addin(target: str) -> bool:
    return re.fullmatch(r"powerprior.*\.xlam?", PureWindowsPath(target).name, re.I) is not None


def _linked(parts: Parts) -> Iterator[str]:
    return (each for part in holders(parts) for each in formulas_in(parts[part]) if "[" in each)


def _link(token: Token) -> int:
    number = _NUMBER.match(token.qualifier)
    return int(number[1]) if number else 0


def _renumbered(formula: str, gone: list[int]) -> str:
    def renumbered(token: Token) -> str:
        old = _link(token)
        return token.text.replace(f"[{old}]", f"[{old - sum(n < old for n in gone)}]", 1)

    return "".join(map(renumbered, tokens(formula))) if "[" in formula else formula
