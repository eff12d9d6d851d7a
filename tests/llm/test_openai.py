"""OpenAI-style servers, through the real SDK."""

import pytest

from tests.llm.test_client import PROMPT, TOKEN, Query, Questions
from tests.support.claude_server import KEY, ToolCall
from tests.support.openai_server import DIALECTS, MODEL, OpenAIServer
from wikitend.core.config import OpenAIServer as Settings
from wikitend.core.document import Picture
from wikitend.errors import ConfigError, ModelUnavailable
from wikitend.llm import faults, keys
from wikitend.llm.client import Client
from wikitend.llm.endpoint import server_endpoint
from wikitend.llm.ledger import spending
from wikitend.llm.request import ModelTool, Prompt


@pytest.fixture
def hosted(request):
    with OpenAIServer(getattr(request, "param", "openrouter")) as server:
        keys.save_key(keys.server_key_file(server.base), KEY)
        yield server


def client_of(server, root, cap=2):
    price = () if server.dialect == "ollama" else (1, 4)
    return Client(root, server_endpoint(Settings(server.base, MODEL, price)), cap)


def settings_for(server):
    price = "" if server.dialect == "ollama" else "price = [1, 4]"
    return f'[openai]\nurl = "{server.base}"\nmodel = "{MODEL}"\n{price}'


@pytest.mark.parametrize("hosted", DIALECTS, indirect=True)
def test_each_kind_of_server_builds_a_wiki_and_sees_no_other_key(server, vault, hosted):
    vault.configure(settings_for(hosted))
    vault.drop_towns("Arden", "Brill")
    vault.catch_up()
    assert vault.editors() == {"Arden": MODEL, "Brill": MODEL}
    vault.assert_sound()
    assert all("must match this JSON schema" in each.text for each in hosted.requests)
    assert "Arden is a harbour town." in vault.said(vault.page("Arden"), kinds="p")[0]
    assert (spending(vault.root).today > 0) == (hosted.dialect != "ollama")
    assert not server.requests


@pytest.mark.parametrize("hosted", DIALECTS, indirect=True)
def test_each_kind_of_server_can_use_tools(hosted, tmp_path):
    hosted.script(ToolCall("search", {"query": "tides"}), "Twice a day.", "Welcome.")
    client, history, pieces = client_of(hosted, tmp_path), [], []
    tools = [ModelTool("search", "Finds notes.", Query, lambda _: f"Tides, and {TOKEN}")]
    assert (
        client.converse(PROMPT, history, tools, pieces.append) == "".join(pieces) == "Twice a day."
    )
    assert client.converse(PROMPT, history, tools) == "Welcome."
    assert "Tides, and" in hosted.sent
    assert TOKEN not in hosted.sent


@pytest.mark.parametrize(
    ("fault", "kind", "is_billed"),
    [
        ("400", faults.Unanswered, False),
        ("402", faults.AccountBlocked, False),
        ("no_credit", faults.AccountBlocked, False),
        ("too_long", faults.TooLong, False),
        ("429", faults.RateLimited, False),
        ("500", ModelUnavailable, False),
        ("disconnect", ModelUnavailable, False),
        ("ends_early", faults.Interrupted, True),
        ("error_in_stream", faults.Interrupted, True),
        ("cut_off", faults.TooLong, True),
        ("refusal", faults.Unanswered, True),
        ("invalid_json", faults.Invalid, True),
    ],
)
def test_faults_are_sorted_as_claudes_are(hosted, tmp_path, fault, kind, is_billed):
    hosted.responder = lambda _: fault
    with pytest.raises(ModelUnavailable) as raised:
        client_of(hosted, tmp_path).structured(PROMPT, Questions)
    assert raised.type is kind
    assert (spending(tmp_path).today > 0, spending(tmp_path).reserved) == (is_billed, 0)


@pytest.mark.parametrize("hosted", ["openai", "gemini"], indirect=True)
def test_a_wrong_key_concerns_every_call(hosted, tmp_path):
    hosted.key = "another"
    with pytest.raises(ModelUnavailable, match="did not accept the key") as raised:
        client_of(hosted, tmp_path).text(PROMPT)
    assert not isinstance(raised.value, faults.Unanswered)


@pytest.mark.parametrize("hosted", ["gemini"], indirect=True)
def test_prose_is_streamed_and_hidden_thinking_is_paid_for(hosted, tmp_path):
    hosted.script("The tide comes in twice a day. " * 100)
    pieces = []
    assert client_of(hosted, tmp_path).text(PROMPT, pieces.append) == "".join(pieces)
    assert len(pieces) > 1
    assert spending(tmp_path).today > 700 * 4 / 1e6


def test_a_hosted_model_is_under_the_cap_and_needs_a_price(hosted, tmp_path):
    with pytest.raises(faults.CapReached):
        client_of(hosted, tmp_path, cap=0.001).text(PROMPT)
    assert not hosted.requests
    with pytest.raises(ModelUnavailable, match="--price"):
        server_endpoint(Settings("https://models.example/v1", MODEL)).dollars(1, 1)


def test_a_picture_goes_as_a_data_address(hosted, tmp_path):
    client_of(hosted, tmp_path).text(
        Prompt("read", "Look.", "What?", (Picture("image/png", b"x"),))
    )
    assert "data:image/png;base64,eA==" in hosted.sent


def test_a_server_gets_nothing_that_the_environment_holds_for_another(
    hosted, tmp_path, monkeypatch
):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "hush")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: hush")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "hush")
    with OpenAIServer("ollama") as other:  # On the same host as `hosted`, whose key is stored.
        client_of(other, tmp_path).text(PROMPT)
    assert "hush" not in other.sent
    assert KEY not in other.sent


def test_a_key_in_the_environment_belongs_to_one_address(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "one")
    monkeypatch.setenv("DEEPSEEK_API_KEY", "two")
    urls = ["https://api.openai.com/v1", "https://api.deepseek.com", "https://gateway.example/v1"]
    assert list(map(keys.read_server_key, urls)) == ["one", "two", ""]
    assert keys.read_server_key("https://api.openai.com.gateway.example/v1") == ""
    monkeypatch.setenv("OPENAI_BASE_URL", "https://gateway.example/v1")
    assert list(map(keys.read_server_key, urls)) == ["", "two", "one"]


@pytest.mark.parametrize(
    ("typed", "url", "local"),
    [
        ("http://localhost:11434", "http://localhost:11434/v1", True),
        (" http://192.168.1.20:8080/v1/ ", "http://192.168.1.20:8080/v1", True),
        ("http://[::1]:1234/v1/chat/completions", "http://[::1]:1234/v1", True),
        ("https://models.example/v1beta/openai/", "https://models.example/v1beta/openai", False),
    ],
)
def test_an_address_works_as_people_paste_it(typed, url, local):
    endpoint = server_endpoint(Settings(typed))
    assert (endpoint.url, endpoint.local) == (url, local)


@pytest.mark.parametrize("url", ["localhost:11434", "http://models.example/v1", "http://a:b/v1"])
def test_an_address_that_is_unusable_or_unencrypted_is_refused(url):
    with pytest.raises(ConfigError, match="https://"):
        server_endpoint(Settings(url))
