"""Fits the weights in text/subject.py: python -m tests.bench.subjects CORPUS LABELS.jsonl

Each line of LABELS has a clip's `vault` and `path`, the `names` that would do as its subject, and
`optional`, which is true if having no subject would do as well. The figures that it prints are from
vaults that were left out of the fit, a third at a time.
"""

import json
import sys
from pathlib import Path

import numpy as np

from wikitend.sources import read_source
from wikitend.text.key_terms import TermCount
from wikitend.text.subject import WEIGHTS


def choices(corpus, label):
    """Returns the signs of each choice and whether it is right. The first is to have no subject."""
    count = TermCount(read_source(corpus / label["vault"], label["path"]))
    keys = {count.key_of(name).lower() for name in label["names"]}
    subjects = list(count.possible_subjects())
    right = [count.key_of(each.words).lower() in keys for each in subjects]
    signs = [[each.signs.get(sign, 0) for sign in WEIGHTS] for each in subjects]
    return np.array([[0.0] * len(WEIGHTS), *signs]), np.array(
        [label["optional"] or not any(right), *right]
    )


def fit(clips):
    """Makes the right choices likeliest, by gradient descent with a small penalty on weights."""
    weights, squares = np.zeros(len(WEIGHTS)), 1e-8
    for _ in range(400):
        gradient = 0.7 * weights
        for signs, right in clips:
            odds = np.exp(signs @ weights)
            gradient += (odds / odds.sum() - odds * right / (odds @ right)) @ signs
        squares += gradient**2
        weights -= gradient / np.sqrt(squares)
    return weights


def main(corpus, labels):
    labels = list(map(json.loads, Path(labels).read_text("utf-8").splitlines()))
    clips = [choices(Path(corpus), label) for label in labels]
    vaults = sorted({label["vault"] for label in labels})
    folds = [vaults.index(label["vault"]) % 3 for label in labels]
    fitted = [fit([c for c, fold in zip(clips, folds, strict=True) if fold != k]) for k in range(3)]
    picks = [(signs @ fitted[fold]).argmax() for (signs, _), fold in zip(clips, folds, strict=True)]
    hits = [pick > 0 and right[pick] for (_, right), pick in zip(clips, picks, strict=True)]
    evident = [hit for hit, label in zip(hits, labels, strict=True) if not label["optional"]]
    print(f"Right subjects: {sum(hits)} of {np.count_nonzero(picks)} chosen")
    print(f"Evident subjects found: {sum(evident)} of {len(evident)}")
    for sign, weight in zip(WEIGHTS, fit(clips), strict=True):
        print(f'    "{sign}": {weight:.1f},')


if __name__ == "__main__":
    main(*sys.argv[1:])
