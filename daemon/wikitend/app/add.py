"""Puts a file, an article or some text in the first source folder, and ingests it."""

import difflib
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from wikitend.app.consult import consult, offline_editor
from wikitend.app.intake import WHY_MODEL_NEEDED, Route, suits_model
from wikitend.app.sources import draft_ingest, ingest, reading_from_history
from wikitend.app.tended_vault import TendedVault
from wikitend.core import layout, places
from wikitend.core.change import Edit
from wikitend.core.claim import Reading
from wikitend.core.decision import IGNORED
from wikitend.core.document import Document
from wikitend.core.plain_text import decoded
from wikitend.core.results import Added
from wikitend.core.wording import shortened
from wikitend.editors import Editor
from wikitend.editors.checking import checked
from wikitend.errors import ModelUnavailable, Paused, Unreadable, UsageError
from wikitend.markdown.properties import first_string, read_properties
from wikitend.plans.adopt import awaits_adoption
from wikitend.plans.ingest import Consultation
from wikitend.plans.placement import free_path
from wikitend.plans.survey import source_page_of
from wikitend.sources import is_source_name, read_source
from wikitend.text.filenames import safe_name
from wikitend.text.secrets import mask_secrets


@dataclass(frozen=True)
class AddOptions:
    discuss: Callable[[Reading], str] | None = None  # Shown the takeaways; returns a steer or "".
    dry_run: bool = False
    agent: str = ""


def add_file(ws: TendedVault, file: Path, options: AddOptions) -> Added:
    """Ingests a file, after copying it into the vault unless it is in a source folder."""
    if not file.is_file():
        problem = (
            "is a folder; name the files in it"
            if file.is_dir()
            else "does not exist; check the path"
        )
        raise UsageError(f"{file} {problem}.")
    file = file.parent.resolve() / file.name
    if file.is_relative_to(ws.root):
        path = file.relative_to(ws.root).as_posix()
        if ws.in_sources(path):
            ws.catalog.refresh([path])
            return _add(ws, _read(ws.root, path), None, options)
    return _add_from_outside(ws, file.resolve(), options)


def add_url(ws: TendedVault, url: str, options: AddOptions) -> Added:
    from wikitend.sources.fetch import fetch_article

    return _add_content(ws, *fetch_article(url), options)


def add_text(ws: TendedVault, text: str, options: AddOptions, title: str = "") -> Added:
    if not text.strip():
        raise UsageError("There is no text to add; give some.")
    properties, body_start = read_properties(text)
    opening = text[body_start:].strip().partition("\n")[0].lstrip("# ")
    title = title or first_string(properties.get("title")) or opening
    name = shortened(mask_secrets(title), 70).removesuffix("…")
    return _add_content(ws, f"{name}.md", text.encode(errors="replace"), options)


def _read(root: Path, path: str) -> Document:
    try:
        return read_source(root, path)
    except Unreadable as error:
        raise Unreadable(f"{path} was not added. {error}") from error


def _add_content(ws: TendedVault, name: str, content: bytes, options: AddOptions) -> Added:
    title, suffix = os.path.splitext(name)
    with TemporaryDirectory(dir=places.private_folder(places.vault_cache(ws.root))) as folder:
        file = Path(folder, safe_name(title) + suffix)
        file.write_bytes(content)
        return _add_from_outside(ws, file, options)


def _add_from_outside(ws: TendedVault, file: Path, options: AddOptions) -> Added:
    """Adds a file from outside the vault.

    It is read where it is, so that a bad file or a dry run leaves nothing in the vault.
    """
    folder = next(iter(ws.source_folders), layout.RAW)
    path = free_path(ws.view, ws.draft(), folder, file.stem, suffix=file.suffix.lower())
    if not is_source_name(path):
        raise UsageError(f"{file.name} is named like a temporary or partial file; rename it.")
    document = replace(_read(file.parent, file.name), path=path)
    if copies := ws.catalog.raw_files_like(document.digest):
        return _add(ws, ws.catalog.document(copies[0].path), None, options)
    return _add(ws, document, file.read_bytes(), options)


def _add(ws: TendedVault, document: Document, content: bytes | None, options: AddOptions) -> Added:
    path = document.path

    def place() -> None:
        if content is not None and ws.vault.read(path) != content:
            if not ws.vault.write_uncommitted(Edit(path, None, content)):
                raise Paused(f"{path} could not be written; check that the vault is writable.")
            ws.catalog.refresh([path])

    source = source_page_of(ws.view, document)
    if source and source.digest == document.digest and not options.discuss:
        return Added(path, "known", "It is already in the wiki.", source.path)
    if reason := _reason_to_wait(ws, document, options):
        if not options.dry_run:
            place()
        return Added(path, "waiting", reason)
    if document.form == "picture" and not options.dry_run:
        place()  # A model is shown the file in the vault.
    try:
        said = _consult(ws, document, options)
    except ModelUnavailable as fault:
        if options.dry_run or options.discuss:
            raise
        place()
        return Added(path, "waiting", f"It will be read later. {fault}")
    if options.dry_run:
        return _preview(ws, said)
    place()
    details = ingest(ws, said, options.agent)
    source = source_page_of(ws.view, document)
    return Added(path, "ingested", details or "Nothing has changed.", source.path if source else "")


def _reason_to_wait(ws: TendedVault, document: Document, options: AddOptions) -> str:
    route = ws.intake.route(document)
    if route is Route.NEEDS_MODEL:
        return WHY_MODEL_NEEDED
    if options.dry_run:
        is_outside = document.form == "picture" and not ws.catalog.exists(document.path)
        return "A picture cannot be previewed before it is in the vault." if is_outside else ""
    if options.agent and ws.decisions.has(IGNORED, document.digest):
        return "The user has left this text out of the wiki."
    if awaits_adoption(ws.view) or (route is Route.NEEDS_TICK and not options.discuss):
        return "It waits for a tick in wiki/review.md."
    return ws.blocked()


def _consult(ws: TendedVault, document: Document, options: AddOptions) -> Consultation:
    asked = options.discuss and not (document.private or ws.decisions.keeps_private(document))
    model = ws.model if asked or suits_model(document, ws.decisions) else None
    editor: Editor = model.for_one_source(None) if model else offline_editor(ws)
    if not options.discuss:
        return reading_from_history(ws, document) or consult(ws, document, editor)
    steer = options.discuss(checked(editor.read(document), document))
    if steer and not model:
        ws.report("The offline editor cannot be steered, so its reading stands as shown.")
    return consult(ws, document, editor, steer)


def _preview(ws: TendedVault, said: Consultation) -> Added:
    planned = ws.preview(lambda draft: draft_ingest(ws, [said], draft, {})[0].page)
    change = planned.draft.change()

    def lines(content: bytes | None) -> list[str]:
        return decoded(content).splitlines(keepends=True)

    diff = "".join(
        line
        for edit in (change.edits if change else ())
        for line in difflib.unified_diff(
            lines(ws.vault.read(edit.path)), lines(edit.content), f"a/{edit.path}", f"b/{edit.path}"
        )
    )
    return Added(
        said.document.path, "preview", change.details if change else "", planned.result, diff
    )
