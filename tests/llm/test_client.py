import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec import Struct
from msgspec.structs import replace

from tests.support.claude_server import ToolCall
from wikitend.errors import ModelUnavailable, Refused
from wikitend.llm import endpoint
from wikitend.llm.client import MOST_TOOL_ROUNDS, Client
from wikitend.llm.faults import (
    AccountBlocked,
    CapReached,
    Interrupted,
    Invalid,
    KeyRefused,
    RateLimited,
    TooLong,
    Unanswered,
)
from wikitend.llm.ledger import spending
from wikitend.llm.request import ModelTool, Prompt

PROMPT = Prompt("lint", "Be brief.", "What next?", source="raw/Tides.md")
TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"


class Questions(Struct):
    questions: list[str]


class Query(Struct):
    query: str


def test_no_answer_is_paid_for_twice_even_after_a_restart(server, client, tmp_path):
    server.script({"questions": ["Why?"]})
    with ThreadPoolExecutor(3) as pool:
        replies = list(pool.map(lambda _: client.structured(PROMPT, Questions), range(3)))
    replies.append(Client(tmp_path, client.endpoint, 2.0).structured(PROMPT, Questions))
    assert replies == [Questions(["Why?"])] * 4
    assert len(server.requests) == spending(tmp_path).calls == 1


def test_the_ledger_holds_what_was_used_and_not_what_was_reserved(server, client, tmp_path):
    client.text(PROMPT)
    spent = spending(tmp_path)
    assert 0 < spent.today < 0.001
    assert spent.reserved == 0
    assert spent.by_purpose == {"lint": spent.today}
    assert spent.by_source == {"raw/Tides.md": spent.today}


@pytest.mark.parametrize(
    ("fault", "kind", "words", "is_billed"),
    [
        ("400", Unanswered, "rejected the request", False),
        ("no_credit", AccountBlocked, "no credit", False),
        ("own_limit", AccountBlocked, "spending limit", False),
        ("on_hold", AccountBlocked, "on hold", False),
        ("no_region", AccountBlocked, "inference region", False),
        ("key_disabled", AccountBlocked, "encryption key", False),
        ("too_long", TooLong, "this long", False),
        ("401", KeyRefused, "did not accept the key", False),
        ("402", AccountBlocked, "no credit", False),
        ("403", ModelUnavailable, "denied access", False),
        ("404", ModelUnavailable, "model's name", False),
        ("413", TooLong, "this long", False),
        ("429", RateLimited, "limiting the rate", False),
        ("monthly_limit", RateLimited, "monthly spending limit", False),
        ("500", ModelUnavailable, "HTTP 500", False),
        ("529", ModelUnavailable, "overloaded", False),
        ("disconnect", ModelUnavailable, "cannot be reached", False),
        ("silence", ModelUnavailable, "in time", False),
        ("error_in_stream", ModelUnavailable, "overloaded", True),
        ("ends_early", Interrupted, "broke off", True),
        ("reset", Interrupted, "broke off", True),
        ("stalls", Interrupted, "broke off", True),
        ("cut_off", TooLong, "cut off", True),
        ("refusal", Unanswered, "declined", True),
        ("invalid_json", Invalid, "not JSON", True),
        ("schema", Invalid, "no usable reply", True),
    ],
)
def test_a_fault_has_a_plain_reason_and_is_never_cached(
    server, client, tmp_path, monkeypatch, fault, kind, words, is_billed
):
    server.responder = lambda _: fault
    with monkeypatch.context() as patch, pytest.raises(ModelUnavailable, match=words) as raised:
        if fault in ("silence", "stalls"):
            patch.setattr(endpoint, "SILENCE_SECONDS", 0.5)
        client.structured(PROMPT, Questions)
    assert raised.type is kind
    assert len(server.requests) == (2 if kind is Invalid else 1)
    assert (spending(tmp_path).today > 0, spending(tmp_path).reserved) == (is_billed, 0)
    server.script({"questions": ["Why?"]})
    assert client.structured(PROMPT, Questions) == Questions(["Why?"])


def test_no_network_costs_nothing(client, tmp_path):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unanswered.getsockname()[1]}"
        with pytest.raises(ModelUnavailable, match="cannot be reached"):
            Client(tmp_path, replace(client.endpoint, url=url), 2.0).text(PROMPT)
    assert spending(tmp_path).today_all_vaults == 0


def test_an_invalid_reply_is_asked_for_again_with_the_reason(server, client):
    server.script({"questions": "Why?"}, {"questions": ["Why?"]})
    assert client.structured(PROMPT, Questions) == Questions(["Why?"])
    assert "Expected `array`" in server.requests[1].text


def test_a_call_that_might_pass_the_cap_is_not_made(server, client, tmp_path):
    with pytest.raises(CapReached, match="daily_cap_dollars"):
        Client(tmp_path, client.endpoint, 0.05).text(PROMPT)
    assert not server.requests


def test_a_known_answer_needs_nothing_of_the_cap(client, tmp_path):
    assert client.text(PROMPT) == Client(tmp_path, client.endpoint, 0).text(PROMPT)


def test_a_model_of_unknown_price_is_not_called(server, client, tmp_path):
    with pytest.raises(ModelUnavailable, match="--price"):
        Client(tmp_path, replace(client.endpoint, price=None), 2.0).text(PROMPT)
    assert not server.requests


def test_prose_arrives_in_pieces(server, client):
    server.script("The tide comes in twice a day.")
    pieces = []
    assert client.text(PROMPT, pieces.append) == "".join(pieces) == "The tide comes in twice a day."
    assert len(pieces) > 1


def test_tools_are_run_and_their_errors_shown_to_the_model(server, client):
    def search(arguments):
        if arguments.query == "diary":
            raise Refused("That is not shared.")
        return f"Tides, and {TOKEN}"

    tools = [ModelTool("search", "Finds notes.", Query, search)]
    calls = [ToolCall("search", {"query": query}) for query in ("tides", "diary", 7)]
    server.script(["Looking.", *calls, ToolCall("erase", {})], "Twice a day.", "Welcome.")
    history = []
    assert client.converse(PROMPT, history, tools) == "Twice a day."
    results = server.requests[1].body["messages"][2]["content"]
    assert [result["is_error"] for result in results] == [False, True, True, True]
    assert results[1]["content"] == "That is not shared."
    assert client.converse(replace(PROMPT, text=f"Thanks. {TOKEN}"), history, tools) == "Welcome."
    assert server.requests[2].body["messages"][:3] == server.requests[1].body["messages"]
    assert TOKEN not in server.sent


def test_a_conversation_goes_on_after_a_fault(server, client):
    tools = [ModelTool("search", "Finds notes.", Query, lambda _: "")]
    server.script(ToolCall("search", {"query": "tides"}), "529", "Twice a day.")
    history = []
    with pytest.raises(ModelUnavailable):
        client.converse(PROMPT, history, tools)
    assert client.converse(PROMPT, history, tools) == "Twice a day."


def test_a_model_that_never_stops_using_tools_is_stopped(server, client):
    server.responder = lambda _: ToolCall("search", {"query": "more"})
    with pytest.raises(Unanswered, match="rounds"):
        client.converse(PROMPT, [], [ModelTool("search", "Finds notes.", Query, lambda _: "None.")])
    assert len(server.requests) == MOST_TOOL_ROUNDS
