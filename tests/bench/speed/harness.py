"""Timing, processes, and a vault of ours to time. Processes are read from /proc, as on Linux."""

import os
import resource
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.bench.speed import corpus
from wikitend import Wiki
from wikitend.core import places
from wikitend.service.control import answers
from wikitend.service.routine import LULL_SECONDS

WIKITEND = (sys.executable, "-m", "wikitend")


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def median(work, inputs):
    return statistics.median(seconds(work, each) for each in inputs)


def duration(value):
    return f"{value:.2f} s" if value >= 1 else f"{value * 1000:.{1 if value < 0.02 else 0}f} ms"


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def heading(*cells):
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def run(*command, codes=(0,), **options):
    done = subprocess.run(command, capture_output=True, text=True, input="", **options)
    assert done.returncode in codes, f"{command} failed:\n{done.stderr[-2000:]}"
    return done.stdout


def until(condition, patience=900, every=0.005):
    deadline = time.monotonic() + patience
    while not condition():
        assert time.monotonic() < deadline, f"It never came true: {condition}"
        time.sleep(every)


@contextmanager
def running(*command, log, stdin=subprocess.DEVNULL, stdout=None, **options):
    """In a process group of its own, since a peer's launcher may leave its child behind."""
    with log.open("w") as output:
        process = subprocess.Popen(
            command, stdin=stdin, stdout=stdout or output, stderr=output, process_group=0, **options
        )
    try:
        yield process
        assert process.poll() is None, f"{command} stopped:\n{log.read_text()[-2000:]}"
    finally:
        if process.poll() is None:
            os.killpg(process.pid, 15)
        process.wait()


def processor_seconds(pid):
    """Counts its children too, whether or not they have ended."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        running = sum(map(processor_seconds, children_of(pid)))
    except OSError:
        return 0
    return running + sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def own_processor_seconds():
    """Counts this process, and its children that have ended."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def children_of(pid):
    children = []
    for listed in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):  # The thread has just ended.
            children += map(int, listed.read_text().split())
    return children


def resident_mib(process, with_children=True):
    def pages(pid):
        own = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        return own + sum(map(pages, children_of(pid) if with_children else ()))

    return pages(process.pid) * os.sysconf("SC_PAGE_SIZE") >> 20


def processor_share(process, window):
    before = processor_seconds(process.pid)
    time.sleep(window)
    return (processor_seconds(process.pid) - before) / window


def until_idle(process, window=0.5):
    until(lambda: processor_share(process, window) < 0.02)


def copy_vault(source, target):
    shutil.copytree(source, target, ignore=shutil.ignore_patterns(".*"))
    return target


def append_line(note):
    """Returns a word that only that line holds."""
    with note.open("a") as file:
        file.write(f"\n\nOne more line, {(word := str(time.time_ns()))}.\n")
    return word


class Tended:
    """A vault with its notes in git, and with the default settings."""

    def __init__(self, root):
        self.root = root
        self.log = root.with_suffix(".log")
        self.notes = corpus.notes_in(root)
        run(*WIKITEND, "init", root)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--quiet", "--message=Add the notes")
        self.git("gc", "--quiet")
        self.wiki = Wiki(root)

    def git(self, *words):
        user = ("-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "gc.auto=0")
        return run("git", *user, *words, cwd=self.root)

    def command(self, *words):
        return run(*WIKITEND, *words, "--vault", self.root)

    def catch_up(self):
        """The least that a command can do after it has brought the catalog up to date."""
        self.command("list")

    def first_index(self):
        shutil.rmtree(places.vault_cache(self.root), ignore_errors=True)
        return seconds(self.catch_up)

    @contextmanager
    def daemon(self, **variables):
        self.wiki.close()
        env = os.environ | variables
        with running(*WIKITEND, "run", self.root, log=self.log, env=env) as process:
            until(lambda: process.poll() is not None or answers(self.root), every=0.05)
            self.wiki.search("loads the model")
            until_idle(process, LULL_SECONDS + 0.5)  # A lint may be due.
            yield process

    def commits(self, action):
        return (self.root / ".git/logs/HEAD").read_text().count(f"wikitend: {action}")

    def ingested(self):
        return self.log.read_text().count("Ingested raw/")

    def drop(self, clip):
        name, text = clip
        (self.root / "raw" / name).write_text(text)

    def drop_to_commit(self, clip, daemon):
        until_idle(daemon)
        before = self.commits("ingest")
        self.drop(clip)
        return seconds(until, lambda: self.commits("ingest") > before, 120)

    def drain(self):
        """Waits until every source is in the wiki, asking seldom so as not to slow that."""
        ingested = None
        while ingested != (ingested := self.ingested()) or self.wiki.status().waiting:
            time.sleep(2)
