"""The names that a note answers to, and whether we keep facts on it."""

import re
from collections.abc import Container, Mapping

from msgspec import Struct

from wikitend.core import kinds, layout
from wikitend.markdown.properties import read_properties, strings
from wikitend.markdown.syntax import BLOCK_ID
from wikitend.pages.evidence import source_of
from wikitend.pages.language import Language, any_wording
from wikitend.pages.page_kinds import kind_of
from wikitend.text.names import name_key

GUEST_SECTION = "From your sources"  # Over our facts in a note that is someone else's.
_GUEST_HEADING = re.compile(f"## {any_wording(GUEST_SECTION)}", re.IGNORECASE)
CLIPPER_FOLDER = "Clippings"
_OUR_BLOCK = re.compile(rf"\^(?<=\s\^)({BLOCK_ID})\s*$", re.MULTILINE)


class PageName(Struct, frozen=True):
    key: str
    path: str
    name: str
    is_alias: bool
    is_proper: bool  # An entity's name: "Mercury" is not meant by "mercury".


def names_of(path: str, properties: Mapping[str, object]) -> list[PageName]:
    """Lists a note's title and aliases. A source, memory, answer or schema has none."""
    if (
        layout.is_bookkeeping(path)
        or layout.is_schema(path)
        or layout.within(path, CLIPPER_FOLDER)
        or not kind_of(path).is_topic
        or source_of(path, properties)
        # What the user wrote keeps the page of a source that has gone.
        or (properties.get("type") == "source" and "retracted" in properties)
    ):
        return []
    titles = (*strings(properties.get("title"))[:1], layout.stem(path))
    is_entity = properties.get("type") == "entity" or (
        _is_topic(properties) and properties["type"] != "concept"
    )
    names: dict[str, PageName] = {}
    for name in (*titles, *strings(properties.get("aliases"))):
        if (key := name_key(name)) and not key.replace(" ", "").isdigit():
            proper = (
                is_entity
                and " " not in key
                and (name[0].isupper() or (name.islower() and name not in titles))
            )
            names.setdefault(key, PageName(key, path, name, name not in titles, proper))
    return list(names.values())


def _is_topic(properties: Mapping[str, object]) -> bool:
    """Tells whether these are a topic page's properties, whatever page type it has."""
    counts_sources = "type" in properties and type(properties.get("sources")) is int
    return counts_sources or properties.get("type") in ("entity", "concept")


def has_our_blocks(text: str, of_kinds: Container[str] = ()) -> bool:
    return any(not of_kinds or found[1][0] in of_kinds for found in _OUR_BLOCK.finditer(text))


def has_guest_heading(text: str) -> bool:
    """Tells whether a note of someone else's has the section that holds our facts."""
    return bool(_GUEST_HEADING.search(text))


def guest_heading(text: str, language: Language) -> str:
    """Returns the heading of that section, as the note has it or would get it."""
    found = _GUEST_HEADING.search(text)
    return found[0] if found else f"## {language.readable.say(GUEST_SECTION)}"


def is_tended(text: str) -> bool:
    """Tells whether we keep facts on a note: a topic page of ours, or a note that took them.

    One pasted fact does not make it so.
    """
    properties = read_properties(text)[0]
    if _is_topic(properties) or has_guest_heading(text):
        # One whose last source has gone stays for the user's words, and waits for the next.
        emptied = properties.get("sources") == 0 and properties.get("disputed") is False
        return emptied or has_our_blocks(text, kinds.ON_TOPIC_PAGE)
    return has_our_blocks(text, kinds.RELATED)
