"""Reads EPUB books: the chapters in order, without the contents and the copyright page."""

import posixpath
import re
from typing import Any
from urllib.parse import unquote
from zipfile import ZipFile

from wikitend.errors import Unreadable
from wikitend.sources.block_builder import BlockBuilder
from wikitend.sources.content import Content, decode, open_archive, parse_xml
from wikitend.sources.credits import authors, date_of
from wikitend.sources.visibility import class_styles

_DUBLIN_CORE = "{http://purl.org/dc/elements/1.1/}"
_TAG = re.compile(r"<[^<>]*>")


def read_epub(data: bytes) -> Content:
    """Reads the chapters in the order of the book's spine."""
    archive = open_archive(data)
    package_path = _xml(archive, "META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    package = _xml(archive, package_path)
    files = {
        item.get("id"): posixpath.join(posixpath.dirname(package_path), unquote(item.get("href")))
        for item in package.iterfind(".//{*}item")
        if "html" in item.get("media-type", "") and "nav" not in item.get("properties", "")
    }
    spine = dict.fromkeys(entry.get("idref") for entry in package.iterfind(".//{*}itemref"))
    chapters = [posixpath.normpath(files[name]) for name in spine if name in files]
    locked = _encrypted(archive)
    if not locked.isdisjoint(chapters):
        raise Unreadable("It is locked with DRM; use a copy without it.")
    builder = BlockBuilder()
    sheets = (name for name in archive.namelist() if name.endswith(".css") and name not in locked)
    builder.class_styles = class_styles("".join(archive.read(n).decode("latin-1") for n in sheets))
    for chapter in chapters:
        builder.feed(decode(archive.read(chapter)))
        builder.recover()
    return Content(
        builder.blocks(),
        title=_field(package, "title"),
        author=authors(each.text or "" for each in package.iter(f"{_DUBLIN_CORE}creator")),
        published=date_of(_field(package, "date")),
        description=_TAG.sub(" ", _field(package, "description")),
    )


def _encrypted(archive: ZipFile) -> set[str]:
    if "META-INF/encryption.xml" not in archive.namelist():
        return set()
    references = _xml(archive, "META-INF/encryption.xml").iterfind(".//{*}CipherReference")
    return {unquote(reference.get("URI", "")) for reference in references}


def _xml(archive: ZipFile, name: str) -> Any:
    return parse_xml(archive.read(name))


def _field(metadata: Any, name: str) -> str:
    return str(metadata.findtext(f".//{_DUBLIN_CORE}{name}") or "")
