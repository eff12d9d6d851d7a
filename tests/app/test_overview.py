"""The overview and the themes' pages, on a wiki about two unrelated things."""

import re

import pytest

from tests.support.claude_replies import stand_in
from tests.support.daemon import Daemon, quick_vault
from tests.support.vault import git, save, save_all
from tests.support.wiki import Tended, clip
from wikitend import Wiki
from wikitend.app.overview import refresh_overview
from wikitend.core.layout import ARCHIVE, DECISIONS, INDEX, LOG, OVERVIEW, THEMES, source_name
from wikitend.errors import Refused
from wikitend.markdown.blocks import blocks_of
from wikitend.markdown.properties import read_properties
from wikitend.pages.overview_page import MOST_LATEST
from wikitend.plans.overview_prose import Commission, brief_for
from wikitend.service.routine import catch_up

MILLS = ("Alder Mill", "Birch Mill", "Cedar Mill", "Damson Mill", "Elder Mill", "Fir Mill")
COMETS = ("Comet Orla", "Comet Pavo", "Comet Quill", "Comet Rhea")


def mill(name):
    body = (
        f"**{name}** is a water mill that grinds rye flour on the Wend River.\n\n"
        f"{name} has a wooden wheel that turns two millstones for grinding flour.\n\n"
        f"The Wend River drives the wheel of {name} through a stone millrace all winter.\n"
    )
    return {f"raw/{name}.md": clip(name, body, published="2019-04-02")}


def comet(name):
    body = (
        f"**{name}** is a periodic comet that was first seen from Tarn Observatory.\n\n"
        f"{name} has an icy nucleus and a dust tail that brightens near the sun.\n\n"
        f"Tarn Observatory measured the orbit of {name} with its largest telescope.\n"
    )
    return {f"raw/{name}.md": clip(name, body, published="2023-09-12")}


CLIPS = {k: v for each in (*map(mill, MILLS[:4]), *map(comet, COMETS)) for k, v in each.items()}


def refreshed(wiki):
    wiki.catch_up()
    refresh_overview(wiki.ws)
    wiki.assert_sound()
    return wiki


def theme_of(wiki, name):
    [path] = [
        path for path in wiki.pages(THEMES) if f"- [[{wiki.source(name)[:-3]}|" in wiki.read(path)
    ]
    return path


def everything(wiki):
    return "".join(path + wiki.read(path) for path in (OVERVIEW, *wiki.pages(THEMES)))


@pytest.fixture
def wiki(tended):
    return refreshed(tended.save(CLIPS))


def test_each_theme_has_a_page_and_the_overview_leads_to_them(wiki):
    mills, comets = theme_of(wiki, MILLS[0]), theme_of(wiki, COMETS[0])
    assert {theme_of(wiki, name) for name in MILLS[:4]} == {mills} != {comets}
    overview, page = wiki.read(OVERVIEW), wiki.read(mills)
    assert "8 sources from 2019 to 2023" in overview and "Comet" not in page
    assert mills[:-3] in overview and comets[:-3] in overview and OVERVIEW[:-3] in wiki.read(INDEX)
    for part in ("grinds rye flour", "[^1]", "```mermaid", "changed lately", "to read next"):
        assert part in page
    assert not {hit.path for hit in wiki.ws.catalog.search("rye flour")} & {OVERVIEW, mills}
    assert refresh_overview(wiki.ws) is None


def test_a_few_sources_whose_themes_overlap_have_the_overview_alone(tended):
    seen = "\nThe Wend River has banks from which Comet Orla was seen in the spring of 1911.\n"
    both = CLIPS | {"raw/Comet Orla.md": CLIPS["raw/Comet Orla.md"] + seen}
    assert not refreshed(tended.save(both)).pages(THEMES) and "Wend" in tended.read(OVERVIEW)


