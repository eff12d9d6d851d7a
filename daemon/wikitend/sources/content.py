"""Defines what a format's reader returns, and the few tools that all readers share."""

import io
import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from wikitend.core.document import Block, Form
from wikitend.errors import Unreadable
from wikitend.markdown.properties import is_private, read_properties, strings
from wikitend.sources.credits import authors, date_of
from wikitend.sources.running_text import COLOUR_CODE
from wikitend.text.secrets import mask_secrets

if TYPE_CHECKING:
    from zipfile import ZipFile

MEGABYTE = 1_000_000
MAX_UNPACKED = 300 * MEGABYTE
MAX_CHARACTERS = 20_000_000
MAX_ROWS = 200_000
MAX_PICTURES = 100

HAS_PASSWORD = "It has a password; save a copy without one."
_DATA_URI = re.compile(r"data:[\w/+.;=-]{0,80};base64,[\w+/=%-]*+")
_DATE_NAMES = ("published", "publishdate", "publishedat", "datepublished", "pubdate")
_NOTE_LENGTH, _ONE_LINE_NOTE_LENGTH = 200, 1000


class Unfilled(Unreadable):
    """A file with nothing in it yet. Its writer may still fill it."""


class Content(Struct):
    """A file's blocks and what it says of itself, all as found."""

    blocks: list[Block]
    form: Form = "article"
    title: str = ""
    site: str = ""
    url: str = ""
    author: str = ""
    published: str = ""
    description: str = ""
    private: bool = False
    has_secret: bool = False  # Also in parts of the file that no block shows.


def decode(data: bytes) -> str:
    """Turns a file's bytes into text with Unix line ends, in whatever encoding it was saved."""
    import chardet

    data = re.sub(COLOUR_CODE.encode(), b"", data)
    encoding = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(data) or 1,
        prefer_superset=True,
    )["encoding"]
    if not encoding:
        raise Unreadable("It is not text, whatever its name says; export it again.")
    return data.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")


def open_archive(data: bytes) -> "ZipFile":
    """Opens a ZIP file, unless it would unpack past the limit."""
    from zipfile import ZipFile

    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise Unreadable(
            "It has a password or is in an old Office format; save it again without either."
        )
    archive = ZipFile(io.BytesIO(data))
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
        raise Unreadable(f"It unpacks to over {MAX_UNPACKED // MEGABYTE} MB; split it into parts.")
    if any(member.flag_bits & 1 for member in archive.infolist()):
        raise Unreadable(HAS_PASSWORD)
    return archive


def parse_xml(data: bytes) -> Any:
    """Parses a part of an archive, without following its entities."""
    from lxml import etree

    root = etree.fromstring(data, etree.XMLParser(resolve_entities=False, huge_tree=True))
    if len(data) > MAX_CHARACTERS:
        check_length(len(str(root.xpath("normalize-space()"))))
    return root


def check_length(characters: int) -> None:
    """Refuses too long a text. A reader calls it as soon as it can tell, before its slow part."""
    if characters > MAX_CHARACTERS:
        millions = MAX_CHARACTERS // 1_000_000
        raise Unreadable(f"It holds over {millions} million characters; split it into parts.")


def check_row_count(rows: int) -> None:
    if rows > MAX_ROWS:
        raise Unreadable(f"It has over {MAX_ROWS:,} rows; keep the rows that matter.")


def check_picture_count(pages: int) -> None:
    if pages > MAX_PICTURES:
        raise Unreadable(f"It is a scan of over {MAX_PICTURES} pages; run OCR on it, or split it.")


def read_typed(data: bytes, read_body: Callable[[str], Content]) -> Content:
    """Reads the body with `read_body`. The properties outrank what the body says of itself."""
    text = _DATA_URI.sub("data:", decode(data))
    masked = mask_secrets(text)
    properties, body_start = read_properties(masked)
    body = masked[body_start:]
    if not body.strip():
        raise Unfilled("It has no text yet; it will be read once it is filled.")
    content = fill_from_properties(read_body(body), properties)
    content.has_secret = masked != text
    if content.form == "article":
        content.form = _form(body, bool(properties))
    return content


def fill_from_properties(content: Content, written: Mapping[str, object]) -> Content:
    """Fills in the title, address, author and date from properties, by their usual names."""
    properties = {re.sub("[-_ ]", "", key.lower()): value for key, value in written.items()}

    def values(*keys: str) -> list[str]:
        return [_unlinked(value) for key in keys for value in strings(properties.get(key))]

    def first(*keys: str) -> str:
        return next(filter(None, values(*keys)), "")

    address = re.search(r"https?://\S+", " ".join(values("source", "url", "sourceurl", "link")))
    dates = map(date_of, values(*_DATE_NAMES, "publicationdate", "date", "year"))
    content.title = first("title") or content.title
    content.site = first("site", "sitename") or content.site
    content.url = address[0] if address else content.url
    names = values("author", "authors") or values("creator", "channel")
    content.author = authors(names) or content.author
    content.published = next(filter(None, dates), content.published)
    content.description = first("description") or content.description
    content.private |= is_private(written)
    return content


def _form(body: str, has_properties: bool) -> Form:
    """Takes a few bare lines for the user's own note."""
    longest = _NOTE_LENGTH if "\n" in body.strip() else _ONE_LINE_NOTE_LENGTH
    return "article" if has_properties or len(body.strip()) >= longest else "note"


def _unlinked(value: str) -> str:
    value = re.sub(r"^\[[^\[\]]*\]\((https?://\S+)\)$", r"\1", value)
    return re.sub(r"\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]", r"\1", value)
