"""Briefs a model on the articles that a theme or the overview sums up, and places its prose."""

from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest

from msgspec import Struct
from msgspec.structs import replace

from wikitend.core import actions, kinds, layout
from wikitend.core.article import Article, Brief, StandingSection
from wikitend.core.claim import Statement
from wikitend.core.decision import REMOVED
from wikitend.llm.request import instructions, size
from wikitend.markdown.blocks import plain
from wikitend.markdown.splice import Page
from wikitend.pages import overview_page
from wikitend.pages.article import AFTER_THE_BODY, ArticleWriter, renumbered, standing_sections
from wikitend.pages.coverage import Coverage
from wikitend.pages.dossier import OPENING
from wikitend.pages.draft import Draft
from wikitend.pages.overview_page import WikiOutline
from wikitend.plans.background import summaries_of
from wikitend.plans.links import link_pages
from wikitend.plans.read_coverage import may_be_summed_up
from wikitend.plans.user_deletions import removed_from
from wikitend.plans.view import WikiView
from wikitend.privacy.gate import Gate
from wikitend.text.terms import terms_in

MOST_TOPICS = 30
MOST_BYTES = 32_000  # Of articles, in one brief.
FEWEST_ARTICLES = 2  # Among its topics. So no model is paid here unless it writes those too.
GROWTH_WORTH_A_REWRITE = 1.25
_NAME = (
    "name",
    "Two to five plain words for all this, then the number of a statement with its names.",
)


class Extent(Struct, frozen=True):
    """How much a page's prose rests on."""

    sources: int
    citations: int


class GivenName(Struct, frozen=True):
    """What a model called a theme, and the pages of the sources that it had in view."""

    name: str
    sources: frozenset[str]

    def may_stand(self, coverage: Coverage) -> bool:
        """Tells whether it cannot give away a source that has gone, or has become private."""
        words = {word for source in coverage.sources.values() for word in source.words}
        return self.sources <= coverage.sources.keys() or words >= {*terms_in(self.name)}


class Commission(Struct, frozen=True):
    """The prose that a page waits for."""

    topics: tuple[str, ...]  # The paths of its main topics, the most needed first.
    sources: int


def citations_in(view: WikiView, path: str, text: str) -> int:
    """Counts the claims that the page's prose cites, or did until the user deleted that."""
    page, removed = Page(text), _removed(view, path)
    cited = set(page.cited_in(kinds.WRITTEN))
    return len(cited) + sum(address[0] == kinds.FACT for address in removed)


def commissions(
    view: WikiView, wiki: WikiOutline, written: dict[str, Extent]
) -> Iterator[tuple[str, Commission]]:
    """Yields the pages whose prose is missing, was cut, or has been outgrown by their sources."""
    pages = [(theme.path, theme.coverage) for theme in wiki.themes] + [(wiki.path, wiki.coverage)]
    for path, coverage in pages:
        if not (path and (text := view.text(path))) or OPENING in _removed(view, path):
            continue
        now = Extent(len(coverage.sources), citations_in(view, path, text))
        # Prose that another machine had written counts as up to date.
        then = written.setdefault(path, now) if now.citations else written.get(path)
        has_grown = then and now.sources >= max(
            then.sources + 2, then.sources * GROWTH_WORTH_A_REWRITE
        )
        if then and not has_grown and now.citations >= then.citations:
            continue
        is_whole_wiki = coverage is wiki.coverage and bool(wiki.themes)
        groups = [theme.coverage for theme in wiki.themes] if is_whole_wiki else [coverage]
        turns = zip_longest(*(group.ranked_topics[:MOST_TOPICS] for group in groups))
        topics = tuple(dict.fromkeys(filter(None, chain(*turns))))[:MOST_TOPICS]
        if sum(bool(Page(view.text(x)).blocks(kinds.PARAGRAPH)) for x in topics) >= FEWEST_ARTICLES:
            yield path, Commission(topics, now.sources)


