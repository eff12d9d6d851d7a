"""Tells the offline editor what the wiki knows that bears on a source."""

from collections.abc import Callable, Sequence
from functools import cache

from wikitend.catalog.term_counts import Origin
from wikitend.core import layout
from wikitend.core.decision import WANTED_PAGE
from wikitend.core.document import Document
from wikitend.editors.offline.reading import Surroundings
from wikitend.editors.offline.topics import KnownTopic, Uses
from wikitend.markdown.inert import linkable
from wikitend.plans.view import WikiView
from wikitend.text.key_terms import Analysis, analysed
from wikitend.text.names import name_key, word_keys


def surroundings_of(
    view: WikiView, document: Document, counts: Callable[[str], bool] = lambda _page: True
) -> Surroundings:
    """Collects a source's terms, their use elsewhere, and the pages that it may mention.

    `counts` says which of the wiki's pages the source's passages may join.
    """
    words = word_keys(" ".join(set(f"{document.title} {document.text}".split())))
    paths = sorted({name.path for name in view.names_among(words)}, key=layout.is_page)
    known = known_topics(view, [path for path in paths if linkable(path) and counts(path)])
    return Surroundings(analysis_of(view, document), uses_in(view, document), known)


def uses_in(view: WikiView, own: Document | None = None) -> Uses:
    """Returns the look-up of how shared sources use a term, leaving out one's `own`."""
    decisions = view.decisions

    def has_vote(other: Origin) -> bool:
        is_own = own and (other.digest == own.digest or other.url == own.url != "")
        return not (is_own or decisions.leaves_out(other) or decisions.keeps_private(other))

    return cache(lambda key: view.catalog.term_uses(key, has_vote))


def analysis_of(view: WikiView, document: Document) -> Analysis:
    """Returns a source's terms and passages from the catalog, or finds those of a file it lacks."""
    file = view.catalog.raw_file(document.path)
    is_indexed = file and (file.digest, file.title) == (document.digest, document.title)
    return view.catalog.analysis(document.path) if is_indexed else analysed(document)


def known_topics(view: WikiView, paths: Sequence[str]) -> list[KnownTopic]:
    return [
        KnownTopic(
            title.name,
            title.is_proper,
            tuple(name.name for name in others),
            is_page=layout.is_page(title.path),
            is_wanted=view.decisions.has(WANTED_PAGE, name_key(title.name)),
        )
        for title, *others in view.names_of_each(paths)
    ]
