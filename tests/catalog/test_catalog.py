import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.catalogs import catalog_of, found
from tests.support.models import tiny_model
from tests.support.vault import save_all
from wikitend.catalog import Catalog
from wikitend.core import places
from wikitend.core.config import UserConfig
from wikitend.errors import Paused, Unreadable

CLIP = (
    '---\nsource: https://example.org/tides\nauthor: "[[Ann Other]]"\n---\n'
    "Barrages draw power from the rise and fall of the sea. See [[Tide]] and [[1](#B1)\\].\n"
)


def broken(catalog, paths=None):
    return [(b.link.target, b.link.subpath, b.target) for b in catalog.broken_links(paths)]


def test_refresh_tells_what_changed_and_only_that(tmp_path):
    catalog = catalog_of(tmp_path, {"a.md": "one", "b.md": "two", "c.md": "three"})
    generation = catalog.generation
    os.utime(tmp_path / "c.md", (1, 1))
    assert catalog.refresh() == [] and catalog.generation == generation
    assert catalog.note("c.md").modified == 1
    save_all(tmp_path, {"a.md": "uno", "d.md": "four"})
    (tmp_path / "b.md").unlink()
    assert catalog.refresh(["a.md", ".git/index", "../outside.md"]) == ["a.md"]
    assert catalog.refresh() == ["b.md", "d.md"]
    assert catalog.generation > generation


def test_an_edit_that_keeps_size_and_time_is_seen(tmp_path):
    catalog = catalog_of(tmp_path, {"a.md": "word00"})
    for number in range(1, 20):
        save_all(tmp_path, {"a.md": f"word{number:02}"})
        os.utime(tmp_path / "a.md", (1, 1))
        assert catalog.refresh() == ["a.md"]


def test_naming_a_moved_folder_follows_its_files(tmp_path):
    catalog = catalog_of(tmp_path, {"old/a.md": "one"})
    (tmp_path / "old").rename(tmp_path / "new")
    assert catalog.refresh(["old", "new"]) == ["new/a.md", "old/a.md"]


def test_an_absent_vault_or_evicted_file_is_not_deleted(tmp_path):
    catalog = catalog_of(tmp_path / "vault", {"a.md": "one"})
    (tmp_path / "vault/a.md").rename(tmp_path / "vault/.a.md.icloud")
    assert catalog.refresh() == []
    (tmp_path / "vault").rename(tmp_path / "away")
    with pytest.raises(Paused):
        catalog.refresh()
    assert catalog.exists("a.md")


def test_links_are_reconsidered_when_a_namesake_comes_or_goes(tmp_path):
    catalog = catalog_of(tmp_path, {"a.md": "[[Tide]]"})
    assert broken(catalog) == [("Tide", "", None)]
    for path in ("sea/Tide.md", "Tide.md"):
        save_all(tmp_path, {path: ""})
        catalog.refresh([path])
        assert [link.source for link in catalog.backlinks(path)] == ["a.md"]
    (tmp_path / "Tide.md").unlink()
    catalog.refresh(["Tide.md"])
    assert [link.target for link in catalog.links_named("TIDE.md")] == ["sea/Tide.md"]


def test_missing_headings_and_blocks_are_broken_unless_commented_out(tmp_path):
    links = "[[b#Cause]] [[b#^x]] [[b#Gone]] [[b#^y]] %% ![[b#Later]] %% ![[c.pdf#page=2]]"
    catalog = catalog_of(tmp_path, {"a.md": links, "b.md": "# Cause\nMoon ^x", "c.pdf": "x"})
    assert broken(catalog) == [("b", "Gone", "b.md"), ("b", "^y", "b.md")]
    assert broken(catalog, ["b.md"]) == []


def test_links_in_sources_and_bookkeeping_are_known_but_do_not_count(tmp_path):
    files = {"raw/Clip.md": CLIP, "wiki/index.md": "[[Tide]] zebra", "Tide.md": "[[Moon]]"}
    catalog = catalog_of(tmp_path, {**files, "Moon.md": "[[#Self]]\n# Self"})
    assert broken(catalog) == []
    assert [link.source for link in catalog.backlinks("Tide.md")] == list(files)[:2]
    assert catalog.lint.links_to(["Tide.md"]) == set()
    assert ("Tide.md", "Moon.md") in catalog.lint.links_to(["Moon.md"])
    assert found(catalog, "zebra") == found(catalog, "index") == []


def test_sources_are_read_once_and_their_problems_kept(tmp_path):
    files = {"raw/Clip.md": CLIP, "raw/Copy.md": CLIP, "raw/Empty.md": "", "raw/map.svg": "<svg/>"}
    catalog = catalog_of(tmp_path, files)
    clip = catalog.raw_file("raw/Clip.md")
    assert [raw.path for raw in catalog.raw_files_like(clip.digest, "")] == list(files)[:2]
    assert catalog.raw_files_like("", "") == []
    assert catalog.raw_file("raw/Empty.md").unfilled
    with pytest.raises(Unreadable, match="empty"):
        catalog.document("raw/Empty.md")
    (tmp_path / "raw/Clip.md").unlink()
    assert catalog.document("raw/Clip.md").text.startswith("Barrages")

    for note, attached in (("wiki/sources/Map.md", False), ("raw/Atlas.md", True)):
        save_all(tmp_path, {note: "A map of the coast. ![[map.svg]]"})
        catalog.refresh()
        assert catalog.raw_file("raw/map.svg").attachment == attached


