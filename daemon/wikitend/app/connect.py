"""Sets a model up for all of the user's vaults: it is tried with one small call, and then saved."""

from collections.abc import MutableMapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import msgspec
import tomlkit
from msgspec import Struct
from msgspec.structs import replace

from wikitend.core import places
from wikitend.core.config import OpenAIServer, Price, UserConfig, load_user_config, user_config_file
from wikitend.errors import ModelUnavailable, UsageError
from wikitend.llm import keys
from wikitend.llm.client import Client
from wikitend.llm.endpoint import Endpoint, checked_url, claude_endpoint, is_nearby, server_endpoint
from wikitend.llm.faults import KeyRefused
from wikitend.llm.request import Json, Prompt

# By the name that `connect` takes: what people call it, and its address. Claude has its own API.
SERVICES = {
    "claude": ("Claude, with an Anthropic API key", ""),
    "openai": ("OpenAI", "https://api.openai.com/v1"),
    "openrouter": ("OpenRouter", "https://openrouter.ai/api/v1"),
    "gemini": ("Gemini", "https://generativelanguage.googleapis.com/v1beta/openai"),
    "deepseek": ("DeepSeek", "https://api.deepseek.com/v1"),
    "ollama": ("Ollama, on this machine", "http://127.0.0.1:11434/v1"),
    "lmstudio": ("LM Studio, on this machine", "http://127.0.0.1:1234/v1"),
    "llama.cpp": ("llama.cpp, on this machine", "http://127.0.0.1:8080/v1"),
}
_TRIAL = Prompt(
    "connect", "This tests a connection.", 'Reply with {"ready": true}.', max_tokens=1_000
)


class _Ready(Struct):
    ready: bool


