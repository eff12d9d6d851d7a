"""Every command by each way in, on generated vaults."""

import json
import os
import subprocess
from contextlib import contextmanager
from functools import partial
from itertools import count, islice
from statistics import median

from tests.app.test_agent_tasks import reply_to
from tests.bench.speed import corpus
from tests.bench.speed.harness import (
    WIKITEND,
    Tended,
    copy_vault,
    duration,
    heading,
    row,
    run,
    running,
    seconds,
)
from tests.support.claude_server import ClaudeServer
from wikitend.api.tools import tools_for

MCP_TOOLS = tools_for(read_only=False).keys() - {"forget", "undo"}  # Only for its own changes.
_numbers = count()


def _steps(vault, topic):
    """Each command with its arguments by name. A step may act on what an earlier one made."""
    number = next(_numbers)
    name, text = next(corpus.made_up_clips(start=10_000 + number))
    (file := vault.root.with_name(name)).write_text(text)
    page, renamed = f"wiki/memory/Plan {number}.md", f"wiki/memory/Scheme {number}.md"
    yield "search", {"query": f"{topic} survey"}
    yield "ask", {"question": f"What does {topic} export?"}
    yield "read", {"path": "wiki/index.md"}
    yield "list", {"folder": "wiki"}
    yield "history", {}
    yield "status", {}
    yield "review", {}
    yield "remember", {"text": f"{topic} holds its meeting number {number} on the quay."}
    yield "recent", {}
    yield "briefing", {}
    yield "page", {"name": topic}
    yield "write", {"path": page, "text": f"Ask {topic} about the tide."}
    yield "append", {"path": page, "text": "Then ask again."}
    yield "rename", {"old": page, "new": renamed}
    yield "undo", {}
    yield "merge", {"old": page, "into": "wiki/memory/Plans.md"}
    yield "add", {"source": str(file)}
    yield "forget", {"source": f"raw/{name}"}
    yield "lint", {}
    yield "task next", {}
    task = vault.wiki.task_next(take_over=True).task
    yield "task submit", {"id": task.id, "reply": json.dumps(reply_to(task))}


def _by_command(vault):
    return lambda name, given: seconds(vault.command, *name.split(), *given.values(), "--json")


def _by_python(vault):
    return lambda name, given: seconds(getattr(vault.wiki, name.replace(" ", "_")), *given.values())


@contextmanager
def _by_mcp(vault):
    def request(method, **parameters):
        message = {"jsonrpc": "2.0", "id": next(_numbers), "method": method, "params": parameters}
        print(json.dumps(message), file=server.stdin, flush=True)
        result = json.loads(server.stdout.readline())["result"]
        assert not result.get("isError"), result

    def call(name, given):
        name = name.replace(" ", "_")
        if name == "add":
            given = {"text": next(corpus.made_up_clips(start=10_000 + next(_numbers)))[1]}
        elif name == "page":
            given = {"topic": given["name"]}
        elif name not in MCP_TOOLS:
            return None
        return seconds(lambda: request("tools/call", name=name, arguments=given))

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    log = vault.root.with_suffix(".mcp")
    with running(*WIKITEND, "mcp", "--vault", vault.root, log=log, **pipes) as server:
        client = {"name": "benchmark", "version": "1"}
        request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        print('{"jsonrpc": "2.0", "method": "notifications/initialized"}', file=server.stdin)
        yield call


def _column(vault, call, topic, runs):
    times = {}
    for _ in range(runs):
        for name, given in _steps(vault, topic):
            times.setdefault(name, []).append(call(name, given))
    return {name: duration(median(each)) if each[0] else "" for name, each in times.items()}


def time_commands(title, vault, topic, runs):
    vault.wiki.write("wiki/memory/Plans.md", "What is planned.")
    vault.wiki.lint()
    columns = {"CLI alone": _column(vault, _by_command(vault), topic, runs)}
    with vault.daemon(), _by_mcp(vault) as by_mcp:
        columns["CLI, daemon"] = _column(vault, _by_command(vault), topic, runs)
        columns["Python, daemon"] = _column(vault, _by_python(vault), topic, runs)
        columns["MCP, daemon"] = _column(vault, by_mcp, topic, runs)
    heading(title, *columns)
    for name in columns["CLI alone"]:
        row(f"`{name}`", *(column[name] for column in columns.values()))


def _set_up_times(notes, folder):
    """Times a new user's first commands, on a copy of the notes and in an empty home folder."""
    copy_vault(notes, root := folder / "vault")
    with ClaudeServer() as server:
        env = os.environ | server.environment | {"HOME": folder, "WIKITEND_HOME": folder / "home"}
        for words in (
            ["init", root],
            ["setup", "--agents=claude"],
            ["connect", "claude"],
            ["doctor"],
        ):
            yield words[0], seconds(partial(run, *WIKITEND, *words, cwd=folder, env=env))


def at_size(scratch, notes, runs):
    corpus.write_notes(source := scratch / f"notes-{notes}", notes)
    set_ups = [dict(_set_up_times(source, scratch / f"new-{notes}-{n}")) for n in range(runs)]
    vault = Tended(source)
    for clip in islice(corpus.made_up_clips(busy=True), 8):
        vault.drop(clip)
    run(*WIKITEND, "run", vault.root, "--once")
    time_commands(f"{notes:,} notes", vault, corpus.BUSY_TOPIC, runs)
    for name in set_ups[0]:
        row(f"`{name}`", duration(median(times[name] for times in set_ups)), "", "", "")
