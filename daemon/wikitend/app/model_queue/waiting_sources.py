"""Records where each source that awaits a model stands, so that the queue survives restarts."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from pathlib import Path

from msgspec import Struct, field

from wikitend.app.workspace import Workspace
from wikitend.core.decision import READ_DIFFERENTLY, READ_OFFLINE
from wikitend.core.durable_store import Records
from wikitend.core.plain_text import digest_of
from wikitend.editors.model.earlier_readings import WAITED_AT_UPGRADE
from wikitend.editors.model.estimate import SourceSize, extent_of
from wikitend.errors import Unreadable
from wikitend.plans.view import WikiView

ACCEPTED = "read-with-model"  # A decision. Its key is an offer; its value is one of these two.
NOW, IN_BATCHES = "now", "batches"


class Stage(StrEnum):
    OFFERED = "offered"  # It waits for the user to accept the cost.
    BATCH = "batch"
    LIVE = "live"  # It is read as soon as the model is free.
    PARKED = "parked"  # It failed, and waits for the user.


class WaitingSource(Struct, omit_defaults=True):
    """The state of one source, by its digest: it keeps its place if it moves, not if it changes."""

    digest: str
    path: str = ""  # Empty while it is not among those waiting.
    offer: str = ""  # It needs a tick, together with all that have the same offer.
    again: bool = False  # It has a page already.
    extent: SourceSize | None = None  # For the estimate in an offer.
    conventions: str | None = field(default=None, name="schema")  # As sent in a batch.
    batched: bool = False  # Batches have done what they can for it.
    tries: int = 0
    parked: bool = False
    reason: str = ""  # Why it is parked, or waits.


class WaitingSources:
    """Stores the waiting sources of one vault."""

    def __init__(self, root: Path) -> None:
        self._stored = Records(root, "waiting sources", WaitingSource)
        self._waited_at_upgrade = Records(root, WAITED_AT_UPGRADE, bool)

    def all(self) -> dict[str, WaitingSource]:
        return self._stored.all()

    def present(self) -> list[WaitingSource]:
        """Returns those that were waiting at the last update."""
        return [source for source in self.all().values() if source.path]

    def save(self, sources: Iterable[WaitingSource]) -> None:
        self._stored.put_many({source.digest: source for source in sources})

    def remove(self, source: WaitingSource) -> None:
        self._stored.delete(source.digest)
        self._waited_at_upgrade.delete(source.path)

    def update(
        self, ws: Workspace, paths: Iterable[str], to_reread: Mapping[str, str]
    ) -> list[WaitingSource]:
        """Records that these sources wait, and returns them. Many new at once become an offer."""
        raws = filter(None, map(ws.catalog.raw_file, paths))
        waiting: dict[str, str] = {}
        for raw in raws:
            waiting.setdefault(raw.digest, raw.path)
        again = {d: path for d, path in to_reread.items() if d not in waiting}
        present = waiting | again
        sources = self.all()

        def is_new(digest: str) -> bool:
            return digest not in sources or sources[digest].again != (digest in again)

        dropped = list(filter(is_new, waiting))
        free = ws.model is None or ws.model.client.endpoint.local
        is_backlog = not free and len(dropped) >= ws.user.claude.backlog_from
        changed = (
            _offered(ws.view, dropped, present) if is_backlog else list(map(WaitingSource, dropped))
        )
        changed += _offered(ws.view, list(filter(is_new, again)), present, again=True)
        sources |= {source.digest: source for source in changed}
        for source in sources.values():
            if source.path != (path := present.get(source.digest, "")):
                source.path = path
                changed.append(source)
        self.save(changed)
        return [sources[digest] for digest in present]


def _offered(
    view: WikiView, digests: list[str], paths: Mapping[str, str], again: bool = False
) -> list[WaitingSource]:
    offer = digest_of(f"{again} {sorted(digests)}")[:10]

    def extent(digest: str) -> SourceSize | None:
        try:
            return extent_of(view.root, view.catalog.document(paths[digest]))
        except Unreadable:
            return None

    return [
        WaitingSource(digest, offer=offer, again=again, extent=extent(digest)) for digest in digests
    ]


def by_stage(ws: Workspace, sources: Iterable[WaitingSource]) -> dict[Stage, list[WaitingSource]]:
    """Sorts waiting sources by what each is waiting for."""
    accepted = ws.decisions.all(ACCEPTED)
    has_batches = ws.model is not None and ws.model.client.endpoint.has_batches
    staged: dict[Stage, list[WaitingSource]] = {stage: [] for stage in Stage}
    for source in sources:
        if source.parked:
            stage = Stage.PARKED
        elif source.offer and source.offer not in accepted:
            stage = Stage.OFFERED
        elif accepted.get(source.offer) == IN_BATCHES and has_batches and not source.batched:
            stage = Stage.BATCH
        else:
            stage = Stage.LIVE
        staged[stage].append(source)
    return staged


def worth_rereading(view: WikiView) -> dict[str, str]:
    """Returns the files that a model could read again, by digest: read offline, or misread."""
    declined, misread = view.decisions.all(READ_OFFLINE), view.decisions.all(READ_DIFFERENTLY)
    digests = {
        source.digest
        for source in view.catalog.knowledge.sources()
        if (source.editor == "offline" or source.digest in misread)
        and not source.private
        and source.digest not in declined
    }
    raws = view.catalog.raw_files() if digests else ()
    private = {raw.digest for raw in raws if raw.private}
    return {x.digest: x.path for x in raws if x.digest in digests - private and x.form != "note"}
