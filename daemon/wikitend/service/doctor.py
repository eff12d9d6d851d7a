"""Checks a set-up, and names the remedy for each fault. It changes nothing and calls no model."""

import os
import shutil
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Literal

from msgspec import Struct

from wikitend.api.vaults import find_vault
from wikitend.api.wiki import Wiki
from wikitend.app.machine_owner import tended_elsewhere
from wikitend.app.tended_vault import TendedVault
from wikitend.catalog.search_models import SearchModels
from wikitend.core import layout, places, system
from wikitend.core.config import user_config_file
from wikitend.core.error_messages import explain
from wikitend.errors import WikitendError
from wikitend.llm.endpoint import configured_endpoint
from wikitend.llm.keys import read_key, read_server_key
from wikitend.service import control
from wikitend.service.managers import manager_for
from wikitend.service.settings import check_settings
from wikitend.vault import missing_settings
from wikitend.vault.files import walk
from wikitend.vault.git_program import run_git

Verdict = Literal["ok", "note", "fail"]
Outcome = tuple[Verdict, str]

LOW_SPACE_BYTES = 200 * 1000**2
# By a file that the service keeps at the top of what it syncs, or by that folder's name.
SYNC_MARKERS = {".stfolder": "Syncthing", ".dropbox": "Dropbox", ".sync": "Resilio Sync"}
SYNC_FOLDERS = {
    "Mobile Documents": "iCloud",
    "CloudStorage": "a cloud drive",
    **{name: name for name in ("Dropbox", "OneDrive", "Google Drive", "Nextcloud")},
}


class Diagnosis(Struct, frozen=True):
    name: str
    verdict: Verdict  # A note is worth knowing, and stops nothing.
    message: str


def examine(vault: str | None) -> list[Diagnosis]:
    name = "vault"
    try:
        root = find_vault(vault)
        name = "settings"
        check_settings(root)
        ws = TendedVault(root, lambda line: None)
    except WikitendError as error:
        return [Diagnosis(name, "fail", str(error))]
    with closing(ws):
        return [_run(name, check, ws) for name, check in CHECKS.items()]


def _run(name: str, check: Callable[[TendedVault], Outcome], ws: TendedVault) -> Diagnosis:
    try:
        return Diagnosis(name, *check(ws))
    except Exception as error:
        return Diagnosis(name, "fail", explain(error))


def _vault(ws: TendedVault) -> Outcome:
    files = walk(ws.root)
    for written in (str(ws.root), *(folder for folder, _, _ in os.walk(ws.root / layout.WIKI))):
        if not os.access(written, os.W_OK):
            return "fail", f"You may not write in {written}; allow that."
    if missing := [folder for folder in ws.source_folders if not (ws.root / folder).is_dir()]:
        return "fail", f"The source folder {missing[0]}/ is missing; restore it, or make it."
    if shutil.disk_usage(ws.root).free < LOW_SPACE_BYTES:
        return "fail", f"The disk of {ws.root} is nearly full; free some space."
    if elsewhere := tended_elsewhere(ws.decisions):
        return "note", elsewhere
    if not places.has_settings(ws.root):
        return "fail", str(missing_settings(ws.root))
    return "ok", f"{ws.root}, with {len(files):,} files"


def _settings(ws: TendedVault) -> Outcome:
    for folder in (places.user_config(), places.user_data(), places.cache()):
        if folder.is_relative_to(ws.root):
            return "fail", f"{folder} is inside the vault; move WIKITEND_HOME out of it."
    for folder in (places.user_data(), places.cache()):
        if folder.exists() and folder.stat().st_mode & 0o077:
            return "fail", f"Other users can read {folder}; run `chmod 700` on it."
    return "ok", f"{places.MARKER} and {user_config_file()}"


def _git(ws: TendedVault) -> Outcome:
    version = run_git("--version", cwd=ws.root).stdout.decode().strip()
    if reason := ws.vault.blocked():
        return "fail", reason
    ws.vault.history(1)
    return "ok", f"{version}; ready to commit"