def _removed(view: WikiView, path: str) -> set[str]:
    scoped = {address: pages for address, pages in view.decisions.all(REMOVED).items() if pages}
    return removed_from(scoped, [layout.stem(path)])


def brief_for(view: WikiView, gate: Gate, path: str, due: Commission, room: int) -> Brief | None:
    """Returns what the writer is told: the main articles whole, and the gist of the others."""
    removed = _removed(view, path)
    # A name may have become private since the topics were chosen.
    titles = {x: view.title(x) for x in due.topics if gate.text(x, view.title(x))}
    pages = {topic: Page(view.text(topic)) for topic in titles}
    cited = view.statements(a for page in pages.values() for a in page.cited_in(kinds.WRITTEN))
    usable = {
        address: said
        for address, said in cited.items()
        if not (said.superseded or kinds.FACT + address[1:] in removed) and gate.allows(said)
        if view.catalog.knowledge.source(said.path) and may_be_summed_up(gate, said.path)
    }
    whole = {titles[x]: _prose_of(view, gate, x, page, usable) for x, page in pages.items()}
    articles = _fitting(whole, min(room, MOST_BYTES))
    lines = (line for sections in articles.values() for each in sections for line in each.lines)
    told = [usable[a] for a in sorted({a for line in lines for each in line for a in each.cites})]
    if not told or not gate.visible(path):
        return None
    return Brief(
        path,
        layout.stem(path),
        instructions("overview"),
        (),
        (),
        cited=tuple(told),
        properties=(_NAME,) * layout.within(path, layout.THEMES),
        neighbours=tuple(titles.items()),
        summaries=summaries_of(view, gate, told),
        articles=tuple(articles.items()),
    )


Sections = tuple[StandingSection, ...]


def _prose_of(
    view: WikiView, gate: Gate, path: str, page: Page, usable: dict[str, Statement]
) -> Sections:
    sections = standing_sections(
        page, view.language, usable.__contains__, lambda text: bool(gate.text(path, text))
    )
    return tuple(replace(x, owners_words=()) for x in sections if x.lines and x.role != "asides")


def _fitting(articles: dict[str, Sections], room: int) -> dict[str, Sections]:
    """Takes each article's lead and differences, and then the rest, while there is room."""
    gists = {
        title: tuple(each for each in sections if each.role in ("lead", "differences"))
        for title, sections in articles.items()
    }
    chosen: dict[str, Sections] = {}
    for title, sections in (*gists.items(), *articles.items()):
        more = _size(sections) - _size(chosen.get(title, ()))
        if sections and more <= room:
            chosen[title], room = sections, room - more
    return chosen


def _size(sections: Sections) -> int:
    told = (each for section in sections for line in section.lines for each in line)
    return sum(size(each.text) + 5 * len(each.cites) for each in told)


def name_given_in(article: Article) -> GivenName | None:
    name = "".join(plain(value.text) for _, value in article.properties[:1]).rstrip(".")
    sources = frozenset(said.path for said in article.brief.statements)
    return GivenName(name[0].upper() + name[1:], sources) if name else None


def plan_prose(view: WikiView, draft: Draft, articles: Sequence[Article]) -> None:
    """Puts each article above the lines that code writes."""
    first, rest = overview_page.HEADINGS[:4], overview_page.HEADINGS[5:]
    for article in articles:
        if not (text := draft.read(path := article.brief.path)):
            continue
        told = {said.address: said.grounds for said in article.brief.statements}
        now = view.statements(told).items()  # The wiki may have moved on while the model wrote.
        evidence = {a: said for a, said in now if said.grounds == told[a] and not said.superseded}
        page = Page(text)
        writer = ArticleWriter(page, view.language, evidence, view.title, view.resolver(path))
        writer.put(
            article.sections,
            True,
            _removed(view, path),
            ends=(*first, *AFTER_THE_BODY, *rest),
        )
        draft.write(path, renumbered(str(page)))
        link_pages(view, draft, [path], ())
    draft.describe(actions.ARTICLE, "What the sources add up to", logged=False)
