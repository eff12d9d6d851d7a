"""Keeps a topic's page in step with its claims, around any prose and the user's own words.

The page is an article where a model has written one, with the claims that the prose leaves out
under "More facts". Without an article it is a dossier of claims.
"""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from msgspec.structs import replace

from wikitend.core import kinds
from wikitend.core.claim import Statement, Topic, address_of
from wikitend.core.layout import stem
from wikitend.core.plain_text import digest_of
from wikitend.markdown.blocks import Piece, cited_ids, new_address
from wikitend.markdown.inert import inert, label, link_to
from wikitend.markdown.links import heading_key
from wikitend.markdown.properties import first_string, read_properties, strings, with_properties
from wikitend.markdown.splice import Page, Wanted
from wikitend.markdown.syntax import CITATION_GROUP, RECORD
from wikitend.pages.article import RELATED, SOURCES
from wikitend.pages.citations import Citing, titled
from wikitend.pages.dossier import (
    OPENING,
    DossierLayout,
    headings_for,
    names_source,
    source_heading,
    subheading,
    with_last_items,
)
from wikitend.pages.facts import (
    MOST_FOR_ARTICLE,
    ChosenFacts,
    Dossier,
    Fact,
    choose_facts,
    weightiest_first,
)
from wikitend.pages.language import Language
from wikitend.pages.page_names import guest_heading, has_guest_heading, is_tended
from wikitend.pages.page_record import (
    PageRecord,
    checksum,
    covered_on,
    record_of,
    short_address,
    stale_headings,
)
from wikitend.pages.page_types import PageType
from wikitend.pages.prose import CitationCheck, drop_unsupported
from wikitend.text.names import name_key

MOST_SOURCES_LISTED = 12
MOST_ALIASES = 16
OUR_PROPERTIES = {"type", "title", "aliases", "sources", "updated", "disputed"}
YOUR_NOTES = "Your notes"
RELATED_LINE = new_address(kinds.RELATED)


def new_topic_page(path: str, topic: Topic, page_type: PageType, today: date) -> str:
    title = "" if stem(path) == topic.name else topic.name
    values = {"type": topic.kind, "title": title, "tags": page_type.tags}
    return with_properties("", {**values, "sources": 0, "updated": today, "disputed": False})


@dataclass(frozen=True)
class Setting:
    """What the rest of the wiki means for one topic page."""

    title: str
    language: Language
    statements: Callable[[Iterable[str]], Mapping[str, Statement]]  # Looks them up by address.
    is_away: Callable[[str], bool] = lambda _target: False
    has_left: Callable[[Statement], bool] = lambda _said: False  # Its source was taken out.
    removed: Collection[str] = ()  # The addresses of blocks that the user deleted from this page.
    linked: Collection[str] = ()  # The addresses of its blocks that other notes link to.
    linked_headings: Collection[str] = ()  # Likewise, each by its `heading_key`.
    related: Sequence[tuple[str, str]] = ()  # The path and title of each page to point to.


