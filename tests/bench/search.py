"""Search quality on SciFact, and the catalog's speed and memory on a vault.

python -m tests.bench.search DATA_DIR [--train] [--deep]
python -m tests.bench.search --vault VAULT [--copies 10]
"""

import argparse
import json
import math
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.models import static_model

_OPEN = """
import sys
from pathlib import Path
from wikitend.catalog import Catalog
from wikitend.config import UserConfig
catalog = Catalog(Path(sys.argv[1]), ["raw"], UserConfig())
catalog.refresh()
for query in sys.argv[2:]:
    catalog.search(query)
if sys.platform == "linux":
    print(int(Path("/proc/self/statm").read_text().split()[1]) // 256)
"""


def open_catalog(vault):
    from wikitend.catalog import Catalog
    from wikitend.config import UserConfig

    return Catalog(vault, ["raw"], UserConfig(), print)


def records(file):
    return [json.loads(line) for line in file.read_text().splitlines()]


def write_abstracts(scifact, vault):
    vault.mkdir()
    for paper in records(scifact / "corpus.jsonl"):
        title = json.dumps(paper["title"], ensure_ascii=False)
        (vault / f"{paper['_id']}.md").write_text(f"---\ntitle: {title}\n---\n{paper['text']}\n")


def judged_queries(scifact, train):
    suffix = "_train" if train else ""
    relevant = {}
    for line in (scifact / f"qrels{suffix}.tsv").read_text().splitlines()[1:]:
        query, paper, *_ = line.split("\t")
        relevant.setdefault(query, set()).add(f"{paper}.md")
    queries = records(scifact / f"queries{suffix}.jsonl")
    return [(query["text"], relevant[query["_id"]]) for query in queries]


def ndcg(paths, relevant):
    gains = [1 / math.log2(rank + 2) for rank in range(10)]
    found = sum(gain for gain, path in zip(gains, paths, strict=False) if path in relevant)
    return found / sum(gains[: len(relevant)])


def quality(scifact, vault, train, deep):
    write_abstracts(scifact, vault)
    queries = judged_queries(scifact, train)
    model = os.environ["WIKITEND_EMBEDDING_MODEL"]
    runs = [("keywords", "", False), ("hybrid", model, False), ("deep", model, True)]
    for name, embedding_model, rescored in runs[: 3 if deep else 2]:
        os.environ["WIKITEND_EMBEDDING_MODEL"] = embedding_model
        catalog = open_catalog(vault)
        catalog.refresh()
        score = statistics.mean(
            ndcg([hit.path for hit in catalog.search(query, deep=rescored)], relevant)
            for query, relevant in queries
        )
        print(f"{name}: nDCG@10 {score:.3f} on {len(queries)} queries")


def timed(label, runs):
    """Median wall and processor time of `runs`, which are functions."""
    walls, processor = [], []
    for run in runs:
        wall, used = time.perf_counter(), time.process_time() + sum(os.times()[2:4])
        run()
        walls.append(time.perf_counter() - wall)
        processor.append(time.process_time() + sum(os.times()[2:4]) - used)
    wall, used = statistics.median(walls) * 1000, statistics.median(processor) * 1000
    print(f"{label}: {wall:.1f} ms (processor {used:.1f}, slowest {max(walls) * 1000:.1f})")


def sample_queries(catalog, count):
    """One to five running words from the vault's own text, common ones included."""
    chance = random.Random(0)
    texts = [text for (text,) in catalog.query("SELECT text FROM passages ORDER BY id LIMIT 8000")]
    queries = []
    for text in chance.choices(texts, k=count):
        words = [word for word in text.split() if word.isalpha()] or ["empty"]
        start = chance.randrange(len(words))
        queries.append(" ".join(words[start : start + chance.randint(1, 5)]))
    return queries


def speed(source, vault, copies):
    for copy in range(copies):
        shutil.copytree(source, vault / f"{copy}", ignore=shutil.ignore_patterns(".*"))
    catalog = open_catalog(vault)
    catalog.embed(["The model is prepared once, not with each index."])

    def process(*queries):
        command = [sys.executable, "-c", _OPEN, vault, *queries]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    timed("first index, whole process", [process])
    notes = catalog.notes()
    print(f"{len(notes)} notes")

    def after_edit(then):
        path = notes[len(notes) // 2].path
        with (vault / path).open("a") as file:
            file.write("\nOne more line.\n")
        then(path)

    timed("catch-up, whole process", [lambda: after_edit(lambda path: process())] * 5)
    timed("catch-up, path given", [lambda: after_edit(lambda path: catalog.refresh([path]))] * 20)
    queries = sample_queries(catalog, 300)
    timed("cold search, whole process", [lambda q=q: process(q) for q in queries[:5]])
    catalog.search("warm")
    timed("warm search", [lambda q=q: catalog.search(q) for q in queries])
    print(f"resident after {len(queries)} searches: {process(*queries) or '?'} MiB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, help="a folder that holds scifact/")
    parser.add_argument("--train", action="store_true", help="use the training queries")
    parser.add_argument("--deep", action="store_true")
    parser.add_argument("--vault", type=Path, help="is copied, not changed")
    parser.add_argument("--copies", type=int, default=1)
    parser.add_argument("--model", type=Path, help="a model2vec folder; else the test model")
    options = parser.parse_args()
    if not options.data and not options.vault:
        parser.error("give DATA_DIR or --vault")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["WIKITEND_HOME"] = f"{scratch}/home"
        os.environ["WIKITEND_EMBEDDING_MODEL"] = str(options.model or static_model())
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        if options.vault:
            speed(options.vault, Path(scratch, "vault"), options.copies)
        if options.data:
            quality(options.data / "scifact", Path(scratch, "papers"), options.train, options.deep)


if __name__ == "__main__":
    main()
