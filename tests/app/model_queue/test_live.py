import shutil
import subprocess
import sys

import pytest

from tests.support.claude_replies import stand_in
from tests.support.claude_vault import let_a_day_pass, town_clip
from wikitend.app.model_queue import job_runner
from wikitend.app.model_queue.job_runner import MOST_TRIES
from wikitend.core import places
from wikitend.llm import ledger

MODEL = "claude-sonnet-5-6"


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(job_runner, "FIRST_WAIT_SECONDS", 0.01)
    monkeypatch.setattr(job_runner, "LONGEST_WAIT_SECONDS", 0.01)


def failing_on(title, fault):
    return lambda body: fault if f"Title: {title}" in str(body) else stand_in(body)


def test_clips_dropped_together_meet_each_others_claims(server, vault):
    for title, year in (("Lights", 1866), ("Towers", 1867)):
        text = f"Skerry is a lighthouse off the cape. Skerry has been lit since {year}."
        vault.write(f"raw/{title}.md", town_clip(title, text))
    vault.catch_up()
    assert vault.editors() == {"Lights": MODEL, "Towers": MODEL}
    assert len(vault.ws.catalog.knowledge.disputes()) == 1
    assert len(server.requests) == 4  # Two to read, one to reconcile and one to write.
    assert set(ledger.spending(vault.root).by_source) > {"raw/Lights.md", "raw/Towers.md"}


def test_a_few_are_read_at_once_while_other_work_goes_on(server, vault):
    server.open.clear()
    vault.drop_towns("Arden", "Brill", "Corve", "Dunmore")
    vault.run_until(lambda: len(server.requests) == 3)
    vault.write("raw/Jotting.md", "The tide turns at noon on Friday.")
    vault.run_until(lambda: vault.editors() == {"Jotting": "offline"})
    assert len(server.requests) == 3
    assert vault.ws.catalog.search("Dunmore")[0].path == "raw/Dunmore.md"
    server.open.set()
    vault.run_until(lambda: len(vault.editors()) == 5)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("429", "limiting the rate"),
        ("529", "overloaded"),
        ("401", "the key"),
        ("no_credit", "no credit"),
        ("own_limit", "spending limit"),
        ("on_hold", "on hold"),
    ],
)
def test_a_fault_of_the_service_pauses_uses_no_tries_and_ends_unaided(server, vault, fault, words):
    server.responder = lambda _: fault
    vault.drop_towns("Arden", "Brill")
    vault.run_until(lambda: len(server.requests) > 2 * MOST_TRIES + 2)
    assert words in vault.notices()
    assert (vault.findings(), vault.editors()) == ([], {})
    assert sum(words in line for line in vault.lines) == 1
    server.responder = stand_in
    vault.run_until(lambda: len(vault.editors()) == 2)
    assert not vault.notices()


def test_the_wait_that_the_server_asks_for_is_kept(server, vault):
    server.responder, server.retry_after = (lambda _: "429"), 600
    vault.drop_towns("Arden")
    vault.catch_up()
    vault.drop_towns("Brill")
    vault.catch_up()
    assert len(server.requests) == 1


def test_drops_that_pile_up_during_a_pause_need_no_tick_even_after_a_restart(server, vault):
    vault.configure("claude.backlog_from = 2")
    server.responder, server.retry_after = (lambda _: "429"), 600
    for title in ("Arden", "Brill", "Corve"):
        vault.drop_towns(title)
        vault.catch_up()
    vault.restart()
    assert "limiting the rate" in vault.notices()
    server.responder = stand_in
    vault.catch_up()
    assert len(vault.editors()) == 3


def test_a_source_that_always_fails_the_server_holds_up_no_other(server, vault):
    vault.configure("claude.parallel_reads = 1")
    server.responder = failing_on("Arden", "500")
    vault.drop_towns("Arden", "Brill", "Corve")
    vault.run_until(lambda: set(vault.editors()) == {"Brill", "Corve"})
    assert not vault.findings()


