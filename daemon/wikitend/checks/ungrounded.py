"""`ungrounded`: a claim's quote is not in its source, or a page rests on no source."""

from collections.abc import Iterator

from wikitend.checks.check import Scope, box
from wikitend.checks.unused_pages import Archive
from wikitend.core import actions, layout
from wikitend.core.finding import MINOR, Excerpt, Finding, Group, finding_id
from wikitend.core.wording import shortened
from wikitend.editors.checking import Quotes
from wikitend.errors import Unreadable
from wikitend.markdown.blocks import cited_ids, joined, pieces_of
from wikitend.markdown.properties import read_properties
from wikitend.pages.draft import Draft
from wikitend.pages.evidence import Source
from wikitend.pages.page_kinds import kind_of
from wikitend.plans.topic_pages import sync_topic_pages
from wikitend.plans.view import WikiView

_MOST_QUOTED = 3
_UNSOURCED = Group("pages cite no source, note or web page", is_minor=True)


def _remove_claims(view: WikiView, draft: Draft, path: str, ids: frozenset[str]) -> None:
    pieces = pieces_of(draft.read(path) or "")
    draft.write(path, joined([piece for piece in pieces if piece.id not in ids]))
    sync_topic_pages(view, draft)
    draft.describe(actions.REVIEW, f"Remove unquoted claims from {layout.stem(path)}")


def findings(view: WikiView, scope: Scope = None) -> list[Finding]:
    knowledge = view.catalog.knowledge
    sources = knowledge.sources() if scope is None else filter(None, map(knowledge.source, scope))
    unquoted = (_unquoted(view, source) for source in sources)
    with view.catalog.one_state():
        return [*filter(None, unquoted), *_without_evidence(view, scope)]


def _unquoted(view: WikiView, source: Source) -> Finding | None:
    """Finds the claims of a source whose quote is no longer in it.

    A claim was checked when it was written, so it is checked again only if it or its source was
    edited.
    """
    raw = view.catalog.resolve(source.raw, source.path)
    if not raw or not (file := view.catalog.raw_file(raw)):
        return None
    suspects = [
        said
        for said in view.catalog.knowledge.statements_on(source.path)
        if said.claim.quote
        and (said.corrected or file.digest != source.digest)
        and (said.claim.verified and not said.superseded)
    ]
    try:
        quotes = Quotes(view.catalog.document(raw)) if suspects else None
    except Unreadable:
        return None
    lost = [said for said in suspects if quotes and not quotes.find(said.claim.quote)]
    if not lost:
        return None
    one = len(lost) == 1
    claims = "a claim's quote is" if one else f"the quotes of {len(lost):,} claims are"
    label = "Remove the claim" if one else "Remove these claims"
    excerpts = [Excerpt(said.claim.quote or said.claim.text, said.path, said.id) for said in lost]
    return Finding(
        finding_id("ungrounded", source.path, *(said.id + said.claim.quote for said in lost)),
        "ungrounded",
        (source.path,),
        f"{shortened(source.title, 80)}: {claims} not in the source",
        tuple(excerpt.text for excerpt in excerpts),
        excerpts=tuple(excerpts[:_MOST_QUOTED]),
        choices=(box(label, _remove_claims, source.path, frozenset(said.id for said in lost)),),
        weight=3,
    )


def _without_evidence(view: WikiView, scope: Scope) -> Iterator[Finding]:
    for path, title, kind, _ in view.catalog.lint.pages(scope):
        asserts = kind in ("entity", "concept") or kind_of(path).needs_evidence
        if layout.within(path, layout.ARCHIVE) or not (asserts or kind == "source"):
            continue
        if asserts and any(map(_is_evidence, view.catalog.lint.link_targets(path))):
            continue
        text = view.text(path)
        properties, body_start = read_properties(text)
        identity, name = finding_id("ungrounded", path), shortened(title, 80)
        if properties.get("retracted"):
            why = "The source was taken out. Your words stayed."
            choices = (Archive("Archive it", path),)
            message = f"{name} has lost its source"
            yield Finding(identity, "ungrounded", (path,), message, detail=why, choices=choices)
        elif asserts and _cites_nothing(view, properties, text[body_start:]):
            message = f"{name} cites no source, note or web page"
            yield Finding(identity, "ungrounded", (path,), message, weight=MINOR, group=_UNSOURCED)


def _is_evidence(path: str) -> bool:
    """Tells whether a link to this path counts as evidence, as any but another topic does."""
    return not (kind_of(path).needs_evidence or layout.is_bookkeeping(path))


def _cites_nothing(view: WikiView, properties: dict[str, object], body: str) -> bool:
    """Tells whether a page has text but names no source, by citation, property, URL or path."""
    named = any(value for name, value in properties.items() if name.startswith(("source", "url")))
    pointers = ("http://", "https://", *(f"{folder}/" for folder in view.source_folders))
    says = any(line.strip() and line[0] != "#" for line in body.split("\n"))
    return says and not (named or cited_ids(body) or any(part in body for part in pointers))
