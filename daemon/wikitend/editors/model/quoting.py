"""Turns a point that a model cites by numbers into claims with the source's own words."""

from collections.abc import Sequence

from msgspec.structs import replace

from wikitend.core.claim import ELLIPSIS, LONGEST_CLAIM, Claim, ClaimForm
from wikitend.core.document import Block
from wikitend.editors.model.numbering import Span
from wikitend.editors.model.parts import Part
from wikitend.text.sentences import leads_in, split_sentences
from wikitend.text.terms import terms_in

_WHOLE_FORMS: dict[str, ClaimForm] = {
    "table": "row",
    "code": "code",
    "formula": "formula",
    "image": "image",
}


def quoted(point: Claim, numbers: Sequence[int], part: Part, is_comparable: bool) -> list[Claim]:
    """Returns the point with its quote, and a copy of each passage that no quote can hold.

    Where the point's words add nothing to its passages, or cannot be kept, all of those are copied
    instead. A point that cites wrongly gets no quote, and so is dropped later.
    """
    spans = part.numbered.stretches(numbers)
    # Words about one block of code rest on it: the block may well be prose in a fence.
    apart = [] if [x.block.kind for x in spans] == ["code"] else [*filter(_stands_alone, spans)]
    cited = part.numbered.cited(numbers, point.text if is_comparable else "", point.topic)
    prose = [span.text for span in cited if not _stands_alone(span)]
    is_mere_lead_in = sum(map(len, prose)) < len(point.text) // 2
    quote = ELLIPSIS.join([span.text for span in cited] if is_mere_lead_in else prose)

    has_words = not {*terms_in(point.text)} <= {*terms_in(point.topic)}
    is_data = all(span in apart or span.block.kind in ("heading", "table") for span in spans)
    if not spans or (has_words and not is_data and len(quote) <= LONGEST_CLAIM):
        return [replace(point, quote=quote), *_copies(replace(point, defines=False), apart, part)]
    if has_words or not (data := [span for span in spans if span.block.kind in _WHOLE_FORMS]):
        return _copies(point, spans, part)
    # The sentences that go with data are no claims of their own, but say what it is.
    told = (span.text for span in spans if span not in data and span.block.kind != "heading")
    return _copies(replace(point, context="" if data[1:] else " ".join(told)), data, part)


def _copies(point: Claim, spans: Sequence[Span], part: Part) -> list[Claim]:
    kept = (span for span in spans if not _is_carried_along(span, part.blocks))
    return [_copy(point, span, part.blocks) for span in kept]


def _stands_alone(span: Span) -> bool:
    """Tells whether a passage cannot be part of a quote of one line."""
    return span.block.kind in ("formula", "image") or (
        span.block.kind == "code" and "\n" in span.text
    )


def _is_carried_along(span: Span, blocks: Sequence[Block]) -> bool:
    """Tells whether a passage is a heading, or the lead-in of a list, table or code."""
    following = [block.kind for block in blocks[span.index + 1 : span.index + 2]]
    is_lead_in = span.block.kind not in _WHOLE_FORMS and leads_in(span.text)
    return span.block.kind == "heading" or (is_lead_in and following != ["paragraph"])


def _copy(claim: Claim, span: Span, blocks: Sequence[Block]) -> Claim:
    """Takes a passage as it stands, with the header or lead-in that it needs to be understood."""
    block = span.block
    form = _WHOLE_FORMS.get(block.kind, "step" if block.number else "sentence")
    context = " | ".join(block.header)
    if block.kind in ("item", "code", "formula"):
        above = (
            each
            for each in reversed(blocks[: span.index])
            if each.kind != "item" or each.depth < block.depth
        )
        lead_in = next(above, None)
        is_lead_in = lead_in and (lead_in.kind == "heading" or leads_in(lead_in.text))
        context = (
            split_sentences(lead_in.text)[-1]
            if lead_in and is_lead_in
            else "".join(block.headings[-1:])
        )
    context = context if block.kind == "table" else claim.context or context
    return replace(
        claim, text=span.text, quote=span.text, form=form, context=context, language=block.language
    )
