"""Compares the source folders with the source pages. A start, a scan and an event all lead here."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from posixpath import basename

from msgspec.structs import replace

from wikitend.catalog import RawFile
from wikitend.core import layout
from wikitend.core.caches import cached
from wikitend.core.decision import DISMISSED, IGNORED
from wikitend.core.document import Document
from wikitend.core.finding import finding_id
from wikitend.markdown.properties import read_properties
from wikitend.pages.evidence import FIRST_EDITOR, Source, source_of
from wikitend.plans.view import WikiView
from wikitend.text.names import name_key, word_keys
from wikitend.vault.files import evicted

_MOST_COMPARED = 20  # Of the newer clips of one address, so that hundreds of mails stay cheap.
KEPT_UNDER_SAME_TITLE = 0.5
KEPT_UNDER_NEW_TITLE = 0.85  # Two mails can share much, such as a greeting and a signature.
_WORDS_A_PHRASE = 3


@dataclass
class Survey:
    unread: list[RawFile] = field(default_factory=list)  # New, changed or clipped again.
    outdated: list[RawFile] = field(default_factory=list)  # To be read again, offline.
    moved: list[tuple[Source, str]] = field(default_factory=list)
    missing: list[Source] = field(default_factory=list)
    unreadable: list[RawFile] = field(default_factory=list)
    forgotten: list[RawFile] = field(default_factory=list)  # Ignored, and changed since.
    # Source pages that the user moved out of wiki/, where they no longer count as such.
    strayed: list[Source] = field(default_factory=list)


def file_of(view: WikiView, source: Source) -> str | None:
    """Returns the file that a source page links to, if that is still in a source folder."""
    for path in (source.raw, view.catalog.resolve(source.raw, source.path)):
        if path and view.catalog.raw_file(path):
            return path
    return None


def source_page_of(view: WikiView, document: Document) -> Source | None:
    """Returns the page of this file, of a copy of it, or of an earlier version of its text."""
    alike = view.catalog.knowledge.sources_like(document.path, document.digest, document.url)
    for is_it in (
        lambda source: source.digest == document.digest,
        lambda source: file_of(view, source) == document.path,
        lambda source: source.url == document.url != "" and replaces(view, document, source),
    ):
        if found := next(filter(is_it, alike), None):
            return found
    return None


def replaces(view: WikiView, document: Document, source: Source) -> bool:
    """Tells whether a clip is a version of the text that a source page was made from."""
    document = with_text(view, document)
    if copies := view.catalog.raw_files_like(source.digest):
        return is_version(document, view.catalog.document(copies[0].path))
    quotes = (said.claim.quote for said in view.catalog.knowledge.statements_on(source.path))
    return keeps_enough(document, source.title, "\n\n".join(quotes))


def with_text(view: WikiView, document: Document) -> Document:
    """Returns the whole of a document that may have been sent from a child without its text."""
    is_bare = not document.blocks and view.catalog.raw_file(document.path)
    return view.catalog.document(document.path) if is_bare else document


def strays_id(strayed: Iterable[Source]) -> str:
    """Returns the id of the finding that asks about these pages."""
    return finding_id("source", "strayed", *sorted(source.path for source in strayed))


def survey(view: WikiView) -> Survey:
    """Finds the sources that are unread, moved, missing, unreadable or due to be read again."""
    found = Survey()
    files = {file.path: file for file in view.catalog.raw_files() if not file.attachment}
    copies: dict[str, list[RawFile]] = defaultdict(list)
    for file in sorted(files.values(), key=_original_first):
        (found.unreadable if file.problem else copies[file.digest]).append(file)
    sources = view.catalog.knowledge.sources()
    read = {source.digest for source in sources}
    covered = read | {digest for source in sources for digest in source.earlier}
    # The user may have deleted these pages; `plan_follow` will tell.
    away = {row.path: row.digest for row in view.catalog.knowledge.unfollowed() if row.digest}
    covered |= (gone_digests := {*away.values()})
    pageless = [file for file in files.values() if file.digest and file.digest not in read]
    found.strayed = _strayed(
        view, pageless, [p for p, digest in away.items() if digest not in read]
    )
    covered |= {source.digest for source in found.strayed}
    clips: dict[str, list[RawFile]] = defaultdict(list)
    for file in pageless:
        if file.url and file.digest not in covered:
            clips[file.url].append(file)

    for source in sources:
        own = files.get(source.raw) or files.get(file_of(view, source) or "")
        if own and own.digest == source.digest and source.editor == FIRST_EDITOR:
            found.outdated.append(own)
        if own and (own.digest == source.digest or own.problem):
            continue
        if own and own.digest not in read:
            covered.discard(own.digest)
        elif copies.get(source.digest):
            found.moved.append((source, copies[source.digest][0].path))
        elif not evicted(view.root, source.raw) and not any(
            replaces(view, view.catalog.document(clip.path), source) for clip in clips[source.url]
        ):
            found.missing.append(source)

    ignored = view.decisions.all(IGNORED)
    ignored_paths = set(ignored.values())
    # Other clips of such a page's address may be versions of its source.
    undecided = {file.url for file in pageless if file.digest in gone_digests} - {""}
    unread: dict[str, list[RawFile]] = defaultdict(list)
    for digest, (file, *_) in copies.items():
        if digest in covered or digest in ignored or file.url in undecided:
            continue
        if file.path in ignored_paths:
            found.forgotten.append(file)
        else:
            unread[file.url or digest].append(file)
    newest = (file for alike in unread.values() for file in _newest_versions(view, alike))
    found.unread = sorted(newest, key=lambda file: file.path)
    return found


def _newest_versions(view: WikiView, clips: list[RawFile]) -> list[RawFile]:
    """Returns those clips of one address that no newer clip is a version of."""
    if len(clips) == 1:
        return clips
    kept: dict[RawFile, Document] = {}
    for clip in sorted(clips, key=_age, reverse=True):
        document = view.catalog.document(clip.path)
        if not any(is_version(newer, document) for newer in [*kept.values()][-_MOST_COMPARED:]):
            kept[clip] = document
    return list(kept)


def _strayed(view: WikiView, pageless: list[RawFile], gone: list[str]) -> list[Source]:
    """Finds the pages of these files outside wiki/, by their links or by their former names."""
    notes = view.catalog.linking_to(file.path for file in pageless)
    notes |= {path for page in gone for path in view.catalog.files_named(page)}
    digests = {file.digest for file in pageless}
    strayed = []
    for path in sorted(notes):
        if not layout.within(path, layout.WIKI, *view.source_folders):
            properties = read_properties(view.text(path))[0]
            source = source_of(f"{layout.SOURCES}/{basename(path)}", properties)
            if source and source.digest in digests:
                strayed.append(replace(source, path=path))
    return [] if view.decisions.has(DISMISSED, strays_id(strayed)) else strayed


def _original_first(file: RawFile) -> tuple[int, str]:
    return len(file.path), file.path


def _age(file: RawFile) -> tuple[int, int, str]:
    """Sorts clips oldest first. Of two copied in together, "Tides 1.md" is after "Tides.md"."""
    return int(file.modified), len(file.path), file.path


def is_version(new: Document, old: Document) -> bool:
    """Tells whether `new` keeps enough of `old` to take its place."""
    return keeps_enough(new, old.title, old.text)


def keeps_enough(new: Document, title: str, text: str) -> bool:
    """Does the same for an old version of which only a title and some text are known."""
    needed = (
        KEPT_UNDER_SAME_TITLE if name_key(new.title) == name_key(title) else KEPT_UNDER_NEW_TITLE
    )
    phrases = _phrases(text)
    return len(phrases & _phrases(new.text)) >= needed * max(1, len(phrases))


@cached(64)
def _phrases(text: str) -> frozenset[int]:
    """Returns a hash of each run of a few words within a paragraph."""
    return frozenset(
        hash(tuple(words[at : at + _WORDS_A_PHRASE]))
        for words in map(word_keys, text.split("\n\n"))
        for at in range(max(bool(words), len(words) - _WORDS_A_PHRASE + 1))
    )
