"""Defines the commands `status`, `doctor`, `service`, `vaults` and `takeover`."""

from argparse import Namespace
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from wikitend.api.vaults import Vaults, find_vault, folder_for
from wikitend.cli.command import argument, command, count, open_wiki, show_commit
from wikitend.cli.terminal import reader_has_gone, say, say_json, to_the_minute, warn
from wikitend.core.places import is_vault
from wikitend.core.results import Daemon, Status
from wikitend.core.wording import counted
from wikitend.errors import UsageError

NOT_RUNNING = 3  # As `systemctl status` has it.
VERDICT_STYLES = {"ok": "green", "note": "yellow", "fail": "red"}


@command("status", example="wikitend status\nwikitend status --json")
def status(args: Namespace) -> None:
    """Show size, growth, waiting work, searches and spending"""
    with open_wiki(args, report=lambda line: None) as wiki:
        found = wiki.status()
    if args.json:
        say_json(found)
        return
    for label, text in _status_rows(found):
        say(f"{label:<9}", "red" if label in ("Paused", "Problem") else "bold", end=" ")
        say(text)


@command("doctor", example="wikitend doctor")
def doctor(args: Namespace) -> int:
    """Check the set-up, and give the remedy for each fault

    It changes nothing and calls no model. The exit code is 1 if a check fails.
    """
    from wikitend.service.doctor import examine

    checks = examine(args.vault)
    if args.json:
        say_json(checks)
    else:
        for check in checks:
            say(f"{check.verdict:<4}", VERDICT_STYLES[check.verdict], end=" ")
            say(f"{check.name:<9}", "bold", end=" ")
            say(check.message)
    return any(check.verdict == "fail" for check in checks)


@command(
    "service",
    argument("action", choices=("install", "uninstall", "start", "stop", "status", "logs")),
    argument("folder", metavar="VAULT", nargs="?", help="the same as --vault"),
    argument("--lines", type=count, default=50, metavar="N", help="of the log (50)"),
    argument("--follow", action="store_true", help="go on printing the log as it grows"),
    example="wikitend service install --vault ~/Notes\nwikitend service logs --follow",
)
def service(args: Namespace) -> int:
    """Keep the daemon running, under systemd or launchd

    Each vault has its own service. `status` exits with 3 if no daemon answers.
    """
    wanted = args.folder or args.vault
    # A service must be stoppable, and its log readable, when its vault has gone.
    needs_vault = wanted is None or args.action in ("install", "start")
    root = find_vault(wanted) if needs_vault else folder_for(wanted)
    if args.action == "logs":
        _show_log(root, args)
        return 0
    from wikitend.service import control

    state: control.Service = getattr(control, args.action)(root)
    if args.json:
        say_json(state)
    elif not state.installed:
        though = " A daemon answers, though." if state.answers else ""
        say(f"No service is installed for {root}.{though}")
    else:
        doing = "running" if state.running else "stopped"
        answer = "answers" if state.answers else "does not answer"
        say(f"{state.name} is {doing}, and the daemon {answer} ({state.file}).")
    if args.action == "install":
        for advice in control.advice():
            warn(advice)
    return NOT_RUNNING if args.action == "status" and not state.answers else 0


def _show_log(root: Path, args: Namespace) -> None:
    from wikitend.service.log import follow_log, log_tail

    lines = log_tail(root, args.lines)
    if args.json:
        say_json(lines)
        return
    if not lines:
        warn(f"No daemon has run for {root} yet.")
    for line in chain(lines, follow_log(root) if args.follow else ()):
        say(line)
        if reader_has_gone():
            return