class TopicPage:
    def __init__(self, text: str, setting: Setting) -> None:
        self.page = Page(text)
        self.record = record_of(self.page)
        self.citing = Citing(self.page.footnotes, setting.language)
        self._setting = setting
        self._was_tended = is_tended(text)
        self._guest_heading = guest_heading(text, setting.language)
        self.is_guest = has_guest_heading(text) or (
            not self._was_tended and bool(self.page.pieces[1:])
        )
        self._is_as_we_left_it = not self.page.blocks(kinds.DERIVED) or (
            self.record.layout == _layout_of(self.page) and not _has_users_lines(self.page)
        )

    @property
    def is_article(self) -> bool:
        return bool(self.page.blocks((kinds.PARAGRAPH, kinds.OVERVIEW)))

    def covered(self) -> set[str]:
        """Returns the addresses of the claims that prose, or a block of the user's, gives."""
        return covered_on(self.page)

    def revised(self, before: Dossier, after: Dossier) -> str:
        """Returns the page's text for the claims `after`, where it was made for those `before`."""
        page, setting = self.page, self._setting
        cited = setting.statements(page.cited_in(kinds.WRITTEN))
        if drop_unsupported(page, CitationCheck(page.footnotes, cited, setting.is_away)):
            self.record = replace(self.record, is_cut=True)
        self._cite_prose_by_footnotes(cited)
        wanted = self.wanted(after)
        known = {address[1:] for address in (*before.statements, *after.statements)}

        def removable(piece: Piece) -> bool:
            # A copy of a claim about another topic was put here by the user.
            is_own = piece.kind not in kinds.COPIES or piece.address[1:] in known
            return piece.kind in kinds.DERIVED and (is_own or piece.address == OPENING)

        headings = self.our_headings(before, after)
        page.sync(wanted, setting.removed, removable, headings)
        if self._is_as_we_left_it:
            page.rearrange(wanted, headings)
        self._clear_titles(before, after)
        text = self._with_record(wanted, after)
        return text if self.is_guest else self._described(text, before, after)

    def _clear_titles(self, before: Dossier, after: Dossier) -> None:
        """Takes out the headings of a source that has left, though the user wrote or linked there.

        Other headings that no longer name a source are recorded, so that they can go with it.
        """
        page = self.page
        was, now = (
            {self._headed(source_heading(s.statements[0]))[-1]: s for s in each.speaking}
            for each in (before, after)
        )
        stale = stale_headings(page, self.record) | (was.keys() & {p.heading for p in page.pieces})
        stale -= now.keys()
        if left := {h for h in was.keys() - now if self._setting.has_left(was[h].statements[0])}:
            spent = {heading for heading in stale if heading in left or heading not in was}
            spent -= page.headings_over(lambda piece: piece.ours and piece.kind in kinds.DERIVED)
            sections = {said.claim.section for said in before.statements.values()}
            for heading in spent:
                inner = {subheading(heading, section) for section in sections}
                neutral = self._headed(self._setting.language.say(YOUR_NOTES))[-1]
                page.replace_section_heading(heading, neutral, inner)
            stale -= spent
        self.record = replace(self.record, stale=frozenset(map(checksum, stale)))

    def clear_for_article(self, dossier: Dossier) -> None:
        """Takes the facts from under a dossier's headings, so that they can stand below prose."""
        headings, pieces = self.our_headings(dossier), self.page.pieces
        # A fact on which the user has hung a note stays with it.
        noted = [above for above, below in pairwise(pieces) if below.text.startswith((" ", "\t"))]
        self.page.remove(lambda piece: piece.kind in kinds.DERIVED and piece not in noted)
        self.page.drop_empty_headings(headings)

    def pass_over(self, dossier: Dossier) -> None:
        """Records that a writer has had its turn at the facts that the prose does not cover."""
        covered = self.covered()
        left = (
            said.address for fact in dossier.facts[:MOST_FOR_ARTICLE] for said in fact.witnesses
        )
        passed = frozenset(short_address(address) for address in left if address not in covered)
        self.record = replace(self.record, passed=passed, is_cut=False)

    def wanted(self, dossier: Dossier) -> list[Wanted]:
        """Returns the blocks that code makes for these claims."""
        setting = self._setting
        theirs = {piece.address for piece in self.page.blocks(kinds.DERIVED) if not piece.ours}
        layout = DossierLayout(setting.title, self.citing, setting.language, self._headed, theirs)
        has_lead = self.is_guest or OPENING in setting.removed or self._has_written_lead()
        has_lead = has_lead or any(address[0] == kinds.LEAD for address in theirs)
        covered, passed = self.covered(), self.record.passed if self.is_article else ()
        if not self.is_article:
            covered |= with_last_items(dossier, covered, setting.removed)
        changes = (each for each in dossier.verdicts if each.relation == "supersedes")
        outdated = {each.second for each in changes if each.first in covered}
        chosen = choose_facts(
            dossier,
            setting.title,
            with_lead=not has_lead,
            not_lead={*theirs, *setting.linked},
            is_shown=lambda fact: self._needs_block(fact, covered, passed, outdated),
            among=MOST_FOR_ARTICLE if self.is_article else None,
        )
        chosen = self._with_linked(chosen, dossier, has_lead)
        related = [title for _, title in setting.related]
        blocks = [] if has_lead else layout.lead(chosen.lead, dossier, related)
        blocks += (layout.more_facts if self.is_article else layout.sections)(chosen.facts)
        return blocks + ([self._related(dossier, chosen.left_out)] if dossier.speaking else [])

    def _with_linked(self, chosen: ChosenFacts, dossier: Dossier, has_lead: bool) -> ChosenFacts:
        """Keeps each lead or fact that another note links to, whatever its rank."""
        linked = {piece.address for piece in self.page.blocks(kinds.COPIES) if piece.ours}
        if not (linked := linked.intersection(self._setting.linked)):
            return chosen
        kept = [fact for fact in dossier.facts if not linked.isdisjoint(fact.addresses())]
        leads = (fact for fact in kept if not linked.isdisjoint(fact.addresses(kinds.LEAD)))
        lead = None if has_lead else next(leads, chosen.lead)
        facts = [fact for fact in dict.fromkeys((*chosen.with_lead, *kept)) if fact != lead]
        added = len(facts) + bool(lead) - len(chosen.with_lead)
        return ChosenFacts(lead, facts, max(0, chosen.left_out - added))

    def _needs_block(
        self, fact: Fact, covered: set[str], passed: Collection[str], outdated: set[str]
    ) -> bool:
        setting, addresses = self._setting, fact.addresses()
        if any(address in setting.linked for address in addresses):
            return True
        if setting.removed and any(address in setting.removed for address in addresses):
            return False
        if any(said.address in covered for said in fact.witnesses):
            # Until prose gives both sides, or the later state, a dispute shows as a marked fact.
            return bool({rival.address for rival in fact.rivals} - covered - outdated)
        # What the writer left out stands on the page where it chiefly belongs.
        return fact.is_at_home or short_address(addresses[0]) not in passed

    def _has_written_lead(self) -> bool:
        leads = (kinds.PARAGRAPH, kinds.OVERVIEW)
        return any(not heading and piece.kind in leads for heading, piece in self.page.headed())

    def _cite_prose_by_footnotes(self, statements: Mapping[str, Statement]) -> None:
        """Gives a format 1 opening, which cites by links in brackets, footnotes instead."""

        def marks(group: re.Match[str]) -> str:
            evidence = [statements.get(address_of(cited)) for cited in cited_ids(group[0])]
            return self.citing.prose(filter(None, evidence)) if all(evidence) else group[0]

        for piece in self.page.blocks(kinds.OVERVIEW):
            if piece.ours:
                self.page.replace(piece, piece.with_body(CITATION_GROUP.sub(marks, piece.body)))

    def _headed(self, section: str) -> tuple[str, ...]:
        if not self.is_guest:
            return (f"## {inert(section)}",)
        return self._guest_heading, f"### {inert(section)}"

    def our_headings(self, *dossiers: Dossier) -> set[str]:
        language = self._setting.language
        names = language.spellings(RELATED) | language.spellings(SOURCES)
        names = names.union(*(headings_for(dossier, language) for dossier in dossiers))
        headings = {heading for name in names for heading in self._headed(name)}
        headings |= {subheading(self._headed(name)[-1], name) for name in names}
        headings |= stale_headings(self.page, self.record)
        if self._is_as_we_left_it:
            over = self.page.headings_over(lambda piece: piece.kind in kinds.DERIVED)
            headings |= {heading for heading in over if heading.startswith("##")}
        return {
            h for h in headings if heading_key(h.lstrip("#")) not in self._setting.linked_headings
        }

    def _related(self, dossier: Dossier, left_out: int) -> Wanted:
        say = self._setting.language.say
        sources = {said.source: said.statements[0] for said in weightiest_first(dossier.speaking)}
        listed = [link_to(path, titled(said)) for path, said in sources.items()]
        related = () if self.is_article else self._setting.related  # Prose has links of its own.
        pages = ", ".join(link_to(path, title) for path, title in related)
        sentences = [say("See also {pages}.", pages=pages)] if pages else []
        sentences.append(
            say("Drawn from {sources}.", sources=", ".join(listed[:MOST_SOURCES_LISTED]))
        )
        if (more := dossier.source_count - MOST_SOURCES_LISTED) > 0:
            sentences.append(say("Further sources, under backlinks: {count}.", count=more))
        if left_out:
            sentences.append(say("Further facts, on the source pages: {count}.", count=left_out))
        heading = say(RELATED if pages else SOURCES)
        return Wanted(RELATED_LINE, " ".join(sentences), self._headed(heading), bullet=False)

    def _with_record(self, wanted: Sequence[Wanted], dossier: Dossier) -> str:
        page, record = self.page, self.record
        standing = {
            short_address(a) for a, said in dossier.statements.items() if not said.superseded
        }
        standing -= {short_address(a) for a, said in dossier.statements.items() if said.corrected}
        unchanged = {*map(short_address, dossier.statements)}
        lost = {key for key, (_, *claims) in record.filled.items() if not {*claims} <= standing}
        page.pieces[0] = Piece(without_filled(page.pieces[0].text, record, lost))
        record = PageRecord(
            _layout_of(page) if self._is_as_we_left_it else "",
            frozenset(record.passed & unchanged),
            {key: entry for key, entry in record.filled.items() if key not in lost},
            record.is_cut and self.is_article,
            record.stale,
        )
        for block in wanted[-1:]:
            page.update(Wanted(block.address, block.body + str(record), bullet=False))
        return str(page)

    def _described(self, text: str, before: Dossier, after: Dossier) -> str:
        listed = strings(read_properties(text)[0].get("aliases"))
        were = self._aliases(before) if self._was_tended else {}
        are = self._aliases(after)
        kept = [alias for alias in listed if name_key(alias) in are or name_key(alias) not in were]
        taken = {*were, *map(name_key, kept)}
        added = [alias for key, alias in are.items() if key not in taken]
        aliases = kept + added[: max(0, MOST_ALIASES - len(kept))]
        if aliases != list(listed):
            text = with_properties(text, {"aliases": aliases})
        sources = after.source_count
        disputed = any(fact.rivals for fact in after.facts)
        return with_properties(text, {"sources": sources, "disputed": disputed}, only_present=True)

    def _aliases(self, dossier: Dossier) -> dict[str, str]:
        topics = sorted((said.topic for said in dossier.contributions), key=lambda t: not t.main)
        aliases: dict[str, str] = {}
        for name in (name for topic in topics for name in (topic.name, *topic.aliases)):
            aliases.setdefault(name_key(name), label(name))
        aliases.pop(name_key(self._setting.title), None)
        return aliases


