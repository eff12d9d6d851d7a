import json
import tempfile
from pathlib import Path
from posixpath import basename, dirname, relpath
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.review import Reviewed
from tests.support.wiki import BARRAGE, HAVEN, RIVAL
from wikitend.app.following import repair_moves
from wikitend.app.rename import merge, rename
from wikitend.app.undo import undo
from wikitend.errors import Refused, UsageError
from wikitend.markdown.properties import read_properties

PATHS = [f"{folder}{name}.md" for folder in ("", "a/", "a/b/", "wiki/") for name in ("N", "Ö (o)")]
FORMS = (
    lambda path, _: f"[[{basename(path)[:-3]}]]",
    lambda path, _: f"![[{basename(path).lower()}#H|x]]",
    lambda path, _: f"[[{path[:-3]}#^b]]",
    lambda path, _: f"[[/{path}]]",
    lambda path, _: f"| a |\n|---|\n| [[{path.split('/', 1)[-1][:-3]}\\|t]] |",
    lambda path, at: f"[l]({quote('./' + relpath(f'/{path}', f'/{dirname(at)}'))}#H)",
    lambda path, _: f"[![i]({quote(basename(path))})](<{path}>)",
)


@settings(max_examples=8)
@given(st.data())
def test_a_rename_keeps_every_link_leading_to_the_same_note(data):
    paths = data.draw(st.lists(st.sampled_from(PATHS), min_size=2, max_size=5, unique=True))
    with tempfile.TemporaryDirectory() as folder:
        vault = Reviewed(Path(folder))
        for at in paths:
            body = "\n\n".join(form(path, at) for form in FORMS for path in paths)
            vault.write(at, f'---\nup: "[[{basename(paths[0])}]]"\n---\n{body}\n')
        cards = [{"type": "file", "file": path} for path in paths]
        vault.save({"Map.canvas": json.dumps({"nodes": cards})})
        paths.append("Map.canvas")
        for _ in range(3):
            old = data.draw(st.sampled_from(paths[:-1]))
            new = data.draw(st.sampled_from([path for path in PATHS if path not in paths]))
            before = [[f.target for f in vault.ws.catalog.links_from(path)] for path in paths]
            rename(vault.ws, f"./{old}", f"./{new}")
            paths = [new if path == old else path for path in paths]
            after = [[f.target for f in vault.ws.catalog.links_from(path)] for path in paths]
            assert after == [[new if to == old else to for to in links] for links in before]
        vault.ws.close()


def test_a_rename_keeps_the_old_name_reports_sources_and_leaves_code(vault):
    vault.write("raw/Clip.md", "See [[Tides]].")
    vault.save({"wiki/Tides.md": "Up.\n", "Diary.md": "[[Tides]], `[[Tides]]`\r\n"})
    moved = rename(vault.ws, "tides", "Sea level")
    assert (moved.new, moved.sources) == ("wiki/Sea level.md", ("raw/Clip.md",))
    assert vault.read("Diary.md") == "[[Sea level]], `[[Tides]]`\r\n"
    assert vault.read("raw/Clip.md") == "See [[Tides]]."
    assert read_properties(vault.read(moved.new))[0] == {"aliases": ["Tides"]}


def test_a_renamed_topic_keeps_being_updated(vault):
    vault.drop("Orvane barrage", BARRAGE)
    moved = rename(vault.ws, "Orvane barrage", "The dam")
    vault.drop("Rival", RIVAL)
    assert "carries a road" in vault.read(moved.new)
    assert not any("Orvane barrage" in page for page in vault.pages())
    assert vault.read("wiki/index.md").count("The dam") == 2
    vault.assert_sound()


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ("Nothing", "X", "has no note"),
        ("Twin", "X", "could be"),
        ("Tides", "WAVES", "exists already"),
        ("Tides", "Tides", "already"),
        ("Tides", "What? #1", "try “What 1”"),
        ("Tides", "raw/Tides", "among the sources"),
        ("Tides", "../Tides", "Not every link"),
        ("Tides", "index", "needs wiki/index.md"),
        ("raw/Clip.md", "X", "among the sources"),
        ("Tides", "./Twin", "never edited"),
    ],
)
def test_a_rename_that_would_do_harm_is_refused(vault, old, new, why):
    names = ("wiki/Tides", "wiki/Waves", "a/Twin", "b/Twin")
    vault.write("raw/Clip.md", "See [[Twin]].")
    head = vault.save({f"{name}.md": "x\n" for name in names}).head()
    with pytest.raises((UsageError, Refused), match=why):
        rename(vault.ws, old, new)
    assert vault.head() == head


@pytest.mark.parametrize("name", ["Claude", "Agents", "Index"])
def test_a_page_is_found_by_a_name_that_a_file_of_ours_has_too(vault, name):
    vault.drop("Orvane barrage", BARRAGE)
    vault.save({"CLAUDE.md": "a\n", "AGENTS.md": "b\n", f"wiki/concepts/{name}.md": "Mine.\n"})
    rename(vault.ws, name, "Helpers")
    assert "Mine." in vault.read("wiki/concepts/Helpers.md")


