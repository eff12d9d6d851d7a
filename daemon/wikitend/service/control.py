"""Installs, starts and stops a vault's service."""

import os
from pathlib import Path

from msgspec import Struct

from wikitend.api import socket_protocol
from wikitend.core.waiting import wait_until
from wikitend.errors import Refused, UsageError, WikitendError
from wikitend.llm.keys import key_file
from wikitend.service.managers import Manager, manager_for
from wikitend.service.settings import check_settings

PATIENCE_SECONDS = 30


class Service(Struct, frozen=True):
    name: str
    file: str
    installed: bool
    running: bool  # As the service manager sees it.
    answers: bool  # A daemon does, whoever started it.


def status(root: Path) -> Service:
    manager = manager_for(root)
    installed = manager.file.exists()
    running = installed and manager.running()
    return Service(manager.name, str(manager.file), installed, running, answers(root))


def install(root: Path) -> Service:
    """Installs and starts the service. One that is there restarts, so that it runs this version."""
    check_settings(root)
    manager = manager_for(root)
    definition = manager.definition()
    manager.check()
    _refuse_rival(manager)
    _stop(manager)
    manager.file.parent.mkdir(parents=True, exist_ok=True)
    manager.file.write_bytes(definition)
    manager.enable()
    return start(root)


def uninstall(root: Path) -> Service:
    manager = manager_for(root)
    if manager.file.exists():
        _stop(manager)
        manager.disable()
        manager.file.unlink(missing_ok=True)
    return status(root)


def start(root: Path) -> Service:
    manager = _installed(root)
    manager.check()
    _refuse_rival(manager)
    manager.start()
    if not wait_until(lambda: answers(root), PATIENCE_SECONDS, every=0.1):
        raise WikitendError(
            "The service was started, but its daemon does not answer; see `wikitend service logs`."
        )
    return status(root)


def stop(root: Path) -> Service:
    _stop(_installed(root))
    return status(root)


def advice() -> list[str]:
    """Warns of what works in this shell but would not in the service."""
    if not os.environ.get("ANTHROPIC_API_KEY") or key_file():
        return []
    return [
        "A service does not see ANTHROPIC_API_KEY, so it reads offline; for Claude, store the key "
        "with `wikitend connect claude`."
    ]


def answers(root: Path) -> bool:
    """Tells whether a daemon answers on the vault's socket."""
    try:
        socket_protocol.request(socket_protocol.socket_path(root), "daemon_state", {})
    except socket_protocol.NoDaemon:
        return False
    except WikitendError:
        pass  # Another version's refusal is an answer.
    return True


def _installed(root: Path) -> Manager:
    manager = manager_for(root)
    if not manager.file.exists():
        raise UsageError(f"{root} has no service; make one with `wikitend service install`.")
    return manager


def _refuse_rival(manager: Manager) -> None:
    if answers(manager.root) and not manager.running():
        raise Refused(f"`wikitend run` is already tending {manager.root}; stop it first.")


def _stop(manager: Manager) -> None:
    was_running = manager.running()
    manager.stop()
    if was_running:  # launchctl does not wait.
        wait_until(lambda: not (manager.running() or answers(manager.root)), PATIENCE_SECONDS, 0.1)
