"""Defines what `Wiki`'s methods and the agents' tools return, and what `--json` prints."""

from collections.abc import Callable
from typing import Any, Literal

from msgspec import Struct

from wikitend.core.change import Commit
from wikitend.core.finding import Excerpt

Progress = Callable[[int, int], None]  # Told how many are done, and of how many.
AnswerFormat = Literal["markdown", "marp"]
# answer: a model worded it. passages: quoted, with no model. unknown: the wiki does not say.
AnswerKind = Literal["answer", "passages", "unknown"]


class Citation(Struct, frozen=True):
    path: str
    block_id: str  # Of a claim or a memory; empty for a passage.
    title: str
    quote: str


class Answer(Struct, frozen=True):
    question: str
    kind: AnswerKind
    text: str  # Markdown, with each citation as a link.
    citations: tuple[Citation, ...] = ()
    disputed: bool = False  # Something that it cites conflicts with other evidence.
    dropped: int = 0  # Sentences of the model's that failed the check.
    page: str = ""  # Where it is filed.


class Added(Struct, frozen=True):
    """What became of something that was added."""

    path: str  # Of the source file.
    status: Literal["ingested", "known", "waiting", "preview"]
    message: str
    page: str = ""  # Its source page.
    diff: str = ""  # Of a dry run.


class GatheredPage(Struct, frozen=True):
    """A topic page that was made or filled on request."""

    path: str
    sources: int  # How many it draws on.
    commit: Commit | None  # None if there was nothing to add.


class Moved(Struct, frozen=True):
    """What a rename or a merge did."""

    old: str
    new: str
    commit: Commit | None
    sources: tuple[str, ...]  # Their links to the old name no longer work, as we never edit them.


class ReviewItem(Struct, frozen=True):
    """An entry of the review note, as `wikitend review` lists it."""

    id: str
    kind: str  # A finding's, or "offer" for a box that stands alone.
    message: str
    choices: dict[str, str]  # By letter.
    detail: str = ""
    paths: tuple[str, ...] = ()
    excerpts: tuple[Excerpt, ...] = ()


class Removal(Struct, frozen=True):
    """The result of taking wikitend out of a vault."""

    removed: tuple[str, ...]  # Files that held nothing of the user's.
    edited: tuple[str, ...]  # Notes that now hold only the user's words.
    linking: tuple[str, ...]  # Untouched notes of the user's that link to a removed file.
    commit: Commit | None  # None for a dry run.


class PageText(Struct, frozen=True):
    path: str
    version: str  # A `write` over this file must name it.
    text: str
    next_offset: int | None = None  # Where to read on, if there is more.


class Listing(Struct, frozen=True):
    folders: tuple[str, ...]
    files: tuple[str, ...]
    next_offset: int | None = None


class Links(Struct, frozen=True):
    links: tuple[str, ...]
    backlinks: tuple[str, ...]
    left_out: int = 0


class Written(Struct, frozen=True):
    path: str
    version: str
    commit: str  # Empty if nothing changed.
    altered: bool  # The text was not stored as given: markup was disarmed or a secret masked.


class Memory(Struct, frozen=True):
    block_id: str
    text: str
    topic: str  # Empty for a general memory, which applies to every topic.
    date: str
    path: str
    conflicts: tuple[str, ...] = ()  # The ids of memories and claims that say otherwise.


class Remembered(Struct, frozen=True):
    path: str
    block_id: str
    commit: str  # Empty if it was known already.
    conflicts: tuple[Citation, ...] = ()
    near: tuple[Memory, ...] = ()  # Current memories on the same matter, which it may replace.
    replaced: tuple[str, ...] = ()


class Dispute(Struct, frozen=True):
    first: Citation
    second: Citation


class Briefing(Struct, frozen=True):
    """What an agent should know before it starts. Each list has the newest first."""

    topic: str
    preferences: tuple[Memory, ...]
    decisions: tuple[Memory, ...]  # The latest of all other memories.
    disputes: tuple[Dispute, ...]
    topics: tuple[str, ...]  # Those that have memories, if none was asked for.
    text: str = ""  # All of it, in Markdown.


class Conversation(Struct, frozen=True):
    """A chat so far. Pass it back unchanged to go on."""

    reply: str = ""  # The latest.
    system: str = ""
    history: tuple[dict[str, Any], ...] = ()


class Task(Struct, frozen=True):
    """One request for the agent to answer. It carries all that the agent needs."""

    id: str
    kind: str  # Such as read, reconcile or ask.
    instructions: str
    material: str
    reply_schema: dict[str, Any] | None  # A JSON schema; None if the reply is prose.
    pictures: tuple[str, ...] = ()  # Files to look at, which belong to the material.


class NextTask(Struct, frozen=True):
    task: Task | None
    waiting: tuple[str, ...]  # All that is left, as in "3 sources to read".
    advice: str  # What the agent should do now.


class Submitted(Struct, frozen=True):
    """What came of a reply. Only one that is accepted changes anything."""

    outcome: Literal["accepted", "rejected", "stale", "skipped"]
    message: str


class Daemon(Struct, frozen=True):
    pid: int
    since: str  # ISO, local, as is `next_lint`.
    doing: str  # Empty when idle.
    paused: str  # Why it cannot write.
    problems: tuple[str, ...]  # Work that keeps failing, and settings that were not taken up.
    polling: str  # Why it gets no file events.
    settling: int  # Sources that are still being written, or not yet read.
    next_lint: str


class Contents(Struct, frozen=True):
    sources: int
    topics: int
    claims: int
    answers: int
    memories: int
    notes: int  # All Markdown files, the user's too.
    links: int


class Growth(Struct, frozen=True):
    """How many more pages there are than so many days ago, by git's history."""

    days: int
    sources: int
    topics: int
    answers: int


class Searches(Struct, frozen=True):
    """The latest few thousand. Their words are not kept."""

    count: int = 0
    hit_rate: float = 0.0  # The share that found something.
    median_ms: float = 0.0
    p95_ms: float = 0.0


class Spending(Struct, frozen=True):
    """The dollars spent for one vault. The breakdowns cover the last 30 days."""

    today: float = 0.0
    today_all_vaults: float = 0.0  # What counts against the cap, with what is reserved.
    daily_cap: float = 0.0
    reserved: float = 0.0  # For today's calls and batches that have not ended.
    total: float = 0.0
    calls: int = 0
    by_day: dict[str, float] = {}  # Oldest first.
    by_purpose: dict[str, float] = {}  # Dearest first.
    by_source: dict[str, float] = {}  # The ten dearest. It may name sources that are now private.


class Status(Struct, frozen=True):
    vault: str
    daemon: Daemon | None
    editor: str  # A model's id, or "offline".
    vectors: bool  # Search has an embedding model.
    paused: str  # Why nothing can be written now.
    notices: tuple[str, ...]
    waiting: int  # Sources that are not in the wiki yet.
    findings: int  # Open in the review note.
    contents: Contents
    growth: tuple[Growth, ...]
    searches: Searches
    spending: Spending
    last_change: Commit | None
    agent_work: tuple[str, ...] = ()  # What an agent could do, as in "3 sources to read".