@command(
    "vaults",
    argument("action", nargs="?", default="list", choices=("add", "list", "use", "remove")),
    argument(
        "words", metavar="NAME|PATH", nargs="*", help="add [NAME] PATH, use NAME, remove NAME"
    ),
    example="wikitend vaults add work ~/Work/Notes\nwikitend vaults use work",
)
def vaults(args: Namespace) -> None:
    """Name your vaults, and choose the default one

    `remove` only forgets the name. The vault's files and its service stay.
    """
    known, words = Vaults(), args.words
    match args.action, words:
        case "add", [path]:
            known.add(find_vault(path))
        case "add", [name, path]:
            if is_vault(folder_for(name)) and not is_vault(folder_for(path)):
                name, path = path, name
            known.add(find_vault(path), name)
        case "use", [name]:
            known.use(name)
        case "remove", [name]:
            known.remove(name)
        case "list", []:
            pass
        case _:
            raise UsageError("Give `list`, `add [NAME] PATH`, `use NAME` or `remove NAME`.")
    rows = [
        {"name": name, "path": str(root), "default": name == known.default, "found": is_vault(root)}
        for name, root in sorted(known.folders.items())
    ]
    if args.json:
        say_json(rows)
        return
    width = max(map(len, known.folders), default=0)
    for row in rows:
        mark, missing = "*" if row["default"] else " ", "" if row["found"] else "  (not found)"
        say(f"{mark} {row['name']:<{width}}  {row['path']}{missing}")
    if not rows:
        say("No vault is named yet; `wikitend init FOLDER` makes one.")


@command("takeover", example="wikitend takeover --vault ~/Notes")
def takeover(args: Namespace) -> None:
    """Make this machine the one that tends a synced vault

    The other machine's daemon pauses once the change has reached it.
    """
    with open_wiki(args) as wiki:
        show_commit(args, wiki.takeover())


def _status_rows(status: Status) -> Iterator[tuple[str, str]]:
    """Yields each label with its text, leaving out those with nothing to say."""
    has, searches, spent = status.contents, status.searches, status.spending
    yield "Vault", status.vault
    yield from _daemon_rows(status.daemon)
    if status.paused:
        yield "Paused", status.paused
    yield "Editor", status.editor
    sizes = [counted(has.sources, "source"), counted(has.topics, "topic")]
    sizes += [counted(has.claims, "claim"), counted(has.answers, "answer")]
    yield "Wiki", ", ".join([*sizes, counted(has.memories, "memory", "memories")])
    yield "In all", f"{counted(has.notes, 'note')}, {counted(has.links, 'link')}"
    periods: dict[str, int] = {}
    for grown in status.growth:
        more = {"source": grown.sources, "topic": grown.topics, "answer": grown.answers}
        said = ", ".join("+" * (n > 0) + counted(n, noun) for noun, n in more.items() if n)
        periods.setdefault(said, grown.days)
    if growth := "; ".join(f"{said} in {days} days" for said, days in periods.items() if said):
        yield "Growth", growth
    if status.waiting:
        yield "Waiting", counted(status.waiting, "source")
    for notice in status.notices:
        yield "Waiting", notice
    if status.agent_work:
        yield "Tasks", f"{', '.join(status.agent_work)}; tell your agent: tend my wiki"
    yield "Review", counted(status.findings, "finding")
    means = "keywords, links and vectors" if status.vectors else "keywords and links, no vectors"
    yield "Search", means
    if searches.count:
        times = f"median {searches.median_ms:.1f} ms, 95% within {searches.p95_ms:.1f} ms"
        made = counted(searches.count, "search", "searches")
        yield "", f"{searches.hit_rate:.0%} of the last {made} found something; {times}"
    if spent.total or spent.today_all_vaults or status.editor != "offline":
        cap = f"${spent.today_all_vaults:.2f} of the ${spent.daily_cap:.2f} cap, over all vaults"
        yield "Spending", f"${spent.today:.2f} today ({cap}); ${spent.total:.2f} in all"
        days = dict(list(spent.by_day.items())[-3:])
        for breakdown in filter(None, (days, spent.by_purpose, spent.by_source)):
            dearest = list(breakdown.items())[:3]
            yield "", ", ".join(f"{what} ${dollars:.2f}" for what, dollars in dearest)
    if last := status.last_change:
        yield "Latest", f"{to_the_minute(last.time)} {last.action}: {last.subject}"


def _daemon_rows(daemon: Daemon | None) -> Iterator[tuple[str, str]]:
    if not daemon:
        yield "Daemon", "not running; start it with `wikitend run` or `wikitend service install`"
        return
    doing = f"working ({daemon.doing})" if daemon.doing else "idle"
    yield "Daemon", f"{doing}; process {daemon.pid}, since {to_the_minute(daemon.since)}"
    if daemon.next_lint:
        yield "", f"next lint at {to_the_minute(daemon.next_lint)}"
    if daemon.polling:
        yield "", f"polling, without file events ({daemon.polling})"
    if daemon.settling:
        yield "", f"{counted(daemon.settling, 'file')} still to be read"
    for problem in daemon.problems:
        yield "Problem", problem