def with_layout_accepted(text: str) -> str:
    """Records that the facts stand where we put them, so that we may move them again."""
    page = Page(text)
    return _recorded(page, replace(record_of(page), layout=_layout_of(page)))


def _recorded(page: Page, record: PageRecord) -> str:
    for piece in page.blocks(kinds.RELATED):
        page.update(Wanted(piece.address, RECORD.sub("", piece.body) + str(record), bullet=False))
    return str(page)


def with_source_retitled(
    text: str, old_title: str, passages: Sequence[Statement], linked_headings: Collection[str]
) -> str:
    """Gives the headings over a source's passages its new title, unless a link leads to them."""
    page, addresses = Page(text), {said.address for said in passages}
    record, title = record_of(page), inert(source_heading(passages[0]))
    is_as_we_left_it = record.layout == _layout_of(page)
    over = page.headings_over(lambda x: not addresses.isdisjoint(page.footnotes.cited(x.body)))
    for at, piece in enumerate(page.pieces):
        hashes, _, name = piece.heading.partition(" ")
        is_ours = piece.heading in over and hashes != "#" and names_source(name, old_title)
        if is_ours and heading_key(name) not in linked_headings:
            page.pieces[at] = Piece(f"{hashes} {title}{page.newline}", heading=f"{hashes} {title}")
        elif is_ours:
            record = replace(record, stale=record.stale | {checksum(piece.heading)})
    return _recorded(page, replace(record, layout=_layout_of(page)) if is_as_we_left_it else record)


