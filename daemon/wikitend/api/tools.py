"""The one table of tools for agents, which serves the MCP server, `chat` and the command line.

A tool is a function under `@_tool`. The agent reads its docstring and its arguments' annotations.
It may call only operations that pass the privacy gate.
"""

import inspect
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import asdict, astuple

from wikitend.api.agents import AgentOperations
from wikitend.core.finding import FindingKind
from wikitend.core.hit import Filters
from wikitend.core.results import AnswerFormat
from wikitend.errors import UsageError

if TYPE_CHECKING:
    from wikitend.llm.request import ModelTool

# What a tool does to the vault. A read-only agent gets the first two, and nothing is kept.
Effect = Literal["reads", "may keep its result", "adds", "replaces"]

Limit = Annotated[int, Meta(ge=1, le=50, description="How many results.")]
Offset = Annotated[int, Meta(ge=0, description="The next_offset of the call before, to go on.")]
Page = Annotated[str, Meta(description="A path, such as wiki/entities/Titan.md, or a page's name.")]
Writable = Annotated[
    str, Meta(description="A path in wiki/memory/ or wiki/syntheses/, ending in .md.")
]
Day = Annotated[str, Meta(description="A year, month or day, as in 2027-01-02.")]
Topic = Annotated[
    str, Meta(description="The project that you work on. Other projects' memories are left out.")
]


class Agent(Struct, frozen=True):
    """Says who is using a tool, and on which wiki."""

    wiki: AgentOperations
    name: str = ""  # For the history.
    read_only: bool = False


@dataclass(frozen=True)
class Tool:
    """One tool. Its function takes the agent first, and returns what msgspec can make JSON of."""

    name: str
    function: Callable[..., object]
    effect: Effect
    in_chat: bool

    @property
    def description(self) -> str:
        return inspect.getdoc(self.function) or ""

    @cached_property
    def arguments(self) -> type[Struct]:
        """Gives the arguments after the agent as a struct, by which msgspec checks them."""
        fields = [
            (x.name, x.annotation, msgspec.NODEFAULT if x.default is x.empty else x.default)
            for x in list(inspect.signature(self.function).parameters.values())[1:]
        ]
        return msgspec.defstruct(self.name, fields)

    def schema(self) -> dict[str, Any]:
        """Gives the JSON schema of the arguments."""
        schema = msgspec.json.schema(self.arguments)["$defs"][self.name]
        return {key: value for key, value in schema.items() if key != "title"}

    def run(self, agent: Agent, arguments: Mapping[str, object]) -> object:
        """Checks an agent's arguments, and runs the tool. Null stands for one that is left out."""
        given = {name: value for name, value in arguments.items() if value is not None}
        try:
            checked = msgspec.convert(given, self.arguments, strict=False)
        except msgspec.ValidationError as error:
            raise UsageError(f"{self.name} cannot take those arguments: {error}.") from error
        return self.function(agent, **asdict(checked))


TOOLS: dict[str, Tool] = {}


def _tool(
    effect: Effect, name: str = "", in_chat: bool = True
) -> Callable[[Callable[..., object]], Tool]:
    def declare(function: Callable[..., object]) -> Tool:
        tool = Tool(name or function.__name__, function, effect, in_chat)
        return TOOLS.setdefault(tool.name, tool)

    return declare


@_tool("reads", in_chat=False)
def briefing(agent: Agent, topic: Topic = "") -> object:
    """Get the user's standing preferences, latest decisions and open disputes. Call this first."""
    return agent.wiki.briefing(topic)


@_tool("reads")
def recent(agent: Agent, topic: Topic = "", limit: Limit = 20) -> object:
    """List the latest current memories, newest first, each with its block_id, topic and date."""
    return agent.wiki.recent(topic, limit)


