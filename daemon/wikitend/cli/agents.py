"""`ask`, `chat`, the verbs for agents, `mcp` and `setup`."""

from __future__ import annotations

import re
import sys
from argparse import BooleanOptionalAction, Namespace
from contextlib import suppress
from pathlib import Path

from wikitend.cli.command import argument, command, count, in_vault, open_wiki
from wikitend.cli.terminal import counted, say, say_json, warn
from wikitend.errors import ModelUnavailable, UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from wikitend.model.shared import Written

AGENT = argument("--agent", default="", metavar="NAME", help="who asks, for the history")
OFFSET = argument("--offset", type=count, default=0, metavar="N", help="go on from here")
PAGE = argument("path", metavar="PATH", help="in wiki/memory/ or wiki/syntheses/")
TEXT = argument("text", metavar="TEXT", nargs="?", default="-", help="else standard input")
READ_ONLY = argument("--read-only", action="store_true", help="the agent can change nothing")
_LINK_OR_ESCAPE = r"\[\[[^\[\]|]*\|([^\[\]]*)\]\]|\\([!-/:-@\[-`{-~])"


@command(
    "ask",
    argument("question", metavar="QUESTION", nargs="+"),
    argument("--format", choices=("markdown", "marp"), default="markdown", help="marp: slides"),
    argument("--file", action=BooleanOptionalAction, help="keep it as a page, or do not"),
    example='wikitend ask "What is on the golden record?"\n'
    'wikitend ask "Compare Voyager 1 and Voyager 2" --format marp',
)
def ask(args: Namespace) -> None:
    """Answer a question, with citations

    A model's answer is filed in wiki/syntheses/, and asking again updates it. With no model you
    get the passages that match best.
    """
    show = _stream if args.format == "marp" or not sys.stdout.isatty() else _stream_readable
    with open_wiki(args) as wiki:
        question, on_text = " ".join(args.question), None if args.json else show
        answer = wiki.ask(question, format=args.format, file=args.file, on_text=on_text)
    if args.json:
        return say_json(answer)
    say()
    if sys.stdout.isatty() and answer.citations:
        say("\n" + "\n".join(dict.fromkeys(each.path for each in answer.citations)), "dim")
    if answer.dropped:
        warn(f"Left out {counted(answer.dropped, 'sentence')} that the sources do not bear out.")
    if answer.page:
        warn(f"Filed as {answer.page}")
    return None


def _stream(text: str) -> None:
    say(text, end="")


def _stream_readable(markdown: str) -> None:
    _stream(re.sub(_LINK_OR_ESCAPE, lambda found: found[1] or found[2] or "", markdown))


@command("chat", example="wikitend chat")
def chat(args: Namespace) -> None:
    """Talk with the wiki; what you state or correct is remembered

    Ctrl-D or `exit` ends it. With no model, each line gets the passages that match best, and one
    that starts with `remember` is remembered.
    """
    at_terminal, conversation = sys.stdin.isatty(), None
    if at_terminal:
        with suppress(ImportError):
            import readline  # noqa: F401  Gives `input` line editing and history.

    def show_tool(line: str) -> None:
        say(f"[{line}]", "dim", to=sys.stderr)

    with open_wiki(args) as wiki, suppress(EOFError):
        while (message := input("> " * at_terminal).strip()) not in ("exit", "quit"):
            if not message:
                continue
            on_text = None if args.json else _stream_readable
            try:
                conversation = wiki.chat(message, conversation, on_text=on_text, on_tool=show_tool)
            except (ModelUnavailable, UsageError) as error:
                if not at_terminal:
                    raise
                warn(f"\n{error}")
                continue
            say_json({"reply": conversation.reply}) if args.json else say("\n")


