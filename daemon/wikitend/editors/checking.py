"""Checks an editor's reading against the source. What fails is dropped, with the reason."""

import re
import unicodedata
from bisect import bisect_right
from itertools import accumulate

from msgspec.structs import replace

from wikitend.core.claim import ELLIPSIS, LONGEST_CLAIM, MOST_TOPICS, Claim, Reading, Topic
from wikitend.core.document import UNREAD, Block, Document
from wikitend.core.plain_text import one_line
from wikitend.core.wording import shortened
from wikitend.markdown.blocks import words
from wikitend.text.dates import years_meant
from wikitend.text.figures import unsupported_figures, without_names
from wikitend.text.names import name_key
from wikitend.text.secrets import mask_secrets

SHORTEST_QUOTE = 4  # Letters and digits.
SHORTEST_ITEM = 2
LONGEST_CODE = 2400
LONGEST_SHORT_NAME = 32
MOST_TAKEAWAYS = 7
LONGEST_NAME = 80
_LONGEST_TOLD = 60
# Spacing, quotation marks and dashes are what a faithful copy may still get wrong.
_LOOSE = re.compile(r"[\s\"'‘’“”„«»`*_\u200b\u00ad]")
_DATE = re.compile(r"\d{4}(?:-\d\d){0,2}")
_DASHES = str.maketrans("‐‑‒–—−", "------")


def _loose(text: str) -> str:
    return _LOOSE.sub("", unicodedata.normalize("NFC", text)).translate(_DASHES)


class Quotes:
    """Finds quotes in one document."""

    def __init__(self, document: Document) -> None:
        self._blocks = document.blocks
        self._text = document.text
        self._starts = [0, *accumulate(len(block.text) + 2 for block in self._blocks)]
        self._loose: list[str] = []

    def find(self, quote: str, shortest: int = SHORTEST_ITEM) -> tuple[str, Block] | None:
        """Returns the quote as the source spells it, and the block in which it begins."""
        if len(words(quote)) < shortest:
            return None
        if (whole := self._unbroken(quote)) or ELLIPSIS not in quote:
            return whole
        excerpts = list(filter(words, quote.split(ELLIPSIS)))
        found = list(filter(None, map(self._unbroken, excerpts)))
        if not found or len(found) < len(excerpts):
            return None
        return ELLIPSIS.join(text for text, _ in found), found[0][1]

    def _unbroken(self, quote: str) -> tuple[str, Block] | None:
        quote = quote.strip()
        if "\n" not in quote and (at := self._text.find(quote)) >= 0:
            return quote, self._blocks[bisect_right(self._starts, at) - 1]
        wanted = _loose(quote)
        self._loose = self._loose or [_loose(block.text) for block in self._blocks]
        for block, loose in zip(self._blocks, self._loose, strict=True):
            if (at := loose.find(wanted)) >= 0:
                kept = [i for i, character in enumerate(block.text) if not _LOOSE.match(character)]
                if len(kept) == len(loose):
                    return one_line(block.text[kept[at] : kept[at + len(wanted) - 1] + 1]), block
        return None


def checked(reading: Reading, document: Document) -> Reading:
    """Keeps the claims whose quote is in the source and holds their figures, and usable names."""
    topics = _topics(reading.topics)
    checker = _ClaimChecker(document, topics, reading.scope)
    claims: dict[tuple[str, str, str], Claim] = {}
    results = [(claim, checker.checked(claim)) for claim in reading.claims]
    dropped = [_fault(claim, why) for claim, why in results if isinstance(why, str)]
    # Where only a wording fails, the passage still mattered. Not if the whole reading is unsound.
    keeps_quotes = document.form != "picture" and len(dropped) < len(results)
    for claim, kept in results:
        if isinstance(kept, str) and keeps_quotes:
            kept = checker.checked(replace(claim, text=claim.quote, defines=False))
        if isinstance(kept, Claim):
            claims.setdefault((words(kept.text), words(kept.quote), kept.context), kept)
    known = (
        f"{document.title} . {document.published} . {document.text}" if reading.takeaways else ""
    )
    takeaways = (mask_secrets(one_line(each)[:LONGEST_CLAIM]) for each in reading.takeaways)
    return replace(
        reading,
        title=one_line(reading.title)[:200] or document.title,
        summary=mask_secrets(one_line(reading.summary)[:LONGEST_CLAIM]),
        scope=_name(reading.scope),
        topics=topics,
        claims=tuple(claims.values()),
        dropped=(*reading.dropped, *dropped),
        author=_name(mask_secrets(reading.author)),
        short_name=shortened(_name(mask_secrets(reading.short_name)), LONGEST_SHORT_NAME),
        takeaways=tuple(
            each for each in takeaways if words(each) and not unsupported_figures(each, known)
        )[:MOST_TAKEAWAYS],
    )