@_tool("reads")
def search(
    agent: Agent,
    query: Annotated[str, Meta(description="Keywords, a title or a question.")],
    limit: Limit = 10,
    deep: Annotated[bool, Meta(description="Rescore by meaning: slower, better.")] = False,
    type: Annotated[str, Meta(description="entity, concept, source, memory or answer.")] = "",
    tag: str = "",
    folder: str = "",
    since: Day = "",
    until: Day = "",
    topic: Annotated[
        str, Meta(description="Search only memories: this project's and the general ones.")
    ] = "",
) -> object:
    """Search the wiki's pages, the sources' full text and the memories. Start here.

    Gives path, title, score, snippet and heading, best first. Use read for a whole page. A memory
    also has its block_id, date and topic. If it lists conflicts, the later memory comes first.
    """
    filters = Filters(type, tag, folder, since, until, topic)
    return agent.wiki.shared_search(query, limit, deep, filters)


@_tool("reads")
def read(agent: Agent, path: Page, offset: Offset = 0) -> object:
    """Read a page, or the text of a source in any format, 20,000 characters at a time.

    Also gives the version, which write needs in order to replace the page.
    """
    return agent.wiki.read(path, offset)


@_tool("reads", name="list")
def list_folder(agent: Agent, folder: str = "", offset: Offset = 0) -> object:
    """List a folder, 200 files at a time.

    Topics are in wiki/entities and wiki/concepts, one page a source in wiki/sources, answers in
    wiki/syntheses, memories in wiki/memory, and the sources themselves in raw.
    """
    return agent.wiki.list(folder, offset)


@_tool("reads", in_chat=False)
def links(agent: Agent, path: Page) -> object:
    """List the pages that a page links to, and its backlinks: up to 100 of each."""
    return agent.wiki.links(path)


@_tool("reads", in_chat=False)
def history(agent: Agent, path: Page = "", limit: Limit = 20) -> object:
    """List recent changes to the wiki or to one page, newest first, and which agent made each."""
    return agent.wiki.shared_history(path, limit)


@_tool("may keep its result", in_chat=False)
def ask(
    agent: Agent,
    question: str,
    format: Annotated[AnswerFormat, Meta(description="marp gives slides.")] = "markdown",
    file: Annotated[bool, Meta(description="Keep a good answer as a page.")] = True,
    topic: Topic = "",
) -> object:
    """Answer a question from the wiki, with checked citations and their quotes.

    kind is "answer" (a model worded it, at the user's cost), "passages" (the best evidence,
    quoted) or "unknown". disputed means that the sources disagree. For a look-up, search is
    faster.
    """
    filing = None if file and not agent.read_only else False
    # Only an answer to a named agent is held to what agents may see.
    name = agent.name or "agent"
    return agent.wiki.ask(question, format=format, file=filing, agent=name, topic=topic)


@_tool("may keep its result", in_chat=False)
def lint(agent: Agent, kind: FindingKind | None = None, limit: Limit = 20) -> object:
    """List what is wrong in the wiki, most important first: contradictions, broken links and more.

    Gives the total and the first findings. Only the user can settle them.
    """
    found = agent.wiki.shared_lint(afresh=not agent.read_only)
    found = [finding for finding in found if kind in (None, finding.kind)]
    shown = [finding.outline() for finding in found[:limit]]
    for finding in shown:
        finding["paths"], finding["quotes"] = finding["paths"][:10], finding["quotes"][:4]
    return {"total": len(found), "findings": shown}


@_tool("adds")
def remember(
    agent: Agent,
    text: Annotated[str, Meta(description="One fact, as a plain sentence that stands alone.")],
    topic: Annotated[
        str, Meta(description="The project that it holds for. Leave out if it holds for all.")
    ] = "",
    replaces: Annotated[
        str, Meta(description="The block_id of the memory that it replaces; commas part several.")
    ] = "",
) -> object:
    """Remember a lasting fact, decision, preference or correction, for all agents from now on.

    Memories on the same matter come back in near. If yours makes one of them out of date, call
    again with the same text and its block_id in replaces. What says otherwise comes back in
    conflicts: replace it, or tell the user. Do not store secrets or guesses.
    """
    return agent.wiki.remember(text, topic, replaces=replaces, agent=agent.name)


@_tool("replaces")
def forget(
    agent: Agent,
    block_id: Annotated[str, Meta(description="From remember, search, recent or briefing.")],
) -> object:
    """Take out a memory that is wrong or no longer wanted. To update one, use remember instead."""
    return agent.wiki.shared_forget(block_id, agent.name)


