"""The user's agent as editor. A rule-based stand-in writes its replies."""

import asyncio
import json
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import msgspec
import pytest
from mcp import Client
from mcp.types import Implementation
from PIL import Image

from tests.app.model_queue.test_jobs import WriteMotto, mottoes
from tests.mcp.test_server import drive, process
from tests.support.claude_replies import stand_in
from tests.support.claude_vault import ModelVault, town_clip
from tests.support.daemon import Daemon, cli
from tests.support.wiki import BARRAGE, HAVEN, RIVAL
from wikitend import Wiki
from wikitend.app import agent_tasks, review
from wikitend.app.model_queue import job_kinds
from wikitend.app.review.asking import answer_questions
from wikitend.core import layout, places
from wikitend.mcp.server import WikiServer
from wikitend.pages.ask_section import with_question

SKERRY = "Skerry is a lighthouse off the cape. Skerry has been lit since {}."


@pytest.fixture
def vault(tmp_path):
    vault = ModelVault(tmp_path / "vault")
    yield vault
    vault.ws.close()


@pytest.fixture
def wiki(vault):
    with closing(Wiki(vault.root)) as wiki:
        yield wiki


def reply_to(task):
    task = msgspec.to_builtins(task)
    turn = {"role": "user", "content": task["material"]}
    form = {"format": {"schema": task["reply_schema"]}}
    return stand_in({"system": task["instructions"], "messages": [turn], "output_config": form})


def answer(wiki, task):
    return wiki.task_submit(task.id, json.dumps(reply_to(task)))


def tend(wiki, **options):
    """Returns the kinds of the tasks that it did."""
    kinds = []
    while task := wiki.task_next(**options).task:
        assert answer(wiki, task).outcome == "accepted"
        kinds.append(task.kind)
    return kinds


def with_towns(vault, *titles):
    vault.drop_towns(*titles)
    vault.catch_up()


def editors(vault):
    vault.ws.catalog.refresh()
    return vault.editors()


def test_over_mcp_an_offline_wiki_becomes_the_agents_with_no_fact_doubled_or_edit_lost(vault):
    for title, text in (("Barrage", BARRAGE), ("Haven", HAVEN), ("Dam", RIVAL)):
        vault.drop(title, text)
    page, source = vault.page("Orvane barrage"), vault.source("Haven")
    vault.write(page, vault.read(page) + "\nI cycled across it in May.\n")
    vault.delete_line(page, "five years to build")
    vault.edit(source, "- Kestrel Haven has a harbour that dries", "- Its old harbour dries")
    vault.catch_up()
    review.refresh(vault.ws)
    assert "3 sources to read" in vault.read(layout.REVIEW)

    async def session():
        info = Implementation(name="scribe", version="1")
        async with Client(process(vault.root), client_info=info) as client:
            while task := (await client.call_tool("task_next", {})).structured_content["task"]:
                arguments = {"id": task["id"], "reply": reply_to(task)}
                result = await client.call_tool("task_submit", arguments)
                assert result.structured_content["outcome"] == "accepted"

    asyncio.run(session())
    assert editors(vault) == dict.fromkeys(("Barrage", "Haven", "Dam"), "agent")
    assert {x.agent for x in vault.ws.vault.history(20) if x.action == "ingest"} == {"", "scribe"}
    for each in vault.ws.catalog.knowledge.sources():
        quotes = [said.claim.quote for said in vault.ws.catalog.knowledge.statements_on(each.path)]
        assert len(quotes) == len(set(quotes)) > 1
    for path in vault.pages():
        assert len(said := vault.said(path)) == len(set(said))
    assert "I cycled across it in May." in vault.read(page)
    assert not any("five years to build" in line for line in vault.said(page))
    assert "Its old harbour dries" in vault.read(vault.source("Haven"))
    assert "to read" not in vault.read(layout.REVIEW)
    vault.assert_sound()


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda reply: "Here you are!", "not JSON"),
        (lambda reply: " ", "empty"),
        (lambda reply: json.dumps(reply | {"claims": 3}), r"`$.claims`"),
        (lambda reply: json.dumps(reply | {"summary": "", "claims": []}), "summary"),
        (
            lambda reply: json.dumps(
                reply | {"claims": [reply["claims"][0] | {"sentences": [9], "text": ""}]}
            ),
            "from 1 to 2",
        ),
    ],
)
def test_a_bad_reply_gets_a_reason_and_changes_nothing(vault, wiki, spoil, reason):
    with_towns(vault, "Arden")
    task = wiki.task_next().task
    before = vault.texts() | {layout.REVIEW: ""}
    result = wiki.task_submit(task.id, spoil(reply_to(task)))
    assert (result.outcome, reason in result.message) == ("rejected", True)
    assert vault.texts() | {layout.REVIEW: ""} == before
    assert answer(wiki, task).outcome == "accepted"


