"""Runs every check on the whole vault, and lists what they find in the review note.

Most modules are imported late. A large vault's first reading begins before they load, and a
daemon's child needs only those of the checks.
"""

from wikitend.app.slow_work import run_slow_work
from wikitend.app.tended_vault import TendedVault
from wikitend.app.workspace import Workspace
from wikitend.core.finding import Finding


def lint(ws: TendedVault) -> list[Finding]:
    """Returns every finding that was not dismissed, the most important first."""
    checked = run_slow_work(ws, _run_checks)

    from wikitend.app.review import publish
    from wikitend.app.review.state import find_all

    publish(ws, everything := find_all(ws, checked))
    return [finding.without_fixes() for finding in everything]


def _run_checks(ws: Workspace) -> list[Finding]:
    from wikitend.checks.note_readings import begin_reading

    begin_reading(ws.view)

    from wikitend.app.model_queue.judging import queue_doubtful_pairs
    from wikitend.checks import registry

    found = registry.run(ws.view)
    queue_doubtful_pairs(ws)
    return [finding.without_fixes() for finding in found]
