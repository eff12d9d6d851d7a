"""Defines the draft, in which a plan collects its changes to the vault."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime

from wikitend.core.change import Change, Edit, version_of
from wikitend.core.layout import is_review
from wikitend.core.plain_text import exact_bytes, exact_text
from wikitend.pages.language import Language
from wikitend.text.secrets import mask_secrets


class Draft:
    """Reads the vault's files as a plan would leave them. Its writes become one `Change`."""

    def __init__(
        self, read: Callable[[str], bytes | None], now: datetime, language: Language | None = None
    ) -> None:
        self.now = now
        self.language = language or Language()  # Of the fixed words that are written.
        self.action = self.subject = self.details = ""
        self.log_entries: list[tuple[str, str]] = []  # Each has a subject and details.
        self._read = read
        self._found: dict[str, str | None] = {}
        self._written: dict[str, str | None] = {}
        self._carried: dict[str, float | None] = {}

    @property
    def today(self) -> str:
        return self.now.date().isoformat()

    def blank(self) -> "Draft":
        """Returns a new draft of the same vault, on which to try something out."""
        return Draft(self._read, self.now, self.language)

    def describe(self, action: str, subject: str, details: str = "", logged: bool = True) -> None:
        """Names the change in its commit and, if `logged`, in the log. The last call wins."""
        self.describe_parts(action, [(subject, details)], logged)

    def describe_parts(self, action: str, parts: Sequence[tuple[str, str]], logged: bool) -> None:
        """Names a change that does the same for several subjects. The log lists each alone."""
        parts = [(mask_secrets(" ".join(name.split())), mask_secrets(said)) for name, said in parts]
        self.action, (self.subject, self.details) = action, parts[0]
        self.log_entries = parts if logged else []
        if more := len(parts) - 1:
            self.subject += f" and {more} more"
            self.details = "\n".join(f"{subject}: {details}" for subject, details in parts)

    def original(self, path: str) -> str | None:
        if path not in self._found:
            self._found[path] = exact_text(self._read(path))
        return self._found[path]

    def read(self, path: str) -> str | None:
        text = self._written[path] if path in self._written else self.original(path)
        # Ticks and questions are found line by line, and an editor may end lines with a bare CR.
        return re.sub(r"\r(?!\n)", "\n", text) if text and is_review(path) else text

    def write(self, path: str, text: str | None) -> None:
        """Sets a file's new text. None deletes the file."""
        if text == self.original(path):
            self._written.pop(path, None)
        else:
            self._written[path] = text

    def delete(self, path: str) -> None:
        self.write(path, None)

    def move(self, old: str, new: str) -> None:
        text = self.read(old)
        self.delete(old)
        self.write(new, text)

    def carry(self, path: str, modified: float | None = None) -> None:
        """Has a file of the user's join the commit as it is, or as gone.

        If its time is given as `modified`, the change is stale once the file has another.
        """
        self._carried[path] = modified

    @property
    def changed(self) -> dict[str, str | None]:
        """Maps each path that differs to its new text. Callers must not alter the map."""
        return self._written

    @property
    def paths_read(self) -> list[str]:
        """Lists every path that the plan has read or written."""
        return list(self._found)

    @property
    def is_empty(self) -> bool:
        return not self._written and not self._carried

    def change(self, agent: str = "") -> Change | None:
        """Returns all that was drafted as one change, or None if there is nothing to commit."""
        if self.is_empty:
            return None
        edits = tuple(
            Edit(path, version_of(_bytes(self._found[path])), _bytes(text))
            for path, text in sorted(self._written.items())
        )
        read = tuple((path, at) for path, at in self._carried.items() if at is not None)
        action = self.action or "tend"
        return Change(action, self.subject, edits, tuple(self._carried), self.details, agent, read)


def _bytes(text: str | None) -> bytes | None:
    return None if text is None else exact_bytes(text)


def subjects_in(subject: str, message: str) -> list[str]:
    """Reads back from a commit the subjects that `Draft.describe_parts` was given."""
    listed = [line.partition(": ")[0] for line in message.split("\n\n")[1].splitlines()]
    return listed if subject == f"{listed[0]} and {len(listed) - 1} more" else [subject]
