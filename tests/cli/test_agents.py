import io
import sys

from tests.support.asking import answering, stock
from tests.support.claude_server import ToolCall
from tests.support.daemon import Daemon, cli, configure

PAGE = "wiki/memory/Ideas.md"


def typed(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))


def test_the_file_verbs_and_undo_from_a_shell(tended, monkeypatch):
    monkeypatch.chdir(tended.root)
    typed(monkeypatch, "\ufeff# Ideas\r\n\r\nSail.\r\n".encode())
    version = cli("write", PAGE, "--json").json["version"]
    assert cli("write", PAGE, "Row.").code == 1
    assert cli("write", PAGE, "Row.", "--replaces", version).code == 0
    assert cli("append", "raw/Ideas.md", "Swim.").code == 77
    assert cli("list", "wiki/memory").out == f"{PAGE}\n"
    assert cli("undo").code == 0
    assert cli("read", "Ideas").out.endswith("---\n# Ideas\n\nSail.\n")
    cli("remember", "Imre lives in Graz")
    assert "conflicts with “Imre lives in Graz”" in cli("remember", "Imre lives in Linz").out
    assert "Linz or Graz" in tended.read("wiki/review.md")
    assert cli("undo").code == 0
    assert "Linz" not in cli("ask", "Where does Imre live?").out


def test_paging_may_start_at_offset_zero(tended, monkeypatch):
    monkeypatch.chdir(tended.root)
    tended.write(PAGE, "Sail.\n")
    assert cli("read", PAGE, "--offset", "0").out == "Sail.\n"
    assert cli("read", PAGE, "--offset", "2").out == "il.\n"
    assert cli("list", "wiki/memory", "--offset", "0").out == f"{PAGE}\n"
    assert cli("read", PAGE, "--offset=-1").code == 2


def test_answers_and_chats_stream_through_the_daemon(tended, monkeypatch):
    configure(stock(tended).root)
    monkeypatch.chdir(tended.root)
    reply = "The Orvane barrage opened in 1966. <<1966>>"
    with answering(tended, monkeypatch, reply) as server, Daemon(tended.root):
        asked = cli("ask", "When did the Orvane barrage open?")
        server.script(ToolCall("remember", {"text": "The boat is Petrel."}), "Noted.", "Petrel.")
        typed(monkeypatch, b"The boat is Petrel.\n\nWhat is the boat?\n")
        chatted = cli("chat")
    assert asked.out.startswith("The Orvane barrage opened in 1966. ([[")
    assert "Filed as wiki/syntheses/When did" in asked.err
    assert (chatted.out.split(), chatted.err) == (
        ["Noted.", "Petrel."],
        "[remember: The boat is Petrel.]\n",
    )
    assert len(server.requests[-1].body["messages"]) == 5