def test_a_theme_keeps_its_page_and_the_users_words_as_it_grows(wiki):
    path = theme_of(wiki, MILLS[0])
    wiki.edit(path, "## Sources\n", "My aunt worked in one of these.\n\n## Sources\n")
    wiki.edit(path, "This theme gathers", "My mills:")
    wiki.delete_line(path, "Read it for")
    refreshed(wiki)
    refreshed(wiki.save(mill(MILLS[4]) | mill(MILLS[5])))
    text = wiki.read(path)
    assert theme_of(wiki, MILLS[5]) == path and len(wiki.pages(THEMES)) == 2
    assert "My aunt worked" in text and "My mills:" in text and "This theme gathers" not in text
    assert "most recently [[wiki/sources/Fir Mill" in text
    assert refresh_overview(wiki.ws) is None


def test_the_sources_of_a_burst_are_the_latest_though_they_share_commits(wiki):
    names = [f"{letter}ow Mill" for letter in "BCDHLMNRST"]
    refreshed(wiki.save({k: v for x in (*names, *MILLS[4:]) for k, v in mill(x).items()}))
    assert " more\n" in wiki.git("log", "--format=%s", "--grep=^ingest")
    logged = re.findall(r"\] ingest \| (.*)", wiki.read(LOG))
    [line] = re.findall("most recently .*", wiki.read(OVERVIEW))
    listed = re.findall(r"\[\[wiki/sources/([^|\]]+)", line)
    assert [source_name(f"{name}.md") for name in listed] == logged[::-1][:MOST_LATEST]


def test_a_line_that_the_user_deleted_stays_away(wiki):
    wiki.delete_line(OVERVIEW, "most recently")
    assert "most recently" not in refreshed(refreshed(wiki).save(mill(MILLS[4]))).read(OVERVIEW)


def test_a_renamed_theme_is_followed_and_a_deleted_one_stays_away_until_it_is_allowed(wiki):
    (wiki.root / theme_of(wiki, MILLS[0])).rename(wiki.root / THEMES / "Milling.md")
    (wiki.root / theme_of(wiki, COMETS[0])).unlink()
    refreshed(refreshed(wiki).save(mill(MILLS[4])))
    assert wiki.pages(THEMES) == [theme_of(wiki, MILLS[4])] == [f"{THEMES}/Milling.md"]
    wiki.delete_line(DECISIONS, "never-page")
    assert len(refreshed(wiki).pages(THEMES)) == 2


def test_a_deleted_overview_does_not_come_back(wiki):
    (wiki.root / OVERVIEW).unlink()
    refreshed(refreshed(wiki).save(mill(MILLS[4])))
    assert not wiki.exists(OVERVIEW) and theme_of(wiki, MILLS[4])


def test_what_becomes_private_is_withheld_at_once_and_then_left_out(wiki):
    comets = theme_of(wiki, COMETS[0])
    assert "Tarn" in wiki.ws.gate.note(OVERVIEW) and "Tarn" in wiki.ws.gate.note(comets)
    for name in COMETS:
        wiki.edit(f"raw/{name}.md", "published:", "private: true\npublished:")
    wiki.ws.catalog.refresh()
    shown = wiki.ws.gate.note(OVERVIEW)
    assert "Mill" in shown and "Tarn" not in shown and "Comet" not in shown
    with pytest.raises(Refused):
        wiki.ws.gate.note(comets)
    text = everything(refreshed(wiki))
    assert "Mill" in text and "Tarn" not in text and "Comet" not in text


def test_a_quotation_goes_in_the_commit_that_forgets_its_source(wiki):
    path = theme_of(wiki, MILLS[0])
    assert "Birch Mill is a water mill" in wiki.read(path)
    Wiki(wiki.root).forget("raw/Birch Mill.md")
    assert "Birch Mill is a water mill" not in wiki.read(path)
    wiki.assert_sound()
    assert "Birch" not in everything(refreshed(wiki))


