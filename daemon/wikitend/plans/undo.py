"""Plans to take a past change back. Later edits stay, and so do the sources and the log."""

from collections.abc import Collection

from wikitend.core import actions, kinds, layout
from wikitend.core.decision import REMOVED, Decisions
from wikitend.core.plain_text import exact_bytes, exact_text
from wikitend.errors import UsageError
from wikitend.markdown.properties import properties_end
from wikitend.markdown.revert import reverted
from wikitend.markdown.splice import Page
from wikitend.pages.draft import Draft
from wikitend.pages.evidence import evidence_in
from wikitend.pages.page_names import has_our_blocks
from wikitend.plans.links import mend_pages
from wikitend.plans.page_changes import bind_newcomers
from wikitend.plans.relink import mend_after
from wikitend.plans.retract import plan_forget
from wikitend.plans.topic_pages import sync_topic_pages
from wikitend.plans.user_deletions import removed_blocks
from wikitend.plans.view import WikiView
from wikitend.vault.git_program import merge

_MOVES = (actions.RENAME, actions.ARCHIVE, actions.RESTORE, actions.UNDO)

Versions = dict[str, tuple[str | None, str | None]]  # By path, its text before and after.


def plan_reversal(view: WikiView, draft: Draft, action: str, versions: Versions) -> None:
    """Takes back a commit that did `action` and changed these files."""
    versions = {path: texts for path, texts in versions.items() if is_revertible(view, path)}
    if action == actions.INGEST:
        plan_forget(view, draft, *dict.fromkeys(_ingested(view, versions)))
    else:
        _revert(view, draft, versions, may_move=action in _MOVES)


def is_revertible(view: WikiView, path: str) -> bool:
    """Tells whether an undo may change this file. The index follows the pages by itself."""
    if layout.is_bookkeeping(path):
        return path == layout.DECISIONS
    return not view.in_sources(path)


def _ingested(view: WikiView, versions: Versions) -> list[str]:
    """Returns the pages of the sources that a commit read. Other source pages only gained links."""
    pages = []
    for path, texts in versions.items():
        was, source = (evidence_in(path, text or "").source for text in texts)
        if source and (not was or (was.digest, was.editor) != (source.digest, source.editor)):
            alike = view.catalog.knowledge.sources_like(digest=source.digest, url=source.url)
            here = view.catalog.knowledge.source(path)
            pages += [path] if here and here.raw == source.raw else [s.path for s in alike[:1]]
    return pages


def _revert(view: WikiView, draft: Draft, versions: Versions, may_move: bool) -> None:
    gone = [path for path, (_, after) in versions.items() if after is None]
    made = [path for path, (before, _) in versions.items() if before is None]
    moves = {}
    if may_move and len(gone) == len(made) == 1:
        if draft.read(made[0]) is None:
            raise UsageError(f"{made[0]} has been renamed or deleted since; take it back by hand.")
        if draft.read(gone[0]) is not None:
            raise UsageError(f"{gone[0]} is in the way now; rename it first.")
        draft.move(made[0], gone[0])
        moves[made[0]] = gone[0]
        versions = versions | {gone[0]: (versions[gone[0]][0], versions[made[0]][1])}
        del versions[made[0]]

    versions = {_place_now(view, draft, path, versions): texts for path, texts in versions.items()}
    removed = removed_blocks(view, draft.blank())
    changed_since = [path for path, (_, after) in versions.items() if draft.read(path) != after]
    of_evidence = any(evidence_in(p, t or "").source for p, ts in versions.items() for t in ts)
    for path, (before, after) in versions.items():
        current = draft.read(path)
        if current == after:
            draft.write(path, before)
        elif current is None:
            continue
        elif (text := _without_change(before, after, current)) is not None:
            text = _without_doubles(text, current)
            is_spent = before is None and not text[properties_end(text) :].strip()
            draft.write(path, None if is_spent and (after or "").startswith(text.strip()) else text)
        elif not (
            of_evidence and has_our_blocks(current, kinds.ON_TOPIC_PAGE)
        ):  # Those are refreshed below.
            raise UsageError(f"The same lines of {path} have changed since; take it back by hand.")
    _keep_deletions(draft, removed)
    if moves:
        mend_after(view, draft, moves)
    if of_evidence and (bind_newcomers(view, draft, gone) or changed_since):
        sync_topic_pages(view, draft, filter(layout.is_page, versions))
        mend_pages(view, draft, list(draft.changed))
        for path in gone:  # It may be back with the headings of a source that has left since.
            if text := draft.changed.get(path):
                page, was = Page(text), Page(versions[path][0] or "")
                page.drop_empty_headings(was.headings_over(lambda piece: piece.ours))
                draft.write(path, str(page))


def _place_now(view: WikiView, draft: Draft, path: str, versions: Versions) -> str:
    """Returns where a changed file is now, since a source's page may have been renamed."""
    source, left = (evidence_in(path, text or "").source for text in versions[path])
    if not source or evidence_in(path, draft.read(path) or "").source:
        return path
    for other in view.catalog.knowledge.sources_like(source.raw, source.digest, source.url):
        is_same = other.raw == source.raw or source.digest in (other.digest, *other.earlier)
        if is_same and other.path not in versions:
            if not left:
                raise UsageError(f"{source.title} has been read again since, as {other.path}.")
            return other.path
    return path


def _keep_deletions(draft: Draft, removed: Collection[str]) -> None:
    """Takes out again what the user has deleted since the versions that were put back."""
    for path, text in list(draft.changed.items()) if removed else ():
        page, standing = Page(text or ""), draft.original(path) or ""
        if back := [
            b
            for b in page.blocks((kinds.CLAIM, *kinds.COPIES))
            if b.address in removed and b.id not in standing
        ]:
            page.remove(back.__contains__)
            draft.write(path, str(page))
    for line in (draft.original(layout.DECISIONS) or "").splitlines(keepends=True):
        text = draft.read(layout.DECISIONS) or ""
        if Decisions(line).all(REMOVED) and line not in text:
            draft.write(layout.DECISIONS, text + line)


def _without_doubles(text: str, current: str) -> str:
    """Takes out each block that was put back, if the page has got another for it since."""
    page, standing = Page(text), {piece.address: piece.id for piece in Page(current).pieces}
    ids = {piece.id for piece in page.pieces if piece.id}
    doubles = [p for p in page.pieces if p.ours and standing.get(p.address) in ids - {p.id}]
    if not doubles:
        return text
    headings = page.headings_over(doubles.__contains__)
    page.remove(doubles.__contains__)
    page.drop_empty_headings(headings)
    return str(page)


def _without_change(before: str | None, after: str | None, current: str) -> str | None:
    if after is None:  # Deleted then, and made anew since.
        return current if current == before else None
    if before is None:  # What was added since still needs the page's properties.
        before = after[: properties_end(after)]
    base, ours, theirs = (exact_bytes(text) for text in (after, current, before))
    merged = exact_text(merge(base, ours, theirs))
    return reverted(before, after, current) if merged is None else merged
