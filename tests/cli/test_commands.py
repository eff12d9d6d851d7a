import io
import os
import shlex
import shutil
import subprocess

import pytest

from tests.support.daemon import WIKITEND, cli, configure, quick_vault
from tests.support.vault import head
from tests.support.wiki import CLIPS
from wikitend import __version__
from wikitend.cli.command import COMMANDS, parser_for
from wikitend.cli.terminal import ProgressBar, say
from wikitend.core import places


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_the_demo_shows_a_dispute_and_a_second_run_changes_nothing(tmp_path):
    root = tmp_path / "demo"
    shown = cli("demo", root)
    assert shown.code == 0 and "55 or 59" in shown.out and "[[" not in shown.out
    assert cli("vaults", "--json").json == []
    before = head(root)
    shutil.rmtree(places.cache())
    again = cli("run", root, "--once")
    assert again.code == 0 and "For review" not in again.out
    assert head(root) == before
    assert "For review: Voyager Golden Record: 55 or 59" in shown.out
    linted = len(cli("lint", "--vault", root, "--json").json)
    assert f"Done. {linted} finding" in again.out
    assert "Never make" not in cli("review", "--vault", root).out

    status = cli("status", "--vault", root, "--json").json
    assert status["contents"]["sources"] == status["growth"][0]["sources"] == 8
    items = cli("review", "--vault", root, "--json").json
    [dispute] = [item for item in items if item["kind"] == "contradiction"]
    assert cli("review", dispute["id"], "a", "--vault", root).code == 0
    assert dispute["id"] not in cli("review", "--vault", root).out
    assert cli("demo", root).code == 2


def test_a_run_names_what_it_cannot_read_and_counts_only_what_the_note_lists(tmp_path):
    root = quick_vault(tmp_path / "vault")
    (root / "Mine.md").write_text("See [[Nowhere]].")
    assert "Nothing waits" in cli("run", root, "--once").out
    (root / "raw/scan.pdf").write_bytes(b"%PDF-1.7 and no more")
    said = cli("run", root, "--once").out
    assert "scan.pdf cannot be read" in said and "1 finding waits" in said


def test_a_repeated_passage_is_printed_once_and_never_swapped_for_an_unrelated_one(tmp_path):
    root = quick_vault(tmp_path / "vault")
    for name in "AB":
        lines = [f"{name} is about tea.", "", "# Facts", "", "Axolotls regrow their limbs."]
        (root / f"{name}.md").write_text("\n".join(lines))
    hits = cli("search", "axolotls limbs", "--json").json
    assert [hit["snippet"] for hit in hits] == ["Axolotls regrow their limbs."] * 2
    assert cli("search", "axolotls limbs").out.count("Axolotls") == 1


def test_every_command_has_examples_that_parse():
    assert cli("--version").out == f"wikitend {__version__}\n"
    for name, (_, _, examples) in COMMANDS.items():
        assert "example:" in cli(name, "--help").out
        for example in examples.splitlines():
            words = shlex.split(example)
            words = words[words.index("wikitend") + 1 :]
            words = words[: next((n for n, w in enumerate(words) if w in "|<>"), len(words))]
            assert parser_for(words).parse_args(words).run


