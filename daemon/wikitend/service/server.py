"""Answers clients on the daemon's socket."""

import os
import socket
import threading
import time
from collections.abc import Callable
from contextlib import closing, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from wikitend import errors
from wikitend.api.operation import OPERATIONS, Operation
from wikitend.api.socket_protocol import Channel
from wikitend.core import places
from wikitend.core.error_messages import explain
from wikitend.core.version import VERSION
from wikitend.service.turns import Turns

PATIENCE_SECONDS = 30  # With a client that neither sends its request nor reads what it is sent.
SPARE_THREADS = 4


class SocketRequest(msgspec.Struct):
    version: str
    operation: str
    arguments: dict[str, Any] = {}
    callbacks: list[str] = []


class Server:
    """Listens on the socket, and runs each request in a thread."""

    def __init__(
        self, path: Path, turns: Turns, perform: Callable[[Operation, dict[str, Any]], object]
    ) -> None:
        """The caller holds the vault's daemon lock, so a socket that is there is a dead one's."""
        self._path = path
        self._turns = turns
        self._perform = perform
        self._idle = 0
        self._counting = threading.Lock()
        self._closed = False
        places.private_folder(path.parent)
        path.unlink(missing_ok=True)
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(os.fspath(path))
        path.chmod(0o600)
        self._listener.listen(socket.SOMAXCONN)
        self._add_thread()

    @property
    def reachable(self) -> bool:
        return self._path.is_socket()

    def close(self) -> None:
        self._closed = True
        self._path.unlink(missing_ok=True)
        with suppress(OSError):  # Wakes the threads in accept(), where the system allows it.
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _add_thread(self) -> None:
        self._idle += 1
        threading.Thread(target=self._accept, name="socket", daemon=True).start()

    def _accept(self) -> None:
        """The thread that accepts also answers, to save a hand-over. Another takes its place."""
        while not self._closed:
            try:
                connection, _ = self._listener.accept()
            except OSError:
                time.sleep(0.1)  # Closed, or out of descriptors for now.
                continue
            with self._counting:
                self._idle -= 1
                if not self._idle:
                    self._add_thread()
            connection.settimeout(PATIENCE_SECONDS)
            with closing(Channel(connection)) as channel, suppress(EOFError):
                self._answer(channel, connection)
            with self._counting:
                if self._idle >= SPARE_THREADS:
                    return
                self._idle += 1

    def _answer(self, channel: Channel, connection: socket.socket) -> None:
        try:
            operation, request = _read_request(channel)
            arguments = operation.typed(request.arguments)
            for name in request.callbacks:
                arguments[name] = partial(self._call_back, channel, connection, operation, name)
            result = msgspec.to_builtins(self._perform(operation, arguments))
        except EOFError:
            raise  # The client has gone.
        except Exception as error:
            known = (kind for kind in type(error).__mro__ if kind.__module__ == errors.__name__)
            channel.send(error=next(known, errors.WikitendError).__name__, message=explain(error))
        else:
            channel.send(result=result)

    def _call_back(
        self,
        channel: Channel,
        connection: socket.socket,
        operation: Operation,
        name: str,
        *arguments: object,
    ) -> object:
        reply = operation.wants_reply(name)
        channel.send(callback=name, arguments=msgspec.to_builtins(arguments), reply=reply)
        if not reply:
            return None
        connection.settimeout(None)  # A person is thinking.
        with nullcontext() if operation.shared else self._turns.set_aside():
            result = channel.receive()["result"]
        connection.settimeout(PATIENCE_SECONDS)
        return msgspec.convert(result, operation.callbacks[name][1])


def _read_request(channel: Channel) -> tuple[Operation, SocketRequest]:
    try:
        request = msgspec.convert(channel.receive(), SocketRequest)
    except ValueError as error:
        raise errors.UsageError(f"That is not a wikitend request: {error}.") from error
    if request.version != VERSION:
        raise errors.Paused(
            f"The daemon is wikitend {VERSION} and this is {request.version}; restart it, "
            "as `wikitend service install` does."
        )
    operation = OPERATIONS.get(request.operation)
    if not operation or not operation.callbacks.keys() >= set(request.callbacks):
        raise errors.UsageError(f"The daemon does not know {request.operation} in that form.")
    return operation, request
