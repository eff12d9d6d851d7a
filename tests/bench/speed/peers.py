"""The other tools, each found on PATH and run with a home of its own, on loopback."""

import json
import os
import re
import shutil
import socket
import statistics
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

from tests.bench.speed.harness import (
    append_line,
    median,
    resident_mib,
    run,
    running,
    seconds,
    until,
    until_idle,
)


class Peer:
    name = ""

    def __init__(self, scratch, **variables):
        self.home = scratch / self.name
        self.home.mkdir()
        self.log = self.home / "log"
        author = {"NAME": "A", "EMAIL": "a@example.org"}
        self.env = {
            **{f"GIT_{who}_{k}": v for who in ("AUTHOR", "COMMITTER") for k, v in author.items()},
            "HOME": str(self.home),
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "DO_NOT_TRACK": "1",
            "HF_HUB_OFFLINE": "1",
            "PYTHONUNBUFFERED": "1",
            **variables,
        }

    def run(self, *words, **options):
        return run(self.name, *words, env=self.env, cwd=self.home, **options)

    def running(self, *words):
        return running(self.name, *words, log=self.log, env=self.env, cwd=self.home)


class Qmd(Peer):
    """Keywords only: its vectors and reranker would download 2 GB of models."""

    name = "qmd"

    def first_index(self, vault):
        for folder in (".cache", ".config"):
            shutil.rmtree(self.home / folder, ignore_errors=True)
        return seconds(self.run, "collection", "add", vault, "--name", "v")

    def catch_up(self, note):
        append_line(note)
        self.run("update")

    def search(self, query):
        self.run("search", query, "-n", "10", "--json")

    @contextmanager
    def server(self):
        """Yields a function that searches."""
        with closing(socket.create_server(("127.0.0.1", 0))) as free:
            port = free.getsockname()[1]

        def search(query):
            body = {"searches": [{"type": "lex", "query": query}], "limit": 10, "rerank": False}
            connection.request("POST", "/query", json.dumps(body).encode())
            return json.load(connection.getresponse())["results"]

        with self.running("mcp", "--http", "--host", "127.0.0.1", "--port", str(port)):
            until(lambda: "listening" in self.log.read_text(), 60)
            with closing(HTTPConnection("127.0.0.1", port)) as connection:
                yield search


class Proofwright(Peer):
    name = "proofwright"

    def lint(self, notes, runs):
        (self.home / "wiki").mkdir()
        (self.home / "wiki.toml").touch()
        for note in notes:
            shutil.copy(note, self.home / "wiki")
        return median(lambda _: self.run("check", codes=(0, 1)), range(runs))


class Olw(Peer):
    name = "olw"

    def drop_to_commit(self, notes, clips):
        """The median time, and the calls and prompt characters for one clip."""
        vault, times = self.home / "vault", []
        with ThreadingHTTPServer(("127.0.0.1", 0), _Ollama) as server:
            server.prompts, server.numbers = [], count()
            threading.Thread(target=server.serve_forever, daemon=True).start()
            self.run("init", vault)
            for note in notes:
                shutil.copy(note, vault / "wiki")
            run("git", "add", "--all", cwd=vault, env=self.env)
            run("git", "commit", "--quiet", "--message=Add the notes", cwd=vault, env=self.env)
            settings = vault / "wiki.toml"
            address = f"http://127.0.0.1:{server.server_port}"
            settings.write_text(settings.read_text().replace("http://localhost:11434", address))
            with self.running("watch", "--vault", vault, "--auto-approve") as process:
                until(lambda: "Watching" in self.log.read_text(), 60)
                for name, text in clips:
                    until_idle(process)
                    (vault / "raw" / name).write_text(text)
                    times.append(seconds(until, lambda: self._published() > len(times)))
            server.shutdown()
        calls, characters = len(server.prompts), sum(server.prompts)
        return statistics.median(times), calls // len(times), characters // len(times)

    def _published(self):
        return len(re.findall(r"article\(s\) published", self.log.read_text()))


class _Ollama(BaseHTTPRequestHandler):
    """A model that answers at once, and finds five concepts in any text."""

    def log_message(self, *_):
        pass

    def do_GET(self):
        self._send({"models": []})

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.prompts.append(len(request["prompt"]) + len(request["system"]))
        number = next(self.server.numbers)
        concepts = [f"Concept {letter}{number}" for letter in "ABCDE"]
        analysis = {"summary": "A clip.", "concepts": concepts, "suggested_topics": concepts}
        article = {"title": f"Article {number}", "content": request["prompt"][-2000:], "tags": []}
        reply = analysis | {"quality": "high"} if "concepts" in request["system"] else article
        self._send({"response": json.dumps(reply), "done_reason": "stop"})

    def _send(self, reply):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())


class BasicMemory(Peer):
    """Without its embedding model, and on few notes, as it takes long over each."""

    name = "basic-memory"
    NOTES = 100

    def __init__(self, scratch):
        off = ("AUTO_UPDATE", "SEMANTIC_SEARCH_ENABLED", "LOGFIRE_ENABLED")
        variables = {f"BASIC_MEMORY_{name}": "false" for name in off}
        super().__init__(
            scratch, BASIC_MEMORY_NO_PROMOS="1", FASTMCP_CHECK_FOR_UPDATES="off", **variables
        )

    def idle_mib(self, notes):
        (folder := self.home / "basic-memory").mkdir()
        for note in notes[:: max(1, len(notes) // self.NOTES)][: self.NOTES]:
            shutil.copy(note, folder)
        words = ("mcp", "--transport", "streamable-http", "--host", "127.0.0.1", "--port", "0")
        with self.running(*words) as process:
            until_idle(process, window=3)
            return resident_mib(process)


def installed(peer, scratch):
    return peer(scratch) if shutil.which(peer.name) else None
