"""Reads one source by rule, with no model."""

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
from wikitend.model.names import name_key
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
    topics = tuple(_topic(term, term in mains) for term in dict.fromkeys([*mains, *terms]))
    summary = _summary(document, chosen, claims, mains, language)
    return Reading(EDITOR, _title(document.title, scope), summary, topics, claims, scope)


def _topic(term: Term, main: bool) -> Topic:
    aliases = {name_key(alias): alias for alias in term.aliases}
    aliases.pop(name_key(term.name), None)
    return Topic(term.name, "entity" if term.proper else "concept", tuple(aliases.values()), main)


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
    facts = {fact.line.quote: fact for fact in facts_of(lines, glossary, None, None)}
    claims: list[Claim] = []
    terms: dict[Term, bool] = {}
    for block in blocks:
        for quote in (s for row in block.text.splitlines() for s in split_sentences(row)):
            fact = facts.get(quote)
            if fact and fact.subject:
                terms[fact.subject] = terms.get(fact.subject, False) or fact.defines
                claims.append(Claim(fact.line.text, quote, fact.subject.name, "", fact.defines))
            elif sum(map(str.isalnum, quote)) > 3:
                claims.append(Claim(quote, quote))
    topics = tuple(_topic(term, main) for term, main in terms.items())
    summary = claims[0].text[:_LONGEST_SUMMARY] if claims else ""
    return Reading(EDITOR, document.title, summary, topics, tuple(claims[:MOST]))
