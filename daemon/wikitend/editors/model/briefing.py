"""Words what a writer is told: the evidence of a whole call once, and then each page."""

import re
from collections import ChainMap, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from wikitend.core.article import INSERTED, Brief, Failure, StandingSection
from wikitend.core.claim import Claim, Statement
from wikitend.llm.request import tagged
from wikitend.text.names import name_key
from wikitend.text.terms import terms_in

LONGEST_SHOWN_CODE = 1_200
NEW_TERMS_WORTH_SHOWING = 0.35  # As when the quote says only "he" or "this method".


class NumberedEvidence:
    """The statements of all pages in a call, numbered in their sources' order.

    So the writer reads each source nearly whole, and any page may cite any of it.
    """

    def __init__(self, briefs: Sequence[Brief]) -> None:
        self._briefs = briefs
        told = (x for brief in briefs for fact in (*brief.facts, brief.background) for x in fact)
        self.listed = _in_order(told)
        # What standing prose cites needs a number too, though the prose is all that is shown of it.
        self._all = _in_order((*self.listed, *(said for brief in briefs for said in brief.cited)))
        self.numbers = {said.address: number for number, said in enumerate(self._all, 1)}
        self.summaries = ChainMap(*(dict(brief.summaries) for brief in briefs))
        self._rivals: dict[str, set[str]] = defaultdict(set)
        for one, other in (pair for brief in briefs for pair in brief.disputes):
            self._rivals[one].add(other)
            self._rivals[other].add(one)

    def for_page(self, brief: Brief) -> dict[int, Statement]:
        """Returns what this page may cite, by number."""
        usable = (*(said for said in self._all if not brief.bars(said)), *brief.cited)
        return {self.numbers[said.address]: said for said in usable}

    def named(self, addresses: Iterable[str]) -> str:
        return " ".join(map(str, sorted(self.numbers[address] for address in addresses)))

    def shown(self) -> str:
        lines: list[str] = []
        listed = {said.address for said in self.listed}
        for path, (first, *rest) in groupby(self._all, key=lambda said: said.path):
            told = [said for said in (first, *rest) if said.address in listed]
            about = (f"“{first.title}”", first.author and f"by {first.author}", first.published)
            title = f": {', '.join(filter(None, about))}" if told or path in self.summaries else ""
            lines += [f"# {first.short_name}{title}", *filter(None, [self.summaries.get(path)])]
            lines += self._passages(told)
            if cited := self.named({said.address for said in (first, *rest)} - listed):
                lines.append(f"Already cited: {cited}")
        facts = (fact for brief in self._briefs for fact in brief.facts)
        if same := {self.named(said.address for said in fact) for fact in facts if fact[1:]}:
            lines.append(f"The same fact: {'; '.join(sorted(same))}")
        return "\n".join(lines)

    def _passages(self, statements: Sequence[Statement]) -> Iterator[str]:
        for context, (first, *rest) in groupby(statements, key=lambda said: said.claim.context):
            if context:
                yield f"{'Columns' if first.claim.form == 'row' else 'Under'}: {context}"
            for said in (first, *rest):
                rivals = self.named(self._rivals[said.address])
                yield f"[{self.numbers[said.address]}] {_statement(said, rivals)}"


def _in_order(statements: Iterable[Statement]) -> list[Statement]:
    distinct = {said.address: said for said in statements}.values()
    return sorted(distinct, key=lambda said: (said.published, said.path, said.position))


def _statement(said: Statement, rivals: str = "") -> str:
    claim = said.claim
    notes = [
        rivals and f"in conflict with, or of another time than, {rivals}",
        "the owner's correction, which outranks sources" if said.corrected else "",
        claim.form if claim.form != "sentence" else "",
        claim.date if claim.date[:4] not in said.grounds else "",
        claim.text if claim.text != said.grounds and _adds_to_quote(claim) else "",
    ]
    is_long = claim.form == "code" and len(claim.text) > LONGEST_SHOWN_CODE
    text = f"{claim.text[:LONGEST_SHOWN_CODE]} (and more)" if is_long else said.grounds
    return f"({'; '.join(filter(None, notes))}) {text}" if any(notes) else text