def test_a_theme_takes_another_name_when_its_namesake_goes(wiki):
    wiki.save(mill(MILLS[4]) | mill(MILLS[5]))
    path = theme_of(refreshed(wiki), MILLS[0])
    wiki.write("Plans.md", f"See [[{path[:-3]}]].\n")
    name = read_properties(wiki.read(path))[0]["topics"][0]
    (wiki.root / wiki.page(name)).unlink()
    new = theme_of(refreshed(refreshed(wiki)), MILLS[0])
    assert name not in new and new[:-3] in wiki.read("Plans.md")


def test_a_dispute_is_shown_with_both_sides_until_it_is_settled(vault):
    overview = refreshed(vault.with_dispute()).read(OVERVIEW)
    [line] = [line for line in overview.splitlines() if "1966" in line and line.startswith("-")]
    assert "1967" in line and line.count("[^") == 2
    vault.lint()
    vault.tick("Keep 1966")
    assert "1967" not in vault.read(OVERVIEW)


def test_an_answer_is_linked_from_its_topic_and_from_the_overview(wiki):
    answer = Wiki(wiki.root).ask("What does Cedar Mill grind?", file=True).page
    topic = wiki.page("Cedar Mill")
    assert answer[:-3] in wiki.read(topic) and answer[:-3] in refreshed(wiki).read(OVERVIEW)
    wiki.delete_line(topic, "Answered:")
    assert answer[:-3] not in refreshed(refreshed(wiki)).read(topic)


@pytest.mark.parametrize("theirs", [OVERVIEW, "Areas/Work/Overview.md"])
def test_the_users_own_overview_keeps_its_place_its_links_and_its_search_hits(tended, theirs):
    tended.save(CLIPS | {theirs: "Axolotls, mostly.\n", "Day.md": "[[Overview]]\n"})
    refreshed(refreshed(tended))
    assert (
        tended.read(theirs) == "Axolotls, mostly.\n" and tended.read("Day.md") == "[[Overview]]\n"
    )
    assert tended.ws.catalog.resolve("Overview", "Day.md") == theirs
    assert tended.ws.catalog.search("axolotls")[0].path == theirs
    assert "8 sources" in tended.read(f"{THEMES}/Overview of the wiki.md")


def test_the_daemon_writes_it_once_a_burst_has_drained(tmp_path):
    root = quick_vault(tmp_path / "vault")
    for path, text in CLIPS.items():
        save(root, path, text)
    with Daemon(root) as daemon:
        daemon.until(lambda: "overview:" in git(root, "log", "--format=%s"))
        assert "8 sources" in (root / OVERVIEW).read_text()
        assert "Could not" not in daemon.said


def summings_up(server):
    return [request for request in server.requests if "stands above the articles" in request.text]


def test_a_model_opens_each_page_with_cited_prose_and_rewrites_it_only_when_that_pays(
    server, tmp_path
):
    wiki = Tended(tmp_path / "vault")
    secret = {"raw/Secret.md": clip("Yew Mill", "**Yew Mill** hides the axolotl.", private="true")}
    save_all(wiki.root, CLIPS | secret)

    def caught_up():
        wiki.ws.catalog.refresh()
        catch_up(wiki.ws)
        wiki.assert_sound()
        return len(summings_up(server))

    assert caught_up() == 3 and "axolotl" not in server.sent
    path = theme_of(wiki, MILLS[0])
    for text in map(wiki.read, (OVERVIEW, path)):
        opening = blocks_of(text)[0]
        assert opening.kind == "p" and "[^" in opening.body
        assert text.index("## Details") < text.rindex("## ") and "sources from" not in text
    assert caught_up() == 3

    save_all(wiki.root, mill(MILLS[4]))
    assert caught_up() == 3
    assert "Birch Mill has a wooden wheel" in " ".join(wiki.said(path, "p"))
    Wiki(wiki.root).forget("raw/Birch Mill.md")
    assert "Birch Mill has" not in wiki.read(path)
    assert caught_up() == 5 and "Elder Mill" in " ".join(wiki.said(path, "p"))

    wiki.edit("raw/Cedar Mill.md", "published:", "private: true\npublished:")
    assert caught_up() == 7 and "Cedar" not in everything(wiki) + summings_up(server)[-1].text

    # A writer is told of each topic that is due, and not only of those that the page names now.
    comets = tuple(wiki.ws.catalog.resolve(name, OVERVIEW) for name in COMETS)
    with_map = "\n```mermaid\nflowchart LR\n```\n"  # The gate shows such a page only in part.
    save(wiki.root, OVERVIEW, wiki.read(OVERVIEW).replace("Comet", "comet") + with_map)
    wiki.ws.catalog.refresh()
    brief = brief_for(wiki.ws.view, wiki.ws.gate, OVERVIEW, Commission(comets, 4), 30_000)
    assert tuple(title for title, _ in brief.articles) == COMETS
    wiki.ws.close()


