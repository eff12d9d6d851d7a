"""Keeps the links in our blocks complete and working as pages come and go."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from functools import cache
from itertools import chain
from urllib.parse import unquote

from wikitend.core import kinds, layout
from wikitend.core.claim import address_of
from wikitend.markdown.blocks import Piece, cited_ids, new_address
from wikitend.markdown.inert import link_to, linkable
from wikitend.markdown.links import Resolver, links_in
from wikitend.markdown.properties import first_string, is_private, read_properties
from wikitend.markdown.splice import Page, Wanted
from wikitend.pages import answer_page, index, linking
from wikitend.pages.dossier import names_source
from wikitend.pages.draft import Draft
from wikitend.pages.linking import linkable_mentions
from wikitend.pages.page_names import has_guest_heading, is_tended
from wikitend.pages.source_page import COMPARED_HEADINGS
from wikitend.plans.user_deletions import removed_blocks
from wikitend.plans.view import WikiView
from wikitend.text.names import head_of

MOST_TOPICS = 3
MOST_ON_A_PAGE = 12
_NAMED_IN_QUESTION, _ENOUGH = 5, 2


def linking_to(view: WikiView, paths: Iterable[str]) -> set[str]:
    """Returns the notes with a link that leads, or led, to one of these paths."""
    return {
        found.source
        for path in paths
        for found in view.catalog.links_named(path)
        if found.target in (path, None) and not view.in_sources(found.source)
    }


def holds_our_blocks(path: str, text: str) -> bool:
    """Tells whether a note is one in which blocks with our ids are ours to change.

    A block that the user pasted into a note of their own is theirs, whatever its checksum.
    """
    return path.endswith(".md") and (layout.within(path, layout.WIKI) or has_guest_heading(text))


def mend_links_to(view: WikiView, draft: Draft, paths: Collection[str]) -> None:
    if paths:
        mend_pages(view, draft, linking_to(view, paths) | draft.changed.keys())


def mend_pages(
    view: WikiView, draft: Draft, paths: Iterable[str], following: bool = False
) -> list[tuple[str, str]]:
    """Mends or removes the dead links in our blocks, and returns each as its page and target.

    A link that the user broke is the sign of a deletion or a move, so it stays until `following`.
    """
    view = view.with_pages(draft.changed)
    lost = []
    for path in sorted(paths):
        text = draft.read(path)
        if text and holds_our_blocks(path, text) and not view.in_sources(path):
            statements = view.statements(map(address_of, cited_ids(text)))
            is_away = _away_from(view, path, "" if following else draft.original(path) or "")
            resolve = _sparing(view.resolver(path), is_away)
            # An answer from a memory that has been replaced would hand the old value out again.
            current = {
                a: s for a, s in statements.items() if not (s.superseded and a[0] == kinds.MEMORY)
            }
            page = Page(answer_page.mended(text, resolve, current, is_away))
            over_facts = page.headings_over(lambda piece: piece.kind in kinds.COPIES)
            targets = linking.mend(page, resolve, statements, is_away)
            lost += [(path, target) for target in targets]
            if str(page) != text:
                # A heading over a source's facts is its title, which must not outlive the source.
                gone = set(map(layout.source_name, targets))
                titles = [h for h in over_facts if any(names_source(h, name) for name in gone)]
                page.drop_empty_headings([*COMPARED_HEADINGS, *index.HEADINGS, *titles])
                draft.write(path, str(page))
    return lost


def _away_from(view: WikiView, path: str, was: str) -> Callable[[str], bool]:
    """Returns a test for the targets of links that were already broken in the text `was`."""
    was = unquote(was) if "%" in was else was
    return lambda target: target in was and not view.catalog.resolve(target, path)


def _sparing(resolve: Resolver, is_away: Callable[[str], bool]) -> Resolver:
    return lambda target: resolve(target) or (target if is_away(target) else None)


def link_pages(view: WikiView, draft: Draft, paths: Iterable[str], new: Collection[str]) -> None:
    """Links every page in new blocks, and `new` pages in all. What the user unlinked stays so."""
    view = view.with_pages(draft.changed)
    keys_of_page = cache(lambda page: [f" {name.key} " for name in view.names_of(page)])
    texts = {
        path: _linked(view, path, text, draft.original(path) or "", new, keys_of_page)
        for path in sorted(paths)
        if (text := draft.read(path)) and holds_our_blocks(path, text)
    }
    for path, text in texts.items():
        draft.write(path, text)


def _linked(
    view: WikiView,
    path: str,
    text: str,
    was: str,
    new: Collection[str],
    keys_of_page: Callable[[str], list[str]],
) -> str:
    def linked_in(blocks: list[Piece]) -> set[str]:
        targets = {target for piece in blocks for target in linking.link_targets(piece.body)}
        return set(filter(None, map(resolve, targets)))

    page, resolve = Page(text), view.resolver(path)
    blocks = page.blocks(kinds.PROSE)
    old_blocks = blocks if was == text else Page(was).blocks(kinds.PROSE)
    old = {piece.id for piece in old_blocks}
    due = {*new, *linked_in(old_blocks)}  # The block that held a page's one link may have gone.
    linked = {path, *linked_in(blocks)}
    said = {piece: linking.keys_of(piece.body) for piece in blocks}
    everything = "".join([keys for piece, keys in said.items() if piece.id in old])
    keys = list(filter(everything.__contains__, chain(*map(keys_of_page, due - linked))))
    blocks = [b for b in blocks if b.id not in old or any(map(said[b].__contains__, keys))]
    if not blocks:
        return text
    words = set("".join(said[piece] for piece in blocks).split())
    linking.link_mentions(
        page,
        blocks,
        view.linkable_among(words),
        linked,
        lambda piece, target: piece.id not in old or target in due,
    )
    return str(page)


def pages_mentioning(view: WikiView, draft: Draft, pages: Iterable[str]) -> set[str]:
    """Returns the pages with claims or facts that may name one of these pages."""
    view = view.with_pages(draft.changed)
    statements = [
        said
        for page in pages
        for name in view.names_of(page)
        for said in view.catalog.knowledge.statements_mentioning(name.name)
    ]
    return {said.path for said in statements} | view.pages_of(statements)


def question_of(path: str, text: str) -> str:
    return first_string(read_properties(text)[0].get("title")) or layout.stem(path)


def topics_of_answer(view: WikiView, path: str, text: str) -> list[str]:
    """Returns the pages that the question names, then those that the answer most draws on."""
    question = question_of(path, text)
    names = view.linkable_among(linking.keys_of(question).split())
    mentions = linkable_mentions(question, names, {head_of(key) for key in names})
    scores = Counter({names[mention.key].path: _NAMED_IN_QUESTION for mention in mentions})
    for said in view.statements(map(address_of, cited_ids(text))).values():
        scores.update(view.pages_of([said]))
    linked = {view.resolve(link.target, path) for link in links_in(path, text)}
    scores.update(page for page in linked if page and view.names_of(page))
    ranked = sorted(scores, key=lambda page: (-scores[page], page))
    return [page for page in ranked if scores[page] >= _ENOUGH][:MOST_TOPICS] or ranked[:1]


def link_answers(view: WikiView, draft: Draft, answers: Collection[str]) -> None:
    """Adds a line for each of these answers to its topics' pages, unless the user deleted it."""
    view = view.with_pages(draft.changed)
    for answer in sorted(filter(linkable, answers)):
        text = draft.read(answer) or ""
        if text and not is_private(read_properties(text)[0]):
            for topic in topics_of_answer(view, answer, text):
                _link(view, draft, topic, answer, question_of(answer, text))


def _link(view: WikiView, draft: Draft, topic: str, answer: str, question: str) -> None:
    text = draft.read(topic) or ""
    if not layout.is_page(topic) or not is_tended(text) or has_guest_heading(text):
        return
    page, address = Page(text), new_address(kinds.GUIDE, topic, answer)
    is_linked = any(view.resolve(link.target, topic) == answer for link in links_in(topic, text))
    lines, ours = page.blocks(kinds.GUIDE), page.blocks(kinds.RELATED)
    has_room = ours and len(lines) < MOST_ON_A_PAGE
    if has_room and not is_linked and address not in removed_blocks(view, draft):
        said = view.language.say("Answered: {question}", question=link_to(answer, question))
        page.insert(Wanted(address, said), earlier=[Wanted((lines or ours)[-1].address, "")])
        draft.write(topic, str(page))
