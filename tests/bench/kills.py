"""Kills the daemon at random while sources are dropped and pages edited.

python -m tests.bench.kills [KILLS [SEED]] [--bursts]

With --bursts, each daemon has many sources to import, and is killed with or without its children.
"""

import gc
import importlib
import os
import pkgutil
import random
import re
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import wikitend
from tests.bench.speed import corpus
from tests.bench.speed.harness import until
from tests.support.daemon import configure
from tests.support.owner import CRAFTS, Owner
from tests.support.promises import catch_up_and_check
from tests.support.wiki import Tended
from wikitend import cli
from wikitend.app import intake

KILLS_A_VAULT = 25
LONGEST_WAIT, LONGEST_BURST_WAIT = 5.0, 30.0


def fork_daemon(root, log):
    """This process has imported everything, so the daemon is at work at once."""
    if pid := os.fork():
        os.setpgid(pid, pid)
        return pid
    try:
        os.setpgid(0, 0)
        output = os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        os.dup2(output, 1)
        os.dup2(output, 2)
        cli.main(["run", str(root)])
    finally:
        os._exit(1)


def drop(owner, chance):
    owner.drop(chance.randrange(len(CRAFTS)), chance.randrange(256) | chance.randrange(256))


def keep_burst_going(owner, clips):
    """Leaves a burst even after the batch that the last daemon's writer may yet commit."""
    while len(owner.raw) - len(owner.source_pages()) < 5 * intake.MOST_ONE_BY_ONE:
        name, text = next(clips)
        owner.raw[f"raw/{name}"] = text
        owner.save(f"raw/{name}", text)


def edit(pid, owner, chance):
    """The daemon is frozen meanwhile, or the test itself would save over a newer page."""
    os.kill(pid, signal.SIGSTOP)  # Alone first: it cannot stop while a new child is frozen.
    assert os.WIFSTOPPED(os.waitpid(pid, os.WUNTRACED)[1]), "the daemon died by itself"
    os.killpg(pid, signal.SIGSTOP)
    time.sleep(0.02)  # For its children to stop too.
    pick, kinds = chance.randrange(1000), chance.choice(["df", "c"])
    chance.choice(
        [
            lambda: owner.add_paragraph(pick),
            lambda: owner.add_property(pick),
            lambda: owner.reword(kinds, pick),
            lambda: owner.delete_block(kinds, pick),
        ]
    )()
    os.killpg(pid, signal.SIGCONT)


def commit_under_way(root):
    """What tells one commit's lock from another's, or None."""
    try:
        return (root / ".git/index.lock").stat().st_ctime_ns
    except FileNotFoundError:
        return None


def wait_for_commit(root):
    """Returns how long that took, which scales the random waits to the machine's speed."""
    started, earlier = time.monotonic(), commit_under_way(root)
    while commit_under_way(root) in (None, earlier) and time.monotonic() < started + LONGEST_WAIT:
        time.sleep(0.001)
    return time.monotonic() - started


