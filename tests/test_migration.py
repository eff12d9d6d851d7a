"""A vault of format 1 opens whole. The fixture was written by the first release."""

import os
import shutil
import signal
import sys
from functools import partial
from pathlib import Path

import pytest

from tests.support.review import Reviewed
from tests.support.ticking import tick
from tests.support.vault import git
from tests.support.wiki import HAVEN
from wikitend.app.undo import undo
from wikitend.app.vault_setup import begin
from wikitend.app.workspace import Workspace
from wikitend.checks import shadowed_topics
from wikitend.core import layout, places
from wikitend.core.config import load_vault_config
from wikitend.errors import UsageError
from wikitend.markdown.blocks import blocks_of
from wikitend.markdown.splice import Wanted
from wikitend.vault.setup import set_up

FIXTURE = Path(__file__).parent / "fixtures" / "format-1"
TOPIC, RIVAL = "wiki/entities/Orvane barrage.md", "wiki/sources/Rival.md"
# It lacks its XML namespace, which the first release's reader let pass.
UNREADABLE = ("raw/Fares.xlsx",)
CITATION = "([[wiki/sources/Orvane barrage#^c-96b1ba4fc2-249c|Orvane barrage]])"


@pytest.fixture
def root(tmp_path):
    (places.private_folder(places.user_data()) / "machine-id").write_text("0123456789abcdef")
    root = shutil.copytree(FIXTURE, tmp_path / "vault")
    set_up(root)
    commit(root)
    return root


def commit(root):
    git(root, "add", "-A")
    git(root, "commit", "-m", "vault backup")


def edit(root, path, change):
    (root / path).write_bytes(change((root / path).read_text()).encode())


def without(words, text):
    assert words in text
    return "".join(line for line in text.splitlines(keepends=True) if words not in line)


def texts(root):
    notes = (file for file in root.glob("**/*.md") if file.name != "log.md")
    return {file.relative_to(root).as_posix(): file.read_bytes().decode() for file in notes}


def claims(ws):
    ws.catalog.refresh()
    knowledge = ws.catalog.knowledge
    said = (s for source in knowledge.sources() for s in knowledge.statements_on(source.path))
    return {(s.path, s.id, s.claim, s.corrected, s.superseded) for s in said}


def test_one_commit_keeps_every_claim_id_and_word(root, server):
    were, head, stated = texts(root), git(root, "rev-parse", "HEAD"), claims(Workspace(root))
    wiki = Reviewed(root)
    assert wiki.actions(1) == ["migrate"] and git(root, "rev-parse", "HEAD~") == head
    assert load_vault_config(root).format == 2 and not server.requests
    assert claims(wiki.ws) == stated
    for path, was in were.items():
        now = wiki.read(path)
        assert {b.id for b in blocks_of(was) if b.kind in "stcvdfma"} <= {
            b.id for b in blocks_of(now)
        }
        if layout.within(path, "raw", layout.MEMORY, layout.SYNTHESES):
            assert now == was
    page = wiki.read(TOPIC)
    assert all("#^c-" not in block.body for block in blocks_of(page) if block.ours)
    assert "with 24 turbines.[^" in page and "(**disputed**[^" in page
    assert "in all seasons" in page and "I crossed it on foot" in page
    assert "carries a road" not in page and "1967" not in page
    assert wiki.read(layout.DECISIONS).startswith(were[layout.DECISIONS])
    assert begin(wiki.ws) is None
    wiki.assert_sound(UNREADABLE)


def link_to_everything(root):
    links = []
    for path, text in texts(root).items():
        if layout.is_page(path):
            places_in = [f"#^{block.id}" for block in blocks_of(text) if block.kind != "l"]
            places_in += [f"#{line.lstrip('# ')}" for line in text.split("\n") if line[:2] == "##"]
            links += [f"[[{path[:-3]}{place}]]\n" for place in ("", *places_in)]
    (root / "Mine.md").write_text(mine := "".join(links))
    return mine


def test_every_link_to_a_page_heading_or_block_still_leads_there(root):
    mine = link_to_everything(root)
    wiki = Reviewed(root)
    wiki.ws.catalog.refresh()
    assert wiki.ws.catalog.broken_links() == [] and wiki.read("Mine.md") == mine


