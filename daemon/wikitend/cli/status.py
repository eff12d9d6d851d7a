"""Puts a vault's status into words."""

from collections.abc import Iterator

from wikitend.cli.terminal import to_the_minute
from wikitend.core.results import Daemon, Status
from wikitend.core.wording import counted


def status_rows(status: Status) -> Iterator[tuple[str, str]]:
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
