import io
import os
import time

import pytest
from PIL import Image

from tests.support.review import ring
from tests.support.wiki import BARRAGE, HAVEN
from wikitend import Wiki
from wikitend.app import review
from wikitend.app.lint import lint
from wikitend.app.sources import forget
from wikitend.markdown.blocks import new_address
from wikitend.markdown.splice import Wanted
from wikitend.pages.review_note import PAGES_PART, part_for

THINGS = ("a lock gate", "two cranes", "a fish ladder", "its offices", "a visitor centre", "a slip")


def fix(vault, finding, words):
    [letter] = [k for k, choice in review.options(finding).items() if words in choice.label]
    review.choose(vault.ws, finding.id, letter)


def memories(*texts):
    blocks = (Wanted(new_address("m", str(n), text), text) for n, text in enumerate(texts))
    return "".join(block.piece().text for block in blocks)


def test_a_wiki_made_from_agreeing_sources_has_no_faults(vault):
    vault.drop("Orvane barrage", BARRAGE)
    vault.drop("Kestrel Haven", HAVEN)
    assert vault.lint() == []


def test_bookkeeping_sources_and_a_page_itself_rescue_no_orphan(vault):
    links = dict.fromkeys(("wiki/index.md", "wiki/log.md", "wiki/health.md"), "[[Alone]]\n")
    pages = {"wiki/Alone.md": "[[Alone]]\n", "wiki/Known.md": "k\n", "Journal.md": "[[Known]]\n"}
    vault.save(links | pages | {"wiki/memory/Work.md": memories("Builds run at night.")})
    vault.write("raw/Clip.md", "About [[Alone]].")
    for _ in range(2):
        assert [finding.paths for finding in vault.lint("orphan")] == [("wiki/Alone.md",)]


def test_an_orphan_is_linked_from_a_page_that_mentions_it_or_that_it_links_to(vault):
    vault.save(
        ring("Coast", "Port") | {"wiki/Salt marsh.md": "Wet.\n", "wiki/Quay.md": "[[Port]]\n"}
    )
    vault.save({"wiki/Coast.md": "On to [[Port]], past the salt marsh."})
    fix(vault, vault.lint("orphan")[1], "Link it from Coast, which mentions it")
    assert vault.read("wiki/Coast.md").endswith("Salt marsh|salt marsh]].")
    fix(vault, *vault.lint("orphan"), "Link it from Port")
    assert vault.lint() == []


@pytest.mark.parametrize(
    ("written", "choice", "mended"),
    [
        ("[[Tidal powr|it]]", "Link to Tidal power", "[[Tidal power|it]]"),
        ("[[old/Tidal power#Cost]]", "Link to wiki/Tidal power", "[[wiki/Tidal power#Cost]]"),
        ("[[Tide energy]]", "Link to Tidal power", "[[Tidal power|Tide energy]]"),
        ("| [[Tide energy]] |", "Link to Tidal power", "| [[Tidal power\\|Tide energy]] |"),
        ("[t](Tidal%20powr.md)", "Link to Tidal power", "[t](Tidal%20power.md)"),
        ("[[Tidal power#Costs|c]]", "heading Cost", "[[Tidal power#Cost|c]]"),
        ("[c](Tidal%20power.md#Costs)", "heading Cost", "[c](Tidal%20power.md#Cost)"),
        ("[[Tidal power#^gone]]", "as a whole", "[[Tidal power]]"),
        ("[[Nowhere|there]] [[nowhere]]", "Keep the words", "there nowhere"),
    ],
)
def test_a_broken_link_is_offered_its_likely_target(vault, written, choice, mended):
    page = "---\naliases: [Tide energy]\n---\n## Cost\n"
    vault.save({"wiki/Tidal power.md": page, "Diary.md": f"\ufeffSee\r\n\r\n{written}\r\n"})
    [broken] = vault.lint("broken-link")
    fix(vault, broken, choice)
    assert vault.read("Diary.md") == f"\ufeffSee\r\n\r\n{mended}\r\n"


