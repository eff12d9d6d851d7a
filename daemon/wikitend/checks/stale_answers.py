"""`outdated`: the evidence that a filed answer cites has changed since it was written."""

from collections.abc import Iterable, Sequence

from wikitend.catalog import NoteRow
from wikitend.checks.check import Scope, box
from wikitend.checks.unused_pages import Archive
from wikitend.core import actions, layout
from wikitend.core.claim import Statement, address_of
from wikitend.core.finding import Choice, Finding, finding_id
from wikitend.core.plain_text import digest_of
from wikitend.core.wording import counted, shortened
from wikitend.markdown.blocks import words
from wikitend.pages import answer_page
from wikitend.pages.ask_section import with_question
from wikitend.pages.draft import Draft
from wikitend.plans.view import WikiView


def _ask_again(view: WikiView, draft: Draft, question: str) -> None:
    """Adds the question to the review note, since a plan cannot wait for a model."""
    draft.write(layout.REVIEW, with_question(draft.read(layout.REVIEW) or "", question))
    draft.describe(actions.REVIEW, f"Ask again: {shortened(question, 80)}")


def evidence_marks(view: WikiView, cited: Iterable[Statement]) -> set[str]:
    """Gives a mark for each piece of evidence, which stays the same for as long as that does."""
    cited = list(cited)
    rivals = view.rivals_of(cited)
    marks = set()
    for said in cited:
        if said.id and not said.superseded:
            disputing = sorted(rival.address for rival in rivals.get(said.address, ()))
            marks.add(f"{said.address}-{digest_of(words(said.claim.text), *disputing)[:4]}")
        elif not said.id and (source := view.catalog.knowledge.source(said.path)):
            marks.add(source.digest)
    return marks


def findings(view: WikiView, scope: Scope = None) -> list[Finding]:
    catalog, found = view.catalog, []
    for note in catalog.notes(layout.SYNTHESES) if scope is None else map(catalog.note, scope):
        if (
            note
            and note.type in ("answer", "slides")
            and not layout.within(note.path, layout.ARCHIVE)
        ):
            marks = answer_page.answer_record(view.text(note.path)).evidence
            if changed := _changed(view, marks):
                found.append(_finding(note, changed))
    return found


def _changed(view: WikiView, marks: Sequence[str]) -> list[str]:
    knowledge = view.catalog.knowledge
    standing = evidence_marks(view, knowledge.statements(map(address_of, marks)).values())
    return [m for m in marks if m not in standing and not knowledge.sources_like(digest=m)]


def _finding(note: NoteRow, changed: Sequence[str]) -> Finding:
    detail = (
        f"{counted(len(changed), 'piece')} of it: removed, reworded, superseded or newly disputed."
    )
    choices: list[Choice] = [Archive("Archive it", note.path)]
    if note.type == "slides":
        detail += " Ask again with --format marp to renew it."
    else:
        choices.insert(0, box("Ask it again", _ask_again, note.title))
    return Finding(
        finding_id("outdated", note.path, *changed),
        "outdated",
        (note.path,),
        f"The evidence for “{shortened(note.title, 100)}” has changed",
        detail=detail,
        choices=tuple(choices),
        weight=len(changed),
    )