def test_the_agent_is_told_which_claims_failed_the_check_and_why(vault, wiki):
    with_towns(vault, "Arden")
    reply = reply_to(task := wiki.task_next().task)
    wrong = ({"text": "Arden has 7 quays.", "sentences": [2]}, {"text": "Eels.", "sentences": [9]})
    reply["claims"] += [reply["claims"][0] | each for each in wrong]
    told = wiki.task_submit(task.id, json.dumps(reply)).message
    assert "“Arden has 7 quays.” has a figure that its passage lacks; “Eels.” cites nothing" in told


@pytest.mark.parametrize(
    "now",
    [
        town_clip("Arden", "Arden is a village far from any sea. Arden has a mill."),
        town_clip("Arden", properties="private: true\n"),
        None,
    ],
)
def test_a_task_whose_source_changed_went_private_or_left_is_stale(vault, wiki, now):
    with_towns(vault, "Arden")
    task = wiki.task_next().task
    vault.write("raw/Arden.md", now) if now else (vault.root / "raw/Arden.md").unlink()
    assert answer(wiki, task).outcome == "stale"
    assert editors(vault) == {"Arden": "offline"}


def test_an_abandoned_task_is_handed_out_again_and_only_one_reply_counts(vault, wiki, monkeypatch):
    with_towns(vault, "Arden")
    first = wiki.task_next().task
    assert (wiki.task_next().task, "take_over" in wiki.task_next().advice) == (None, True)
    assert wiki.task_next(take_over=True).task == first
    monkeypatch.setattr(agent_tasks, "LOAN_SECONDS", 0)
    second = wiki.task_next().task
    assert answer(wiki, second).outcome == "accepted"
    tend(wiki)
    head = vault.head()
    assert (answer(wiki, first).outcome, vault.head()) == ("stale", head)
    assert wiki.task_submit("../no such", "{}").outcome == "stale"


def test_sources_that_are_read_side_by_side_still_meet_each_others_claims(vault, wiki):
    for title, year in (("Lights", 1866), ("Towers", 1867), ("Beacons", 1868)):
        vault.write(f"raw/{title}.md", town_clip(title, SKERRY.format(year)))
    tasks = [wiki.task_next().task for _ in range(3)]
    assert len({task.id for task in tasks}) == 3
    assert [answer(wiki, task).outcome for task in tasks] == ["accepted"] * 3
    while task := wiki.task_next().task:
        assert task.kind != "reconcile" or wiki.task_next().task is None
        assert answer(wiki, task).outcome == "accepted"
    assert set(editors(vault).values()) == {"agent"}
    assert len(vault.ws.catalog.knowledge.disputes()) == 3


def test_parallel_agents_share_the_work_through_a_daemon(vault):
    towns = ("Arden", "Brill", "Corve", "Dunmore", "Eskby")
    with_towns(vault, *towns)
    with Daemon(vault.root), ThreadPoolExecutor(3) as pool:
        done = list(pool.map(lambda _: tend(Wiki(vault.root)), range(3)))
    assert sum(kinds.count("read") for kinds in done) == len(towns)
    assert editors(vault) == dict.fromkeys(towns, "agent")


def test_any_kind_of_job_is_a_task_once_reading_is_over(vault, wiki, monkeypatch):
    monkeypatch.setattr(job_kinds, "JOB_KINDS", [WriteMotto])
    with_towns(vault, "Arden")
    tend(wiki)  # The stand-in's motto is empty, so that job rests.
    with_towns(vault, "Brill")
    assert wiki.task_next(take_over=True).task.kind == "read"
    assert tend(wiki, take_over=True)[-1] == "motto"
    with_towns(vault, "Corve", "Dunmore")
    answer(wiki, wiki.task_next().task)
    while (task := wiki.task_next(finish=True).task).kind != "motto":
        answer(wiki, task)
    assert wiki.task_submit(task.id, '{"motto": "Onward."}').outcome == "accepted"
    assert mottoes(vault) == ["Onward.\n"]
    assert list(editors(vault).values()).count("offline") == 1


