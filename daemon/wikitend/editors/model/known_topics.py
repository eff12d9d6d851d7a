"""Finds the topics of the wiki that a new source is likely to add to.

A reader that is told their names files its claims on the pages that exist, and not beside them.
"""

from collections import Counter

from wikitend.catalog.knowledge import Knowledge
from wikitend.core.claim import LONGEST_CLAIM, Claim, Statement
from wikitend.core.document import Document
from wikitend.pages.evidence import EditorKind
from wikitend.privacy.gate import Gate
from wikitend.privacy.request_cache import one_request
from wikitend.text.sentences import split_sentences

MOST_TOPICS = 30
MOST_LOOKUPS = 40


@one_request()
def known_topics(knowledge: Knowledge, gate: Gate, document: Document) -> list[str]:
    """Returns the topics under which a model filed the claims that are most like this text."""
    sentences = [x for block in document.blocks for x in split_sentences(block.text)]
    sample = [document.title, *sentences[:: len(sentences) // MOST_LOOKUPS + 1]]
    asked = [Statement(document.path, "", Claim(text[:LONGEST_CLAIM], "")) for text in sample]
    alike = [said for found in knowledge.similar(asked) for said in found if gate.allows(said)]
    sources = filter(None, map(knowledge.source, {said.path for said in alike}))
    # The offline editor's names are guesses.
    read = {source.path for source in sources if source.reader != EditorKind.OFFLINE}
    counts = Counter(name for said in alike if said.path in read for name in said.claim.topics)
    return [
        name
        for name, _ in counts.most_common(MOST_TOPICS)
        if all(gate.visible(page.path) for page in knowledge.named(name))
    ]