def test_a_theme_has_a_models_name_until_that_could_give_a_private_source_away(server, tmp_path):
    def naming(body):
        reply = stand_in(body)
        if "- name: " in str(body) and "Page 1: " in str(body):
            number = re.search(r"(?:Birch Mill|Comet Orla) is .*?(\[\d+\])|$", str(body))[1]
            name = names[0] if "rye flour" in str(body) else "Comet Orla"
            reply["pages"][0]["properties"] = [{"name": "name", "value": f"{name} {number}"}]
        return reply

    def caught_up():
        wiki.ws.catalog.refresh()
        catch_up(wiki.ws)
        return theme_of(refreshed(wiki), MILLS[0])

    server.responder, names = naming, ["Milling by Birch"]
    wiki = Tended(tmp_path / "vault")
    save_all(wiki.root, CLIPS | mill(MILLS[4]))
    assert caught_up() == caught_up() == f"{THEMES}/Milling by Birch.md"
    assert "Around" in theme_of(wiki, COMETS[0]) and len(summings_up(server)) == 3
    names[0] = "Water mills"
    save_all(wiki.root, mill(MILLS[5]) | mill("Gorse Mill"))
    assert caught_up() == caught_up() == f"{THEMES}/Milling by Birch.md"
    wiki.edit("raw/Birch Mill.md", "published:", "private: true\npublished:")
    assert "birch" not in (caught_up() + everything(wiki)).lower()
    wiki.ws.close()


@pytest.fixture
def summed_up(server, tmp_path):
    wiki = Tended(tmp_path / "vault")
    ghost = "Alder Mill has a ghost in the flour loft. Alder Mill has a slate roof on the loft."
    save_all(wiki.root, CLIPS | {"raw/Notes.md": clip("Notes", ghost)})
    wiki.ws.catalog.refresh()
    catch_up(wiki.ws)
    assert "ghost" in wiki.read(OVERVIEW)
    yield wiki
    wiki.ws.close()


def test_an_archived_source_is_not_summed_up_again(summed_up):
    Wiki(summed_up.root).rename(summed_up.source("Notes"), f"{ARCHIVE}/Notes page.md")
    summed_up.ws.catalog.refresh()
    catch_up(summed_up.ws)
    assert summed_up.said(OVERVIEW, "p") and "ghost" not in summed_up.read(OVERVIEW)


def test_prose_that_the_user_undid_does_not_come_straight_back(summed_up):
    history = summed_up.ws.vault.history(30, OVERVIEW)
    Wiki(summed_up.root).undo(next(each.id for each in history if each.action == "article"))
    catch_up(refreshed(summed_up).ws)
    assert not summed_up.said(OVERVIEW, "p")


def test_below_prose_only_the_topics_that_it_does_not_link_to_are_named(server, tmp_path):
    wiki = Tended(tmp_path / "vault")
    save_all(wiki.root, CLIPS)
    wiki.ws.catalog.refresh()
    catch_up(wiki.ws)
    text = wiki.read(theme_of(wiki, MILLS[0])).partition("## Map")[0].partition("## What")[0]
    assert all(text.count(f"/{name}|") == 1 for name in MILLS[:4]) and "Main topics" not in text
    wiki.ws.close()
