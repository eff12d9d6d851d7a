"""A real daemon process, driven as a user would."""

import os
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from pathlib import Path

import pytest

from tests.bench.speed import corpus
from tests.support.claude_server import ClaudeServer
from tests.support.daemon import WIKITEND, Daemon, cli, configure, eventually, quick_vault
from tests.support.vault import git
from tests.support.wiki import BARRAGE, CLIPS
from wikitend import Wiki
from wikitend.api.socket_protocol import socket_path
from wikitend.core import places
from wikitend.service.control import answers

RECORD = "Voyager Golden Record.md"
MIXTAPE = "A mixtape for the stars.md"
NO_MODEL = {"WIKITEND_EMBEDDING_MODEL": ""}


def text(file):
    return file.read_text() if file.exists() else ""


def drop(daemon, name, folder="raw"):
    shutil.copyfile(CLIPS / name, daemon.root / folder / name)
    daemon.until_said(f"Ingested {folder}/{name}")


@pytest.fixture
def root(tmp_path):
    return quick_vault(tmp_path / "vault")


def test_drop_lint_tick_and_undo(root):
    review, page = root / "wiki/review.md", root / "wiki/entities" / RECORD
    with Daemon(root) as daemon:
        drop(daemon, RECORD)
        assert f"raw/{RECORD}" in git(root, "log", "--grep=^ingest", "--name-only")
        assert "already tending" in cli("init", root).out
        drop(daemon, MIXTAPE)
        findings = cli("lint", "--vault", root, "--json").json
        [dispute] = [found for found in findings if found["kind"] == "contradiction"]
        assert set(dispute) == {"id", "kind", "paths", "message", "quotes"}
        assert "59 languages" in text(page)

        daemon.until(lambda: not Wiki(root).daemon_state().doing)
        review.write_text(text(review).replace("- [ ] Keep 55", "- [x] Keep 55"))
        daemon.until_said("Applied a tick")
        assert "59 languages" not in text(page)
        assert "- [x]" not in text(review)

        assert cli("undo", "--vault", root, "--json").json["action"] == "undo"
        assert "59 languages" in text(page)

        with page.open("a") as file:
            file.write("\nMy own words.\n")
        daemon.until(
            lambda: (
                "My own words." in git(root, "show", f"HEAD:wiki/entities/{RECORD}", check=False)
            )
        )
        daemon.until(lambda: not git(root, "status", "--porcelain"))
        assert daemon.stop() == 0
        assert "Traceback" not in daemon.said
    assert not socket_path(root).exists()
    git(root, "fsck")
    assert (root / "raw" / RECORD).read_bytes() == (CLIPS / RECORD).read_bytes()


def test_the_watcher_survives_what_happens_to_files_and_folders(root, tmp_path):
    configure(root, sources={"settle_seconds": 0.5, "missing_grace_seconds": 600})
    with Daemon(root) as daemon:
        # Written slowly, it is read once and whole.
        with (root / "raw/Titan.md").open("wb", buffering=0) as file:
            for line in (CLIPS / "Titan.md").read_bytes().splitlines(keepends=True):
                file.write(line)
                Wiki(root).search("Titan")
        daemon.until_said("Ingested raw/Titan.md")
        assert "Huygens probe" in "".join(map(text, root.glob("wiki/sources/Titan*")))

        shutil.copytree(root / "raw", tmp_path / "new")
        (root / "raw").rename(tmp_path / "old")
        (tmp_path / "new").rename(root / "raw")
        (root / "raw/later/on").mkdir(parents=True)
        drop(daemon, "Heliopause.md", "raw/later/on")

        (root / "note.tmp").write_text("Saved by renaming, about axolotls.")
        (root / "note.tmp").replace(root / "Note.md")
        daemon.until(lambda: [hit.path for hit in Wiki(root).search("axolotls")] == ["Note.md"])

        shutil.copy(CLIPS / "Titan.md", root / "raw/Titan 1.md")
        daemon.until_said("Skipped raw/Titan 1.md: it has the same text as raw/Titan.md")
        (root / "raw/later/on/Heliopause.md").unlink()
        daemon.until_said("Missing raw/later/on/Heliopause.md: its claims go in 600 s")

        places.cache().rename(tmp_path / "cleared")
        drop(daemon, "Voyager 2.md")
        daemon.until(lambda: answers(root))
        assert daemon.said.count("Ingested raw/Titan.md") == 1