def _adds_to_quote(claim: Claim) -> bool:
    """Tells whether a claim's wording is worth showing. If shown, it tends to be copied."""
    terms = {*terms_in(claim.text)}
    return len(terms.difference(terms_in(claim.quote))) > len(terms) * NEW_TERMS_WORTH_SHOWING


def request_text(briefs: Sequence[Brief], evidence: NumberedEvidence, language: str) -> str:
    """Returns all that the writer is told, apart from the instructions."""
    parts = [tagged("statements", evidence.shown())]
    parts += [
        tagged("article", "\n".join((f"# {title}", *_standing(sections, evidence.numbers))))
        for brief in briefs
        for title, sections in brief.articles
    ]
    described: set[str] = set()
    for number, brief in enumerate(briefs, 1):
        parts.append(tagged("page", _page(brief, number, evidence, brief.kind in described)))
        described.add(brief.kind)
    if language:
        parts.append(f"Write in the language with the code {language}.")
    return "\n\n".join(parts)


def mending_text(failures: Sequence[Failure], evidence: NumberedEvidence) -> str:
    """Returns the sentences that failed the check, each with the reason and its passages."""
    cited = {evidence.numbers[said.address]: said for each in failures for said in each.passages}
    passages = (f"[{n}] {said.short_name}: {_statement(said)}" for n, said in sorted(cited.items()))
    failed = (
        f"{n}. {x.written}\n   Why: {x.fault}" + (x.before and f"\n   It follows: {x.before}")
        for n, x in enumerate(failures, 1)
    )
    return "\n\n".join(
        (tagged("passages", "\n".join(passages)), tagged("failed", "\n".join(failed)))
    )


def _page(brief: Brief, number: int, evidence: NumberedEvidence, is_described: bool) -> str:
    """Words one page. `is_described` says that an earlier page has told what its kind needs."""
    kind = f"{brief.kind.partition('.')[0]}, as above" if is_described else brief.kind
    lines = [f"Page {number}: {brief.title}", f"Kind: {kind}"]
    if brief.aliases:
        lines.append(f"Also called: {'; '.join(brief.aliases)}")
    for name, slots in (("Headings", brief.headings), ("Properties", brief.properties)):
        if slots and not is_described:
            lines += [f"{name}:", *(f"- {slot}: {hint}" for slot, hint in slots)]
    if brief.neighbours:
        lines.append(f"Neighbours: {'; '.join(title for _, title in brief.neighbours)}")
    lines.append("Task: revise" if brief.is_revision else "Task: write the whole article")
    if brief.is_revision and brief.is_cut:
        lines.append("Sentences have been taken out for want of evidence: mend what that broke.")
    if standing := [*_standing(brief.standing, evidence.numbers)]:
        lines += ["", "As it stands:", *standing, ""]
    names = {name_key(name) for name in (brief.title, *brief.aliases)}
    facts = [said for said, *_ in brief.facts]
    own = [x for x in facts if not x.filed_under or name_key(x.filed_under[0]) in names]
    lists = {
        "Its own": own,
        "Also about it": [said for said in facts if said not in own],
        "Leave out": list(filter(brief.bars, evidence.listed)),
    }
    for name, listed in lists.items():
        if listed:
            lines.append(f"{name}: {evidence.named(said.address for said in listed)}")
    return "\n".join(lines)


def _standing(sections: Sequence[StandingSection], numbers: Mapping[str, int]) -> Iterator[str]:
    for section in sections:
        yield f"## {section.heading}" if section.role == "body" else f"({section.role})"
        for line in section.lines:
            cited = (each.text + "".join(f"[{numbers[a]}]" for a in each.cites) for each in line)
            yield re.sub(rf"{re.escape(INSERTED)}\[(\d+)\]$", r"{\1}", "".join(cited).strip())
        yield from (f"(The owner's, which stays) {words}" for words in section.owners_words)