def without_filled(text: str, record: PageRecord, keys: Collection[str]) -> str:
    """Takes out these properties of the record, except those whose value the user has changed."""
    ours = [
        name
        for name, value in (read_properties(text)[0].items() if keys else ())
        if (key := checksum(name)) in keys
        and record.filled[key][0] == checksum(first_string(value))
    ]
    return with_properties(text, dict.fromkeys(ours)) if ours else text


def has_users_properties(text: str, page_type: PageType) -> bool:
    """Tells whether a topic page has a property that neither we nor its type's template gave it."""
    record = record_of(Page(text))
    properties = read_properties(without_filled(text, record, record.filled))[0]
    has_own_tags = not {*strings(properties.pop("tags", ()))} <= {*page_type.tags}
    return has_own_tags or bool(properties.keys() - OUR_PROPERTIES)


def without_our_blocks(text: str, dossier: Dossier, language: Language) -> str:
    """Returns what is left of a topic page without all that we put there."""
    topic = TopicPage(text, Setting("", language, lambda _addresses: {}))
    prose = [heading for heading, piece in topic.page.headed() if piece.kind in kinds.WRITTEN]
    headings = topic.our_headings(dossier) | {*filter(None, prose)}
    topic.page.remove(lambda piece: piece.kind in kinds.ON_TOPIC_PAGE)
    topic.page.drop_empty_headings(headings)
    return without_filled(str(topic.page), topic.record, topic.record.filled)


def _layout_of(page: Page) -> str:
    places = (
        h.casefold() + piece.address for h, piece in page.headed() if piece.kind in kinds.DERIVED
    )
    return digest_of(*places)[:4]


def _has_users_lines(page: Page) -> bool:
    return any(p.text.strip() and not (p.heading or p.ours) for p in page.pieces[1:])
