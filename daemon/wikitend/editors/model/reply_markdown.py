"""Takes apart the Markdown that a writer returns. Its labels, such as [4], cite statements."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from wikitend.core.article import ProseForm
from wikitend.core.claim import Statement
from wikitend.markdown.syntax import CODE, FENCE_MARK, LIST_ITEM, POINTER
from wikitend.text.sentences import split_sentences

# A tilde opens a sentence that the writer has concluded, unless it means "about" or begins a path.
INFERENCE = re.compile(r"~(?![$€£¥]?\d|/)")
LABELS = r"(?:\s{0,8}\[\^?\d{1,4}(?:\s*,\s*\d{1,4})*\])+"
# What opens a heading or a quotation, but not the sign in "#1" or "> 5".
BLOCK_MARKS = re.compile(r"^(?:#+(?: +|$)|>(?!=| ?[$€£¥]?\d) *)+")
ENDS_IN_INSERT = re.compile(rf"(.*?)\{{(\d{{1,4}})\}}(?:{LABELS})?")
_INFERENCE_AFTER_BOLD = re.compile(rf"~?(\*\*[^*\n]+\*\*[:：]?[ \t]*){INFERENCE.pattern}")
_CODE_OR_LABELS = re.compile(rf"{CODE}|({LABELS})", re.DOTALL)
_TYPED_CODE = re.compile(rf"(?m)^[ \t]*({FENCE_MARK}).*\n([\s\S]*?)(?:^[ \t]*\1(?:{LABELS})?|\Z)")
_BREAK_BEFORE_INSERT = re.compile(rf"([:：](?:{LABELS})?)\s+(?=\{{\d)")
# It is given the labels of what it introduces.
_BARE_LEAD_IN = re.compile(
    rf"([:：]\**(?=[ \t]*\n)|[.。](?=\s*\n(?:[-|]|1\.) ))(?=[\s\S]{{0,2000}}?({LABELS}))"
)
_ITEM = r"[ \t]*(?:[-*]|\d+\.) "
_GAP_IN_LIST = re.compile(rf"(?m)^({_ITEM}.*\n)(?:[ \t]*\n)+(?={_ITEM})")
# It is given the labels that end the next item of its list that has any.
_BARE_ITEM = re.compile(
    rf"(?m)^({_ITEM}(?!.*{LABELS}).*)$(?=(?:\n.+){{0,20}}?\n.*?({LABELS})[.。]?[ \t]*$)"
)
_POINTER_AFTER_LABELS = re.compile(rf"({LABELS})\s*({POINTER})[.。]?(?=[ \t]*(?:$|\|))", re.M)
_ENDS = re.compile(r"[.!?。！？…][\"”’»)*_]*$")


def around_code(markdown: str) -> Iterator[tuple[str, str | None]]:
    """Yields each stretch of text with the fenced code that follows it, if any does."""
    pieces = _TYPED_CODE.split(markdown)
    yield from zip_longest(pieces[::3], pieces[2::3])


def lines_of(text: str) -> list[str]:
    """Returns the lines of a text without fences, each with the labels that it rests on."""
    text = _INFERENCE_AFTER_BOLD.sub(r"~\1", text.strip())
    text = _BREAK_BEFORE_INSERT.sub(r"\1 ", text)
    text = _POINTER_AFTER_LABELS.sub(r"\1 \2\1", text)
    text = _BARE_ITEM.sub(r"\1\2", _GAP_IN_LIST.sub(r"\1", text))
    text = _BARE_LEAD_IN.sub(r"\1\2", text)
    return [line.strip() for line in text.splitlines()]


def labels_in(markdown: str) -> str:
    return "".join(re.findall(LABELS, markdown))


def unlabelled(markdown: str) -> str:
    return _CODE_OR_LABELS.sub(lambda found: "" if found[1] else found[0], markdown)


def places_of(typed: str, said: Statement) -> Iterator[slice]:
    """Yields where code has these lines in this order, or where a quoted sentence has the one."""
    lines = [r"[ \t]+".join(map(re.escape, x.split())) for x in typed.splitlines() if x.strip()]
    if said.claim.form == "code":
        comment = r"(?:[ \t]+(?:#|//)[^\r\n]*)?"  # A writer may leave it off.
        patterns = [re.compile(rf"(?m)^[ \t]*{line}{comment}(?=[ \t\r]*$)") for line in lines]
    else:
        patterns = [
            re.compile(rf"(?<![^\s`(]){x}(?=[`).,;]*(?!\S))") for x in lines * (not lines[1:])
        ]
    for first in patterns[0].finditer(said.grounds) if patterns else ():
        last: re.Match[str] | None = first
        for pattern in patterns[1:]:
            last = last and pattern.search(said.grounds, last.end())
        if last:
            yield slice(first.start(), last.end())


def form_of(line: str) -> ProseForm | None:
    if not line or (line.startswith("#") and BLOCK_MARKS.match(line)):
        return None
    if ENDS_IN_INSERT.fullmatch(line):
        return "verbatim"
    if line.startswith(">") and not re.match(r">=?[$€£¥]?\d", line):
        return "warning"
    if LIST_ITEM.match(line):
        return "steps" if line[0].isdigit() else "item"
    return "table" if line.startswith("|") else "paragraph"


def labelled_sentences(markdown: str, is_label: bool) -> Iterator[tuple[str, str]]:
    """Yields each sentence with all the labels that stand in it or straight after it."""
    text, labels, end = "", [], 0
    for found in _CODE_OR_LABELS.finditer(markdown):
        if found[1]:
            text += markdown[end : found.start()]
            labels.append((len(text), found[1]))
            end = found.end()
    text += markdown[end:]
    # Labels after a full stop end a sentence, whatever the splitter makes of what follows.
    cuts = {at for at, _ in labels if _ENDS.search(text[:at])} | {len(text)}
    start = 0
    for cut in sorted(cuts):
        stretch = text[start:cut]
        ends = [len(stretch)] if is_label else _sentence_ends(stretch)
        last = "".join(found for place, found in labels if place == cut)
        for end in [start + end for end in ends]:
            own = "".join(found for place, found in labels if start < place <= end)
            # Sentences that share the labels at their end are each held to all of them.
            yield " ".join(text[start:end].split()), own or last
            start = end


def _sentence_ends(text: str) -> list[int]:
    """Returns where sentences end, but not within bold text, code or a quotation."""
    ends, at = [0], 0
    for sentence in split_sentences(text)[:-1]:
        at = text.find(sentence, at) + len(sentence)
        part = text[ends[-1] : at].strip()
        is_open = part.count("`") % 2 or part.count("**") % 2 or part.count("“") > part.count("”")
        is_open = is_open or part.count("[[") > part.count("]]")
        if not (is_open or part.count('"') % 2 or re.fullmatch(r"\*\*.*\*\*", part)):
            ends.append(at)
    return [*ends[1:], len(text)]
