"""Links the first mention of each page in our blocks, and takes links to lost pages out again."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping

from wikitend.core import kinds, layout
from wikitend.core.caches import cached
from wikitend.core.claim import Statement, address_of
from wikitend.markdown.blocks import BLOCKS_CACHED, Piece, cited_ids, plain, uncited
from wikitend.markdown.inert import inert, label, link_to, linkable
from wikitend.markdown.links import Link, Resolver, read_link, retarget
from wikitend.markdown.splice import Page, Wanted
from wikitend.markdown.syntax import (
    CITATION_GROUP,
    CITATIONS,
    CODE,
    LINK,
    POINTER,
    RECORD,
    marks_in,
)
from wikitend.pages.citations import cited_spans
from wikitend.pages.page_names import PageName
from wikitend.pages.prose import CitationCheck, drop_unsupported
from wikitend.pages.source_page import unstruck
from wikitend.text.names import Mention, head_of, mentions_in, word_keys

_LINKING = (*kinds.PROSE, kinds.TOPIC, kinds.VERDICT, kinds.RELATED, kinds.INDEX_ENTRY, kinds.GUIDE)
_LINK = re.compile(LINK)
_POINTER = re.compile(rf" ?{POINTER}")
_CODE_OR_LINK = re.compile(rf"{CODE}|!?{LINK}", re.DOTALL)
_MARKED_UP = re.compile(
    rf"(?s:```.*```|\$\$.*\$\$)|{RECORD.pattern}|{CITATIONS.pattern}|!?{LINK}"
    r"|(?<!\\)`.*?`|(?<!\\)\$[^$]*\$"
)
_MARKED_UP_OR_ADDRESS = re.compile(rf"{_MARKED_UP.pattern}|\w+://\S+|\S+@\S+")  # Far slower.
_SIGN_OF_MARKUP = re.compile(r"[`$%\[@/]")
_NAME_GOES_ON = re.compile(r" [A-Z]|[-_./]\w")
_NAME_BEGAN = re.compile(r" \w*[A-Z] [^.!?]|[-_./]\w|[!#\\]")  # For the text before, reversed.


def link_targets(body: str) -> list[str]:
    """Returns the targets of a block's links, citations aside."""
    return [link.target for link in _links(body) if link.target and link.subpath[:1] != "^"]


def _links(body: str) -> list[Link]:
    if "[[" not in body and "](" not in body:
        return []
    return [link for found in _LINK.finditer(_outside_code(body)) if (link := read_link(found[0]))]


def _outside_code(body: str) -> str:
    return re.sub(CODE, "", body, flags=re.DOTALL) if "`" in body else body


def linkable_names(names: Iterable[PageName]) -> dict[str, PageName]:
    """Maps each key that means just one page to its name. A title outranks an alias."""
    best: dict[str, list[PageName]] = {}
    for name in sorted(names, key=lambda name: name.is_alias):
        if layout.is_page(name.path) and linkable(name.path) and len(name.name) > 1:
            rivals = best.setdefault(name.key, [])
            if not rivals or rivals[0].is_alias == name.is_alias:
                rivals.append(name)
    return {key: rivals[0] for key, rivals in best.items() if len(rivals) == 1}


def link_mentions(
    page: Page,
    blocks: Iterable[Piece],
    names: Mapping[str, PageName],
    linked: set[str],
    is_due: Callable[[Piece, str], bool],
) -> None:
    """Links a block to a page where that is due. `linked` holds the pages that need no link."""
    heads = {head_of(key) for key in names}
    unlinked = {f" {key} ": name.path for key, name in names.items() if name.path not in linked}
    for piece in blocks:
        body, chosen, in_table = piece.body, [], piece.body.startswith("|")
        named = (unlinked[key] for key in filter(keys_of(body).__contains__, unlinked))
        if not any(target not in linked and is_due(piece, target) for target in named):
            continue
        for mention in linkable_mentions(body, names, heads):
            target = names[mention.key].path
            if target not in linked and is_due(piece, target) and piece.ours and not piece.struck:
                linked.add(target)
                chosen.append((mention, target))
        for (_, start, end), target in reversed(chosen):
            link = link_to(target, body[start:end])
            body = body[:start] + (link.replace("|", r"\|") if in_table else link) + body[end:]
        if chosen:
            page.replace(piece, piece.with_body(body))


def free_text(body: str) -> str:
    """Blanks out the parts of a block that can hold no link."""
    if not _SIGN_OF_MARKUP.search(body):
        return body
    off_limits = _MARKED_UP_OR_ADDRESS if "@" in body or "://" in body else _MARKED_UP
    return off_limits.sub(lambda found: "\0" * len(found[0]), body)


@cached(BLOCKS_CACHED)
def keys_of(body: str) -> str:
    """Returns a block's words between spaces, as names have them. It is a quick first test."""
    return f" {' '.join(word_keys(uncited(body)))} "


def linkable_mentions(
    body: str, names: Mapping[str, PageName], heads: Container[str]
) -> Iterator[Mention]:
    text = free_text(body)
    return (each for each in mentions_in(text, names, heads) if may_link(text, each, names))


def may_link(text: str, mention: Mention, names: Mapping[str, PageName]) -> bool:
    """Tells whether a mention means that page, and is no part of a longer name or of a path."""
    key, start, end = mention
    written = text[start:end]
    if not (capital := written[0].isupper()) and names[key].is_proper:
        return False
    for part in (
        _NAME_GOES_ON.match(text, end),
        _NAME_BEGAN.match(text[max(0, start - 30) : start][::-1]),
    ):
        if part and (capital or " " not in part[0]):
            return False
    return written.isalnum() or label(written) == written


