"""Joins the text of two notes, losing nothing that a person wrote."""

import re
from collections.abc import Iterable

from wikitend.core import kinds
from wikitend.core.layout import stem
from wikitend.core.plain_text import appended
from wikitend.markdown.blocks import blocks_of, joined, pieces_of
from wikitend.markdown.footnotes import Footnotes
from wikitend.markdown.inert import inert
from wikitend.markdown.properties import (
    is_private,
    read_properties,
    strings,
    with_properties,
    with_written,
    written_properties,
)
from wikitend.markdown.splice import Page
from wikitend.markdown.syntax import MARK
from wikitend.pages.article import RELATED, SOURCES
from wikitend.pages.language import Language
from wikitend.pages.page_names import GUEST_SECTION, is_tended
from wikitend.pages.page_record import record_of
from wikitend.pages.topic_page import without_filled

CARRIED_FROM = "## From "  # With the name of the note that the words below it stood in.
_DERIVED = ("type", "sources", "updated", "disputed")  # On a topic page of ours.


def with_aliases(text: str, path: str, names: Iterable[str]) -> str:
    """Adds aliases to a note, and drops one that has become the note's own name."""
    listed = strings(read_properties(text)[0].get("aliases"))
    aliases = {stem(path).casefold(): ""}
    for name in (*listed, *names):
        aliases.setdefault(name.casefold(), name)
    wanted = tuple(filter(None, aliases.values()))
    return text if wanted == listed else with_properties(text, {"aliases": wanted})


def merged_notes(old: str, text: str, into: str, host: str) -> str:
    """Adds the names, properties and words of `text` to `host`, but not the facts we chose."""
    record = record_of(Page(text))
    text = without_filled(text, record, record.filled)
    properties, own = read_properties(text)[0], read_properties(host)[0]
    names = (stem(old), *strings(properties.get("title")), *strings(properties.get("aliases")))
    host = with_aliases(host, into, names)
    tags = strings(own.get("tags")), strings(properties.get("tags"))
    if not {*tags[1]} <= {*tags[0]}:
        host = with_properties(host, {"tags": list(dict.fromkeys(tags[0] + tags[1]))})

    settled = {"title", "aliases", "tags", *(_DERIVED if is_tended(text) else ())}
    entries = written_properties(text)
    differing = [name for name in entries if name not in settled]
    differing = [name for name in differing if name not in own or properties.get(name) != own[name]]
    if added := {name: entries[name] for name in differing if name not in own}:
        host = with_written(host, added)
    if is_private(properties):
        host = with_properties(host, {"private": True})

    clashing = "".join(entries[name] for name in differing if name in own)
    page = Page(host)
    parts = [_words(text, page.footnotes), clashing and f"Its properties:\n```yaml\n{clashing}```"]
    if not any(parts):
        return host
    carried = "\n\n".join(filter(None, [CARRIED_FROM + inert(stem(old)), *parts]))
    # The user's wording of a fact takes the place of ours.
    reworded = {piece.address for piece in blocks_of(carried)}
    page.remove(lambda piece: piece.address in reworded)
    page.pieces = pieces_of(appended(joined(page.pieces), f"\n{carried}\n".replace("\r\n", "\n")))
    return str(page)


def _words(text: str, host: Footnotes) -> str:
    """Returns the user's part of a page, with its footnotes relabelled to be those of `host`."""
    page = Page(text)
    if has_blocks := bool(page.blocks(kinds.ON_TOPIC_PAGE)):
        page.remove(lambda piece: piece.kind in kinds.ON_TOPIC_PAGE)
        page.drop_empty_headings({piece.heading for piece in page.pieces if piece.heading})
    names = (GUEST_SECTION, RELATED, SOURCES) if has_blocks else ()
    ours = {f"## {word}" for name in names for word in Language().spellings(name)}
    notes = {note.label: note for note in page.footnotes}

    def relabelled(found: re.Match[str]) -> str:
        return host.mark(notes[found[1]].body) if found[1] in notes else found[0]

    # A page has one lead and one list of related pages, so edited ones lose their address.
    return "".join(
        MARK.sub(relabelled, piece.text).replace(f" ^{piece.id}", "")
        if piece.id and piece.kind in (kinds.OVERVIEW, kinds.RELATED)
        else MARK.sub(relabelled, piece.text)
        for piece in page.pieces[1:]
        if piece.heading not in ours and not piece.label
    ).strip("\r\n")
