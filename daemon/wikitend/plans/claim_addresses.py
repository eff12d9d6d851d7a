"""Fits new claims among those on a source page: their addresses, overlaps and order."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from msgspec.structs import replace

from wikitend.core import kinds
from wikitend.core.claim import Claim, Reading, Statement
from wikitend.core.document import Document
from wikitend.pages.source_page import statements_for
from wikitend.plans.view import WikiView

T = TypeVar("T")


def addressed(
    view: WikiView,
    path: str,
    document: Document,
    reading: Reading,
    standing: Sequence[Statement],
    former: Iterable[Statement] = (),
) -> list[Statement]:
    """Gives each claim its address, by which the user's decisions about it are found.

    A claim that stands on the page, or once did, keeps the address that it had.
    """
    quoted = [said for said in standing if said.claim.quote]  # A reworded passage has no quote.
    addresses = {said.address for said in quoted}
    known = [*quoted, *(said for said in former if said.address not in addresses)]
    # New addresses derive from the web address, which two mails, say, may share.
    if view.pages_from(document.url) - {path}:
        document = replace(document, url=f"{document.url} {path}")
    return statements_for(path, reading, document, known)


def without_refused(
    view: WikiView,
    path: str,
    claims: Iterable[Claim],
    standing: Iterable[Statement],
    removed: Iterable[str],
) -> tuple[Claim, ...]:
    """Leaves out the passages that hold a claim which the user has deleted or reworded there.

    A passage may be longer than that claim was, and so have another address.
    """
    refused = {address for address in removed if address[0] == kinds.CLAIM}
    refused |= {said.address for said in standing if said.corrected}
    former = view.former_claims(path) if refused else ()
    barred = [said.claim for said in former if said.address in refused]
    return tuple(claim for claim in claims if not any(overlap(claim, old) for old in barred))


def overlap(first: Claim, second: Claim) -> bool:
    """Tells whether an excerpt of one claim's quote is, or is whole sentences of, the other's."""
    return any(_is_shared(excerpt, second) for excerpt in first.excerpts)


def adds_to(claim: Claim, others: Sequence[Claim]) -> bool:
    """Tells whether a claim has an excerpt that none of the others quotes."""
    return not all(any(_is_shared(each, other) for other in others) for each in claim.excerpts)


def _is_shared(excerpt: str, claim: Claim) -> bool:
    pairs = (sorted((excerpt, other), key=len) for other in claim.excerpts)
    return any(short == long or (len(short) >= 30 and short in long) for short, long in pairs)


def in_source_order(
    items: Iterable[T], claim_of: Callable[[T], Claim], source: Document
) -> list[T]:
    """Sorts by where each quote stands. Under its own heading, if the source has it twice."""
    starts: dict[str, int] = {}
    text, size = [], 0
    for block in source.blocks:
        starts.setdefault("".join(block.headings[-1:]), size)
        text.append(" ".join(block.text.split()))
        size += len(text[-1]) + 1
    whole = " ".join(text)

    def place(item: T) -> int:
        claim = claim_of(item)
        return whole.find(" ".join(claim.excerpts[0].split()), starts.get(claim.section, 0))

    return sorted(items, key=place)
