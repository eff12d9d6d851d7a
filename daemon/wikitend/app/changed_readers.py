"""Finds the sources that a new version of wikitend reads differently, though they have not changed.

Pages and decisions know a source by the digest of its text, so a better reader would make it look
new. Git tells the two apart: it has the file as it was when the digest was written down.
"""

from dataclasses import dataclass, field
from datetime import datetime

from wikitend.app.workspace import Workspace
from wikitend.catalog import Catalog
from wikitend.core import actions, layout
from wikitend.core.change import Commit
from wikitend.core.decision import IGNORED, READ_DIFFERENTLY, with_digests_replaced
from wikitend.core.durable_store import Records
from wikitend.core.version import VERSION
from wikitend.core.wording import counted
from wikitend.editors.checking import Quotes
from wikitend.errors import Unreadable
from wikitend.markdown.properties import with_properties
from wikitend.pages.decisions_note import decide
from wikitend.pages.draft import Draft
from wikitend.pages.evidence import FIRST_EDITOR, Source
from wikitend.sources import read_bytes

_REVISIONS_SEARCHED = 5_000


@dataclass
class Renewal:
    """The digests that have changed, and the pages that hold the old ones."""

    digests: dict[str, str] = field(default_factory=dict)  # Today's, by the one written down.
    pages: list[Source] = field(default_factory=list)  # Those that hold one of the old digests.
    misquoted: set[str] = field(default_factory=set)  # Pages with a quote that no longer stands.
    earlier: dict[str, list[str]] = field(default_factory=dict)  # Of older clips, by page.

    def note(self, digest: str, today: str) -> bool:
        """Records today's digest, and says whether it is known and another."""
        if today not in ("", digest):
            self.digests[digest] = today
        return digest in self.digests


def plan_renewal(draft: Draft, renewal: Renewal) -> None:
    """Writes the new digests. Offline pages are then read again, and a model's offered for that."""
    if decisions := draft.read(layout.DECISIONS):
        draft.write(layout.DECISIONS, with_digests_replaced(decisions, renewal.digests))
    for source in renewal.pages:
        digest, is_offline = renewal.digests[source.digest], source.editor.startswith("offline")
        if text := draft.read(source.path):
            editor = FIRST_EDITOR if is_offline else source.editor
            draft.write(source.path, with_properties(text, {"digest": digest, "editor": editor}))
        if source.path in renewal.misquoted and not is_offline:
            words = f"Offer to read {source.raw} again, as its text now reads differently."
            decide(draft, READ_DIFFERENTLY, digest, words)
    for path, earlier in renewal.earlier.items():
        if text := draft.read(path):
            draft.write(path, with_properties(text, {"earlier": earlier}))
    count = counted(len(renewal.digests) or len(renewal.earlier), "source")
    draft.describe(actions.FOLLOW, f"{count} whose text now reads differently")


def renew_digests(ws: Workspace) -> bool:
    """Commits today's digests in place of those of an earlier reader. True if there were any."""
    past, renewal = _Past(ws), Renewal()
    present = {file.digest for file in ws.catalog.raw_files()}
    # A private mark follows along. Its other keys, such as that of an address, are no digests.
    for digest, path in ws.decisions.all(IGNORED).items():
        if path and digest not in present:
            renewal.note(digest, past.digest_today(digest, layout.DECISIONS, path))
    sources = ws.catalog.knowledge.sources()
    for source in sources:
        if source.digest not in present:
            today = past.digest_today(source.digest, source.path, source.raw)
            if renewal.note(source.digest, today):
                renewal.pages.append(source)
                if not _quotes_stand(ws.catalog, source, today):
                    renewal.misquoted.add(source.path)
    own = {renewal.digests.get(source.digest, source.digest) for source in sources}
    for source in sources:
        if source.url and not present.issuperset(source.earlier):
            clips = ws.catalog.raw_files_like("", source.url)
            older = {past.digest_today(source.digest, source.path, clip.path) for clip in clips}
            if added := (older & present) - own - {"", *source.earlier}:
                renewal.earlier[source.path] = sorted(added | (present & {*source.earlier}))
    if not (renewal.digests or renewal.earlier):
        return False
    return ws.commit(lambda draft: plan_renewal(draft, renewal)) is not None


def _quotes_stand(catalog: Catalog, source: Source, digest: str) -> bool:
    if not (files := catalog.raw_files_like(digest)):
        return True
    quotes = Quotes(catalog.document(files[0].path))
    claims = (said.claim for said in catalog.knowledge.statements_on(source.path))
    return all(quotes.find(claim.quote) for claim in claims if claim.verified and claim.quote)


class _Past:
    """Reads files as they were, with today's readers. Each answer holds until the next version."""

    def __init__(self, ws: Workspace) -> None:
        self._ws = ws
        self._known = Records(ws.root, "digests today", str)

    def digest_today(self, digest: str, note: str, path: str) -> str:
        """Returns the digest of the file that was at `path` when `note` first held `digest`."""
        key = f"{VERSION} {digest} {path}"
        if (today := self._known.get(key)) is None:
            commit = self._first_to_hold(digest, note)
            today = self._digest_at(commit, path) if commit else ""
            # A page that holds today's digest needs no second look.
            self._known.put_many({f"{VERSION} {today} {path}": today, key: today})
        return today

    def _first_to_hold(self, digest: str, note: str) -> Commit | None:
        for commit in self._ws.vault.history(_REVISIONS_SEARCHED, note):
            before, after = self._ws.vault.change_to(commit.id, note)
            if digest.encode() not in (before or b""):
                return commit if digest.encode() in (after or b"") else None
        return None

    def _digest_at(self, commit: Commit, path: str) -> str:
        file = self._ws.catalog.raw_file(path)
        before, after = self._ws.vault.change_to(commit.id, path)
        if (data := after or before) is None:  # It is kept out of git, so its age has to tell.
            then = datetime.fromisoformat(commit.time).timestamp()
            return file.digest if file and file.modified < then + 1 else ""
        if file and file.size == len(data) and self._ws.vault.read(path) == data:
            return file.digest
        try:
            return read_bytes(path, data).digest
        except Unreadable:
            return ""
