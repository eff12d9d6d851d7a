"""Plans adding, replacing and forgetting a memory."""

import re
from collections.abc import Callable, Collection, Sequence
from itertools import count

from msgspec import Struct
from msgspec.structs import replace

from wikitend.core import actions, kinds, layout
from wikitend.core.claim import Statement, Verdict, address_of
from wikitend.errors import Stale, UsageError
from wikitend.markdown.blocks import cited_ids
from wikitend.markdown.inert import inert
from wikitend.markdown.links import links_in
from wikitend.markdown.properties import read_properties
from wikitend.markdown.splice import Page, Wanted
from wikitend.pages import memory_page
from wikitend.pages.draft import Draft
from wikitend.plans.links import link_pages, linking_to, mend_pages
from wikitend.plans.page_changes import strike, write_verdicts
from wikitend.plans.placement import free_path
from wikitend.plans.topic_pages import sync_topic_pages
from wikitend.plans.view import WikiView
from wikitend.privacy.gate import Gate
from wikitend.text.filenames import parts_named, safe_name

MOST_ON_A_MONTH_PAGE = 100  # So that the cost of one more does not grow.
_ID = re.compile(rf"\^?({kinds.MEMORY}-[0-9a-f]{{10}})(?:-[0-9a-f]{{4}})?")


class NewMemory(Struct, frozen=True):
    body: str  # Markdown.
    topic: str
    stand_in: str  # The address by which `verdicts` know it.
    verdicts: Sequence[Verdict]


def is_memory_id(text: str) -> bool:
    return bool(_ID.fullmatch(text.strip()))


def find_memory(view: WikiView, memory_id: str, gate: Gate | None) -> Statement:
    """Returns the memory with that id. Given a gate, a withheld one counts as missing."""
    address = found[1] if (found := _ID.fullmatch(memory_id.strip())) else ""
    said = view.statements([address]).get(address)
    if not said or (gate and not gate.text(said.path, said.claim.text)):
        raise UsageError(
            f"There is no memory {memory_id[:40]}; give the block_id from remember or search."
        )
    return said


def find_current(view: WikiView, memory_id: str, gate: Gate) -> Statement:
    """Returns the memory with that id, unless someone has replaced it meanwhile."""
    said = find_memory(view, memory_id, gate)
    if said.superseded:
        blocks = memory_page.memory_blocks(gate.note(said.path))
        by = [i for _, piece in blocks if piece.id == said.id for i in cited_ids(piece.body)]
        remedy = (
            f"by {by[0]}; read that, and replace it" if by else "already; search for the latest"
        )
        raise Stale(f"{said.id} was replaced {remedy}.")
    return said


def pages_for(view: WikiView, topic: str) -> list[str]:
    """Returns the memory pages of exactly that topic."""
    key = memory_page.topic_key(topic)
    return [path for path, its_key in view.catalog.memory_pages().items() if its_key == key]


def topic_of_page(view: WikiView, path: str) -> str:
    return memory_page.topic_of(path, read_properties(view.text(path))[0])


def plan_memory(view: WikiView, draft: Draft, gate: Gate, new: NewMemory) -> Statement:
    """Adds the memory to its topic's page, or else to this month's, and returns it."""
    path = _page_for(view, draft, gate, new.topic)
    addresses = (memory_page.address_at(draft.now, later_by) for later_by in count())
    block = Wanted(next(a for a in addresses if not view.statements([a])), new.body)
    draft.write(path, memory_page.with_memory(draft.read(path), new.topic, block, draft.today))
    link_pages(view, draft, [path], ())
    _unlink_unshared(view, draft, path, block.address, gate.visible)

    def placed(address: str) -> str:
        return block.address if address == new.stand_in else address

    verdicts = [replace(v, first=placed(v.first), second=placed(v.second)) for v in new.verdicts]
    write_verdicts(view, draft, path, verdicts)
    if verdicts:
        sync_topic_pages(view, draft)
    return view.with_pages(draft.changed).statements([block.address])[block.address]


def plan_replacement(
    view: WikiView, draft: Draft, replaced: Sequence[Statement], current: Statement
) -> None:
    """Strikes memories through, which keeps them as history and out of every result."""
    drop_verdicts(view, draft, {old.address for old in replaced})
    for old in replaced:
        strike(draft, old, current)
    sync_topic_pages(view, draft)
    citing = linking_to(view, {old.path for old in replaced})
    mend_pages(view, draft, (path for path in citing if layout.within(path, layout.SYNTHESES)))


def plan_forgetting(view: WikiView, draft: Draft, memory: Statement) -> None:
    """Takes a memory out. Those that it replaced do not become current again."""
    drop_verdicts(view, draft, {memory.address})
    for path in {memory.path, *linking_to(view, [memory.path])}:
        if layout.within(path, layout.MEMORY) and (text := draft.read(path)):
            draft.write(path, memory_page.struck_for_good(text, memory.address))
    text = draft.read(memory.path) or ""
    draft.write(memory.path, memory_page.without_memory(text, memory.address))
    sync_topic_pages(view, draft)
    draft.describe(actions.FORGET, layout.stem(memory.path), "One memory was taken out.")


def drop_verdicts(view: WikiView, draft: Draft, addresses: Collection[str]) -> None:
    """Takes out the comparisons with these memories, as they were about words that have gone."""
    for path in {path for path, _ in view.with_pages(draft.changed).verdicts(addresses)}:
        if text := draft.read(path):
            draft.write(path, memory_page.without_verdicts(text, addresses))


def _page_for(view: WikiView, draft: Draft, gate: Gate, topic: str) -> str:
    """Chooses the first page for that topic or month that is shared and has room."""
    if topic:
        shared = filter(gate.visible, pages_for(view, topic))
        return next(shared, "") or free_path(view, draft, layout.MEMORY, safe_name(topic), "memory")
    names = parts_named(f"{memory_page.MONTH_PAGE} {draft.now:%Y-%m}")
    while draft.read(path := f"{layout.MEMORY}/{next(names)}.md") is not None:
        has_room = len(view.catalog.knowledge.statements_on(path)) < MOST_ON_A_MONTH_PAGE
        if has_room and gate.visible(path):
            return path
    return path


def _unlink_unshared(
    view: WikiView, draft: Draft, path: str, address: str, is_shared: Callable[[str], bool]
) -> None:
    """Unlinks private notes in a new memory, since such a link would hide it from agents."""
    page = Page(draft.read(path) or "")
    piece = next(piece for piece in page.blocks(kinds.MEMORY) if address_of(piece.id) == address)
    body = piece.body
    for link in reversed(links_in(path, body)):
        if not is_shared(view.resolve(link.target, path) or ""):
            body = body[: link.start] + inert(link.label) + body[link.end :]
    page.replace(piece, piece.with_body(body))
    draft.write(path, str(page))
