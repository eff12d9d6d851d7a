"""Puts an answer into words: a model's, or with no model those of the best passages."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from wikitend.app.ask.evidence import EvidencePassage
from wikitend.app.ask.items import EvidenceItem
from wikitend.app.ask.lines import Checker, CitedSpan, Line, Lines, line_of
from wikitend.app.ask.subjects import COMPARING
from wikitend.app.workspace import Workspace
from wikitend.core import kinds, layout
from wikitend.core.claim import Claim, Statement
from wikitend.core.document import cells_in
from wikitend.core.durable_store import Records
from wikitend.core.hit import FoundPassage
from wikitend.core.plain_text import digest_of
from wikitend.core.results import AnswerFormat
from wikitend.llm.request import Prompt, instructions, size, tagged, with_conventions
from wikitend.markdown.blocks import words

if TYPE_CHECKING:
    from wikitend.llm.client import Client

MOST_BYTES = 16_000  # Of passages for a model.
MOST_PASSAGES = 5
PASSAGES_A_SUBJECT = 2
MOST_ITEMS_OF_A_LIST = 12
SURE_ENOUGH = 0.4  # Below this for every passage, the wiki does not know.
NEAR_THE_BEST = 0.75  # How far a passage's score may lie below the best one's.
_TELLING_PASSAGES = 20
_BYTES_AN_ITEM = 8  # For its number.
_REFERENCE_MARK = re.compile(r"(?<!\w)\[(\d+)\]")
_SHORT_PASSAGE = 120  # Characters. One so short is shown with its heading.


def word_with_model(
    ws: Workspace,
    client: "Client",
    question: str,
    evidence: Sequence[EvidencePassage],
    format: AnswerFormat,
    lines: Lines,
) -> int:
    """Adds the model's checked sentences to `lines`, and returns how many failed the check."""
    system = instructions("ask")
    if format == "marp":
        system += f"\n\n{instructions('slides')}"
    system = with_conventions(system, ws.gate.schema())
    room = client.room - size(system + question)
    given = _in_reading_order(
        _as_before(ws.root, question, for_a_model(evidence, room), evidence, room)
    )
    text = f"{tagged('evidence', _listed(given))}\n\n{tagged('question', question)}"
    checker = Checker(question, [item for each in given for item in each.items], lines)
    client.text(Prompt("ask", system, text), checker.feed)
    checker.feed("\n")
    return checker.dropped


def for_a_model(evidence: Sequence[EvidencePassage], room: int) -> list[EvidencePassage]:
    """Returns the best passages that fit into `room` bytes of a prompt."""
    is_sure = bool(evidence) and evidence[0].passage.confidence >= SURE_ENOUGH
    fitting: list[EvidencePassage] = []
    labels: set[str] = set()
    left = MOST_BYTES
    for each in _with_rivals([each for each in evidence if each.is_on_subject or not is_sure]):
        passage = each.passage
        label = " ".join((passage.title, passage.date, *passage.headings, passage.context))
        room -= (
            size(each.text) + _BYTES_AN_ITEM * len(each.items) + size(label) * (label not in labels)
        )
        left -= size(each.text)
        if room < 0 or left < 0:
            break
        labels.add(label)
        fitting.append(each)
    return fitting


def _as_before(
    root: Path,
    question: str,
    chosen: list[EvidencePassage],
    found: Sequence[EvidencePassage],
    room: int,
) -> list[EvidencePassage]:
    """Returns the passages that were given when this was last asked, if they are still the best.

    Any new page, the filed answer too, shifts the last few. The same evidence makes the same
    request, whose reply is stored, so that it is not paid for twice.
    """
    records, key = Records(root, "asked", list[str]), digest_of(question, str(room))
    earlier = set(records.get(key) or ())
    standing = {_mark(each): each for each in _with_rivals(found)}
    if earlier <= standing.keys() and earlier.issuperset(map(_mark, chosen[:_TELLING_PASSAGES])):
        return [each for mark, each in standing.items() if mark in earlier]
    records.put(key, list(map(_mark, chosen)))
    return chosen


