"""Reads one source by rule, with no model."""

from wikitend.model.claim import Claim, Reading, Topic
from wikitend.model.document import Document
from wikitend.model.sentences import split_sentences


def read_offline(document: Document) -> Reading:
    name = document.title
    claims = [
        Claim(text, text, name, "".join(block.headings[:1]), text.startswith(f"{name} is "))
        for block in document.blocks
        if block.kind == "paragraph"
        for text in split_sentences(block.text)
        if name.casefold() in text.casefold() or document.form == "note"
    ][:40]
    topics = (Topic(name, "concept", main=document.form == "article"),) if claims else ()
    return Reading("offline", name, claims[0].text if claims else "", topics, tuple(claims))