def test_a_name_with_another_ending_is_likelier_than_one_with_another_middle(vault):
    vault.save({"Ausgaben.md": "a\n", "Aufgabe.md": "b\n", "Diary.md": "[[Ausgabe]]\n"})
    [broken] = vault.lint("broken-link")
    assert broken.choices[0].label == "Link to Ausgaben"


def test_another_date_is_no_likely_target(vault):
    vault.save({"2026-03-01.md": "[[2026-03-02]]\n", "2026-03-03.md": "x\n"})
    [broken] = vault.lint("broken-link")
    assert [choice.label for choice in broken.choices] == ["Keep the words, without the link"]


def test_clips_templates_and_code_have_no_broken_links(vault):
    clip = '---\nauthor: "[[Some Name]]"\n---\nText [[1](#B1)\\] here.\n'
    vault.write("raw/Clip.md", clip)
    vault.write("Clippings/Clip.md", clip)
    vault.write("Templates/Day.md", "[[{{date}}]] [[<% tp.x %>]] `[[Code]]`\n")
    assert vault.lint("broken-link") == []


def test_duplicates_are_found_by_name_acronym_and_text(vault):
    text = "A long account of how the mill pond fills on the flood and drives a wheel on the ebb.\n"
    vault.save(
        {
            "wiki/Tide mill.md": "a\n",
            "wiki/old/tide-mills.md": "b\n",
            "wiki/Global Positioning System.md": "The Global Positioning System (GPS) is handy.\n",
            "wiki/GPS.md": "c\n",
            "wiki/Pond.md": f"# Pond\n{text}",
            "wiki/Pond copy.md": f"# Pond copy\n{text}",
            "wiki/Co.md": "An element.\n",
            "wiki/gases/CO.md": "A gas.\n",
            "wiki/Central Office.md": "A building.\n",
            **{f"wiki/{project}/Readme.md": f"{project}\n" for project in "abcd"},
            **{f"wiki/{project}/index.md": f"{project}\n" for project in "ab"},
        }
    )
    found = vault.lint("duplicate")
    assert {finding.paths for finding in found} == {
        ("wiki/Tide mill.md", "wiki/old/tide-mills.md"),
        ("wiki/GPS.md", "wiki/Global Positioning System.md"),
        ("wiki/Pond copy.md", "wiki/Pond.md"),
    }
    fix(vault, found[0], "Merge GPS into")
    assert len(vault.lint("duplicate")) == 2


def test_pages_of_ours_that_differ_by_a_hyphen_are_offered_a_merge(vault):
    vault.drop("Orvane barrage", BARRAGE)
    twin = vault.read(page := vault.page("Orvane barrage")).split("---")[1]
    vault.save({page.replace("Orvane", "Or-vane"): f"---{twin}---\nA dam.\n"})
    [finding] = vault.lint("duplicate")
    fix(vault, finding, "Merge Or-vane barrage into")
    assert "A dam." in vault.read(page)


def test_a_name_is_asked_about_only_if_the_sources_could_fill_its_page(vault):
    vault.save(
        ring("A", "B") | {f"wiki/{n}.md": f"[[A]] [[B]] [[Idea]] [[Quay]] {n}\n" for n in "AB"}
    )
    told = "".join(f"The Orvane barrage has {thing} by the quay.\n\n" for thing in THINGS)
    vault.drop("Orvane barrage", f"{BARRAGE}\n{told}")
    assert len(vault.lint("missing-page")) == 2
    assert "### Quay comes up" in vault.note and "### Idea comes up" not in vault.note


