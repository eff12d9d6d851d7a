"""Chooses the claims from which a model sums a theme or the wiki up, and places its prose."""

import math
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence

from msgspec import Struct

from wikitend.core import actions, kinds, layout
from wikitend.core.article import Article, Brief, fitting
from wikitend.core.claim import Statement
from wikitend.core.decision import REMOVED
from wikitend.llm.request import instructions
from wikitend.markdown.splice import Page
from wikitend.pages import overview_page
from wikitend.pages.article import AFTER_THE_BODY, CLOSING_SECTIONS, ArticleWriter
from wikitend.pages.coverage import Coverage
from wikitend.pages.dossier import OPENING
from wikitend.pages.draft import Draft
from wikitend.pages.overview_page import WikiOutline
from wikitend.plans.background import summaries_of
from wikitend.plans.links import link_pages
from wikitend.plans.user_deletions import removed_from
from wikitend.plans.view import WikiView
from wikitend.privacy.gate import Gate

MOST_CLAIMS = 90
MOST_TOPICS, MOST_DISPUTES = 24, 4
FEWEST_ARTICLES = 2  # Among its topics. So no model is paid here unless it writes those too.
GROWTH_WORTH_A_REWRITE = 1.25


class Extent(Struct, frozen=True):
    """How much a page's prose rests on."""

    sources: int
    citations: int


class Commission(Struct, frozen=True):
    """The prose that a page waits for."""

    pages: tuple[str, ...]  # Its themes and main topics, to which it should lead.
    sources: int
    claims: tuple[str, ...]  # Addresses, the most needed first.
    disputes: tuple[tuple[str, str], ...]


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
        if not (path and (text := view.text(path))) or OPENING in (removed := _removed(view, path)):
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
        stressed = _stressed_claims(view, groups)
        if len(stressed) < FEWEST_ARTICLES:
            continue
        disputes = tuple(
            (dispute.first.address, dispute.second.address)
            for dispute in wiki.disputes
            if dispute.first.path in coverage.sources
        )[:MOST_DISPUTES]
        chosen = _best_claims(groups, set().union(*stressed), removed)
        claims = tuple(dict.fromkeys((*(end for pair in disputes for end in pair), *chosen)))
        themes = [theme.path for theme in wiki.themes if is_whole_wiki]
        main = (*themes[:MOST_TOPICS], *coverage.ranked_topics[:MOST_TOPICS])
        yield path, Commission(main, now.sources, claims, disputes)


def _removed(view: WikiView, path: str) -> set[str]:
    scoped = {address: pages for address, pages in view.decisions.all(REMOVED).items() if pages}
    return removed_from(scoped, [layout.stem(path)])


def _stressed_claims(view: WikiView, groups: Sequence[Coverage]) -> list[set[str]]:
    """Returns the claims that each main topic's article opens with, warns of, or sees disputed."""
    topics = {topic for group in groups for topic in group.ranked_topics[:MOST_TOPICS]}
    pages = (Page(view.text(topic)) for topic in sorted(topics))
    differing = {f"## {name}" for name in view.language.spellings(CLOSING_SECTIONS["differences"])}
    return [
        {
            address
            for heading, piece in page.headed()
            if piece is lead[0] or heading in differing or piece.body.startswith("> [!warning]")
            for address in page.footnotes.cited(piece.body)
        }
        for page in pages
        if (lead := page.blocks(kinds.PARAGRAPH))
    ]


def _best_claims(
    groups: Sequence[Coverage], stressed: Container[str], removed: Container[str]
) -> list[str]:
    """Takes the weightiest claims, in such a way that no theme, topic or source has them all."""
    worth: dict[str, float] = defaultdict(float)
    owners: dict[str, tuple[str, str, int]] = {}
    for number, group in enumerate(groups):
        ranked = group.ranked_topics[:MOST_TOPICS]
        for topic in ranked:
            weight = math.sqrt(group.importance[topic] / group.importance[ranked[0]])
            for source in group.sources_of[topic]:
                for said in group.topics[topic].claims[source]:
                    if _is_prose(said) and kinds.FACT + said.address[1:] not in removed:
                        bonus = 3 if said.address in stressed else 2 if said.claim.defines else 1
                        worth[said.address] += weight * bonus  # One that ties topics counts twice.
                        owners.setdefault(said.address, (source, topic, number))
    taken: Counter[object] = Counter()
    chosen: list[str] = []
    while worth and len(chosen) < MOST_CLAIMS:
        best = max(
            worth, key=lambda a: worth[a] / math.prod(math.sqrt(1 + taken[o]) for o in owners[a])
        )
        del worth[best]
        taken.update(owners[best])
        chosen.append(best)
    return chosen


def _is_prose(said: Statement) -> bool:
    return said.claim.form == "sentence" and said.claim.verified


def brief_for(view: WikiView, gate: Gate, path: str, due: Commission, room: int) -> Brief | None:
    """Returns what the writer is told, with at most `room` bytes of statements."""
    standing = view.statements(due.claims)
    shared = [
        said
        for address in due.claims
        if (said := standing.get(address)) and not said.superseded and gate.allows(said)
    ]
    facts = {said.address: said for said in fitting(shared, room)}
    if not facts or not gate.visible(path):
        return None
    titles = {page: view.title(page) for page in due.pages if gate.visible(page)}
    return Brief(
        path,
        layout.stem(path),
        instructions("overview"),
        (),
        (),
        background=tuple(facts.values()),
        summaries=summaries_of(view, gate, facts.values()),
        # A name may have become private since the claims were chosen.
        neighbours=tuple(each for each in titles.items() if gate.text(path, each[1])),
        disputes=tuple(pair for pair in due.disputes if facts.keys() >= set(pair)),
    )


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
        draft.write(path, str(page))
        link_pages(view, draft, [path], ())
    draft.describe(actions.ARTICLE, "What the sources add up to", logged=False)
