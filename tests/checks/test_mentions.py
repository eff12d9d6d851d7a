import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.daemon import eventually
from tests.support.ticking import check, tick
from tests.support.wiki import BARRAGE, HAVEN, Tended
from wikitend.checks import missing_links, missing_pages, note_readings, pairs, registry
from wikitend.checks.mentions import Scanner
from wikitend.checks.prose import paragraphs
from wikitend.checks.second_core import SharedWork
from wikitend.core import places
from wikitend.markdown.links import links_in
from wikitend.pages.page_names import PageName

NOTE, TARGET = "wiki/concepts/Trip.md", "wiki/concepts/Tidal lagoon.md"
LINK = "[[wiki/concepts/Tidal lagoon|tidal lagoons]]"


@pytest.fixture
def wiki(tmp_path):
    wiki = Tended(tmp_path)
    wiki.write(TARGET, "---\naliases: [sea pond]\n---\nA wall that holds back the tide.\n")
    return wiki


def links(wiki):
    return [finding.paths for finding in check(wiki, missing_links, "missing-link")]


def test_a_tick_links_the_first_mention_in_prose_and_changes_nothing_else(wiki):
    text = "\ufeff# Tidal lagoon\r\n\r\n`tidal lagoon` é and tidal\r\n  lagoons, a sea pond.\r\n"
    wiki.write(NOTE, text)
    [finding] = check(wiki, missing_links)
    assert finding.paths == (NOTE, TARGET)
    tick(wiki, finding, "Link")
    assert wiki.read(NOTE) == text.replace("tidal\r\n  lagoons", LINK)
    wiki.edit(NOTE, LINK, "tidal lagoons")
    assert links(wiki) == []


def test_a_note_with_the_line_ends_of_an_old_mac_is_read_too(wiki):
    wiki.write(NOTE, "# Trip\r\rWe saw tidal lagoons.\r")
    tick(wiki, *check(wiki, missing_links), "Link")
    assert wiki.read(NOTE) == f"# Trip\r\rWe saw {LINK}.\r"


def test_only_unlinked_prose_counts(wiki):
    texts = [
        "---\ntopic: a tidal lagoon\n---\n",
        "## A tidal lagoon\n",
        "A tidal lagoon\n---\n",
        "```\na tidal lagoon\n```\n",
        "Text.\n\n    a tidal lagoon\n",
        "Run `a tidal lagoon` now.\n",
        "> a tidal lagoon\n",
        "- A claim.\n\t- “a tidal lagoon”\n",
        "See [a tidal lagoon](https://example.org/) and https://example.org/tidal-lagoon.\n",
        "%% a tidal lagoon %% <!-- a tidal lagoon -->\n",
        "A tidal lagoon, as [[Tidal lagoon]] says.\n",
        "They met the Tidal Lagoon Company there.\n",
    ]
    for at, text in enumerate(texts):
        wiki.write(f"wiki/concepts/Note {at}.md", text)
    assert links(wiki) == []


def test_findings_follow_pages_as_they_come_and_go_and_survive_the_cache(wiki):
    wiki.write("Journal/Monday.md", "We saw a tidal lagoon near Orsk Head.\n")
    assert links(wiki) == [("Journal/Monday.md", TARGET)]
    wiki.write("wiki/entities/Orsk Head.md", "A cape.\n")
    (wiki.root / TARGET).unlink()
    found = check(wiki, missing_links)
    assert [f.paths for f in found] == [("Journal/Monday.md", "wiki/entities/Orsk Head.md")]
    wiki.ws.close()
    shutil.rmtree(places.cache())
    wiki.restart()
    assert check(wiki, missing_links) == found


def test_an_everyday_word_or_an_ambiguous_name_is_not_proposed(wiki):
    for path in ("wiki/concepts/Simple.md", "wiki/concepts/Mole.md", "wiki/entities/Mole.md"):
        wiki.write(path, "A thing.\n")
    for day in range(9):
        wiki.write(f"wiki/concepts/Day {day}.md", "It was a simple walk past a mole.\n")
    assert links(wiki) == []


def test_a_link_taken_out_of_our_block_stays_out_but_the_users_new_page_is_proposed(wiki):
    wiki.drop("Orvane barrage", BARRAGE)
    wiki.drop("Kestrel Haven", HAVEN)
    assert links(wiki) == []
    page = "wiki/sources/Orvane barrage (source).md"
    wiki.write(
        page,
        wiki.read(page).replace("[[wiki/entities/Kestrel Haven|Kestrel Haven]]", "Kestrel Haven"),
    )
    wiki.write("Orvane estuary.md", "Mud.\n")
    assert {target for _, target in links(wiki)} == {"Orvane estuary.md"}


def write_three(wiki, name):
    for at, verb in enumerate(("saw", "passed", "painted")):
        wiki.write(f"wiki/concepts/Walk {at}.md", f"On a long walk they {verb} {name} at dusk.\n")


