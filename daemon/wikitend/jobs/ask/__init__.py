"""Answers a question from the wiki and its sources, and files the answer."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from wikitend.compose.answer_page import laid_out
from wikitend.editors.offline import OfflineEditor
from wikitend.errors import ModelUnavailable, Paused, UsageError
from wikitend.jobs.ask.evidence import gather
from wikitend.jobs.ask.filing import INTENTS, findings, page_for, plan_filing
from wikitend.jobs.ask.lines import Lines, line_of, page_pieces, slide_pieces
from wikitend.jobs.ask.wording import best_passages, word_with_model
from wikitend.model.answer import Answer, AnswerFormat, AnswerKind
from wikitend.model.block import words
from wikitend.model.properties import read_properties
from wikitend.privacy import mask_secrets

if TYPE_CHECKING:
    from wikitend.jobs.workspace import Workspace

__all__ = ["INTENTS", "ask", "findings"]

LONGEST_QUESTION = 2_000
UNKNOWN = "The wiki does not know: nothing found in it or its sources answers this."
QUOTED = "These are the passages that best match the question, as they stand. No model worded them."
DISAGREE = "The sources disagree where a citation is marked as disputed."


def ask(
    ws: "Workspace",
    question: str,
    format: AnswerFormat = "markdown",
    file: bool | None = None,
    on_text: Callable[[str], object] | None = None,
    agent: str = "",
) -> Answer:
    """`on_text` gets the Markdown as it is checked. Unless `file` says, a good answer is filed."""
    question = _checked(question)
    model = ws.model
    witnesses = gather(ws, question, gated=bool(model or agent))
    lines, dropped = Lines(on_text if format == "markdown" else None), 0
    if model and witnesses:
        try:
            schema = ws.gate.schema()
            dropped = word_with_model(model.client, schema, question, witnesses, format, lines)
        except ModelUnavailable as fault:
            lines.add(line_of("note", str(fault)))
            model, file = None, False
    if not model and (passages := best_passages(question, witnesses)):
        for line in (line_of("note", QUOTED), *passages):
            lines.add(line)

    cites = list({each.said: each for line in lines for each in line.cites}.values())
    if not cites:
        lines.add(line_of("note", UNKNOWN))
        if on_text and format == "marp":
            on_text(lines.text)
        return Answer(question, "unknown", lines.text, dropped=dropped)
    disputed = any(each.rivals for each in cites)
    if disputed and "**disputed**" in lines.text:
        lines.add(line_of("note", DISAGREE))
    pieces = list(slide_pieces(question, lines) if format == "marp" else page_pieces(lines))
    text = lines.text
    if format == "marp":
        text = f"---\nmarp: true\n---\n\n{laid_out(pieces)}"
        if on_text:
            on_text(text)

    page = page_for(ws, question, format)
    if file is None:
        sound = sum(bool(line.cites) for line in lines) > dropped
        file = sound if model else _was_offline(ws, page)
    filed = [""]
    if file and not (agent and page and not ws.gate.visible(page)):
        editor, cited = (model or OfflineEditor).name, [each.said for each in cites]
        try:
            ws.commit(
                lambda draft: filed.append(
                    plan_filing(ws, draft, question, format, editor, pieces, cited)
                ),
                agent,
            )
        except Paused as pause:
            ws.report(f"The answer was not filed. {pause}")
            filed.append("")
    citations = tuple(each.citation for each in cites)
    kind: AnswerKind = "answer" if model else "passages"
    return Answer(question, kind, text, citations, disputed, dropped, filed[-1])


def _checked(question: str) -> str:
    if len(question) > LONGEST_QUESTION:
        raise UsageError(f"A question can hold {LONGEST_QUESTION:,} characters; shorten it.")
    if not words(question):
        raise UsageError("There is no question; give one.")
    return mask_secrets(" ".join(question.encode(errors="replace").decode().split()))


def _was_offline(ws: "Workspace", page: str) -> bool:
    """Passages renew a page of passages, and never replace a model's answer unasked."""
    text = (ws.vault.read(page) or b"").decode(errors="replace") if page else ""
    return read_properties(text)[0].get("editor") == OfflineEditor.name
