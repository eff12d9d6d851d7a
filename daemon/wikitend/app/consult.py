"""Asks an editor about a source. Slow, so it holds no lock; nothing that it says is trusted."""

from collections.abc import Container
from functools import partial
from itertools import filterfalse

from msgspec.structs import replace

from wikitend.app.workspace import Workspace
from wikitend.catalog import Catalog
from wikitend.core.caches import one_request
from wikitend.core.claim import MOST_TOPICS, Reading
from wikitend.core.document import Document
from wikitend.core.plain_text import exact_text
from wikitend.core.reconcile import ReconcileRequest, ReconcileResult
from wikitend.editors import Editor
from wikitend.editors.checking import Quotes, checked
from wikitend.editors.offline import OfflineEditor
from wikitend.editors.offline.reading import Surroundings
from wikitend.pages.evidence import FIRST_EDITOR, Evidence, evidence_in
from wikitend.pages.source_page import statements_for
from wikitend.plans.claim_addresses import adds_to, in_source_order, without_refused
from wikitend.plans.ingest import Consultation
from wikitend.plans.reconcile_request import reconcile_request_for
from wikitend.plans.rereading import linked_claims, outlasts, what_matters
from wikitend.plans.surroundings import surroundings_of
from wikitend.plans.survey import source_page_of
from wikitend.plans.user_deletions import removed_blocks
from wikitend.privacy.gate import Gate

NEW_PAGE = "wiki/sources/\0"  # With its digest, a source's page until that has a name.


def consult(ws: Workspace, document: Document, editor: Editor, steer: str = "") -> Consultation:
    """Has an editor read a source and compare it with the wiki, and checks both answers."""
    reading = _with_found_images(
        ws.catalog, checked(editor.read(document, steer), document), document
    )
    source = source_page_of(ws.view, document)
    standing = Evidence()
    if source and (text := exact_text(ws.vault.read(source.path))):
        standing = evidence_in(source.path, text)
    same_editor = bool(source and source.editor == reading.editor and not steer)
    page = source.path if source else NEW_PAGE + document.digest
    if source and not editor.is_model:
        removed = removed_blocks(ws.view, ws.draft())
        claims = without_refused(ws.view, page, reading.claims, standing.statements, removed)
        reading = replace(reading, claims=claims)
    if same_editor:
        reading = _with_standing_claims(reading, standing, document)
    elif source and source.editor == FIRST_EDITOR:
        reading = _with_standing_claims(
            reading, what_matters(ws.view, standing), document, linked_claims(ws.view, standing)
        )
    statements = statements_for(page, reading, document, standing.statements)
    judged = {said.id for said in standing.statements} if same_editor else set()
    budget = len(document.text) if editor.is_model else None
    request = reconcile_request_for(ws.view, ws.gate, reading, statements, judged, budget)
    reconciled = _checked_result(editor.reconcile(request), request, page)
    if editor.is_model:
        unseen = _unseen(
            ws.gate, reconcile_request_for(ws.view, ws.gate, reading, statements, judged, None)
        )
        by_rule = _checked_result(OfflineEditor().reconcile(unseen), unseen, page)
        reconciled = replace(reconciled, verdicts=reconciled.verdicts + by_rule.verdicts)
    return Consultation(document, reading, reconciled, tuple(statements))


def offline_editor(ws: Workspace) -> OfflineEditor:
    """Returns the offline editor, with a view of the wiki that it chooses topics for."""

    def surroundings(document: Document) -> Surroundings:
        view, source = ws.view, source_page_of(ws.view, document)
        if source and source.editor == FIRST_EDITOR:
            return surroundings_of(view, document, partial(outlasts, view))
        return surroundings_of(view, document)

    return OfflineEditor(surroundings)


def _with_found_images(catalog: Catalog, reading: Reading, document: Document) -> Reading:
    """Gives each image its path in the vault. One that is not there is left out."""
    claims = (
        replace(claim, image=catalog.resolve(claim.image, document.path) or "")
        if claim.image
        else claim
        for claim in reading.claims
    )
    return replace(reading, claims=tuple(c for c in claims if c.image or c.form != "image"))


@one_request()
def _unseen(gate: Gate, request: ReconcileRequest) -> ReconcileRequest:
    """Keeps the comparisons that no model is shown: with private sources and short notes."""
    comparisons = (
        replace(each, candidates=tuple(filterfalse(gate.allows, each.candidates)))
        for each in request.comparisons
    )
    return replace(request, comparisons=tuple(comparisons))


def _with_standing_claims(
    reading: Reading, standing: Evidence, document: Document, linked: Container[str] = ()
) -> Reading:
    """Keeps each claim whose quote still stands, in place of any new claim on the same words.

    A model words everything anew each time, and gathering has added what no reading gives. A
    `linked` claim gains no lead-in either, as that would change its id.
    """
    quotes = Quotes(document)
    afresh = {claim.quote: claim for claim in reading.claims if claim.is_verbatim}
    kept = []
    for said in standing.statements:
        if found := quotes.find(said.claim.quote):
            claim = replace(said.claim, page=found[1].page)
            new = afresh.get(claim.quote)
            if new and claim.is_verbatim and said.address not in linked:  # Its heading may be new.
                names = tuple(dict.fromkeys((*new.topics, *claim.topics)))
                claim = replace(new, topics=names[:MOST_TOPICS])
            kept.append(claim)
    added = [claim for claim in reading.claims if adds_to(claim, kept)]
    needed = {name for claim in kept for name in claim.topics}
    needed -= {topic.name for topic in reading.topics}
    topics = [said.topic for said in standing.contributions if said.topic.name in needed]
    claims = in_source_order((*kept, *added), lambda claim: claim, document)
    return replace(reading, topics=(*reading.topics, *topics), claims=tuple(claims))


def _checked_result(
    reconciled: ReconcileResult, request: ReconcileRequest, page: str
) -> ReconcileResult:
    """Keeps only the answers that are about what was shown."""
    offered = {(q.topic.name, page.path) for q in request.names for page in q.candidates}
    shown = [said for each in request.comparisons for said in (each.new, *each.candidates)]
    is_new = {said.address: said.path == page for said in shown}
    return ReconcileResult(
        {name: path for name, path in reconciled.pages.items() if (name, path) in offered},
        tuple(
            verdict
            for verdict in reconciled.verdicts
            if {is_new.get(verdict.first), is_new.get(verdict.second)} == {True, False}
            and verdict.relation != "is compatible with"
        ),
    )
