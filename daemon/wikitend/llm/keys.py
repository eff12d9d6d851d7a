"""Finds and stores keys. Each belongs to one address, and is never offered to another.

Keys are read for each call, so that a new one works without a restart.
"""

import os
import stat
from pathlib import Path
from urllib.parse import quote, urlsplit

from wikitend.core import places
from wikitend.errors import ModelUnavailable

ANTHROPIC_VARIABLE = "ANTHROPIC_API_KEY"
_VARIABLES = {
    "https://api.openai.com": "OPENAI_API_KEY",
    "https://openrouter.ai": "OPENROUTER_API_KEY",
    "https://generativelanguage.googleapis.com": "GEMINI_API_KEY",
    "https://api.deepseek.com": "DEEPSEEK_API_KEY",
}


def has_anthropic_key() -> bool:
    return bool(os.environ.get(ANTHROPIC_VARIABLE, "").strip() or key_file())


def key_file() -> Path | None:
    """Returns the file that holds the Anthropic key, if there is one."""
    credentials = os.environ.get("CREDENTIALS_DIRECTORY")  # Where systemd puts a service's.
    files = [Path(credentials, "key")] if credentials else []
    return next(filter(os.path.isfile, [*files, places.user_key()]), None)


def read_key() -> str:
    """Returns the Anthropic key."""
    key, file = os.environ.get(ANTHROPIC_VARIABLE, "").strip(), key_file()
    return checked_key(key, ANTHROPIC_VARIABLE) if key or not file else _key_in(file)


def server_key_file(url: str) -> Path:
    return places.user_config() / "keys" / quote(_origin(url).replace("://", "-"), safe="")


def read_server_key(url: str) -> str:
    """Returns the key for an OpenAI-style server: a stored one, else its service's variable."""
    if os.path.isfile(file := server_key_file(url)):
        return _key_in(file)
    # Whoever points OpenAI's clients at a gateway has the gateway's key in OpenAI's variable.
    gateway = os.environ.get("OPENAI_BASE_URL", "")
    variables = {
        _origin(gateway) if gateway and name == "OPENAI_API_KEY" else origin: name
        for origin, name in _VARIABLES.items()
    }
    name = variables.get(_origin(url), "")
    return checked_key(key, name) if (key := os.environ.get(name, "").strip()) else ""


def checked_key(key: str, origin: str) -> str:
    """Returns the key, unless `origin` holds more than a key, such as quotes or a name."""
    if (
        not key
        or not key.isascii()
        or not key.isprintable()
        or set(key) & set(" \"'")
        or "_KEY=" in key
    ):
        raise ModelUnavailable(f"{origin} must hold the key and nothing else; correct it.")
    return key


def save_key(file: Path, key: str) -> None:
    places.private_folder(file.parent)
    if file.exists():
        file.chmod(0o600)  # The new file takes the old one's mode.
    places.replace_file(file, f"{key}\n".encode())


def _origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}".lower()


def _key_in(file: Path) -> str:
    try:
        # systemd guards its credentials itself, and may give them a group.
        if file.is_relative_to(places.user_config()) and stat.S_IMODE(file.stat().st_mode) & 0o077:
            raise ModelUnavailable(f"Other users can read {file}; run `chmod 600` on it.")
        return checked_key(file.read_text(encoding="utf-8-sig").strip(), str(file))
    except (OSError, ValueError) as error:
        raise ModelUnavailable(f"{file} is not readable UTF-8 text; save it again.") from error
