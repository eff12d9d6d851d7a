"""What to read or ask next: thin topics, clusters that nothing joins, and open disputes."""

from collections.abc import Callable, Iterator
from itertools import combinations, islice
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from wikitend.catalog.schema import passage_ids
from wikitend.compose.decisions import decide
from wikitend.compose.draft import Draft
from wikitend.compose.inert import shortened
from wikitend.compose.review_note import with_question
from wikitend.errors import WikitendError
from wikitend.jobs.lint.topics import Topics
from wikitend.model import layout
from wikitend.model.decision import DISMISSED
from wikitend.model.finding import Choice, Finding, Intent, finding_id

if TYPE_CHECKING:
    from wikitend.jobs.workspace import Workspace

MOST_OF_A_SORT = 3
MUCH_CITED = 4  # Pages that link to a topic.
THIN = 400  # Characters of text on its page.
SMALLEST_CLUSTER = 4


class _Worded(Struct):
    questions: list[str]


def findings(ws: "Workspace") -> list[Finding]:
    topics = Topics(ws.catalog)
    found: list[Finding] = []
    for sort in (_disputed(ws), _thin(ws, topics), _unjoined(topics)):
        wanted = (finding for finding in sort if not ws.decisions.has(DISMISSED, finding.id))
        found += islice(wanted, MOST_OF_A_SORT)
    return [
        replace(f, choices=(Choice("Ask the wiki", Intent("ask", (f.id, f.message))),))
        for f in _worded(ws, found)
    ]


def _question(sort: str, paths: tuple[str, ...], text: str, why: str, weight: float) -> Finding:
    identity = finding_id("question", sort, *sorted(paths))
    return Finding(identity, "question", paths, text, detail=why, weight=weight)


def _disputed(ws: "Workspace") -> Iterator[Finding]:
    sides: dict[str, set[str]] = {}
    for first, verdict, second in ws.catalog.knowledge.disputes():
        if verdict.relation == "conflicts with" and (topic := first.claim.topic):
            sides.setdefault(topic, set()).update((first.path, second.path))
    for topic, pages in sorted(sides.items(), key=lambda side: (-len(side[1]), side[0])):
        text = f"Which account of {topic} is better supported?"
        why = "Your sources disagree. A further one could settle it."
        yield _question(topic, tuple(sorted(pages)), text, why, 3)


def _thin(ws: "Workspace", topics: Topics) -> Iterator[Finding]:
    for path in topics.ranked(topics.pages):
        if (cited := len(topics.cited_by[path])) < MUCH_CITED:
            return
        note = ws.catalog.note(path)
        if note and _length(ws, path) < THIN:
            why = f"{cited:,} pages link to it, but its own says little. A source on it would help."
            yield _question("thin", (path,), f"What is there to know about {note.title}?", why, 2)


def _length(ws: "Workspace", path: str) -> int:
    [(file,)] = ws.catalog.query("SELECT id FROM files WHERE path = ?", (path,))
    sql = "SELECT total(length(text)) FROM passages WHERE id BETWEEN ? AND ?"
    return int(ws.catalog.query(sql, passage_ids(file))[0][0])


def _unjoined(topics: Topics) -> Iterator[Finding]:
    if len(topics.cited_by) < 2 * SMALLEST_CLUSTER - 2:
        return
    import networkx as nx

    clusters = [topics.ranked(cluster) for cluster in nx.connected_components(topics.graph())]
    clusters.sort(key=lambda cluster: (-len(cluster), cluster))
    large = [cluster for cluster in clusters[:MOST_OF_A_SORT] if len(cluster) >= SMALLEST_CLUSTER]
    for one, other in combinations(large, 2):
        text = f"How is {layout.stem(one[0])} related to {layout.stem(other[0])}?"
        why = "Each is the hub of a cluster of pages, and no link joins the two."
        yield _question("unjoined", (one[0], other[0]), text, why, 1)


def _worded(ws: "Workspace", found: list[Finding]) -> list[Finding]:
    """In a model's words, where there is one and it may see the pages. Its reply is cached."""
    shown = [f for f in found if ws.model and all(map(ws.gate.visible, f.paths))]
    if not shown or not ws.model:
        return found
    from wikitend.editors.claude.request import Prompt, instructions, tagged

    gaps = "\n".join(f"{n}. {f.message} ({f.detail})" for n, f in enumerate(shown, 1))
    prompt = Prompt("lint", instructions("questions"), tagged("gaps", gaps), max_tokens=2000)
    try:
        worded = ws.model.client.structured(prompt, _Worded).questions
    except WikitendError:
        return found
    if len(worded) != len(shown):
        return found
    lines = {f.id: " ".join(text.split()) for f, text in zip(shown, worded, strict=True)}
    usable = {id: line for id, line in lines.items() if len(line) < 200 and line[-1:] in {*"?？؟"}}
    return [replace(f, message=usable.get(f.id, f.message)) for f in found]


def _ask(_ws: "Workspace", draft: Draft, identity: str, question: str) -> None:
    draft.write(layout.REVIEW, with_question(draft.read(layout.REVIEW) or "", question))
    decide(draft, DISMISSED, identity, f"Asked: {question}")
    draft.describe("review", f"Ask: {shortened(question, 80)}")


INTENTS: dict[str, Callable[..., None]] = {"ask": _ask}
