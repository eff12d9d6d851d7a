"""The end of the review note, where the user types questions and we answer them."""

import re

from wikitend.core.plain_text import newline_of
from wikitend.markdown.checklist import lines_under
from wikitend.markdown.inert import inert

ASK = "## Ask"
_ASK_LINE = rf"(?m)^({ASK} *\r?)$"


def questions_in(text: str) -> dict[str, str]:
    """Maps each unanswered question of the user's to its line."""
    lines = lines_under(text, ASK, ours=False)
    found = (re.fullmatch(r"(?:[-*+] (?:\[.\] )?|\d+\. )?([^>\s].*[?？؟])\s*", x) for x in lines)
    return {match[1]: match[0] for match in found if match and re.search(r"\w", match[1])}


def with_question(text: str, question: str) -> str:
    """Adds a question to the note, as if the user had typed it."""
    newline = newline_of(text)
    heading = "" if re.search(_ASK_LINE, text) else f"{ASK}{newline}"
    return f"{text.rstrip()}{newline * 2}{heading}{inert(question)}{newline}"


def with_answer(text: str, line: str, answer: str) -> str:
    """Adds Markdown below a question's line, and marks the line so that it is not asked again."""
    newline = newline_of(text)
    above, heading, below = re.split(_ASK_LINE, text, maxsplit=1)
    quoted = "".join(f"{newline}> {part}".rstrip(" ") for part in answer.strip().splitlines())
    answered = f"{line.rstrip()} ↴{quoted}{newline}"
    below = re.sub(rf"(?m)^{re.escape(line)}(?=\r?$)", lambda _: answered, below)
    return above + heading + below


def is_answered(text: str, line: str) -> bool:
    """Tells whether a question's line still stands, marked as answered."""
    return bool(_answered(line).search(text))


def with_better_answer(text: str, line: str, words: str) -> str:
    """Adds a line of Markdown between an answered question and its answer."""
    newline = newline_of(text)
    return _answered(line).sub(lambda found: f"{found[0]}{newline}> {words}{newline}>", text)


def _answered(line: str) -> re.Pattern[str]:
    return re.compile(rf"(?m)^{re.escape(line.rstrip())} ↴(?=\r?$)")
