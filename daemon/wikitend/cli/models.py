"""The commands that give the wiki a model: `connect`, and `task` for the user's own agent."""

import json
import os
import sys
from argparse import ArgumentTypeError, Namespace
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace

from wikitend.cli.command import argument, command, count, open_wiki
from wikitend.cli.terminal import prompt, say, say_json, text_or_input, warn
from wikitend.core.config import load_user_config
from wikitend.core.results import NextTask
from wikitend.errors import ModelUnavailable, UsageError
from wikitend.llm.keys import checked_key

if TYPE_CHECKING:
    from wikitend.app.connect import Connection

MODELS_LISTED = 20
_NOT_STORED = "No such model or key is stored, so nothing was removed."
_AGENT = (
    "Your coding agent needs no key. Run `wikitend setup --agents claude` (or codex, or cursor), "
    "and then tell it: tend my wiki."
)


def dollars(text: str) -> float:
    with suppress(ValueError):
        if 0 <= (amount := float(text.strip().removeprefix("$").replace(",", "."))) <= 1e6:
            return amount
    raise ArgumentTypeError(f"{text!r} is not an amount of dollars")


@command(
    "connect",
    argument(
        "service",
        metavar="SERVICE",
        nargs="?",
        type=str.lower,
        help="claude, openai, openrouter, gemini, deepseek, ollama, lmstudio or llama.cpp",
    ),
    argument("--url", help="an OpenAI-style base, such as http://127.0.0.1:11434/v1"),
    argument("--model", metavar="NAME"),
    argument("--key-stdin", action="store_true", help="read a new key from standard input"),
    argument(
        "--price",
        nargs=2,
        type=dollars,
        metavar=("INPUT", "OUTPUT"),
        help="dollars per million tokens",
    ),
    argument("--daily-cap", type=dollars, metavar="DOLLARS", help="for all vaults together"),
    argument("--context", type=count, metavar="TOKENS", help="the server's context size"),
    argument("--workspace", metavar="ID", help="for an Anthropic key that is tied to none"),
    argument("--no-test", action="store_true", help="save it without calling the server"),
    argument("--remove", action="store_true", help="forget the model in use, and its key"),
    example="wikitend connect\nwikitend connect ollama --model qwen3:8b --context 16384\n"
    "wikitend connect --daily-cap 5",
)
def connect(args: Namespace) -> None:
    """Set a model up, store its key, and prove it with one small call

    It asks for what you leave out. Options alone change the model that is in use. Nothing is saved
    unless the call works.
    """
    from wikitend.app.connect import Connection

    if (url := _service_url(args)) is None:
        say(_AGENT)
        return
    connection = Connection(url)
    if args.remove:
        done = "Removed the model and its stored key." if connection.remove() else _NOT_STORED
        say_json(None) if args.json else say(done)
        return
    if args.daily_cap is not None:
        connection.claude = replace(connection.claude, daily_cap_dollars=args.daily_cap)
    if args.workspace is not None:
        connection.claude = replace(connection.claude, workspace_id=args.workspace.strip())
    _take_key(connection, args)
    connection.choose_model(args.model or connection.model or _ask_model(connection, args))
    if args.price:
        connection.set_price(*args.price)
    if args.context:
        connection.set_context(args.context)
    if not args.no_test:
        connection.take_listed_facts()
    if connection.endpoint.price is None:
        _ask_price(connection)
    if not args.no_test:
        try:
            connection.test()
        except ModelUnavailable as fault:
            raise ModelUnavailable(f"{fault} Nothing was saved.") from fault
    connection.save()
    _show_connection(connection, args)


def _keeps_service(args: Namespace) -> bool:
    """Tells whether the options only change the model that is in use."""
    changes = (args.model, args.price, args.daily_cap, args.context, args.workspace)
    has_change = args.remove or args.key_stdin or any(each is not None for each in changes)
    return has_change and not (args.service or args.url)


def _service_url(args: Namespace) -> str | None:
    """Returns the service's address: empty for Claude, and None for the user's own agent."""
    from wikitend.app.connect import SERVICES, current_url

    if args.url:
        return str(args.url)
    if _keeps_service(args):
        return current_url(load_user_config())
    if not (name := args.service):
        labels = {name: label for name, (label, _) in SERVICES.items()}
        labels |= {"other": "Another OpenAI-style server", "agent": "Claude Code, Codex or Cursor"}
        name = _choose("Which model do you have?", labels).lower()
    if name == "other":
        return _answer("Its address, as in https://example.org/v1:", "--url")
    if name != "agent" and name not in SERVICES:
        raise UsageError(f"Name one of {', '.join(SERVICES)}, or give a server's --url.")
    return SERVICES[name][1] if name in SERVICES else None


