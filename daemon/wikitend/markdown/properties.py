"""Reads a note's properties as people and the Web Clipper write them, and changes them in place.

Each property is read alone, so one that is invalid YAML costs none of the others. Values keep their
spelling (`no`, `12:30`, `010` and dates stay text); only `true`, `false`, whole numbers and empty
values become Python's own.
"""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from textwrap import dedent
from typing import NamedTuple

from wikitend.core.caches import cached
from wikitend.core.plain_text import newline_of
from wikitend.markdown.inert import yaml_text

MAX_YAML_CHARACTERS = 65_536
MAX_YAML_DEPTH = 20

_OPENING = re.compile(r"\ufeff?\s*+(?<![ \t])---[ \t]*\r?\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*(?:\r?\n|\r?\Z)", re.M)
_UNCLOSED = re.compile(r"(?:[\w-]+:.*\n?(?:[ \t]*- .*\n?)*)+")
_KEY = re.compile(r"""^("[^"\n]+"|'[^'\n]+'|[^\s#"'\[{>-][^:\n]{0,80}?) *:(?:[ \t]+|$)""", re.M)
_SAYS_PRIVATE = re.compile(r"^[ \t]*+private *[:：] *true\b", re.M | re.I)
_ITEM = re.compile(r"[ \t]*-(?:[ \t]+|$)")
_PLAIN = re.compile(r"""".*"|'.*'|\[\[[^\[\]]+\]\]|(?![\[{|>&!"'#])(?:(?! #).)*""")
_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_CONSTANTS = {"true": True, "false": False, "null": None, "~": None, "": None}
Value = str | int | bool | date | Sequence[str] | None

_ENTRY = re.compile(r"^(?![\s#-])[\"']?(.+?)[\"']?[ \t]*:.*\n(?:(?:[ \t]+\S|- ).*\n)*", re.M)


class Head(NamedTuple):
    """Where a note's properties stand, as offsets in its text."""

    start: int  # After the opening line.
    end: int  # Before the closing line.
    body_start: int  # The same as `end` if the closing line is missing.


def find_head(text: str) -> Head | None:
    """Finds a note's properties. Prose between two horizontal rules is not taken for them."""
    if not (opening := _OPENING.match(text)):
        return None
    if closing := _CLOSING.search(text, opening.end()):
        head = Head(opening.end(), closing.start(), closing.end())
    elif unclosed := _UNCLOSED.match(text, opening.end()):
        head = Head(opening.end(), unclosed.end(), unclosed.end())
    else:
        return None
    written = _written(text, head)
    return head if _holds_entries(written) or _SAYS_PRIVATE.search(written) else None


def properties_end(text: str) -> int:
    """Returns the offset at which a note's body starts."""
    return head.body_start if (head := find_head(text)) else int(text.startswith("\ufeff"))


def read_properties(text: str) -> tuple[dict[str, object], int]:
    """Returns a note's properties, and the offset at which its body starts."""
    if not (head := find_head(text)):
        # Line ends as on old Macs hide the properties, but must not hide that mark.
        is_marked = "---\r" in text[:5] and is_private(read_properties(text.replace("\r", "\n"))[0])
        return {"private": True} if is_marked else {}, properties_end(text)
    written = _written(text, head)
    properties = dict(_entries(written))
    if _SAYS_PRIVATE.search(written) and not is_private(properties):
        properties["private"] = True  # A slip in indentation must not leak.
    return properties, head.body_start


def _written(text: str, head: Head) -> str:
    written = text[head.start : head.end].replace("\r\n", "\n")
    return dedent(written) if written.startswith((" ", "\t")) else written


@cached(256)
def _holds_entries(written: str) -> bool:
    if written.startswith("{"):
        return bool(_entries(written))
    if _KEY.match(written):
        return True
    before, *entries = _KEY.split(written)
    prose = [line for line in before.splitlines() if line.strip() and line.strip()[0] != "#"]
    return len(prose) <= len(entries) // 2


@cached(256)
def _entries(written: str) -> dict[str, object]:
    if written.startswith("{"):
        whole = _value(written.replace("\n", "\n "))
        return whole if isinstance(whole, dict) else {}
    _, *entries = _KEY.split(written)
    pairs = zip(entries[::2], entries[1::2], strict=True)
    return {key.strip("\"'"): _value(value.rstrip()) for key, value in pairs}


def _value(written: str) -> object:
    first, *rest = written.split("\n")
    first = first.strip()
    if not rest and _PLAIN.fullmatch(first):
        return _scalar(first)
    items = [line[item.end() :].strip() for line in rest if (item := _ITEM.match(line))]
    if not first and len(items) == len(rest) and all(map(_PLAIN.fullmatch, items)):
        return [_scalar(item) for item in items]
    with suppress(ValueError):
        return _typed(_yaml(written))
    return [_scalar(item) for item in items] if items else _scalar(" ".join(written.split()))


