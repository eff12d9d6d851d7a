"""Chooses claims from other topics that a page's writer needs to see the whole story."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from wikitend.core import kinds
from wikitend.core.claim import Statement
from wikitend.plans.view import WikiView
from wikitend.text.names import named_in

MOST_BACKGROUND = 20
FACTS_FOR_ONE_LESS = 3  # A page with much evidence of its own needs little.
MOST_SOURCES_ASKED = 6


def background_for(
    view: WikiView, title: str, own: Sequence[Statement], may_use: Callable[[Statement], bool]
) -> list[Statement]:
    """Returns the claims that name the topic, and then those that stand nearest to its own.

    A source's reader files a claim under three topics at most, and cannot know of later pages.
    """
    most = MOST_BACKGROUND - len(own) // FACTS_FOR_ONE_LESS
    if most <= 0:
        return []
    places = defaultdict(list)
    for said in own:
        places[said.path].append(said.position)
    sources = sorted(places, key=lambda path: (-len(places[path]), path))[:MOST_SOURCES_ASKED]
    knowledge = view.catalog.knowledge
    naming = {x for x in knowledge.statements_mentioning(title) if named_in(x.claim.text)(title)}
    found = {*naming, *(said for path in sources for said in knowledge.statements_on(path))}

    def remoteness(said: Statement) -> tuple[bool, int, str]:
        distance = min((abs(said.position - at) for at in places.get(said.path, ())), default=0)
        return said not in naming, distance, said.address

    claims = (x for x in found - {*own} if x.address[0] == kinds.CLAIM and not x.superseded)
    best = sorted(claims, key=remoteness)[: 2 * most]
    # A disputed claim is told only where both sides are.
    verdicts = view.verdicts(said.address for said in best)
    disputed = {end for _, each in verdicts if each.relation != "repeats" for end in each.ends}
    return [said for said in best if said.address not in disputed and may_use(said)][:most]
