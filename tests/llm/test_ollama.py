"""The `[local]` settings, against a loopback server with Ollama's limits."""

import pytest

from tests.llm.test_client import Query
from tests.llm.test_reading import gauges, read
from tests.support.claude_server import ClaudeServer, ToolCall
from wikitend.core.config import LocalModel, UserConfig
from wikitend.llm.client import Client
from wikitend.llm.endpoint import configured_endpoint
from wikitend.llm.request import ModelTool, Prompt


@pytest.fixture
def ollama():
    with ClaudeServer(local=True) as server:
        yield server


def client_of(server, root, **settings):
    user = UserConfig(local=LocalModel(url=server.url, **settings))
    return Client(root, configured_endpoint(user), 0)


def test_by_default_every_request_and_its_reply_fit_and_nothing_is_thought(ollama, tmp_path):
    document = gauges(40, " of the old harbour" * 20)
    assert len(read(client_of(ollama, tmp_path), document).claims) == 40
    assert all(each.tokens + each.body["max_tokens"] <= 4096 for each in ollama.requests)


def test_a_prompt_that_the_server_finds_too_long_is_asked_again_in_parts(ollama, tmp_path):
    document = gauges(40, " of the old harbour" * 20)
    assert len(read(client_of(ollama, tmp_path, context_tokens=32_768), document).claims) == 40
    assert ollama.requests[0].tokens > 4096


@pytest.mark.parametrize("context_tokens", [4096, 8192])
def test_a_long_chat_goes_on_with_its_latest_exchanges(ollama, tmp_path, context_tokens):
    client, history = client_of(ollama, tmp_path, context_tokens=context_tokens), []
    tools = [ModelTool("read", "Reads a page.", Query, lambda _: "The tide turns. " * 2_000)]
    for number in range(8):
        ollama.script(ToolCall("read", {"query": "tides"}), f"Answer {number}.")
        prompt = Prompt("chat", "Be brief.", f"Question {number}?")
        assert client.converse(prompt, history, tools) == f"Answer {number}."
    assert "Question 7?" in ollama.requests[-1].text
    assert "Question 0?" not in ollama.requests[-1].text
    assert context_tokens > 4096 or all(each.tokens <= 4096 for each in ollama.requests)