def _mark(each: EvidencePassage) -> str:
    return digest_of(each.passage.path, str(each.passage.place), each.text)[:8]


def _in_reading_order(fitting: Sequence[EvidencePassage]) -> list[EvidencePassage]:
    """Sorts passages as they stand in their files, and the files by date."""
    first_days = {
        each.passage.path: each.passage.date for each in sorted(fitting, key=_place, reverse=True)
    }
    return sorted(fitting, key=lambda each: (first_days[each.passage.path], *_place(each)))


def best_passages(question: str, evidence: Sequence[EvidencePassage]) -> list[Line]:
    """Quotes the best passages, or none if none is likely to answer. A comparison is a table."""
    subjects: dict[str, list[EvidencePassage]] = {}
    for each in evidence:
        subjects.setdefault(each.subject, []).append(each)
    on_all = _quoted(subjects.pop("", []), PASSAGES_A_SUBJECT if subjects else MOST_PASSAGES)
    lines = [Line("item", ((span,),)) for span in on_all]
    rows = {name: _quoted(found, PASSAGES_A_SUBJECT) for name, found in subjects.items()}
    if not any(rows.values()):
        return lines
    if COMPARING.search(question):
        head = Line("head", ((CitedSpan("Topic"),), (CitedSpan("What the sources say"),)))
        cells = {name: tuple(spans) or (CitedSpan("—"),) for name, spans in rows.items()}
        return [
            *lines,
            head,
            *(Line("row", ((CitedSpan(name),), cell)) for name, cell in cells.items()),
        ]
    lines += [Line("item", ((span,),)) for spans in rows.values() for span in spans]
    lacking = [name for name, spans in rows.items() if not spans and not on_all]
    return lines + [line_of("note", f"Nothing found answers this for {name}.") for name in lacking]


def _place(each: EvidencePassage) -> tuple[str, tuple[int, int]]:
    return each.passage.path, each.passage.place


def _with_rivals(evidence: Sequence[EvidencePassage]) -> Iterator[EvidencePassage]:
    """Follows each passage with those that dispute it, so that no side is given alone."""
    holders = {item.said: each for each in reversed(evidence) for item in each.items}
    given: set[int] = set()
    for each in evidence:
        disputes = [(item.said, rival) for item in each.items for rival in item.rivals]
        sides = [holders.setdefault(rival, _claim_alone(rival, said)) for said, rival in disputes]
        for side in (each, *sides):
            if id(side) not in given:
                given.add(id(side))
                yield side


def _claim_alone(said: Statement, rival: Statement) -> EvidencePassage:
    text, place = said.claim.text, (0, said.position)
    passage = FoundPassage(
        said.path, said.title, said.published, (), "", text, "paragraph", 0, place, said.id, 0, 0
    )
    return EvidencePassage(passage, (EvidenceItem(text, said, said, (rival,)),))


def _listed(evidence: Sequence[EvidencePassage]) -> str:
    """Writes one line a passage, with a number before each sentence, under its source and place."""
    items = [item for each in evidence for item in each.items]
    numbers = {item.said: number for number, item in enumerate(items, 1)}
    listed, count = [], 0
    for path, group in groupby(evidence, lambda each: each.passage.path):
        of_file = list(group)
        origin = "The owner's memories" if layout.within(path, layout.MEMORY) else "From"
        listed.append(f"\n{origin}: {of_file[0].items[0].said.title}")
        last = FoundPassage(path, "", "", (), "", "", "", 0, (0, 0), "", 0, 0)
        for each in of_file:
            passage = each.passage
            if passage.date != last.date:
                listed.append(f"Date: {passage.date or 'unknown'}")
            if passage.headings != last.headings and passage.headings != (passage.date,):
                listed.append(f"Under: {' > '.join(passage.headings)}")
            if passage.context not in ("", last.context, last.text):
                listed.append(
                    f"{'Columns' if passage.kind == 'table' else 'After'}: {passage.context}"
                )
            numbered = enumerate(each.items, count + 1)
            listed.append(" ".join(_numbered(number, item, numbers) for number, item in numbered))
            last, count = passage, count + len(each.items)
    return "\n".join(listed).strip()


