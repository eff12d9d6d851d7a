import io

import pytest

from tests.support.claude_server import KEY
from tests.support.claude_vault import town_clip
from tests.support.daemon import Daemon, cli, quick_vault
from tests.support.openai_server import MODEL, OpenAIServer
from wikitend.app import connect
from wikitend.core import places
from wikitend.core.config import load_user_config, load_vault_config, user_config_file
from wikitend.llm import keys
from wikitend.llm.endpoint import configured_endpoint


@pytest.fixture
def typing(monkeypatch):
    return lambda *lines: monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(lines)))


def endpoint():
    return configured_endpoint(load_user_config())


def test_a_local_server_needs_only_its_address(typing):
    typing()
    with OpenAIServer("ollama") as ollama:
        ollama.models = [{"id": MODEL, "meta": {"n_ctx": 16_384}}, {"id": "wren-embed"}]
        done = cli("connect", "--url", ollama.url)
    assert (done.code, len(ollama.requests)) == (0, 1)
    assert (endpoint().model, endpoint().local, endpoint().context_tokens) == (MODEL, True, 16_384)


def test_questions_set_up_a_hosted_model_with_the_price_that_it_lists(typing, monkeypatch):
    with OpenAIServer("openrouter") as hosted:
        monkeypatch.setitem(connect.SERVICES, "openrouter", ("OpenRouter", hosted.base))
        monkeypatch.setattr(connect, "is_nearby", lambda _: False)
        pricing = {"prompt": "0.00000025", "completion": "0.000002"}
        hosted.models = [{"id": "wren"}, {"id": MODEL, "pricing": pricing}]
        typing("3", f" {KEY} ", "2")
        done = cli("connect")
    assert done.code == 0
    assert (endpoint().model, endpoint().dollars(1e6, 1e6), endpoint().local) == (
        MODEL,
        2.25,
        False,
    )
    file = keys.server_key_file(hosted.base)
    assert (keys.read_server_key(hosted.base), file.stat().st_mode & 0o077) == (KEY, 0)
    assert KEY not in done.out + done.err + user_config_file().read_text()


def test_a_server_on_this_machine_that_wants_a_key_has_it_asked_for(typing):
    typing(KEY)
    with OpenAIServer() as gateway:
        assert cli("connect", "--url", gateway.base, "--price", "1", "2").code == 0
    assert (keys.read_server_key(gateway.base), endpoint().local) == (KEY, False)


def test_a_call_that_fails_saves_nothing(typing):
    typing("wrong-key")
    with OpenAIServer() as hosted:
        done = cli("connect", "--url", hosted.base, "--model", MODEL, "--key-stdin")
    assert (done.code, "did not accept the key" in done.err) == (75, True)
    assert not places.user_config().exists()


def test_a_hosted_model_is_not_saved_without_a_key_and_a_price(typing):
    options = ("connect", "--url", "https://models.example/v1", "--model", MODEL, "--no-test")
    for typed, remedy in (((), "--key-stdin"), ((KEY,), "--price"), ((KEY, "cheap"), "dollars")):
        typing(*typed)
        done = cli(*options)
        assert (done.code, remedy in done.err, endpoint()) == (2, True, None)
    typing(KEY, "$0.5", "1,5")
    assert (cli(*options).code, endpoint().dollars(1e6, 1e6)) == (0, 2)


def test_claude_takes_a_servers_place_and_other_settings_stay(server, typing):
    typing()
    mine = '# Mine.\n[search]\nembedding_model = ""\n\n[local]\nurl = "http://127.0.0.1:1"\n'
    (places.private_folder(places.user_config()) / "config.toml").write_text(mine)
    server.workspace = "wrkspc_01"
    assert "--workspace" in cli("connect", "claude").err
    assert cli("connect", "claude", "--workspace", "wrkspc_01").code == 0
    assert (endpoint().who, places.user_key().read_text()) == ("Claude", f"{KEY}\n")
    assert (
        cli("connect", "--daily-cap", "5", "--model", "claude-next", "--price", "3", "9").code == 0
    )
    assert (load_user_config().claude.daily_cap_dollars, endpoint().dollars(1e6, 0)) == (5, 3)
    assert user_config_file().read_text().startswith('# Mine.\n[search]\nembedding_model = ""\n')


