"""Many sources at once are read by a child, and share commits."""

from itertools import islice
from threading import Event

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.bench.speed import corpus
from tests.support.wiki import BARRAGE, HAVEN, RIVAL, clip
from wikitend.app import backlog, intake, sources
from wikitend.app.backlog import related_together
from wikitend.app.undo import undo
from wikitend.core import layout
from wikitend.core.waiting import wait_until
from wikitend.service import changed_files

MANY = intake.MOST_ONE_BY_ONE + 4


def others(count=MANY):
    return {f"raw/{name}": text for name, text in islice(corpus.made_up_clips(600), count)}


def ingests(tended):
    return [commit for commit in tended.ws.vault.history(100) if commit.action == "ingest"]


def test_a_burst_shares_commits_but_each_source_is_logged_and_reported(tended):
    tended.save(others())
    assert len(tended.ws.catalog.knowledge.sources()) == MANY
    assert 1 <= len(ingests(tended)) <= 2
    assert tended.read(layout.LOG).count("] ingest | ") == MANY
    assert sum(line.startswith("Ingested raw/Clip") for line in tended.lines) == MANY
    tended.assert_sound()


def test_a_few_sources_get_a_commit_each(tended):
    tended.save(others(3))
    assert len(ingests(tended)) == 3


@pytest.mark.parametrize("seconds", [60, 0], ids=["one commit", "a commit each"])
def test_sources_of_one_burst_share_a_page_and_are_compared(tended, seconds, monkeypatch):
    monkeypatch.setattr(intake, "BATCH_SECONDS", seconds)
    # Without a web address, a claim's own address is not known until its page is named.
    files = {"raw/Barrage.md": f"# Orvane barrage\n{BARRAGE}"}
    files["raw/Rival.md"] = f"---\ntitle: The Orvane barrage\n---\n{RIVAL}"
    tended.save(files | others() | {"raw/Haven.md": clip("Kestrel Haven", HAVEN)})
    page = tended.read(tended.page("Orvane barrage"))
    assert "1966" in page and "1967" in page and "disputed: true" in page
    assert "[[wiki/entities/Kestrel Haven|" in page
    tended.assert_sound()


def test_undo_takes_back_the_sources_of_one_shared_commit(tended):
    tended.save(others())
    read = sum(path.startswith("raw/") for path in ingests(tended)[-1].paths)
    undo(tended.ws, ingests(tended)[-1].id)
    tended.catch_up()
    assert read > 1
    assert len(tended.ws.catalog.knowledge.sources()) == MANY - read
    tended.assert_sound()


def test_a_source_that_cannot_be_planned_stops_no_other(tended, monkeypatch):
    plan = sources.plan_ingest

    def failing(view, draft, batch, addresses):
        if any(said.document.path == "raw/Clip 3.md" for said, _ in batch):
            raise ValueError("odd")
        return plan(view, draft, batch, addresses)

    monkeypatch.setattr(sources, "plan_ingest", failing)
    for path, text in others().items():
        tended.write(path, text)
    tended.ingest()
    assert len(tended.ws.catalog.knowledge.sources()) == MANY - 1
    assert sum("Could not ingest raw/Clip 3.md" in line for line in tended.lines) == 1


def test_a_clip_behind_a_burst_goes_first_and_what_changed_meanwhile_is_heeded(tended, monkeypatch):
    monkeypatch.setattr(intake, "BATCH_SECONDS", 0.3)  # The first batch leaves most of them.
    for path, text in others(3 * MANY).items():
        tended.write(path, text)
    tended.ws.catalog.refresh()
    tended.ws.intake.step(patient=False)
    tended.write("raw/Z.md", clip("Kestrel Haven", HAVEN))
    (tended.root / "raw/Clip 8.md").unlink()
    tended.write("raw/Clip 9.md", clip("Orvane barrage", BARRAGE))
    tended.ws.catalog.refresh()
    tended.ws.intake.step(patient=False)
    tended.ws.intake.step(patient=False)
    assert ingests(tended)[0].subject.startswith("Kestrel Haven")
    tended.catch_up()
    assert len(tended.ws.catalog.knowledge.sources()) == 3 * MANY
    assert "24 turbines" in tended.read(tended.source("Clip 9"))
    tended.assert_sound()


