"""Looks the whole wiki over. Each module here is one check, with the fixes that it offers."""

from wikitend.jobs.workspace import Workspace
from wikitend.model.finding import Finding


def lint(ws: Workspace) -> list[Finding]:
    """Every finding that was not dismissed, the most important first. Rewrites the review note."""
    # The review note imports the checks, and so this package.
    from wikitend.jobs.lint.checks import run_all, without_echoes
    from wikitend.jobs.review.notes import publish

    found = run_all(ws)
    publish(ws, found)
    return [entry.finding for entry in without_echoes(found)]
