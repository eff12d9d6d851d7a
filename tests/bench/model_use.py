"""Calls, prompt characters and dollars for a 10 kB clip, in wikis of growing size.

    python -m tests.bench.model_use DATA_DIR [PAGES ...]

The wiki is grown offline from DATA_DIR/clips and then DATA_DIR/scifact. At each size, the clips
nearest to 10 kB, which are kept out of it, are dropped one at a time into a copy, and are read,
reconciled and written through the real SDK. A stand-in on loopback answers, with a claim for each
sentence and an article that uses every claim. It counts four characters a token, and no thinking.
"""

import json
import os
import shutil
import sys
import tempfile
from itertools import islice
from pathlib import Path

from tests.support.claude_server import ClaudeServer
from tests.support.claude_vault import ModelVault, town_clip
from wikitend.core import places
from wikitend.core.layout import WIKI, is_page
from wikitend.editors.model.estimate import extent_of, likely_dollars
from wikitend.llm.ledger import spending

CLIP_BYTES = 10_000
CLIPS_MEASURED = 5
OFFLINE = 'editor = "offline"\n'


def filling(data, clips):
    for number, file in enumerate(clips):
        yield f"{number}/{file.name}", file.read_text()
    with (data / "scifact/corpus.jsonl").open() as lines:
        for paper in map(json.loads, lines):
            yield f"{paper['_id']}.md", town_clip(json.dumps(paper["title"]), paper["text"])


def measure(server, root, clips):
    """Returns the mean of the calls, prompt characters, dollars and estimated dollars of a clip."""
    vault = ModelVault(root)
    vault.write(places.MARKER, vault.read(places.MARKER).replace(OFFLINE, ""))
    vault.restart()
    server.requests.clear()
    estimated = 0
    for clip in clips:
        vault.write(path := f"raw/{clip.name}", clip.read_text())
        vault.catch_up()
        extent = extent_of(root, vault.ws.catalog.document(path))
        estimated += likely_dollars(vault.ws.model.client.endpoint, extent, batched=False)
    vault.ws.close()
    characters = sum(request.characters for request in server.requests)
    totals = len(server.requests), characters, spending(root).total, estimated
    print(spending(root).by_purpose, file=sys.stderr)
    return [total / len(clips) for total in totals]


def main(data, sizes, scratch):
    os.environ.update(WIKITEND_HOME=str(scratch / "home"), WIKITEND_EMBEDDING_MODEL="")
    clips = sorted((data / "clips").rglob("*.md"), key=lambda x: abs(x.stat().st_size - CLIP_BYTES))
    measured = clips[:CLIPS_MEASURED]
    # The measured clips' neighbours come first, so that even a small wiki has much to compare.
    folders = [file.parent for file in measured]
    rest = sorted(clips[CLIPS_MEASURED:], key=lambda file: file.parent not in folders)
    sources = filling(data, rest)
    with ClaudeServer() as server:
        os.environ.update(server.environment)
        vault = ModelVault(scratch / "vault")
        vault.write(places.MARKER, OFFLINE + vault.read(places.MARKER))
        vault.configure("claude.daily_cap_dollars = 100")
        print("| Pages | Calls | Prompt characters | Dollars | Estimate |\n|--:|--:|--:|--:|--:|")
        for size in sizes:
            while (pages := sum(is_page(x.path) for x in vault.ws.catalog.notes(WIKI))) < size:
                more = list(islice(sources, min(1 + (size - pages) // 6, 400)))
                if not more:
                    break
                for name, text in more:
                    vault.write(f"raw/{name}", text)
                vault.catch_up()
            # A copy must be indexed anew, so the last size is measured in place.
            root = (
                vault.root
                if size == sizes[-1]
                else shutil.copytree(vault.root, scratch / str(size))
            )
            calls, characters, dollars, estimate = measure(server, root, measured)
            row = f"{pages:,} | {calls:.1f} | {characters:,.0f} | {dollars:.3f} | {estimate:.3f}"
            print(f"| {row} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), [int(x) for x in sys.argv[2:]] or [50, 500, 5000], Path(scratch))