@pytest.mark.skipif(sys.platform != "linux", reason="overflows inotify's queue")
def test_a_drop_whose_event_was_lost_is_still_ingested(root):
    room = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    if room > 20_000:
        pytest.skip("this system's queue takes too long to fill")
    noise = [root / "a.tmp", root / "b.tmp"]  # Two, as the kernel merges repeats.
    for file in noise:
        file.touch()
    with Daemon(root) as daemon:
        drop(daemon, "Titan.md")
        daemon.until(lambda: "note:" in git(root, "log", "--format=%s"))
        daemon.process.send_signal(signal.SIGSTOP)
        for number in range(room + 100):
            os.utime(noise[number % 2])
        shutil.copy(CLIPS / "Heliopause.md", root / "raw")
        daemon.process.send_signal(signal.SIGCONT)
        daemon.until_said("Ingested raw/Heliopause.md")


def test_a_broken_setting_and_a_foreign_lock_are_named_and_outlasted(root):
    with Daemon(root) as daemon:
        configure(root, lint={"schedule": "nightly"})
        daemon.until_said("The earlier settings stay in force")
        assert "nightly" in Wiki(root).status().daemon.problems[0]

        (root / "Inbox").mkdir()
        configure(root, sources={"folders": ["raw", "Inbox"]})
        drop(daemon, "Titan.md", "Inbox")

        lock = root / ".git/index.lock"

        def locked():
            try:
                lock.touch(exist_ok=False)
            except FileExistsError:
                return False
            return True

        eventually(locked)
        shutil.copy(CLIPS / "Heliopause.md", root / "raw")
        daemon.until_said("Paused")
        assert "index.lock" in cli("status", "--vault", root).out
        lock.unlink()
        daemon.until_said("Ingested raw/Heliopause.md")
        daemon.until_said("Resumed")


def test_an_unmounted_vault_is_neither_emptied_nor_set_up_afresh(root, tmp_path):
    with Daemon(root) as daemon:
        drop(daemon, "Titan.md")
        daemon.until(lambda: not git(root, "status", "--porcelain"))
        root.rename(tmp_path / "away")
        root.mkdir()
        daemon.until_said("has lost its")
        assert not list(root.iterdir())
        (tmp_path / "away").rename(root)
        drop(daemon, "Heliopause.md")
    assert "retract" not in git(root, "log", "--format=%s")


def test_without_file_events_the_vault_is_polled(root):
    # The one stand-in: using up the kernel's watches would disturb every other program.
    without_watches = (
        "import sys, watchdog.observers as o; from wikitend.cli import main\n"
        "def full(*_, **__): raise OSError(28, 'inotify watch limit reached')\n"
        "o.Observer.schedule = full; sys.exit(main())"
    )
    with Daemon(root, command=[sys.executable, "-c", without_watches]) as daemon:
        daemon.until_said("polled")
        drop(daemon, "Titan.md")
        assert "max_user_watches" in cli("doctor", "--vault", root).out


def test_a_second_daemon_is_refused_by_name_but_a_killed_one_is_replaced(root):
    with Daemon(root) as first:
        second = subprocess.run([*WIKITEND, "run", root], capture_output=True, text=True)
        assert second.returncode == 77
        assert str(first.process.pid) in second.stderr and str(root) in second.stderr
        first.process.kill()
        first.process.wait()
    assert Wiki(root).daemon_state() is None
    with Daemon(root, env={"WIKITEND_HOME": os.environ["WIKITEND_HOME"]} | NO_MODEL) as third:
        drop(third, "Titan.md")
        third.process.send_signal(signal.SIGINT)
        assert third.process.wait() == 0