@_tool("replaces", in_chat=False)
def undo(
    agent: Agent,
    commit: Annotated[str, Meta(description="The commit that the call returned; forget's is id.")],
) -> object:
    """Reverse a remember, forget, write or append of your own. A replaced memory comes back."""
    return agent.wiki.shared_undo(commit, agent.name)


@_tool("adds")
def page(
    agent: Agent,
    topic: Annotated[str, Meta(description="The topic's name, as the sources write it.")],
) -> object:
    """Make or fill the page on a topic, with the best passages about it from all sources.

    Use it when search finds a topic in several sources but no page on it. Then read the page.
    """
    return agent.wiki.page(topic, agent=agent.name or "agent")


@_tool("replaces")
def write(
    agent: Agent,
    path: Writable,
    text: Annotated[str, Meta(description="The whole page, in Markdown.")],
    version: Annotated[str, Meta(description="From read; leave out for a new page.")] = "",
) -> object:
    """Make a page, or replace the version that you read. If it has changed, read it again.

    Headings, lists, tables, code and [[links]] to existing pages are kept. Task boxes, images,
    HTML and block ids become plain text. For one fact use remember.
    """
    return agent.wiki.write(path, text, version, agent=agent.name)


@_tool("adds")
def append(
    agent: Agent, path: Writable, text: Annotated[str, Meta(description="Markdown.")]
) -> object:
    """Add Markdown to the end of a page, or make it. Safe while other agents do the same."""
    return agent.wiki.append(path, text, agent=agent.name)


@_tool("adds", in_chat=False)
def add(
    agent: Agent,
    text: Annotated[str, Meta(description="The text itself. A path or URL is not opened.")],
    title: str = "",
) -> object:
    """Add an article, transcript or report as a source, from which cited pages are built."""
    return agent.wiki.shared_add(text, title, agent.name)


@_tool("adds", in_chat=False)
def task_next(
    agent: Agent,
    finish: Annotated[bool, Meta(description="Begin no further source.")] = False,
    take_over: Annotated[bool, Meta(description="Also a task that another agent left.")] = False,
) -> object:
    """Take the next piece of editing work, when the user asks you to tend their wiki.

    The task holds its instructions, its material and the schema of its reply. Answer it with
    task_submit, and go on until there is none. Several agents can work at once.
    """
    return agent.wiki.task_next(finish=finish, take_over=take_over, agent=agent.name)


@_tool("adds", in_chat=False)
def task_submit(
    agent: Agent,
    id: str,
    reply: Annotated[
        dict[str, Any] | str, Meta(description="An object that matches reply_schema, else text.")
    ] = "",
    skip: Annotated[bool, Meta(description="Put off a task that you cannot do.")] = False,
) -> object:
    """Hand in your reply to a task. It is checked against the sources before any page changes.

    outcome is "accepted", "rejected" (correct what the message names, and submit again), "stale"
    (take the next task) or "skipped".
    """
    text = reply if isinstance(reply, str) else json.dumps(reply)
    return agent.wiki.task_submit(id, text, skip=skip, agent=agent.name)


def tools_for(read_only: bool) -> dict[str, Tool]:
    """Gives the tools that an agent is offered, by name."""
    kept_back = ("adds", "replaces") if read_only else ()
    return {name: tool for name, tool in TOOLS.items() if tool.effect not in kept_back}


def chat_tools(agent: Agent, on_tool: Callable[[str], object]) -> list["ModelTool[Any]"]:
    """Gives the tools as a model takes them. `on_tool` hears of each use, so none goes unseen."""
    from wikitend.llm.request import ModelTool

    def run(tool: Tool, arguments: Struct) -> str:
        on_tool(f"{tool.name}: {astuple(arguments)[0]}")
        return msgspec.json.encode(tool.run(agent, asdict(arguments))).decode()

    offered = (tool for tool in TOOLS.values() if tool.in_chat)
    return [ModelTool(x.name, x.description, x.arguments, partial(run, x)) for x in offered]
