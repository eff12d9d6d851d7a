"""Reads one source by rule, with no model."""

import re
from collections import Counter

from wikitend.editors.offline import headings, wording
from wikitend.editors.offline.languages import ENGLISH, Language, language_of
from wikitend.editors.offline.prose import Line, lines_of, prose_blocks
from wikitend.editors.offline.scope import product_of
from wikitend.editors.offline.selection import MOST, best
from wikitend.editors.offline.subjects import Fact, facts_of, headword, title_terms
from wikitend.editors.offline.terms import Glossary, Term
from wikitend.model.claim import Claim, Reading, Topic
from wikitend.model.document import Block, Document
from wikitend.model.names import name_key
from wikitend.model.sentences import split_sentences

EDITOR = "offline"
# How many sentences make a phrase of the title a main topic, when none of them defines it.
_ENOUGH_FOR_A_PAGE = 4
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
    facts = facts_of(lines, glossary, head or product)
    if product and head and not _has_own_page(head, facts):
        head = None
    mains = [term for term in (head, product) if term]
    mains += [term for term in titled if _is_main(term, facts, bool(product))][:3]

    chosen = best(facts, mains, document.title, language)
    outline = _Outline(document, language, head, product, mains)
    claims = tuple(map(outline.claim, chosen))
    used = {claim.topic for claim in claims}
    terms = dict.fromkeys([*mains, *(fact.subject for fact in chosen if fact.subject)])
    topics = tuple(_topic(term, term in mains) for term in terms if term.name in used)
    summary = _summary(document, chosen, claims, mains, language)
    return Reading(EDITOR, _title(document.title, scope), summary, topics, claims, scope)


def _has_own_page(term: Term, facts: list[Fact]) -> bool:
    """In a manual, "Retries" heads a section of the product's page; a named thing has its own."""
    defined = any(fact.defines and fact.subject is term for fact in facts)
    return (term.proper and " " not in term.name) or (defined and (term.proper or " " in term.name))


def _is_main(term: Term, facts: list[Fact], in_manual: bool) -> bool:
    about = [fact for fact in facts if fact.subject is term]
    if in_manual:
        return len(about) > 1 and any(f.defines for f in about) and _has_own_page(term, facts)
    return len(about) >= (2 if any(fact.defines for fact in about) else _ENOUGH_FOR_A_PAGE)


class _Outline:
    """Gives each sentence its topic, and its heading on that topic's page."""

    def __init__(
        self,
        document: Document,
        language: Language,
        head: Term | None,
        product: Term | None,
        mains: list[Term],
    ) -> None:
        self.language, self.head, self.product, self.mains = language, head, product, mains
        self.subject = headings.section_of((headings.named_by(document.title),))

    def claim(self, fact: Fact) -> Claim:
        line = fact.line
        term = self._term(fact)
        text = line.text
        if self.product and self.product not in fact.mentions and not self._is_general(fact):
            text = wording.within(self.product.name, text, self.language)
        if not term:
            return Claim(text, line.quote, page=line.block.page)
        section = self._section(term, line)
        section = "" if name_key(section) in term.keys else section
        defines = fact.defines and term is fact.subject
        return Claim(text, line.quote, term.name, section, defines, line.block.page)

    def _is_general(self, fact: Fact) -> bool:
        """A manual's definition of a named thing holds outside the product too."""
        subject = fact.subject
        return bool(fact.defines and subject and (subject.proper or subject is self.head))

    def _term(self, fact: Fact) -> Term | None:
        subject = fact.subject
        if subject and (subject in self.mains or subject.proper or " " in subject.name):
            return subject
        if subject and not self.product and (subject.marked or fact.defines):
            return subject
        clause = fact.line.clause
        if clause and clause.subject.lower() == "there":
            return next(iter(fact.mentions), self.head or self.product)
        if self.head and (self.head in fact.mentions or self.product not in fact.mentions):
            return self.head
        mentioned = (term for term in fact.mentions if term in self.mains)
        return self.product or next(mentioned, None)

    def _section(self, term: Term, line: Line) -> str:
        own = headings.section_of(line.block.headings)
        if term is self.head:
            return own
        if term is self.product:
            return own if name_key(self.subject) in term.keys else self.subject
        # On another topic's page, the heading says whose side of it this is.
        context = self.product or self.head
        return context.name if context else own


def _topic(term: Term, main: bool) -> Topic:
    aliases = {name_key(alias): alias for alias in term.aliases}
    aliases.pop(name_key(term.name), None)
    return Topic(term.name, "entity" if term.proper else "concept", tuple(aliases.values()), main)


def _title(title: str, scope: str) -> str:
    return title if scope.casefold() in title.casefold() else f"{title} ({scope})"


def _summary(
    document: Document,
    chosen: list[Fact],
    claims: tuple[Claim, ...],
    mains: list[Term],
    language: Language,
) -> str:
    """The main topic's definition or else the first claim, and the next if it is short."""
    if not chosen:
        return document.description or _opening(document.blocks)
    defining = (at for at, fact in enumerate(chosen[:5]) if fact.defines and fact.subject in mains)
    at = next(defining, 0)
    texts = [claims[at].text, *(fact.line.text for fact in chosen[at + 1 : at + 2])]
    summary = (" " if language.width == 1 or " " in texts[0] else "").join(texts)
    return summary if len(summary) * language.width <= _LONGEST_SUMMARY else texts[0]


def _opening(blocks: tuple[Block, ...]) -> str:
    first = next((block.text for block in blocks if block.kind == "paragraph"), "")
    return " ".join(split_sentences(first[:2000])[:2])[:_LONGEST_SUMMARY]


def _read_note(
    document: Document, blocks: list[Block], lines: list[Line], glossary: Glossary
) -> Reading:
    """Someone wrote these few words down on purpose, so all of them are kept."""
    facts = {fact.line.quote: fact for fact in facts_of(lines, glossary, None)}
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
