"""`missing-link`: the sources speak of a note of the user's, which could take their facts."""

from wikitend.checks.check import Scope, box, dismiss
from wikitend.core import actions
from wikitend.core.decision import ADOPTED, NEVER_PAGE
from wikitend.core.finding import Finding, Group, finding_id
from wikitend.core.wording import counted
from wikitend.pages.decisions_note import decide
from wikitend.pages.draft import Draft
from wikitend.pages.page_names import is_tended
from wikitend.plans.adopt import LINK_ONLY, WHOLE_WIKI
from wikitend.plans.topic_pages import sync_topic_pages
from wikitend.plans.view import WikiView
from wikitend.text.names import name_key

_GROUP = Group("notes of yours could take what your sources say", "Add cited facts to each")
_WEIGHT = 10  # This offer is worth more than any single link.


def _add_facts(view: WikiView, draft: Draft, path: str) -> None:
    decide(draft, ADOPTED, path, f"Add facts to {path}.")
    sync_topic_pages(view, draft, [path])
    draft.describe(actions.REVIEW, f"Add facts to {path}")


def findings(view: WikiView, scope: Scope = None) -> list[Finding]:
    if view.decisions.all(ADOPTED).get(WHOLE_WIKI) == LINK_ONLY:
        return []  # The user has said no to this for the whole wiki.
    with view.catalog.one_state():
        if scope is None:
            linked = view.catalog.knowledge.pages_with_topics()
            scope = sorted({path for link in linked if (path := view.resolve(*link))})
        return list(filter(None, (_finding(view, path) for path in scope)))


def _finding(view: WikiView, path: str) -> Finding | None:
    note = view.catalog.note(path)
    if (
        not note
        or is_tended(view.text(path))
        or view.decisions.has(NEVER_PAGE, name_key(note.title))
    ):
        return None
    claims = sum(len(said.statements) for said in view.contributions_to(path))
    if not claims:
        return None
    identity = finding_id("missing-link", "extend", path)
    question = f"Add what your sources say to your note {note.title}?"
    return Finding(
        identity,
        "missing-link",
        (path,),
        question,
        detail=f"{counted(claims, 'cited fact')} would go at its end, and be kept up to date. "
        "Your own text stays as it is.",
        choices=(box("Add them", _add_facts, path),),
        weight=_WEIGHT + claims,
        dismissal=box("Leave my note as it is; do not ask again", dismiss, identity, question),
        group=_GROUP,
        is_offer=True,
    )
