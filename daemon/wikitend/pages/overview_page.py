"""Words and lays out the pages above the topics: the overview, and a page for each theme.

A theme is a cluster of sources that speak of the same topics. Code writes these lines from what the
sources cover, and quotes the rest. A model's prose, if there is any, stands above them.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from wikitend.core import kinds
from wikitend.core.claim import Statement
from wikitend.core.layout import source_name, stem
from wikitend.core.wording import shortened
from wikitend.markdown.blocks import new_address
from wikitend.markdown.inert import flowchart, inert, link_to
from wikitend.markdown.splice import Page, Wanted
from wikitend.pages.article import CLOSING_SECTIONS
from wikitend.pages.citations import Citing
from wikitend.pages.coverage import Coverage
from wikitend.pages.language import Language
from wikitend.pages.linking import link_targets

THEMES, TOPICS, MORE_TOPICS, MAP = "Themes", "Main topics", "More topics", "Map"
DISPUTES, LATELY, READ_NEXT = (
    CLOSING_SECTIONS["differences"],
    "What changed lately",
    "What to read next",
)
ANSWERS, NEIGHBOURS = "Questions answered", "Related themes"
SOURCES, OTHER_SOURCES = "Sources", "Other sources"
HEADINGS = (
    *(THEMES, TOPICS, MORE_TOPICS, MAP, DISPUTES, LATELY, READ_NEXT),
    *(ANSWERS, NEIGHBOURS, SOURCES, OTHER_SOURCES),
)

MOST_OPENING, MOST_DESCRIBED, MOST_NAMED, MOST_MAPPED = 4, 8, 40, 12  # Topics.
MOST_LISTED = 8  # Disputes, and answers.
MOST_DAYS, MOST_TO_READ, MOST_GAPS, MOST_NEIGHBOURS = 5, 4, 3, 4
MOST_OTHER_SOURCES, MOST_LATEST = 40, 3
FEW_LEFT_TO_THE_INDEX = 3  # Topics that the prose does not link to.
_OPENING = "opening"
OFTEN = 3  # Sources that mention a topic.
LONGEST_TITLE, LONGEST_QUOTE = 80, 320


@dataclass(frozen=True)
class Theme:
    path: str
    named_after: tuple[str, ...]  # The titles of topics.
    coverage: Coverage


@dataclass(frozen=True)
class TopicDispute:
    first: Statement
    second: Statement
    topic: str  # The page of what they disagree about, or "".


@dataclass(frozen=True)
class WikiOutline:
    """All that the overview and the themes' pages tell of."""

    path: str  # Of the overview, or "" if the user has deleted it.
    coverage: Coverage
    themes: Sequence[Theme]
    disputes: Sequence[TopicDispute]
    answers: Mapping[str, tuple[str, Sequence[str]]]  # By page, the question and its topics.
    note_names: Container[str]  # Names that, as a bare link, lead to the page that is meant.
    latest: Sequence[str]  # The names of the sources that were read last, newest first.


def overview_blocks(page: Page, wiki: WikiOutline, language: Language) -> list[Wanted]:
    lines = _Lines(page, wiki, wiki.coverage, "", language)
    lines.opening()
    if wiki.themes:
        lines.themes()
        lines.topics(with_the_rest=False)
        lines.map_of_themes()
    else:
        lines.topics(with_the_rest=True)
        lines.map_of_topics()
    lines.news_and_advice()
    themed = {source for theme in wiki.themes for source in theme.coverage.sources}
    others = [source for source in wiki.coverage.sources if source not in themed]
    if themed or not lines.has_prose:  # Else its footnotes and the index lead to the sources.
        lines.sources(OTHER_SOURCES if themed else SOURCES, others, MOST_OTHER_SOURCES)
    return lines.blocks


def theme_blocks(page: Page, wiki: WikiOutline, theme: Theme, language: Language) -> list[Wanted]:
    lines = _Lines(page, wiki, theme.coverage, "".join(theme.named_after), language)
    lines.opening()
    lines.topics(with_the_rest=True)
    lines.map_of_topics()
    lines.news_and_advice()
    lines.neighbours(theme)
    # All of them, since this list is how the theme is known again.
    lines.sources(SOURCES, list(theme.coverage.sources), len(theme.coverage.sources))
    return lines.blocks


