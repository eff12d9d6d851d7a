"""A kind of job that only the tests have, to show that one class is all that a kind needs."""

import pytest
from msgspec import Struct

from tests.support.claude_replies import inside, stand_in
from tests.support.claude_vault import let_a_day_pass
from wikitend.app.model_queue import job_kinds, job_runner
from wikitend.app.model_queue.jobs import Job
from wikitend.core import actions, layout
from wikitend.llm.ledger import Ledger
from wikitend.llm.request import Prompt, tagged


class Motto(Struct):
    motto: str


class WriteMotto(Job, frozen=True):
    @classmethod
    def due(cls, ws):
        folders = (layout.ENTITIES, layout.CONCEPTS)
        pages = (note.path for folder in folders for note in ws.catalog.notes(folder))
        return [cls((page,)) for page in pages if not ws.catalog.exists(motto_page(page))]

    @classmethod
    def counted(cls, jobs):
        return f"{len(jobs)} mottoes to write"

    def ask(self, ws, client):
        prompt = Prompt("motto", "Write a motto.", tagged("page", ws.gate.note(self.paths[0])))
        return client.structured(prompt, Motto).motto

    def commit(self, ws, result, agent):
        def plan(draft):
            draft.write(motto_page(self.paths[0]), f"{result}\n")
            draft.describe(actions.NOTE, "Write a motto")

        return "Wrote a motto" if result and ws.commit(plan, agent) else ""


def motto_page(page):
    return f"{layout.SYNTHESES}/Motto of {layout.stem(page)}.md"


def mottoes(vault):
    return [vault.read(page) for page in vault.pages(layout.SYNTHESES)]


def answering(reply):
    return lambda body: reply if inside("page", body) else stand_in(body)


@pytest.fixture(autouse=True)
def motto_jobs(monkeypatch):
    monkeypatch.setattr(job_kinds, "JOB_KINDS", [WriteMotto])
    monkeypatch.setattr(job_runner, "FIRST_WAIT_SECONDS", 0.01)


def test_jobs_run_once_the_sources_are_in(server, vault):
    server.responder = answering({"motto": "Onward."})
    vault.drop_towns("Arden", "Brill")
    vault.catch_up()
    assert mottoes(vault) == ["Onward.\n"] * 2
    assert [bool(inside("page", each.body)) for each in server.requests][-3:] == [False, True, True]


@pytest.mark.parametrize("reply", ["refusal", {"motto": ""}])
def test_a_job_that_fails_or_changes_nothing_rests_even_after_a_restart(server, vault, reply):
    server.responder = answering(reply)
    vault.drop_towns("Arden")
    vault.catch_up()
    calls = len(server.requests)
    vault.restart()
    vault.catch_up()
    assert (mottoes(vault), len(server.requests)) == ([], calls)
    assert job_kinds.due_jobs(vault.ws, "another model")


def test_jobs_wait_out_a_fault_of_the_service_and_the_cap(server, vault):
    server.responder = answering("529")
    vault.drop_towns("Arden")
    vault.catch_up()
    assert "overloaded" in vault.notices()
    server.responder = answering({"motto": "Onward."})
    Ledger(vault.root.parent, "m", 9).reserve(2, "chat", "")
    vault.restart()
    vault.catch_up()
    assert "daily cap" in vault.notices()
    let_a_day_pass()
    vault.catch_up()
    assert (mottoes(vault), vault.notices()) == (["Onward.\n"], "")
