"""Says when lint is due. The last run is kept on disk, so that a missed one is made up."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta, tzinfo
from itertools import takewhile

import msgspec
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.combining import OrTrigger
from apscheduler.triggers.cron import CronTrigger

from wikitend.app.workspace import Workspace
from wikitend.core import actions, places, saved_state
from wikitend.errors import ConfigError

MOST_COMMITS = 300  # So many since the last lint are enough, however small.
WEEKDAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat", "sun")
SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
}


def next_run(crontab: str, after: datetime, zone: tzinfo | None = None) -> datetime | None:
    """Returns the first time later than `after`, or None if lint is not scheduled."""
    if not crontab.strip():
        return None
    later = after.astimezone(UTC) + timedelta(microseconds=1)
    due: datetime | None = _trigger(crontab.strip(), zone).get_next_fire_time(None, later)
    return due


def _trigger(crontab: str, zone: tzinfo | None) -> OrTrigger:
    try:
        minute, hour, day, month, weekday = SHORTHANDS.get(crontab, crontab).split()
        days = [{"day": day}, {"day_of_week": _weekday_names(weekday)}]
        # Given both, cron runs on either kind of day, and APScheduler only on one that is both.
        if day.startswith("*") or weekday.startswith("*"):
            days = [days[0] | days[1]]
        return OrTrigger(
            [CronTrigger(minute=minute, hour=hour, month=month, timezone=zone, **on) for on in days]
        )
    except ValueError as error:
        raise ConfigError(
            f"`lint.schedule` in {places.MARKER} is {crontab!r}, which is no crontab line; "
            'write five fields, such as "0 3 * * *".'
        ) from error


def _weekday_names(field: str) -> str:
    """Cron counts from Sunday and APScheduler from Monday, so it is given names alone."""
    numbered = re.sub("[a-z]+", lambda name: str(WEEKDAYS.index(name[0])), field.lower())
    names = set()
    for part in numbered.replace("*", "0-6").split(","):
        if not (match := re.fullmatch(r"([0-7])(?:-([0-7]))?(?:/([1-7]))?", part)):
            raise ValueError(part)
        first, last = int(match[1]), int(match[2] or match[1])
        days = range(first, last + (7 if last < first else 0) + 1, int(match[3] or 1))
        names |= {WEEKDAYS[day % 7] for day in days}
    return ",".join(sorted(names))


class LintRun(msgspec.Struct, frozen=True):
    time: datetime
    commit: str  # The newest one that it saw.


class LintSchedule:
    def __init__(self, ws: Workspace) -> None:
        self._ws = ws
        self._file = places.vault_data(ws.root) / "last-lint.json"
        self._last = saved_state.load(self._file, LintRun)
        self._scheduler = BackgroundScheduler(timezone=UTC)

    def call_at_next_time(self, remind: Callable[[], None]) -> None:
        """Has APScheduler call `remind` when lint is next due, however late it wakes up.

        Its timer stops while the machine sleeps, so call this again afterwards.
        """
        self._scheduler.remove_all_jobs()
        if due := self.next_time():
            self._scheduler.add_job(remind, "date", run_date=due, misfire_grace_time=None)
            if not self._scheduler.running:
                self._scheduler.start()

    def stop(self) -> None:
        if self._scheduler.running:
            self._scheduler.shutdown(wait=False)

    def next_time(self) -> datetime | None:
        now, crontab = self._ws.now(), self._ws.config.lint.schedule
        # After the clock was set back, the last run would be in the future.
        due = next_run(crontab, min(self._last.time, now) if self._last else now)
        return now if due and not self._last else due

    def time_has_come(self) -> bool:
        due = self.next_time()
        return due is not None and due <= self._ws.now()

    def enough_has_changed(self) -> bool:
        if not (enough := self._ws.config.lint.after_changed_lines):
            return False
        seen = self._last and self._last.commit
        commits = list(takewhile(lambda c: c.id != seen, self._ws.vault.history(MOST_COMMITS)))
        lines = sum(commit.lines for commit in commits if commit.action not in actions.REPORTS)
        return lines >= enough or len(commits) == MOST_COMMITS

    def record(self) -> None:
        newest = self._ws.vault.history(1)
        self._last = LintRun(self._ws.now(), newest[0].id if newest else "")
        saved_state.save(self._file, self._last)
