"""Finds the topics of the wiki that a new source is likely to add to.

A reader that is told their names files its claims on the pages that exist, and not beside them.
"""

from collections import Counter

from wikitend.catalog.knowledge import Knowledge
from wikitend.core.caches import one_request
from wikitend.core.claim import LONGEST_CLAIM, Claim, Statement
from wikitend.core.document import Document
from wikitend.pages.evidence import EditorKind
from wikitend.privacy.gate import Gate
from wikitend.text.names import named_in, word_keys
from wikitend.text.sentences import split_sentences

MOST_TOPICS = 30
MOST_LOOKUPS = 40


@one_request()
def known_topics(knowledge: Knowledge, gate: Gate, document: Document) -> list[str]:
    """Returns a model's topics that this text names, or that hold the claims most like it."""
    sentences = [x for block in document.blocks for x in split_sentences(block.text)]
    sample = [document.title, *sentences[:: len(sentences) // MOST_LOOKUPS + 1]]
    asked = [Statement(document.path, "", Claim(text[:LONGEST_CLAIM], "")) for text in sample]
    filed = [(said, said.claim.topics) for found in knowledge.similar(asked) for said in found]
    is_named = named_in(document.text)
    keys = {x.key for x in knowledge.names_among(word_keys(document.text)) if is_named(x.name)}
    named = {(paths[0], name) for key in keys for name, _, paths in knowledge.topics_named(key)}
    told = knowledge.contributions(named)
    filed += [(each.statements[0], (each.topic.name,)) for each in told if each.statements]
    sources = filter(None, map(knowledge.source, {said.path for said, _ in filed}))
    # The offline editor's names are guesses.
    read = {source.path for source in sources if source.reader != EditorKind.OFFLINE}
    usable = (names for said, names in filed if said.path in read and gate.allows(said))
    counts = Counter(name for names in usable for name in names)
    return [
        name
        for name, _ in counts.most_common(MOST_TOPICS)
        if all(gate.visible(page.path) for page in knowledge.named(name))
    ]
