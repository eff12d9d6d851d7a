"""Reads text that is cut up by time: a messenger's export, a chat log or a pasted transcript."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from msgspec.structs import replace

from wikitend.core.document import Block
from wikitend.sources.content import Content
from wikitend.sources.credits import date_of
from wikitend.sources.running_text import join_lines, squeeze
from wikitend.text.dates import iso_date
from wikitend.text.sentences import is_finished

_DAY = r"(?P<day>\d{1,4}[-/.]\d\d?[-/.]\d{1,4})"
_CLOCK = r"(?P<clock>\d\d?[:.]\d\d(?:[:.]\d\d)?(?:\.\d{3})?(?:\s?[AaPp]\.?\s?[Mm]\b\.?)?)"
_WHO = r"(?P<who>[^\s:<>\[\]*#|-][^:\n<>\[\]|]{0,59}?)"
_NAME = r"(?P<who>[^\W\da-z][\w.'’-]*(?: [^\Wa-z][\w.'’()-]*){0,3})"
# Each matches what opens a message. One without a speaker is the program's own notice.
_LAYOUTS = [
    re.compile(rf"^\u200e?{layout}", re.M)
    for layout in (
        rf"\[{_DAY},? {_CLOCK}\] (?:{_WHO}(?::\s|$))?",  # WhatsApp on iOS, Telegram, Discord.
        rf"{_DAY},? {_CLOCK} [-–] (?:{_WHO}:\s)?",  # WhatsApp on Android.
        rf"\[?(?:{_DAY}[ T])?{_CLOCK}\]? +(?:<[ @+]?{_WHO}> |(?:-!-|\*\*\*) )",  # IRC.
        rf"{_CLOCK}\s+From +{_WHO}(?: +to [^:\n]{{1,60}})? ?:\s",  # Zoom's chat.
        rf"(?:\[?{_DAY}[ T]|\[?){_CLOCK}\]?[ \t]+{_NAME}:\s",  # Meetings.
        rf"{_NAME}(?: {{2,}}| [\[(]|, \[| — )(?:{_DAY},? )?{_CLOCK}[\])]?(?::\s|[ \t]*$)",  # Slack.
    )
]
_HAS_CLOCK = re.compile(r"\d:\d\d|\d\.\d\d(?:\]| - )")
# WhatsApp's stand-ins. On iOS, a direction mark opens all that nobody typed.
_NOT_TYPED = re.compile(
    r"<[^<>\n]{5,60}>\s*\Z|\A\u200e.*|\A\S+\.\w{3,4} \([^()\n]{5,30}\)|\Anull\s*\Z"
    r"|\A(?:This message was deleted|You deleted this message)\.?\s*\Z"
)
_FEWEST_MESSAGES, _LONGEST_PREAMBLE = 3, 600

_TIMESTAMP = re.compile(
    r"^(?:- )?(?:\*\*|\\?\[|\(){0,2}(\d\d?(?::\d\d){1,2})(?:\.\d+)?"
    r"(?:\\?\](?:\([^\s()]*\))?|\*\*|\)){0,2}"
    r"(?: *[·–—-]? +| *\n)",
    re.M,
)
_FEWEST_STAMPS = 4
_FEWEST_CUES = 12
_SHORTEST_CUE, _LONGEST_CUE = 20, 120  # Characters in a usual one. A word list has fewer.
_SPEAKER = re.compile(rf">>|\W{{0,2}}{_NAME}\W{{0,2}}:")


class Message(NamedTuple):
    day: str  # As written.
    clock: str
    speaker: str
    text: str


def without_times(text: str) -> str:
    """Returns a transcript without its times, or "" if the text is none.

    A transcript's lines open with times that count up from zero, which an agenda's do not.
    """
    times = [(0, *map(int, stamp.split(":")))[-3:] for stamp in _TIMESTAMP.findall(text)]
    counts_up = len(times) >= _FEWEST_STAMPS and times[0] < (0, 1, 0) and times == sorted(times)
    if not counts_up:
        return ""
    before, *cues = _TIMESTAMP.split(text)[::2]
    said = [[before]]
    for previous, cue in pairwise(["", *cues]):  # A time may fall in the middle of a sentence.
        line = previous.rstrip()
        if line and "\n" not in line and _goes_on(line, cue):
            said[-1][-1:] = [line, cue]
        else:
            said.append([cue])
    return "".join(map(join_lines, said))


def with_cues_joined(blocks: Sequence[Block]) -> list[Block]:
    """Joins paragraphs into running text where each is only one cue of a transcript.

    Such paragraphs are short, and mostly break off in the middle of a sentence.
    """
    joined: list[Block] = []
    for bare, group in groupby(blocks, lambda x: replace(x, text="", anchors=(), bold=())):
        run = list(group)
        is_cued = bare.kind == "paragraph" and not bare.speaker and _are_cues([x.text for x in run])
        joined += _spoken(run) if is_cued else run
    return joined


def _are_cues(lines: list[str]) -> bool:
    if len(lines) < _FEWEST_CUES or not _SHORTEST_CUE <= median(map(len, lines)) <= _LONGEST_CUE:
        return False
    cut = sum(line[:1].islower() and not is_finished(last) for last, line in pairwise(lines))
    return 2 * cut > len(lines)


def _spoken(cues: list[Block]) -> Iterator[Block]:
    breaks = (at for at in range(1, len(cues)) if not _goes_on(cues[at - 1].text, cues[at].text))
    for start, end in pairwise([0, *breaks, len(cues)]):
        said = cues[start:end]
        yield replace(
            said[0],
            text=join_lines([cue.text for cue in said]),
            anchors=tuple(anchor for cue in said for anchor in cue.anchors),
            bold=tuple(words for cue in said for words in cue.bold),
        )


def _goes_on(line: str, cue: str) -> bool:
    return not (is_finished(line) or _SPEAKER.match(cue))


def read_messages(text: str) -> Content | None:
    """Returns a conversation's messages under their days, or None if the text is none."""
    if not _HAS_CLOCK.search(text, 0, _LONGEST_PREAMBLE + 100):
        return None
    text = text.replace("\xa0", " ")
    for layout in _LAYOUTS:
        if not (first := layout.search(text, 0, _LONGEST_PREAMBLE + 100)):
            continue
        preamble, messages = text[: first.start()], _messages(layout, text)
        if "```" not in preamble and _is_conversation(messages):
            lines = filter(None, map(squeeze, preamble.splitlines()))
            content = _conversation(messages)
            content.blocks[:0] = (Block("paragraph", line.lstrip("# ") or line) for line in lines)
            return content
    return None


