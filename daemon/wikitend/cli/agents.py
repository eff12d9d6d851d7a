"""The commands that run a tool from the agents' table, and `mcp` and `setup`."""

from argparse import SUPPRESS, Namespace
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from wikitend.api import tools
from wikitend.api.vaults import find_vault
from wikitend.cli.command import argument, command, count, in_vault, open_wiki
from wikitend.cli.terminal import say, say_json, text_or_input, warn
from wikitend.core.results import Briefing, Listing, Memory, PageText, Remembered, Written

AGENT = argument("--agent", default="", metavar="NAME", help="who asks, for the history")
READ_ONLY = argument("--read-only", action="store_true", help="the agent can change nothing")

Show = Callable[[Any], None]


def tool_command(
    tool: tools.Tool,
    *positional: str,
    example: str,
    spelled: Mapping[str, Mapping[str, Any]] = {},
) -> Callable[[Show], Show]:
    """Declares a command whose arguments are a tool's, and which prints the result as decorated.

    The function's docstring is the help. `spelled` holds further argparse options by argument,
    and `flag` there gives an option another name.
    """

    def declare(show: Show) -> Show:
        def run(args: Namespace) -> None:
            for result in _results(tool, args):
                say_json(result) if args.json else show(result)

        run.__doc__ = show.__doc__
        arguments = [
            _argument(name, field, name in positional, spelled.get(name, {}))
            for name, field in tool.schema()["properties"].items()
        ]
        arguments += [] if tool.effect == "reads" else [AGENT]
        command(tool.name, *arguments, example=example)(run)
        return show

    return declare


def _argument(
    name: str, field: Mapping[str, Any], is_positional: bool, spelled: Mapping[str, Any]
) -> Callable[..., object]:
    options: dict[str, Any] = {"metavar": name.upper(), "default": SUPPRESS}
    options["help"] = field.get("description")
    if field.get("type") == "integer":
        options |= {"metavar": "N", "type": partial(count, least=field.get("minimum", 0))}
    if is_positional and "default" in field:
        options["nargs"] = "?"
    options |= spelled
    if is_positional:
        return argument(name, **options)
    return argument(options.pop("flag", f"--{name}"), dest=name, **options)


def _results(tool: tools.Tool, args: Namespace) -> Iterator[object]:
    """Runs the tool. A person gets all of a result that comes in parts, and a program one."""
    given = {
        name: value
        for name, value in vars(args).items()
        if name in tool.arguments.__struct_fields__
    }
    if text := given.get("text"):
        given["text"] = text_or_input(text if isinstance(text, str) else " ".join(text))
    with open_wiki(args) as wiki:
        if "path" in given:
            given["path"] = in_vault(wiki, given["path"])
        agent = tools.Agent(wiki, getattr(args, "agent", ""))
        yield (result := tool.run(agent, given))
        while not args.json and (offset := getattr(result, "next_offset", None)):
            yield (result := tool.run(agent, given | {"offset": offset}))


@tool_command(
    tools.remember,
    "text",
    spelled={
        "text": {"nargs": "+", "help": "one fact; - is standard input"},
        "replaces": {"metavar": "ID"},
    },
    example='wikitend remember "the billing service is called payments-v2" --topic Billing\n'
    'wikitend remember "it is now called payments-v3" --replaces m-6b3a41c2e0-91be',
)
def remember(kept: Remembered) -> None:
    """Keep a fact in wiki/memory/

    It is searchable at once, answers cite it, and what conflicts with it is flagged.
    """
    say(f"{'Remembered' if kept.commit else 'Already remembered'} in {kept.path}", end=" ")
    say(f"as {kept.block_id}" + "".join(f", in place of {old}" for old in kept.replaced))
    rivals = {rival.block_id for rival in kept.conflicts}
    for rival in kept.conflicts:
        say(f"It conflicts with “{rival.quote}” in {rival.path} ({rival.block_id}).", "yellow")
    for memory in kept.near:
        if memory.block_id not in rivals:
            say(f"It is near “{memory.text}” ({memory.block_id}).")
    if kept.near:
        say("If it replaces one of those memories, say it again with --replaces ID.", "dim")
    elif rivals:
        say("`wikitend review` settles that.", "dim")


