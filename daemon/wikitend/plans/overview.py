"""Brings the overview and the themes' pages in line with the wiki, around the user's words."""

from collections.abc import Collection, Container, Mapping, Sequence
from typing import NamedTuple

from wikitend.core import actions, kinds, layout
from wikitend.core.caches import one_request
from wikitend.core.decision import NEVER_PAGE
from wikitend.markdown.blocks import Piece, blocks_of, new_address
from wikitend.markdown.inert import inert, link_to
from wikitend.markdown.links import links_in
from wikitend.markdown.properties import Value, read_properties, strings, with_properties
from wikitend.markdown.splice import Page, Wanted
from wikitend.pages import overview_page
from wikitend.pages.coverage import Coverage
from wikitend.pages.decisions_note import decide, revoke
from wikitend.pages.draft import Draft
from wikitend.pages.overview_page import Theme, TopicDispute, WikiOutline
from wikitend.pages.page_names import has_our_blocks
from wikitend.pages.prose import CitationCheck, drop_unsupported
from wikitend.plans.clusters import FEWEST_SOURCES, divide
from wikitend.plans.links import link_answers, mend_pages, question_of, topics_of_answer
from wikitend.plans.moves import plan_move
from wikitend.plans.overview_prose import GivenName
from wikitend.plans.placement import free_path
from wikitend.plans.read_coverage import read_coverage
from wikitend.plans.user_deletions import removed_blocks
from wikitend.plans.view import WikiView
from wikitend.privacy.gate import Gate
from wikitend.text.filenames import safe_name
from wikitend.text.names import word_keys

OVERVIEW_TYPE, THEME_TYPE = "wiki overview", "theme"
NAMED_AFTER = "topics"  # A theme's property.
FEW_SOURCES = 12  # The overview tells of so many alone, unless their themes share no topic.
_OUR_PROPERTIES = {"type", NAMED_AFTER}
# Where the overview goes if the user has a note of that name, whose links it must not take.
_SPARE_PATH = f"{layout.THEMES}/Overview of the wiki.md"


class ByHand(NamedTuple):
    """What git shows that the user has done to these pages."""

    edited: Container[str]
    deleted: Collection[str]  # Since we last wrote any, and for certain.


@one_request()
def outline_wiki(
    view: WikiView,
    draft: Draft,
    gate: Gate,
    deleted: Mapping[str, str],
    ingests: Sequence[str],
    given_names: Mapping[str, GivenName],
) -> tuple[WikiOutline, dict[str, str]]:
    """Works out what the pages should tell, and which themes' pages need another name.

    This is the slow part, and it changes nothing. `deleted` has the last text of each such page
    that the user deleted, and `ingests` the names of the latest sources, newest first.
    `given_names` has what a model would call each theme.
    """
    coverage = read_coverage(view, gate)
    if len(coverage.sources) < FEWEST_SOURCES:
        coverage = Coverage((), {})
    themes, moves = _themes(view, draft, coverage, deleted, given_names)
    disputes = []
    for first, _, second in view.catalog.knowledge.disputes():
        if all(gate.text(x.path, x.claim.text) for x in (first, second)):
            about = sorted(
                view.pages_of([first]) & view.pages_of([second]) & coverage.topics.keys()
            )
            disputes.append(TopicDispute(first, second, next(iter(about), "")))
    answers = {}
    for note in sorted(view.catalog.notes(layout.SYNTHESES), key=lambda note: note.path):
        if gate.visible(note.path) and (text := view.text(note.path)):
            answers[note.path] = (
                question_of(note.path, text),
                topics_of_answer(view, note.path, text),
            )
    mapped = {
        t
        for each in (coverage, *(t.coverage for t in themes))
        for t in each.ranked_topics[: overview_page.MOST_MAPPED]
    }
    names = {layout.stem(t) for t in mapped if view.resolve(layout.stem(t), layout.OVERVIEW) == t}
    names |= {layout.stem(theme.path) for theme in themes}
    path = _overview_path(view, draft)
    return WikiOutline(
        "" if path in deleted else path, coverage, themes, disputes, answers, names, ingests
    ), moves


