"""Keeps our own files from taking a link that is meant for something else.

Obsidian sends `[[Name]]` to the file of that name with the shortest path, which is often ours.
"""

from collections.abc import Iterable

from wikitend.core import layout
from wikitend.core.claim import Topic
from wikitend.core.decision import ADOPTED
from wikitend.markdown.links import fold, links_in, name_of, resolve
from wikitend.markdown.properties import read_properties, with_properties
from wikitend.pages import source_page
from wikitend.pages.draft import Draft
from wikitend.pages.evidence import evidence_in
from wikitend.plans.placement import new_page_path
from wikitend.plans.relink import redirect
from wikitend.plans.view import WikiView
from wikitend.text.names import head_of, name_key


def path_for_source(
    view: WikiView, draft: Draft, name: str, topics: Iterable[Topic], hint: str
) -> str:
    """Chooses the path of a new source page, with a name that no topic or note goes by."""
    view, key = view.with_pages(draft.changed), name_key(name)
    taken = {name_key(each) for topic in topics for each in (topic.name, *topic.aliases)}
    taken |= {known.key for known in view.names([head_of(key)])}
    if key in taken or view.contributions_like(Topic(name, "concept")):
        name += layout.SOURCE_MARK
    return new_page_path(view, draft, layout.SOURCES, name, hint)


def rename_shadowing_sources(view: WikiView, draft: Draft) -> None:
    """Frees the name of each topic page that the draft creates, if a source page has it."""
    for path in filter(layout.is_page, _created(draft)):
        if not evidence_in(path, draft.read(path) or "").source:
            make_way_for(view, draft, path)


def spell_out_captured_links(view: WikiView, draft: Draft) -> None:
    """Adds the folder to each link that a new index, log or review note would take over.

    Those notes have fixed names, so they cannot give way to a note of the user's as pages do.
    """
    for path in filter(layout.is_bookkeeping, _created(draft)):
        if namesakes := view.catalog.files_named(path):
            _keep_targets(view, draft, name_of(path), namesakes, {})


def _created(draft: Draft) -> list[str]:
    return [path for path, text in draft.changed.items() if text and draft.original(path) is None]


def make_way_for(view: WikiView, draft: Draft, topic_page: str) -> None:
    """Renames each source page of ours that has the topic page's name. Its links follow it."""
    view, name = view.with_pages(draft.changed), name_of(topic_page)
    for old in view.files_named(name):
        text = (draft.read(old) or "") if layout.within(old, layout.SOURCES) else ""
        if not (source := evidence_in(old, text).source) or not may_rename(view, old, text):
            continue
        new = new_page_path(view, draft, layout.SOURCES, layout.stem(old) + layout.SOURCE_MARK)
        namesakes = view.files_named(name)
        draft.write(new, with_properties(text, {"title": source.title}))
        draft.delete(old)
        _keep_targets(view, draft, name, namesakes, {old: new})


def may_rename(view: WikiView, path: str, text: str) -> bool:
    """Tells whether a source page has the name and place that we gave it."""
    return layout.within(path, layout.SOURCES) and not _is_adopted(view, text)


def _is_adopted(view: WikiView, text: str) -> bool:
    """Tells whether a source page may be another tool's note, which keeps its name."""
    foreign = read_properties(text)[0].keys() - source_page.OUR_PROPERTIES
    return bool(foreign and view.decisions.all(ADOPTED))


def _keep_targets(
    view: WikiView, draft: Draft, name: str, namesakes: list[str], moves: dict[str, str]
) -> None:
    """Rewrites the links to `name` that led to one of `namesakes`, and would now lead elsewhere."""
    after = view.with_pages(draft.changed).files_named
    holders = {found.source for found in view.catalog.links_named(name)}
    for holder in sorted(holders | draft.changed.keys() if moves else holders):
        if view.in_sources(holder) or not (text := draft.read(holder)):
            continue
        if holder not in holders and name not in fold(text):
            continue
        astray = {
            link: target
            for link in links_in(holder, text)
            if name_of(link.target) == name
            and (was := resolve(link.target, holder, lambda _: namesakes))
            and resolve(link.target, holder, after) != (target := moves.get(was, was))
        }
        redirect(draft, holder, holder, astray, after, ())