def test_a_shared_acronym_makes_duplicates_only_of_titles_that_begin_alike(vault):
    titles = ("Tidal SG", "Tidal stream generator", "Town and suburb guide")
    vault.save({f"wiki/{title}.md": f"---\naliases: [TSG]\n---\n{title}\n" for title in titles})
    [finding] = vault.lint("duplicate")
    assert finding.paths == ("wiki/Tidal SG.md", "wiki/Tidal stream generator.md")


def test_a_claim_whose_quote_is_not_in_its_source_is_ungrounded(vault):
    vault.drop("Orvane barrage", BARRAGE)
    [page] = vault.pages("wiki/sources")
    line = next(line for line in vault.read(page).split("\n") if "five years" in line)
    vault.edit(page, line, f"{line}\n\t- “The Orvane barrage took a weekend to build.”")
    vault.catch_up()
    [finding] = vault.lint("ungrounded")
    assert "weekend" in finding.quotes[0]
    fix(vault, finding, "Remove")
    assert "to build" not in vault.read(page) + vault.read(vault.page("Orvane barrage"))
    vault.assert_sound()


def test_the_users_words_outlive_their_source_with_a_finding(vault):
    vault.drop("Orvane barrage", BARRAGE)
    [source], topic = vault.pages("wiki/sources"), vault.page("Orvane barrage")
    vault.write(source, vault.read(source) + "\nI doubt this source.\n")
    vault.edit(topic, "five years", "five hard years")
    vault.catch_up()
    vault.refresh()
    forget(vault.ws, source)
    vault.refresh()
    assert "has lost its source" in vault.note
    assert "a passage cites evidence that is gone" in vault.note
    assert vault.lint("broken-link") == []
    vault.tick("without the lost citation")
    assert "five hard years to build. ^" in vault.read(topic)
    assert "[^" not in vault.read(topic)


def test_a_topic_or_answer_without_evidence_is_ungrounded(vault):
    vault.save(
        {
            "wiki/concepts/Hunch.md": "Tides are caused by wind.\n",
            "wiki/syntheses/Why.md": "Because. See [[Hunch]].\n",
            "wiki/concepts/Cited.md": "See https://example.org/tides.\n",
            "wiki/concepts/Stub.md": "# Stub\n",
            "wiki/Plans.md": "Go sailing.\n",
        }
    )
    paths = [finding.paths[0] for finding in vault.lint("ungrounded")]
    assert paths == ["wiki/concepts/Hunch.md", "wiki/syntheses/Why.md"]


def test_repeated_memories_become_one_and_links_follow(vault):
    first = memories("The build runs at night.", "Staging is in Oslo.")
    second = memories("x", "the build runs at night").split("\n", 1)[1]
    cite = f"[[wiki/memory/Ops#^{second.split('^')[1].strip()}]]\n"
    vault.save({"wiki/memory/Work.md": first, "wiki/memory/Ops.md": second, "Plan.md": cite})
    [finding] = vault.lint("duplicate")
    fix(vault, finding, "The build")
    assert vault.read("wiki/memory/Work.md") == first
    assert not vault.exists("wiki/memory/Ops.md")
    assert vault.lint() == []


def test_an_overgrown_memory_page_hands_its_older_part_to_the_archive(vault):
    vault.save({"wiki/memory/Work.md": memories(*(f"Fact {n} holds." for n in range(101)))})
    [finding] = vault.lint("outdated")
    fix(vault, finding, "Keep the newest")
    [archived] = vault.pages("wiki/archive")
    assert vault.said(archived, "m") + vault.said("wiki/memory/Work.md", "m") == [
        f"Fact {n} holds." for n in range(101)
    ]
    assert vault.lint("outdated") == []


