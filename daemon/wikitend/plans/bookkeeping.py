"""What every change brings with it: links that still resolve, index entries and a log entry."""

from wikitend.core import layout
from wikitend.pages import index, log
from wikitend.pages.draft import Draft
from wikitend.plans.adopt import awaits_adoption
from wikitend.plans.links import mend_links_to
from wikitend.plans.name_clashes import rename_shadowing_sources, spell_out_captured_links
from wikitend.plans.view import WikiView


def complete(view: WikiView, draft: Draft) -> None:
    """Adds to a draft the mended links, index entries and log entry that go with it."""
    if draft.is_empty:
        return
    rename_shadowing_sources(view, draft)
    mend_links_to(view, draft, [path for path, text in draft.changed.items() if text is None])
    if not awaits_adoption(view, draft):
        _update_index(view, draft)
        if draft.log_entries:
            log.append_to_log(draft)
    spell_out_captured_links(view, draft)


def _update_index(view: WikiView, draft: Draft) -> None:
    pages = {path: text for path, text in draft.changed.items() if text and layout.is_page(path)}
    if not pages:
        return
    entries = index.Index(draft, (note.path for note in view.catalog.notes(layout.INDEX_PARTS)))
    relinked = [path for path in draft.changed if layout.is_index(path)]
    for path, text in pages.items():
        entry, was = index.entry_for(path, text), draft.original(path)
        if was is None:
            entries.drop_moved(path, relinked)
            entries.add(path, entry)
        elif entry != index.entry_for(path, was):
            entries.update(path, entry)
    entries.save()
