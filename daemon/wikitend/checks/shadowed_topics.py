"""`duplicate`: a source's page has a topic's name, so a link by that name leads to the source.

New source pages never do. Those of format 1 kept their names, as links from outside need them.
"""

from wikitend.checks.check import Scope, box
from wikitend.core import actions, layout
from wikitend.core.finding import MINOR, Finding, Group, finding_id
from wikitend.markdown.links import name_of
from wikitend.pages.draft import Draft
from wikitend.pages.page_kinds import kind_of
from wikitend.plans.name_clashes import make_way_for, may_rename
from wikitend.plans.view import WikiView

_MOST_AT_ONCE = 50  # Renames in one commit.
_GROUP = Group("source pages have the name of a topic", "Rename the source pages", is_minor=True)


def _rename_source(view: WikiView, draft: Draft, topic: str) -> None:
    make_way_for(view, draft, topic)
    draft.describe(actions.REVIEW, f"Free the name {layout.stem(topic)} for its topic")


def findings(view: WikiView, scope: Scope = None) -> list[Finding]:
    knowledge, found = view.catalog.knowledge, []
    sources = knowledge.sources() if scope is None else filter(None, map(knowledge.source, scope))
    for path in sorted(source.path for source in sources):
        namesakes = filter(layout.is_page, view.files_named(name_of(path)))
        topic = next((other for other in namesakes if kind_of(other).is_topic), "")
        if topic and topic != path and may_rename(view, path, view.text(path)):
            found.append(_finding(path, topic))
        if len(found) == _MOST_AT_ONCE:
            break
    return found


def _finding(source: str, topic: str) -> Finding:
    name = layout.stem(source)
    label = f"Rename the source's page to {name}{layout.SOURCE_MARK}"
    return Finding(
        finding_id("duplicate", source, topic, "shadow"),
        "duplicate",
        (source, topic),
        f"A link to {name} leads to a source's page, and not to the topic",
        detail="Links in the vault follow a rename. Bookmarks in other programs do not.",
        choices=(box(label, _rename_source, topic),),
        weight=MINOR,
        group=_GROUP,
    )