def test_a_clip_that_goes_first_is_compared_with_the_sources_already_read(tended, monkeypatch):
    monkeypatch.setattr(intake, "BATCH_SECONDS", 0)
    for path, text in (others() | {"raw/Z.md": clip("Orvane barrage", BARRAGE)}).items():
        tended.write(path, text)
    tended.ws.catalog.refresh()
    tended.ws.intake.step(patient=False)
    assert wait_until(lambda: not tended.ws.intake._backlog._unread, 60)
    tended.write("raw/Rival.md", f"---\ntitle: The Orvane barrage\n---\n{RIVAL}")
    tended.ws.catalog.refresh()
    tended.ws.intake.step(patient=False)
    assert "raw/Rival.md" in ingests(tended)[0].paths and len(ingests(tended)) == 2
    tended.ingest()  # No lint follows, which might find the conflict later.
    assert "disputed: true" in tended.read(tended.page("Orvane barrage"))
    tended.assert_sound()


def test_what_another_process_commits_meanwhile_is_not_logged_twice(tended, monkeypatch):
    commit = backlog.Backlog.commit

    def overtaken(self, batch):
        sources.ingest_together(tended.ws, batch[:3], {})
        return commit(self, batch)

    monkeypatch.setattr(backlog.Backlog, "commit", overtaken)
    tended.save(others())
    assert tended.read(layout.LOG).count("] ingest | ") == MANY
    assert not tended.ws.intake.failures
    tended.assert_sound()


def test_no_batch_starts_just_before_a_tick_is_due(tended):
    for path, text in others().items():
        tended.write(path, text)
    tended.ws.catalog.refresh()
    assert not tended.ws.intake.step(patient=False, seconds=0.1)
    assert tended.ws.intake.has_backlog and not ingests(tended)
    assert tended.ws.intake.step(patient=False, seconds=1)


@given(st.lists(st.sets(st.sampled_from("abcdefgh"), max_size=3)))
def test_ordering_loses_no_source(terms):
    assert sorted(related_together(dict(enumerate(terms)))) == list(range(len(terms)))


def test_sources_that_share_terms_come_together():
    terms = [{"tide"}, {"bread"}, {"moon", "tide"}, {"bread", "rye"}, {"moon"}]
    assert related_together(dict(enumerate(terms))) == [0, 2, 4, 1, 3]


def test_a_daemons_scan_leaves_large_sources_to_a_child_as_they_come_and_go(tended, monkeypatch):
    monkeypatch.setattr(changed_files, "in_daemon", in_daemon := Event())
    in_daemon.set()
    changed = changed_files.ChangedFiles(tended.ws, lambda _paths: None)
    tended.write("raw/Book.md", f"{BARRAGE}\n" * (changed_files.QUICK_BYTES // len(BARRAGE) + 1))
    tended.write("raw/Haven.md", HAVEN)
    changed.scan()
    assert [file.path for file in tended.ws.catalog.raw_files()] == ["raw/Haven.md"]
    assert changed.index_slow_sources() == ["raw/Book.md"]
    (tended.root / "raw/Book.md").unlink()
    changed.scan()
    assert tended.ws.catalog.exists("raw/Book.md")
    assert changed.index_slow_sources() == ["raw/Book.md"]
    assert not tended.ws.catalog.exists("raw/Book.md")


def test_many_files_are_indexed_while_they_settle_but_a_few_are_not(tended):
    changed = changed_files.ChangedFiles(tended.ws, lambda _paths: None)
    settle = tended.ws.config.sources.settle_seconds
    for count, path in enumerate(others(), 1):
        changed.notice(path)
        is_early = changed.sources_quiet_at() < changed.sources.quiet_at(settle)
        assert is_early == (count > changed_files.SOURCES_AT_ONCE)