def _scalar(written: str) -> object:
    if len(written) < 2 or written[0] != written[-1] or written[0] not in "\"'":
        return _typed(written)
    if written[0] == "'":
        return written[1:-1].replace("''", "'")
    if "\\" in written:
        # The Web Clipper escapes only quotes, so `\beta` holds no backspace.
        with suppress(ValueError):
            if (unescaped := json.loads(written)).isprintable():
                return unescaped
    return written[1:-1].replace('\\"', '"')


def _typed(value: object) -> object:
    match value:
        case str() if _WHOLE_NUMBER.fullmatch(value):
            return int(value)
        case str():
            return _CONSTANTS.get(value.lower(), value)
        case [[str(target)]]:
            return f"[[{target}]]"
        case list():
            return [_typed(item) for item in value]
        case dict():
            return {key: _typed(item) for key, item in value.items()}
    return value


def _yaml(written: str) -> object:
    """Parses one YAML value. It refuses aliases, since a few of them can fill any memory."""
    import yaml
    from frontmatter.default_handlers import YAMLHandler

    if len(written) > MAX_YAML_CHARACTERS:
        raise ValueError("too long")
    entry, depth = f"value: {written}", 0
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        for event in yaml.parse(entry, loader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_YAML_DEPTH or isinstance(event, yaml.AliasEvent):
                raise ValueError("too deep")
        return YAMLHandler().load(entry, Loader=loader)["value"]
    except yaml.YAMLError as error:
        raise ValueError("not YAML") from error


def strings(value: object) -> tuple[str, ...]:
    """Returns a property's texts, whether it was written as a list or as one value."""
    if isinstance(value, list | tuple):
        return tuple(text for item in value for text in strings(item))
    if value is None or isinstance(value, dict):
        return ()
    text = str(value).lower() if isinstance(value, bool) else str(value).strip()
    return (text,) if text else ()


def first_string(value: object) -> str:
    return next(iter(strings(value)), "")


def is_private(properties: Mapping[str, object]) -> bool:
    """Tells whether properties mark a note as private.

    Any value but a clear no counts, since a note wrongly shared cannot be called back.
    """
    return any(
        text.lower() not in ("false", "no", "off", "0")
        for key, value in properties.items()
        if key.strip().lower() == "private"
        for text in strings(value)
    )


def written_properties(text: str) -> dict[str, str]:
    """Returns the lines of each property, as they are written."""
    head = find_head(text)
    return {found[1]: found[0] for found in _ENTRY.finditer(text, *head[:2])} if head else {}


def with_properties(text: str, values: Mapping[str, Value], only_present: bool = False) -> str:
    """Sets each property; an empty value removes it. `only_present` respects deleted ones."""
    if only_present:
        present = written_properties(text)
        values = {name: value for name, value in values.items() if name in present}
        if not values:
            return text
    return with_written(text, {name: _lines(name, value) for name, value in values.items()})


def with_written(text: str, entries: Mapping[str, str]) -> str:
    """Puts the given lines in place of each property's own, or else after the last property."""
    newline = newline_of(text)
    if not (head := find_head(text)):
        mark = "\ufeff" if text.startswith("\ufeff") else ""
        return with_written(f"{mark}---{newline}---{newline}{text[len(mark) :]}", entries)
    written, rest = text[head.start : head.end], text[head.end :]
    if head.end == head.body_start:  # Obsidian reads no properties without their closing line.
        written += "" if written.endswith("\n") else newline
        rest = f"---{newline}{rest}"
    if written.lstrip().startswith("{"):  # One mapping in braces can take no further lines.
        listed = read_properties(text)[0].items()
        written = "".join(f"{yaml_text(k)}: {json.dumps(v)}{newline}" for k, v in listed)
    if (first := written.lstrip("\r\n")).startswith((" ", "\t")):
        indent = first[: len(first) - len(first.lstrip(" \t"))]
        written = re.sub(f"(?m)^{indent}", "", written)
    for name, lines in entries.items():
        lines = lines.replace("\r\n", "\n").replace("\n", newline)
        found = next((each for each in _ENTRY.finditer(written) if each[1] == name), None)
        start, end = found.span() if found else (len(written), len(written))
        written = written[:start] + lines + written[end:]
    return text[: head.start] + written + rest


def _lines(name: str, value: Value) -> str:
    if isinstance(value, bool | int | date):
        return f"{name}: {str(value).lower()}\n"
    if not value:
        return ""
    if isinstance(value, str):
        return f"{name}: {yaml_text(value)}\n"
    return f"{name}:\n" + "".join(f"  - {yaml_text(item)}\n" for item in value)
