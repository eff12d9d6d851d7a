"""Scores the wiki that no model writes: python -m tests.bench.pages CORPUS [--draw 50] [--list]

CORPUS holds a folder for each vault, with its clips in raw/ and, if an agent made a wiki of them,
that wiki in agent-wiki/. Whether a page is good, junk or another's twin is for its reader to say,
so pages are drawn at random and printed. `--built DIR` scores the vaults in DIR, by the same
names, in place of building them; `--baseline` scores plain counting.
"""

import argparse
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from wikitend.errors import Unreadable
from wikitend.markdown.properties import first_string, read_properties, strings
from wikitend.pages.evidence import evidence_in
from wikitend.sources import read_source
from wikitend.text.language import lexicon_for
from wikitend.text.names import name_key, word_keys
from wikitend.text.sentences import split_sentences


@dataclass
class Page:
    names: list[str]
    text: str


def documents_in(vault):
    documents = []
    for file in sorted((vault / "raw").iterdir()):
        try:
            documents.append(read_source(vault, f"raw/{file.name}"))
        except Unreadable:
            continue
    return documents


def build(clips, root):
    command = [sys.executable, "-m", "wikitend"]
    subprocess.run([*command, "init", root], check=True, capture_output=True)
    shutil.copytree(clips, root / "raw", dirs_exist_ok=True)
    subprocess.run([*command, "run", root, "--once"], check=True, capture_output=True)


def topic_pages(wiki):
    pages = []
    for file in sorted(wiki.rglob("*.md")):
        if file.parent.name in ("entities", "concepts"):
            text = file.read_text(encoding="utf-8")
            properties, start = read_properties(text)
            title = re.sub(r"\s*\(.*", "", first_string(properties.get("title")))
            names = [file.stem, title, *strings(properties.get("aliases"))]
            pages.append(Page([name for name in names if name], as_read(text[start:])))
    return pages


def as_read(body):
    marks = r"^\[\^\w+\]:.*|\[\^\w+\]| \(\[\[wiki/sources.*| ?\^\w-[\w-]+$"
    body = re.sub(marks, "", body, flags=re.MULTILINE)
    return re.sub(r"\n+", "\n", re.sub(r"\[\[[^]|]*\|([^]]*)\]\]", r"\1", body)).strip()


def counted_pages(documents):
    """The baseline: a page for each common name or phrase, with the sentences that hold it."""
    counts, sources = Counter(), Counter()
    for document in documents:
        language = lexicon_for(document.text)
        own = Counter()
        for block in document.blocks:
            words = language.words(block.text) if block.kind in ("paragraph", "item") else []
            for at, size in product(range(1, len(words)), (1, 2, 3)):
                phrase = words[at : at + size]
                is_name = phrase[0][0].isupper() and words[at - 1].isalpha()
                is_whole = len(phrase) == size and not any(map(language.is_break, phrase))
                is_plain = language.key(phrase[:1]) in language.vague or len(phrase[0]) < 2
                if is_whole and (size > 1 or is_name) and not is_plain and phrase[0][0].isalpha():
                    own[name_key(" ".join(phrase))] += 1
        often = {key: count for key, count in own.items() if count >= 3 and len(key) > 1}
        counts.update({key: count**0.5 for key, count in often.items()})
        sources.update(often.keys())
    chosen = [key for key, _ in counts.most_common() if sources[key] > 1][: len(documents)]
    sentences = [
        (f" {name_key(sentence)} ", sentence)
        for document in documents
        for block in document.blocks
        if block.kind == "paragraph"
        for sentence in split_sentences(block.text)
    ]
    return [
        Page([key], "\n".join([text for keys, text in sentences if f" {key} " in keys][:20]))
        for key in chosen
    ]


def agents_subjects(agent_wiki, documents):
    """Returns the names of each of the agent's pages that two sources name three times each."""
    texts = [f" {' '.join(word_keys(document.text)).lower()} " for document in documents]
    subjects = [keys_of(page.names[:2]) for page in topic_pages(agent_wiki)]
    return [
        keys
        for keys in subjects
        if any(sum(text.count(f" {key} ") >= 3 for text in texts) >= 2 for key in keys)
    ]


def keys_of(names):
    return {name_key(name).lower() for name in names} - {""}


def reworded_claims(root, documents):
    """Returns how many claims are not in their source word for word, and how many there are."""
    texts = {document.path: "".join(document.text.split()) for document in documents}
    claims = []
    for file in (root / "wiki/sources").glob("*.md"):
        said = evidence_in(f"wiki/sources/{file.name}", file.read_text(encoding="utf-8"))
        if said.source and said.source.raw in texts:
            claims += [(each.claim.text, texts[said.source.raw]) for each in said.statements]
    return sum("".join(claim.split()) not in text for claim, text in claims), len(claims)


def score(vault, arguments, scratch, totals):
    documents = documents_in(vault)
    root = (arguments.built or scratch) / vault.name
    if not (arguments.built or arguments.baseline):
        started = time.monotonic()
        build(vault / "raw", root)
        totals["seconds"] += round(time.monotonic() - started)
    pages = counted_pages(documents) if arguments.baseline else topic_pages(root / "wiki")
    reworded, claims = reworded_claims(root, documents)
    ours = keys_of(name for page in pages for name in page.names)
    subjects = agents_subjects(vault / "agent-wiki", documents)
    found = Counter(
        {
            "clips": len(documents),
            "pages": len(pages),
            "claims": claims,
            "reworded": reworded,
            "agent's subjects": len(subjects),
            "ours too": sum(bool(keys & ours) for keys in subjects),
        }
    )
    print(f"{vault.name}: {dict(found)}")
    if arguments.list:
        print("  pages:", "; ".join(page.names[0] for page in pages))
        print("  missed:", "; ".join(min(keys) for keys in subjects if not keys & ours))
    totals.update(found)
    return pages


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--built", type=Path)
    parser.add_argument("--baseline", action="store_true")
    parser.add_argument("--list", action="store_true", help="print every page's name")
    parser.add_argument("--draw", type=int, default=0)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    totals, pages = Counter(), []
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(WIKITEND_HOME=f"{folder}/home", WIKITEND_EMBEDDING_MODEL="")
        os.environ.pop("ANTHROPIC_API_KEY", None)
        for vault in sorted(path.parent for path in arguments.corpus.glob("*/raw")):
            if not arguments.built or (arguments.built / vault.name).is_dir():
                pages += score(vault, arguments, Path(folder), totals)
    print(f"All: {dict(totals)}")
    for page in random.Random(arguments.seed).sample(pages, min(arguments.draw, len(pages))):
        print(f"\n# {page.names[0]}\n{page.text}")


if __name__ == "__main__":
    main()
