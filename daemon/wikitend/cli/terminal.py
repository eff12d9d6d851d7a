"""Prints to the terminal. Text from notes cannot move the cursor or retitle the window."""

from __future__ import annotations

import json
import os
import re
import sys
import time

from wikitend.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import NoReturn, TextIO

    from tqdm import tqdm

STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}
CONTROLS = {code: " " for code in (*range(32), *range(127, 160)) if chr(code) not in "\n\t"}
_LINK_OR_ESCAPE = r"\[\[[^\[\]|]*\|([^\[\]]*)\]\]|\\([!-/:-@\[-`{-~])"
_discarded: set[TextIO] = set()


def say(text: str = "", style: str = "", *, end: str = "\n", to: TextIO | None = None) -> None:
    stream = to or sys.stdout
    _write(stream, _styled(text, style if _shows_colour(stream) else ""), end)


def say_rows(rows: Iterable[Sequence[str]], *styles: str) -> None:
    """Prints many lines at once. Each has a text for each of the styles."""
    used = styles if _shows_colour(sys.stdout) else [""] * len(styles)
    _write(sys.stdout, "".join(" ".join(map(_styled, row, used)) + "\n" for row in rows), "")


def _shows_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and not _is_dumb()


def _styled(text: str, style: str) -> str:
    text = text if text.isprintable() else text.translate(CONTROLS)
    return f"\x1b[{STYLES[style]}m{text}\x1b[0m" if style else text


def _write(stream: TextIO, text: str, end: str) -> None:
    try:
        if ProgressBar.shown is not None:
            ProgressBar.shown.write(text, stream, end)
        else:
            stream.write(text + end)
        stream.flush()
    except BrokenPipeError:  # A line may be said from within a job, which must not fail for it.
        discard_output(stream)


def discard_output(stream: TextIO) -> None:
    """Sends the rest of a stream nowhere, once the program that read it has gone."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    _discarded.add(stream)


def reader_has_gone() -> bool:
    """Says whether standard output is a pipe that was closed, as `| head` closes it."""
    return sys.stdout in _discarded


def warn(text: str) -> None:
    """Prints to standard error whatever is not the command's result."""
    say(text, to=sys.stderr)


def say_json(value: object) -> None:
    print(json.dumps(value, indent=2 if sys.stdout.isatty() else None, default=_as_builtins))


def prompt(question: str) -> str:
    """Asks the user for one line. It is empty when the input has ended."""
    say(question, "bold", end=" ", to=sys.stderr)
    return sys.stdin.readline().strip()


def text_or_input(text: str) -> str:
    """Returns the text, or all of standard input if the text is `-`."""
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig") if text == "-" else text
    except UnicodeDecodeError as error:
        raise UsageError("Standard input is not UTF-8 text; convert it first.") from error


def readable(markdown: str) -> str:
    """Shows links by their labels, and drops backslash escapes."""
    return re.sub(_LINK_OR_ESCAPE, lambda found: found[1] or found[2] or "", markdown)


def to_the_minute(iso_time: str) -> str:
    return iso_time[:16].replace("T", " ")


def _as_builtins(value: object) -> object:
    import msgspec

    return msgspec.to_builtins(value)


def _is_dumb() -> bool:
    return os.environ.get("TERM") == "dumb"


class ProgressBar:
    """A bar with the time remaining on a terminal, and a plain line now and then in a log."""

    QUIET_SECONDS = 0.5  # Short work shows nothing.
    LINE_SECONDS = 10.0
    shown: tqdm[NoReturn] | None = None

    def __init__(self, label: str) -> None:
        self._label = label
        self._started: float | None = None
        self._last_line = 0.0
        self._bar: tqdm[NoReturn] | None = None

    def __call__(self, done: int, total: int) -> None:
        now = time.monotonic()
        if self._started is None:
            self._started = self._last_line = now
        if done >= total:
            self.close()
        elif sys.stderr.isatty() and not _is_dumb():
            if now - self._started >= self.QUIET_SECONDS:
                self._draw(done, total)
        elif now - self._last_line >= self.LINE_SECONDS:
            self._last_line = now
            left = (now - self._started) / max(done, 1) * (total - done)
            warn(f"{self._label}: {done:,} of {total:,}, about {left:,.0f} s left")

    def close(self) -> None:
        if self._bar is not None:
            self.clear()
        self._bar = self._started = None

    @classmethod
    def clear(cls) -> None:
        if cls.shown is not None:
            cls.shown.close()
        cls.shown = None

    def _draw(self, done: int, total: int) -> None:
        if self._bar is None:
            from tqdm import tqdm

            self.clear()
            layout = "{desc} {bar} {n_fmt}/{total_fmt}, {remaining} left"
            self._bar = ProgressBar.shown = tqdm(
                desc=self._label, initial=done, total=total, leave=False, bar_format=layout
            )
        self._bar.total = total
        self._bar.update(done - self._bar.n)
