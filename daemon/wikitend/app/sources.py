"""Commits the changes in a source's life: it is ingested, moved, forgotten or restored."""

from collections.abc import Sequence

from wikitend.app.edit_history import deleted_opening_lines, former_claims, verdicts_before
from wikitend.app.workspace import Workspace
from wikitend.core import actions
from wikitend.core.change import Commit
from wikitend.core.claim import Reading
from wikitend.core.decision import RETRACTED
from wikitend.core.document import Document
from wikitend.core.plain_text import exact_text
from wikitend.core.reconcile import ReconcileResult
from wikitend.pages.draft import Draft
from wikitend.pages.evidence import FIRST_EDITOR, evidence_in
from wikitend.plans.ingest import Consultation, Ingested, PageHistory, page_left_by, plan_ingest
from wikitend.plans.retract import find_source, plan_forget
from wikitend.plans.survey import source_page_of


def ingest(ws: Workspace, consultation: Consultation, agent: str = "") -> str:
    """Commits a reading and says what it did: nothing, if the file has changed meanwhile."""
    return "".join(ingest_together(ws, [consultation], {}, agent).values())


def ingest_together(
    ws: Workspace,
    consultations: Sequence[Consultation],
    addresses: dict[str, str],
    agent: str = "",
    if_unread: bool = False,
) -> dict[str, str]:
    """Commits readings as one change, and says by path what was done for each that is current.

    With `if_unread`, a source is left out if another process has given it a page meanwhile.
    """

    def is_current(said: Consultation) -> bool:
        file = ws.catalog.raw_file(said.document.path)
        if file is None or file.digest != said.document.digest:
            return False
        pages = ws.catalog.knowledge.sources_like(digest=file.digest) if if_unread else ()
        return not pages or any(source.editor == FIRST_EDITOR for source in pages)

    def plan(draft: Draft) -> dict[str, str]:
        ws.catalog.refresh([said.document.path for said in consultations])
        current = list(filter(is_current, consultations))
        done = draft_ingest(ws, current, draft, addresses) if current else []
        return {said.document.path: each.details for said, each in zip(current, done, strict=True)}

    outcome = ws.run(plan, agent)
    return outcome.result if outcome.draft.changed else {}


def draft_ingest(
    ws: Workspace, consultations: Sequence[Consultation], draft: Draft, addresses: dict[str, str]
) -> list[Ingested]:
    """Asks git about the past of each source's page, and plans the ingest."""
    view = ws.view

    def history(said: Consultation) -> PageHistory:
        source = source_page_of(view, said.document)
        page = source.path if source else page_left_by(view, said.document, said.reading.title)
        return PageHistory(
            deleted_opening_lines(ws.vault, source.path) if source else (),
            former_claims(ws.vault, page) if page else (),
        )

    with ws.catalog.one_state():
        return plan_ingest(view, draft, [(s, history(s)) for s in consultations], addresses)


def forget(ws: Workspace, name: str) -> Commit | None:
    """Takes a source out of the wiki. Its file stays, and is not read again.

    `name` is the source's file, page, title or web address.
    """
    source = find_source(ws.view, name)
    return ws.commit(lambda draft: plan_forget(ws.view, draft, source.path))


def reading_from_history(ws: Workspace, document: Document) -> Consultation | None:
    """Returns from git what the page of a returning source said, so that no editor is asked."""
    if not (path := ws.decisions.all(RETRACTED).get(document.digest)):
        return None
    for commit in ws.vault.history(path=path):
        if commit.action != actions.RETRACT:
            continue
        was = evidence_in(path, exact_text(ws.vault.change_to(commit.id, path)[0]) or "")
        if was.source and was.source.digest == document.digest:
            kept = tuple(said for said in was.statements if not said.corrected)
            reading = Reading(
                was.source.editor,
                was.source.title,
                was.summary,
                tuple(said.topic for said in was.contributions),
                tuple(said.claim for said in kept),
                was.source.scope,
            )
            verdicts = verdicts_before(ws.vault, commit, {said.address for said in was.statements})
            return Consultation(document, reading, ReconcileResult(verdicts=verdicts), kept)
    return None
