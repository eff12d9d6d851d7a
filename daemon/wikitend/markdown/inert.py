"""Turns other people's text into Markdown that only ever shows that text."""

import json
import re
from collections.abc import Container, Hashable, Mapping
from posixpath import basename
from typing import TypeVar

from wikitend.core.caches import cached
from wikitend.core.claim import Statement
from wikitend.core.layout import stem
from wikitend.core.plain_text import one_line
from wikitend.core.wording import shortened

_ACTIVE = re.compile(
    r"""(?=[\\`*\[\]<|_#^%:~=&+>-])    # only to pass over letters quickly
    (?: [\\`*\[\]<|]
    | (?<![^\W_])_ | _(?![^\W_])       # emphasis, but not snake_case
    | (?<!\S)[#^]                      # tags, headings and block ids
    | (?<=[%<])% | %(?=%)              # comments and Templater
    | (?<=:):                          # Dataview fields
    | ~(?=.*~) | (?<==)= | =(?==)
    | &(?=\#?\w+;)
    | ^[-+>=] )""",
    re.VERBOSE,
)
_NOT_IN_LABELS = re.compile(r"[\[\]|^`*<>\\]|\$(?!\d)|%%+|::+|==+|~~+|(?<![^\W_])_+|_+(?![^\W_])")
_NOT_IN_LINKS = re.compile(r"[\[\]|#^`\\\x00-\x1f\ud800-\udfff]|%%|<%|::")
# Plugins run the blocks of other "languages".
_LANGUAGE = re.compile(
    "bash|c|cpp|csharp|css|diff|dockerfile|go|html|ini|java|javascript|js|json|jsx|kotlin|lua"
    "|makefile|markdown|php|py|python|r|ruby|rust|scala|sh|shell|sql|swift|text|toml|ts|tsx"
    "|typescript|xml|yaml|yml|zsh"
)
# A query, or what would be live if Obsidian ended the span elsewhere than we do.
_UNSAFE_CODE = re.compile(r"^\s*\$?=|<%|%%|!\[|\[\[|<[^>]*=|`|\[\^")
_UNSAFE_FORMULA = re.compile(
    r"[$`]|<[%\w/!]|%%|::|\[[\[^]|\]\(|^[-+*>#^~]|\s\^|\\(?:href|url|require|style|class|cssId|unicode)"
)
NO_WIDTH = "\u200b"
LONGEST_CITATION = 36
Node = TypeVar("Node", bound=Hashable)

LONGEST_LABEL = 48


@cached(16384)
def inert(text: str) -> str:
    """Escapes text into one line that holds no link, task, tag, id, HTML, comment or code."""
    text = _ACTIVE.sub(r"\\\g<0>", one_line(text))
    text = text.replace("$", r"\$")  # Two in one paragraph would open a formula.
    return re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", text)


@cached(4096)
def label(text: str) -> str:
    """Strips the markup from a link's label or a property, where a backslash escapes nothing."""
    return one_line(_NOT_IN_LABELS.sub(" ", text))


@cached(4096)
def linkable(path: str) -> bool:
    return not _NOT_IN_LINKS.search(path)


def link_to(path: str, text: str = "", block_id: str = "") -> str:
    """Returns a link by full path, or plain text for a file whose name no link can hold."""
    if not linkable(path):
        return inert(text or basename(path))
    block = f"#^{block_id}" if block_id else ""
    return f"[[{path.removesuffix('.md')}{block}|{label(text or stem(path)) or '…'}]]"


def code_block(code: str, language: str = "") -> str:
    """Fences code so that it is only shown, and no plugin runs it."""
    code = re.sub(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]", " ", code)
    # Templater runs its tags anywhere, and Dataview a block that opens with `=`.
    code = re.sub(r"(?<=[<%])(?=%)|\A(?=\s*\$?=)", NO_WIDTH, code)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+|~+", code))])
    return f"{fence}{language if _LANGUAGE.fullmatch(language) else ''}\n{code}\n{fence}"


def code_span(code: str) -> str:
    """Returns code in backticks, or as inert text where a plugin or Obsidian could act on it."""
    is_safe = code.strip() and code.isprintable() and not _UNSAFE_CODE.search(code)
    return f"`{code}`" if is_safe else inert(code)


def formula_block(latex: str) -> str:
    """Sets LaTeX on lines of its own. What could do more than show a formula is shown as code."""
    latex = one_line(latex)
    return code_block(latex) if _UNSAFE_FORMULA.search(latex) else f"$$\n{latex}\n$$"


def citation(statement: Statement) -> str:
    """Returns a link to a statement, labelled with its source's short name and the page."""
    page = f", p. {statement.claim.page}" if statement.claim.page else ""
    title = shortened(statement.title or stem(statement.path), LONGEST_CITATION)
    return link_to(statement.path, (statement.short_name or title) + page, statement.id)


def yaml_text(text: str) -> str:
    """A string as a YAML value, quoted unless nothing could mistake it."""
    if re.fullmatch(r"[^\W\d_][\w ()./-]*(?<! )", text) and not re.fullmatch(
        "y|n|yes|no|on|off|true|false|null", text, re.IGNORECASE
    ):
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    return re.sub(r"<(?=%)|[\x7f-\x9f\u2028\u2029\ud800-\udfff]", _yaml_escape, quoted)


def _yaml_escape(character: re.Match[str]) -> str:
    return f"\\u{ord(character[0]):04x}"


def flowchart(
    labels: Mapping[Node, str], edges: Mapping[tuple[Node, Node], str], note_names: Container[str]
) -> str:
    """Returns the block. Obsidian makes a link of each label that is among `note_names`."""
    ids = {node: f"n{number}" for number, node in enumerate(labels)}
    lines = [f'  {ids[node]}("{_inert(label)}")' for node, label in labels.items()]
    for (one, other), label in edges.items():
        line = f'---|"{_inert(label)}"|' if label else "---"
        lines.append(f"  {ids[one]} {line} {ids[other]}")
    linked = [ids[n] for n, x in labels.items() if x in note_names and len(x) <= LONGEST_LABEL]
    if linked:
        lines.append(f"  class {','.join(linked)} internal-link")
    return "\n".join(["```mermaid", "flowchart LR", *lines, "```"])


def _inert(label: str) -> str:
    """Escapes a label with entity codes, or Mermaid would read markup and directives in it."""
    label = shortened(label, LONGEST_LABEL)
    return "".join(c if c.isalnum() or c in " ," else f"#{ord(c)};" for c in label)
