"""Runs a method of `Wiki` in the daemon if there is one, and in the caller's process if not.

Arguments and results cross the socket as JSON and get their types back from the annotations. An
argument annotated as a `Callable` stays with the caller, and the daemon calls it back.
"""

import inspect
import logging
import os
import threading
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from functools import cached_property, partial, wraps
from types import NoneType, UnionType
from typing import (
    TYPE_CHECKING,
    Any,
    Concatenate,
    ParamSpec,
    Self,
    TypeVar,
    get_args,
    get_origin,
    get_type_hints,
)

import msgspec

from wikitend.api import socket_protocol
from wikitend.api.vaults import find_vault
from wikitend.core.results import Progress
from wikitend.errors import UsageError

if TYPE_CHECKING:
    from wikitend.app.tended_vault import TendedVault

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Owner = TypeVar("Owner", bound="Caller")

OPERATIONS: dict[str, "Operation"] = {}
log = logging.getLogger("wikitend")


class Operation:
    """One method of `Wiki`, with what is needed to call it across the socket."""

    def __init__(self, body: Callable[..., Any], writes: bool, shared: bool, indexed: bool) -> None:
        self.name = body.__name__.lstrip("_")
        self.body = body
        self.writes = writes
        self.shared = shared or not writes
        self.indexed = indexed
        self.signature = inspect.signature(body)

    @cached_property
    def types(self) -> dict[str, Any]:
        return get_type_hints(self.body)

    @cached_property
    def callbacks(self) -> dict[str, tuple[list[Any], Any]]:
        """Gives the types that each callback takes and returns."""
        return {
            name: get_args(option)
            for name, hint in self.types.items()
            for option in (get_args(hint) if isinstance(hint, UnionType) else (hint,))
            if get_origin(option) is Callable
        }

    def wants_reply(self, callback: str) -> bool:
        return self.callbacks[callback][1] not in (None, NoneType)

    def typed(self, arguments: Mapping[str, object]) -> dict[str, Any]:
        """Converts plain arguments to their types, in the same way on both sides of the socket."""
        typed = {}
        for name, value in arguments.items():
            try:
                typed[name] = msgspec.convert(value, self.types[name])
            except (KeyError, TypeError, msgspec.ValidationError) as error:
                raise UsageError(f"{self.name} cannot take that `{name}`: {error}.") from error
        return typed

    def relay(self, name: str, callback: Callable[..., object], *plain: object) -> object:
        """Calls the caller's callback with arguments that came from the daemon as JSON."""
        result = callback(*map(msgspec.convert, plain, self.callbacks[name][0]))
        return msgspec.to_builtins(result) if self.wants_reply(name) else None


def operation(
    *, writes: bool = True, shared: bool = False, indexed: bool = True
) -> Callable[
    [Callable[Concatenate[Owner, Arguments], Result]],
    Callable[Concatenate[Owner, Arguments], Result],
]:
    """Make a method an operation. Its body runs where the workspace is, as `self._ws`.

    Those that write take turns with each other and with the daemon's own work, unless `shared`:
    for one that spends its time waiting for a model. Unless `indexed` is false, the catalog has
    caught up with the files before the body starts.
    """

    def declare(body: Callable[..., Result]) -> Callable[..., Result]:
        declared = Operation(body, writes, shared, indexed)
        OPERATIONS[declared.name] = declared

        @wraps(body)
        def method(self: Caller, /, *args: object, **kwargs: object) -> Any:
            arguments = declared.signature.bind(self, *args, **kwargs).arguments
            del arguments["self"]
            return self._perform(declared, arguments)

        return method

    return declare


class Caller:
    """The base of `Wiki`: finds the vault, and sends each operation to where it can run."""

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        report: Callable[[str], None] = log.info,
        progress: Progress | None = None,
    ) -> None:
        self.root = find_vault(path)
        self._socket = socket_protocol.socket_path(self.root)
        self._report = report
        self._progress = progress
        self._workspace: TendedVault | None = None
        self._opening = threading.Lock()
        self._turn = threading.RLock()

    def close(self) -> None:
        """Release the catalog, if it was opened. A later call opens it again."""
        with self._opening:
            if self._workspace:
                self._workspace.close()
            self._workspace = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def _ws(self) -> "TendedVault":
        assert self._workspace, "Only the body of an operation has a workspace."
        return self._workspace

    def _perform(self, operation: Operation, arguments: dict[str, Any]) -> Any:
        given = {name: arguments.pop(name) for name in operation.callbacks if name in arguments}
        callbacks = {name: callback for name, callback in given.items() if callback}
        plain = msgspec.to_builtins(arguments)
        relays = {name: partial(operation.relay, name, call) for name, call in callbacks.items()}
        try:
            result = socket_protocol.request(self._socket, operation.name, plain, relays)
        except socket_protocol.NoDaemon:
            pass
        else:
            return msgspec.convert(result, operation.types["return"])
        typed = operation.typed(plain)
        with nullcontext() if operation.shared else self._turn:
            self._open(operation.indexed)
            return operation.body(self, **typed, **callbacks)

    def _open(self, indexed: bool) -> None:
        from wikitend.app.tended_vault import TendedVault

        with self._opening:
            if self._workspace:
                self._workspace.reload()
            else:
                self._workspace = TendedVault(self.root, self._report)
            if indexed:
                self._workspace.catalog.refresh(progress=self._progress)
