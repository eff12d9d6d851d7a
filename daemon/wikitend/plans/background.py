"""Chooses what a writer needs beside a page's own claims, to see the whole story."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from wikitend.core import kinds
from wikitend.core.claim import Claim, Statement
from wikitend.markdown.splice import Page
from wikitend.pages.evidence import evidence_in
from wikitend.plans.view import WikiView
from wikitend.privacy.gate import Gate
from wikitend.text.names import named_in

MOST_BACKGROUND = 40
FACTS_FOR_ONE_LESS = 2  # A page with much evidence of its own needs little.
MOST_SOURCES_ASKED = 6
MOST_COMPARED = 30
MOST_SUMMARIES = 10
LIKE_THE_TITLE = 12
_LEADS = (kinds.PARAGRAPH, kinds.LEAD)
FARTHEST = 3  # Claims, from one of its own in the same source.


def summaries_of(view: WikiView, gate: Gate, statements: Iterable[Statement]) -> dict[str, str]:
    """Returns what a model said of each source that has most of these statements."""
    counts = Counter(said.path for said in statements if not said.is_passage)
    paths = (path for path, _ in counts.most_common(MOST_SUMMARIES))
    return {path: gate.text(path, evidence_in(path, view.text(path)).summary) for path in paths}


def background_for(
    view: WikiView,
    title: str,
    own: Sequence[Statement],
    neighbours: Iterable[str],
    may_use: Callable[[Statement], bool],
) -> list[Statement]:
    """Returns the claims that are like the topic's title or its own claims, then those near by.

    What its neighbours open with counts too, since that holds their latest state or outcome.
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
    # Another source on the same matter may hold the outcome, or a figure that contradicts.
    alike = knowledge.similar(own[:MOST_COMPARED], 4)
    bearing: dict[Statement, float] = defaultdict(float, dict.fromkeys(naming, 1.0))
    for rank, said in (pair for found in alike for pair in enumerate(found, 1)):
        bearing[said] += 1 / rank
    [like_title] = knowledge.similar([Statement("", "", Claim(title, ""))], LIKE_THE_TITLE)
    for rank, said in enumerate(like_title):
        bearing[said] += 2 - rank / LIKE_THE_TITLE
    leads = (Page(view.text(path)) for path in neighbours)
    opening = (a for x in leads for p in x.blocks(_LEADS)[:1] for a in x.footnotes.cited(p.text))
    for said in view.statements(opening).values():
        bearing[said] += 1
    near = (said for path in sources for said in knowledge.statements_on(path))

    def remoteness(said: Statement) -> tuple[float, int, str]:
        distance = min((abs(said.position - at) for at in places.get(said.path, ())), default=0)
        return -bearing.get(said, 0), distance, said.address

    found = {*bearing, *(said for said in near if remoteness(said)[1] <= FARTHEST)}
    claims = (x for x in found - {*own} if x.address[0] == kinds.CLAIM and not x.superseded)
    best = sorted(claims, key=remoteness)[: 2 * most]
    # A disputed claim is told only where both sides are.
    verdicts = view.verdicts(said.address for said in best)
    disputed = {end for _, each in verdicts if each.relation != "repeats" for end in each.ends}
    return [said for said in best if said.address not in disputed and may_use(said)][:most]
