"""Writes citations: footnotes on a page, and links in brackets in an answer."""

from collections.abc import Iterable, Iterator, Sequence

from wikitend.core.claim import LONGEST_CLAIM, Statement, address_of
from wikitend.core.layout import stem
from wikitend.core.wording import shortened
from wikitend.markdown.blocks import cited_ids
from wikitend.markdown.footnotes import Footnotes
from wikitend.markdown.inert import LONGEST_CITATION, citation, inert, link_to, linkable
from wikitend.markdown.syntax import CITATION_GROUP, DISPUTED, IN_THE_TEXT
from wikitend.pages.language import Language

MOST_CITATIONS = 8
MOST_RIVALS = 3
LONGEST_TITLE = 60


class Citing:
    """Cites statements by the footnotes of one page."""

    def __init__(self, footnotes: Footnotes, language: Language) -> None:
        self._footnotes = footnotes
        self._language = language

    def prose(self, evidence: Iterable[Statement]) -> str:
        """Returns the marks for a model's sentence: one for each claim, with its quote."""
        return "".join(dict.fromkeys(self._mark(said, quoted=True) for said in evidence))

    def fact(self, witnesses: Sequence[Statement], rivals: Sequence[Statement] = ()) -> str:
        """Returns the marks for a copy of the first claim: one for each source that says so."""
        wording = witnesses[0].claim.text
        marks = "".join(
            self._mark(said, quoted=said.corrected or said.claim.quote != wording)
            for said in _one_a_page(witnesses)[:MOST_CITATIONS]
        )
        return marks + self._disputed_by(rivals)

    def answer(self, evidence: Sequence[Statement], rivals: Sequence[Statement], text: str) -> str:
        """Returns the marks for a part of an answer. A note repeats no words that `text` has."""
        marks = (
            self._mark(said, quoted=said.corrected or said.grounds not in text)
            for said in evidence
            if linkable(said.path)
        )
        return "".join(dict.fromkeys(marks)) + self._disputed_by(rivals)

    def _disputed_by(self, rivals: Sequence[Statement]) -> str:
        if not rivals:
            return ""
        against = self.prose(_one_a_page(rivals)[:MOST_RIVALS])
        disputed = f" (**{self._language.say('disputed')}**{against})"
        return disputed if DISPUTED.fullmatch(disputed) else f" (**disputed**{against})"

    def _mark(self, said: Statement, quoted: bool) -> str:
        if not quoted:
            page = f", p. {said.claim.page}" if said.claim.page else ""
            link = link_to(said.path, titled(said) + page, said.id)
            return self._footnotes.mark(link if said.id else passage_link(said))
        remark = "your words" if said.corrected else "" if said.claim.verified else "unverified"
        remark = remark and f" ({inert(self._language.say(remark))[:24]})"
        link = citation(said) if said.id else passage_link(said)
        return self._footnotes.mark(f"{link}: {inert(f'“{noted_quote(said)}”')}{remark}")


def noted_quote(said: Statement) -> str:
    """Returns the words that a footnote shows of a statement."""
    if said.corrected:
        return said.claim.text
    context = f"{said.claim.context}: " if said.claim.form == "row" and said.claim.context else ""
    return shortened(" ".join(f"{context}{said.grounds}".split()), LONGEST_CLAIM)


def passage_link(said: Statement) -> str:
    """Returns a link to the note or source page in whose text a passage stands."""
    return link_to(said.path, shortened(said.title, LONGEST_CITATION) + IN_THE_TEXT)


def titled(said: Statement) -> str:
    """Returns the title of a statement's source, with its author and year if it has those."""
    title = shortened(said.title or stem(said.path), LONGEST_TITLE)
    year = said.published[:4]
    if (name := said.short_name.removesuffix(f" {year}")) and name in said.author:
        return f"{title} ({said.short_name})"
    return title if year in title else f"{title} ({year})"


def cite(witnesses: Sequence[Statement], rivals: Sequence[Statement] = ()) -> str:
    """Returns links in brackets, one for each source, with the space before them."""
    sources = _one_a_page(witnesses)
    group = ", ".join(map(citation, sources[:MOST_CITATIONS]))
    if len(sources) > MOST_CITATIONS:
        group += f" and {len(sources) - MOST_CITATIONS} more"
    if not any(said.claim.verified for said in witnesses):
        group += "; unverified"
    if rivals:
        group += "; **disputed** by " + ", ".join(map(citation, _one_a_page(rivals)[:MOST_RIVALS]))
    return f" ({group})"


def _one_a_page(statements: Iterable[Statement]) -> list[Statement]:
    pages: dict[str, Statement] = {}
    for said in statements:
        pages.setdefault(said.path, said)
    return list(pages.values())


def cited_spans(body: str) -> Iterator[tuple[str, list[str]]]:
    """Cuts a body after each group of links, and gives the addresses that support each piece."""
    start = 0
    for group in CITATION_GROUP.finditer(body):
        supporting = group[0].partition("disputed**")[0]
        yield body[start : group.end()], [address_of(cited) for cited in cited_ids(supporting)]
        start = group.end()
    if body[start:]:
        yield body[start:], []
