"""Topics that several sources earn, and pages that are asked for."""

import re

import pytest

from tests.support.claude_replies import stand_in
from tests.support.wiki import clip
from wikitend import Wiki
from wikitend.app import review
from wikitend.app.gathering import fill_empty_notes, make_page
from wikitend.app.lint import lint
from wikitend.app.undo import undo
from wikitend.errors import UsageError

FILLER = "".join(
    f"\n\n## Part {part}\nThe work of stage {part} takes {part + 2} days in fair weather, and "
    f"needs {part + 1} helpers who know the ground and have done such a job before."
    for part in range(24)
)


def guide(crop, remedy):
    return f"""{crop} is a hardy crop that is sown in early spring. {crop} needs 30 cm between rows.

## Problems
| Problem | Remedy |
| --- | --- |
| Leaf scorch | {remedy} |
"""


def aside(number):
    """A long text with one plain sentence on slugs, which no reading keeps."""
    plot = "ABC"[number]
    return f"{FILLER}\n\nMost gardeners on plot {plot} agree that slugs avoid beds edged with wool."


@pytest.fixture
def asides(tended):
    for number in range(3):
        tended.drop(
            f"Notes from plot {'ABC'[number]}", aside(number).replace("fair", "fair " * number)
        )
    assert "slugs" not in tended.read(tended.source("Notes from plot A"))
    return tended


def test_nine_guides_with_a_row_on_one_problem_give_its_page_all_nine(tended):
    crops = ["Kale", "Chard", "Sorrel", "Orach", "Mizuna", "Endive", "Lovage", "Salsify", "Skirret"]
    for crop in crops:
        tended.drop(
            f"Growing {crop}", guide(crop, f"Shade the {crop.lower()} through the afternoon")
        )
    text = tended.read(tended.page("Leaf scorch"))
    assert text.count("| Source | Problem | Remedy |") == 1
    assert sum(line.startswith("| Growing ") for line in text.splitlines()) == len(crops)
    tended.assert_sound()


def test_a_topic_that_earns_its_page_gathers_from_older_sources_in_order_of_date(tended):
    def story(act):
        return (
            f"{FILLER.replace('## ', '')}\n\nIda Yarrow {act}, with more to come next year.\n\n"
            f"Yarrow was cheered by the traders of the town when she {act}.\n\n"
            f"Yarrow told the council afterwards why she {act} at all."
        )

    tended.drop("Bridge news", story("opened the footbridge"), published="2019-05-01")
    assert "Yarrow" not in tended.read(tended.source("Bridge news"))
    tended.drop("Market news", story("moved the market"), published="2009-03-02")
    text = tended.read(tended.page("Ida Yarrow"))
    assert "In 2 sources, 2009 to 2019." in text
    assert 0 < text.index("## Market news (2009-03-02)") < text.index("## Bridge news (2019-05-01)")
    assert "opened the footbridge" in tended.read(tended.source("Bridge news"))
    tended.assert_sound()


def test_a_page_by_name_holds_what_no_reading_kept_and_goes_on_growing(asides):
    made = make_page(asides.ws, "slugs")
    assert (made.path, made.sources) == ("wiki/concepts/Slugs.md", 3)
    assert asides.read(made.path).count("avoid beds") == 3
    assert make_page(asides.ws, "Slug").commit is None
    asides.drop(
        "Later", f"{FILLER}\n\nCopper tape around a pot also turns back most slugs at night."
    )
    assert "Copper tape" in asides.read(made.path)
    asides.assert_sound()


def test_gathered_passages_outlast_a_change_to_their_source(asides):
    page = make_page(asides.ws, "slugs").path
    asides.edit("raw/Notes from plot A.md", "stage 3 takes", "stage 3 now takes")
    asides.catch_up()
    assert "plot A agree" in asides.read(page)