@pytest.mark.parametrize("line", ["^d-", "^l-"])
def test_deleted_opening_or_related_line_stays_away(root, line):
    edit(root, page := "wiki/entities/Kestrel Haven.md", partial(without, line))
    shutil.rmtree(root / ".git")  # So that only the page itself shows it.
    set_up(root)
    commit(root)
    wiki = Reviewed(root)
    wiki.drop("Harbours", HAVEN.replace("fishing town", "small port"))
    assert "small port" in wiki.read(page) and line not in wiki.read(page)


def test_edits_that_were_never_seen_count(root):
    edit(root, TOPIC, lambda text: without("with 24 turbines", text).replace("\n", "\r\n"))
    (root / "wiki/entities/Kestrel Haven.md").unlink()
    wiki = Reviewed(root)
    wiki.drop("Harbours", HAVEN + "The Orvane barrage is painted white in May.\n")
    page = wiki.read(TOPIC)
    assert "painted white" in page and "24 turbines" not in page
    assert "\n" not in page.replace("\r\n", "")
    assert not wiki.exists("wiki/entities/Kestrel Haven.md")


def test_deleted_claim_stays_away_when_its_source_is_read_again(root):
    edit(root, RIVAL, partial(without, "carries a road"))
    commit(root)
    wiki = Reviewed(root)
    wiki.save(
        {"raw/Rival.md": wiki.read("raw/Rival.md") + "The Orvane barrage is painted white.\n"}
    )
    assert "painted white" in wiki.read(RIVAL) and not wiki.said(RIVAL, "c").count(
        "The Orvane barrage carries a road across the estuary."
    )
    assert "~~The Orvane barrage opened in 1967" in wiki.read(RIVAL)


def test_models_opening_keeps_its_sentence_and_gets_footnotes(root):
    opening = Wanted("o-e3b0c44298", f"It has made power since 1966. {CITATION}", bullet=False)
    edit(
        root,
        TOPIC,
        lambda text: without("^d-", text).replace("\n\n", f"\n{opening.piece().text}\n", 1),
    )
    wiki = Reviewed(root)
    (block,) = (block for block in blocks_of(wiki.read(TOPIC)) if block.kind == "o")
    assert block.id == opening.id and block.ours and block.body.endswith("since 1966.[^1]")


def test_page_left_open_during_the_upgrade_loses_nothing(root):
    opened = (root / TOPIC).read_text()
    wiki = Reviewed(root)
    migrated = wiki.said(TOPIC)
    wiki.write(TOPIC, opened + "\nIt was windy.\n")
    wiki.catch_up()
    assert {*migrated} <= {*wiki.said(TOPIC)} and "It was windy." in wiki.read(TOPIC)
    assert "with 24 turbines.[^" in wiki.read(TOPIC)
    wiki.assert_sound(UNREADABLE)


@pytest.mark.parametrize(
    ("settings", "migrated"),
    [
        ("format = 1  # Ours.\r\n", "format = 2  # Ours.\r\n"),
        ('editor = "offline"\n[git]\n', 'editor = "offline"\nformat = 2\n\n[git]\n'),
    ],
)
def test_pages_of_format_2_are_left_alone_under_old_settings(root, settings, migrated):
    wiki = Reviewed(root)
    were = texts(root)
    wiki.write(places.MARKER, settings)
    wiki.restart()
    begin(wiki.ws)
    assert texts(root) == were and load_vault_config(root).format == 2
    assert wiki.read(places.MARKER) == migrated


def test_source_pages_give_way_to_their_topics_only_on_a_tick(root):
    wiki = Reviewed(root)
    assert wiki.ws.catalog.resolve("Orvane barrage", "Mine.md") != TOPIC
    (finding,) = (f for f in shadowed_topics.findings(wiki.ws.view) if TOPIC in f.paths)
    tick(wiki, finding, "Rename")
    assert wiki.exists("wiki/sources/Orvane barrage (source).md")
    assert TOPIC not in {p for f in shadowed_topics.findings(wiki.ws.view) for p in f.paths}
    wiki.assert_sound(UNREADABLE)


