"""`ungrounded`: a passage cites a claim or memory that is gone, as after a source is taken out."""

import re
from collections import defaultdict

from wikitend.checks.check import Scope, box
from wikitend.core import actions, kinds, layout
from wikitend.core.claim import address_of
from wikitend.core.finding import Excerpt, Finding, finding_id
from wikitend.markdown.blocks import Piece, cited_ids, joined, plain, uncited
from wikitend.markdown.links import Link
from wikitend.markdown.splice import Page
from wikitend.markdown.syntax import BLOCK_ID, CITATION_GROUP, DISPUTED, MARK, marks_in
from wikitend.pages.draft import Draft
from wikitend.plans.view import WikiView

_MOST_QUOTED = 3
_EVIDENCE_ID = re.compile(rf"\^(?=[{''.join(kinds.EVIDENCE)}]){BLOCK_ID}")
_CITATION = re.compile(r"\s?\[\[[^\[\]\n]*#\^[^\[\]\n]*\]\],?")


def _drop_citations(view: WikiView, draft: Draft, path: str, ids: frozenset[str]) -> None:
    def kept(citation: re.Match[str]) -> str:
        return citation[0] if ids.isdisjoint(cited_ids(citation[0])) else ""

    def regrouped(group: re.Match[str]) -> str:
        supporting, dispute, rivals = group[0].partition("; **disputed** by")
        supporting, rivals = (_CITATION.sub(kept, part) for part in (supporting, rivals))
        if not cited_ids(supporting):
            return "" if cited_ids(group[0]) else group[0]
        if dispute:
            supporting += dispute + rivals if cited_ids(rivals) else ")"
        return re.sub(r",(?=[);]| and \d)|(?<=\() ", "", supporting)

    page = Page(draft.read(path) or "")
    lost = {note.label for note in page.footnotes if not ids.isdisjoint(cited_ids(note.body))}
    text = joined([piece for piece in page.pieces if piece.label not in lost])
    text = DISPUTED.sub(lambda said: "" if lost >= {*marks_in(said[0])} else said[0], text)
    unmarked = MARK.sub(lambda mark: "" if mark[1] in lost else mark[0], text)
    text = _CITATION.sub(kept, CITATION_GROUP.sub(regrouped, unmarked))
    draft.write(path, text.rstrip("\r\n") + page.newline if lost else text)
    draft.describe(actions.REVIEW, f"Drop lost citations from {layout.stem(path)}")


def _remove_passages(view: WikiView, draft: Draft, path: str, ids: frozenset[str]) -> None:
    page = Page(draft.read(path) or "")
    citing = _citing(page, ids)
    page.pieces = [piece for piece in page.pieces if piece not in citing]
    draft.write(path, str(page))
    words = f"Remove what has lost its evidence from {layout.stem(path)}"
    draft.describe(actions.REVIEW, words)


def is_citation(link: Link) -> bool:
    return bool(_EVIDENCE_ID.fullmatch(link.subpath))


def findings(view: WikiView, scope: Scope = None) -> list[Finding]:
    lost: dict[str, set[str]] = defaultdict(set)
    for path, block_id in view.catalog.lint.lost_citations(scope):
        if not layout.is_bookkeeping(path) and _EVIDENCE_ID.fullmatch(block_id):
            lost[path].add(block_id[1:])
    found = (_finding(view, path, frozenset(ids)) for path, ids in lost.items())
    return list(filter(None, found))


def _finding(view: WikiView, path: str, ids: frozenset[str]) -> Finding | None:
    citing = _citing(Page(view.text(path)), ids)
    if not citing:
        return None
    said = [plain(_CITATION.sub("", uncited(_words_of(piece)))) for piece in citing]
    them = "it" if len(citing) == 1 else "them"
    choices = [box(f"Keep {them}, without the lost citation", _drop_citations, path, ids)]
    if not any(piece.kind in kinds.EVIDENCE for piece in citing):
        choices.append(box(f"Remove {them}", _remove_passages, path, ids))
    passages = "a passage cites" if len(citing) == 1 else f"{len(citing):,} passages cite"
    return Finding(
        finding_id("ungrounded", path, *sorted(ids), *said),
        "ungrounded",
        (path,),
        f"{layout.stem(path)}: {passages} evidence that is gone",
        tuple(said),
        excerpts=tuple(
            Excerpt(words, path, piece.id)
            for words, piece in zip(said[:_MOST_QUOTED], citing, strict=False)
        ),
        choices=tuple(choices),
        weight=2,
    )


def _words_of(piece: Piece) -> str:
    return piece.body or re.sub(r"^\s*[-*+>] ", "", piece.text)


def _citing(page: Page, ids: frozenset[str]) -> list[Piece]:
    """Lists the passages that cite any of these blocks, by a link or by a footnote."""
    addresses = set(map(address_of, ids))
    passages = (piece for piece in page.pieces[1:] if not piece.label)
    return [p for p in passages if not addresses.isdisjoint(page.footnotes.cited(p.text))]