def test_a_merge_keeps_facts_names_words_and_links(vault):
    vault.drop("Orvane barrage", BARRAGE)
    vault.drop("Kestrel Haven", HAVEN)
    old, into = vault.page("Kestrel Haven"), vault.page("Orvane barrage")
    vault.write(
        old, vault.read(old).replace("---\n", "---\nvisited: 2019\n", 1) + "\nI swam here.\n"
    )
    vault.save({"Journal.md": f"Went to  [[{old[:-3]}|the town]]!\n"})
    vault.ws.vault.commit_edits(["Journal.md"])
    before = vault.files()
    merge(vault.ws, "Kestrel Haven", "Orvane barrage")
    text = vault.read(into)
    assert not vault.exists(old)
    assert "I swam here." in text
    assert text.count("dries out at low tide") == 1
    assert read_properties(text)[0]["visited"] == 2019
    assert "Kestrel Haven" in read_properties(text)[0]["aliases"]
    assert vault.read("Journal.md") == f"Went to  [[{into[:-3]}|the town]]!\n"
    vault.assert_sound()
    undo(vault.ws)
    assert vault.files() == before


def test_a_link_to_a_merged_note_reads_as_before(vault):
    vault.save({"wiki/Oud.md": "a\n", "wiki/Resin.md": "b\n", "Journal.md": "I like [[oud]].\n"})
    merge(vault.ws, "Oud", "Resin")
    assert vault.read("Journal.md") == "I like [[Resin|oud]].\n"


def test_a_merge_into_the_users_note_brings_the_facts_and_clashing_properties(vault):
    vault.drop("Orvane barrage", BARRAGE)
    vault.edit(vault.page("Orvane barrage"), "type:", "rating: 2\nprivate: true\ntype:")
    vault.save({"Dam.md": "---\nrating: 5\n---\nMine.\n"})
    merge(vault.ws, "Orvane barrage", "Dam")
    text = vault.read("Dam.md")
    assert all(part in text for part in ("Mine.", "rating: 5", "rating: 2", "24 turbines"))
    assert vault.ws.catalog.note("Dam.md").private


@pytest.mark.parametrize("committed", [False, True])
def test_a_page_moved_outside_obsidian_has_its_links_repaired(vault, committed):
    vault.drop("Orvane barrage", BARRAGE)
    vault.save({"Journal.md": f"[[{vault.page('Orvane barrage')}|dam]]\n"})
    (vault.root / vault.page("Orvane barrage")).rename(vault.root / "wiki/Dam.md")
    if committed:
        vault.git("add", "-A")
        vault.git("commit", "-m", "Tidy up")
    vault.ws.catalog.refresh()
    assert repair_moves(vault.ws)
    assert vault.git("status", "--porcelain", "wiki") == ""
    assert vault.read("Journal.md") == "[[wiki/Dam.md|dam]]\n"
    vault.catch_up()
    assert "24 turbines" in vault.read("wiki/Dam.md")
    assert "Never make" not in vault.read("wiki/decisions.md")
    assert repair_moves(vault.ws) is None
    vault.assert_sound()


def test_a_look_alike_does_not_inherit_the_links_of_a_deleted_page(vault):
    form = "## Met at\n## Works on\n## Notes\n## Next steps\n"
    vault.save({"wiki/Ada.md": form + "Ada\n", "wiki/Bo.md": form + "Bo\n", "Day.md": "[[Ada]]\n"})
    (vault.root / "wiki/Ada.md").unlink()
    vault.ws.catalog.refresh()
    assert repair_moves(vault.ws) is None


def test_a_rename_inside_obsidian_and_a_deletion_need_no_repair(vault):
    vault.save({"wiki/A.md": "Alpha.\n", "wiki/B.md": "Beta.\n", "wiki/C.md": "[[A]] [[B]]\n"})
    (vault.root / "wiki/A.md").rename(vault.root / "wiki/Alpha.md")
    (vault.root / "wiki/B.md").unlink()
    vault.write("wiki/C.md", "[[Alpha]] [[B]]\n")
    vault.ws.catalog.refresh()
    assert repair_moves(vault.ws) is None


def test_a_note_in_an_old_encoding_changes_in_its_link_alone(vault):
    (vault.root / "Diary.md").write_bytes("Café, thé: [[Tides]] à 5h.\n".encode("latin-1"))
    vault.save({"wiki/Tides.md": "Up.\n"})
    rename(vault.ws, "Tides", "Waves")
    assert (vault.root / "Diary.md").read_bytes() == "Café, thé: [[Waves]] à 5h.\n".encode(
        "latin-1"
    )


def test_a_rename_may_change_only_the_case(vault):
    vault.save({"wiki/tides.md": "Up.\n", "Diary.md": "[[tides]]\n"})
    assert rename(vault.ws, "tides", "Tides").new == "wiki/Tides.md"
    assert "wiki/tides.md" not in vault.git("ls-files")
    assert vault.ws.catalog.resolve("tides", "Diary.md") == "wiki/Tides.md"


@pytest.mark.parametrize(
    "head",
    [
        "---\nprivate: yes\n---\n",
        "\n---\nprivate: true\n---\n",
        "---\nprivate: true\n...\n",
        "---\nprivate: true\n\n",
    ],
)
def test_a_private_note_stays_private_through_a_rename_and_a_merge(vault, head):
    vault.save({"Diary.md": f"{head}Mine.\n", "Open.md": "---\nprivate: false\n---\nOurs.\n"})
    rename(vault.ws, "Diary", "Journal")
    assert vault.ws.catalog.note("Journal.md").private
    merge(vault.ws, "Journal", "Open")
    assert "Mine." in vault.read("Open.md")
    assert vault.ws.catalog.note("Open.md").private
