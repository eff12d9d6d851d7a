"""Takes a source out again: everything that it contributed goes, and the user's words stay."""

from collections.abc import Iterable

from wikitend.core import actions, kinds, layout
from wikitend.core.decision import IGNORED, PRIVATE, RETRACTED, Decisions, address_key
from wikitend.core.document import Document
from wikitend.core.layout import DECISIONS
from wikitend.errors import UsageError
from wikitend.markdown.links import name_of
from wikitend.markdown.properties import read_properties, with_properties
from wikitend.markdown.splice import Page
from wikitend.pages import source_page
from wikitend.pages.decisions_note import decide, revoke
from wikitend.pages.draft import Draft
from wikitend.pages.evidence import Source, evidence_in
from wikitend.plans.page_changes import carry_decisions
from wikitend.plans.survey import file_of
from wikitend.plans.topic_pages import sync_topic_pages
from wikitend.plans.view import WikiView


def find_source(view: WikiView, name: str) -> Source:
    """Returns the source that has this file, page, title or web address."""
    knowledge = view.catalog.knowledge
    if source := knowledge.source(name) or knowledge.source(f"{name}.md"):
        return source
    file = view.catalog.raw_file(name)
    alike = knowledge.sources_like("", file.digest, file.url) if file else []
    found = [s for s in alike if file and file.digest in (s.digest, *s.earlier)]
    found = found or [
        source
        for source in knowledge.sources()
        if name in (source.url, source.raw)
        or name_of(name) in map(name_of, (source.path, source.raw, source.title))
    ]
    if len(found) > 1:
        raise UsageError(
            f"{name} could be {' or '.join(s.path for s in found[:3])}; give the path."
        )
    if not found:
        raise UsageError(f"The wiki has no source {name}; give the path of its file or its page.")
    return found[0]


def plan_forget(view: WikiView, draft: Draft, *pages: str) -> None:
    if sources := _sources_on(draft, pages):
        for source in sources:
            ignore(view, draft, source)
            _withdraw(draft, source)
        carry_decisions(view, draft)
        sync_topic_pages(view, draft)
        draft.describe(actions.FORGET, layout.source_name(pages[0]), "Its claims were taken out.")


def _sources_on(draft: Draft, pages: Iterable[str]) -> list[Source]:
    return [s for page in pages if (s := evidence_in(page, draft.read(page) or "").source)]


def ignore(view: WikiView, draft: Draft, source: Source) -> None:
    """Records that a source is to be left out of the wiki."""
    path = file_of(view, source) or source.raw
    _carry_mark(view, draft, source)
    for digest in (source.digest, *source.earlier):
        decide(draft, IGNORED, digest, f"Leave {path} out of the wiki.", path)


def plan_retraction(view: WikiView, draft: Draft, *pages: str) -> None:
    """Takes out sources whose files have gone. One that returns is restored from this commit."""
    sources = _sources_on(draft, pages)
    for source in sources:
        decide(draft, RETRACTED, source.digest, f"{source.raw} was deleted.", source.path)
        _carry_mark(view, draft, source)
        _withdraw(draft, source)
        if view.in_sources(source.raw) and not view.catalog.exists(source.raw):
            draft.carry(source.raw)
    if sources:
        carry_decisions(view, draft)
        sync_topic_pages(view, draft)
        subject = (
            layout.source_name(sources[0].path) if len(sources) == 1 else f"{len(sources)} sources"
        )
        draft.describe(actions.RETRACT, subject, "The file has gone, so its claims were taken out.")


def _carry_mark(view: WikiView, draft: Draft, source: Source) -> None:
    # Git's last version of a deleted page may be from before it was marked.
    if source.private or source.path in view.catalog.once_private.notes():
        keep_private(draft, source, file_of(view, source) or source.raw)


def _withdraw(draft: Draft, source: Source) -> None:
    """Takes our blocks off a source page, and deletes it unless the user has added to it."""
    text = draft.read(source.path) or ""
    page = Page(text)
    page.remove(lambda piece: piece.kind in kinds.ON_SOURCE_PAGE)
    page.drop_empty_headings(source_page.headings_over(evidence_in(source.path, text).statements))
    if page.has_words_of_users() or read_properties(text)[0].keys() - source_page.OUR_PROPERTIES:
        unbound = dict.fromkeys(source_page.SOURCE_PROPERTIES)
        draft.write(
            source.path, with_properties(str(page), {**unbound, "retracted": draft.now.date()})
        )
    else:
        draft.delete(source.path)


def keep_private(draft: Draft, source: Source, path: str) -> None:
    """Records among the decisions that the source at `path`, whose page is going, is private."""
    for digest in (source.digest, *source.earlier):
        decide(draft, PRIVATE, digest, f"Keep {path} private.", path)
    if key := address_key(source.url):
        decide(draft, PRIVATE, key, f"Keep other clips of {path} private.", path)


def hand_mark_to_page(draft: Draft, decisions: Decisions, document: Document) -> bool:
    """Moves a source's private mark from the decisions to its page. True if it had one."""
    if not decisions.keeps_private(document):
        return False
    kept = Decisions(draft.read(DECISIONS)).all(PRIVATE)
    paths = {document.path, kept.get(document.digest), kept.get(address_key(document.url))}
    for key in [key for key, path in kept.items() if path in paths]:
        revoke(draft, PRIVATE, key)
    return True
