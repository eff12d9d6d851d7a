"""The review note: what it lists, and what the user ticks and asks in it."""

from wikitend.compose.review_note import Offer, options
from wikitend.jobs.review.asking import answer_questions
from wikitend.jobs.review.notes import open_counts, open_findings, open_offers, refresh
from wikitend.jobs.review.ticks import apply_ticks, choose

__all__ = [
    "Offer",
    "answer_questions",
    "apply_ticks",
    "choose",
    "open_counts",
    "open_findings",
    "open_offers",
    "options",
    "refresh",
]