def test_systemd_hears_of_readiness_liveness_and_stopping(root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # A relative address fits however long the path is.
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind("notify")
        manager.settimeout(40)
        env = os.environ | {"NOTIFY_SOCKET": "notify", "WATCHDOG_USEC": "600000"}
        with Daemon(root, env=env, wait=False) as daemon:
            while manager.recv(99) != b"READY=1":
                continue
            assert answers(root)
            assert manager.recv(99) == b"WATCHDOG=1"
            daemon.process.terminate()
            while manager.recv(99) != b"STOPPING=1":
                continue
            assert daemon.process.wait() == 0
    assert "Stopped" in cli("service", "logs", "--vault", root).out


def test_a_model_that_fails_or_hangs_holds_up_neither_commands_nor_a_stop(root):
    with ClaudeServer() as server, Daemon(root, env=os.environ | server.environment) as daemon:
        server.script("529")
        drop(daemon, "Titan.md")
        assert "Sources are waiting" in daemon.said
        assert "editor: claude" in "".join(map(text, root.glob("wiki/sources/Titan*")))
        assert "cap" in cli("status", "--vault", root).out
        if (libraries := Path(f"/proc/{daemon.process.pid}/maps")).exists():
            assert "pydantic" not in libraries.read_text()  # A child has loaded the SDK.

        server.open.clear()
        calls = len(server.requests)
        shutil.copy(CLIPS / "Heliopause.md", root / "raw")
        daemon.until(lambda: len(server.requests) > calls)
        assert Wiki(root).search("heliosphere")[0].path == "raw/Heliopause.md"
        assert Wiki(root).forget("Titan") and Wiki(root).status().waiting == 1
        assert daemon.stop() == 0


def started_at(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[19])


def children_of(daemon):
    lists = Path(f"/proc/{daemon.process.pid}/task").glob("*/children")
    with suppress(OSError):
        pids = [int(pid) for listed in lists for pid in listed.read_text().split()]
        return [pid for pid in pids if b"serve()" in Path(f"/proc/{pid}/cmdline").read_bytes()]
    return []


def stop_first_child(daemon):
    """Freezes the first child that the daemon has for slow work, as if it took very long."""
    os.kill(child := min(daemon.until(lambda: children_of(daemon)), key=started_at), signal.SIGSTOP)
    return child


@pytest.mark.skipif(sys.platform != "linux", reason="finds the daemon's children in /proc")
@pytest.mark.parametrize("work", ["a slow file", "a long text", "a burst", "a lint"])
def test_slow_work_holds_up_neither_a_drop_nor_a_command(tmp_path, work):
    root = quick_vault(tmp_path / "vault", lint={"schedule": "", "after_changed_lines": 0})
    with Daemon(root) as daemon, ThreadPoolExecutor() as pool:
        if work == "a lint":
            done = pool.submit(Wiki(root).lint).done
        elif work == "a long text":
            (root / "raw/Book.md").write_text(
                f"## Tides\n\n{BARRAGE}\n\n" * (250_000 // len(BARRAGE))
            )
            done = lambda: "Ingested raw/Book.md" in daemon.said  # noqa: E731
            daemon.until(lambda: len(children_of(daemon)) > 1)  # The indexer goes on to read.
        elif work == "a burst":
            for name, content in islice(corpus.made_up_clips(600), 30):
                (root / "raw" / name).write_text(content)
            done = lambda: daemon.said.count("Ingested raw/Clip") == 30  # noqa: E731
        else:
            (root / "raw/Tides.html").write_text(f"<h1>Tides</h1><p>{BARRAGE}</p>")
            done = lambda: "Ingested raw/Tides.html" in daemon.said  # noqa: E731
        child = stop_first_child(daemon)
        try:
            drop(daemon, "Titan.md")
            (root / "wiki/Mine.md").write_text("A note of my own.\n")
            daemon.until(lambda: "Committed your edits" in daemon.said)
            assert Wiki(root).forget("raw/Titan.md") and not done()
        finally:
            os.kill(child, signal.SIGCONT)
        daemon.until(done)