def _take_key(connection: "Connection", args: Namespace) -> None:
    """Gives the connection its key, and asks the user for one if need be.

    A key from the environment is stored too, since a service does not get the shell's variables.
    """
    from getpass import getpass

    key, at_terminal = connection.known_key(), sys.stdin.isatty()
    needs_key = connection.needs_key(ask_server=not args.no_test)
    if _keeps_service(args) and not (key or connection.server or args.key_stdin or args.workspace):
        raise UsageError("No model is connected yet; run `wikitend connect` first.")
    if at_terminal and (args.key_stdin or (needs_key and not (key and _keeps_service(args)))):
        with suppress(EOFError):
            key = getpass("Its key (Enter keeps the one you have): " if key else "Its key: ") or key
    elif args.key_stdin or (needs_key and not key):
        key = prompt("Its key:").removeprefix("\ufeff")
    if key.strip():
        connection.key = checked_key(key.strip(), "What you entered")
    elif needs_key or args.key_stdin:
        raise UsageError("There is no key; type it when asked, or pipe it in with --key-stdin.")


def _ask_model(connection: "Connection", args: Namespace) -> str:
    names = [] if args.no_test else [x for x in connection.models() if "embed" not in x]
    if len(names) == 1:
        return names[0]
    if 0 < len(names) <= MODELS_LISTED:
        name = _choose("Which of its models?", {name: name for name in names})
        return name or _missing("--model")
    return _answer("The model's name, as the service lists it:", "--model")


def _ask_price(connection: "Connection") -> None:
    warn(f"The daily cap needs the price of {connection.model}, in dollars per million tokens.")
    try:
        connection.set_price(
            *(dollars(_answer(f"Of {x}:", "--price")) for x in ("input", "output"))
        )
    except ArgumentTypeError as error:
        raise UsageError(f"{error}; nothing was saved.") from error


def _choose(question: str, labels: dict[str, str]) -> str:
    """Returns the name whose number the user types, or else what they type."""
    numbered = {str(number): name for number, name in enumerate(labels, 1)}
    for number, name in numbered.items():
        warn(f"{number:>3}  {labels[name]}")
    return numbered.get(answer := prompt(question), answer)


def _answer(question: str, option: str) -> str:
    return prompt(question) or _missing(option)


def _missing(option: str) -> str:
    raise UsageError(f"Nothing was saved; answer the question, or give {option}.")


def _show_connection(connection: "Connection", args: Namespace) -> None:
    endpoint, cap = connection.endpoint, connection.claude.daily_cap_dollars
    if args.json:
        facts = {"model": endpoint.model, "url": endpoint.url, "tested": not args.no_test}
        say_json(facts | {"daily_cap_dollars": None if endpoint.local else cap})
        return
    say(f"{'Saved' if args.no_test else 'Connected to'} {endpoint.model}.", "green")
    if not endpoint.local:
        say(f"Spending stops at ${cap:.2f} a day; --daily-cap changes that.")
    elif connection.server and not connection.server.context_tokens:
        say(
            f"It is taken to have a context of {endpoint.context_tokens:,} tokens. Pages get "
            "better with 16,384: raise it in the server, and then here with --context."
        )
    key_in_environment = os.environ.get("ANTHROPIC_API_KEY", "").strip()
    if not connection.server and key_in_environment not in ("", connection.key):
        say("ANTHROPIC_API_KEY holds another key, which goes first wherever it is set.", "yellow")
    say("New sources go to it from now on. The review note offers to have earlier ones read again.")


@command(
    "task",
    argument("step", choices=("next", "submit")),
    argument("id", metavar="ID", nargs="?", help="for submit: the task's id"),
    argument("reply", metavar="REPLY", nargs="?", default="-", help="else standard input"),
    argument("--finish", action="store_true", help="begin no further source"),
    argument("--take-over", action="store_true", help="also a task that another agent has"),
    argument("--skip", action="store_true", help="put the task off, in place of a reply"),
    argument("--agent", default="agent", metavar="NAME", help="who answers, for the history"),
    example="wikitend task next\nwikitend task submit 4f1a9e77d0b3 < reply.json",
)
def task(args: Namespace) -> int:
    """Let an agent do a model's work: take the next request, or submit its reply

    A reply that is rejected or stale changes nothing, and the exit code is then 1.
    """
    with open_wiki(args, report=lambda _: None) as wiki:
        if args.step == "next":
            found = wiki.task_next(finish=args.finish, take_over=args.take_over, agent=args.agent)
            say_json(found) if args.json else _show_task(found)
            return 0
        if not args.id:
            raise UsageError("Give the task's id, as in `wikitend task submit ID < reply.json`.")
        reply = "" if args.skip else text_or_input(args.reply)
        result = wiki.task_submit(args.id, reply, skip=args.skip, agent=args.agent)
    say_json(result) if args.json else say(f"{result.outcome.capitalize()}. {result.message}")
    return int(result.outcome in ("rejected", "stale"))


def _show_task(found: NextTask) -> None:
    if task := found.task:
        say(f"Task {task.id} ({task.kind})", "bold")
        schema = json.dumps(task.reply_schema, ensure_ascii=False) if task.reply_schema else ""
        parts = {
            "instructions": task.instructions,
            "material": task.material,
            "pictures": "\n".join(task.pictures),
            "reply_schema": schema,
        }
        for name, text in parts.items():
            if text:
                say(f"\n# {name}\n{text}")
        say(f"\nSubmit with: wikitend task submit {task.id} < FILE")
    say(found.advice)
    if found.waiting:
        say(f"Waiting: {', '.join(found.waiting)}.", "dim")
