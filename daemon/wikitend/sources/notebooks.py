"""Reads Jupyter notebooks: their text, their code, and what the code printed."""

import json
from typing import Any

from wikitend.core.plain_text import well_formed
from wikitend.sources.block_builder import BlockBuilder
from wikitend.sources.content import Content, decode
from wikitend.sources.credits import authors
from wikitend.sources.formulas import bare_latex
from wikitend.sources.markdown import write_markdown
from wikitend.sources.running_text import without_colour_codes
from wikitend.text.secrets import has_secret


def read_notebook(data: bytes) -> Content:
    """Reads each cell and its outputs, except those that are folded away."""
    text = decode(data)
    notebook, builder = json.loads(text), BlockBuilder()
    about = notebook.get("metadata", {})
    language = about.get("language_info", {}).get("name") or about.get("kernelspec", {}).get(
        "language"
    )
    for cell in notebook["cells"]:
        folded = cell.get("metadata", {}).get("jupyter", {})
        source = "" if folded.get("source_hidden") else _joined(cell.get("source"))
        if cell["cell_type"] == "markdown":
            write_markdown(builder, source)
        else:
            is_code = cell["cell_type"] == "code" and language
            builder.add("pre", source, {"class": f"language-{language}"} if is_code else {})
        for output in () if folded.get("outputs_hidden") else cell.get("outputs", ()):
            _write_output(builder, output)
    names = (each["name"] if isinstance(each, dict) else each for each in about.get("authors", ()))
    return Content(
        builder.blocks(),
        title=about.get("title", ""),
        author=authors(names),
        has_secret=has_secret(text),
    )


def _write_output(builder: BlockBuilder, output: dict[str, Any]) -> None:
    """Writes the richest form of the output that is text, as Jupyter would show it."""
    forms = output.get("data", {})
    if "text/html" in forms:
        with builder.inside("div"):
            builder.feed(_joined(forms["text/html"]))
            builder.recover()
    elif "text/markdown" in forms:
        write_markdown(builder, _joined(forms["text/markdown"]))
    elif "text/latex" in forms:
        builder.formula(bare_latex(_joined(forms["text/latex"])), own_line=True)
    elif "ename" in output:
        builder.add("pre", _joined(f"{output['ename']}: {output.get('evalue', '')}"))
    elif not any(form.startswith("image/") for form in forms):
        builder.add("pre", _joined(output.get("text") or forms.get("text/plain")))


def _joined(lines: str | list[str] | None) -> str:
    return without_colour_codes(well_formed("".join(lines or "")))