def test_a_reply_that_breaks_off_is_asked_for_again(server, vault):
    server.script("ends_early", "reset")
    vault.drop_towns("Arden")
    vault.catch_up()
    assert vault.editors() == {"Arden": MODEL}


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("refusal", "declined"),
        ("invalid_json", "not JSON"),
        ("cut_off", "cut off"),
        ("ends_early", "broke off"),
        ("400", "rejected"),
    ],
)
def test_a_fault_of_one_source_parks_it_until_a_tick(server, vault, fault, words):
    server.responder = failing_on("Arden", fault)
    vault.drop_towns("Arden", "Brill")
    vault.catch_up()
    calls = len(server.requests)
    vault.restart()
    vault.catch_up()
    [finding] = vault.findings()
    assert (finding.kind, finding.paths) == ("source", ("raw/Arden.md",))
    assert words in finding.detail
    assert "Arden" not in str(vault.texts())
    assert (vault.editors(), len(server.requests)) == ({"Brill": MODEL}, calls)
    server.responder = stand_in
    vault.tick("Try again")
    vault.catch_up()
    assert (vault.editors()["Arden"], vault.findings()) == (MODEL, [])


def test_a_parked_source_is_read_offline_by_a_tick_and_not_offered_again(server, vault):
    server.script("refusal")
    vault.drop_towns("Arden")
    vault.catch_up()
    vault.tick("Read offline")
    vault.catch_up()
    assert (vault.editors(), vault.findings()) == ({"Arden": "offline"}, [])


def test_at_the_cap_sources_wait_for_the_next_day(server, vault):
    ledger.Ledger(vault.root.parent, MODEL, 2).reserve(1.99, "chat", "")
    vault.drop_towns("Arden")
    vault.catch_up()
    assert "daily cap of $2.00" in vault.notices()
    assert not server.requests
    let_a_day_pass()
    vault.catch_up()
    assert (vault.editors(), vault.notices()) == ({"Arden": MODEL}, "")


def test_raising_the_cap_takes_effect_at_once(vault):
    vault.configure("claude.daily_cap_dollars = 0")
    vault.drop_towns("Arden")
    vault.catch_up()
    assert not vault.editors()
    vault.configure("claude.daily_cap_dollars = 1")
    vault.catch_up()
    assert vault.editors() == {"Arden": MODEL}


def test_a_reading_that_was_never_committed_is_not_paid_for_again(server, vault):
    vault.drop_towns("Arden")
    vault.ws.catalog.refresh()
    assert vault.ws.model_queue.take(["raw/Arden.md"], wait=True)
    vault.ws.close()
    shutil.rmtree(places.cache())
    vault.restart()
    vault.catch_up()
    assert (vault.editors(), server.sent.count("Title: Arden\n")) == ({"Arden": MODEL}, 1)


def test_a_source_that_changes_while_it_is_read_gets_its_new_reading(server, vault):
    server.open.clear()
    vault.drop_towns("Arden")
    vault.run_until(lambda: server.requests)
    vault.write("raw/Arden.md", town_clip("Arden", "Arden is a village far from any sea."))
    vault.ws.catalog.refresh()
    server.open.set()
    vault.run_until(vault.editors)
    assert "far from any sea" in str(vault.texts())
    assert "fish market" not in str(vault.texts())


def test_a_process_ends_without_waiting_for_a_call(server, vault):
    server.open.clear()
    vault.drop_towns("Arden")
    code = (
        "import sys; from wikitend.app.tended_vault import TendedVault;"
        "ws = TendedVault(sys.argv[1]);"
        "ws.catalog.refresh(); ws.intake.step(); sys.stdin.read(); ws.close()"
    )
    with subprocess.Popen([sys.executable, "-c", code, vault.root], stdin=subprocess.PIPE) as child:
        while not server.requests and child.poll() is None:
            server.stopped.wait(0.01)
        child.communicate(timeout=60)
    assert (child.returncode, len(server.requests)) == (0, 1)
