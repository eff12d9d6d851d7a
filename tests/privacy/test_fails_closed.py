"""What was hidden stays hidden, whatever then happens to the file or page that held the mark."""

import re
import shutil
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.support.agent_eyes import all_an_agent_sees
from tests.support.asking import TOKEN
from tests.support.formats import column, pdf, web_page
from tests.support.wiki import BARRAGE, HAVEN, clip
from wikitend import Wiki
from wikitend.app import following, review
from wikitend.core import places
from wikitend.errors import Refused
from wikitend.markdown.properties import with_properties

LINES = [
    "The Orvane barrage is the dam where Quillon hides the ledger from the auditors.",
    "The Orvane barrage has a narrow door that only Quillon knows how to open.",
    "The Orvane barrage pays Quillon a yearly fee for his silence about the cracks.",
]
FILES = {
    "raw/Quillon.html": web_page("Quillon file", "".join(f"<p>{x}</p>" for x in LINES)).encode(),
    "raw/Quillon.pdf": pdf([column(LINES)]),
}
DIARY = "\n".join(LINES).replace("The Orvane barrage is", "The **Orvane barrage** is")


def seen(tended, lint=False):
    with Wiki(tended.root) as wiki:
        if lint:
            wiki.lint()
        return all_an_agent_sees(wiki, "barrage ledger door fee", "narrow door")


def assert_hidden(tended):
    shown = seen(tended)
    assert "five years" in shown
    assert "quillon" not in shown.lower()


def page_of(tended, raw):
    [page] = (s.path for s in tended.ws.catalog.knowledge.sources() if s.raw == raw)
    return page


def marked_on_its_page(tended, raw):
    tended.drop("Tidal power", BARRAGE)
    tended.write(raw, FILES[raw])
    tended.catch_up()
    assert "Quillon" in seen(tended)
    tended.edit(page := page_of(tended, raw), "type: source", "type: source\nprivate: true")
    return page


def with_private_clip(tended):
    tended.drop("Tidal power", BARRAGE)
    tended.drop("Quillon diary", DIARY, private="true", published="2009-05-04")
    assert "Quillon" in tended.read(tended.page("Orvane barrage"))
    return page_of(tended, "raw/Quillon diary.md")


def lose_all_outside_the_vault(tended):
    tended.ws.close()
    shutil.rmtree(places.vault_cache(tended.root))
    shutil.rmtree(places.vault_data(tended.root))
    tended.restart()


def test_a_forgotten_private_address_stays_private_after_a_restart(tended):
    page = with_private_clip(tended)
    with Wiki(tended.root) as wiki:
        wiki.forget(page)
    tended.restart()
    tended.drop("Kestrel Haven", HAVEN)
    tended.drop("Again", f"{DIARY}\nQuillon has fled.", url="https://example.org/quillon-diary")
    assert_hidden(tended)


@pytest.mark.parametrize("then", ["nothing", "forget", "delete", "move back"])
def test_a_file_that_is_moved_into_a_private_folder_is_hidden_from_then_on(tended, then):
    tended.drop("Tidal power", BARRAGE)
    tended.write(raw := "raw/Quillon.html", FILES[raw])
    tended.catch_up()
    (tended.root / "raw/private").mkdir()
    (tended.root / raw).rename(moved := tended.root / "raw/private/Quillon.html")
    assert_hidden(tended)
    tended.catch_up()
    if then == "forget":
        with Wiki(tended.root) as wiki:
            wiki.forget(str(moved))
    elif then == "delete":
        moved.unlink()
    elif then == "move back":
        moved.rename(tended.root / raw)
    assert_hidden(tended)
    tended.catch_up()
    assert_hidden(tended)


