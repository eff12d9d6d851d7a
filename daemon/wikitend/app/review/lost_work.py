"""Offers back what left the wiki without the user meaning it to."""

from collections.abc import Iterator, Mapping, Sequence
from posixpath import basename

from wikitend.checks.check import box
from wikitend.core import layout
from wikitend.core.decision import IGNORED
from wikitend.core.finding import Finding, finding_id
from wikitend.core.wording import counted
from wikitend.pages.evidence import Source
from wikitend.plans import lost_work
from wikitend.plans.survey import strays_id
from wikitend.plans.view import WikiView

_WEIGHT = 4


def findings(
    view: WikiView, strayed: Sequence[Source], mistaken_bans: Mapping[str, str]
) -> list[Finding]:
    """Finds strayed source pages, facts lost to a stale save, and wrongly replaced clips.

    `mistaken_bans` gives the page of each banned block that only a stale save took away.
    """
    return [*_strayed(view, strayed), *_overwritten(mistaken_bans), *_withdrawn(view)]


def _strayed(view: WikiView, strayed: Sequence[Source]) -> Iterator[Finding]:
    if not strayed:
        return
    paths = tuple(source.path for source in strayed)
    is_waiting = any(not view.decisions.has(IGNORED, source.digest) for source in strayed)
    state = "Until you choose, your edits to pages wait." if is_waiting else "They were taken out."
    move_back = f"Move back to {layout.SOURCES}/, and keep the facts"
    leave = "Leave as moved, and do without the facts"
    yield Finding(
        strays_id(strayed),
        "source",
        paths,
        f"{counted(len(paths), 'source page has', 'source pages have')} left {layout.WIKI}/",
        detail=f"Facts count only while their source's page is in {layout.WIKI}/. {state}",
        choices=(box(move_back, lost_work.plan_strays_return, paths),),
        dismissal=box(leave, lost_work.plan_strays_leaving, strayed),
        weight=_WEIGHT,
    )


def _overwritten(mistaken_bans: Mapping[str, str]) -> Iterator[Finding]:
    if not mistaken_bans:
        return
    addresses, pages = tuple(sorted(mistaken_bans)), tuple(sorted({*mistaken_bans.values()}))
    yield Finding(
        finding_id("source", "overwritten", *addresses),
        "source",
        pages,
        f"{counted(len(addresses), 'fact was', 'facts were')} lost when an old copy was saved",
        detail="An editor saved a page without its newest lines, which passed for your deleting "
        "them. If one is a source's page, that source is read again.",
        choices=(box("Bring the facts back", lost_work.plan_unban, addresses, pages),),
        weight=_WEIGHT,
    )


def _withdrawn(view: WikiView) -> Iterator[Finding]:
    if not (clips := sorted(lost_work.withdrawn_clips(view), key=lambda pair: pair[0].path)):
        return
    digests, (file, source) = tuple(file.digest for file, _ in clips), clips[0]
    yield Finding(
        finding_id("source", "withdrawn", *digests),
        "source",
        tuple(file.path for file, _ in clips),
        f"{counted(len(clips), 'clip was', 'clips were')} replaced by a different text",
        detail=f"{basename(file.path)} has the same web address as {basename(source.raw)}, and so "
        "passed for an earlier version of it.",
        choices=(box("Read each as a source of its own", lost_work.plan_reading_apart, digests),),
        weight=_WEIGHT,
    )