def test_bad_notes_stop_nothing(tmp_path):
    lines = []
    files = {
        "binary.md": bytes(range(4)) * 100,
        "huge.md": b"---\nprivate: true\n---\n" + b"word " * (4 << 20),
        "latin.md": "café otter".encode("latin-1"),
        "yaml.md": "---\ntitle: a: b: [\n---\nbadger",
        "lone.canvas": '{"nodes": [{"type": "file", "file": "\\ud800"}]}',
        "good.md": "heron [[binary]] [[lone.canvas]]",
    }
    catalog = catalog_of(tmp_path, files, lines.append)
    assert sorted(found(catalog, "heron otter badger")) == ["good.md", "latin.md", "yaml.md"]
    assert broken(catalog) == [] and catalog.note("huge.md").private
    assert catalog.refresh() == []
    assert sorted(line.split(":")[0] for line in lines) == ["binary.md", "huge.md", "lone.canvas"]


def _overwrite(file):
    for part in file.parent.iterdir():
        with part.open("r+b") as opened:
            opened.write(b"x" * part.stat().st_size)


@pytest.mark.parametrize(
    "damage",
    [
        Path.unlink,
        lambda f: shutil.rmtree(places.cache()),
        _overwrite,
        lambda f: f.write_bytes(b""),
    ],
)
def test_a_catalog_damaged_while_in_use_is_rebuilt(tmp_path, damage):
    catalog = catalog_of(tmp_path, {"a.md": "heron", "b.md": "[[a]]"})
    [file] = places.cache().rglob("*.sqlite")
    damage(file)
    save_all(tmp_path, {"c.md": "otter"})
    catalog.refresh(["c.md"])
    assert sorted(found(catalog, "heron otter")) == ["a.md", "c.md"]
    damage(file)
    assert [link.source for link in catalog.backlinks("a.md")] == ["b.md"]


def test_other_tables_or_source_folders_give_a_new_catalog(tmp_path):
    assert catalog_of(tmp_path, {"Clippings/Clip.md": CLIP}).raw_files() == []
    catalog = Catalog(tmp_path, ["raw", "Clippings"], UserConfig())
    assert [raw.path for raw in catalog.raw_files()] == ["Clippings/Clip.md"]
    assert len(list(places.cache().rglob("*.sqlite"))) == 1


def test_the_cache_is_for_its_owner_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("WIKITEND_EMBEDDING_MODEL", str(tiny_model(tmp_path / "model", "heron")))
    assert found(catalog_of(tmp_path / "vault", {"a.md": "heron"}), "heron")
    assert {file.stat().st_mode & 0o077 for file in places.cache().rglob("*")} == {0}


def test_a_long_backlog_is_indexed_whole_and_tells_its_progress(tmp_path):
    save_all(tmp_path, {f"{n}.md": f"word{n}x [[{(n + 1) % 600}]]" for n in range(600)})
    catalog, steps = Catalog(tmp_path, ["raw"], UserConfig()), []
    assert len(catalog.refresh(progress=lambda *step: steps.append(step))) == 600
    assert steps[-1] == (600, 600) and broken(catalog) == []
    assert found(catalog, "word599x")[0] == "599.md"


def test_threads_and_processes_share_one_catalog(tmp_path):
    script = """
import sys
from pathlib import Path
from tests.support.catalogs import *
root, who = Path(sys.argv[1]), sys.argv[2]
for n in range(10):
    catalog = catalog_of(root, {f"{who}{n}.md": "heron [[p0]]"})
    assert f"{who}{n}.md" in found(catalog, "heron", limit=100)
"""
    top = Path(__file__).parents[2]
    others = [subprocess.Popen([sys.executable, "-c", script, tmp_path, w], cwd=top) for w in "pq"]
    catalog = Catalog(tmp_path, ["raw"], UserConfig())

    def work(n):
        save_all(tmp_path, {f"t{n}.md": "heron [[p0]]"})
        catalog.refresh([f"t{n}.md"] if n % 2 else None)
        return f"t{n}.md" in found(catalog, "heron", limit=100)

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(20)))
    assert [process.wait() for process in others] == [0, 0]
    assert len(catalog.backlinks("p0.md")) == 40


PATHS = ["a.md", "b.md", "x/a.md", "x/B.md", "raw/a.md", "wiki/log.md", "wiki/archive/b.md"]
WORDS = ["heron", "egret", "otter", "海水", "[[a]]", "[[b#H]]", "[[x/a]]", "\n# H\n", "mud " * 300]
TEXTS = st.lists(st.sampled_from(WORDS), max_size=6).map(" ".join)


def test_a_catalog_built_step_by_step_equals_one_built_at_once(tmp_path, monkeypatch):
    model = tiny_model(tmp_path / "model", "heron egret", "otter", "mud")
    monkeypatch.setenv("WIKITEND_EMBEDDING_MODEL", str(model))

    def answers(catalog):
        return (
            [(catalog.links_from(path), catalog.note(path)) for path in PATHS],
            catalog.broken_links(),
            catalog.raw_files(),
            catalog.lint.links_to(PATHS),
            [catalog.search(query, 3) for query in ("heron", "otter mud", "海", "a")],
            catalog.passages("egret mud"),
        )

    @settings(max_examples=30)
    @given(st.lists(st.tuples(st.sampled_from(PATHS), st.none() | TEXTS), min_size=4, max_size=14))
    def check(steps):
        root = Path(tempfile.mkdtemp(dir=tmp_path))
        catalog = catalog_of(root)
        for path, text in steps:
            if text is None:
                (root / path).unlink(missing_ok=True)
            else:
                save_all(root, {path: text})
            catalog.refresh([path])
            catalog.search("heron")
        stepwise = answers(catalog)
        catalog.close()
        shutil.rmtree(places.vault_cache(root))
        assert answers(catalog_of(root)) == stepwise

    check()