def test_a_name_on_three_pages_is_offered_a_page(wiki):
    write_three(wiki, "Orsk Head")
    [finding] = check(wiki, missing_pages)
    assert finding.message == "Orsk Head comes up on 3 pages but has none of its own"
    tick(wiki, finding, "Make")
    assert "[[wiki/concepts/Walk 1|Walk 1]]" in wiki.read("wiki/concepts/Orsk Head.md")
    assert check(wiki, missing_pages, "missing-page") == []
    wiki.assert_sound()


def test_a_page_that_was_refused_is_never_offered_again(wiki):
    write_three(wiki, "Orsk Head")
    tick(wiki, *check(wiki, missing_pages), "Never")
    wiki.write(NOTE, "See [[Orsk Head]].\n")
    assert check(wiki, missing_pages) == []


def test_making_a_page_that_two_notes_link_mends_their_links(wiki):
    wiki.write(NOTE, "See [[sluice gate]] and ![[plan.png]] and [[map.pdf]].\n")
    assert check(wiki, missing_pages) == []
    wiki.write("wiki/concepts/Dams.md", "A [[Sluice gate|gate]], ![[plan.png]] and [[map.pdf]].\n")
    tick(wiki, *check(wiki, missing_pages), "Make")
    assert wiki.ws.catalog.resolve("sluice gate", NOTE) == "wiki/concepts/Sluice gate.md"


PIECES = [
    "tidal lagoons",
    " ",
    "\n",
    "\n\n",
    "`",
    "```\n",
    "[[",
    "]]",
    "> ",
    "- ",
    "%%",
    "é",
    "<",
    "#",
    "\t",
]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_linking_adds_one_real_link_and_nothing_else(text):
    scanner = Scanner(
        {"tidal lagoon": PageName("tidal lagoon", TARGET, "Tidal lagoon", False, False)}
    )
    if linked := scanner.with_link(text, TARGET):
        assert scanner.scan(paragraphs(text), (), with_unknown=False)
        assert linked.replace(LINK, "tidal lagoons") == text
        assert "wiki/concepts/Tidal lagoon" in [link.target for link in links_in("", linked)]


def test_a_plain_word_of_a_source_is_not_taken_for_an_unrelated_note(wiki):
    wiki.write("Work/Turbines.md", "My talk about jet turbines.\n")
    wiki.drop("Barrage", BARRAGE)
    assert "turbines" in wiki.read("wiki/sources/Barrage.md")
    assert links(wiki) == []


def test_a_word_in_passing_is_not_taken_for_a_note_of_a_like_name(wiki):
    wiki.write("Study/Security+.md", "An exam on security, with a part on reading time.\n")
    wiki.write("Apps/Reading Time.md", "An app that I use for my Trip.\n")
    wiki.write(NOTE, "The security at the gate was slow. Our Security guard had reading time.\n")
    assert [pair for pair in links(wiki) if pair[0] == NOTE] == []


def test_a_name_is_not_missing_if_a_page_has_it_in_a_fuller_or_shorter_form(wiki):
    wiki.write("wiki/entities/Great Orsk Head.md", "A cape.\n")
    wiki.write("wiki/entities/Ida Yarrow.md", "A mayor.\n")
    write_three(wiki, "Orsk Head with Mayor Ida Yarrow and [[Yarrow]]")
    assert check(wiki, missing_pages) == []


def test_a_child_reads_its_share_of_the_notes_as_the_parent_would(wiki, monkeypatch):
    write_three(wiki, "a tidal lagoon by Orsk Head")
    for year in (1998, 2001):
        wiki.write(f"wiki/Notes {year}.md", f"Norvia was founded in {year}.\n")
    wiki.ws.catalog.refresh()
    checks = ("conflicts", "missing_links", "missing_pages")
    found = registry.run(wiki.ws.view, checks)

    def from_the_child_alone(shared):
        eventually(lambda: len(shared._results) == len(shared._jobs))
        return [shared._results[at] for at in range(len(shared._jobs))]

    monkeypatch.setattr(SharedWork, "results", from_the_child_alone)
    monkeypatch.setattr(note_readings, "FEWEST_NOTES", 0)
    monkeypatch.setattr(pairs, "_FEWEST_FOR_A_CHILD", 0)
    wiki.ws.close()
    shutil.rmtree(places.cache())
    wiki.restart()
    assert len(found) == 5
    assert registry.run(wiki.ws.view, checks) == found


@pytest.mark.parametrize("count", [0, 1, 5000])
def test_shared_work_gives_each_result_once_and_in_order(count):
    assert SharedWork(list, range(count), 0).results() == list(range(count))


def test_work_that_a_child_cannot_do_is_done_by_the_parent():
    unpicklable = SharedWork(lambda jobs: [2 * job for job in jobs], range(500), 0)
    assert unpicklable.results() == list(range(0, 1000, 2))


def test_an_everyday_word_does_not_hide_a_later_name_of_the_same_page(wiki):
    wiki.write("wiki/concepts/Locks.md", "---\naliases: [canal locks]\n---\nThey lift boats.\n")
    wiki.write(NOTE, "We oiled the locks, and then walked past two canal locks.\n")
    assert (NOTE, "wiki/concepts/Locks.md") in links(wiki)
