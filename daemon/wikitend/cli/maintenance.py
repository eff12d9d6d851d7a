"""Defines the commands `lint`, `review`, `page`, `rename`, `merge`, `history` and `undo`."""

import gc
import sys
from argparse import Namespace

from wikitend.api.wiki import Wiki
from wikitend.cli.command import argument, command, count, in_vault, open_wiki, show_commit
from wikitend.cli.terminal import prompt, say, say_json, say_rows, to_the_minute, warn
from wikitend.core.results import Moved, ReviewItem
from wikitend.core.wording import counted
from wikitend.errors import UsageError


@command("lint", example="wikitend lint\nwikitend lint --json")
def lint(args: Namespace) -> None:
    """List every finding, and rewrite the review note

    Findings are no failure: the exit code is 0.
    """
    gc.set_threshold(1_000_000)  # It keeps nearly all that it makes, and then ends.
    with open_wiki(args) as wiki:
        findings = wiki.lint()
    if args.json:
        say_json([found.outline() for found in findings])
        return
    rows = (
        (f.id, f"{f.kind:<13}", f.message, f"({f.paths[0]})" if f.paths else "") for f in findings
    )
    say_rows(rows, "yellow", "cyan", "", "dim")
    hint = " `wikitend review` asks about those in the wiki." if findings else ""
    say(f"{counted(len(findings), 'finding')}.{hint}")


@command(
    "review",
    argument("item", metavar="ID", nargs="?", help="a finding, from `review` or `lint`"),
    argument("letter", metavar="CHOICE", nargs="?", help="the letter of the choice to apply"),
    argument("--list", action="store_true", help="list the findings without asking about each"),
    example="wikitend review\nwikitend review 91be02c7aa b",
)
def review(args: Namespace) -> None:
    """Go through the review note in a terminal

    With an ID and a CHOICE, it does what ticking that box would.
    """
    with open_wiki(args) as wiki:
        if args.letter:
            show_commit(args, wiki.choose(args.item, args.letter))
            return
        items = [item for item in wiki.review() if args.item in (None, item.id)]
        findings = [item for item in items if item.kind != "offer"]
        if args.item and not items:
            raise UsageError(f"The review note has no item {args.item}; see `wikitend review`.")
        if args.json:
            say_json(items)
        elif findings and sys.stdin.isatty() and sys.stdout.isatty() and not args.list:
            _ask_about(wiki, findings, args)
        else:
            _list(items)


def _list(items: list[ReviewItem]) -> None:
    offers = [item for item in items if item.kind == "offer"]
    for item in items[: len(items) - len(offers)]:
        _show_item(item)
    if len(offers) == len(items):
        say("No findings are waiting.\n")
    # Each recent page has a box, which would bury the rest.
    for offer in offers if len(items) == 1 else [offer for offer in offers if not offer.paths]:
        say(f"{offer.id} a", "yellow", end="  ")
        say(offer.message)
    if items:
        say("\nTo apply one: wikitend review ID CHOICE", "dim")
    if len(items) > 1 and any(offer.paths for offer in offers):
        say("The boxes that drop, restore or hand back a page are listed with --json.", "dim")


def _show_item(item: ReviewItem) -> None:
    say(item.id, "yellow", end=" ")
    say(item.message, "bold")
    if item.detail:
        say(f"  {item.detail}")
    for excerpt in item.excerpts:
        say(f"  “{excerpt.text}”", end=" ")
        say(f"({excerpt.path})", "dim")
    for letter, label in item.choices.items():
        say(f"  {letter}", "cyan", end="  ")
        say(label)
    say()


def _ask_about(wiki: Wiki, findings: list[ReviewItem], args: Namespace) -> None:
    for item in findings:
        _show_item(item)
        question = f"{', '.join(item.choices)}, Enter to skip, or quit:"
        while (answer := prompt(question).lower()) not in ("", "q", "quit", *item.choices):
            continue
        if answer in item.choices:
            try:
                show_commit(args, wiki.choose(item.id, answer))
            except UsageError as error:  # An earlier choice has settled it.
                warn(str(error))
        elif answer:
            return
        say()


@command(
    "page",
    argument("name", metavar="NAME", nargs="+", help="a topic, as your sources write it"),
    example='wikitend page "Deep Space Network"',
)
def page(args: Namespace) -> None:
    """Make or fill a topic's page from all sources

    An empty note in wiki/concepts/ or wiki/entities/ does the same.
    """
    with open_wiki(args) as wiki:
        made = wiki.page(" ".join(args.name))
        if args.json:
            say_json(made)
        else:
            outcome = "now draws on" if made.commit else "already has what there is, from"
            say(f"{made.path} {outcome} {counted(made.sources, 'source')}.")


@command(
    "rename",
    argument("old", metavar="OLD", help="a note's path or name"),
    argument("new", metavar="NEW", help="a name, a path, or a folder ending in /"),
    example='wikitend rename "Deep Space Network" "NASA Deep Space Network"',
)
def rename(args: Namespace) -> None:
    """Rename or move a note, with every link to it"""
    with open_wiki(args) as wiki:
        _show_moved(args, wiki.rename(in_vault(wiki, args.old), args.new))


@command(
    "merge",
    argument("old", metavar="OLD", help="the page that goes; its name becomes an alias"),
    argument("into", metavar="INTO", help="the page that stays"),
    example="wikitend merge Titan Saturn",
)
def merge(args: Namespace) -> None:
    """Make two pages one"""
    with open_wiki(args) as wiki:
        _show_moved(args, wiki.merge(in_vault(wiki, args.old), in_vault(wiki, args.into)))


def _show_moved(args: Namespace, moved: Moved) -> None:
    if args.json:
        say_json(moved)
        return
    show_commit(args, moved.commit)
    for source in moved.sources:
        warn(f"{source} still links to the old name, since sources are never edited.")


@command(
    "history",
    argument("path", metavar="PATH", nargs="?", help="only commits to this file or folder"),
    argument("--limit", type=count, default=20, metavar="N", help="how many commits (20)"),
    example="wikitend history\nwikitend history wiki/entities/Titan.md",
)
def history(args: Namespace) -> None:
    """List the latest commits"""
    with open_wiki(args) as wiki:
        path = args.path and in_vault(wiki, args.path)
        commits = wiki.history(None if path == "." else path, args.limit)
    if args.json:
        say_json(commits)
        return
    for commit in commits:
        say(commit.id[:8], "yellow", end=" ")
        say(to_the_minute(commit.time), "dim", end=" ")
        action = f"{commit.action}: " if commit.action else ""
        say(action + commit.subject + (f" (by {commit.agent})" if commit.agent else ""))
    if not commits:
        warn(f"No commit has changed {path or 'the vault'}; give a path from the vault's top.")


@command(
    "undo",
    argument("commit", metavar="COMMIT", nargs="?", help="from `history`; else the latest change"),
    example="wikitend undo\nwikitend undo 3f9c2d1a",
)
def undo(args: Namespace) -> None:
    """Reverse a change, with a new commit

    Each call goes one change further back. To redo, undo the undo by its commit.
    """
    with open_wiki(args) as wiki:
        show_commit(args, wiki.undo(args.commit))