@pytest.mark.parametrize("raw", FILES)
@pytest.mark.parametrize("event", ["forget", "leave and return", "page deleted"])
def test_a_mark_on_a_sources_page_outlives_the_page(tended, raw, event, request):
    page = marked_on_its_page(tended, raw)
    with Wiki(tended.root) as wiki:
        if event == "forget":
            wiki.forget(raw)
        else:
            assert_hidden(tended)
            (tended.root / (page if event == "page deleted" else raw)).unlink()
            assert_hidden(tended)
            tended.catch_up()
            tended.write(raw, FILES[raw])
        assert_hidden(tended)
        server = request.getfixturevalue("server")
        lose_all_outside_the_vault(tended)
        tended.catch_up()
        assert_hidden(tended)
        wiki.add(tended.root / raw)
        wiki.ask("Who hides the ledger at the Orvane barrage?")
    assert_hidden(tended)
    assert server.requests and "Quillon" not in server.sent

    tended.ws.catalog.refresh()
    tended.edit(page_of(tended, raw), "private: true\n", "")
    assert "Quillon" in seen(tended)


def test_a_new_clip_of_a_private_sources_address_is_private_too(tended, request):
    tended.drop("Tidal power", BARRAGE)
    tended.drop("Audit", DIARY)
    tended.edit(page_of(tended, "raw/Audit.md"), "type: source", "type: source\nprivate: true")
    server = request.getfixturevalue("server")
    tended.restart()
    tended.write("raw/Audit 1.md", clip("Audit", f"{DIARY}\nQuillon has since left the town.\n"))
    tended.catch_up()
    assert_hidden(tended)
    assert "Quillon" not in server.sent

    [page] = (s.path for s in tended.ws.catalog.knowledge.sources() if "audit" in s.url)
    (tended.root / page).unlink()
    shutil.rmtree(places.vault_cache(tended.root))
    assert_hidden(tended)


@pytest.mark.parametrize("moved_to", [None, "wiki/sources/Elsewhere.md", "wiki/Elsewhere.md"])
def test_facts_of_a_private_clip_stay_hidden_when_its_page_goes(tended, moved_to):
    page = tended.root / with_private_clip(tended)
    page.rename(tended.root / moved_to) if moved_to else page.unlink()
    assert_hidden(tended)
    tended.catch_up()
    assert_hidden(tended)


def test_a_reworded_fact_stays_hidden_when_its_source_is_forgotten_or_its_name_reused(tended):
    with_private_clip(tended)
    tended.edit(tended.page("Orvane barrage"), "narrow door", "very narrow door")
    tended.catch_up()
    with Wiki(tended.root) as wiki:
        wiki.forget("raw/Quillon diary.md")
    assert "very narrow door" in tended.read(tended.page("Orvane barrage"))
    assert_hidden(tended)
    tended.write("raw/Other.md", clip("Quillon diary", HAVEN, "https://example.org/other"))
    tended.catch_up()
    assert "narrow door" not in seen(tended)


def test_a_private_sources_title_stays_hidden_over_the_users_own_words(tended):
    with_private_clip(tended)
    page = tended.page("Orvane barrage")
    text = tended.read(page)
    [fact] = (line for line in text.splitlines(True) if line.startswith("- ") and "door" in line)
    assert "## Quillon diary" in text
    tended.edit(page, fact, f"{fact}- I must go there.\n")
    tended.catch_up()
    with Wiki(tended.root) as wiki:
        wiki.forget("raw/Quillon diary.md")
        assert "I must go there" in wiki.read(page).text
    assert_hidden(tended)


@pytest.mark.parametrize(
    "how", ["command", "by hand", "by hand, repaired", "in Obsidian", "property"]
)
def test_a_renamed_sources_heading_goes_with_its_last_fact(tended, how):
    source, new = with_private_clip(tended), "wiki/sources/Notes.md"
    page = tended.page("Orvane barrage")
    tended.edit(page, "## Tidal power", "## My own heading\nI must go there.\n\n## Tidal power")
    tended.catch_up()
    if how == "command":
        with Wiki(tended.root) as wiki:
            wiki.rename(source, new)
    elif how == "property":
        tended.write(source, with_properties(tended.read(source), {"title": "Notes"}))
    else:
        (tended.root / source).rename(tended.root / new)
        if how == "in Obsidian":
            for path in tended.pages():
                tended.write(path, tended.read(path).replace(f"[[{source[:-3]}", "[[Notes"))
        elif "repaired" in how:
            tended.ws.catalog.refresh()
            assert following.repair_moves(tended.ws)
    tended.catch_up()
    assert "## Notes (2009-05-04)\n" in tended.read(page)
    with Wiki(tended.root) as wiki:
        wiki.forget("raw/Quillon diary.md")
    (tended.root / "raw/Quillon diary.md").unlink()
    tended.catch_up()
    assert not re.search("Quillon|Notes", tended.read(page))
    assert "## My own heading" in tended.read(page)
    assert_hidden(tended)


