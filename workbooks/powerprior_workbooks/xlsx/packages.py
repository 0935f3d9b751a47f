"""Opening a file that came from someone else: within stated limits, or with one clear line."""

import io
import re
import warnings
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from powerprior.errors import PowerPriorError

MEGABYTE = 1_000_000
LARGEST_FILE = 50 * MEGABYTE
LARGEST_UNPACKED = 100 * MEGABYTE
MOST_PARTS = 10_000

CONTENT_TYPES = "[Content_Types].xml"
WORKBOOK = "xl/workbook.xml"

_ZIP = b"PK\x03\x04"
_DIRECTORY_END, _ZIP64_DIRECTORY_END = b"PK\x05\x06", b"PK\x06\x06"
# Both an .xls and an encrypted .xlsx are compound files.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")
_SAVE_AS_XLSX = "Open it and save it as an Excel Workbook (.xlsx)."
_ENCRYPTED = "is encrypted. Open it, remove the password and save a copy."
_DAMAGED = "is damaged or incomplete. Get a fresh copy, or open it in Excel and save it again."


class UnreadableFile(PowerPriorError):
    """A file cannot be used. The message starts with its name."""

    def __init__(self, path: Path, reason: str = _DAMAGED) -> None:
        super().__init__(f"{path} {reason}")


@dataclass(frozen=True)
class Package:
    """An .xlsx that is within the limits: its bytes, and its parts by name, in their order."""

    path: Path
    content: bytes
    parts: dict[str, bytes]

    @property
    def has_placeholders(self) -> bool:
        """Programs that write formulas without calculating them store 0, and ask Excel to."""
        return re.search(rb'fullCalcOnLoad="(1|true)"', self.parts[WORKBOOK]) is not None

    def workbook(self, *, formulas: bool) -> Any:
        """The openpyxl workbook, whose cells hold their formulas or else their stored values."""
        import openpyxl

        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # they are about what saving would lose
                return openpyxl.load_workbook(
                    io.BytesIO(self.content), data_only=not formulas, keep_links=False
                )
        except MemoryError:
            raise
        except Exception as error:  # openpyxl has no exception of its own for a bad part
            raise UnreadableFile(self.path) from error


def open_package(path: Path, largest_unpacked: int = LARGEST_UNPACKED) -> Package:
    """The workbook at `path`, or `UnreadableFile`."""
    return unpack(path, read_file(path), largest_unpacked)


def read_file(path: Path, largest: int = LARGEST_FILE) -> bytes:
    """The bytes at `path`, or `UnreadableFile`."""
    if path.is_dir():
        raise UnreadableFile(path, "is a folder. Give the name of a file in it.")
    try:
        with path.open("rb") as file:
            content = file.read(largest + 1)
    except FileNotFoundError as error:
        raise UnreadableFile(path, "does not exist. Check its name and folder.") from error
    except PermissionError as error:
        reason = "is locked: it is open in Excel or another program, or protected. Close it."
        raise UnreadableFile(path, reason) from error
    except OSError as error:
        raise UnreadableFile(path, f"could not be read ({error.strerror}).") from error
    if len(content) > largest:
        raise UnreadableFile(path, f"is larger than the limit of {largest // MEGABYTE} MB.")
    if not content:
        raise UnreadableFile(path, "is empty.")
    return content


def is_workbook(content: bytes) -> bool:
    """Whether these bytes are a spreadsheet program's own file, whatever it is called."""
    return content.startswith((_ZIP, _COMPOUND_FILE))


def unpack(path: Path, content: bytes, largest: int = LARGEST_UNPACKED) -> Package:
    """The workbook in `content`, which was read from `path`."""
    if content.startswith(_COMPOUND_FILE):
        old = f"is in the old .xls format. {_SAVE_AS_XLSX}"
        raise UnreadableFile(path, _ENCRYPTED if _ENCRYPTED_STREAM in content else old)
    if not content.startswith(_ZIP):
        raise UnreadableFile(path, f"is not an .xlsx workbook. {_SAVE_AS_XLSX}")
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _check_entries(path, archive.infolist(), largest)
            parts = {each.filename: _read_entry(archive, each) for each in archive.infolist()}
    except UnreadableFile:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
        raise UnreadableFile(path) from error
    # zipfile skips entries without a word if a length in the archive's directory is too great.
    if len(parts) != _stated_count(content):
        raise UnreadableFile(path)
    if CONTENT_TYPES not in parts or WORKBOOK not in parts:
        raise UnreadableFile(path, f"is not an .xlsx workbook. {_SAVE_AS_XLSX}")
    return Package(path, content, parts)


def pack(parts: dict[str, bytes], method: int = zipfile.ZIP_DEFLATED) -> bytes:
    """The .xlsx that holds these parts. The same parts always give the same bytes."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, part in parts.items():
            archive.writestr(zipfile.ZipInfo(name), part, method)
    return content.getvalue()


def _check_entries(path: Path, entries: list[zipfile.ZipInfo], largest: int) -> None:
    if len(entries) > MOST_PARTS:
        raise UnreadableFile(path, f"has more than the limit of {MOST_PARTS:,} parts.")
    if sum(entry.file_size for entry in entries) > largest:
        raise UnreadableFile(path, f"unpacks to more than the limit of {largest // MEGABYTE} MB.")
    if any(entry.flag_bits & 1 for entry in entries):
        raise UnreadableFile(path, _ENCRYPTED)
    # The format allows no other methods, and only these unpack in bounded steps.
    if any(
        each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for each in entries
    ):
        raise UnreadableFile(path)


def _stated_count(content: bytes) -> int:
    """How many entries the record at the archive's end says that there are."""
    end = content.rfind(_DIRECTORY_END)
    count = content[end + 10 : end + 12]
    if count == b"\xff\xff":
        end = content.rfind(_ZIP64_DIRECTORY_END)
        count = content[end + 32 : end + 40]
    return int.from_bytes(count, "little")


def _read_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    with archive.open(entry) as part:
        return part.read(entry.file_size + 1)  # bounded, in case the stated size is wrong
