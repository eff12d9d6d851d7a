"""Measures `missing-link` against editors' links: python -m tests.bench.missing_links DATA

DATA holds linked-articles.jsonl. Its articles become notes without links, in a new vault. It
also prints the conflicts that are flagged among their sentences, which should be none.
"""

import argparse
import json
import os
import tempfile
from contextlib import closing
from pathlib import Path

from tests.bench.contradictions import half_of
from wikitend.app.tended_vault import TendedVault
from wikitend.checks import conflicts, missing_links
from wikitend.core import layout
from wikitend.vault.setup import set_up


def opened(root):
    set_up(root)
    ws = TendedVault(root, lambda line: None)
    ws.catalog.refresh()
    return closing(ws)


def score(data, root):
    lines = (data / "linked-articles.jsonl").read_text().splitlines()
    articles = [json.loads(line) for line in lines]
    (root / layout.CONCEPTS).mkdir(parents=True)
    for article in articles:
        (root / layout.CONCEPTS / f"{article['title']}.md").write_text(article["text"])
    linked = {(a["title"], link) for a in articles for link in a["links"] if link != a["title"]}
    with opened(root) as ws:
        found = missing_links.findings(ws.view)
        flags = conflicts.findings(ws.view)
    proposed = {tuple(map(layout.stem, finding.paths)) for finding in found}
    for half in ("tuning", "held-out"):
        ours, theirs = ({p for p in pairs if half_of(p[0]) == half} for pairs in (proposed, linked))
        right = len(ours & theirs)
        print(
            f"{half}: F1 {2 * right / (len(ours) + len(theirs)):.3f}, precision "
            f"{right / len(ours):.3f}, recall {right / len(theirs):.3f} of {len(theirs)} links"
        )
    print(f"{len(flags)} conflicts flagged among the articles' sentences:")
    for finding in flags:
        print(f"  {finding.message}", *finding.quotes, sep="\n    ")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(WIKITEND_HOME=f"{scratch}/home", WIKITEND_EMBEDDING_MODEL="")
        os.environ.pop("ANTHROPIC_API_KEY", None)
        score(options.data, Path(scratch, "articles"))


if __name__ == "__main__":
    main()