@pytest.mark.parametrize(
    ("hold", "change", "end"),
    [
        ("link", {}, "forget"),
        ("link", {"title": "Notes"}, "delete"),
        ("words", {"published": "2010"}, "forget"),
        ("both", {"title": "Notes"}, "forget"),
        ("both", {"title": "Notes"}, "mark"),
    ],
    ids=str,
)
def test_a_sources_heading_goes_though_the_user_linked_or_wrote_there(tended, hold, change, end):
    tended.drop("Tidal power", BARRAGE)
    tended.drop("Quillon diary", DIARY.replace("\n", "\n## Quillon's door\n", 1), published="2009")
    page, source = tended.page("Orvane barrage"), tended.source("Quillon diary")
    if hold != "words":
        tended.write("Plans.md", "See [[Orvane barrage#Quillon diary (2009)]].\n")
    if hold != "link":
        tended.edit(page, "### Quillon's door\n", "### Quillon's door\nI must go there.\n\n")
    tended.catch_up()
    assert "## Quillon diary (2009)" in tended.read(page)
    tended.write(source, with_properties(tended.read(source), change))
    tended.catch_up()
    assert hold == "words" or "## Quillon diary (2009)" in tended.read(page)
    if end == "mark":
        tended.write(source, with_properties(tended.read(source), {"private": True}))
    elif end == "forget":
        with Wiki(tended.root) as wiki:
            wiki.forget("raw/Quillon diary.md")
    else:
        (tended.root / source).unlink()
    tended.catch_up()
    assert end == "mark" or not re.search("Quillon|Notes", tended.read(page))
    assert ("I must go there." in tended.read(page)) == (hold != "link")
    assert_hidden(tended)


def test_pages_that_only_a_private_source_named_stay_hidden_with_the_users_words(tended):
    tended.drop("Tidal power", BARRAGE)
    tended.drop("Quillon Cove", HAVEN.replace("Kestrel Haven", "Quillon Cove"), private="true")
    for page in (tended.page("Quillon Cove"), page_of(tended, "raw/Quillon Cove.md")):
        tended.write(page, f"{tended.read(page)}\nI must go there.\n")
    tended.catch_up()
    with Wiki(tended.root) as wiki:
        wiki.ask("What is Quillon Cove?", file=True)
        assert_hidden(tended)
        wiki.forget("raw/Quillon Cove.md")
    assert "I must go there" in tended.read(tended.page("Quillon Cove"))
    assert_hidden(tended)


def test_what_linked_to_a_private_note_stays_hidden_when_that_is_deleted(tended):
    tended.drop("Tidal power", BARRAGE)
    tended.write("Journal/Quillon.md", "---\nprivate: true\n---\nThe door.\n")
    tended.write("wiki/Mine.md", "A [[Wish]] stays.\n\nThe narrow door, says [[Quillon]].\n")
    tended.drop("Walk", f"{HAVEN}\nThe fee is due, says [[Quillon]] in a long letter.\n")
    assert "fee is due" in tended.read(tended.source("Walk"))
    assert "dries out" in (shown := seen(tended)) and "fee is due" not in shown
    (tended.root / "Journal/Quillon.md").unlink()
    tended.ws.close()
    shutil.rmtree(places.vault_cache(tended.root))
    with Wiki(tended.root) as wiki:
        assert wiki.read("wiki/Mine.md").text.strip() == "A [[Wish]] stays."
        assert "fee is due" not in wiki.read("raw/Walk.md").text
    assert not re.search("narrow door, says|Quillon", seen(tended, lint=True))
    tended.write("Journal/Quillon.md", "No longer private.\n")
    assert "narrow door, says" in seen(tended)


