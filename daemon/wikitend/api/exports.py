"""Lists what `from wikitend import …` gives: `Wiki`, and the types of its results."""

from wikitend.api.wiki import Wiki
from wikitend.core.change import Commit
from wikitend.core.claim import Claim, Reading, Topic
from wikitend.core.finding import Finding
from wikitend.core.hit import Filters, Hit
from wikitend.core.results import (
    Added,
    Answer,
    Briefing,
    Citation,
    Conversation,
    Daemon,
    Dispute,
    GatheredPage,
    Links,
    Listing,
    Memory,
    Moved,
    NextTask,
    PageText,
    Remembered,
    ReviewItem,
    Status,
    Submitted,
    Task,
    Written,
)

__all__ = [
    "Added",
    "Answer",
    "Briefing",
    "Citation",
    "Claim",
    "Commit",
    "Conversation",
    "Daemon",
    "Dispute",
    "Filters",
    "Finding",
    "GatheredPage",
    "Hit",
    "Links",
    "Listing",
    "Memory",
    "Moved",
    "NextTask",
    "PageText",
    "Reading",
    "Remembered",
    "ReviewItem",
    "Status",
    "Submitted",
    "Task",
    "Topic",
    "Wiki",
    "Written",
]
