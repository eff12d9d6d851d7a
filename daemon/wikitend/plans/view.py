"""The read-only view of a vault that plans and checks work from."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache
from itertools import chain, islice
from pathlib import Path

from wikitend.catalog import Catalog
from wikitend.core import layout
from wikitend.core.claim import Statement, Topic, Verdict, rivals_among
from wikitend.core.config import VaultConfig
from wikitend.core.decision import TYPES_WRITTEN, Decisions
from wikitend.markdown.links import Resolver, name_of, resolve
from wikitend.pages.draft import Draft
from wikitend.pages.evidence import Contribution
from wikitend.pages.facts import Dossier
from wikitend.pages.language import Language
from wikitend.pages.linking import linkable_names
from wikitend.pages.page_names import PageName
from wikitend.pages.page_types import PageTypes, page_types_in, shipped_notes
from wikitend.plans.drafted import By, DraftedPages
from wikitend.text.names import head_of, name_key

MOST_SOURCES_READ = 64
MOST_PEERS = 8


@dataclass(frozen=True)
class ReturnedPage:
    """A source page that is there again after its source was taken out of the wiki."""

    was_forgotten: bool  # By a command, and not merely because the page was away.
    verdicts: tuple[Verdict, ...]  # Those that other pages held on its claims when it left.


@dataclass(frozen=True)
class UserEdits:
    """What git shows of the edits that other pages have not followed yet."""

    # The address of each fact or claim that the user saw and deleted, with the page that it left.
    deleted_blocks: frozenset[tuple[str, str]] = frozenset()
    # By path, the last committed text of each page that has changed or gone.
    earlier_texts: Mapping[str, str] = field(default_factory=dict)
    # By path, each note that was saved from an old copy, with our later changes put back.
    merged_saves: Mapping[str, str] = field(default_factory=dict)
    returned_pages: Mapping[str, ReturnedPage] = field(default_factory=dict)
    # Edited pages that git ignores, so that nothing shows what they held before.
    without_history: frozenset[str] = frozenset()


class WikiView:
    """A vault's settings, decisions and pages, for code that only reads."""

    def __init__(
        self,
        root: Path,
        config: VaultConfig,
        catalog: Catalog,
        decisions: Decisions,
        text: Callable[[str], str],
        edits: UserEdits,
        former_claims: Callable[[str], Sequence[Statement]],
    ) -> None:
        self.root = root
        self.config = config
        self.catalog = catalog
        self.source_folders = catalog.source_folders
        self.text = text  # Of a file as it is on disk; empty if there is none.
        self.edits = edits
        self.former_claims = former_claims  # Of a source page, from git, and so slow.
        self.decisions = decisions
        self.pages: Mapping[str, str | None] = {}  # Texts that stand in for the catalog's.
        self._drafted = DraftedPages(self.pages)
        self._indexes: dict[int, DraftedPages] = {}  # Shared by the views that are made from this.
        self._knowledge = catalog.knowledge
        self._files_named = cache(catalog.files_named)
        self._page_types = cache(self._read_page_types)

    @property
    def language(self) -> Language:
        return Language(self.config.language, self.config.wording)

    @property
    def page_types(self) -> PageTypes:
        """The types in `wiki/types/`, with the shipped ones until those have been put there."""
        return self._page_types()

    def _read_page_types(self) -> PageTypes:
        notes = {note.path: self.text(note.path) for note in self.catalog.notes(layout.TYPES)}
        shipped = {} if self.decisions.all(TYPES_WRITTEN) else shipped_notes(self.language)
        unwritten = page_types_in(dict(shipped.values()), self.language)
        return PageTypes([*unwritten, *page_types_in(notes, self.language)])

    def with_pages(self, pages: Mapping[str, str | None]) -> "WikiView":
        """Returns the wiki as it would be with these texts in place. None is a deleted page.

        `pages` may be a draft's changes, and the view then follows the draft as it grows.
        """
        view = copy(self)
        view.pages = pages
        view._drafted = self._indexes.setdefault(id(pages), DraftedPages(pages))
        return view

    def decisions_after(self, draft: Draft) -> Decisions:
        """Returns the user's decisions, with those that the draft makes or revokes."""
        drafted = draft.changed.get(layout.DECISIONS)
        return Decisions(drafted) if drafted else self.decisions

    def in_sources(self, path: str) -> bool:
        """Tells whether a path is in a source folder, where wikitend never changes anything."""
        return layout.within(path, *self.source_folders)

    def now(self) -> datetime:
        return datetime.now().astimezone()

    def files_named(self, name: str) -> list[str]:
        known = [path for path in self._files_named(name) if path not in self.pages]
        return known + self._drafted.paths(By.FILE_NAME, [name])

    def pages_from(self, url: str) -> set[str]:
        """Returns the pages of the sources with this web address."""
        drafted = self._drafted.paths(By.URL, [url]) if url else ()
        return {*drafted, *(source.path for source in self._knowledge.sources_like(url=url))}

    def resolve(self, target: str, from_path: str) -> str | None:
        return resolve(target, from_path, self.files_named)

    def resolver(self, from_path: str) -> Resolver:
        return cache(lambda target: self.resolve(target, from_path))

    def page_of(self, contribution: Contribution) -> str | None:
        return (
            self.resolve(contribution.target, contribution.source) if contribution.target else None
        )

    def contributions_to(self, page: str) -> list[Contribution]:
        """Returns all of them, which may be thousands."""
        return self.sample_of(page, (row[0] for row in self._knowledge.topics_linking(page)))[0]

    def dossier_of(self, page: str, also: Iterable[str] = ()) -> Dossier:
        """Returns what is said of a page's topic, at a cost that does not grow with its sources."""
        contributions, unread = self.sample_of(page, also)
        return replace(
            self.dossier(contributions),
            sources_left_out=len({source for source, _ in unread}),
            claims_left_out=sum(claims for _, claims in unread),
        )

    def sample_of(
        self, page: str, also: Iterable[str] = ()
    ) -> tuple[list[Contribution], list[tuple[str, int]]]:
        """Returns a page's contributions, and the source and number of claims of those left out.

        No page shows what hundreds of sources say. The sample holds the weightiest, those that the
        page cites, those being changed, and `also`.
        """
        name, leads_to = name_of(page), self._link_resolver()
        stored = self._knowledge.topics_linking(page)
        ours = page.removesuffix(".md") if page in self.files_named(name) else None
        rows = [row for row in stored if row[2] == ours or leads_to(row[0], row[2]) == page]
        read = {*also, *self.pages}
        read |= {*islice((row[0] for row in rows if row[0] not in read), MOST_SOURCES_READ)}
        if len(rows) > MOST_SOURCES_READ:
            read |= {found.target or "" for found in self.catalog.links_from(page)}
        sample = [row[:2] for row in rows if row[0] in read]
        contributions = [
            said
            for said in self._contributions(sample, By.TOPIC_LINK, [name])
            if name_of(said.target) == name and leads_to(said.source, said.target) == page
        ]
        return contributions, [(row[0], row[3]) for row in rows if row[3] and row[0] not in read]

    def without_page(self, contributions: Iterable[Contribution]) -> list[Contribution]:
        leads_to = self._link_resolver()
        return [said for said in contributions if not leads_to(said.source, said.target)]

    def _link_resolver(self) -> Callable[[str, str], str | None]:
        """Resolves a source page's link to a topic. Thousands may share one, which is done once."""
        pages: dict[tuple[str, str], str | None] = {}

        def leads_to(source: str, target: str) -> str | None:
            if (link := (source.rpartition("/")[0], target)) not in pages:
                pages[link] = self.resolve(target, source) if target else None
            return pages[link]

        return leads_to

    def contributions_like(self, topic: Topic) -> list[Contribution]:
        """Returns what sources say of a topic with this name. A shared alias is not enough.

        That is all of those without a page, but only a few for each page that it has.
        """
        key, leads_to = name_key(topic.name), self._link_resolver()
        keys = {key, *map(name_key, topic.aliases)}
        topics = set()
        for name, target, sources in chain.from_iterable(map(self._knowledge.topics_named, keys)):
            most = MOST_PEERS if leads_to(sources[0], target) else None
            stored = (source for source in sources if source not in self.pages)
            topics |= {(source, name) for source in islice(stored, most)}
        return [
            said
            for said in self._contributions(topics, By.TOPIC_KEY, keys)
            if name_key(said.topic.name) in keys or key in map(name_key, said.topic.aliases)
        ]

    def _contributions(
        self, topics: Iterable[tuple[str, str]], by: By, keys: Iterable[str]
    ) -> list[Contribution]:
        stored = self._knowledge.contributions(row for row in topics if row[0] not in self.pages)
        return self._with_drafted(stored, by, keys)

    def _with_drafted(
        self, stored: list[Contribution], by: By, keys: Iterable[str]
    ) -> list[Contribution]:
        drafted = (s for _, page in self._drafted.evidence(by, keys) for s in page.contributions)
        return sorted((*stored, *drafted), key=lambda said: (said.source, said.topic.name))

    def linked_topics(self, sources: Iterable[str]) -> list[Contribution]:
        wanted = set(sources)
        stored = self._knowledge.topics_of(path for path in wanted if path not in self.pages)
        listed = self._with_drafted(stored, By.FILE_NAME, map(name_of, wanted))
        return [said for said in listed if said.source in wanted and said.target]

    def pages_of(self, statements: Iterable[Statement]) -> set[str]:
        """Returns the topic pages that these statements belong on."""
        topics = {(said.path, name) for said in statements for name in said.filed_under}
        return {
            page
            for said in self.linked_topics(source for source, _ in topics)
            if (said.source, said.topic.name) in topics and (page := self.page_of(said))
        }

    def statements(self, addresses: Iterable[str]) -> dict[str, Statement]:
        if not (wanted := set(addresses)):
            return {}
        stored = self._knowledge.statements(wanted).values()
        found = [said for said in stored if said.path not in self.pages]
        for _, evidence in self._drafted.evidence(By.ADDRESS, wanted):
            found += evidence.statements
        return {address: said for said in found if (address := said.address) in wanted}

    def verdicts(self, addresses: Iterable[str]) -> list[tuple[str, Verdict]]:
        wanted = set(addresses)
        found = [row for row in self._knowledge.verdicts(wanted) if row[0] not in self.pages]
        return found + [
            (path, verdict)
            for path, evidence in self._drafted.evidence(By.ADDRESS, wanted)
            for verdict in evidence.verdicts
            if verdict.first in wanted or verdict.second in wanted
        ]

    def rivals_of(self, statements: Iterable[Statement]) -> dict[str, list[Statement]]:
        """Returns, by address, the other side of each dispute that is still open."""
        verdicts = [verdict for _, verdict in self.verdicts(s.address for s in statements if s.id)]
        return rivals_among(self.statements(end for v in verdicts for end in v.ends), verdicts)

    def dossier(self, contributions: list[Contribution]) -> Dossier:
        own = {said.address: said for source in contributions for said in source.statements}
        verdicts = [verdict for _, verdict in self.verdicts(own)]
        ends = {end for v in verdicts if v.relation != "repeats" for end in v.ends}
        return Dossier(contributions, verdicts, own | self.statements(ends - own.keys()))

    def names(self, heads: Iterable[str]) -> list[PageName]:
        wanted = set(heads)
        return self._with_drafted_names(self._knowledge.names(wanted), wanted)

    def linkable_among(self, words: Iterable[str]) -> dict[str, PageName]:
        """Returns, by key, the names of the pages that a text of these words could link to."""
        return linkable_names(self.names_among(words, f"{layout.WIKI}/"))

    def names_among(self, words: Iterable[str], folder: str = "") -> list[PageName]:
        wanted = set(words)
        return self._with_drafted_names(self._knowledge.names_among(wanted, folder), wanted)

    def _with_drafted_names(self, stored: list[PageName], heads: set[str]) -> list[PageName]:
        found = [name for name in stored if name.path not in self.pages]
        return found + [
            name
            for path in self._drafted.paths(By.NAME_HEAD, heads)
            for name in self._drafted.names(path)
            if head_of(name.key) in heads
        ]

    def names_of(self, page: str) -> list[PageName]:
        """Returns the names that a page answers to, its title first."""
        return self.names_of_each([page])[0]

    def names_of_each(self, pages: Sequence[str]) -> list[list[PageName]]:
        stored: dict[str, list[PageName]] = {page: [] for page in pages if page not in self.pages}
        names = self._knowledge.names_of(*stored) if stored else []
        for name in sorted(names, key=lambda n: (n.is_alias, n.path.endswith(f"/{n.name}.md"))):
            stored[name.path].append(name)
        return [stored[page] if page in stored else self._drafted.names(page) for page in pages]

    def title(self, page: str) -> str:
        return next((name.name for name in self.names_of(page)), layout.stem(page))
