"""Defines the commands `add` and `forget`."""

import sys
from argparse import Namespace
from contextlib import closing

from wikitend.api.wiki import Wiki
from wikitend.cli.command import argument, command, in_vault, open_wiki, show_commit
from wikitend.cli.terminal import ProgressBar, prompt, say, say_json, text_or_input, warn
from wikitend.core.claim import Reading
from wikitend.core.finding import awaiting
from wikitend.core.results import Added
from wikitend.core.wording import counted
from wikitend.errors import Paused, UsageError, WikitendError

CLAIMS_DISCUSSED = 12
DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


@command(
    "add",
    argument("sources", metavar="FILE|URL|-", nargs="+", help="- is text on standard input"),
    argument("--title", default="", help="for text on standard input"),
    argument("--discuss", action="store_true", help="show the takeaways and take a steer first"),
    argument("--dry-run", action="store_true", help="show the changes, and make none"),
    example="wikitend add paper.pdf https://example.org/article\n"
    'pbpaste | wikitend add - --title "Meeting notes"',
)
def add(args: Namespace) -> int:
    """Put sources in raw/ and ingest them

    One that fails does not stop the rest; the exit code is then that of the first failure.
    """
    if args.discuss and "-" in args.sources:
        raise UsageError("--discuss needs standard input for your steer; save the text as a file.")
    results: list[Added] = []
    exit_code = 0
    with open_wiki(args, report=_unless_ingested) as wiki, closing(ProgressBar("Adding")) as bar:
        for done, source in enumerate(args.sources):
            if not args.discuss:
                bar(done, len(args.sources))
            try:
                results.append(_add(wiki, source, args))
            except Paused:
                raise
            except WikitendError as error:
                warn(f"wikitend: {error}")
                exit_code = exit_code or error.exit_code
                continue
            if not args.json:
                _show(results[-1])
        bar.close()
        if not args.dry_run and any(added.status != "known" for added in results):
            findings = sum(item.kind != "offer" for item in wiki.review())
            if findings and not args.json:
                say(awaiting(findings), "dim")
    if args.json:
        say_json(results)
    return exit_code


def _unless_ingested(line: str) -> None:
    if not line.startswith("Ingested "):  # The result says that.
        warn(line)


def _add(wiki: Wiki, source: str, args: Namespace) -> Added:
    discuss = _discuss if args.discuss else None
    if source != "-":
        return wiki.add(source, dry_run=args.dry_run, discuss=discuss, more=True)
    return wiki.add_text(text_or_input(source), args.title, dry_run=args.dry_run, more=True)


def _discuss(reading: Reading) -> str:
    say(reading.title, "bold", to=sys.stderr)
    warn(f"{reading.summary}\n\nTopics: {', '.join(topic.name for topic in reading.topics)}")
    for claim in reading.claims[:CLAIMS_DISCUSSED]:
        warn(f"- {claim.text}")
    if len(reading.claims) > CLAIMS_DISCUSSED:
        warn(f"…and {counted(len(reading.claims) - CLAIMS_DISCUSSED, 'more claim')}.")
    return prompt("\nWhat should be stressed or left out? Enter goes on, Ctrl-C cancels:")


def _show(added: Added) -> None:
    for line in added.diff.splitlines():
        say(line, DIFF_STYLES.get(line[:1], ""))
    verb = {"ingested": "Ingested ", "preview": "Would ingest "}.get(added.status, "")
    say(f"{verb}{added.path}: {added.message}")


@command(
    "forget",
    argument("source", metavar="SOURCE|ID", help="a file, page, title or URL, or a memory's id"),
    example='wikitend forget "raw/A mixtape for the stars.md"',
)
def forget(args: Namespace) -> None:
    """Take out a memory, or all that a source contributed

    A source's file stays in raw/, and is not read again. `wikitend undo` brings either back.
    """
    with open_wiki(args) as wiki:
        show_commit(args, wiki.forget(in_vault(wiki, args.source)))
