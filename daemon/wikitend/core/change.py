"""A planned change to the vault: what the writer applies as one commit."""

import hashlib

from msgspec import Struct


def version_of(content: bytes | None) -> str | None:
    """Names a file's content. None stands for a file that does not exist."""
    return None if content is None else hashlib.sha256(content).hexdigest()[:16]


class Edit(Struct, frozen=True):
    path: str
    expected: str | None  # The version that it replaces.
    content: bytes | None  # None deletes the file.


class Change(Struct, frozen=True):
    action: str  # One of `actions`.
    subject: str  # One line. The commit's subject is "action: subject".
    edits: tuple[Edit, ...]
    carried: tuple[str, ...] = ()  # The user's files that join the commit as they are, or as gone.
    details: str = ""
    agent: str = ""  # Who asked, if it was an agent.
    # Carried files that the edits were made from, each with its time of modification then.
    read: tuple[tuple[str, float], ...] = ()


class Commit(Struct, frozen=True):
    id: str
    time: str  # ISO, local.
    action: str  # "edit" for the user's own edits; empty for a commit that we did not make.
    subject: str
    paths: tuple[str, ...]
    agent: str = ""
    lines: int = 0  # Added plus removed.
