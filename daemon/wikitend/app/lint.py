"""Runs every check on the whole vault, and lists what they find in the review note.

Most modules are imported late, so that they load while a child reads a large vault's notes.
"""

from wikitend.app.slow_work import run_slow_work
from wikitend.app.tended_vault import TendedVault
from wikitend.app.workspace import Workspace
from wikitend.checks import second_core
from wikitend.core.background import in_daemon
from wikitend.core.finding import Finding


def lint(ws: TendedVault) -> list[Finding]:
    """Returns every finding that was not dismissed, the most important first."""
    if not in_daemon.is_set():
        _begin_reading(ws)
        ws.blocked()  # This loads git, which would otherwise be left until the child is idle.

    from wikitend.app.review import publish
    from wikitend.app.review.state import find_all

    publish(ws, everything := find_all(ws, run_slow_work(ws, _run_checks)))
    return [finding.without_fixes() for finding in everything]


def _begin_reading(ws: Workspace) -> None:
    if ws.catalog.lint.notes_without_memos() > second_core.FEWEST_NOTES:
        second_core.start_child()

    from wikitend.checks.note_readings import begin_reading

    begin_reading(ws.view)


def _run_checks(ws: Workspace) -> list[Finding]:
    _begin_reading(ws)

    from wikitend.app.model_queue.judging import queue_doubtful_pairs
    from wikitend.checks import registry

    found = registry.run(ws.view)
    queue_doubtful_pairs(ws)
    return [finding.without_fixes() for finding in found]