def _numbered(number: int, item: EvidenceItem, numbers: Mapping[Statement, int]) -> str:
    notes = [f"conflicts with {numbers[rival]}" for rival in item.rivals if rival in numbers]
    if item.said.corrected:
        notes.append("corrected by the owner")
    # A source's own reference marks would pass for our numbers.
    text = _REFERENCE_MARK.sub(r"(\1)", item.text)
    return f"[{number}] {text}" + "".join(f" ({note})" for note in notes)


def _quoted(evidence: Sequence[EvidencePassage], most: int) -> list[CitedSpan]:
    """Quotes each wording once, a list with its lead-in, and both sides of a dispute."""
    if not any(each.passage.confidence >= SURE_ENOUGH for each in evidence[:most]):
        return []
    lowest = evidence[0].passage.score - NEAR_THE_BEST
    likely = [each for each in evidence if each.is_on_subject and each.passage.confidence]
    likely = [each for each in likely[: 2 * most] if each.passage.score >= lowest]
    spans: dict[str, CitedSpan] = {}
    shown: set[int] = set()
    is_disputed = False
    for each in _with_rivals(likely):
        disputes = any(item.rivals for item in each.items)
        if id(each) in shown or (len(spans) >= most and not (disputes and is_disputed)):
            continue
        is_disputed = disputes
        parts = [each, *_list_after(each, evidence)]
        shown.update(map(id, parts))
        items = [item for part in parts for item in part.items]
        text = " ".join((_labelled(each), "; ".join(part.text for part in parts[1:]))).strip()
        same = spans.get(words(text), CitedSpan(text))
        spans[words(text)] = CitedSpan(same.text, same.cites + _cited(items))
    return list(spans.values())


def _list_after(
    lead_in: EvidencePassage, evidence: Sequence[EvidencePassage]
) -> list[EvidencePassage]:
    passage = lead_in.passage
    items = (
        e for e in evidence if (e.passage.path, e.passage.context) == (passage.path, passage.text)
    )
    return sorted(items, key=_place)[:MOST_ITEMS_OF_A_LIST]


def _labelled(each: EvidencePassage) -> str:
    """Makes a passage readable alone: a row gets its columns, and an item its heading."""
    passage, text = each.passage, each.text
    names, cells = cells_in(passage.context), cells_in(text)
    if passage.kind == "table" and len(names) == len(cells) > 1:
        pairs = (
            f"{name}: {cell}" if name else cell
            for name, cell in zip(names, cells, strict=True)
            if cell
        )
        text = "; ".join(pairs)
    elif passage.context:
        text = f"{passage.context} {'' if passage.context.endswith((':', '：')) else '… '}{text}"
    if passage.block_id[:1] == kinds.MEMORY:
        return f"{text} ({passage.date})" if passage.date else text
    needs_heading = passage.kind != "paragraph" or len(text) < _SHORT_PASSAGE
    is_placed = passage.headings and needs_heading and not passage.block_id
    return f"{passage.headings[-1].rstrip(':')} › {text}" if is_placed else text


def _cited(items: Sequence[EvidenceItem]) -> tuple[EvidenceItem, ...]:
    """Cites a passage by its claims, and as a whole if they do not cover it."""
    claims = {item.said: item for item in items if item.said.id}
    plain = next((item.said for item in items if not item.said.id), None)
    if not plain:
        return tuple(claims.values())
    whole = replace(plain, claim=Claim(" ".join(item.text for item in items), ""))
    disputed = [item for item in claims.values() if item.rivals or item.said.corrected]
    return (*disputed, EvidenceItem(whole.claim.text, whole, whole))