def _messages(layout: re.Pattern[str], text: str) -> list[Message]:
    openings = list(layout.finditer(text))
    ends = [opening.start() for opening in openings[1:]] + [len(text)]
    return [
        Message(
            opening.groupdict().get("day") or "",
            opening["clock"],
            squeeze(opening["who"] or "").removeprefix("~ "),
            _NOT_TYPED.sub("", text[opening.end() : end]),
        )
        for opening, end in zip(openings, ends, strict=True)
    ]


def _is_conversation(messages: list[Message]) -> bool:
    """Tells a conversation from an agenda, a diary or an article that quotes a few messages."""
    speakers = [message.speaker for message in messages if message.speaker]
    if len(messages) < _FEWEST_MESSAGES or len(speakers) * 2 < len(messages):
        return False
    has_sections = any(re.search(r"\n#{2,6} ", message.text) for message in messages)
    return not has_sections and (bool(messages[0].day) or len(set(speakers)) < len(speakers))


def _conversation(messages: list[Message]) -> Content:
    days = _iso_days(list(dict.fromkeys(message.day for message in messages if message.day)))
    blocks: list[Block] = []
    heading = ""
    # An export opens with a notice about encryption.
    for written, clock, speaker, text in messages[not messages[0].speaker :]:
        day = days.get(written, "")
        for line in filter(None, map(squeeze, text.splitlines())):
            if heading != (heading := day or written) and heading:
                blocks.append(Block("heading", heading))
            time = f"{day}T{_iso_clock(clock)}" if day else ""
            headings = (heading,) if heading else ()
            said = Block("paragraph", f"{speaker}: {line}", headings, speaker=speaker, time=time)
            blocks.append(said if speaker else Block("caption", line, headings))
    first = messages[0].day
    return Content(
        blocks, "chat" if first else "transcript", published=date_of(days.get(first, first))
    )


def _iso_days(written: list[str]) -> dict[str, str]:
    """Reads the days, if only one order of day, month and year fits them all."""
    readings = []
    for order in ("ymd", "dmy", "mdy"):
        days = [_iso_day(day, order) for day in written]
        if all(days) and all(earlier <= later for earlier, later in pairwise(days)):
            readings.append(tuple(days))
    return dict(zip(written, readings[0], strict=True)) if len(set(readings)) == 1 else {}


def _iso_day(written: str, order: str) -> str:
    part = dict(zip(order, re.split("[-/.]", written), strict=True))
    if (order == "ymd" and len(part["y"]) < 4) or (order == "mdy" and "." in written):
        return ""
    year = part["y"] if len(part["y"]) == 4 else f"20{part['y']}"
    return iso_date(f"{year}-{part['m']}-{part['d']}")


def _iso_clock(clock: str) -> str:
    hour, minute = map(int, re.findall(r"\d+", clock)[:2])
    if half := re.search("[ap]", clock.lower()):
        hour = hour % 12 + (12 if half[0] == "p" else 0)
    return f"{hour:02}:{minute:02}"
