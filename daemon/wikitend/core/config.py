"""Defines and loads the settings of a vault and of the user. `config/` explains each one.

A vault's own settings are synced, so they can neither redirect the key nor raise the cap.
"""

import os
import re
import tomllib
from pathlib import Path
from posixpath import normpath
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct, field

from wikitend.core import places
from wikitend.core.system import explain_os_error
from wikitend.errors import ConfigError, Paused

LANGUAGE_CODE = r"^([A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})*)?$"
Seconds = Annotated[float, Meta(ge=0, le=86_400 * 366)]
Count = Annotated[int, Meta(ge=0)]
Dollars = Annotated[float, Meta(ge=0, le=1e6)]


class Table(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Sources(Table, frozen=True):
    folders: tuple[str, ...] = ("raw",)
    settle_seconds: Seconds = 1.0
    missing_grace_seconds: Seconds = 60.0
    approve_each: bool = False

    def __post_init__(self) -> None:
        folders = tuple(normpath(folder) for folder in self.folders)
        for folder in folders:
            if folder.startswith(("/", ".", "~")) or folder.split("/")[0].lower() == "wiki":
                raise ValueError(f"{folder!r} must be a folder inside the vault, outside wiki/")
        msgspec.structs.force_setattr(self, "folders", folders)


class Lint(Table, frozen=True):
    schedule: str = "0 3 * * *"
    after_changed_lines: Count = 500
    archive_after_days: Count = 365


class Review(Table, frozen=True):
    findings_shown: Annotated[int, Meta(ge=1)] = 20
    tick_grace_seconds: Seconds = 2.0


class Git(Table, frozen=True):
    quiet_seconds: Seconds = 30.0


class VaultConfig(Table, frozen=True):
    """The settings of one vault."""

    format: int = 1
    editor: Literal["auto", "offline"] = "auto"
    language: Annotated[str, Meta(pattern=LANGUAGE_CODE)] = ""
    file_names: Literal["title", "kebab-case", "snake_case"] = "title"
    wording: dict[str, str] = {}
    sources: Sources = field(default_factory=Sources)
    lint: Lint = field(default_factory=Lint)
    review: Review = field(default_factory=Review)
    git: Git = field(default_factory=Git)


class Price(Table, frozen=True):
    """Dollars per million tokens."""

    input: Dollars
    output: Dollars


class Claude(Table, frozen=True):
    model: str = "claude-sonnet-5-6"
    effort: Literal["", "low", "medium", "high", "xhigh", "max"] = "medium"
    base_url: str = ""
    workspace_id: str = ""
    daily_cap_dollars: Dollars = 2.0
    parallel_reads: Annotated[int, Meta(ge=1, le=16)] = 3
    backlog_from: Annotated[int, Meta(ge=1)] = 10
    prices: dict[str, Price] = {}


class LocalModel(Table, frozen=True):
    url: str = ""
    model: str = ""
    context_tokens: Annotated[int, Meta(ge=1024)] = 4096  # As Ollama has on most machines.


class OpenAIServer(Table, frozen=True):
    url: str = ""
    model: str = ""
    price: tuple[Dollars, ...] = ()  # For input and output.
    context_tokens: Count = 0
    effort: str = ""

    def __post_init__(self) -> None:
        if len(self.price) not in (0, 2):
            raise ValueError("`price` must be two numbers, as in [0.25, 2.0]")
        if 0 < self.context_tokens < 1024:
            raise ValueError("`context_tokens` must be 1024 or more")


class Search(Table, frozen=True):
    embedding_model: str = "minishlab/potion-retrieval-32M"
    rerank_model: str = "Xenova/ms-marco-MiniLM-L-6-v2"
    deep_model: str = "Xenova/all-MiniLM-L6-v2"


class Agents(Table, frozen=True):
    read_other_notes: bool = False


class UserConfig(Table, frozen=True):
    """The user's settings, which hold for all their vaults."""

    claude: Claude = field(default_factory=Claude)
    openai: OpenAIServer = field(default_factory=OpenAIServer)
    local: LocalModel = field(default_factory=LocalModel)
    search: Search = field(default_factory=Search)
    agents: Agents = field(default_factory=Agents)

    @property
    def embedding_model(self) -> str:
        """Names the embedding model. If it is empty, search uses only keywords and links."""
        return os.environ.get("WIKITEND_EMBEDDING_MODEL", self.search.embedding_model)

    @property
    def rerank_model(self) -> str:
        """Names the reranker. Whoever chose keywords alone is not made to download the default."""
        named = self.search.rerank_model
        is_wanted = self.embedding_model or named != Search().rerank_model
        return os.environ.get("WIKITEND_RERANK_MODEL", named if is_wanted else "")


Settings = TypeVar("Settings", VaultConfig, UserConfig)
NEWEST_FORMAT = 2
# For a vault whose settings are lost. The defaults might send or write more than those did.
CAUTIOUS = VaultConfig(editor="offline", sources=Sources(approve_each=True))
_TYPE_NAMES = {
    "str": "text in quotes",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "array": "a list in [brackets]",
    "object": "a [table]",
}


def user_config_file() -> Path:
    return places.user_config() / "config.toml"


def load_user_config() -> UserConfig:
    file = user_config_file()
    return _convert(_parse(file), UserConfig, file) if file.exists() else UserConfig()


def load_vault_config(root: Path) -> VaultConfig:
    """Reads a vault's settings, or raises ConfigError with the remedy."""
    file = root / places.MARKER
    if not places.is_vault(root):
        raise ConfigError(f"{root} is not a wikitend vault; set it up with `wikitend init`.")
    if not places.has_settings(root):
        return CAUTIOUS
    if not (settings := _parse(file)):
        # As a failed sync leaves it. The defaults would send an offline vault to a model.
        raise ConfigError(f"{file} holds no settings; restore it, or write `format = 1` in it.")
    # Checked first, since a newer format may bring settings that this version would reject.
    if isinstance(version := settings.get("format"), int) and version > NEWEST_FORMAT:
        raise ConfigError(
            f"{root} has vault format {version}, but this wikitend knows only up to "
            f"{NEWEST_FORMAT}; upgrade wikitend."
        )
    return _convert(settings, VaultConfig, file)


def with_settings(text: str, **values: object) -> str:
    """Sets top-level values in the text of a settings file. Its comments stay."""
    import tomlkit

    text = text.removeprefix("\ufeff")
    for name in values.keys() - tomlkit.parse(text).keys():  # It takes the place of its example.
        text = re.sub(rf'\A((?:(?!\[).*\n)*?)# ({name} = "[\w-]*"\r?\n)', r"\1\2", text)
    settings = tomlkit.parse(text)
    settings.update(values)
    return tomlkit.dumps(settings)


def change_vault_settings(root: Path, **values: object) -> None:
    file = (root / places.MARKER).resolve()
    places.replace_file(file, with_settings(file.read_bytes().decode(), **values).encode())


def _parse(file: Path) -> dict[str, object]:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except PermissionError as error:  # A service waits for this to be put right.
        raise Paused(f"{file} cannot be read {explain_os_error(error)}.") from error
    except (OSError, ValueError) as error:
        raise ConfigError(f"{file} is not readable UTF-8 TOML ({error}); correct it.") from error


def _convert(settings: dict[str, object], kind: type[Settings], file: Path) -> Settings:
    try:
        return msgspec.convert(settings, kind)
    except msgspec.ValidationError as error:
        problem = re.sub(r" - at `\$\.", " in `", str(error))
        problem = problem.replace("Object contains unknown field", "There is no setting")
        problem = problem.replace("Invalid enum value", "There is no choice")
        problem = re.sub(r"(?<=ted |got )`(\w+)`", lambda m: _TYPE_NAMES.get(m[1], m[0]), problem)
        raise ConfigError(f"{file}: {problem}; correct or remove that setting.") from error