def kill_once(owner, log, chance, paces):
    """Says whether it fell within a commit."""
    drop(owner, chance)
    earlier, pid = commit_under_way(owner.root), fork_daemon(owner.root, log)
    try:
        span = sorted(paces)[len(paces) // 2] if paces else 0
        if not paces or chance.random() < 0.7:  # Else it dies while starting or recovering.
            paces[:] = [*paces[-20:], wait_for_commit(owner.root)]
            span *= chance.choice([0.2, 1, 4])
        for _ in range(chance.randrange(3)):
            time.sleep(chance.uniform(0, span / 2))
            edit(pid, owner, chance) if chance.random() < 0.8 else drop(owner, chance)
        time.sleep(chance.uniform(0, span / 2))
    finally:
        os.kill(pid, signal.SIGKILL)
        status = os.waitpid(pid, 0)[1]
    assert os.WIFSIGNALED(status), "the daemon died by itself"
    return commit_under_way(owner.root) not in (None, earlier)


def kill_in_burst(owner, log, chance, clips):
    """Kills one daemon and leaves its writer at work, or kills all. Counts where that fell."""
    keep_burst_going(owner, clips)
    drop(owner, chance)
    batches, pid = burst_commits(owner.root), fork_daemon(owner.root, log)
    try:
        if chance.random() < 0.4:  # Once the first batch is in, while the next is planned.
            until(lambda: burst_commits(owner.root) > batches, LONGEST_BURST_WAIT)
            time.sleep(chance.uniform(0, 0.3))
        else:
            until(lambda: is_writing_batch(owner.root), LONGEST_BURST_WAIT, 0.001)
            time.sleep(chance.uniform(0, 0.03))
        if chance.random() < 0.3:
            edit(pid, owner, chance)
    finally:
        kill = chance.choice([os.killpg, os.killpg, os.kill])
        kill(pid, signal.SIGKILL)
        within = is_writing_batch(owner.root)
        status = os.waitpid(pid, 0)[1]
    assert os.WIFSIGNALED(status), "the daemon died by itself"
    return Counter({"within a shared commit": within, "of the daemon alone": kill is os.kill})


def burst_commits(root):
    return (root / ".git/logs/HEAD").read_text().count(" more\n")


def is_writing_batch(root):
    """Tells whether a change to several sources is in the journal."""
    with suppress(OSError):
        records = root.glob(".git/wikitend/*/pending/record.json")
        return any(re.search(rb"ingest: [^\\]* more\\n", file.read_bytes()) for file in records)
    return False


def verify(wiki, owner):
    wiki.restart()
    wiki.ingest()
    catch_up_and_check(wiki, owner)
    wiki.ws.close()
    wiki.git("fsck", "--strict")
    ingests = wiki.git("log", "--format=%H", "--grep=^ingest: ").split()
    new_versions = wiki.git("log", "--format=%H", "-G^digest: ").split()
    assert {*ingests} <= {*new_versions}, "a source was ingested twice"
    read = wiki.git("log", "--patch", "--grep=^ingest: ", "--", "wiki").count("\n+digest: ")
    logs = (file.read_text() for file in wiki.root.glob("wiki/log*/*.md"))
    logged = "".join((wiki.read("wiki/log.md"), *logs)).count("] ingest | ")
    assert logged == read, "half a change landed"
    return Counter(ingests=read, commits=int(wiki.git("rev-list", "--count", "HEAD")))


def torment(root, kills, chance, paces, bursts):
    wiki, owner, log = Tended(root), Owner(root), root.with_suffix(".log")
    waits = {"settle_seconds": 0.01, "missing_grace_seconds": 0.05}
    configure(root, sources=waits, git={"quiet_seconds": 0.05})
    drop(owner, chance)
    wiki.catch_up()
    wiki.ws.close()
    gc.collect()
    gc.freeze()  # Else each daemon would copy this process's memory, page by page.
    if bursts:
        clips = corpus.made_up_clips(800, start=9000)  # Past the addresses of the owner's.
        fell = sum((kill_in_burst(owner, log, chance, clips) for _ in range(kills)), Counter())
    else:
        within = sum(kill_once(owner, log, chance, paces) for _ in range(kills))
        fell = Counter({"within a commit": within})
    gc.unfreeze()
    assert "Could not" not in log.read_text(), log.read_text()
    done = verify(wiki, owner)
    shutil.rmtree(root)
    return done + fell + Counter(kills=kills, saves=len(owner.touched))


def main(kills=1000, seed=0, bursts=False):
    for module in pkgutil.walk_packages(wikitend.__path__, "wikitend."):
        if not module.name.startswith(("wikitend.__main__", "wikitend.mcp", "wikitend.llm")):
            importlib.import_module(module.name)
    scratch = Path(tempfile.mkdtemp()).resolve()
    os.environ |= {"WIKITEND_HOME": f"{scratch}/home", "WIKITEND_EMBEDDING_MODEL": ""}
    os.environ.pop("ANTHROPIC_API_KEY", None)
    print(f"In {scratch}, which stays if a check fails.", flush=True)
    chance, paces, total = random.Random(seed), [], Counter()
    for done in range(0, kills, KILLS_A_VAULT):
        count = min(KILLS_A_VAULT, kills - done)
        total += torment(scratch / f"vault{done}", count, chance, paces, bursts)
        print(", ".join(f"{name} {n:,}" for name, n in sorted(total.items())), flush=True)
    shutil.rmtree(scratch)
    print(f"Nothing lost or doubled, in {sum(os.times()[:4]):.0f} s of processor time.")


if __name__ == "__main__":
    main(*map(int, filter(str.isdigit, sys.argv[1:])), bursts="--bursts" in sys.argv)
