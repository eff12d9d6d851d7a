"""What formatters and plugins do to pages changes no owner and loses no fact."""

import re
import textwrap
from urllib.parse import quote

import pytest

from tests.support.wiki import BARRAGE, HAVEN, RIVAL
from wikitend.app.sources import forget
from wikitend.core.decision import REMOVED
from wikitend.markdown.blocks import blocks_of
from wikitend.markdown.properties import properties_end, read_properties, with_properties


def title_case_headings(body):
    return re.sub(r"(?m)^#+ .*", lambda heading: heading[0].title(), body)


def markdown_links(body):
    def converted(link):
        place = f"#{quote(link[2])}" if link[2] else ""
        return f"[{link[3]}]({quote(link[1])}.md{place})"

    return re.sub(r"\[\[([^\[\]|#]+)(?:#([^\[\]|]+))?\|([^\[\]]+)\]\]", converted, body)


def wrapped_lines(body):
    def wrapped(line):
        marker = re.match(r"\s*- |\[\^\w+\]: |", line)[0]
        indent = "    " if marker.startswith("[") else re.sub(r"\S", " ", marker)
        whole_links = re.sub(r"\[\[.*?\]\]", lambda link: link[0].replace(" ", "\0"), line)
        options = {"break_long_words": False, "break_on_hyphens": False, "expand_tabs": False}
        lines = textwrap.wrap(
            whole_links, 50, subsequent_indent=indent, replace_whitespace=False, **options
        )
        return "\n".join(lines).replace("\0", " ")

    is_kept = re.compile(r"[#|]|    \[|$").match  # Also a footnote's link that was wrapped before.
    return "\n".join(line if is_kept(line) else wrapped(line) for line in body.split("\n"))


def other_marks(body):
    return re.sub(r"(?m)^(\s*)- ", r"\1* ", body).replace("**", "__")


FORMATTERS = [title_case_headings, markdown_links, wrapped_lines, other_marks]


@pytest.mark.parametrize("formatter", FORMATTERS, ids=lambda formatter: formatter.__name__)
def test_formatted_pages_stay_ours(tended, formatter):
    for title, text in (("Orvane barrage", BARRAGE), ("Kestrel Haven", HAVEN), ("Dams", RIVAL)):
        tended.drop(title, text)
    paths = [*tended.pages(), *tended.pages("wiki/sources")]
    said = {path: tended.said(path) for path in paths}
    for path in paths:
        start = properties_end(text := tended.read(path))
        tended.write(path, text[:start] + formatter(text[start:]))
    tended.catch_up()
    assert {path: tended.said(path) for path in paths} == said
    assert all(block.ours for path in paths for block in blocks_of(tended.read(path)))
    assert not tended.ws.decisions.all(REMOVED)

    forget(tended.ws, "raw/Orvane barrage.md")
    assert not [path for path in tended.pages("wiki") if "five years" in tended.read(path)]
    tended.assert_sound()


@pytest.mark.parametrize(
    "note",
    [
        "---\ntags: dam\n...\nBody.\n",
        "\n---\ntags: dam\n---\nBody.\n",
        "\ufeff---\r\ntags: dam\r\n---\r\nBody.\n",
        "---\n  tags: dam\n---\nBody.\n",
        "---\n{tags: dam}\n---\nBody.\n",
        "---\ntags: dam\nBody.\n",
    ],
)
def test_a_property_joins_those_that_a_note_has(note):
    text = with_properties(note, {"aliases": ["Weir"]})
    properties, body_start = read_properties(text)
    assert properties == {"tags": "dam", "aliases": ["Weir"]}
    assert text[body_start:] == "Body.\n"