def test_bad_input_gets_one_line_and_its_exit_code(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def fails(code, *words):
        outcome = cli(*words)
        assert (outcome.code, outcome.out, outcome.err.count("\n")) == (code, "", 1), outcome
        return outcome.err

    assert "wikitend init" in fails(2, "status")
    assert "`search`?" in fails(2, "serach", "x")
    fails(2, "search", "x", "--limit", "-3")
    fails(2, "run", "no/such/place", "--once")
    fails(78, "lint", "--vault", tmp_path)
    root = quick_vault(tmp_path / "vault")
    fails(2, "add", "missing.md")
    fails(2, "undo", "abcdef12")
    fails(2, "search", "x", "--since", "yesterday")
    assert str(root) in fails(2, "status", "--vault", root / "raw")
    configure(root, lint={"shedule": ""})
    assert "shedule" in fails(78, "run", root, "--once")
    assert cli("run", root, "--under", "launchd").code == 0  # Or launchd would start it again.
    assert cli("doctor").code == 1
    configure(root, sources={"folders": "raw"})
    assert "Expected a list in [brackets], got text in quotes" in fails(78, "status")
    (root / places.MARKER).write_text("")
    assert "holds no settings" in fails(78, "status")
    (root / places.MARKER).unlink()
    fails(75, "run", root, "--once")


def test_one_bad_file_stops_no_other_and_standard_input_is_text(tmp_path):
    root = quick_vault(tmp_path / "vault")
    command = [*WIKITEND, "add", "missing.md", CLIPS / "Titan.md", "-", "--title", "Tea"]
    done = subprocess.run(command, input=b"Sencha is a green tea.", capture_output=True)
    assert done.returncode == 2
    assert {"Titan.md", "Tea.md"} <= set(os.listdir(root / "raw"))


def test_a_vault_is_found_by_name_by_the_working_folder_or_by_default(tmp_path, monkeypatch):
    first, second = quick_vault(tmp_path / "Notes"), quick_vault(tmp_path / "Work")

    def meant(*words):
        return cli("status", "--json", *words).json["vault"]

    assert meant() == str(first)
    cli("vaults", "add", "job", second)
    assert meant("--vault", "job") == str(second)
    cli("vaults", "use", "job")
    assert meant() == str(second)
    cli("vaults", "remove", "job")
    assert cli("status").code == 2
    monkeypatch.chdir(first / "raw")
    assert meant() == str(first)


def test_a_second_machine_writes_only_after_taking_over(tmp_path, monkeypatch):
    root = quick_vault(tmp_path / "vault")
    (tmp_path / ".stfolder").mkdir()
    shutil.copy(CLIPS / "Titan.md", root / "raw")
    configure(root, sources={"settle_seconds": 0})
    monkeypatch.setenv("WIKITEND_HOME", str(tmp_path / "other"))
    before = head(root)
    refused = cli("run", root, "--once")
    assert refused.code == 75 and "wikitend takeover" in refused.err and head(root) == before
    assert "Syncthing" in cli("doctor", "--vault", root).out
    assert cli("takeover", "--vault", root).code == 0
    assert "Ingested raw/Titan.md" in cli("run", root, "--once").out


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_only_we_send_escapes_and_only_when_wanted(no_color, coloured, monkeypatch):
    monkeypatch.setenv("NO_COLOR", no_color)
    monkeypatch.setenv("TERM", "xterm")
    say("a\x1b]0;title\x07b", "bold", to=(terminal := Terminal()))
    assert terminal.getvalue().count("\x1b") == 2 * coloured


@pytest.mark.parametrize("stream", [Terminal, io.StringIO])
def test_progress_is_a_bar_on_a_terminal_and_lines_in_a_log(stream, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("sys.stderr", shown := stream())
    bar = ProgressBar("Ingesting")
    bar.QUIET_SECONDS = bar.LINE_SECONDS = 0
    for done in range(1, 4):
        bar(done, 3)
    assert "left" in shown.getvalue()
    assert ("\r" in shown.getvalue()) == shown.isatty()


def test_the_shell_completes_commands(tmp_path):
    assert "complete" in cli("--completion", "bash").out
    asked = {"_ARGCOMPLETE": "1", "COMP_LINE": "wikitend doc", "COMP_POINT": "12"}
    asked["_ARGCOMPLETE_STDOUT_FILENAME"] = str(tmp_path / "words")
    subprocess.run(WIKITEND, env=os.environ | asked, check=True)
    assert (tmp_path / "words").read_text().split() == ["doctor"]


def test_a_setting_that_init_changes_takes_the_place_of_its_example(tmp_path):
    for language in ("zh", "de"):
        assert cli("init", tmp_path / "vault", "--language", language).code == 0
    text = (tmp_path / "vault/.wikitend/config.toml").read_text()
    assert '\nlanguage = "de"\n\n# How' in text and text.count("language = ") == 1
