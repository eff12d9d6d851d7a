"""What the user decided, as recorded in `wiki/decisions.md`. Deleting a line revokes it."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Protocol
from urllib.parse import quote, unquote

from wikitend.core.plain_text import digest_of

DISMISSED = "dismissed"  # A finding's id.
IGNORED = "ignored"  # A source's digest; the value is its path.
PRIVATE = "private"  # As IGNORED, or by its address: a private source whose page has gone.
PRIVATE_NAME = "private-name"  # By `name_digest`: a private or forgotten source left it behind.
RETRACTED = "retracted"  # The digest of a source that went missing; the value is its page.
APPROVED = "approved"  # The digest of a source that waited for a tick.
READ_OFFLINE = "read-offline"  # A source's digest.
READ_DIFFERENTLY = "read-differently"  # The digest of a source whose page a model should redo.
COMMIT_SECRET = "commit-secret"  # The digest of a source that may be committed with its secret.
NEVER_PAGE = "never-page"  # A name's key.
WANTED_PAGE = "wanted-page"  # A name's key.
REMOVED = "removed"  # The address of a block that the user deleted.
STRUCK = "struck"  # A claim that is away, or whose winner is; the value is the winner's address.
COMPATIBLE = "compatible"  # Two claims' addresses joined by "+", of which one is away.
TYPES_WRITTEN = "types"  # The key is "shipped": those page types have been put in the vault once.
FOLDER = "folder"  # A further source folder.
WRITE_OLD_PAGES = "write-old-pages"  # A model may be paid to write up what format 1 read.
ADOPTED = "adopted"  # The key is "wiki": pages that were here before us may be added to.
TENDER = "tender"  # The key is "machine"; the value is the id of the one that tends this vault.

_RECORD = re.compile(r"(?<!\\)%%([a-z-]+) ([^\s%]\S*|%[0-9A-F]\S*)(?: (\S+))?%%[ \t\r]*$", re.M)


def record(verb: str, key: str, value: str = "") -> str:
    """Returns the hidden comment that ends a decision's line."""
    parts = [quote(part, errors="surrogateescape") for part in (verb, key, value) if part]
    return f"%%{' '.join(parts)}%%"


def without_decisions(text: str) -> str:
    """Removes each line that records a decision."""
    return "".join(line for line in text.splitlines(True) if not _RECORD.search(line))


def with_digests_replaced(text: str, digests: Mapping[str, str]) -> str:
    """Moves the decisions about each source from its old digest to its new one."""

    def moved(found: re.Match[str]) -> str:
        return found[0].replace(found[2], digests.get(found[2], found[2]), 1)

    return _RECORD.sub(moved, text)


def address_key(url: str) -> str:
    """Gives the key for a source's address, which may hold a secret and so is not written out."""
    return digest_of("url", url)[:12] if url else ""


def name_digest(key: str) -> str:
    """Gives the key for a private name, which is likewise not written out."""
    return digest_of("name", key)[:12]


class SourceFile(Protocol):
    """What identifies a source apart from its page."""

    @property
    def digest(self) -> str: ...
    @property
    def path(self) -> str: ...
    @property
    def url(self) -> str: ...


class Decisions:
    """The decisions in the text of `wiki/decisions.md`, by verb and key."""

    def __init__(self, text: str | None) -> None:
        self._made: dict[str, dict[str, str]] = defaultdict(dict)
        for found in _RECORD.findall(text or ""):
            verb, key, value = (unquote(part, errors="surrogateescape") for part in found)
            self._made[verb][key] = value
        self._paths = {verb: set(self.all(verb).values()) for verb in (IGNORED, PRIVATE)}

    def leaves_out(self, file: SourceFile) -> bool:
        """Tells whether this text, or an earlier one at its path, was forgotten."""
        return self.has(IGNORED, file.digest) or file.path in self._paths[IGNORED]

    def keeps_private(self, file: SourceFile) -> bool:
        """Tells whether this source, in any version, was private when its page went."""
        known = self.has(PRIVATE, file.digest) or self.has(PRIVATE, address_key(file.url))
        return known or file.path in self._paths[PRIVATE]

    def has(self, verb: str, key: str) -> bool:
        return key in self.all(verb)

    def all(self, verb: str) -> Mapping[str, str]:
        """Returns the key and value of each decision with this verb."""
        return self._made.get(verb, {})
