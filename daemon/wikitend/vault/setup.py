"""Making a folder a vault, from `vault_template/`. Nothing that is there is overwritten."""

import json
import os
import re
from collections import defaultdict
from pathlib import Path

from wikitend.core import layout, places
from wikitend.core.change import Change, Edit
from wikitend.core.config import CAUTIOUS, load_vault_config
from wikitend.core.plain_text import decoded
from wikitend.errors import ConfigError
from wikitend.markdown.properties import read_properties
from wikitend.pages.evidence import source_of
from wikitend.vault import Vault, missing_settings
from wikitend.vault.files import content_of, evicted, exists_as_spelled, passes_symlink, walk

_WHY_CAUTIOUS = "The earlier setting was lost; change this if you wish."
_KEEPS_FOLDER = ".gitkeep"
_SCHEMA_LINK = b"[CLAUDE.md](CLAUDE.md)"
# An existing vault has its own look.
_FOR_NEW_VAULTS = (".obsidian/graph.json", "wiki/Pages.base")


def set_up(root: Path, afresh: bool = False) -> list[str]:
    """Makes a folder a vault if it is none, and returns the files made.

    A vault whose settings have gone may be unmounted, or a copy that a sync made. Nothing is
    written there unless `afresh`.
    """
    from wikitend.vault import writer
    from wikitend.vault.repository import Repository, pausing_on_failure

    root = places.canonical(root)
    known = places.vault_data(root) / "known"
    if places.has_settings(root):
        load_vault_config(root)  # A newer format is refused before anything is written.
    elif places.is_vault(root) and not afresh:
        return []
    elif known.exists() and not afresh:
        raise missing_settings(root)
    else:
        _make_root(root)
    made = []
    with Vault(root).lock(), pausing_on_failure(root):
        repo = Repository.around(root) or Repository.create(root)
        if not places.has_settings(root):
            edits = _lost_files(root) if places.is_vault(root) else _missing_files(root)
            _make_folders(root)
            writer.apply(repo, Change("init", "Set up the vault", tuple(edits)))
            made = [edit.path for edit in edits]
        if not known.exists():
            known.touch(mode=0o600)
    return made


def _make_root(root: Path) -> None:
    home = Path.home().resolve()
    if home.is_relative_to(root):
        raise ConfigError(f"{root} holds more than notes; name a folder such as {home / 'Wiki'}.")
    if outer := places.vault_around(root.parent):
        raise ConfigError(f"{root} is inside the vault {outer}; name that vault or another folder.")
    try:
        root.mkdir(parents=True, exist_ok=True)
    except FileExistsError as error:
        raise ConfigError(f"{root} is a file; name a folder for the vault.") from error
    except OSError as error:
        raise ConfigError(
            f"{root} cannot be made ({error.strerror}); name another folder."
        ) from error
    if not os.access(root, os.R_OK | os.W_OK | os.X_OK):
        raise ConfigError(f"You may not write in {root}; allow that or name another folder.")
    for name in (layout.RAW, layout.WIKI, os.path.dirname(places.MARKER)):
        if (root / name).is_symlink() or (root / name).is_file():
            raise ConfigError(f"{root / name} must be a real folder; move it out of the way.")
        if (root / name).exists() and not exists_as_spelled(root / name):
            raise ConfigError(f"{root / name} is spelled with capitals; rename it to {name}.")


def _template() -> dict[str, Path]:
    """Returns the template's files by their path in a vault.

    `dot-` in a name stands for a dot, so that a file such as .gitignore has no effect in this
    repository.
    """
    folder = places.shipped("vault_template")
    return {
        re.sub(r"(^|/)dot-", r"\1.", file.relative_to(folder).as_posix()): file
        for file in sorted(folder.rglob("*"))
        if file.is_file()
    }


def _missing_files(root: Path) -> list[Edit]:
    is_new = not (root / ".obsidian").exists() and not _has_notes(root)
    files = _template() | {places.MARKER: places.shipped("config") / "vault.toml"}
    missing = {
        path: file.read_bytes()
        for path, file in files.items()
        if not file.name.startswith(".")
        and (is_new or path not in _FOR_NEW_VAULTS)
        and not (os.path.exists(root / path) or passes_symlink(root, path) or evicted(root, path))
    }
    return [Edit(path, None, text) for path, text in _without_namesakes(root, missing).items()]


def _without_namesakes(root: Path, files: dict[str, bytes]) -> dict[str, bytes]:
    """Leaves out each note that would take the links meant for a note of the user's.

    The conventions get another name instead. The review note is made when it is first needed.
    """
    taken: set[str] = set()
    for _, folders, names in os.walk(root):
        folders[:] = (folder for folder in folders if not folder.startswith("."))
        taken.update(name.lower() for name in names if name.lower().endswith(".md"))
    if layout.SCHEMA in files and layout.SCHEMA.lower() in taken:
        link = f"[{layout.stem(layout.SPARE_SCHEMA)}](<{layout.SPARE_SCHEMA}>)".encode()
        files = {path: text.replace(_SCHEMA_LINK, link) for path, text in files.items()}
        files[layout.SPARE_SCHEMA] = files.pop(layout.SCHEMA)
    return {p: text for p, text in files.items() if os.path.basename(p).lower() not in taken}


def _lost_files(root: Path) -> list[Edit]:
    """Returns the dot-files of a wiki that has lost them, with the most cautious settings."""
    shipped = (places.shipped("config") / "vault.toml").read_text(encoding="utf-8")
    settings = re.sub(r"(?m)^format = \d+", f"format = {CAUTIOUS.format}", shipped)
    for name, value in (
        ("editor", CAUTIOUS.editor),
        ("approve_each", CAUTIOUS.sources.approve_each),
        ("folders", _folders_in_use(root)),
    ):
        line = f"{name} = {json.dumps(value, ensure_ascii=False)}  # {_WHY_CAUTIOUS}"
        settings = re.sub(rf"(?m)^# {name} = .*", line.replace("\\", r"\\"), settings)
    hidden = [edit for edit in _missing_files(root) if edit.path == ".gitignore"]
    return [*hidden, Edit(places.MARKER, None, settings.encode())]


def _folders_in_use(root: Path) -> list[str]:
    """Returns the narrowest folders that hold the wiki's sources, lest those count as deleted."""
    below: dict[str, list[str]] = defaultdict(list)
    for page in filter(layout.is_page, walk(root)):
        properties = read_properties(decoded(content_of(root / page)))[0]
        if (source := source_of(page, properties)) and (folder := os.path.dirname(source.raw)):
            below[folder.split("/")[0]].append(folder)
    below.pop(layout.WIKI, None)
    tops = [top for top in sorted(below) if top and not top.startswith((".", "~"))]
    narrowest = [top if top == layout.RAW else os.path.commonpath(below[top]) for top in tops]
    return narrowest or [layout.RAW]


def _has_notes(root: Path) -> bool:
    """Clips that already wait in raw/ do not make a vault an existing one."""
    return any(
        place.is_file() or any(file.is_file() for file in place.rglob("*"))
        for place in root.iterdir()
        if place.name != layout.RAW and not place.name.startswith(".")
    )


def _make_folders(root: Path) -> None:
    # A wiki that another tool made keeps its own folders.
    has_wiki = any((root / layout.WIKI).rglob("*.md"))
    for path, file in _template().items():
        if file.name == _KEEPS_FOLDER and not (has_wiki and layout.within(path, layout.WIKI)):
            (root / path).parent.mkdir(parents=True, exist_ok=True)