def test_a_page_long_unused_can_be_archived_and_restored_with_its_links(vault):
    old = {f"wiki/{name}.md": "Text.\n" for name in ("Dusty", "Linked", "Searched")}
    vault.save(old | {"Old.md": "[[wiki/Dusty|dust]]\n", "New.md": "[[Linked]]\n"})
    for path in (*old, "Old.md"):
        os.utime(vault.root / path, (time.time() - 400 * 86_400,) * 2)
    with Wiki(vault.root) as wiki:
        assert wiki.search("Searched")[0].path == "wiki/Searched.md"
    [finding] = vault.lint("outdated")
    fix(vault, finding, "Archive it")
    assert vault.read("Old.md") == "[[wiki/archive/Dusty|dust]]\n"
    vault.tick("Restore Dusty", PAGES_PART)
    assert vault.read("Old.md") == "[[wiki/Dusty|dust]]\n"
    vault.assert_sound()


def test_lint_finds_the_same_after_the_cache_is_deleted(vault):
    vault.with_dispute().save({"wiki/Lone.md": "[[Kestrel Havn]] by the Orvane barrage.\n"})
    found, head = vault.lint(), vault.head()
    vault.lose_cache()
    assert {finding.kind for finding in found} >= {"contradiction", "orphan", "broken-link"}
    assert vault.lint() == found
    assert vault.head() == head


def test_a_memo_that_does_not_decode_is_made_again(tended):
    tended.drop("Tidal power", BARRAGE)
    tended.save({"wiki/Mine.md": "The Orvane barrage opened in 1967 with 24 turbines.\n"})
    found = lint(tended.ws)
    assert {"contradiction", "missing-link"} <= {finding.kind for finding in found}
    with tended.ws.catalog.transaction() as db:
        db.execute("UPDATE memos SET body = CAST(substr(body, 1, length(body) - 1) AS BLOB)")

    assert lint(tended.ws) == found


def test_a_clip_has_no_findings_wherever_it_is_kept(vault):
    text = '---\nsource: "https://example.org/a"\nauthor: "[[Some Name]]"\n---\nA salt marsh.\n'
    vault.save({"Inbox/A.md": text, "Inbox/B.md": text, "Salt marsh.md": "Wet.\n"})
    assert vault.lint() == []


def test_a_hub_that_cites_the_users_notes_is_neither_ungrounded_nor_unused(vault):
    notes = {f"Papers/{name}.md": "On [[Tides]].\n" for name in ("Holt", "Lind", "Weil")}
    notes["wiki/concepts/Tides.md"] = "The moon pulls, as [[Holt]] and [[Lind]] show.\n"
    vault.save(notes)
    for path in notes:
        os.utime(vault.root / path, (time.time() - 400 * 86_400,) * 2)
    assert vault.lint() == []


def test_pictures_without_text_do_not_crowd_out_an_offer(vault):
    for shade in range(10):
        picture = io.BytesIO()
        Image.new("L", (400, 400), shade).save(picture, "PNG")
        vault.write(f"raw/Photo {shade}.png", picture.getvalue())
    vault.save({"Clippings/Dam.md": BARRAGE}).lint()
    assert vault.note.count("\n### ") == 1
    assert "### Use the 1 clip" in vault.note
    assert "### 10 pictures and scans hold no text" in vault.read(part_for("source"))


def test_pages_that_link_to_each_other_are_archived_by_one_tick(vault):
    notes = {f"wiki/P{n}.md": f"[[wiki/P{(n + 1) % 3}]]\n" for n in range(3)}
    vault.save(notes)
    for path in notes:
        os.utime(vault.root / path, (time.time() - 400 * 86_400,) * 2)
    vault.lint()
    vault.tick("Archive them all (3)", part_for("outdated"))
    assert len(vault.pages("wiki/archive")) == 3
    vault.assert_sound()


def test_a_link_to_a_missing_source_is_offered_no_page_in_its_place(vault):
    notes = {f"wiki/{name}.md": "[clip](../raw/dam.md)\n" for name in ("One", "Two", "Three")}
    vault.save(notes)
    assert vault.lint("missing-page") == []
    vault.save({"wiki/notes/dam.md": "About the clip.\n"})
    assert {len(finding.choices) for finding in vault.lint("broken-link")} == {1}
