"""Works out which model answers, at what address and at what price."""

import os
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from msgspec import Struct

from wikitend.core.config import Claude, OpenAIServer, Price, UserConfig
from wikitend.errors import ConfigError, ModelUnavailable
from wikitend.llm.keys import has_anthropic_key

PRICES = {
    "claude-sonnet-5-6": Price(2, 10),
    "claude-sonnet-5-5": Price(2, 10),
    "claude-sonnet-5": Price(2, 10),
    "claude-opus-5-6": Price(4, 20),
    "claude-opus-5-5": Price(4, 20),
    "claude-opus-5": Price(5, 25),
    "claude-fable-5-1": Price(10, 50),
    "claude-haiku-5-5": Price(0.10, 0.50),
    "claude-haiku-4-5": Price(1, 5),
}
WITHOUT_EFFORT = "claude-haiku-4-5"
CLAUDE_CONTEXT_TOKENS = 200_000  # The smallest of any model.
HOSTED_CONTEXT_TOKENS = 64_000
LOCAL_CONTEXT_TOKENS = 4_096  # As Ollama and LM Studio have unless told otherwise.
SILENCE_SECONDS = 300.0
LOCAL_SILENCE_SECONDS = 1_800.0  # On a CPU, the first word may take long.
_PRIVATE_DOMAINS = (".localhost", ".local", ".lan", ".internal", ".home.arpa", ".ts.net")


class Endpoint(Struct, frozen=True):
    """A model, with all that is needed to call it and to price the call."""

    model: str
    url: str  # Empty for Anthropic's own.
    local: bool  # It costs nothing, has a small context, and takes one call at a time.
    context_tokens: int
    price: Price | None
    effort: str = ""
    workspace_id: str = ""
    transport: str = "anthropic"  # The name of a module in `transports/`.
    trial_key: str = ""  # While a key is being tried. Otherwise it is read for each call.

    @property
    def who(self) -> str:
        """Names the model at the start of a message."""
        if self.local:
            return "The local model"
        return "Claude" if self.transport == "anthropic" else f"The model {self.model}"

    @property
    def has_batches(self) -> bool:
        return self.transport == "anthropic" and not self.local

    @property
    def silence_seconds(self) -> float:
        return LOCAL_SILENCE_SECONDS if self.local else SILENCE_SECONDS

    def dollars(self, input_tokens: float, output_tokens: float) -> float:
        if self.price is None:
            raise ModelUnavailable(
                f"The price of {self.model} is unknown, so the cap cannot be kept; "
                "give it with `wikitend connect --price INPUT OUTPUT`."
            )
        return (input_tokens * self.price.input + output_tokens * self.price.output) / 1e6


def configured_endpoint(user: UserConfig) -> Endpoint | None:
    """Returns the model that the settings name, or None if the user has set none up."""
    if user.openai.url:
        return server_endpoint(user.openai)
    if (local := user.local).url:
        url = checked_url(local.url, "url").removesuffix("/v1")
        return Endpoint(local.model or "local", url, True, local.context_tokens, Price(0, 0))
    return claude_endpoint(user.claude) if has_anthropic_key() else None


def claude_endpoint(claude: Claude) -> Endpoint:
    url = claude.base_url or os.environ.get("ANTHROPIC_BASE_URL", "")
    return Endpoint(
        model=claude.model,
        url=url and checked_url(url, "base_url").removesuffix("/v1"),
        local=False,
        context_tokens=CLAUDE_CONTEXT_TOKENS,
        price=(PRICES | claude.prices).get(claude.model),
        effort="" if claude.model.startswith(WITHOUT_EFFORT) else claude.effort,
        workspace_id=claude.workspace_id or os.environ.get("ANTHROPIC_WORKSPACE_ID", "").strip(),
    )


def server_endpoint(server: OpenAIServer) -> Endpoint:
    """Describes an OpenAI-style server. One on the user's own network is free, unless priced."""
    url = checked_url(server.url, "url").removesuffix("/chat/completions")
    nearby = is_nearby(url)
    if url.startswith("http://") and not nearby:
        raise ConfigError(
            f"{url} would get your notes and key unencrypted; give its https:// address."
        )
    price = Price(*server.price) if server.price else None
    local = nearby and price is None
    return Endpoint(
        model=server.model or "local",
        url=url if urlsplit(url).path else f"{url}/v1",
        local=local,
        context_tokens=server.context_tokens
        or (LOCAL_CONTEXT_TOKENS if local else HOSTED_CONTEXT_TOKENS),
        price=Price(0, 0) if local else price,
        effort=server.effort or ("none" if local else ""),
        transport="openai",
    )


def is_nearby(url: str) -> bool:
    """Tells whether an address is on this machine or on a private network."""
    host = urlsplit(url).hostname or ""
    try:
        return not ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith(_PRIVATE_DOMAINS)


def checked_url(url: str, setting: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url := url.strip())
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return url.rstrip("/")
    raise ConfigError(
        f"The model's `{setting}` must be an address that starts with http:// or https://; "
        "correct it."
    )
