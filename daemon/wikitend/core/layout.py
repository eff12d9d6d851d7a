"""The fixed places in a vault. Paths are relative to its root, with `/`, as spelled on disk."""

from functools import cache

SCHEMA = "CLAUDE.md"
SPARE_SCHEMA = "Wiki conventions.md"  # In a vault that has a note of its own called Claude.
SCHEMAS = (SCHEMA, SPARE_SCHEMA)
RAW = "raw"
WIKI = "wiki"
INDEX = "wiki/index.md"
LOG = "wiki/log.md"
REVIEW = "wiki/review.md"
DECISIONS = "wiki/decisions.md"
HEALTH = "wiki/health.md"
OVERVIEW = "wiki/overview.md"
SOURCES = "wiki/sources"
ENTITIES = "wiki/entities"
CONCEPTS = "wiki/concepts"
SYNTHESES = "wiki/syntheses"
MEMORY = "wiki/memory"
ARCHIVE = "wiki/archive"
INDEX_PARTS = "wiki/index"
LOG_PARTS = "wiki/log"
REVIEW_PARTS = "wiki/review"
THEMES = "wiki/overview"  # A page for each cluster of sources.
SOURCE_MARK = " (source)"  # Ends the name of a source page that is titled like a topic.
TYPES = "wiki/types"  # The template notes of the page types.
TYPES_BASE = "wiki/types/Pages by type.base"


def within(path: str, *folders: str) -> bool:
    return path.startswith(_prefixes(folders))


@cache
def _prefixes(folders: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(f"{folder}/" for folder in folders)


_BOOKKEEPING_NOTES = {INDEX, LOG, REVIEW, DECISIONS, HEALTH, OVERVIEW}
_BOOKKEEPING_FOLDERS = _prefixes((INDEX_PARTS, LOG_PARTS, REVIEW_PARTS, THEMES, TYPES))


def is_bookkeeping(path: str) -> bool:
    """Tells whether a note is about the wiki itself, as the index, log and review note are.

    Such a note is no evidence and no search result, and a link from it does not count as a
    backlink.
    """
    return path in _BOOKKEEPING_NOTES or path.startswith(_BOOKKEEPING_FOLDERS)


def is_overview(path: str) -> bool:
    """Tells whether this is the place of the overview or of a theme's page."""
    return path == OVERVIEW or within(path, THEMES)


def is_review(path: str) -> bool:
    """Tells whether this is the review note or one of the notes behind it."""
    return path == REVIEW or within(path, REVIEW_PARTS)


def is_index(path: str) -> bool:
    return path == INDEX or within(path, INDEX_PARTS)


def is_schema(path: str) -> bool:
    """Tells whether a note holds instructions for models and agents, as CLAUDE.md does."""
    return path in (*SCHEMAS, "AGENTS.md")


def archived(path: str) -> str:
    """Returns where a page or folder of the wiki stands once it is in the archive."""
    return ARCHIVE + path.removeprefix(WIKI)


def is_page(path: str) -> bool:
    return path.startswith(f"{WIKI}/") and path.endswith(".md") and not is_bookkeeping(path)


def stem(path: str) -> str:
    return path.rpartition("/")[2].removesuffix(".md")


def source_name(path: str) -> str:
    """Gives the name by which commits and the log call the source that has this page."""
    return stem(path).removesuffix(SOURCE_MARK)