def _fault(claim: Claim, why: str) -> str:
    return f"“{shortened(mask_secrets(one_line(claim.text)), _LONGEST_TOLD)}” {why}"


class _ClaimChecker:
    def __init__(self, document: Document, topics: tuple[Topic, ...], scope: str) -> None:
        self._document = document
        self._quotes = Quotes(document)
        self._scope = scope
        self._names = {name_key(alias): topic.name for topic in topics for alias in topic.aliases}
        self._names |= {name_key(topic.name): topic.name for topic in topics}
        self._topics = topics

    def checked(self, claim: Claim) -> Claim | str:
        """Returns the claim as it may stand, or else what is wrong with it."""
        named = filter(None, (self._names.get(name_key(name)) for name in claim.topics))
        topics = tuple(dict.fromkeys(named))[:MOST_TOPICS]
        defines = claim.defines and topics[:1] == (self._names.get(name_key(claim.topic)),)
        claim = replace(claim, topics=topics, defines=defines, section=_name(claim.section))
        claim = replace(claim, context=one_line(claim.context)[:LONGEST_CLAIM], verified=True)
        if claim.form in ("code", "formula", "image"):
            return self._whole_block(claim) or "is too long, or not as the source has it"
        text, quote = one_line(claim.text), one_line(claim.quote)
        shortest = SHORTEST_ITEM if claim.context or claim.form != "sentence" else SHORTEST_QUOTE
        headings: tuple[str, ...] = ()
        if found := self._quotes.find(quote, shortest):
            headings = found[1].headings
            text = found[0] if text == quote else text
            claim = replace(claim, text=text, quote=found[0], page=found[1].page)
        elif self._document.form == "picture" and words(quote):
            # Nothing has masked what a model read from a picture.
            claim = replace(
                claim, text=mask_secrets(text), quote=mask_secrets(quote), verified=False
            )
        else:
            return "cites nothing in the source that bears it out"
        if not words(text) or UNREAD in claim.quote:
            return "has no words, or cites a passage that could not be read"
        if max(len(text), len(quote)) > LONGEST_CLAIM:
            return f"or its passage has over {LONGEST_CLAIM:,} characters"
        if text != claim.quote:
            support = " . ".join((self._support(claim), *headings))  # "It" under "Version 3.5".
            if unsupported_figures(self._unnamed(text), support):
                return "has a figure that its passage lacks"
        year = claim.date[:4] if _DATE.fullmatch(claim.date) else ""
        is_dated = year and (
            year == self._document.published[:4]
            or not unsupported_figures(year, self._support(claim))
        )
        return claim if is_dated else replace(claim, date="")

    def _whole_block(self, claim: Claim) -> Claim | None:
        """Code, a formula or an image is only ever carried as the source has it."""
        found = self._quotes.find(claim.quote, SHORTEST_ITEM)
        if not found or len(claim.quote) > LONGEST_CODE or UNREAD in claim.quote:
            return None
        text = claim.quote.strip("\n") if claim.form == "code" else one_line(found[0])
        if claim.form == "code" and text not in found[1].text:
            return None
        image = found[1].target if claim.form == "image" else ""
        return replace(claim, text=text, quote=text, page=found[1].page, date="", image=image)

    def _support(self, claim: Claim) -> str:
        """Returns all that may give a claim its figures. A subject's name, as "Apollo 11", may."""
        years = years_meant(claim.quote, self._document.published)
        return " . ".join((claim.quote, claim.context, *claim.topics, self._scope, *years))

    def _unnamed(self, text: str) -> str:
        names = [name for topic in self._topics for name in (topic.name, *topic.aliases)]
        return without_names(text, names)


def _topics(proposed: tuple[Topic, ...]) -> tuple[Topic, ...]:
    topics: dict[str, Topic] = {}
    for topic in proposed:
        if key := name_key(name := _name(topic.name)):
            first = topics.get(key, replace(topic, name=name, kind=_kind(topic.kind), aliases=()))
            aliases = (*first.aliases, *map(_name, topic.aliases))
            topics[key] = replace(first, aliases=aliases, main=first.main or topic.main)
    for key, topic in topics.items():
        by_key = {name_key(alias): alias for alias in topic.aliases}
        # What the source treats as a topic of its own is no other topic's alias.
        own = tuple(alias for other, alias in by_key.items() if other and other not in topics)
        topics[key] = replace(topic, aliases=own)
    return tuple(topics.values())


def _kind(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text)).casefold()[:LONGEST_NAME] or "entity"


def _name(text: str) -> str:
    """Without the signs that give a page its structure. Empty if too long to be a name."""
    name = one_line(re.sub(r"[\[\]|^`*<>\\;›]|\$(?!\d)|%%|::|==|~~", " ", text))
    return unicodedata.normalize("NFC", name) if len(name) <= LONGEST_NAME else ""
