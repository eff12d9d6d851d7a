"""Renames and merges notes. Every link outside the sources follows."""

import re
from posixpath import basename, dirname, splitext

from wikitend.app.following import repair_moves
from wikitend.app.workspace import Workspace
from wikitend.core import actions, layout
from wikitend.core.results import Moved
from wikitend.errors import UsageError
from wikitend.markdown.inert import linkable
from wikitend.markdown.links import fold, name_of
from wikitend.markdown.note import is_note
from wikitend.pages.draft import Draft
from wikitend.pages.merging import with_aliases
from wikitend.plans.moves import plan_merge, plan_move
from wikitend.plans.view import WikiView
from wikitend.text.filenames import safe_name
from wikitend.vault.files import checked_path


def rename(ws: Workspace, old: str, new: str) -> Moved:
    """Renames or moves a note, with the links to it.

    `old` is a path or a name. A bare `new` stays in the folder; one ending in / is a folder.
    """
    repair_moves(ws)  # Links that are still cut would not follow.
    path = _find_file(ws.view, old)
    destination = _destination(ws, path, new)

    def plan(draft: Draft) -> list[str]:
        stranded = plan_move(ws.view, draft, path, destination)
        if is_note(path) and (text := draft.read(destination)) is not None:
            draft.write(destination, with_aliases(text, destination, [layout.stem(path)]))
        names = (layout.stem(path), layout.stem(destination))
        draft.describe(
            actions.RENAME, f"{names[0]} to {destination if len({*names}) == 1 else names[1]}"
        )
        return stranded

    done = ws.run(plan)
    return Moved(path, destination, done.commit, tuple(done.result))


def merge(ws: Workspace, old: str, into: str) -> Moved:
    repair_moves(ws)
    path, destination = _find_file(ws.view, old), _find_file(ws.view, into)
    done = ws.run(lambda draft: plan_merge(ws.view, draft, path, destination))
    return Moved(path, destination, done.commit, tuple(done.result))


def _find_file(view: WikiView, name: str) -> str:
    """Finds a file that we may move, by its path, file name, title or alias."""
    name = name.strip().removeprefix("[[").removesuffix("]]").partition("|")[0]
    is_path, name = "/" in name, name.removeprefix("./")
    wanted = (f"/{fold(name)}", f"/{fold(name)}.md")
    found = [path for path in view.catalog.files_named(name) if f"/{fold(path)}".endswith(wanted)]
    exact = [path for path in found if is_path and name in (path, path.removesuffix(".md"))]
    found = exact or [path for path in found if path == name] or found
    found = found or sorted({known.path for known in view.catalog.knowledge.named(name)})
    # A clip and its page often share their name with the topic's page, which is the one meant.
    for unlikely in (view.source_folders, [layout.SOURCES]):
        found = [path for path in found if not layout.within(path, *unlikely)] or found
    # "Claude" means the page of that name, since the vault's CLAUDE.md cannot be moved.
    found = [path for path in found if not _has_fixed_name(path)] or found
    if not found:
        raise UsageError(f"The vault has no note {name}; check its name or give its path.")
    if len(found) > 1:
        raise UsageError(f"{name} could be {' or '.join(found[:3])}; give the path.")
    return _movable(view, found[0])


def _movable(view: WikiView, path: str) -> str:
    if layout.within(fold(path), *map(fold, view.source_folders)):
        raise UsageError(
            f"{path} is among the sources, which wikitend never changes; move it yourself."
        )
    if _has_fixed_name(path):
        raise UsageError(f"wikitend needs {path} under that name; choose another.")
    return path


def _has_fixed_name(path: str) -> bool:
    return layout.is_bookkeeping(fold(path)) or layout.is_schema(path)


def _destination(ws: Workspace, old: str, new: str) -> str:
    new = new.strip()
    new += basename(old) if new.endswith("/") else ""
    extension = splitext(old)[1]
    new = re.sub(f"(?i){re.escape(extension)}$", "", new)
    for part in new.removeprefix("./").split("/"):
        if fold(safe_name(part)) != fold(part) or not linkable(part):
            raise UsageError(
                f"Not every link and system can hold “{part}”; try “{safe_name(part)}”."
            )
    path = (
        new.removeprefix("./") if "/" in new else f"{dirname(old)}/{new}".lstrip("/")
    ) + extension
    path = _movable(ws.view, checked_path(ws.root, path))
    if path == old:
        raise UsageError(f"{old} has that name already; give a new one.")
    taken = [other for other in ws.catalog.files_named(name_of(path)) if fold(other) == fold(path)]
    if taken not in ([], [old]) or (not taken and ws.vault.read(path) is not None):
        raise UsageError(f"{path} exists already; choose another name, or use `wikitend merge`.")
    return path
