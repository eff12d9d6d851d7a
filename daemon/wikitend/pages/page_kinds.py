"""The table of the kinds of page in `wiki/`, and what each kind means for the rest of the code.

A kind is known by its folder. Topic pages may stand in any other, since a page type names its own.
"""

from msgspec import Struct

from wikitend.core import layout


class PageKind(Struct, frozen=True):
    folder: str
    heading: str  # In the index, which lists the kinds in the table's order.
    is_topic: bool = False  # Its names are linked, and claims about it are filed on it.
    is_evidence: bool = False  # Other pages cite it.
    needs_evidence: bool = False  # Lint reports one that cites nothing.
    needs_links: bool = False  # Lint reports one that nothing links to.
    agents_write_as: str = ""  # The `type` of a page that an agent makes, if it may make one.


def _topics(folder: str, heading: str, needs_evidence: bool = True) -> PageKind:
    return PageKind(folder, heading, True, needs_evidence=needs_evidence, needs_links=True)


ANSWER = PageKind(
    layout.SYNTHESES, "Answers", needs_evidence=True, needs_links=True, agents_write_as="synthesis"
)
MEMORY = PageKind(layout.MEMORY, "Memory", is_evidence=True, agents_write_as="memory")
SOURCE = PageKind(layout.SOURCES, "Sources", is_evidence=True)
ARCHIVED = PageKind(layout.ARCHIVE, "Archive", is_topic=True)
OTHER = _topics(layout.WIKI, "Other pages", needs_evidence=False)
PAGE_KINDS = (
    _topics(layout.ENTITIES, "Entities"),
    _topics(layout.CONCEPTS, "Concepts"),
    ANSWER,
    MEMORY,
    SOURCE,
    ARCHIVED,
    OTHER,
)
_BY_FOLDER = {f"{kind.folder}/": kind for kind in PAGE_KINDS}


def kind_of(path: str) -> PageKind:
    """Returns the kind of the page at a path. A note outside the wiki counts as `OTHER`."""
    return _BY_FOLDER.get(path[: path.find("/", len(layout.WIKI) + 1) + 1], OTHER)


def is_topic_page(path: str) -> bool:
    """Tells whether a path is where a topic's page stands while it is in use."""
    return layout.is_page(path) and (kind := kind_of(path)).is_topic and kind != ARCHIVED
