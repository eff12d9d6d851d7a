"""Page types, such as person or recipe. Each is a template note in `wiki/types/`.

A note's opening text says what the type is for, its list names the properties of a page, and its
headings are a page's sections. Each has a line on what belongs there.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from posixpath import normpath

from msgspec import Struct
from msgspec.structs import replace

from wikitend.core import layout
from wikitend.core.caches import cached
from wikitend.markdown.blocks import pieces_of, plain
from wikitend.markdown.properties import first_string, is_private, read_properties, strings
from wikitend.pages.language import FOLDER, Language
from wikitend.pages.page_kinds import is_topic_page
from wikitend.text.filenames import safe_name
from wikitend.text.secrets import mask_secrets

CONCEPT = "concept"
UNKNOWN = "entity"  # The kind of a named thing whose type nobody could tell.
# These have a meaning of their own on a page, so no source may fill them.
RESERVED_PROPERTIES = frozenset(
    {"type", "title", "aliases", "tags", "sources", "updated", "disputed", "private", "publish"}
    | {"raw", "digest", "retracted", "cssclasses", "permalink"}
)
_RESERVED_NAMES = ("source", "memory", "synthesis", "overview", "cluster", UNKNOWN)
_SETTINGS = ("name", "folder", "description")
_PROPERTY = re.compile(r"\s*[-*+]\s+(?P<name>[^:：]{1,40}?)\s*(?:[:：]+\s*(?P<hint>.*))?")
_COMMENT = re.compile(r"%%.*?%%|<!--.*?-->|<%.*?%>|\{\{.*?\}\}", re.DOTALL)


class Slot(Struct, frozen=True):
    """A property or a section of a page."""

    name: str
    hint: str  # What belongs there.


class PageType(Struct, frozen=True):
    name: str  # In lower case. It is a topic's `kind`, and its page's `type`.
    description: str = ""
    folder: str = layout.ENTITIES
    tags: tuple[str, ...] = ()
    properties: tuple[Slot, ...] = ()
    headings: tuple[Slot, ...] = ()
    label: str = ""  # The template note's own name, as the user spells it.
    is_users: bool = False  # The user wrote or changed the template.


class PageTypes:
    """The types of one vault."""

    def __init__(self, types: Iterable[PageType]) -> None:
        self._named = dict(sorted({each.name: each for each in types}.items()))

    def __iter__(self) -> Iterator[PageType]:
        return iter(self._named.values())

    def __contains__(self, kind: object) -> bool:
        return kind in self._named

    def described(self, language: Language) -> str:
        """Tells a model that reads a source which kinds of page there are, and what each wants."""
        lines = ["Kinds of page:"]
        for each in self:
            lines.append(f"- {each.name}: {each.description}")
            if each.is_users and (slots := (*each.properties, *each.headings)):
                lines[-1] += f" Keep: {'; '.join(f'{x.name} ({x.hint})' for x in slots)}"
        if language.code:
            lines.append(f"Write in the language with the code {language.code}.")
        return "\n".join(lines)

    def of(self, kind: str) -> PageType:
        """Returns the type of that name, or a bare one if the vault has none."""
        folder = layout.CONCEPTS if kind == CONCEPT else layout.ENTITIES
        return self._named.get(kind.casefold()) or PageType(kind, folder=folder)


def page_types_in(notes: Mapping[str, str], language: Language) -> PageTypes:
    """Reads template notes, given by path. A private one is left out, since models see types."""
    texts = {path: text for path, text in notes.items() if not is_private(read_properties(text)[0])}
    types = []
    for path, text in sorted(texts.items()):
        # An unedited one follows a change of language at once.
        name = shipped_name(text)
        path, text = shipped_notes(language)[name] if name else (path, text)
        types.append(replace(read_page_type(path, text), is_users=not name))
    return PageTypes(each for each in types if each.name)


@cached(64)
def read_page_type(path: str, text: str) -> PageType:
    """Reads a template note as a page type."""
    settings, start = read_properties(text := mask_secrets("\n".join(text.splitlines())))
    label = layout.stem(path)
    name = " ".join(re.findall(r"[^\W_]+", first_string(settings.get("name")) or label)).casefold()
    # As in any Obsidian template, a property may also stand among the note's own.
    properties = {
        key: _hint(strings(value)) for key, value in settings.items() if key not in _SETTINGS
    }
    description = list(strings(settings.get("description")))
    sections: dict[str, list[str]] = {}
    lines = description
    for piece in pieces_of(f"\n{_COMMENT.sub('', text[start:])}")[1:]:
        if piece.heading.startswith("# "):
            continue
        if piece.heading:
            lines = sections.setdefault(plain(piece.heading.lstrip("# ")), [])
        elif not sections and (item := _PROPERTY.fullmatch(piece.text.rstrip())):
            properties[plain(item["name"])] = _hint([item["hint"] or ""])
        else:
            lines.append(piece.text)
    return PageType(
        f"{name} page" if name in _RESERVED_NAMES else name,
        _hint(description),
        _folder(first_string(settings.get("folder")), name),
        tuple(re.findall(r"[\w/-]+", " ".join(strings(settings.get("tags"))))),
        tuple(
            Slot(key, hint)
            for key, hint in properties.items()
            if re.fullmatch(r"\w[\w -]*", key) and key.casefold() not in RESERVED_PROPERTIES
        ),
        tuple(Slot(heading, _hint(said)) for heading, said in sections.items() if heading),
        label,
    )


def _hint(lines: Iterable[str]) -> str:
    return plain(_COMMENT.sub("", " ".join(lines))).strip()


def _folder(written: str, name: str) -> str:
    """Returns a folder inside `wiki/` that may hold topic pages, whatever was written."""
    parts = normpath("/" + written.replace("\\", "/")).strip("/").split("/")
    parts = parts[1:] if parts[0].casefold() == layout.WIKI else parts
    folder = "/".join([layout.WIKI, *(safe_name(part) for part in parts if part)])
    page = f"{folder.casefold()}/page.md"
    if written and is_topic_page(page):
        return folder
    return layout.CONCEPTS if name == CONCEPT else layout.ENTITIES


def shipped_notes(language: Language) -> dict[str, tuple[str, str]]:
    """Returns the path and text of each template note that comes with wikitend, by type name."""
    return {
        name: (f"{layout.TYPES}/{Language(language.shipped).say(name.title())}.md", text)
        for (code, name), text in _shipped().items()
        if code == language.shipped
    }


def shipped_name(text: str) -> str:
    """Returns the type's name if this is an unedited template note in any language, else ""."""
    text = text.replace("\r\n", "\n")
    return next((name for (_, name), shipped in _shipped().items() if shipped == text), "")


@cache
def _shipped() -> dict[tuple[str, str], str]:
    files = sorted(FOLDER.glob("*/*.md"))
    return {(file.parent.name, file.stem): file.read_text("utf-8") for file in files}
