"""The table of targets: our figure, the peer's from the same run, and their ratio."""

import os
import re
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from statistics import median as middle
from unittest import mock

from tests.bench.speed import busy, corpus, growth, peers
from tests.bench.speed.harness import (
    Tended,
    append_line,
    children_of,
    copy_vault,
    duration,
    heading,
    median,
    processor_share,
    resident_mib,
    row,
    seconds,
    until,
    until_idle,
)
from tests.support.claude_server import ClaudeServer
from wikitend.core.layout import REVIEW

ROWS = (
    *("index", "catch-up", "search", "lint", "drop", "idle", "behind", "burst"),
    *("busy", "inputs", "tenfold"),
)
SHORT_CLIP = 1500  # Characters.
IDLE_SECONDS = 30
REST_SECONDS = 7  # By then a daemon has given back what it can.


def _verdict(met):
    return "met" if met else "**missed**"


def _against(work, ours, peer, theirs, times):
    target = f"{times}× faster" if times >= 1 else f"within {1 / times:g}×"
    if not peer:
        return row(work, duration(ours), "not installed", "", target, "")
    ratio = f"{theirs / ours:.1f}× faster" if theirs >= ours else f"{ours / theirs:.1f}× slower"
    figures = duration(ours), f"{peer.name} {duration(theirs)}", ratio
    return row(work, *figures, target, _verdict(theirs / ours >= times))


def _at_most(work, ours, most, shown=duration, theirs=""):
    row(work, shown(ours), theirs, "", f"at most {shown(most)}", _verdict(ours <= most))


def _at_rest(daemon):
    """Returns its memory after the work that follows a change: alone, and with its children."""
    until_idle(daemon, REST_SECONDS)
    return resident_mib(daemon, with_children=False), resident_mib(daemon)


def _memory(work, memory, theirs=""):
    """The children that hold a model or an SDK end after a while without work, as `idle` shows."""
    own, total = memory
    ours = f"{own} MiB" + (f" ({total} until its children end)" if total > own + 1 else "")
    row(work, ours, theirs, "", "at most 160 MiB", _verdict(own <= 160))