def test_a_forgotten_source_is_withheld_until_that_is_undone(tended):
    tended.drop("Tidal power", BARRAGE)
    tended.drop("Quillon diary", DIARY)
    with Wiki(tended.root) as wiki:
        forgetting = wiki.forget("raw/Quillon diary.md")
        assert_hidden(tended)
        assert wiki.search("narrow door")[0].path == "raw/Quillon diary.md"
        tended.edit("raw/Quillon diary.md", "yearly", "monthly")
        with pytest.raises(Refused):
            wiki.read("raw/Quillon diary.md")
        wiki.undo(forgetting.id)
        assert "narrow door" in wiki.read("raw/Quillon diary.md").text


@pytest.mark.parametrize("first", ["answer", "commit", "refresh"])
def test_a_secret_typed_in_the_review_note_is_masked_before_any_commit(tended, first):
    tended.drop("Tidal power", BARRAGE)
    review.refresh(tended.ws)
    tended.write("raw/Haven.md", clip("Haven", HAVEN))
    tended.ingest()
    typed = f"\nDoes {TOKEN} open the Orvane barrage?\n\nA note to self: {TOKEN}\n"
    tended.write("wiki/review.md", tended.read("wiki/review.md") + typed)
    if first == "commit":
        tended.catch_up()
    elif first == "refresh":
        review.refresh(tended.ws)
    assert review.answer_questions(tended.ws) == 1
    assert "Does [secret] open the Orvane barrage? ↴" in tended.read("wiki/review.md")
    assert TOKEN not in tended.git("log", "--patch")


def test_a_link_to_an_unshared_note_shows_only_its_name(tended):
    tended.write("Journal/Lawyer/Orvane barrage.md", "Quillon says that the barrage leaks.\n")
    tended.drop("Tidal power", BARRAGE)
    tended.drop("Kestrel Haven", HAVEN)
    haven = tended.page("Kestrel Haven")
    link = "[[Journal/Lawyer/Orvane barrage|Orvane barrage]]"
    assert link in tended.read(page_of(tended, "raw/Tidal power.md"))
    tended.write(haven, f"{tended.read(haven)}\nIts lights come from the {link}.\n")
    tended.write("wiki/Mine.md", "The barrage fee is in [[Journal/Lawyer/Orvane barrage]].\n")
    with Wiki(tended.root) as wiki:
        assert "come from the Orvane barrage." in wiki.read(haven).text
        filed = wiki.ask("Who says that the barrage leaks?", file=True)
    assert "Quillon" in tended.read(filed.page)
    for _ in range(2):
        assert "Lawyer" not in (shown := seen(tended, lint=True)) and "Quillon" not in shown
        with suppress(FileNotFoundError):
            (tended.root / "Journal/Lawyer/Orvane barrage.md").unlink()


def test_six_clients_that_remember_one_sentence_at_once_keep_it_once(tended):
    script = (
        "import sys, wikitend; wiki = wikitend.Wiki(sys.argv[1]); wiki.list(); print(flush=True);"
        "input(); print(wiki.remember('The quay is made of stone.').block_id)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    clients = [
        subprocess.Popen([sys.executable, "-c", script, tended.root], **pipes) for _ in range(6)
    ]
    for client in clients:
        client.stdout.readline()
    for client in clients:
        print(file=client.stdin, flush=True)
    assert len({client.communicate()[0] for client in clients}) == 1
    [page] = tended.pages("wiki/memory")
    assert tended.said(page, "m") == ["The quay is made of stone."]


@pytest.mark.parametrize("path", ["raw/Copy.pdf", "raw/private/Other.pdf"])
def test_a_file_is_not_shown_before_it_is_known_whether_it_is_private(tended, path):
    marked_on_its_page(tended, "raw/Quillon.pdf")
    tended.catch_up()
    tended.write(path, FILES["raw/Quillon.pdf"])
    with pytest.raises(Refused, match="not shared"):
        tended.ws.gate.note(path)


def test_a_private_fact_is_not_found_just_after_a_save_took_it_off_a_page(tended):
    tended.drop("Tidal power", BARRAGE)
    opened = tended.read(page := tended.page("Orvane barrage"))
    tended.drop("Quillon diary", DIARY, private="true")
    tended.write(page, opened)
    assert not tended.ws.gate.text(page, LINES[1])
    assert tended.ws.gate.text(page, "The Orvane barrage took five years to build.")
