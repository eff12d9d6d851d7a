"""Keeps slow work out of the daemon's own process.

There it would share one core with drops and searches, and the libraries and memory that it takes
would stay for good. A command that soon ends has no such worry, and does the work itself.
"""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TypeVar, TypeVarTuple

from wikitend.app.workspace import Workspace
from wikitend.core.background import Child, ChildPool, call_in_child, in_daemon

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")

# The child that has indexed many sources reads them next, with its code and word lists loaded.
source_children = ChildPool(idle_seconds=2)


def run_slow_work(
    ws: Workspace,
    work: Callable[[Workspace, *Arguments], Result],
    *arguments: *Arguments,
    child: Child | None = None,
) -> Result:
    """Returns `work(ws, *arguments)`. In a daemon, a child does it on a workspace of its own.

    The work may commit, so the caller must not hold the vault's lock. It cannot see the queues.
    A caller with many calls to make may bring its own `child`.
    """
    if not in_daemon.is_set():
        return work(ws, *arguments)
    generation, call = ws.catalog.generation, child.call if child else call_in_child
    try:
        result, lines, problems = call(_on_own_workspace, ws.root, work, arguments)
    except LookupError:
        if ws.catalog.generation == generation:
            raise
        # A page went between two of its queries.
        result, lines, problems = call(_on_own_workspace, ws.root, work, arguments)
    for line in lines:
        if line in problems:  # Each child finds a missing search model anew.
            ws.catalog.models.tell_once(line)
        else:
            ws.report(line)
    return result


def _on_own_workspace(
    root: Path, work: Callable[..., Result], arguments: tuple[object, ...]
) -> tuple[Result, list[str], set[str]]:
    lines: list[str] = []
    with closing(Workspace(root, lines.append)) as ws:
        return work(ws, *arguments), lines, ws.catalog.models.told