def _sync(ws: TendedVault) -> Outcome:
    found = run_git("rev-parse", "--absolute-git-dir", cwd=ws.root).stdout
    git_dir, pointer = Path(os.fsdecode(found).removesuffix("\n")), ws.root / ".git"
    if service := _synced_by(git_dir):
        return "note", f"{git_dir} is synced by {service}, which can corrupt it; exclude it there."
    if pointer.is_file() and (service := _synced_by(pointer)):
        return "note", (
            f"{pointer} names a folder on this machine, and would mislead git on others; exclude "
            f"that file in {service}."
        )
    return "ok", "the git repository is not in a synced folder"


def _synced_by(place: Path) -> str:
    for folder in place.parents:
        # Dropbox also keeps its own settings in ~/.dropbox, which syncs nothing.
        markers = () if folder == Path.home() else SYNC_MARKERS.items()
        services = [service for name, service in markers if os.path.lexists(folder / name)]
        services += [sync for name, sync in SYNC_FOLDERS.items() if folder.name.startswith(name)]
        if services:
            return services[0]
    return ""


def _watches(ws: TendedVault) -> Outcome:
    remedy = "raise `fs.inotify.max_user_watches` and `max_user_instances` with sysctl"
    if (daemon := Wiki(ws.root).daemon_state()) and daemon.polling:
        return "note", f"The daemon polls ({daemon.polling}); {remedy}."
    if (limit := system.file_watch_limit()) is None:
        return "ok", "this system does not limit them"
    needed = sum(1 for _ in os.walk(ws.root))
    if needed > limit / 2:  # Obsidian watches the same folders.
        return "note", f"The vault takes {needed:,} of {limit:,} file watches; {remedy}."
    return "ok", f"{needed:,} of {limit:,}"


def _search(ws: TendedVault) -> Outcome:
    problems: list[str] = []
    usable = SearchModels(ws.user, problems.append).usable()
    if problems:
        return "note", f"{' '.join(problems)} Check the network, and [search] in your settings."
    return "ok", ", ".join(("keywords", "links", *usable))


def _model(ws: TendedVault) -> Outcome:
    if ws.config.editor == "offline":
        return "ok", "offline, by your choice; `wikitend init --no-offline` ends that"
    if not (endpoint := configured_endpoint(ws.user)):
        return "ok", "offline; `wikitend connect` sets a model up"
    if endpoint.local:
        return "ok", f"{endpoint.model} at {endpoint.url}"
    if not (read_server_key(endpoint.url) if endpoint.transport == "openai" else read_key()):
        return "note", f"{endpoint.url} has no key; if it needs one, run `wikitend connect`"
    endpoint.dollars(0, 0)
    if notices := ws.model_queue.notices():
        return "note", notices[0]
    cap = ws.user.claude.daily_cap_dollars
    return "ok", f"{endpoint.model}, with a key, up to ${cap:.2f} a day"


def _service(ws: TendedVault) -> Outcome:
    service = control.status(ws.root)
    if lacking := manager_for(ws.root).lacks():
        return "fail", (
            f"The service does not see {', '.join(lacking)}, so its requests take another way "
            "than this shell's; run `wikitend service install` again."
        )
    if daemon := Wiki(ws.root).daemon_state():
        if daemon.problems:
            return "fail", daemon.problems[0]
        if daemon.paused:
            return "note", daemon.paused
        if service.running and (advice := control.advice()):
            return "note", advice[0]
        how = service.name if service.running else "not as a service"
        return "ok", f"the daemon answers (process {daemon.pid}, {how})"
    if service.installed:
        return "fail", (
            "It is installed, but no daemon answers; read `wikitend service logs`, then run "
            "`wikitend service install` again."
        )
    return "note", "No daemon is running; `wikitend service install` keeps one running."


CHECKS: dict[str, Callable[[TendedVault], Outcome]] = {
    "vault": _vault,
    "settings": _settings,
    "git": _git,
    "sync": _sync,
    "watches": _watches,
    "search": _search,
    "model": _model,
    "service": _service,
}
