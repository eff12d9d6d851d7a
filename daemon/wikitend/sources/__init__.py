"""Reads a source file into a Document: the text that a person sees in it, in blocks.

`formats` lists the readers. Each returns a `Content`, mostly by way of `block_builder`, and
`assemble` makes the Document of it.
"""

import os
import re
import signal
import stat
from codecs import BOM_UTF8
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import TypeVar

from wikitend.core.document import Document, Picture
from wikitend.core.system import explain_os_error
from wikitend.errors import Paused, Unreadable
from wikitend.sources.content import MEGABYTE, Unfilled
from wikitend.sources.formats import format_of, read_document
from wikitend.text.secrets import has_secret
from wikitend.vault.files import is_clutter

__all__ = ["Unfilled", "is_source_name", "pictures", "read_bytes", "read_source"]

_READ_IN_PROCESS = MEGABYTE // 2
_PAGE_PARTS = (
    *("", ".js", ".mjs", ".css", ".php", ".html", ".htm", ".json", ".woff", ".woff2", ".ttf"),
    *(".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".svg", ".ico"),
)
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_OBSIDIAN_VIEWS = (".canvas", ".base")
Result = TypeVar("Result")

MAX_SECONDS = 60  # Of processor time, so that a busy or sleeping machine condemns no file.
MAX_WAIT_SECONDS = 300
MAX_MEMORY = 2 * 1024**3


def is_source_name(path: str) -> bool:
    """Says whether the user meant the file as a source, even if it is in no format that we read."""
    file = PurePosixPath(path)
    # Browsers put a saved page's scripts and images in a folder named after it.
    page_part = file.parent.name.endswith("_files") and file.suffix.lower() in _PAGE_PARTS
    return not (is_clutter(path) or page_part or file.suffix.lower() in _OBSIDIAN_VIEWS)


def read_source(root: Path, path: str) -> Document:
    """Reads the file. Raises Unreadable with the cause, or Unfilled if it has no text yet."""
    return read_bytes(path, _bytes(root, path))


def read_bytes(path: str, data: bytes) -> Document:
    """Reads these bytes as if they were the file at that path."""
    if format_of(path).light and len(data) <= _READ_IN_PROCESS:
        return read_document(path, data)
    return isolated(read_document, path, data)


def pictures(root: Path, path: str) -> list[Picture]:
    """Returns an image, or the pages of a scan, in a size and type that a vision model accepts."""
    return isolated(_pictures_in, path, _bytes(root, path))


def _pictures_in(_path: str, data: bytes) -> list[Picture]:
    from wikitend.sources.images import pictures_in  # Only the child loads its libraries.

    return pictures_in(data, is_pdf=b"%PDF-" in data[:1024])


def _bytes(root: Path, path: str) -> bytes:
    # Its page has to name it.
    if _CONTROL.search(path):
        raise Unreadable("Its name holds a line break or bytes that are not text; rename it.")
    if has_secret(path):
        raise Unreadable("Its name seems to hold a password or key; rename it.")
    kind = format_of(path)
    file = Path(os.path.realpath(root / path))
    if not file.is_relative_to(os.path.realpath(root)):
        raise Unreadable("It is a link to a file outside the vault; copy that file in.")
    try:
        status = file.stat()
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("It is not a regular file; replace it with one.")
        kind.check_size(status.st_size)
        data = file.read_bytes()
    except OSError as error:
        raise Unreadable(f"It cannot be opened {explain_os_error(error)}.") from error
    if not data.removeprefix(BOM_UTF8).strip():
        raise Unfilled("It is empty; it will be read once it is filled.")
    return data


def isolated(read: Callable[[str, bytes], Result], name: str, data: bytes) -> Result:
    """Returns `read(name, data)`. The name is a file's path in the vault, or a page's address."""
    from wikitend.core.background import ChildDied, Limits, call_in_child

    try:
        limits = Limits(MAX_SECONDS, MAX_MEMORY, MAX_WAIT_SECONDS)
        return call_in_child(_naming_failures, read, name, data, limits=limits)
    except ChildDied as died:
        if died.signal in (signal.SIGINT, signal.SIGTERM):
            raise Paused(f"Reading {name} was interrupted; the next run reads it.") from died
        if died.signal in (signal.SIGXCPU, signal.SIGKILL):
            remedy = "split it into parts, or export it again"
            raise Unreadable(f"Reading it took too long; {remedy}.") from died
        remedy = "so it is damaged or too complex; export it again"
        raise Unreadable(f"It crashed its reader, {remedy}.") from died


def _naming_failures(read: Callable[[str, bytes], Result], name: str, data: bytes) -> Result:
    try:
        return read(name, data)
    except Unreadable:
        raise
    except MemoryError:
        problem = "Reading it needs over 2 GB of memory; split it into parts."
    except ImportError as error:
        problem = f"Its reader needs {error.name}; install wikitend again."
    except Exception as error:  # Parsers raise anything at all on damaged files.
        problem = (
            f"It is damaged, incomplete or not what its name says ({type(error).__name__}); "
            "download or export it again."
        )
    raise Unreadable(problem)
