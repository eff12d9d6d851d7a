"""Reads one source by rule, with no model."""

from itertools import islice

from wikitend.editors.offline import wording
from wikitend.editors.offline.facts import Fact, facts_of
from wikitend.editors.offline.languages import Language, language_of
from wikitend.editors.offline.outline import Outline
from wikitend.editors.offline.prose import Line, lines_of, prose_blocks
from wikitend.editors.offline.scope import product_of
from wikitend.editors.offline.selection import MOST, best
from wikitend.editors.offline.subjects import headword, title_terms
from wikitend.editors.offline.terms import Glossary, Term
from wikitend.model.claim import Claim, Reading, Topic
from wikitend.model.document import Block, Document
from wikitend.model.sentences import split_sentences

EDITOR = "offline"
_LONGEST_SUMMARY = 360


def read_offline(document: Document) -> Reading:
    if document.form in ("picture", "table"):
        summary = _opening(document.blocks) if document.form == "table" else ""
        return Reading(EDITOR, document.title, document.description or summary, (), ())
    blocks = prose_blocks(document)
    language = language_of("\n".join(block.text for block in blocks[:60]))
    lines = lines_of(document, blocks, language)
    glossary = Glossary(blocks, lines, language)
    if document.form == "note":
        return _read_note(document, blocks, lines, glossary)

    scope = product_of(document, lines)
    product = glossary.add(scope, marked=True) if scope else None
    if product:
        product.name, product.proper = scope, True
    head = headword(document.title, lines, glossary)
    titled = [] if head else title_terms(document.title, lines, glossary)
    facts = facts_of(lines, glossary, head, product)
    outline = Outline(document.title, glossary, facts, head, product, titled)
    chosen = best(facts, outline, document.title)
    claims = tuple(map(outline.claim, chosen))
    terms = dict.fromkeys(term for fact in chosen if (term := outline.topic_of(fact)))
    mains = [term for term in outline.mains if term in terms]
    topics = tuple(map(outline.topic, dict.fromkeys([*mains, *terms])))
    summary = _summary(document, chosen, claims, mains, language)
    return Reading(EDITOR, _title(document.title, scope), summary, topics, claims, scope)


def _title(title: str, scope: str) -> str:
    if scope.casefold() in title.casefold():
        return title
    return f"{scope}: {title}" if title.endswith(")") else f"{title} ({scope})"


def _summary(
    document: Document,
    chosen: list[Fact],
    claims: tuple[Claim, ...],
    mains: list[Term],
    language: Language,
) -> str:
    """The main topic's definition, else the author's description, else the first claims."""
    if not chosen:
        return document.description or _opening(document.blocks)
    defining = (at for at, fact in enumerate(chosen[:5]) if fact.defines and fact.subject in mains)
    at = next(defining, None)
    if at is None and wording.is_statement(document.description, language):
        return document.description
    at = at or 0
    texts = [claims[at].text, *(fact.line.text for fact in chosen[at + 1 : at + 2])]
    summary = (" " if language.width == 1 or " " in texts[0] else "").join(texts)
    return summary if len(summary) * language.width <= _LONGEST_SUMMARY else texts[0]


def _opening(blocks: tuple[Block, ...]) -> str:
    paragraphs = [block.text for block in blocks[:40] if block.kind == "paragraph"] or [""]
    first = next((text for text in paragraphs if text.endswith((".", "。"))), paragraphs[0])
    return " ".join(split_sentences(first[:2000])[:2])[:_LONGEST_SUMMARY]


def _read_note(
    document: Document, blocks: list[Block], lines: list[Line], glossary: Glossary
) -> Reading:
    """Someone wrote these few words down on purpose, so all of them are kept."""
    for line in lines:
        subject = line.clause.subject if line.clause else ""
        if glossary.is_name(subject) and (
            line.genus or " " in subject or glossary.is_proper(subject)
        ):
            glossary.add(subject, marked=True)
    facts = facts_of(lines, glossary, None, None)
    defined = [fact.subject for fact in facts if fact.defines and fact.subject]
    outline = Outline(document.title, glossary, facts, None, None, [])
    outline.mains = defined
    about = {fact.line.quote: (fact, fact.subject) for fact in reversed(facts) if fact.subject}
    claims: list[Claim] = []
    topics: list[Topic] = []
    rows = (row for block in blocks for row in block.text.splitlines())
    for quote in islice((quote for row in rows for quote in split_sentences(row)), MOST):
        if quote in about:
            fact, term = about[quote]
            claims.append(Claim(fact.line.text, quote, term.name, "", fact.defines))
            topics.append(outline.topic(term))
        elif sum(map(str.isalnum, quote)) > 3:
            claims.append(Claim(quote, quote))
    summary = claims[0].text[:_LONGEST_SUMMARY] if claims else ""
    return Reading(EDITOR, document.title, summary, tuple(dict.fromkeys(topics)), tuple(claims))