class _Lines:
    """Collects the blocks of one page, a section at a time."""

    def __init__(
        self, page: Page, wiki: WikiOutline, coverage: Coverage, theme: str, language: Language
    ) -> None:
        self._wiki = wiki
        self._coverage = coverage
        self._theme = theme
        self._say = language.say
        self._citing = Citing(page.footnotes, language)
        prose = page.blocks(kinds.PARAGRAPH)
        self.has_prose = bool(prose)
        self._cited = {address for piece in prose for address in page.footnotes.cited(piece.body)}
        self._told = {stem(target) for piece in prose for target in link_targets(piece.body)}
        self.blocks: list[Wanted] = []

    def _add(self, heading: str, key: str, body: str, bullet: bool = True) -> None:
        """Adds a block. `key` tells it from others of its section, so a deleted one stays away."""
        address = new_address(kinds.GUIDE, self._theme, heading * (key != _OPENING), key)
        headings = (f"## {inert(self._say(heading))}",) if heading else ()
        self.blocks.append(Wanted(address, body, headings, bullet))

    def opening(self) -> None:
        coverage, say = self._coverage, self._say
        years = sorted(s.published[:4] for s in coverage.sources.values() if s.published)
        count = self._count(len(coverage.sources))
        if 2 * len(years) >= len(coverage.sources):
            span = say("{a} to {b}", a=years[0], b=years[-1]) if years[0] < years[-1] else years[0]
            count = say("{sources} from {years}", sources=count, years=span)
        about = self._topic_links(coverage.ranked_topics[:MOST_OPENING])
        if not self._theme:
            said = say("This wiki draws on {sources}.", sources=count)
            said += f" {say('They have most to say about {topics}.', topics=about)}" * bool(about)
        else:
            said = say("This theme gathers {sources} on {topics}.", sources=count, topics=about)
            if self._wiki.path:
                overview = link_to(self._wiki.path, say("overview"))
                said += f" {say('The {overview} has the other themes.', overview=overview)}"
        if not self.has_prose:
            self._add("", _OPENING, said, bullet=False)

    def themes(self) -> None:
        for theme in self._wiki.themes:
            topics = [t for t in theme.coverage.ranked_topics if theme.coverage.share(t) > 0.25]
            rest = [t for t in topics if self._coverage.topics[t].title not in theme.named_after]
            said = f"**{link_to(theme.path)}** ({self._count(len(theme.coverage.sources))})"
            also = self._say("Also on {topics}.", topics=self._topic_links(rest[:5]))
            self._add(THEMES, "".join(theme.named_after), f"{said}. {also}" if rest else said)

    def topics(self, with_the_rest: bool) -> None:
        coverage = self._coverage
        described = 0 if self.has_prose else MOST_DESCRIBED
        for path in coverage.ranked_topics[:described]:
            said = f"**{self._topic_link(path)}** ({self._count(len(coverage.sources_of[path]))})"
            definition = coverage.topics[path].definition
            if definition and len(definition.claim.text) <= LONGEST_QUOTE:
                said += f": {self._quoted(definition)}"
            else:
                best = self._listed(list(map(self._title_link, coverage.best_sources(path, 2))))
                said += f". {self._say('Chiefly in {sources}.', sources=best)}"
            self._add(TOPICS, path, said)
        rest = [t for t in coverage.ranked_topics[described:] if stem(t) not in self._told]
        rest = rest[:MOST_NAMED]
        if with_the_rest and len(rest) > FEW_LEFT_TO_THE_INDEX * self.has_prose:
            rest.sort(key=lambda path: coverage.topics[path].title.casefold())
            said = self._say("Also {topics}.", topics=self._topic_links(rest))
            self._add(MORE_TOPICS if self.has_prose else TOPICS, "", said, not self.has_prose)

    def map_of_topics(self) -> None:
        topics = self._coverage.ranked_topics[:MOST_MAPPED]
        edges = _strongest(self._coverage.ties(topics))
        self._map({path: self._coverage.topics[path].title for path in topics}, edges)

    def map_of_themes(self) -> None:
        themes = self._wiki.themes[:MOST_MAPPED]
        bridges = {(a.path, b.path): _bridges(a, b) for a, b in combinations(themes, 2)}
        edges = _strongest({pair: sum(by.values()) for pair, by in bridges.items() if by})
        labels = {pair: self._coverage.topics[next(iter(bridges[pair]))].title for pair in edges}
        self._map({theme.path: stem(theme.path) for theme in themes}, labels)

    def _map(self, labels: Mapping[str, str], edges: Mapping[tuple[str, str], str]) -> None:
        if len(edges) > 1:
            joined = {node for edge in edges for node in edge}
            shown = {path: label for path, label in labels.items() if path in joined}
            self._add(MAP, "", flowchart(shown, edges, self._wiki.note_names), bullet=False)

    def news_and_advice(self) -> None:
        self._disputes()
        self._lately()
        self._read_next()
        self._answers()

    def _disputes(self) -> None:
        sources = self._coverage.sources
        ours = [d for d in self._wiki.disputes if {d.first.path, d.second.path} & sources.keys()]
        ours = [d for d in ours if not {d.first.address, d.second.address} <= self._cited]
        ours.sort(key=lambda dispute: -self._coverage.importance.get(dispute.topic, 0))
        if self.has_prose:  # It has told those that matter most, and the topics' pages the rest.
            ours = [dispute for dispute in ours if not dispute.topic]
        for dispute in ours[:MOST_LISTED]:
            first, second = (
                f"“{self._words(x)}”{self._mark(x)}" for x in (dispute.first, dispute.second)
            )
            said = self._say("{first} But: {second}", first=first, second=second)
            about = f"{self._topic_link(dispute.topic)}: " if dispute.topic else ""
            self._add(DISPUTES, dispute.first.address + dispute.second.address, about + said)

    def _lately(self) -> None:
        coverage, days = self._coverage, defaultdict(list)
        for source in coverage.sources.values():
            if source.ingested:
                days[source.ingested].append(source.path)
        if self.has_prose and len(days) < 2:  # It would only say that all of it is new.
            return
        ranks = {name: -rank for rank, name in enumerate(reversed(self._wiki.latest), 1)}
        for day in sorted(days, reverse=True)[:MOST_DAYS]:
            added = sorted(days[day], key=lambda source: ranks.get(source_name(source), 0))
            latest = self._listed(list(map(self._title_link, added[:MOST_LATEST])))
            phrase = "Added {count}, most recently {sources}."
            phrase = phrase if len(added) > MOST_LATEST else "Added {sources}."
            said = self._say(phrase, count=self._count(len(added)), sources=latest)
            touched = coverage.best_topics(added, 6) if day > min(days) else []
            new = [topic for topic in touched if self._first_day(topic) == day]
            grown = [topic for topic in touched if topic not in new]
            for phrase, topics in (("More on {topics}.", grown), ("New: {topics}.", new)):
                said += f" {self._say(phrase, topics=self._topic_links(topics))}" * bool(topics)
            self._add(LATELY, day, f"**{day}**: {said}")

    def _first_day(self, topic: str) -> str:
        whole = self._wiki.coverage
        return min(whole.sources[source].ingested for source in whole.sources_of[topic])

    def _read_next(self) -> None:
        coverage = self._coverage
        most = 0 if self.has_prose else MOST_TO_READ  # Prose says where to start.
        for source, topics in coverage.reading_order(min(most, len(coverage.sources) // 3)):
            why = self._say("Read it for {topics}.", topics=self._topic_links(topics[:4]))
            summary = inert(shortened(coverage.sources[source].summary, LONGEST_QUOTE))
            said = f"{self._source_link(source)}. {why}"
            self._add(READ_NEXT, source, f"{said} {summary}".rstrip())
        lone = [
            t for t in map(coverage.topics.__getitem__, coverage.sources_of) if len(t.claims) == 1
        ]
        lone.sort(key=lambda topic: (-topic.mentions, topic.path))
        if thin := [
            topic.path
            for topic in lone[:MOST_GAPS]
            if topic.mentions >= OFTEN and topic.main_sources
        ]:
            phrase = (
                "Look for more on {topics}: often mentioned, but explained by one source alone."
            )
            self._add(READ_NEXT, "", self._say(phrase, topics=self._topic_links(thin)))

    def _answers(self) -> None:
        main = set(self._coverage.ranked_topics[:MOST_NAMED])
        answers = self._wiki.answers.items()
        ours = [
            (p, q) for p, (q, topics) in answers if not self._theme or main.intersection(topics[:1])
        ]
        for path, question in ours[:MOST_LISTED]:
            self._add(ANSWERS, path, link_to(path, question))

    def neighbours(self, theme: Theme) -> None:
        others = [(other, _bridges(theme, other)) for other in self._wiki.themes if other != theme]
        others.sort(key=lambda pair: -sum(pair[1].values()))
        for other, bridges in others[:MOST_NEIGHBOURS]:
            if bridges:
                both = self._say(
                    "Both speak of {topics}.", topics=self._topic_links([*bridges][:3])
                )
                self._add(NEIGHBOURS, "".join(other.named_after), f"{link_to(other.path)}. {both}")

    def sources(self, heading: str, paths: Sequence[str], most: int) -> None:
        briefs = sorted(
            (self._coverage.sources[path] for path in paths), key=lambda s: s.title.casefold()
        )
        briefs.sort(key=lambda source: source.published, reverse=True)
        for source in briefs[:most]:
            self._add(heading, source.path, self._source_link(source.path))
        if len(briefs) > most:
            self._add(heading, "", self._say("{n} more are in the index.", n=len(briefs) - most))

    def _count(self, sources: int) -> str:
        return self._say("1 source") if sources == 1 else self._say("{n} sources", n=f"{sources:,}")

    def _words(self, said: Statement) -> str:
        return inert(shortened(said.claim.text, LONGEST_QUOTE))

    def _mark(self, said: Statement) -> str:
        return self._citing.fact([said])

    def _quoted(self, said: Statement) -> str:
        return self._words(said) + self._mark(said)

    def _topic_link(self, path: str) -> str:
        return link_to(path, self._wiki.coverage.topics[path].title)

    def _topic_links(self, paths: Iterable[str]) -> str:
        return self._listed(list(map(self._topic_link, paths)))

    def _title_link(self, path: str) -> str:
        return link_to(path, shortened(self._coverage.sources[path].title, LONGEST_TITLE))

    def _source_link(self, path: str) -> str:
        byline = self._coverage.sources[path].byline
        return self._title_link(path) + (f" ({inert(byline)})" if byline else "")

    def _listed(self, items: Sequence[str]) -> str:
        if len(items) < 2:
            return "".join(items)
        return self._say("{a} and {b}", a=self._say(", ").join(items[:-1]), b=items[-1])


def _bridges(one: Theme, other: Theme) -> dict[str, float]:
    """Scores the topics that matter to both themes, strongest first."""
    ours, theirs = one.coverage.importance, other.coverage.importance
    scores = {topic: min(ours[topic], theirs[topic]) for topic in ours.keys() & theirs.keys()}
    return dict(sorted(scores.items(), key=lambda item: (-item[1], item[0])))


def _strongest(ties: Mapping[tuple[str, str], float]) -> dict[tuple[str, str], str]:
    """Keeps the strongest ties that hold the nodes together. All of them would be a hairball."""
    import networkx as nx  # The daemon needs this module's values, and not that library.

    graph: nx.Graph[str] = nx.Graph()
    graph.add_weighted_edges_from((*pair, weight) for pair, weight in ties.items())
    tree = nx.maximum_spanning_tree(graph)
    return {pair: "" for pair in ties if tree.has_edge(*pair)}
