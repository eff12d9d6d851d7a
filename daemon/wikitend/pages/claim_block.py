"""Writes a claim as a block of Markdown, and reads it back.

    - *Context:* The claim. %%about: Topic; Other topic | defines | date 1966 %% ^c-…
        - “The quote.” (p. 3)

The comment is no part of the block's checksum, so a claim can gain a topic and keep its id. A
verbatim claim has no line of quote. Code and formulas stand under a line that holds the comment.
"""

import re
from collections.abc import Sequence
from typing import get_args

from msgspec.structs import replace

from wikitend.core.caches import cached
from wikitend.core.claim import Claim, ClaimForm
from wikitend.markdown.blocks import BLOCKS_CACHED, Piece, plain, uncited
from wikitend.markdown.inert import NO_WIDTH, code_block, formula_block, inert, linkable
from wikitend.markdown.links import read_link
from wikitend.markdown.splice import Wanted
from wikitend.markdown.syntax import FENCE, LINK, RECORD, record_in

_FORMS: tuple[ClaimForm, ...] = get_args(ClaimForm)
_CONTEXT = re.compile(r"([*_])(?![*_])((?:\\.|[^\\])+?)\1(?:\s+|$)", re.DOTALL)
_IMAGE = re.compile(rf"!({LINK})\s*")


def shown(claim: Claim, after: str = "") -> str:
    """Returns a claim's Markdown. `after` ends its first line, with citations or a comment."""
    context = f"*{inert(claim.context)}*" if claim.context else ""
    if claim.form == "code":
        return f"{context}{after}".strip() + f"\n{code_block(claim.text, claim.language)}"
    if claim.form == "formula":
        return f"{context}{after}".strip() + f"\n{formula_block(claim.text)}"
    image = f"![[{claim.image}]]" if claim.image and linkable(claim.image) else ""
    return " ".join(filter(None, (context, image, inert(claim.text)))) + after


@cached(256)
def claim_block(address: str, claim: Claim, standing_id: str = "") -> Wanted:
    """Returns a claim's block. One that stands with its quote below it keeps that, and its id."""
    bare = Wanted(address, shown(claim, _record(claim)))
    if claim.is_verbatim and standing_id in ("", bare.id):
        return bare
    quoted = Wanted(address, bare.body, quote_line=_quote_line(claim))
    return quoted if quoted.id == standing_id or not claim.is_verbatim else bare


def _quote_line(claim: Claim) -> str:
    notes = [f"p. {claim.page}"] if claim.page else []
    if not claim.verified:
        notes.append("unverified")
    return inert(f"“{claim.quote}”") + (f" ({'; '.join(notes)})" if notes else "")


def with_topics(piece: Piece, topics: Sequence[str], defines: bool | None = None) -> Piece:
    """Returns a claim's block, with the same id and owner, filed under these topics."""
    claim = read_claim(piece)
    defines = claim.defines if defines is None else defines
    record = _record(replace(claim, topics=tuple(topics), defines=defines))
    if RECORD.search(piece.body):
        return piece.with_body(RECORD.sub(lambda _: record, piece.body, 1))
    return piece.with_body(piece.body + record)


def has_record(piece: Piece) -> bool:
    return bool(record_in(piece.body))


def _record(claim: Claim) -> str:
    fields = [
        "; ".join(map(inert, claim.topics)),
        "defines" if claim.defines else "",
        f"date {claim.date}" if claim.date else "",
        "" if claim.form == "sentence" else claim.form,
        "context" if claim.context else "",
        f"page {claim.page}" if claim.page and claim.is_verbatim else "",
    ]
    return f" %%about: {' | '.join([fields[0], *filter(None, fields[1:])])} %%"


@cached(BLOCKS_CACHED)  # Most claims stay as they are from one version of a page to the next.
def read_claim(piece: Piece) -> Claim:
    """Reads a claim's block. Its section is not part of it."""
    record = record_in(piece.body)
    names, *rest = plain(record[1]).split("|") if record else [""]
    fields = dict(field.strip().partition(" ")[::2] for field in rest)
    form = next((form for form in _FORMS if form in fields), _FORMS[0])

    line, below = piece.body, ""
    if piece.is_compound:
        opening = re.search(r"(?m)^(?:```|~~~|\$\$)", piece.body)
        line, below = (
            (piece.body[: opening.start()], piece.body[opening.start() :])
            if opening
            else (line, "")
        )
    line = uncited(line).strip().removeprefix("~~").removesuffix("~~")
    context = image = ""
    if "context" in fields and (found := _CONTEXT.match(line)):
        context, line = plain(found[2]), line[found.end() :]
    if form == "image" and (found := _IMAGE.match(line)) and (link := read_link(found[1])):
        image, line = link.target, line[found.end() :]
    text, language = _verbatim(below) if below else (plain(line), "")

    quote, page = piece.quote, fields.get("page", "")
    return Claim(
        text,
        quote.text if piece.quote_line or not piece.ours else text,
        tuple(filter(None, (name.strip() for name in names.split(";")))),
        defines="defines" in fields,
        page=int(page) if page.isdecimal() else quote.page,
        verified=quote.verified,
        date=fields.get("date", ""),
        form=form if below or form not in ("code", "formula") else "sentence",
        context=context,
        language=language,
        image=image,
    )


def _verbatim(fenced: str) -> tuple[str, str]:
    """Returns what stands between the fences of code or of a formula, and the code's language."""
    first, *lines = fenced.replace("\r\n", "\n").split("\n")
    fence = FENCE.match(first)
    text = "\n".join(lines[:-1]) if lines else first.strip("$ ")
    return text.replace(NO_WIDTH, ""), fence[3] if fence else ""
