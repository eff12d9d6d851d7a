"""Makes the pages that the user or an agent asks for, by name or with an empty note."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from wikitend.app.workspace import Workspace
from wikitend.core import layout
from wikitend.core.finding import Finding, Group, finding_id
from wikitend.core.plain_text import decoded
from wikitend.core.results import GatheredPage
from wikitend.editors.checking import LONGEST_NAME
from wikitend.errors import UsageError
from wikitend.plans.adopt import awaits_adoption
from wikitend.plans.gather import asks_for_page, gather_page, is_blank
from wikitend.text.names import name_key
from wikitend.vault import Vault

_LARGEST_BLANK = 1000  # Bytes, for properties and a template's headings.
_COMMITS_SEARCHED = 10
_MOST_EXPLAINED = 20
_ASKED_FOR = 1000  # A weight above that of any page that lint merely suggests.
_UNFILLED = Group("empty notes wait for a source that tells about them")


def make_page(ws: Workspace, name: str, agent: str = "") -> GatheredPage:
    """Makes or fills a topic's page from all sources. An agent gathers only from shared ones."""
    name = " ".join(name.split()).removeprefix("[[").removesuffix("]]")
    if layout.is_page(name):
        name = ws.view.title(name)
    if not name_key(name) or len(name) > LONGEST_NAME:
        raise UsageError(f"Give a topic's name, of up to {LONGEST_NAME} characters.")
    visible = ws.gate.visible if agent else None
    done = ws.run(lambda draft: gather_page(ws.view, draft, name, visible), agent)
    if not done.result or (agent and not ws.gate.visible(done.result)):
        raise UsageError(
            f"No source says enough about {name} for a page; search for it to see any mentions."
        )
    speaking = {said.source for said in ws.view.contributions_to(done.result) if said.statements}
    return GatheredPage(done.result, len(list(filter(visible, speaking))), done.commit)


def fill_empty_notes(ws: Workspace) -> bool:
    """Fills each note in a topic folder that is new and empty. Says whether any was filled."""
    filled = False
    for path in list(_empty_notes(ws)):
        done = ws.run(partial(gather_page, ws.view, name=layout.stem(path)))
        if done.draft.changed:
            ws.report(f"Filled {path}: {done.draft.details}")
            filled = True
    return filled


def unfilled_notes(ws: Workspace) -> list[Finding]:
    """Explains in the review note why an empty note is still empty."""
    return [
        Finding(
            finding_id("missing-page", path, "empty"),
            "missing-page",
            (path,),
            f"{layout.stem(path)} is still empty",
            detail="It is filled as soon as a source says enough about it. If your sources use "
            "another name or spelling, give the note that name.",
            weight=_ASKED_FOR,
            group=_UNFILLED,
        )
        for path in islice(_empty_notes(ws), _MOST_EXPLAINED)
    ]


def _empty_notes(ws: Workspace) -> Iterator[str]:
    view, small = ws.view, ws.catalog.small_notes(layout.WIKI, _LARGEST_BLANK)
    notes = [path for path in small if asks_for_page(view, path)]
    if notes and not awaits_adoption(view):
        yield from (path for path in notes if not _was_emptied(ws.vault, path))


def _was_emptied(vault: Vault, path: str) -> bool:
    """Tells whether the note has had text, which the user deleted or took back with `undo`."""
    for commit in vault.history(_COMMITS_SEARCHED, path):
        before, after = vault.change_to(commit.id, path)
        if after is None:
            return False
        if not (is_blank(decoded(before)) and is_blank(decoded(after))):
            return True
    return False
