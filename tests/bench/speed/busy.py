"""A wiki whose sources all speak of one topic, and what one more of them costs."""

import random
import re
from contextlib import closing
from functools import cache
from itertools import cycle, islice
from statistics import median

from tests.bench.speed import corpus
from tests.bench.speed.harness import own_processor_seconds
from wikitend.app.add import AddOptions, add_text
from wikitend.app.tended_vault import TendedVault
from wikitend.core import kinds, layout
from wikitend.core.plain_text import digest_of
from wikitend.markdown.blocks import block_id, pieces_of
from wikitend.sources import read_source

FEW = 20
CLIP_CHARACTERS = 1500
_WORD = re.compile(r"(?<![\w/-])[a-z]{4,}\b")
_VOCABULARY = frozenset(corpus.WORDS)


def fill(vault, sources):
    """Ingests a few sources. The rest are copies with other words, as ingesting takes minutes."""
    for clip in islice(corpus.made_up_clips(CLIP_CHARACTERS, busy=True), FEW):
        vault.drop(clip)
    vault.command("run", "--once")
    pages = [page.read_text() for page in sorted((vault.root / layout.SOURCES).glob("*.md"))]
    for number, page in zip(range(FEW, sources), cycle(pages)):
        _copy_source(vault.root, page, number)
    vault.git("add", "--all")
    vault.git("commit", "--allow-empty", "--quiet", "--message=Add the copies")
    vault.git("gc", "--quiet")


def _copy_source(root, page, number):
    chance = random.Random(number)
    other = cache(lambda word: corpus.any_word(chance) if word in _VOCABULARY else word)
    original, copy = re.search(r"raw/Clip \d+", page)[0], f"raw/Copy {number}"

    def changed(text):
        text = text.replace(original, copy).replace("example.org/", f"example.org/{number}-")
        return _WORD.sub(lambda word: other(word[0]), text)

    def copied(piece):
        if not piece.id:
            return changed(piece.text)
        address = f"{piece.kind}-{digest_of(piece.id, str(number))[:10]}"
        new_id = block_id(address, changed(piece.body), changed(piece.quote_line))
        return changed(piece.text).replace(piece.id, new_id)

    (root / f"{copy}.md").write_text(changed((root / f"{original}.md").read_text()))
    text = "".join(copied(piece) for piece in pieces_of(page) if piece.kind != kinds.VERDICT)
    digest = read_source(root, f"{copy}.md").digest
    text = re.sub(r"digest: .*", f'digest: "{digest}"', text)
    (root / layout.SOURCES / f"Copy {number} (source).md").write_text(text)


def one_more(root):
    """Returns the median processor time that another source takes, with git's."""
    clips, times = corpus.made_up_clips(CLIP_CHARACTERS, busy=True, start=50_000), []
    with closing(TendedVault(root, lambda _line: None)) as ws:
        ws.catalog.refresh()
        ws.catalog.knowledge.mark_followed(row.path for row in ws.catalog.knowledge.unfollowed())
        for _, text in islice(clips, 15):
            before = own_processor_seconds()
            add_text(ws, text, AddOptions(None, False))
            times.append(own_processor_seconds() - before)
    return median(times)