class Targets:
    def __init__(self, source, scratch, clips, runs, busy_sources):
        self.source, self.scratch, self.clips = source, scratch, clips
        self.runs, self.busy_sources = runs, busy_sources
        self.vault = Tended(copy_vault(source, scratch / "vault"))
        self.note = self.vault.notes[len(self.vault.notes) // 2]
        self.queries = corpus.queries(self.vault.notes, 300)
        # Those nearest to 10 kB.
        self.few_clips = sorted(clips, key=lambda clip: abs(len(clip[1]) - 10_000))[: 3 * runs]
        self.small_clips = corpus.made_up_clips(SHORT_CLIP, start=50_000)
        self.vault.command("search", "prepares the model, which is done once a machine")

    def print(self, rows):
        size = sum(note.stat().st_size for note in self.vault.notes) / 1e6
        print(f"{len(self.vault.notes):,} notes, {size:.1f} MB")
        heading("Work", "wikitend", "Peer", "Ratio", "Target", "Result")
        for name in ROWS:
            if name in rows:
                getattr(self, name.replace("-", "_"))()

    @cached_property
    def qmd(self):
        if qmd := peers.installed(peers.Qmd, self.scratch):
            copy_vault(self.source, qmd.home / "notes")
            qmd.first_index(qmd.home / "notes")
        return qmd

    @cached_property
    def in_wiki(self):
        """For the peers that look only in wiki/, we get the notes there too."""
        copy_vault(self.source, self.scratch / "inside/wiki/notes")
        vault = Tended(self.scratch / "inside")
        [asked] = (item for item in vault.wiki.review() if item.message.startswith("Carry on"))
        vault.wiki.choose(asked.id, "b")  # Else no clip would be read.
        return vault

    def _index(self, vault, runs):
        return middle(vault.first_index() for _ in range(runs))

    def _lint(self, vault, runs):
        vault.command("lint")
        return median(lambda _: vault.command("lint"), range(runs))

    def _drop(self, vault, daemon, clips):
        return middle(vault.drop_to_commit(clip, daemon) for clip in clips)

    def index(self):
        ours, qmd = self._index(self.vault, self.runs), self.qmd
        theirs = qmd and middle(qmd.first_index(qmd.home / "notes") for _ in range(self.runs))
        _against("First index", ours, qmd, theirs, 3)

    def catch_up(self):
        def alone(_):
            append_line(self.note)
            self.vault.catch_up()

        def in_daemon(_):
            assert self.vault.wiki.search(append_line(self.note), 1)

        qmd, note = self.qmd, self.note.relative_to(self.vault.root)
        theirs = qmd and median(qmd.catch_up, [qmd.home / "notes" / note] * self.runs)
        _against("Catch up after one changed note", median(alone, range(9)), qmd, theirs, 4)
        with self.vault.daemon():
            _at_most("The same in the daemon", median(in_daemon, range(21)), 0.05)

    def search(self):
        def command(query):
            self.vault.command("search", query, "--json")

        qmd, few = self.qmd, self.queries[:15]
        theirs = qmd and median(qmd.search, few)
        with self.vault.daemon():
            _against("`search`, daemon running", median(command, few), qmd, theirs, 4)
            warm = median(self.vault.wiki.search, self.queries)
        _against("`search`, no daemon", median(command, few), qmd, theirs, 0.5)
        if qmd:
            with qmd.server() as search:
                theirs = median(search, self.queries)
        _against("A query to the warm server", warm, qmd, theirs, 4)

    def lint(self):
        peer = peers.installed(peers.Proofwright, self.scratch)
        theirs = peer and peer.lint(self.vault.notes, self.runs)
        first = seconds(self.in_wiki.command, "lint")
        _against("`lint`, already indexed", self._lint(self.in_wiki, self.runs), peer, theirs, 5)
        _against("The first `lint` of a vault", first, peer, theirs, 3)

    def drop(self):
        offline, modelled = self.few_clips[: self.runs], self.few_clips[self.runs : 2 * self.runs]
        olw = peers.installed(peers.Olw, self.scratch)
        theirs, *use = olw.drop_to_commit(self.vault.notes, offline) if olw else (None,)
        with self.in_wiki.daemon() as daemon:
            ours = self._drop(self.in_wiki, daemon, offline)
        _against("Drop a 10 kB clip, to its commit", ours, olw, theirs, 8)
        with ClaudeServer() as server, self.in_wiki.daemon(**server.environment) as daemon:
            server.requests.clear()
            ours = self._drop(self.in_wiki, daemon, modelled)
            requests = list(server.requests)
            memory = _at_rest(daemon)
        _against("The same with an instant model", ours, olw, theirs, 10)
        calls = len(requests) / self.runs
        characters = sum(request.characters for request in requests) // self.runs
        theirs = [f"olw {figure:,}" for figure in use] or ["", ""]
        _at_most("Model calls for that clip", calls, 2, "{:.2g}".format, theirs[0])
        _at_most("Prompt characters for that clip", characters, 30_000, "{:,}".format, theirs[1])
        _memory("Idle daemon after those calls", memory)

    def idle(self):
        peer = peers.installed(peers.BasicMemory, self.scratch)
        theirs = f"{peer.name} {peer.idle_mib(self.vault.notes)} MiB" if peer else "not installed"
        with self.vault.daemon() as daemon:
            for query in self.queries:
                self.vault.wiki.search(query)
            memory = _at_rest(daemon)
            until(lambda: not children_of(daemon.pid), 600, every=1)
            until_idle(daemon, REST_SECONDS)
            share = processor_share(daemon, IDLE_SECONDS)
        _memory("Idle daemon after 300 searches", memory, theirs)
        _at_most("Its share of a core, once those have ended", share, 0.001, "{:.2%}".format)

    def _small_clip(self, vault):
        name, _ = clip = next(self.small_clips)
        vault.drop(clip)
        return seconds(until, lambda: f"Ingested raw/{name}" in vault.log.read_text(), 120, 0.02)

    def behind(self):
        vault = self.in_wiki
        vault.first_index()  # So that the lint finds nothing cached.
        with vault.daemon(), ThreadPoolExecutor() as pool:
            linting = pool.submit(vault.command, "lint")
            time.sleep(0.3)
            behind_lint = self._small_clip(vault)
            linting.result()
        _at_most("A small clip behind a first `lint`", behind_lint, 3)
        with vault.daemon() as daemon:
            vault.drop(("A huge file.md", corpus.file_of_headings(7_000_000)))
            time.sleep(1.2)  # It is being read.
            behind_file = [self._small_clip(vault)]
            while "raw/A huge file.md" not in vault.log.read_text():
                time.sleep(1)
                behind_file.append(self._small_clip(vault))
            memory = _at_rest(daemon)
            (vault.root / "raw/A huge file.md").unlink()
            behind_deletion = self._small_clip(vault)
        _at_most("A small clip behind a 7 MB file of headings, at worst", max(behind_file), 3)
        _at_most("A small clip behind that file's deletion", behind_deletion, 3)
        _memory("Idle daemon after that file", memory)

    def busy(self):
        times = []
        for size in (busy.FEW, self.busy_sources):
            busy.fill(vault := Tended(self.scratch / f"busy-{size}"), size)
            times.append(busy.one_more(vault.root))
        work, ratio = f"One more source on a topic with {size:,}, against 20", times[1] / times[0]
        figures = duration(times[1]), "", f"{ratio:.1f}× {duration(times[0])}", "at most 1.5×"
        row(work, *figures, _verdict(ratio <= 1.5))

    def burst(self):
        vault, clips = self.vault, self.clips
        (vault.root / "wiki/To tick.md").write_text("A link that leads [[nowhere at all]].\n")
        vault.command("lint")
        with vault.daemon() as daemon:
            start = time.time()
            for clip in clips:
                vault.drop(clip)
            time.sleep(2)
            behind = [self._small_clip(vault)]
            until(lambda: vault.ingested() > len(clips) // 4, every=0.2)
            tick = self._tick()
            behind.append(self._small_clip(vault))
            vault.drain()
            end = int(vault.git("log", "-1", "--grep=^ingest", "--format=%ct")) + 0.5
            rate = (vault.ingested() - len(behind)) / (end - start)
            memory = _at_rest(daemon)
            questions = [f"What is {name.removesuffix('.md')}?" for name, _ in clips[:9]]
            asking = median(lambda question: vault.command("ask", question), questions)
        work = f"{len(clips):,} clips dropped at once, offline"
        row(work, f"{rate:.1f} a second", "", "", "15 a second", _verdict(rate >= 15))
        _at_most("A small clip meanwhile, at worst", max(behind), 3)
        _at_most("A tick meanwhile, with 2 s of grace", tick, 3)
        _memory("Idle daemon after those clips and a lint", memory)
        _at_most("Offline `ask` of those clips, daemon running", asking, 0.5)

    def _tick(self):
        note = self.vault.root / REVIEW
        text, boxes = re.subn(r"- \[ \](?=.*do not ask again)", "- [x]", note.read_text(), count=1)
        assert boxes, "The vault has no finding to dismiss."
        note.write_text(text)
        return seconds(until, lambda: "- [x]" not in note.read_text(), 120, 0.02)

    def inputs(self):
        """Processor time, less that of a vault with next to nothing in it."""
        (folder := self.scratch / "inputs").mkdir()
        # A model's child would be counted in whichever run it happened to end in.
        until(lambda: not children_of(os.getpid()), 600, every=1)
        without_model = mock.patch.dict(os.environ, WIKITEND_EMBEDDING_MODEL="")
        for number, (name, files) in enumerate(growth.INPUTS.items()):
            # The first run only loads the code.
            sizes = (growth.LEAST + 1, growth.LEAST, growth.SMALL, 10 * growth.SMALL)
            with without_model:
                _, least, small, large = (
                    growth.processor_seconds(folder / f"{number}-{n}", files(n)) for n in sizes
                )
            small, large = small - least, large - least
            figures = duration(large), "", f"{large / small:.1f}× {duration(small)}", "at most 12×"
            row(f"Ten times the {name}", *figures, _verdict(large <= 12 * small))

    def tenfold(self):
        def measure(copies, runs):
            for copy in range(copies):
                copy_vault(self.source, self.scratch / f"times-{copies}/{copy}")
            vault = Tended(self.scratch / f"times-{copies}")
            figures = [self._index(vault, runs), self._lint(vault, runs)]
            with vault.daemon() as daemon:
                figures.append(median(vault.wiki.search, self.queries))
                return [*figures, self._drop(vault, daemon, self.few_clips[-self.runs :])]

        works = {"first index": 12, "`lint`": 12, "a query": 3, "a clip": 3}
        for work, small, large in zip(works, measure(1, self.runs), measure(10, 1), strict=True):
            ratio, most = large / small, works[work]
            figures = duration(large), "", f"{ratio:.1f}× {duration(small)}", f"at most {most}×"
            row(f"Ten times the notes: {work}", *figures, _verdict(ratio <= most))