def test_file_that_can_no_longer_be_read_keeps_its_page_and_gets_a_finding(root):
    said = Workspace(root).catalog.knowledge.statements_on(page := "wiki/sources/Fares.md")
    wiki = Reviewed(root)
    wiki.catch_up()
    assert wiki.ws.catalog.knowledge.statements_on(page) == said and wiki.exists(page)
    assert UNREADABLE in [finding.paths for finding in wiki.lint("source")]


def test_upgrade_is_not_undone(root):
    wiki = Reviewed(root)
    with pytest.raises(UsageError, match="needs that upgrade"):
        undo(wiki.ws, wiki.head().strip())


def die_once_replaced(files, share):
    inodes = {file: file.stat().st_ino for file in files}

    def watch(frame, event, _):
        if event == "return" and "wikitend/vault/" in frame.f_code.co_filename:
            replaced = sum(f.exists() and f.stat().st_ino != inode for f, inode in inodes.items())
            if replaced >= share * len(files):
                os.kill(os.getpid(), signal.SIGKILL)

    sys.setprofile(watch)


@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_upgrade_that_is_killed_halfway_ends_the_same(root, tmp_path, share):
    whole = Reviewed(shutil.copytree(root, tmp_path / "whole"))
    paths = [path for path in whole.ws.vault.history(1)[0].paths if (root / path).exists()]
    if not (child := os.fork()):
        die_once_replaced([root / path for path in paths], share)
        try:
            begin(Workspace(root))
        finally:
            os._exit(0)
    assert os.WIFSIGNALED(os.waitpid(child, 0)[1])
    wiki = Reviewed(root)
    assert texts(root) == texts(whole.root) and wiki.actions(2) == ["migrate", ""]
    wiki.assert_sound(UNREADABLE)


def test_what_the_first_offline_editor_read_is_read_again_at_no_cost(root, server):
    source = "wiki/sources/Birch ferry.md"
    (claim, *_) = (b for b in blocks_of((root / source).read_text()) if b.kind == "c")
    misquote = Wanted(claim.address, "The ferry never sails.", quote_line=claim.quote_line)
    edit(root, source, lambda text: text.replace(claim.text, misquote.piece().text))
    commit(root)
    wiki = Reviewed(root)
    wiki.catch_up()
    knowledge = wiki.ws.catalog.knowledge
    assert {s.editor for s in knowledge.sources() if s.raw not in UNREADABLE} == {"offline"}
    assert not server.requests
    assert "never sails" not in wiki.read(source) + wiki.read(wiki.page("Birch ferry"))
    page = wiki.read(TOPIC)
    assert "in all seasons" in page and "I crossed it on foot" in page and "(**disputed**" in page
    assert "carries a road" not in page and "1967" not in page
    assert [said.superseded for said in knowledge.statements_on(RIVAL)].count(True) == 1
    head = wiki.head()
    wiki.restart()
    wiki.catch_up()
    assert wiki.head() == head
    wiki.assert_sound(UNREADABLE)


def test_reading_again_breaks_no_link_of_the_users(root):
    mine = link_to_everything(root)
    wiki = Reviewed(root)
    wiki.catch_up()
    assert wiki.ws.catalog.broken_links() == [] and wiki.read("Mine.md") == mine


def test_linked_fact_that_the_first_editor_reworded_keeps_its_words_and_id(root):
    source, page = "wiki/sources/Birch ferry.md", "wiki/concepts/Birch ferry.md"
    (fact, *_) = (b for b in blocks_of((root / page).read_text()) if b.kind == "f")
    (claim,) = (
        b for b in blocks_of((root / source).read_text()) if b.address[1:] == fact.address[1:]
    )
    worded = Wanted(claim.address, f"In Birch, {claim.body}", quote_line=claim.quote_line)
    copy = Wanted(fact.address, f"In Birch, {fact.body.replace(claim.id, worded.id)}")
    edit(root, source, lambda text: text.replace(claim.text, worded.piece().text))
    edit(root, page, lambda text: text.replace(fact.text, copy.piece().text))
    (root / "Mine.md").write_text(f"[[{page[:-3]}#^{copy.id}]]\n")
    commit(root)
    wiki = Reviewed(root)
    wiki.catch_up()
    assert wiki.ws.catalog.knowledge.source(source).editor == "offline"
    assert wiki.ws.catalog.broken_links() == []