def plan_overview(
    view: WikiView, draft: Draft, wiki: WikiOutline, moves: Mapping[str, str], by_hand: ByHand
) -> None:
    """Writes the pages, and takes out those of themes that are no more."""
    for path in sorted(by_hand.deleted):
        decide(draft, NEVER_PAGE, path, f"Do not make {layout.stem(path)} again.")
    for path in filter(
        view.catalog.exists, filter(layout.is_overview, view.decisions.all(NEVER_PAGE))
    ):
        revoke(draft, NEVER_PAGE, path)
    for old, new in moves.items():
        if draft.read(old) is not None:
            plan_move(view, draft, old, new)
    wanted = {theme.path: theme for theme in wiki.themes}
    for path, theme in wanted.items():
        _write(view, draft, path, wiki, theme, by_hand)
    if wiki.path and wiki.coverage.sources:
        _write(view, draft, wiki.path, wiki, None, by_hand)
    elif wiki.path:
        _retire(view, draft, wiki.path)
    for path in _theme_pages(view).keys() - wanted.keys() - moves.keys():
        _retire(view, draft, path)
    link_answers(view, draft, wiki.answers)
    # The wiki may have changed since it was outlined.
    mend_pages(
        view, draft, [path for path in draft.changed if layout.is_overview(path)], following=True
    )
    draft.describe(actions.OVERVIEW, "Update the overview", logged=False)


def _overview_path(view: WikiView, draft: Draft) -> str:
    for path in (layout.OVERVIEW, _SPARE_PATH):
        text = view.text(path)
        if read_properties(text)[0].get("type") == OVERVIEW_TYPE or has_our_blocks(
            text, kinds.GUIDE
        ):
            return path
    free = free_path(view, draft, layout.WIKI, layout.stem(layout.OVERVIEW))
    return layout.OVERVIEW if free == layout.OVERVIEW else _SPARE_PATH


def _theme_pages(view: WikiView) -> dict[str, str]:
    texts = {note.path: view.text(note.path) for note in view.catalog.notes(layout.THEMES)}
    return {
        path: text
        for path, text in texts.items()
        if path != _SPARE_PATH and has_our_blocks(text, kinds.GUIDE)
    }


def _themes(
    view: WikiView,
    draft: Draft,
    coverage: Coverage,
    deleted: Mapping[str, str],
    given_names: Mapping[str, GivenName],
) -> tuple[list[Theme], dict[str, str]]:
    pages = _theme_pages(view)
    earlier = {path: _sources_on(view, path, text) for path, text in pages.items()}
    standing = set().union(*earlier.values())
    for gone in deleted.keys() - {layout.OVERVIEW, _SPARE_PATH}:
        sources = _sources_on(view, gone, deleted[gone])
        if 2 * len(sources & standing) < len(sources):  # Else the page was only renamed.
            earlier[gone] = sources - standing
    clusters = divide(coverage.links(), earlier)
    if not pages and len(coverage.sources) <= FEW_SOURCES:
        topics = [topic for _, sources in clusters for topic in coverage.part(sources).topics]
        clusters = clusters if len(topics) == len({*topics}) else []
    themes: list[Theme] = []
    moves: dict[str, str] = {}
    for path, sources in clusters if len(clusters) > 1 else ():
        if path in deleted:
            continue
        part = coverage.part(sources)
        names = strings(read_properties(pages[path])[0].get(NAMED_AFTER)) if path else ()
        stem, given = layout.stem(path or ""), given_names.get(path or "")
        is_makeshift = stem == safe_name(_title(view, names))
        better = given.name if given and given.may_stand(coverage) else ""
        outdated = [name for name in names if not _is_topic(view, coverage, name)]
        if outdated or not names:
            names = _new_names(view, part, themes)
        if not names:
            continue
        # No name may tell of a topic or source that has gone, or has become private.
        is_spent = any(safe_name(name) in stem for name in outdated)
        is_spent |= bool(given and not (better or is_makeshift) and safe_name(given.name) in stem)
        if outdated or not is_makeshift or view.resolve(safe_name(better), ""):
            better = ""
        if not path or is_spent or better:
            new = free_path(view, draft, layout.THEMES, better or _title(view, names))
            draft.write(new, "")  # So that no later theme takes this name.
            moves |= {path: new} if path else {}
            path = new
        themes.append(Theme(path, names, part))
    return themes, moves


