"""Finds the checks in this package, and runs them on the whole vault or on a few notes."""

from collections.abc import Callable, Iterable
from importlib import import_module
from pkgutil import iter_modules

from msgspec.structs import replace

from wikitend import checks
from wikitend.checks.check import Scope
from wikitend.core.decision import DISMISSED
from wikitend.core.finding import KINDS, Finding
from wikitend.plans.view import WikiView

CHECKS: dict[str, Callable[[WikiView, Scope], list[Finding]]] = {
    module.name: findings
    for module in iter_modules(checks.__path__)
    if (findings := getattr(import_module(f"{checks.__name__}.{module.name}"), "findings", None))
}
# These go last, as they wait for the notes' prose, which a child may be reading meanwhile.
_ON_PROSE = ("conflicts", "missing_links", "missing_pages", "orphans")
_RANKS = {kind: rank for rank, kind in enumerate(KINDS)}


def run(view: WikiView, names: Iterable[str] = CHECKS, scope: Scope = None) -> list[Finding]:
    in_order = sorted(names, key=_ON_PROSE.__contains__)
    return [replace(found, check=name) for name in in_order for found in CHECKS[name](view, scope)]


def still_open(view: WikiView, findings: Iterable[Finding]) -> list[Finding]:
    """Drops dismissed and repeated findings, and puts the rest in the order of their worth."""
    dismissed = view.decisions.all(DISMISSED)
    unique = {f.id: f for f in findings if f.id not in dismissed and f.group_id not in dismissed}
    return sorted(
        unique.values(), key=lambda f: (f.is_elsewhere, _RANKS[f.kind], -f.weight, f.paths, f.id)
    )
