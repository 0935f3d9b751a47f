"""Making a workbook safe to send: a copy in which every `PP_` formula has become its value.

In a live copy, those that a LAMBDA can calculate stay as formulas.
"""

from dataclasses import dataclass
from pathlib import Path
from stat import S_IWUSR

from powerprior_workbooks.formula.stored_calls import is_lambda_name
from powerprior_workbooks.lambdas import needed_by
from powerprior_workbooks.lambdas.names import set_definitions
from powerprior_workbooks.sharing.errors import CannotShare, OutOfDate
from powerprior_workbooks.sharing.freezing import Freezer
from powerprior_workbooks.sharing.links import called_links, remove_addin_links, remove_folders
from powerprior_workbooks.sharing.listing import Frozen
from powerprior_workbooks.sharing.plan import FreezingPlan, make_plan
from powerprior_workbooks.xlsx.files import save
from powerprior_workbooks.xlsx.markup import DamagedPart
from powerprior_workbooks.xlsx.packages import UnreadableFile, open_package, pack
from powerprior_workbooks.xlsx.parts import Parts
from powerprior_workbooks.xlsx.saved_book import SavedBook

__all__ = ["CannotShare", "Frozen", "OutOfDate", "SharedCopy", "share"]


@dataclass(frozen=True)
class SharedCopy:
    path: Path
    frozen: list[Frozen]
    link_removed: bool
    live: int = 0  # formulas whose calls stay, as calls of LAMBDAs


def share(
    book: Path,
    copy: Path | None = None,
    *,
    overwrite: bool = False,
    as_saved: bool = False,
    live: bool = False,
) -> SharedCopy:
    """Write a copy of `book` that needs no add-in, by default beside it as `NAME-shared.xlsx`.

    Each saved result is set against a fresh calculation, and one that is out of date raises
    `OutOfDate`. `as_saved` skips that, for a workbook that has just been recalculated. With
    `live`, the copy holds LAMBDAs for the functions that have one, and only other calls are frozen.
    """
    package = open_package(book)
    copy = copy or book.with_stem(f"{book.stem}-shared")
    if copy.exists() and copy.samefile(book):
        raise CannotShare(f"{copy} is the original. Choose another name for the copy.")
    if copy.suffix.lower() != book.suffix.lower():
        raise CannotShare(f"The copy's name must end in {book.suffix}, as the original's does.")
    parts = Parts(package.parts)
    try:
        saved, called = SavedBook(package), called_links(parts)
        del package  # so that a part that is changed is not held twice
        plan = make_plan(saved, as_saved=as_saved, with_lambdas=live)
        if saved.lambdas:
            set_definitions(parts, [])
        frozen = Freezer(plan, parts).freeze()
        if live:
            _add_lambdas(plan, parts)
        link_removed = remove_addin_links(parts, called)
        remove_folders(parts)
    except CannotShare as error:
        raise type(error)(f"{book} was not shared. {error}") from error
    except MemoryError as error:
        raise CannotShare(f"{book} is too large for the memory that is free.") from error
    except DamagedPart as error:
        raise UnreadableFile(book) from error
    as_private = book.stat().st_mode & 0o666 | S_IWUSR
    save(copy, pack(parts), overwrite=overwrite, mode=as_private)
    return SharedCopy(copy, frozen, link_removed, len(plan.live_calls))


def _add_lambdas(plan: FreezingPlan, parts: Parts) -> None:
    """Those that the live formulas call, and those that the workbook had, as of this release."""
    wanted = {name.upper() for name in plan.book.lambdas}.union(*plan.live_calls.values())
    if definitions := needed_by(wanted):
        for own in plan.book.names.values():
            if is_lambda_name(own.name):
                raise CannotShare(f"The LAMBDAs need its name {own.name}. Rename that.")
        set_definitions(parts, definitions, [each.area for each in plan.live_calls])
