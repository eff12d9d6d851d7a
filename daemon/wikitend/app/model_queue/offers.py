"""Asks the user whether to pay for many sources, and what to do with a source that failed."""

from collections import defaultdict
from math import ceil
from posixpath import basename

from wikitend.app.model_queue.waiting_sources import (
    ACCEPTED,
    IN_BATCHES,
    NOW,
    Stage,
    WaitingSource,
    WaitingSources,
)
from wikitend.checks.check import box
from wikitend.core import actions
from wikitend.core.decision import READ_OFFLINE
from wikitend.core.finding import Choice, Finding, finding_id
from wikitend.editors.model.estimate import likely_dollars
from wikitend.llm.endpoint import Endpoint
from wikitend.pages.decisions_note import decide
from wikitend.pages.draft import Draft
from wikitend.plans.view import WikiView


def _read_with_model(
    view: WikiView, draft: Draft, how: str, what: str, offers: tuple[str, ...]
) -> None:
    words = f"Have the model read {what}{' in batches' if how == IN_BATCHES else ''}"
    for offer in offers:
        decide(draft, ACCEPTED, offer, f"{words}.", how)
    draft.describe(actions.REVIEW, words)


def _read_offline(view: WikiView, draft: Draft, sources: list[WaitingSource]) -> None:
    for source in sources:
        decide(draft, READ_OFFLINE, source.digest, f"Read {source.path} offline.")
    draft.describe(actions.REVIEW, f"Read {_named(sources)} offline")


def _try_again(view: WikiView, draft: Draft, sources: list[WaitingSource]) -> None:
    """Takes sources out of parking. That is no lasting decision, so the vault records none."""
    for source in sources:
        source.parked, source.reason = False, ""
    WaitingSources(view.root).save(sources)
    draft.describe(actions.REVIEW, f"Try {_named(sources)} again")


def findings(
    staged: dict[Stage, list[WaitingSource]], endpoint: Endpoint, cap: float
) -> list[Finding]:
    offered: dict[bool, list[WaitingSource]] = defaultdict(list)
    for source in staged[Stage.OFFERED]:
        offered[source.again].append(source)
    parked: dict[str, list[WaitingSource]] = defaultdict(list)
    for source in staged[Stage.PARKED]:
        parked[source.reason].append(source)
    offers = [_offer(sources, endpoint, cap) for sources in offered.values()]
    return offers + [_parked(sources) for sources in parked.values()]


def _named(sources: list[WaitingSource]) -> str:
    return basename(sources[0].path) if len(sources) == 1 else f"{len(sources):,} sources"


def _offer(sources: list[WaitingSource], endpoint: Endpoint, cap: float) -> Finding:
    offers = sorted({source.offer for source in sources})
    extents = [source.extent for source in sources if source.extent]

    def accept(label: str, how: str) -> Choice:
        if endpoint.price and not endpoint.local:
            dollars = sum(likely_dollars(endpoint, extent, how == IN_BATCHES) for extent in extents)
            label += f": about ${max(dollars, 0.01):,.2f}"
            if dollars > cap > 0:
                label += f", over {ceil(dollars / cap):,} days at your cap of ${cap:.2f}"
        return box(label, _read_with_model, how, _named(sources), tuple(offers))

    choices = (
        [accept("Read in batches, which may take a day", IN_BATCHES)]
        if endpoint.has_batches
        else []
    )
    choices.append(accept("Read now", NOW))
    if sources[0].again:
        message = f"Have {endpoint.model} read {_named(sources)} again?"
        detail = "Claims made offline, or from text that now reads differently, would be replaced. "
        detail += "What you wrote stays."
    else:
        message = f"Have {endpoint.model} read a backlog of {_named(sources)}?"
        detail = "Nothing is sent before you choose. They can already be searched."
        choices.append(box("Read offline, at no cost", _read_offline, sources))
    return _finding(sources, offers, message, detail, choices, weight=3)


def _parked(sources: list[WaitingSource]) -> Finding:
    offline = "Keep the offline reading" if sources[0].again else "Read offline"
    choices: list[Choice] = [
        box("Try again", _try_again, sources),
        box(offline, _read_offline, sources),
    ]
    evidence = [sources[0].reason, *sorted(f"{source.digest} {source.tries}" for source in sources)]
    message = f"The model could not read {_named(sources)}"
    return _finding(sources, evidence, message, sources[0].reason, choices, weight=2)


def _finding(
    sources: list[WaitingSource],
    evidence: list[str],
    message: str,
    detail: str,
    choices: list[Choice],
    weight: float,
) -> Finding:
    paths = tuple(sorted(source.path for source in sources))
    identity = finding_id("source", "model", *evidence)
    return Finding(
        identity, "source", paths, message, detail=detail, choices=tuple(choices), weight=weight
    )
