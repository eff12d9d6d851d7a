"""Keeps, replaces and forgets memories, and compares each new one with what the wiki holds."""

import re
from collections.abc import Sequence
from contextlib import suppress

from wikitend.app.agent_files import resolver_for
from wikitend.app.ask.items import citation_of
from wikitend.app.consult import NEW_PAGE
from wikitend.app.recall import SAME_MATTER, Recall
from wikitend.app.workspace import Workspace
from wikitend.core import actions, kinds, layout
from wikitend.core.change import Commit
from wikitend.core.claim import Claim, Statement, Verdict, address_of
from wikitend.core.hit import Filters
from wikitend.core.plain_text import well_formed
from wikitend.core.reconcile import Comparison, ReconcileRequest
from wikitend.core.results import Memory, Remembered
from wikitend.editors.offline.compare import compare
from wikitend.editors.offline.restated import restated
from wikitend.errors import ModelUnavailable, UsageError
from wikitend.markdown.agent_text import sentence
from wikitend.markdown.blocks import block_id, new_address, plain, words
from wikitend.markdown.inert import label
from wikitend.pages.draft import Draft
from wikitend.pages.memory_page import topic_key
from wikitend.plans import memories
from wikitend.plans.view import WikiView
from wikitend.text.secrets import mask_secrets
from wikitend.text.terms import term_overlap, terms_in

LONGEST_MEMORY = 1_200
LONGEST_TOPIC = 100
MOST_COMPARED = 5  # Of memories, and as many of sources' claims.
NEAR = 1 / 3  # The share of the shorter one's terms that near memories have in common.
_CHANGE = re.compile(
    r"\b(?:no longer|any ?more|instead|switched|moved|migrated|replaced|changed|renamed|dropped"
    r"|stopped|postponed|cancell?ed|from now on)\b",
    re.IGNORECASE,
)


def remember(
    ws: Workspace, text: str, topic: str = "", agent: str = "", replaces: str = ""
) -> Remembered:
    """Keeps one fact. `replaces` holds the ids of earlier memories, whose topic it inherits."""
    body = _checked_body(ws, text)
    ids = replaces.replace(",", " ").split()
    earlier = [memories.find_memory(ws.view, each, ws.gate) for each in ids]
    topic = _checked_topic(topic) or (
        memories.topic_of_page(ws.view, earlier[0].path) if ids else ""
    )
    stand_in = new_address(kinds.MEMORY, body)
    new = Statement(NEW_PAGE, block_id(stand_in, body), Claim(plain(body), ""), "Memory")
    leaving = {said.address for said in earlier}
    alike = [m for m in _alike(ws, new, topic) if address_of(m.block_id) not in leaving]
    # Asking a model is slow, so it is done before the vault is locked.
    verdicts = [] if _known(ws, new, topic) else _verdicts(ws, new, alike)
    memory = memories.NewMemory(body, topic, stand_in, verdicts)

    def plan(draft: Draft) -> Statement:
        # Another client may have said the same while this one waited for its turn.
        known = _known(ws, new, topic)
        if known and all(_is_settled(ws.view, each, known) for each in ids):
            return known
        replaced = [memories.find_current(ws.view, each, ws.gate) for each in ids]
        kept = known or memories.plan_memory(ws.view, draft, ws.gate, memory)
        if replaced := [old for old in replaced if old.address != kept.address]:
            memories.plan_replacement(ws.view, draft, replaced, kept)
        # The log and the history never forget, so they do not hold the memory's words.
        details = "One memory" + f", from {agent}" * bool(agent)
        draft.describe(actions.REMEMBER, layout.stem(kept.path), f"{details}.")
        return kept

    outcome = ws.run(plan, agent)
    kept = outcome.result
    rivals = ws.view.rivals_of([kept]).get(kept.address, ())
    conflicts = [citation_of(said) for said in rivals if ws.gate.text(said.path, said.claim.text)]
    disputed = {citation.block_id for citation in conflicts}
    near = [
        other
        for other in alike
        if other.block_id != kept.id
        and (other.block_id in disputed or term_overlap(other.text, new.claim.text) >= NEAR)
    ]
    return Remembered(
        kept.path,
        kept.id,
        outcome.commit.id if outcome.commit else "",
        tuple(conflicts),
        tuple(Recall(ws).with_conflicts(near)),
        tuple(said.id for said in earlier if said.address != kept.address),
    )


