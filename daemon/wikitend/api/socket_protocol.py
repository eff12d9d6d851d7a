"""Speaks the protocol of the daemon's socket: one request a connection, one JSON object a line.

    → {"version", "operation", "arguments", "callbacks": [name, ...]}
    ← {"callback", "arguments", "reply": bool}    any number; → {"result"} where a reply is wanted
    ← {"result"} or {"error", "message"}

`wikitend search` loads little besides this module, so it imports nothing slow.
"""

from __future__ import annotations

import hashlib
import json
import os
import socket
from collections.abc import Callable, Mapping
from pathlib import Path

from wikitend import errors
from wikitend.core import places
from wikitend.core.version import VERSION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LONGEST_SOCKET_PATH = 103  # Bytes, on macOS; Linux allows four more.


class NoDaemon(Exception):
    """Nothing listens on the vault's socket."""


def socket_path(root: Path) -> Path:
    path = places.vault_cache(root) / "socket"
    if len(encoded := os.fsencode(path)) <= LONGEST_SOCKET_PATH:
        return path
    # Not TMPDIR, on which a service and a shell may disagree.
    folder = Path(f"/tmp/wikitend-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    if (found := folder.lstat()).st_uid != os.getuid() or found.st_mode & 0o077:
        raise errors.ConfigError(f"{folder} is not yours alone; remove it, or shorten {path}.")
    return folder / hashlib.sha256(encoded).hexdigest()[:16]


class Channel:
    """Sends and receives JSON messages on a connection. Raises EOFError once it is gone."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._lines = connection.makefile("rb")

    def send(self, **message: object) -> None:
        try:
            self._connection.sendall(json.dumps(message).encode() + b"\n")
        except OSError as error:
            raise EOFError from error

    def receive(self) -> Any:
        try:
            line = self._lines.readline()
        except OSError as error:
            raise EOFError from error
        if not line.endswith(b"\n"):
            raise EOFError
        return json.loads(line)

    def close(self) -> None:
        self._lines.close()
        self._connection.close()


def connect(path: Path) -> Channel:
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.connect(os.fspath(path))
    except (FileNotFoundError, NotADirectoryError, ConnectionRefusedError):
        connection.close()
        raise NoDaemon from None
    return Channel(connection)


def request(
    path: Path,
    operation: str,
    arguments: Mapping[str, object],
    callbacks: Mapping[str, Callable[..., object]] = {},
) -> Any:
    """Have the daemon at `path` do one operation. Everything passed and returned is plain JSON."""
    channel = connect(path)
    try:
        channel.send(
            version=VERSION, operation=operation, arguments=arguments, callbacks=list(callbacks)
        )
        while "callback" in (message := channel.receive()):
            result = callbacks[message["callback"]](*message["arguments"])
            if message["reply"]:
                channel.send(result=result)
    except EOFError:
        raise errors.Paused(
            "The daemon stopped before it answered; see `wikitend history`, then try again."
        ) from None
    finally:
        channel.close()
    if "error" in message:
        raise getattr(errors, message["error"], errors.WikitendError)(message["message"])
    return message["result"]
