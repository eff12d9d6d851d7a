"""Makes an agent's Markdown safe: it keeps its formatting, and can only show its text.

Only what is known to be harmless is kept: headings, lists, quotes, tables, emphasis, links and
plain code. All else goes through `inert`.
"""

import re
from collections import Counter
from collections.abc import Iterator
from urllib.parse import quote, unquote

from wikitend.markdown.inert import code_block, code_span, inert, label, link_to, linkable
from wikitend.markdown.links import Resolver
from wikitend.markdown.syntax import BLOCK_ID, FENCE, LINK, LIST_MARK

_OPENING = re.compile(
    rf"[ \t]*(?:>[ \t]*|(?:{LIST_MARK})[ \t]+)*"
    r"(?:#{1,6}[ \t]+|(?<=> )\[![a-z]{3,20}\][-+]?)?"
)
_RULE = re.compile(r"-{3,}|\|?(?: *:?-+:? *\|)+(?: *:?-+:? *)?")
_MARKUP = re.compile(
    r"""\\(?P<escaped>[!-/:-@\[-`{-~])
    | (?<!`)(?P<ticks>`+)(?!`)(?P<code>.{1,2000}?)(?<!`)(?P=ticks)(?!`)
    | !*\[\[(?P<page>[^\[\]]+)\]\]
    | !*\[(?P<label>[^\[\]]*)\]\((?P<url>(?:[^\s()]|\([^\s()]*\))+)\)
    | (?P<sign>[*$|]|(?<![^\W_])_|_(?![^\W_]))""",
    re.VERBOSE,
)
_IN_A_SENTENCE = re.compile(
    rf"`[^`]+`|{LINK}|(?<![^\s(])(\*\*?)\w[^*\\]*(?<=\w)\1(?![\w*])"
    r"|(?P<sign>[\\*]|(?<![^\W_])_|_(?![^\W_]))"
)
_ENDS_IN_ID = re.compile(rf"[ \t]+\^{BLOCK_ID}\s*$")
_HELD = "\ue000"  # Stands in for markup while the text around it is made inert.


def formatted(text: str, resolve: Resolver, standing: str = "") -> str:
    """Returns an agent's Markdown with its harmless formatting kept, and all else as text.

    A line or code block that is in `standing`, the text being replaced, is kept as it is.
    """
    known = Counter(part for part, closing in _parts(standing) if not closing)
    parts: list[str] = []
    for part, _ in _parts(text):
        if known[part]:
            known[part] -= 1
            parts.append(part)
        elif FENCE.match(part):
            if parts and parts[-1]:
                parts.append("")
            parts.append(_code_block(part))
        else:
            parts.append(_line(part, resolve))
    return "\n".join(parts).strip("\n") + "\n"


def closing_fence(text: str) -> str:
    """Returns the fence that ends a code block which `text` leaves open, or ""."""
    return "".join(closing for _, closing in _parts(text))


def _parts(text: str) -> Iterator[tuple[str, str]]:
    """Yields each line or code block, with the closing fence that it lacks."""
    lines = iter(re.split(r"\r\n?|\n", text))
    for line in lines:
        opened = FENCE.match(line)
        block, fence = [line], opened[2] if opened else ""
        while fence and (inner := next(lines, None)) is not None:
            block.append(inner)
            if inner.strip().startswith(fence) and not inner.strip().strip(fence[0]):
                fence = ""
        yield "\n".join(block), fence


def _code_block(block: str) -> str:
    first, *lines = block.split("\n")
    opened = FENCE.match(first)
    assert opened
    lines = lines if closing_fence(block) else lines[:-1]
    return code_block("\n".join(line.removeprefix(opened[1]) for line in lines), opened[3])


def _line(line: str, resolve: Resolver) -> str:
    line = _ENDS_IN_ID.sub("", line.replace(_HELD, "")).rstrip()
    if _RULE.fullmatch(line):
        return line
    opening = found[0] if (found := _OPENING.match(line)) else ""
    rest = line[len(opening) :]
    text = inline(rest, resolve, in_table=rest.startswith("|"))
    space = " " if text and opening.endswith(("]", "]-", "]+")) else ""  # After a callout's type.
    return opening + space + text


def sentence(text: str, resolve: Resolver) -> str:
    """Formats a plain sentence. Code, links and *stress* stay; `__init__` and `2*3` are text."""
    escaped = _IN_A_SENTENCE.sub(lambda x: "\\" * bool(x["sign"]) + x[0], " ".join(text.split()))
    return inline(escaped, resolve)


def inline(
    markdown: str, resolve: Resolver, in_table: bool = False, with_pipes: bool = False
) -> str:
    """Keeps a line's emphasis, code and links, and makes all else in it plain text.

    Code keeps its pipes only `with_pipes`: if the line became a table's row, one would cut it open.
    """
    held: list[str] = []

    def hold(markup: str) -> str:
        held.append(markup)
        return _HELD

    def link(markup: str) -> str:
        return hold(markup.replace("|", r"\|") if in_table else markup)

    def safe(found: re.Match[str]) -> str:
        if sign := found["escaped"]:
            return hold(found[0]) if sign in "*_~|$" else sign
        if sign := found["sign"]:
            return hold(f"\\{sign}" if sign == "$" or (sign == "|" and not in_table) else sign)
        if code := found["code"]:
            return hold(code_span(code) if with_pipes or "|" not in code else inert(code))
        if (url := found["url"]) and re.match("https?://", url, re.IGNORECASE):
            url = quote(url, safe="/:?#@!&'*+,;=~%", errors="replace")
            url = re.sub("%(?![0-9A-Fa-f]{2})", "%25", url).replace("::", ":%3A")
            # A label of one letter would look like a ticked box.
            shown = label(found["label"])
            return link(f"[{shown if len(shown) > 1 else label(url)}]({url})")
        target, _, shown = (found["page"] or f"{unquote(url)}|{found['label']}").partition("|")
        target = target.removesuffix("\\").partition("#")[0].strip()
        path = resolve(target) if target else None
        shown = (shown or target.rpartition("/")[2]).replace(_HELD, "")
        return link(link_to(path, shown)) if path and linkable(path) else shown

    text = inert(_MARKUP.sub(safe, markdown.replace(_HELD, "")))
    return re.sub(_HELD, lambda _: held.pop(0), text.replace(f"!{_HELD}", f"\\!{_HELD}"))