def test_a_picture_is_handed_over_as_a_file_and_a_task_can_be_skipped(vault, wiki):
    Image.new("RGB", (300, 200), "white").save(vault.root / "raw/Sign.png")
    task = wiki.task_next().task
    assert [Image.open(file).size for file in task.pictures] == [(300, 200)]
    assert wiki.task_submit(task.id, skip=True).outcome == "skipped"
    assert (wiki.task_next().task, Path(task.pictures[0]).exists()) == (None, False)


def test_a_question_in_the_review_note_gets_the_agents_checked_answer(vault, wiki):
    with_towns(vault, "Arden")
    tend(wiki)
    vault.write(layout.REVIEW, with_question(vault.read(layout.REVIEW), "Has Arden a fish market?"))
    vault.ws.catalog.refresh()
    answer_questions(vault.ws)
    found = wiki.task_next()
    assert (found.task.reply_schema, found.waiting) == (None, ("1 question to answer",))
    number = re.search(r"(\[\d+\]) .*fish market", found.task.material)[1]
    assert wiki.task_submit(found.task.id, f"Arden has 7 markets. {number}").outcome == "rejected"
    assert wiki.task_submit(found.task.id, f"Arden has a market. {number}").outcome == "accepted"
    [page] = vault.pages(layout.SYNTHESES)
    assert " has a market." in vault.read(page)
    assert f"Your agent's answer: [[{page.removesuffix('.md')}" in vault.read(layout.REVIEW)
    assert wiki.task_next().waiting == ()


def test_no_task_holds_what_is_private_or_secret(vault, wiki):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    vault.write("raw/Hush.md", town_clip("Hush", SKERRY.format(1801), "private: true\n"))
    vault.write("raw/Jotting.md", "Skerry has a hush key under the mat.")
    vault.write(
        "raw/Lights.md", town_clip("Lights", f"{SKERRY.format(1866)} Its token is {token}.")
    )
    vault.write("raw/Towers.md", town_clip("Towers", SKERRY.format(1867)))
    vault.catch_up()
    shown = ""
    while (found := wiki.task_next()).task:
        shown += f"{found}{answer(wiki, found.task)}".lower()
    assert "1866" in shown
    assert not any(word in shown for word in ("hush", "1801", token.lower()))


def test_an_offline_vault_and_a_read_only_server_offer_no_tasks(vault, wiki):
    with_towns(vault, "Arden")
    [tools] = drive(WikiServer(wiki, read_only=True))
    assert not any(tool.name.startswith("task") for tool in tools)
    task = wiki.task_next().task
    vault.write(places.MARKER, 'editor = "offline"')
    assert (wiki.task_next(take_over=True).task, answer(wiki, task).outcome) == (None, "stale")
    assert wiki.status().agent_work == ()


def test_what_the_users_model_is_about_to_read_is_left_to_it(server, vault, wiki):
    server.responder = lambda body: "refusal" if "Title: Arden" in str(body) else stand_in(body)
    vault.restart()
    with_towns(vault, "Arden", "Brill")
    assert tend(wiki).count("read") == 1
    assert editors(vault) == {"Arden": "agent", "Brill": "claude-sonnet-5-6"}
    assert vault.findings() == []


def test_the_commands_do_the_same(vault):
    with_towns(vault, "Arden")
    assert "1 source to read" in cli("status", "--vault", vault.root).out
    shown = cli("task", "next", "--vault", vault.root).out
    task = json.loads(cli("task", "next", "--take-over", "--json", "--vault", vault.root).out)[
        "task"
    ]
    assert all(part in shown for part in (task["id"], task["instructions"], task["material"]))
    assert cli("task", "submit", task["id"], "{}", "--vault", vault.root).code == 1
    done = cli("task", "submit", task["id"], json.dumps(reply_to(task)), "--vault", vault.root)
    assert (done.code, done.out[:9]) == (0, "Accepted.")
