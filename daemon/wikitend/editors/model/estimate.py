"""Estimates what reading a source will cost, as a guide for the user. The cap does not use it."""

from math import ceil
from pathlib import Path

from msgspec import Struct

from wikitend.core.document import Document
from wikitend.editors.model.parts import PART_BYTES, PICTURES_A_PART
from wikitend.llm.batches import PRICE_SHARE
from wikitend.llm.endpoint import Endpoint
from wikitend.llm.request import BYTES_PER_TOKEN, size
from wikitend.sources import pictures

# Tokens, from the size of the prompts and of replies to them, with an allowance for thinking.
READ_INPUT, READ_OUTPUT, MOST_CLAIMS_OUTPUT = 1_900, 1_200, 3_500
RECONCILE_INPUT, RECONCILE_OUTPUT = 2_000, 600
WRITE_INPUT, WRITE_OUTPUT = 2_000, 800
PICTURE_INPUT = 2_500
CLAIMS_A_TOKEN = 0.9  # Tokens of claims, for each token of the source.
SHOWN_A_TOKEN, PROSE_A_TOKEN = 1.5, 0.8  # What the writer reads and writes, for each of claims.


class SourceSize(Struct, frozen=True, array_like=True):
    tokens: int
    parts: int


def extent_of(root: Path, document: Document) -> SourceSize:
    if document.form == "picture":
        count = len(pictures(root, document.path))
        return SourceSize(count * PICTURE_INPUT, ceil(count / PICTURES_A_PART))
    length = size(document.text)
    return SourceSize(length // BYTES_PER_TOKEN, ceil(length / PART_BYTES))


def likely_dollars(endpoint: Endpoint, extent: SourceSize, batched: bool) -> float:
    """Estimates the cost of reading, reconciling and writing for one source."""
    claims = min(extent.tokens * CLAIMS_A_TOKEN, extent.parts * MOST_CLAIMS_OUTPUT)
    reading = endpoint.dollars(
        extent.tokens + extent.parts * READ_INPUT, claims + extent.parts * READ_OUTPUT
    )
    reconciling = endpoint.dollars(RECONCILE_INPUT, RECONCILE_OUTPUT)
    writing = endpoint.dollars(
        WRITE_INPUT + claims * SHOWN_A_TOKEN, WRITE_OUTPUT + claims * PROSE_A_TOKEN
    )
    return reading * (PRICE_SHARE if batched else 1) + reconciling + writing