@command(
    "remember",
    argument("text", metavar="TEXT", nargs="+", help="one fact; - is standard input"),
    argument("--topic", default="", help="the page to keep it on; else this month's"),
    AGENT,
    example='wikitend remember "the billing service is called payments-v2"',
)
def remember(args: Namespace) -> None:
    """Keep a fact in wiki/memory/

    It is searchable at once, answers cite it, and what conflicts with it is flagged.
    """
    with open_wiki(args) as wiki:
        kept = wiki.remember(_given(" ".join(args.text)), args.topic, agent=args.agent)
    if args.json:
        return say_json(kept)
    say(f"{'Remembered' if kept.commit else 'Already remembered'} in {kept.path}")
    for rival in kept.conflicts:
        say(f"It conflicts with “{rival.quote}” in {rival.path}; see `wikitend review`.", "yellow")
    return None


@command(
    "read",
    argument("path", metavar="PATH", help="or a page's name"),
    OFFSET,
    example="wikitend read wiki/index.md\nwikitend read Titan --json",
)
def read(args: Namespace) -> None:
    """Print a page or a source, as an agent may see it

    With --json it gives 20,000 characters at a time, and the version that `write` needs.
    """
    with open_wiki(args) as wiki:
        page = wiki.read(in_vault(wiki, args.path), args.offset)
        if args.json:
            return say_json(page)
        _stream(page.text.replace("\r", ""))
        while page.next_offset:
            _stream((page := wiki.read(page.path, page.next_offset)).text.replace("\r", ""))
    return None


@command(
    "write",
    PAGE,
    TEXT,
    argument("--replaces", default="", metavar="VERSION", help="as `read --json` gave it"),
    AGENT,
    example='wikitend write wiki/syntheses/Plan.md "Read about [[Titan]] first."',
)
def write(args: Namespace) -> None:
    """Make a page, or replace the version of it that you read"""
    with open_wiki(args) as wiki:
        _show(args, wiki.write(args.path, _given(args.text), args.replaces, agent=args.agent))


@command("append", PAGE, TEXT, AGENT, example='wikitend append wiki/memory/Ideas.md "Visit Titan."')
def append(args: Namespace) -> None:
    """Add to the end of a page, or make it"""
    with open_wiki(args) as wiki:
        _show(args, wiki.append(args.path, _given(args.text), agent=args.agent))


def _show(args: Namespace, written: Written) -> None:
    if args.json:
        return say_json(written)
    say(
        f"{'Wrote' if written.commit else 'No change to'} {written.path}, version {written.version}"
    )
    return None


@command(
    "list",
    argument("folder", metavar="FOLDER", nargs="?", default=""),
    OFFSET,
    example="wikitend list wiki/entities",
)
def list_folder(args: Namespace) -> None:
    """List a folder, as an agent may see it"""
    with open_wiki(args) as wiki:
        listing = wiki.list(args.folder, args.offset)
        if args.json:
            return say_json(listing)
        paths = [*(f"{folder}/" for folder in listing.folders), *listing.files]
        while listing.next_offset:
            paths += (listing := wiki.list(args.folder, listing.next_offset)).files
    _stream("".join(f"{path}\n" for path in paths))
    return None


@command("mcp", READ_ONLY, AGENT, example="wikitend mcp --vault ~/Notes --read-only")
def mcp(args: Namespace) -> None:
    """Serve the vault to an agent over MCP, on standard input and output

    An agent starts this itself, once `wikitend setup` has told it how.
    """
    with open_wiki(args) as wiki:
        from wikitend.mcp.server import server_for

        server_for(wiki, args.read_only, args.agent).run()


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
    from wikitend.wiki.vaults import find_vault

    agents = [name.strip().lower() for name in args.agents.split(",")]
    vault = None if args.remove else find_vault(args.vault)
    changed = set_up_agents(agents, vault, None if args.everywhere else Path.cwd(), args.read_only)
    if args.json:
        return say_json([str(file) for file in changed])
    for file in changed:
        say(f"{'Removed from' if args.remove else 'Set up in'} {file}")
    say("Restart the agent to take this up." if changed else "Nothing had to change.", "dim")
    return None


def _given(text: str) -> str:
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig") if text == "-" else text
    except UnicodeDecodeError as error:
        raise UsageError("Standard input is not UTF-8 text; convert it first.") from error
