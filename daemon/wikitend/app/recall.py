"""Gives memories back: the recent ones, a briefing, and search hits with the current one first."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from wikitend.app.ask.items import citation_of
from wikitend.app.workspace import Workspace
from wikitend.catalog import Catalog
from wikitend.core import kinds, layout
from wikitend.core.caches import one_request
from wikitend.core.claim import Statement, address_of
from wikitend.core.hit import Filters, Hit, obsidian_url
from wikitend.core.results import Briefing, Dispute, Memory
from wikitend.core.wording import shortened
from wikitend.errors import UsageError
from wikitend.pages.memory_page import age_key, memories_on, topic_key, topics_overlap
from wikitend.text.secrets import mask_secrets
from wikitend.text.terms import term_overlap, terms_in

MOST_PREFERENCES, MOST_DECISIONS, MOST_DISPUTES, MOST_TOPICS = 15, 10, 5, 30
LONGEST_LINE = 300
SAME_MATTER = 0.5  # The share of terms from which a later memory may restate an earlier one.
_STANDING = re.compile(
    r"\b(?:pr[eé]f[eèi]\w*|always|never|favou?rite|(?:dis)?likes|hates|wants|avoids?|by default"
    r"|convention|immer|niemals|bevorzug\w+|toujours|jamais|siempre|nunca|sempre|всегда|никогда)\b"
    r"|^(?:I (?:like|want|hate)|do not|don['’]t)\b|喜欢|偏好|总是|不要|常に|好み",
    re.IGNORECASE,
)


class Recall:
    """Reads current memories for one request. Unless it is for the user, they pass the gate."""

    def __init__(self, ws: Workspace, gated: bool = True) -> None:
        self._ws = ws
        self._gated = gated
        self._on_page = cache(lambda path: memories_on(path, ws.vault.text(path)))

    @one_request()
    def by_id(self, ids: Iterable[str]) -> dict[str, Memory]:
        """Returns those of the memories that are current and may be shown, in the order asked."""
        wanted = list(ids)
        pages = {
            s.path for s in self._ws.catalog.knowledge.statements(map(address_of, wanted)).values()
        }
        known = {memory.block_id: memory for path in pages for memory in self._on_page(path)}
        found = self.shown(known[each] for each in wanted if each in known)
        return {memory.block_id: memory for memory in found}

    def newest_first(self, topic: str) -> list[Memory]:
        """Returns every memory that applies to the topic. They have yet to pass `shown`."""
        pages = self._ws.catalog.memory_pages().items()
        paths = (path for path, key in pages if not topic or key in ("", topic_key(topic)))
        return sorted((m for path in paths for m in self._on_page(path)), key=age_key)[::-1]

    def shown(self, memories: Iterable[Memory]) -> Iterator[Memory]:
        for memory in memories:
            if not self._gated:
                yield memory
            elif text := self._ws.gate.text(memory.path, memory.text):
                yield replace(memory, text=text, topic=mask_secrets(memory.topic))

    def allows(self, said: Statement) -> bool:
        return not self._gated or bool(self._ws.gate.text(said.path, said.claim.text))

    @one_request()
    def with_conflicts(self, memories: Iterable[Memory]) -> list[Memory]:
        """Gives each memory the ids of the memories and claims that it conflicts with."""
        listed = list(memories)
        statements = self._ws.catalog.knowledge.statements(address_of(m.block_id) for m in listed)
        rivals = self._ws.view.rivals_of(statements.values())

        def conflicts(memory: Memory) -> tuple[str, ...]:
            others = rivals.get(address_of(memory.block_id), ())
            return tuple(said.id for said in others if self.allows(said))

        return [replace(memory, conflicts=conflicts(memory)) for memory in listed]

    def is_overtaken(self, memory: Memory) -> bool:
        """Tells whether a later memory conflicts with it."""
        rivals = self.by_id(self.with_conflicts([memory])[0].conflicts).values()
        return any(age_key(rival) > age_key(memory) for rival in rivals)


@one_request()
def recent(ws: Workspace, topic: str = "", limit: int = 20) -> list[Memory]:
    """Lists the latest memories, newest first. With a topic: its own and the general ones."""
    if limit < 0:
        raise UsageError(f"The limit cannot be {limit}; give 0 or more.")
    recall = Recall(ws)
    return recall.with_conflicts(islice(recall.shown(recall.newest_first(topic)), limit))


def narrowed(filters: Filters) -> Filters:
    """Limits a search by topic to memories, unless it names a folder or a type."""
    is_open = not (filters.folder or filters.type)
    return replace(filters, folder=layout.MEMORY) if filters.topic and is_open else filters


@one_request()
def current_first(
    ws: Workspace, hits: Sequence[Hit], query: str, topic: str, gated: bool
) -> list[Hit]:
    """Puts later word on the same matter before each memory among the hits, and adds warnings."""
    if not any(hit.block_id for hit in hits):
        return list(hits)
    recall = Recall(ws, gated)
    found = recall.with_conflicts(
        recall.by_id(hit.block_id for hit in hits if hit.block_id).values()
    )
    missed = recall.by_id({i for m in found for i in m.conflicts} - {m.block_id for m in found})
    found += recall.with_conflicts(m for m in missed.values() if topics_overlap(m.topic, topic))
    memories, asked = {memory.block_id: memory for memory in found}, set(terms_in(query))

    def overtakes(later: Memory, memory: Memory) -> bool:
        if age_key(later) <= age_key(memory) or not topics_overlap(later.topic, memory.topic):
            return False
        fits_as_well = len(asked & {*terms_in(later.text)}) >= len(asked & {*terms_in(memory.text)})
        restates = fits_as_well and term_overlap(later.text, memory.text) >= SAME_MATTER
        return restates or later.block_id in memory.conflicts

    by_id = {hit.block_id: hit for hit in hits}
    ordered: dict[object, Hit] = {}
    for hit in hits:
        if not hit.block_id:
            ordered[hit] = hit
        elif memory := memories.get(hit.block_id):
            later = sorted((m for m in found if overtakes(m, memory)), key=age_key, reverse=True)
            for each in (*later, memory):
                own = by_id.get(each.block_id) or _hit_for(ws.root, each)
                facts = {"date": each.date, "topic": each.topic, "conflicts": each.conflicts}
                ordered.setdefault(each.block_id, replace(own, score=hit.score, **facts))
    return list(ordered.values())


def _hit_for(root: Path, memory: Memory) -> Hit:
    url = obsidian_url(root, f"{memory.path}#^{memory.block_id}")
    title = mask_secrets(layout.stem(memory.path))
    return Hit(memory.path, title, 0, memory.text, memory.date, url, memory.block_id)


@one_request()
def briefing(ws: Workspace, topic: str = "") -> Briefing:
    """Sums up what an agent should know before it starts, in a few thousand characters."""
    recall = Recall(ws)
    memories = recall.newest_first(topic)
    standing = [memory for memory in memories if _STANDING.search(memory.text)]
    preferences = recall.with_conflicts(islice(recall.shown(standing), MOST_PREFERENCES))
    listed = {memory.block_id for memory in preferences}
    others = (memory for memory in memories if memory.block_id not in listed)
    decisions = recall.with_conflicts(islice(recall.shown(others), MOST_DECISIONS))
    one_a_topic = {} if topic else {m.topic: m for m in reversed(memories) if m.topic}
    topics = recall.shown(sorted(one_a_topic.values(), key=age_key, reverse=True))
    made = Briefing(
        topic,
        tuple(preferences),
        tuple(decisions),
        tuple(islice(_disputes(ws.catalog, recall, memories, not topic), MOST_DISPUTES)),
        tuple(memory.topic for memory in islice(topics, MOST_TOPICS)),
    )
    return replace(made, text=_in_markdown(made))


def _disputes(
    catalog: Catalog, recall: Recall, memories: Sequence[Memory], with_sources: bool
) -> Iterator[Dispute]:
    """Yields those over the latest memories first, each with its later side first."""
    ranks = {memory.block_id: rank for rank, memory in enumerate(memories)}

    def rank(said: Statement) -> int:
        return ranks.get(said.id, len(ranks))

    pairs = (sorted((a, b), key=rank) for a, _, b in catalog.knowledge.disputes())
    for pair in sorted(pairs, key=lambda pair: rank(pair[0])):
        applies = all(said.id in ranks or said.id[0] != kinds.MEMORY for said in pair)
        if applies and (with_sources or pair[0].id in ranks) and all(map(recall.allows, pair)):
            yield Dispute(*map(citation_of, pair))


def memory_line(memory: Memory) -> str:
    """Words a memory for a list, with what is needed to replace it."""
    facts = [memory.topic, memory.date, memory.block_id]
    facts += [f"conflicts with {', '.join(memory.conflicts)}"] * bool(memory.conflicts)
    return f"{shortened(memory.text, LONGEST_LINE)} ({'; '.join(filter(None, facts))})"


def _in_markdown(made: Briefing) -> str:
    def dispute_line(dispute: Dispute) -> str:
        return " against ".join(
            f"“{shortened(side.quote, LONGEST_LINE)}” ({side.title}; {side.block_id})"
            for side in (dispute.first, dispute.second)
        )

    sections = {
        "Standing preferences": list(map(memory_line, made.preferences)),
        "Latest decisions and facts": list(map(memory_line, made.decisions)),
        "Open disputes": list(map(dispute_line, made.disputes)),
        "Topics": [", ".join(made.topics)] if made.topics else [],
    }
    parts = ["\n- ".join((f"## {heading}", *lines)) for heading, lines in sections.items() if lines]
    title = f"# Briefing: {made.topic}" if made.topic else "# Briefing"
    return "\n\n".join((title, *(parts or ["Nothing has been remembered yet."]))) + "\n"
