"""Says where wikitend keeps its files outside a vault, and which folders are vaults.

Every command imports this module, so it stays light.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import platformdirs

from wikitend.core import layout, system

MARKER = ".wikitend/config.toml"

# Every wiki's decisions name the machine that tends it.
_TENDER_RECORD = b"%%tender machine "
_STANDARD_FOLDERS = {
    "config": platformdirs.user_config_path,
    "data": platformdirs.user_data_path,
    "cache": platformdirs.user_cache_path,
}


def _folder(kind: str) -> Path:
    if home := os.environ.get("WIKITEND_HOME"):
        return Path(home).expanduser().absolute() / kind
    return _STANDARD_FOLDERS[kind]("wikitend")


def user_config() -> Path:
    """Returns the folder of the user's settings, key and list of vaults."""
    return _folder("config")


def user_key() -> Path:
    return user_config() / "key"


def user_data() -> Path:
    """Returns the folder of what cannot be rebuilt, such as the ledger and paid answers."""
    return _folder("data")


def cache() -> Path:
    return _folder("cache")


def has_settings(folder: Path) -> bool:
    return os.path.isfile(folder / MARKER)


def is_vault(folder: Path) -> bool:
    """Tells whether a folder is a vault, or a copy of one without its settings.

    Obsidian Sync makes such copies, as it skips dot-folders.
    """
    if has_settings(folder):
        return True
    with suppress(OSError):
        return _TENDER_RECORD in (folder / layout.DECISIONS).read_bytes()
    return False


def canonical(path: str | os.PathLike[str]) -> Path:
    """Returns the one spelling of a path: absolute, without links, and in the disk's own case."""
    typed = Path(os.path.realpath(os.path.expanduser(path)))
    found = system.spelled_as_on_disk(typed)
    if found != typed and not vault_data(found).exists():
        with suppress(OSError):  # Version 0.1 kept a vault's data under the spelling as typed.
            vault_data(typed).rename(vault_data(found))
    return found


def vault_around(folder: Path) -> Path | None:
    return next(filter(is_vault, (folder, *folder.parents)), None)


def vault_id(root: Path) -> str:
    return hashlib.sha256(os.fsencode(root.resolve())).hexdigest()[:12]


def vault_cache(root: Path) -> Path:
    """Returns the folder of a vault's catalog, which can be deleted at any time."""
    return cache() / "vaults" / vault_id(root)


def vault_data(root: Path) -> Path:
    return user_data() / "vaults" / vault_id(root)


def private_folder(folder: Path) -> Path:
    """Makes `folder` and each missing parent, readable by the owner alone."""
    if not folder.is_dir():
        private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def replace_file(file: Path, content: bytes, mode: int = 0o600) -> None:
    """Writes a file whole or not at all. One that is there keeps its own mode."""
    draft = file.with_name(f".{file.name}.{os.urandom(4).hex()}.tmp")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as opened:
            if file.exists():
                draft.chmod(file.stat().st_mode)
            opened.write(content)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def shipped(name: str) -> Path:
    """Finds a folder from the top of the repository, which a wheel carries in the package."""
    package = Path(__file__).parents[1]
    in_wheel = package / "shipped"
    return (in_wheel if in_wheel.is_dir() else package.parent.parent) / name
