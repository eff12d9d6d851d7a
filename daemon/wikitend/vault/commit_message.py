"""Writes and reads commit messages. Their trailers say what we did, and for which agent."""

import re
from collections.abc import Iterable
from datetime import datetime
from posixpath import basename

from wikitend.core.change import Commit
from wikitend.core.plain_text import one_line

_TRAILERS = re.compile(r"\n\nWikitend-Action: (\S+)(?:\nWikitend-Agent: (.+))?\n*\Z")
_CONTROLS = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def compose(action: str, subject: str, details: str = "", agent: str = "") -> str:
    trailers = f"Wikitend-Action: {action}\n"
    if agent := one_line(agent):
        trailers += f"Wikitend-Agent: {agent}\n"
    parts = (f"{action}: {one_line(subject)}", _CONTROLS.sub(" ", details).strip(), trailers)
    return "\n\n".join(part for part in parts if part)


def naming(paths: list[str]) -> str:
    """Returns a subject that tells no more than the file names do."""
    more = f" and {len(paths) - 1} more" if len(paths) > 1 else ""
    return basename(paths[0]).removesuffix(".md") + more


def parse(id: str, seconds: int, message: str, paths: Iterable[str], lines: int) -> Commit:
    subject = message.partition("\n")[0]
    action = agent = ""
    # A commit that the user reworded or squashed is theirs, whatever trailers it kept.
    if (trailers := _TRAILERS.search(message)) and subject.startswith(f"{trailers[1]}:"):
        action, agent = trailers[1], trailers[2] or ""
        subject = subject.removeprefix(f"{action}:").strip()
    time = datetime.fromtimestamp(seconds).isoformat()
    return Commit(id, time, action, subject, tuple(sorted(paths)), agent, lines)