def test_a_deleted_claim_is_not_gathered_again(asides):
    page = make_page(asides.ws, "slugs").path
    asides.delete_line(asides.source("Notes from plot A"), "avoid beds")
    asides.catch_up()
    make_page(asides.ws, "slugs")
    make_page(asides.ws, "wool")
    assert "plot A agree" not in asides.read(page) + asides.read(asides.page("Wool"))


def test_a_second_page_shares_the_claim_and_keeps_its_id(asides):
    make_page(asides.ws, "slugs")
    source = asides.source("Notes from plot A")
    (before,) = (line for line in asides.read(source).splitlines() if "avoid beds" in line)
    make_page(asides.ws, "wool")
    (after,) = (line for line in asides.read(source).splitlines() if "avoid beds" in line)
    assert before.split()[-1] == after.split()[-1]
    assert "about: Slugs; Wool" in after


@pytest.mark.parametrize("name", ["zebras", "", " ? ", "x" * 500])
def test_a_name_that_no_source_has_changes_nothing(asides, name):
    head = asides.head()
    with pytest.raises(UsageError):
        make_page(asides.ws, name)
    assert asides.head() == head


def test_a_name_in_passing_is_not_called_unknown(asides):
    asides.drop("Trial", f"{FILLER}\n\nThat led them to write to Orsk University about it.")
    with pytest.raises(UsageError, match="says enough about Orsk University"):
        make_page(asides.ws, "Orsk University")


def test_an_agent_gathers_nothing_private_and_overrules_no_ban(asides):
    asides.drop(
        "Diary", f"{FILLER}\n\nThe safe's key is kept under the marrow frame.", private=True
    )
    with pytest.raises(UsageError, match="No source"):
        Wiki(asides.root).page("marrow frame", agent="scout")
    assert Wiki(asides.root).page("marrow frame").sources == 1
    (asides.root / make_page(asides.ws, "slugs").path).unlink()
    asides.catch_up()
    with pytest.raises(UsageError):
        make_page(asides.ws, "slugs", agent="scout")
    assert asides.exists(make_page(asides.ws, "slugs").path)


def test_a_private_sources_title_is_withheld_over_the_users_own_words(asides):
    page = make_page(asides.ws, "slugs").path
    asides.edit(page, "## Notes from plot B\n", "## Notes from plot B\nTry this in May.\n\n")
    asides.edit(asides.source("Notes from plot B"), "type: source", "type: source\nprivate: true")
    shown = Wiki(asides.root).read(page).text
    assert "Try this in May." in shown
    assert "plot B" not in shown


def test_a_name_that_only_a_private_source_spells_out_titles_no_page(tended):
    secret = "The Keld Merger Fund (KMF) holds 3 million pounds. The KMF is run from the mill. " * 2
    tended.drop("Board minutes", secret, private=True)
    tended.drop("KMF", "KMF is a fund that lends to local traders. KMF has made 12 loans so far.")
    assert "Merger" not in tended.read(tended.source("KMF")) + Wiki(tended.root).read("KMF").text


@pytest.mark.parametrize("text", ["", "\ufeff\r\n", "---\ntags: [pests]\n---\n# Slugs\n"])
def test_an_empty_note_in_a_topic_folder_is_filled_once(asides, text):
    note = "wiki/concepts/Slugs.md"
    asides.save({note: text, "wiki/concepts/Untitled.md": "", "Wool.md": ""})
    assert fill_empty_notes(asides.ws)
    assert asides.read(note).count("avoid beds") == 3
    assert ("pests" in asides.read(note)) == ("pests" in text)
    assert asides.read("Wool.md") == asides.read("wiki/concepts/Untitled.md") == ""
    asides.assert_sound()
    undo(asides.ws, None)
    assert not fill_empty_notes(asides.ws)
    assert asides.read(note) == text


