"""Answers a question from the wiki and its sources, and files the answer."""

from collections.abc import Callable, Iterator

from wikitend.app.ask.evidence import EvidencePassage, gather
from wikitend.app.ask.lines import Lines, line_of, page_pieces, slide_pieces
from wikitend.app.ask.wording import best_passages, word_with_model
from wikitend.app.workspace import Workspace
from wikitend.checks.stale_answers import evidence_marks
from wikitend.core import actions, layout
from wikitend.core.plain_text import well_formed
from wikitend.core.results import Answer, AnswerFormat, AnswerKind
from wikitend.core.wording import counted, shortened
from wikitend.editors.offline import OfflineEditor
from wikitend.errors import ModelUnavailable, Paused, UsageError
from wikitend.llm.client import Client
from wikitend.markdown.blocks import Piece, words
from wikitend.markdown.footnotes import Footnotes
from wikitend.markdown.inert import label
from wikitend.markdown.properties import Value, read_properties, with_properties
from wikitend.pages import answer_page
from wikitend.pages.answer_page import laid_out
from wikitend.pages.citations import Citing
from wikitend.pages.draft import Draft
from wikitend.plans.links import link_answers, link_pages, mend_pages
from wikitend.plans.placement import new_page_path
from wikitend.plans.view import WikiView
from wikitend.text.names import name_key
from wikitend.text.secrets import mask_secrets

LONGEST_QUESTION = 2_000
UNKNOWN = "The wiki does not know: nothing found in it or its sources answers this."
QUOTED = "These are the passages that best match the question, as they stand. No model worded them."
DISAGREE = "The sources disagree where a citation is marked as disputed."
TYPES: dict[AnswerFormat, str] = {"markdown": "answer", "marp": "slides"}
LONGEST_NAME = 80


def ask(
    ws: Workspace,
    question: str,
    format: AnswerFormat = "markdown",
    file: bool | None = None,
    on_text: Callable[[str], object] | None = None,
    agent: str = "",
    topic: str = "",
    client: Client | None = None,
) -> Answer:
    """Answers a question, and files a good answer unless `file` says otherwise.

    `on_text` gets the Markdown as it is checked. `topic` keeps out other topics' memories.
    """
    client = client or (ws.model.client if ws.model else None)
    question = _checked(question)
    lines = Lines(on_text if format == "markdown" else None)
    evidence = gather(ws, question, bool(client or agent), topic)
    kind, dropped = _word(ws, client, question, evidence, format, lines)
    text = lines.text
    if format == "marp":
        pieces = list(slide_pieces(question, lines))
        text = text if kind == "unknown" else f"---\nmarp: true\n---\n\n{laid_out(pieces)}"
        if on_text:
            on_text(text)
    cites = list({each.said: each for line in lines for each in line.cites}.values())
    standing = _page_of_question(ws.view, question, format)
    if file is None and topic:
        file = False  # One page a question could not hold each topic's answer.
    elif file is None and kind == "answer":
        file = sum(bool(line.cites) for line in lines) > dropped
    elif file is None:
        file = not client and _holds_passages(ws.view, standing)
    page = ""
    if file and cites and (not (agent and standing) or ws.gate.visible(standing)):
        editor = client.endpoint.model if client and kind == "answer" else OfflineEditor.name
        try:
            page = ws.run(
                lambda draft: _plan_page(ws.view, draft, question, format, editor, lines), agent
            ).result
        except Paused as pause:
            ws.report(f"The answer was not filed. {pause}")
    citations = tuple(each.citation for each in cites)
    return Answer(question, kind, text, citations, any(e.rivals for e in cites), dropped, page)


def _word(
    ws: Workspace,
    client: Client | None,
    question: str,
    evidence: list[EvidencePassage],
    format: AnswerFormat,
    lines: Lines,
) -> tuple[AnswerKind, int]:
    """Fills `lines`. Passages stand in for a model that fails, or whose words all fail."""
    kind: AnswerKind = "passages"
    dropped = 0
    if client and evidence:
        try:
            dropped = word_with_model(ws, client, question, evidence, format, lines)
        except ModelUnavailable as fault:
            lines.add(line_of("note", str(fault)))
        else:
            if any(line.cites for line in lines):
                kind = "answer"
            elif lines:  # It has said what the wiki lacks.
                return "unknown", dropped
    if kind == "passages":
        if not (passages := best_passages(question, evidence)):
            lines.add(line_of("note", ws.view.language.say(UNKNOWN)))
            return "unknown", dropped
        for line in (line_of("note", ws.view.language.say(QUOTED)), *passages):
            lines.add(line)
        if "**disputed**" in lines.text:
            lines.add(line_of("note", ws.view.language.say(DISAGREE)))
    return kind, dropped


def _checked(question: str) -> str:
    if len(question) > LONGEST_QUESTION:
        raise UsageError(f"A question can hold {LONGEST_QUESTION:,} characters; shorten it.")
    if not words(question):
        raise UsageError("There is no question; give one.")
    return mask_secrets(" ".join(well_formed(question).split()))


def _holds_passages(view: WikiView, page: str) -> bool:
    """Tells whether a filed answer only quotes passages, so that newer ones may replace it."""
    text = view.text(page) if page else ""
    return read_properties(text)[0].get("editor") == OfflineEditor.name


def _page_of_question(view: WikiView, question: str, format: AnswerFormat) -> str:
    """Returns the page on which this question was filed before, or ""."""
    key = name_key(label(question).lower())
    same = (
        note.path
        for note in view.catalog.notes(layout.SYNTHESES)
        if note.type == TYPES[format] and name_key(note.title.lower()) == key
    )
    return next(same, "")


def _plan_page(
    view: WikiView, draft: Draft, question: str, format: AnswerFormat, editor: str, lines: Lines
) -> str:
    """Files an answer in `wiki/syntheses/`, in place of the last one, and returns its page."""
    cited = list(dict.fromkeys(each.said for line in lines for each in line.cites))
    name = shortened(question, LONGEST_NAME).removesuffix("…")
    if format == "marp":
        name += " (slides)"
    path = _page_of_question(view, question, format)
    path = path or new_page_path(view, draft, layout.SYNTHESES, name)
    what: dict[str, Value] = {"type": TYPES[format], "title": label(question)}
    now: dict[str, Value] = {"editor": editor, "updated": draft.now.date()}
    was = draft.read(path) or with_properties("", what | now | {"marp": format == "marp" or None})

    def write(footnotes: Footnotes) -> Iterator[Piece]:
        if format == "marp":
            return slide_pieces(question, lines)
        return page_pieces(lines, Citing(footnotes, view.language))

    draft.write(path, answer_page.revised(was, write, evidence_marks(view, cited)))
    mend_pages(view, draft, [path])  # Evidence may have gone while the model was writing.
    link_pages(view, draft, [path], ())
    if text := draft.changed.get(path):
        draft.write(path, with_properties(text, now, only_present=True))
    link_answers(view, draft, [path])
    sources = counted(len({said.path for said in cited}), "source")
    draft.describe(actions.ASK, layout.stem(path), f"Filed an answer from {sources}.")
    return path