def mend(
    page: Page,
    resolve: Resolver,
    statements: Mapping[str, Statement],
    is_away: Callable[[str], bool],
) -> list[str]:
    """Makes every link in our blocks resolve. Returns the targets of those that led nowhere.

    A sentence that has lost its evidence goes; a link to a lost page becomes plain text.
    """
    lost = _mend_footnotes(page, resolve, statements, is_away)
    for piece in page.blocks(_LINKING):
        if "[[" not in piece.body and "](" not in piece.body:
            continue
        dead = [target for target in _targets(piece.body) if not resolve(target)]
        stale = any(_is_stale(cited, statements) for cited in cited_ids(_outside_code(piece.body)))
        if (dead or stale) and piece.ours:
            lost += dead
            body = _mended(piece, resolve, statements)
            if not body.strip():
                page.remove(piece.__eq__)
            elif piece.kind in kinds.EVIDENCE and plain(body) == plain(piece.body):
                page.replace(piece, piece.with_body(body))
            else:
                reworded = Wanted(piece.address, body.strip(), quote_line=piece.quote_line)
                page.replace(piece, reworded.piece(page.newline, piece.marker))
    return lost


def _mend_footnotes(
    page: Page,
    resolve: Resolver,
    statements: Mapping[str, Statement],
    is_away: Callable[[str], bool],
) -> list[str]:
    """Takes out our blocks and sentences whose footnotes have lost their claim, and mends the rest.

    A note that the user's own words refer to keeps its link, for lint to find, but not its quote.
    """
    ours = [piece for piece in page.blocks((*kinds.ON_TOPIC_PAGE, kinds.GUIDE)) if piece.ours]
    notes = {note for piece in ours for note in page.footnotes.of(piece.body)}
    lost = [target for note in notes for target in _targets(note.body) if not resolve(target)]
    drop_unsupported(page, evidence := CitationCheck(page.footnotes, statements, is_away))
    quoting = (piece for piece in ours if piece.kind == kinds.GUIDE and marks_in(piece.body))
    if unfounded := [piece for piece in quoting if not evidence.bears(piece.body)]:
        page.remove(unfounded.__contains__)
    spent = set()
    for note in page.footnotes:
        if not note.ours:
            continue
        link = _LINK.match(note.body)
        assert link
        cited = cited_ids(link[0])  # A note on a passage has no id.
        if address_of(cited[0]) in statements if cited else all(map(resolve, _targets(link[0]))):
            page.footnotes.revise(
                note, _repaired(link, resolve, statements) + note.body[link.end() :]
            )
        elif not any(map(is_away, _targets(link[0]))):
            page.footnotes.revise(note, link[0])
            spent.add(note.label)
    if spent:
        page.remove(lambda p: p.kind in kinds.DERIVED and not spent.isdisjoint(marks_in(p.body)))
    return lost


def _is_stale(cited: str, statements: Mapping[str, Statement]) -> bool:
    """Whether the evidence with this id has gone, or has been reworded and so has another id."""
    said = statements.get(address_of(cited))
    return cited[0] in kinds.EVIDENCE and (not said or said.id != cited)


def _targets(body: str) -> list[str]:
    return [link.target for link in _links(body)]


def _mended(piece: Piece, resolve: Resolver, statements: Mapping[str, Statement]) -> str:
    def has_evidence(text: str) -> bool:
        cited = [address_of(found) for found in cited_ids(text) if found[0] in kinds.EVIDENCE]
        return all(address in statements for address in cited)

    body = piece.body
    if piece.kind in (kinds.INDEX_ENTRY, kinds.GUIDE) or (
        piece.kind == kinds.VERDICT and not has_evidence(body)
    ):
        return ""
    if piece.struck:
        winners = [target for group in CITATION_GROUP.findall(body) for target in _targets(group)]
        if not has_evidence(body) or not (cited_ids(body) or all(map(resolve, winners))):
            body = unstruck(piece)
    else:
        body = "".join(span for span, _ in cited_spans(body) if has_evidence(span))
    body = _POINTER.sub(lambda found: _without_dead_links(found[0], resolve), body)
    return _CODE_OR_LINK.sub(lambda found: _repaired(found, resolve, statements), body)


def _without_dead_links(pointer: str, resolve: Resolver) -> str:
    """No evidence stands behind a pointer's words, so they must not outlive its pages."""
    links = [found[0] for found in _LINK.finditer(pointer)]
    alive = [link for link in links if all(map(resolve, _targets(link)))]
    return pointer if alive == links else " → " * bool(alive) + ", ".join(alive)


def _repaired(found: re.Match[str], resolve: Resolver, statements: Mapping[str, Statement]) -> str:
    """Returns a link as it leads to its claim now, or as plain text if its page has gone."""
    if (written := found[0]).startswith("`") or not (link := read_link(written)):
        return written
    if said := statements.get(address_of(cited := link.subpath.removeprefix("^"))):
        if resolve(link.target) != said.path:
            written = retarget(written, link, said.path.removesuffix(".md"))
        return written.replace(cited, said.id)
    if resolve(link.target):
        return written
    return "" if link.embed else inert(link.label or layout.stem(link.target))
