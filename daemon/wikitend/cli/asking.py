"""Defines the commands `ask` and `chat`."""

import sys
from argparse import BooleanOptionalAction, Namespace
from contextlib import suppress

from wikitend.cli.command import argument, command, open_wiki
from wikitend.cli.terminal import readable, reader_has_gone, say, say_json, warn
from wikitend.core.wording import counted
from wikitend.errors import ModelUnavailable, UsageError


@command(
    "ask",
    argument("question", metavar="QUESTION", nargs="+"),
    argument("--format", choices=("markdown", "marp"), default="markdown", help="marp: slides"),
    argument("--file", action=BooleanOptionalAction, help="keep it as a page, or do not"),
    argument("--topic", default="", help="leave out the memories of other topics"),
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
        answer = wiki.ask(
            question, format=args.format, file=args.file, on_text=on_text, topic=args.topic
        )
    if args.json:
        say_json(answer)
        return
    say()
    if sys.stdout.isatty() and answer.citations:
        say("\n" + "\n".join(dict.fromkeys(each.path for each in answer.citations)), "dim")
    if answer.dropped:
        warn(f"Left out {counted(answer.dropped, 'sentence')} that the sources do not bear out.")
    if answer.page:
        warn(f"Filed as {answer.page}")


def _stream(text: str) -> None:
    say(text, end="")


def _stream_readable(markdown: str) -> None:
    _stream(readable(markdown))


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
        while (message := input("> " if at_terminal else "").strip()) not in ("exit", "quit"):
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
            if args.json:
                say_json({"reply": conversation.reply})
            else:
                say("\n")
            if reader_has_gone():
                break