def test_an_empty_note_waits_for_a_source_that_tells_about_it(tended):
    tended.save({"wiki/concepts/Slugs.md": ""})
    assert not fill_empty_notes(tended.ws)
    review.refresh(tended.ws)
    assert "Slugs is still empty" in tended.read("wiki/review.md")
    tended.drop("Notes", aside(0))
    assert fill_empty_notes(tended.ws)
    review.refresh(tended.ws)
    assert "still empty" not in tended.read("wiki/review.md")
    assert "avoid beds" in tended.read("wiki/concepts/Slugs.md")


def test_a_note_of_the_users_keeps_its_words_and_gains_a_section(asides):
    asides.save({"Garden/Slugs.md": "They ate my hostas.\n"})
    assert make_page(asides.ws, "slugs").path == "Garden/Slugs.md"
    text = asides.read("Garden/Slugs.md")
    assert text.startswith("They ate my hostas.\n\n## From your sources\n")
    assert text.count("avoid beds") == 3


def test_a_source_that_a_model_read_gives_its_passages_too(server, tended):
    tended.write("raw/Notes.md", clip("Notes", aside(0)))
    tended.catch_up()
    source = tended.source("Notes")
    assert "editor: offline" not in tended.read(source)
    before, calls = tended.said(source), len(server.requests)
    assert "avoid beds" in tended.read(make_page(tended.ws, "slugs").path)
    assert set(before) <= set(tended.said(source))
    assert len(server.requests) == calls


def test_a_source_that_a_model_read_gives_only_passages_that_name_the_topic(server, tended):
    server.responder = lambda body: (
        stand_in(body) | {"claims": stand_in(body).get("claims", [])[:1]}
    )
    body = (
        "Slugs are a pest of young lettuce in spring.\n\nSlugs avoid beds that are edged with "
        "copper tape.\n\nRead the next 3 guides in this series to learn about watering."
    )
    tended.save({"raw/Slugs.md": clip("Slugs", body)})
    page = tended.read(make_page(tended.ws, "slugs").path)
    assert "copper tape" in page and "next 3 guides" not in page


def test_lint_leaves_an_empty_note_that_waits_to_be_filled(tended):
    others = {"wiki/concepts/Untitled.md": "", "wiki/concepts/Wool.md": "It is warm.\n"}
    tended.save({"wiki/concepts/Slugs.md": "", **others})
    assert {each.paths[0] for each in lint(tended.ws) if each.kind == "orphan"} == set(others)


RECIPE = """Leek broth is a thin soup of leeks and stock, for a winter evening.

## Method
1. Slice the leeks.
2. Set the timer:
    ```sh
    timer 20m
    ```
3. Season it.
    - Salt
    - Pepper
4. Serve it hot.
"""


def test_a_procedure_stands_whole_and_in_order_with_one_mark_for_its_steps(tended):
    tended.drop("Leek broth", RECIPE)
    text = tended.read(tended.page("Leek broth"))
    method = text[text.index("1. Slice") : text.index("^b-")]
    assert re.sub(r"\[\^\d+\]", "", method).strip() == RECIPE.partition("## Method\n")[2].strip()
    assert re.findall(r"(?m)^(\d)\..*\[\^", method) == ["2", "4"]  # The first cites the code.
    tended.assert_sound()


@pytest.mark.parametrize("new", ["Slice the leeks finely.", None])
def test_a_procedure_that_the_user_reworded_or_deleted_does_not_come_back(tended, new):
    tended.drop("Leek broth", RECIPE)
    page = tended.page("Leek broth")
    block = re.search(r"(?s)1\. Slice.*\^b-\S+", tended.read(page))[0]
    tended.edit(page, *(("Slice the leeks.", new) if new else (block, "")))
    tended.catch_up()
    tended.drop("Leek broth at sea", "Leek broth keeps for 3 days in a cold galley, says the cook.")
    text = tended.read(page)
    assert "cold galley" in text
    assert (text.count("Slice"), text.count("Season"), text.count("Salt")) == (bool(new),) * 3