def test_one_value_changes_alone_and_remove_takes_all_out(typing):
    typing(KEY)
    url = "http://127.0.0.1:1/v1"
    assert cli("connect", "--url", url, "--model", MODEL, "--key-stdin", "--no-test").code == 0
    assert cli("connect", "--context", "9000", "--no-test").code == 0
    assert (endpoint().model, endpoint().context_tokens) == (MODEL, 9000)
    assert cli("connect", "--remove").code == 0
    assert (endpoint(), keys.read_server_key(url)) == (None, "")


def test_with_no_model_there_is_nothing_to_change_or_remove():
    assert "No model is connected" in cli("connect", "--daily-cap", "5").err
    assert "nothing was removed" in cli("connect", "--remove").out


def test_a_gateways_key_is_stored_together_with_its_address(server, typing, monkeypatch):
    typing()
    assert cli("connect", "claude").code == 0
    for name in server.environment:
        monkeypatch.delenv(name)
    assert (endpoint().url, keys.read_key()) == (server.url, KEY)


def test_local_settings_are_carried_over_and_outlast_the_removal_of_another_service(typing):
    typing()
    local = '[local]\nurl = "http://127.0.0.1:1"\nmodel = "wren"\ncontext_tokens = 9000\n'
    (places.private_folder(places.user_config()) / "config.toml").write_text(local)
    assert cli("connect", "claude", "--remove").code == 0
    assert user_config_file().read_text() == local
    assert cli("connect", "--daily-cap", "1", "--no-test").code == 0
    assert (endpoint().transport, endpoint().model, endpoint().context_tokens) == (
        "openai",
        "wren",
        9000,
    )


def test_a_running_daemon_takes_a_model_up_and_has_it_read_and_write(typing, tmp_path):
    typing(KEY)
    root = quick_vault(tmp_path / "Notes")
    with OpenAIServer() as hosted, Daemon(root) as daemon:
        assert cli("connect", "--url", hosted.base, "--price", "1", "2").code == 0
        daemon.until_said("Took up the changed settings")
        (root / "raw/Arden.md").write_text(town_clip("Arden"))
        daemon.until_said("Wrote Arden")
        assert KEY not in daemon.said
    assert "^p-" in (root / "wiki/entities/Arden.md").read_text()


def test_a_first_run_says_once_what_a_model_would_add(tmp_path):
    first, second = (cli("run", "--once", tmp_path / "Notes") for _ in range(2))
    assert (first.out + first.err).count("wikitend connect") == 1
    assert "wikitend connect" not in second.out + second.err
    assert "wikitend connect" in cli("init", tmp_path / "Other").out


@pytest.mark.parametrize("option", [("--context", "9000"), ("--daily-cap", "0")])
def test_changing_one_value_at_a_terminal_does_not_ask_for_the_key(typing, monkeypatch, option):
    typing(KEY)
    hosted = ("--url", "https://models.example/v1", "--model", MODEL, "--price", "1", "2")
    assert cli("connect", *hosted, "--key-stdin", "--no-test").code == 0
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("getpass.getpass", pytest.fail)
    assert cli("connect", *option, "--no-test").code == 0


def test_init_keeps_a_vault_offline_and_changes_its_language(tmp_path):
    root = tmp_path / "vault"
    assert cli("init", str(root), "--offline", "--file-names", "kebab-case").code == 0
    assert cli("init", str(root), "--language", "German").code == 2
    assert cli("init", str(root), "--language", "zh").code == 0
    config = load_vault_config(root)
    assert (config.editor, config.language, config.file_names) == ("offline", "zh", "kebab-case")
    assert not (root / "wiki/types/Person.md").exists()
    assert "# settle_seconds" in (root / places.MARKER).read_text()
    assert cli("init", str(root), "--no-offline").code == 0
    assert load_vault_config(root).editor == "auto"
