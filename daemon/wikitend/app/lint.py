"""Runs every check on the whole vault, and lists what they find in the review note."""

from wikitend.app.model_queue.judging import queue_doubtful_pairs
from wikitend.app.review import publish
from wikitend.app.review.state import find_all
from wikitend.app.slow_work import run_slow_work
from wikitend.app.tended_vault import TendedVault
from wikitend.app.workspace import Workspace
from wikitend.checks import registry
from wikitend.core.finding import Finding


def lint(ws: TendedVault) -> list[Finding]:
    """Returns every finding that was not dismissed, the most important first."""
    everything = find_all(ws, run_slow_work(ws, _run_checks))
    publish(ws, everything)
    return [finding.without_fixes() for finding in everything]


def _run_checks(ws: Workspace) -> list[Finding]:
    found = registry.run(ws.view)
    queue_doubtful_pairs(ws)
    return [finding.without_fixes() for finding in found]
