"""Measures the rules and the choice of candidates: python -m tests.bench.contradictions DATA

DATA holds contradictions/*.jsonl and linked-articles.jsonl. Each set is halved by a hash of the
page's title, and one half is reported.
"""

import argparse
import json
import random
import re
import time
import zlib
from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path

from tests.support.statements import Store, statement
from wikitend.checks.pairs import LEAST_DOUBT
from wikitend.editors.offline.compare import attributes_of, compare, doubt
from wikitend.editors.offline.compare.assertions import NAME, subject_in
from wikitend.errors import Unreadable
from wikitend.sources import read_source
from wikitend.text.names import name_key
from wikitend.text.sentences import split_sentences

FLAGS = ("conflicts with", "supersedes")
HIDDEN_AMONG = 20_000


def half_of(title):
    return "tuning" if zlib.crc32(title.encode()) % 2 else "held-out"


def rows(data, name, half):
    lines = (data / "contradictions" / f"{name}.jsonl").read_text().splitlines()
    return [
        row
        for row in map(json.loads, lines)
        if half in ("all", half_of(row.get("page") or row["b"].split()[0]))
    ]


def untokenised(text):
    """The sets put spaces around punctuation, which no source does."""
    for bracket, sign in (("-LRB-", "("), ("-RRB-", ")"), ("``", '"'), ("''", '"')):
        text = text.replace(bracket, sign)
    return re.sub(r" (?=[,.;:%)?!]|'s\b|n't\b)|(?<=[($£]) ", "", text)


def share(count, total):
    return f"{count / max(total, 1):.1%} ({count} of {total})"


def judge_pairs(data, name, half, show):
    outcomes = {}
    for row in rows(data, name, half):
        topic = re.sub(r" \(.*\)", "", untokenised(row.get("page", "")))
        a, b = (statement(untokenised(row[side]), topic) for side in "ab")
        verdict = compare(b, a)
        relation = verdict.relation if verdict else "none"
        conflict = row["label"] == "contradiction"
        if relation == "none" and doubt(a, b) >= LEAST_DOUBT:
            relation = "doubtful"
        outcomes.setdefault(conflict, Counter())[relation] += 1
        if show and conflict != (relation in FLAGS):
            print(
                f"{row['label']}: {verdict and verdict.reason}\n  {a.claim.text}\n  {b.claim.text}"
            )
    for conflict, counts in sorted(outcomes.items(), reverse=True):
        flagged = share(sum(counts[flag] for flag in FLAGS), counts.total())
        print(
            f"{name}, {'contradictions found' if conflict else 'other pairs flagged'}: {flagged}; "
            f"{counts['doubtful']} more left to a model; {counts['repeats']} taken for repeats"
        )


def judge_written(name):
    """The pairs are model-written. Each line is `topic | sentence | sentence`."""
    lines = Path(__file__).with_name(f"{name}.txt").read_text().splitlines()
    found = doubted = 0
    for topic, *texts in (line.split(" | ") for line in lines):
        a, b = (statement(text, topic) for text in texts)
        is_found = (verdict := compare(a, b)) is not None and verdict.relation in FLAGS
        found, doubted = found + is_found, doubted + (not is_found and doubt(a, b) >= LEAST_DOUBT)
    print(f"{name}: {share(found, len(lines))} flagged, and {doubted} more left to a model")


def judge_clips(folder):
    """Prints each flag. Each sentence is filed under its names, so more meet than in a wiki."""
    alike, sentences = defaultdict(list), 0
    for file in sorted(folder.rglob("*.md")):
        try:
            document = read_source(folder, file.relative_to(folder).as_posix())
        except Unreadable:
            continue
        about = {"path": str(file), "title": document.title, "published": document.published}
        prose = (block.text for block in document.blocks if block.kind in ("paragraph", "item"))
        for text in (each for block in prose for each in split_sentences(block)):
            sentences += 1
            for topic in {*NAME.findall(text)[:2], subject_in(text)} - {""}:
                said = statement(text, topic, **about)
                for attribute in (*attributes_of(said, topic), re.sub(r"\d", "", text)):
                    alike[name_key(topic), attribute].append(said)
    flags = {
        (verdict.reason, a.claim.text, b.claim.text)
        for listed in alike.values()
        for a, b in combinations(listed[:40], 2)
        if (verdict := compare(a, b)) and verdict.relation in FLAGS
    }
    for flag in sorted(flags):
        print(*flag, sep="\n    ")
    print(f"{folder}: {len(flags)} flags in {sentences:,} sentences")


def background(data):
    sentences = [
        statement(sentence)
        for line in (data / "linked-articles.jsonl").read_text().splitlines()
        for paragraph in json.loads(line)["text"].split("\n\n")
        for sentence in split_sentences(" ".join(paragraph.split()))
        if 40 <= len(sentence) <= 400
    ]
    return random.Random(0).sample(sentences, HIDDEN_AMONG)


def find_candidates(data, half):
    """No topic is given, and each side of a pair is looked for from the other."""
    sentences, found, asked = background(data), 0, 0
    for query, hidden in ("ab", "ba"):
        store = Store()
        targets = [statement(row[hidden]) for row in rows(data, "wikicontradict", "all")]
        store.add(random.Random(0).sample(sentences + targets, len(sentences) + len(targets)))
        for row in rows(data, "wikicontradict", half):
            [candidates] = store.find([statement(row[query])])
            found += any(candidate.claim.text == row[hidden] for candidate in candidates)
            asked += 1
    print(f"wikicontradict, among 5 candidates: {share(found, asked)}")


def time_candidates(data):
    """Ten copies make every word ten times as common, which is harder than a real wiki."""
    sentences, store = background(data), Store()
    for copies in range(1, 11):
        store.add(sentences)
        if copies in (1, 10):
            started = time.process_time()
            for start in range(0, 1000, 20):
                store.find(sentences[start : start + 20])
            spent = (time.process_time() - started) / 50 * 1000
            print(f"candidates for 20 claims among {copies * HIDDEN_AMONG:,}: {spent:.0f} ms")


def main():
    parts = ["reworded", "vitaminc_revisions", "vitaminc", "candidates", "speed"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--half", choices=["held-out", "tuning", "all"], default="held-out")
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    parser.add_argument("--show", action="store_true", help="print the pairs judged wrongly")
    parser.add_argument(
        "--clips", type=Path, nargs="+", help="only look for flags in these folders"
    )
    options = parser.parse_args()
    for folder in options.clips or ():
        judge_clips(folder)
    for part in () if options.clips else options.only:
        if part == "reworded":
            judge_written("reworded_conflicts")
            judge_written("compatible_claims")
        elif part == "candidates":
            find_candidates(options.data, options.half)
        elif part == "speed":
            time_candidates(options.data)
        else:
            judge_pairs(options.data, part, options.half, options.show)


if __name__ == "__main__":
    main()
