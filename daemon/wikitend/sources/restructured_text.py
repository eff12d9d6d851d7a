"""Reads reStructuredText, with docutils."""

import re

from docutils.core import publish_parts
from docutils.parsers.rst.languages import en

from wikitend.sources.block_builder import BlockBuilder
from wikitend.sources.content import Content, fill_from_properties, read_typed

_SETTINGS = {
    "_disable_config": True,
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "report_level": 5,
    "halt_level": 5,
    "doctitle_xform": False,
    "docinfo_xform": False,
    "initial_header_level": 1,
    "syntax_highlight": "none",
    "math_output": "MathML",
    "line_length_limit": 1_000_000,
}
_ROLE = re.compile(r"(?<![\w`]):([\w:-]{1,30}):`[~!]?([^`<]{1,300}?)(?:\s<[^`<>]*>)?`")
_DIRECTIVE = re.compile(r"^([ \t]*)\.\. ([\w:-]+)::[ \t]*(.*)(?:\n\1[ \t]+:[\w-]+:.*)*", re.M)
_FIELD = re.compile(r"^:(Authors?|Date): (.+)", re.M | re.I)
_UNSEEN_DIRECTIVES = ("toctree", "index", "highlight", "module", "currentmodule", "contents")


def read_rst(data: bytes) -> Content:
    return read_typed(data, _read_body)


def _read_body(body: str) -> Content:
    source = _DIRECTIVE.sub(_known_directive, _ROLE.sub(_known_role, body))
    page = publish_parts(source, writer="html5", settings_overrides=_SETTINGS)["body"]
    builder = BlockBuilder(keeps_images=True)
    builder.feed(page.replace('<pre class="code ', '<pre class="language-'))
    return fill_from_properties(Content(builder.blocks()), dict(_FIELD.findall(body[:2000])))


def _known_role(role: re.Match[str]) -> str:
    """Keeps the text of a role that only Sphinx knows."""
    return role[0] if role[1] in en.roles else f":literal:`{role[2]}`"


def _known_directive(directive: re.Match[str]) -> str:
    """Keeps the text of a directive that only Sphinx knows, which docutils would drop."""
    indent, name, argument = directive.groups()
    if name in _UNSEEN_DIRECTIVES:
        return f"{indent}.. {name}\n{indent}   comment"
    if name in ("code-block", "sourcecode"):
        return f"{indent}.. code:: {argument}"
    if name in en.directives:
        return directive[0]
    label = f"{name} {argument}" if argument[:1].isdigit() else argument or name
    return f"{indent}.. admonition:: {label}\n"