class Connection:
    """A model that is being set up. Nothing is stored before `save`.

    It starts from the settings that the user has for the same service, so that one value can be
    changed alone.
    """

    def __init__(self, url: str) -> None:
        """`url` is an OpenAI-style base address, or empty for Claude."""
        self._user = user = load_user_config()
        self.key = ""  # A new one.
        self.claude = user.claude
        self.server: OpenAIServer | None = None
        self._listed: dict[str, Json] | None = None
        if url and urlsplit(url := checked_url(url, "url")).hostname != "api.anthropic.com":
            url = server_endpoint(OpenAIServer(url)).url
            current = _current_server(user)
            self._is_current = bool(current and server_endpoint(current).url == url)
            self.server = (
                replace(current, url=url) if current and self._is_current else OpenAIServer(url)
            )
        else:
            self._is_current = not _current_server(user)
            # A key that is stored must keep its gateway, also where the shell's variables are not.
            found = claude_endpoint(user.claude)
            base_url = user.claude.base_url or found.url
            self.claude = replace(user.claude, base_url=base_url, workspace_id=found.workspace_id)

    @property
    def endpoint(self) -> Endpoint:
        plain = server_endpoint(self.server) if self.server else claude_endpoint(self.claude)
        return replace(plain, trial_key=self.key)

    @property
    def model(self) -> str:
        return self.server.model if self.server else self.claude.model

    def needs_key(self, ask_server: bool) -> bool:
        """Tells whether the service takes a key. Few servers on the user's own network do."""
        if not self.server or not is_nearby(self.server.url):
            return True
        try:
            if ask_server:
                self.models()
        except ModelUnavailable as fault:
            return isinstance(fault, KeyRefused)
        return False

    def known_key(self) -> str:
        """Returns the key that is stored or in the environment for this service, if any."""
        with suppress(ModelUnavailable):
            return keys.read_server_key(self.server.url) if self.server else keys.read_key()
        return ""

    def models(self) -> dict[str, Json]:
        """Asks the server what models it has. Not every server can say."""
        from wikitend.llm.transports.openai import list_models

        if self._listed is None:
            self._listed = list_models(self.endpoint) if self.server else {}
        return self._listed

    def choose_model(self, name: str) -> None:
        if not self.server:
            self.claude = replace(self.claude, model=name)
        elif name != self.server.model:
            self.server = OpenAIServer(self.server.url, name)

    def set_price(self, dollars_in: float, dollars_out: float) -> None:
        if self.server:
            self.server = replace(self.server, price=(dollars_in, dollars_out))
        else:
            prices = self.claude.prices | {self.model: Price(dollars_in, dollars_out)}
            self.claude = replace(self.claude, prices=prices)

    def set_context(self, tokens: int) -> None:
        if not self.server or tokens < 1024:
            raise UsageError("A context size is for an OpenAI-style server, and is 1024 or more.")
        self.server = replace(self.server, context_tokens=tokens)

    def take_listed_facts(self) -> None:
        """Fills in the context size and the price, where the server lists them with its models."""
        if not (server := self.server):
            return
        with suppress(ModelUnavailable):
            listed = self.models().get(server.model, {})
            # As OpenRouter, vLLM and llama.cpp name it.
            sizes = listed.get("context_length"), listed.get("max_model_len")
            tokens = next(filter(None, (*sizes, (listed.get("meta") or {}).get("n_ctx"))), 0)
            if not server.context_tokens and isinstance(tokens, int) and tokens >= 1024:
                self.set_context(tokens)
            with suppress(KeyError, TypeError, ValueError):
                price = [
                    round(float(listed["pricing"][x]) * 1e6, 6) for x in ("prompt", "completion")
                ]
                if not server.price and min(price) >= 0:
                    self.set_price(*price)

    def test(self) -> None:
        """Makes one small call, which goes into the ledger. Raises if the model cannot serve."""
        client = Client(places.user_config(), self.endpoint, self.claude.daily_cap_dollars)
        client.try_out(_TRIAL, _Ready)

    def save(self) -> None:
        """Stores the key and the settings. All else in the settings file stays, comments too."""
        if self.key:
            keys.save_key(self._key_file(), self.key)
        settings = _read_settings()
        _update(settings, "claude", self._user.claude, self.claude)
        _update(settings, "openai", self._user.openai, self.server or OpenAIServer())
        _update(settings, "local", self._user.local, replace(self._user.local, url=""))
        _write_settings(settings)

    def remove(self) -> bool:
        """Forgets this service and its stored key, and tells whether either was there."""
        was_stored = self._key_file().exists() or bool(self.server and self._is_current)
        self._key_file().unlink(missing_ok=True)
        if self._is_current:
            self.server, self.claude = None, self._user.claude
            self.save()
        return was_stored

    def _key_file(self) -> Path:
        return keys.server_key_file(self.server.url) if self.server else places.user_key()


def current_url(user: UserConfig) -> str:
    """Returns the address of the server that is in use, or "" for Claude."""
    return server.url if (server := _current_server(user)) else ""


def _current_server(user: UserConfig) -> OpenAIServer | None:
    if user.openai.url:
        return user.openai
    local = user.local
    return OpenAIServer(local.url, local.model, (), local.context_tokens) if local.url else None


def _read_settings() -> tomlkit.TOMLDocument:
    file = user_config_file()
    return tomlkit.parse(file.read_text(encoding="utf-8-sig") if file.exists() else "")


def _write_settings(settings: tomlkit.TOMLDocument) -> None:
    places.private_folder(places.user_config())
    places.replace_file(user_config_file().resolve(), tomlkit.dumps(settings).encode())


def _update(settings: MutableMapping[str, Any], table: str, was: Struct, now: Struct) -> None:
    """Writes the settings of one table that have changed."""
    defaults = type(now)()
    for name in now.__struct_fields__:
        if (value := getattr(now, name)) == getattr(was, name):
            continue
        section = settings.setdefault(table, tomlkit.table())
        if value == getattr(defaults, name):
            section.pop(name, None)
        else:
            section[name] = msgspec.json.decode(msgspec.json.encode(value))