def forget_memory(ws: Workspace, memory_id: str, agent: str = "") -> Commit | None:
    """Takes a memory out. An agent can forget only one that it may see."""

    def plan(draft: Draft) -> None:
        memory = memories.find_memory(ws.view, memory_id, ws.gate if agent else None)
        memories.plan_forgetting(ws.view, draft, memory)

    return ws.commit(plan, agent)


def _checked_body(ws: Workspace, text: str) -> str:
    if len(text) > LONGEST_MEMORY:
        raise UsageError(
            f"A memory is one fact of up to {LONGEST_MEMORY:,} characters; split it, or use append."
        )
    body = sentence(mask_secrets(well_formed(text)), resolver_for(ws, f"{layout.MEMORY}/"))
    if not words(plain(body)):
        raise UsageError("There is nothing to remember; give a sentence.")
    return body


def _checked_topic(topic: str) -> str:
    if len(topic) > LONGEST_TOPIC:
        raise UsageError(f"A topic is a name of up to {LONGEST_TOPIC} characters; shorten it.")
    name = label(mask_secrets(well_formed(topic)))
    if topic.strip() and not topic_key(name):
        raise UsageError(f"{topic!r} cannot be a topic; give a name with letters or digits.")
    return name


def _alike(ws: Workspace, new: Statement, topic: str) -> list[Memory]:
    """Finds the current memories most like the new one, among those that apply to its topic."""
    filters = Filters(folder=layout.MEMORY, topic=topic)
    hits = ws.catalog.search(new.claim.text, 2 * MOST_COMPARED, False, filters, ws.gate.visible)
    found = Recall(ws).by_id(hit.block_id for hit in hits if hit.block_id)
    return list(found.values())[:MOST_COMPARED]


def _known(ws: Workspace, new: Statement, topic: str) -> Statement | None:
    """Finds the same memory in this topic, unless a later one disputes it: then this is news."""
    recall, wording = Recall(ws), words(new.claim.text).lower()
    for memory in _alike(ws, new, topic):
        same = topic_key(memory.topic) == topic_key(topic) and words(memory.text).lower() == wording
        if same and not recall.is_overtaken(memory):
            return memories.find_memory(ws.view, memory.block_id, None)
    return None


def _is_settled(view: WikiView, memory_id: str, current: Statement) -> bool:
    """Tells whether a memory needs no replacing any more, as when a client repeats its call."""
    old = memories.find_memory(view, memory_id, None)
    return old.superseded or old.address == current.address


def _verdicts(ws: Workspace, new: Statement, alike: Sequence[Memory]) -> list[Verdict]:
    """Compares a new memory with the like ones: by a model if one answers now, else by rule."""
    knowledge = ws.catalog.knowledge
    claims = [s for s in knowledge.similar([new], 2 * MOST_COMPARED)[0] if s.id[0] != kinds.MEMORY]
    others = [*knowledge.statements(address_of(m.block_id) for m in alike).values()]
    others = [old for old in others + claims[:MOST_COMPARED] if old.claim.text != new.claim.text]
    verdicts: list[Verdict] = []
    likely = [
        old
        for old in others
        if term_overlap(old.claim.text, new.claim.text) >= NEAR and ws.model and ws.gate.allows(old)
    ]
    if ws.model and likely:
        with suppress(ModelUnavailable):
            request = ReconcileRequest(new.title, comparisons=(Comparison(new, tuple(likely)),))
            verdicts += ws.model.for_one_source(None).reconcile(request).verdicts
            others = [old for old in others if old not in likely]
    verdicts += filter(None, (_by_rule(new, old) for old in others))
    return [v for v in verdicts if new.address in v.ends and v.relation != "is compatible with"]


def _by_rule(new: Statement, old: Statement) -> Verdict | None:
    verdict = compare(new, old)
    # The rules for sources overlook a change within a name, as from "api-v2" to "api-v3".
    if old.id[0] == kinds.MEMORY and (not verdict or verdict.relation == "repeats"):
        return restated(new, old) or _announced_change(new, old) or verdict
    return verdict


def _announced_change(new: Statement, old: Statement) -> Verdict | None:
    """Takes "we moved the API off Heroku" as news about "the API runs on Heroku"."""
    texts = new.claim.text, old.claim.text
    shared = {*terms_in(texts[0])} & {*terms_in(texts[1])}
    if _CHANGE.search(texts[0]) and len(shared) > 1 and term_overlap(*texts) >= SAME_MATTER:
        return Verdict(new.address, "supersedes", old.address, "a later memory tells of a change")
    return None