def _sources_on(view: WikiView, path: str, text: str) -> set[str]:
    bodies = "\n\n".join(piece.body for piece in blocks_of(text) if piece.kind == kinds.GUIDE)
    targets = {
        view.resolve(link.target, path) for link in links_in(path, bodies) if not link.subpath
    }
    return {target for target in targets if target and view.catalog.knowledge.source(target)}


def _is_topic(view: WikiView, coverage: Coverage, name: str) -> bool:
    return any(known.path in coverage.topics for known in view.catalog.knowledge.named(name))


def _new_names(view: WikiView, part: Coverage, others: Collection[Theme]) -> tuple[str, ...]:
    """Picks the two topics that best tell this theme from the rest. Neither repeats the other."""
    taken = {name for theme in others for name in theme.named_after}
    names: list[str] = []
    for path in part.telling_topics():
        title = part.topics[path].title
        repeats = any(set(word_keys(title)) & set(word_keys(name)) for name in names)
        if len(names) < 2 and not repeats and title not in taken and _is_topic(view, part, title):
            names.append(title)
    return tuple(names)


def _title(view: WikiView, names: Sequence[str]) -> str:
    if len(names) == 2:
        return view.language.say("{a} and {b}", a=names[0], b=names[1])
    return view.language.say("Around {topic}", topic="".join(names))  # Not the topic's own name.


def _write(
    view: WikiView,
    draft: Draft,
    path: str,
    wiki: WikiOutline,
    theme: Theme | None,
    by_hand: ByHand,
) -> None:
    """Brings our lines on a theme's page, or else on the overview, up to date."""
    text = draft.read(path)
    properties: dict[str, Value] = {"type": THEME_TYPE if theme else OVERVIEW_TYPE}
    properties |= {NAMED_AFTER: theme.named_after} if theme else {}
    if text is None and path == layout.OVERVIEW and (index := draft.read(layout.INDEX)):
        draft.write(layout.INDEX, _with_link_to_overview(view, index))
    page = Page(with_properties(text or "", properties, only_present=bool(text)))
    _drop_unshared_prose(view, page, path, wiki.coverage.sources)
    if theme:
        wanted = overview_page.theme_blocks(page, wiki, theme, view.language)
    else:
        wanted = overview_page.overview_blocks(page, wiki, view.language)
    headings = _our_headings(view)
    page.sync(wanted, removed_blocks(view, draft), _is_guide, headings)
    if path not in by_hand.edited:  # Else the user may have put our lines in their order.
        page.rearrange(wanted, headings)
    draft.write(path, str(page))


def _drop_unshared_prose(view: WikiView, page: Page, path: str, shared: Container[str]) -> None:
    cited = page.cited_in(kinds.WRITTEN)
    statements = {a: said for a, said in view.statements(cited).items() if said.path in shared}
    drop_unsupported(
        page, CitationCheck(page.footnotes, statements, lambda to: not view.resolve(to, path))
    )


def _retire(view: WikiView, draft: Draft, path: str) -> None:
    """Takes our lines off a page. The page goes too, unless the user wrote on it or links to it."""
    if not (text := draft.read(path)):
        return
    page = Page(text)
    headings = {*_our_headings(view), *(heading for heading, _ in page.headed())}
    page.remove(lambda piece: True)
    page.drop_empty_headings(headings)
    is_linked = any(not layout.is_bookkeeping(link.source) for link in view.catalog.backlinks(path))
    is_theirs = (
        Page(str(page)).has_words_of_users() or read_properties(text)[0].keys() - _OUR_PROPERTIES
    )
    draft.write(path, str(page) if is_linked or is_theirs else None)


def _with_link_to_overview(view: WikiView, index: str) -> str:
    page, link = Page(index), link_to(layout.OVERVIEW, view.language.say("overview"))
    said = view.language.say("Start with the {overview}.", overview=link)
    page.sync(
        [Wanted(new_address(kinds.GUIDE, layout.INDEX), said, bullet=False)], (), _is_guide, ()
    )
    return str(page)


def _is_guide(piece: Piece) -> bool:
    return piece.kind == kinds.GUIDE


def _our_headings(view: WikiView) -> set[str]:
    wordings = (each for name in overview_page.HEADINGS for each in view.language.spellings(name))
    return {f"## {inert(wording)}" for wording in wordings}