TOPIC = {"topic": {"help": "only this topic's memories, and the general ones"}}


@tool_command(tools.recent, spelled=TOPIC, example="wikitend recent --topic Billing --limit 5")
def recent(memories: list[Memory]) -> None:
    """List the latest memories, newest first"""
    for memory in memories:
        say(memory.block_id, "yellow", end=" ")
        say(" ".join(filter(None, (memory.date, memory.topic))), "dim", end="  ")
        say(memory.text)
        if memory.conflicts:
            say(f"  It conflicts with {', '.join(memory.conflicts)}.", "yellow")
    if not memories:
        warn("Nothing has been remembered yet.")


@tool_command(tools.briefing, spelled=TOPIC, example="wikitend briefing --topic Billing")
def briefing(made: Briefing) -> None:
    """Show standing preferences, the latest decisions and open disputes

    An agent gets the same at the start of its work.
    """
    say(made.text, end="")


OFFSET = {"offset": {"help": "go on from here"}}
TEXT = {"text": {"nargs": "?", "default": "-", "help": "else standard input"}}


@tool_command(
    tools.read,
    "path",
    spelled=OFFSET,
    example="wikitend read wiki/index.md\nwikitend read Titan --json",
)
def read(page: PageText) -> None:
    """Print a page or a source, as an agent may see it

    With --json it gives 20,000 characters at a time, and the version that `write` needs.
    """
    say(page.text.replace("\r", ""), end="")


@tool_command(
    tools.write,
    "path",
    "text",
    spelled=TEXT | {"version": {"flag": "--replaces", "help": "as `read --json` gave it"}},
    example='wikitend write wiki/syntheses/Plan.md "Read about [[Titan]] first."',
)
def write(written: Written) -> None:
    """Make a page, or replace the version of it that you read"""
    outcome = "Wrote" if written.commit else "No change to"
    say(f"{outcome} {written.path}, version {written.version}")


@tool_command(
    tools.append,
    "path",
    "text",
    spelled=TEXT,
    example='wikitend append wiki/memory/Ideas.md "Visit Titan."',
)
def append(written: Written) -> None:
    """Add to the end of a page, or make it"""
    write(written)


@tool_command(tools.list_folder, "folder", spelled=OFFSET, example="wikitend list wiki/entities")
def list_folder(listing: Listing) -> None:
    """List a folder, as an agent may see it"""
    for path in (*(f"{folder}/" for folder in listing.folders), *listing.files):
        say(path)


@command("mcp", READ_ONLY, AGENT, example="wikitend mcp --vault ~/Notes --read-only")
def mcp(args: Namespace) -> None:
    """Serve the vault to an agent over MCP, on standard input and output

    An agent starts this itself, once `wikitend setup` has told it how.
    """
    with open_wiki(args) as wiki:
        from wikitend.mcp.server import WikiServer

        WikiServer(wiki, args.read_only, args.agent).run()


@command(
    "setup",
    argument("--agents", required=True, metavar="NAMES", help="any of claude,cursor,codex"),
    argument("--global", dest="everywhere", action="store_true", help="for all your projects"),
    READ_ONLY,
    argument("--remove", action="store_true", help="take it out again"),
    example="wikitend setup --agents claude,cursor,codex\n"
    "wikitend setup --agents claude --global --remove",
)
def setup(args: Namespace) -> None:
    """Give coding agents this vault as their memory

    It adds a short memo to each agent's instructions in the working folder, and registers the
    server. All else in those files stays, and it can be repeated.
    """
    from wikitend.mcp.setup import set_up_agents

    agents = [name.strip().lower() for name in args.agents.split(",")]
    vault = None if args.remove else find_vault(args.vault)
    changed = set_up_agents(agents, vault, None if args.everywhere else Path.cwd(), args.read_only)
    if args.json:
        say_json([str(file) for file in changed])
        return
    for file in changed:
        say(f"{'Removed from' if args.remove else 'Set up in'} {file}")
    say("Restart the agent to take this up." if changed else "Nothing had to change.", "dim")
