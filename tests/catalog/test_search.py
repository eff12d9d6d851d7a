import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.catalogs import catalog_of, found
from tests.support.daemon import eventually
from tests.support.models import BASE_MODEL, require_hub_files, static_model, tiny_model
from wikitend.catalog import Filters
from wikitend.core.config import Search, UserConfig
from wikitend.errors import UsageError

FILLER = {f"filler/{n}.md": f"Nothing of interest, part {n}." for n in range(6)}


def test_a_hit_shows_the_place_that_matches(tmp_path):
    text = "Intro.\n\n## Diet & habits\n" + "It waits. " * 40 + "It eats **eels** at dusk. ^eat"
    [hit] = catalog_of(tmp_path, {"birds/Grey heron.md": text}).search("eel")
    assert (hit.title, hit.heading) == ("Grey heron", "Diet & habits")
    assert hit.snippet == "It eats eels at dusk."
    assert " " not in hit.url and "&" not in hit.url
    assert unquote(hit.url) == f"obsidian://open?path={tmp_path}/birds/Grey heron.md#Diet & habits"


def test_the_subject_of_a_small_wiki_still_counts_in_a_query(tmp_path):
    files = {f"{n}.md": f"The heron builds its nest, part {n}." for n in range(5)}
    catalog = catalog_of(tmp_path, files | {"x.md": "A tall tower, by itself."})
    tower, *nests = sorted(catalog.search("tall heron nest"), key=lambda hit: hit.path != "x.md")
    assert len(nests) == 5 and min(hit.score for hit in nests) > tower.score / 5


def test_an_exact_title_comes_first_then_an_alias(tmp_path):
    files = {
        "Marée haute.md": "Water.",
        "Flood.md": "---\naliases: [marée haute]\n---\nWater.",
        "Marée haute notes.md": "marée haute " * 5,
    }
    assert found(catalog_of(tmp_path, files | FILLER), "MAREE haute") == list(files)


@pytest.mark.parametrize(
    ("query", "text", "other"),
    [
        ("C++", "I write C++ daily", "I write C and C# daily"),
        ("c#", "I write C# daily", "I write C and C++ daily"),
        ("AND", "this and that", "this or that"),
        ('"heron', "a heron", "an otter"),
        ("潮汐", "法国的潮汐发电站", "潮湿的汐"),
        ("潮", "今天涨潮", "今天下雨"),
        ("発電", "潮力発電について", "発見と電気"),
        ("조력", "조력발전소는 크다", "풍력"),
        ("приливы", "энергия приливов", "отлив"),
        ("ज्वार", "समुद्र में ज्वार", "जो वार"),
        ("gpt4", "about GPT-4", "about GPT-3"),
        ("e-mail", "an email", "a letter"),
        ("barra", "a barrage", "a dam"),
        ("ｈｅｒｏｎ", "a heron", "an otter"),
    ],
)
def test_queries_work_as_typed_in_any_script(tmp_path, query, text, other):
    assert found(catalog_of(tmp_path, {"yes.md": text, "no.md": other}), query) == ["yes.md"]


def test_any_text_is_a_valid_query(tmp_path, monkeypatch):
    monkeypatch.setenv("WIKITEND_EMBEDDING_MODEL", str(tiny_model(tmp_path / "model", "heron")))
    catalog = catalog_of(tmp_path / "vault", {"a.md": "heron"})
    syntax = st.sampled_from(['"', "*", " NOT ", "NEAR(", ":", "\0", "\ud800", "\u0301", "-", "_"])

    @given(st.lists(syntax | st.text(max_size=3)).map("".join))
    def check(query):
        assert found(catalog, f"heron {query}") == ["a.md"]
        assert found(catalog, query) in ([], ["a.md"])

    check()


def test_filters_narrow_by_type_tag_folder_and_date(tmp_path):
    files = {
        "wiki/a.md": "---\ntype: Entity\nupdated: 2020-03-04\n---\nheron #birds/wading",
        "wiki_b/b.md": "heron #birdsong",
        "raw/c.md": "A heron stood in the river all day.",
    }
    catalog = catalog_of(tmp_path, files)
    os.utime(tmp_path / "wiki_b/b.md", (1e9, 1e9))
    catalog.refresh()
    for filters, expected in [
        (Filters(type="entity"), "wiki/a.md"),
        (Filters(type="source"), "raw/c.md"),
        (Filters(tag="#Birds"), "wiki/a.md"),
        (Filters(folder="wiki/"), "wiki/a.md"),
        (Filters(since="2020-03-04", until="2020-03"), "wiki/a.md"),
        (Filters(until="2001"), "wiki_b/b.md"),
    ]:
        assert found(catalog, "heron", filters=filters) == [expected]
    with pytest.raises(UsageError, match="not a date"):
        catalog.search("heron", filters=Filters(since="last week"))


def test_a_source_its_copy_and_its_page_are_one_result(tmp_path):
    clip = "The barrage opened in 1966. Its turbines frighten no otters."
    page = (
        '---\ntype: source\nraw: "[[raw/Clip.md]]"\n---\n'
        "- The barrage is old. ^c-0123456789-abcd\n\t- “quoted walrus”\n"
    )
    files = {"raw/Clip.md": clip, "raw/Copy.md": clip, "wiki/sources/Dam.md": page}
    catalog = catalog_of(tmp_path, files | FILLER)
    assert len(found(catalog, "barrage")) == 1
    assert found(catalog, "otters") == ["raw/Clip.md"]
    assert found(catalog, "walrus") == []
    [hit] = catalog.search("barrage", visible=lambda path: path.startswith("wiki/"))
    assert hit.snippet == "The barrage is old."


def test_two_hits_do_not_show_one_sentence_if_another_matches(tmp_path):
    files = dict.fromkeys(["a.md", "b.md"], "Herons wade.\n\n# Food\nHerons eat eels.")
    hits = catalog_of(tmp_path, files).search("herons")
    assert [hit.snippet for hit in hits] == ["Herons wade.", "Herons eat eels."]


def test_linked_notes_rank_higher_and_archived_ones_last(tmp_path):
    files = {"z.md": "heron", "a.md": "heron", "wiki/archive/Heron.md": "heron heron"}
    links = {"hub.md": "[[z]]", "wiki/index.md": "[[a]] [[a]]"}
    hits = catalog_of(tmp_path, files | links | FILLER).search("heron")
    assert [hit.path for hit in hits] == list(files)
    assert hits[0].score > hits[1].score > hits[2].score


def test_no_long_note_or_hidden_crowd_pushes_results_out(tmp_path):
    files = {f"hidden/{n}.md": "heron heron egret" for n in range(450)}
    files["book.md"] = ("# Heron\n" + "heron " * 200 + "\n") * 60
    files["faint.md"] = "one heron " + "among reeds " * 100
    catalog = catalog_of(tmp_path, files)

    def shown(path):
        return "/" not in path

    assert found(catalog, "heron egret", limit=2, visible=shown) == ["book.md", "faint.md"]
    assert catalog.passages("heron", 1, visible=shown)[0].headings == ("Heron",)
    assert catalog.passages("heron reeds", 1, visible=shown)[0].path == "faint.md"


def test_the_real_model_finds_other_words_for_a_thing(tmp_path, monkeypatch):
    require_hub_files(BASE_MODEL, "model.safetensors", "tokenizer.json")
    monkeypatch.setenv("WIKITEND_EMBEDDING_MODEL", str(static_model()))
    files = {"1.md": "Car and vehicle.", "2.md": "Knead the dough and bake the bread."}
    catalog = catalog_of(tmp_path, files | FILLER)
    assert found(catalog, "automobile") == ["1.md"]
    assert found(catalog, "automobile", filters=Filters(folder="filler")) == []
    assert found(catalog, "qzxv") == []


def test_vectors_follow_the_model_as_it_arrives_and_changes(tmp_path, monkeypatch):
    monkeypatch.setenv("WIKITEND_EMBEDDING_MODEL", str(tmp_path / "model"))
    lines = []
    catalog = catalog_of(tmp_path / "vault", {"1.md": "heron", "2.md": "otter"}, lines.append)
    assert found(catalog, "heron") == ["1.md"] and found(catalog, "hunter") == []
    for meanings, expected in [
        (("heron hunter", "otter"), "1.md"),
        (("heron", "otter hunter"), "2.md"),
    ]:
        tiny_model(tmp_path / "model", *meanings)
        catalog.refresh()
        assert found(catalog, "hunter") == [expected]
    assert len(lines) == 1 and "does without" in lines[0]

    later = catalog_of(tmp_path / "vault", {"3.md": "otter"})
    assert found(later, "hunter") == found(catalog, "hunter") == ["2.md", "3.md"]


def test_a_slow_hub_holds_nothing_up_and_is_not_needed_twice(tmp_path, monkeypatch):
    model, answering = tiny_model(tmp_path / "model", "heron egret"), threading.Event()

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            answering.wait(60)
            file = model / self.path.rpartition("/")[2]
            content = file.read_bytes() if file.is_file() else b""
            self.send_response(200 if content else 404)
            self.send_header("ETag", f'"{file.stem}"')
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content if self.command == "GET" else b"")

        do_HEAD = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        monkeypatch.setenv("WIKITEND_EMBEDDING_MODEL", "someone/birds")
        catalog = catalog_of(tmp_path / "vault", {"1.md": "heron"})
        assert found(catalog, "heron") == ["1.md"] and found(catalog, "egret") == []
        answering.set()
        eventually(lambda: catalog.models.embedding.files(), seconds=90)
        hub.shutdown()
    assert found(catalog_of(tmp_path / "vault"), "egret") == ["1.md"]


def test_deep_search_reads_for_meaning(tmp_path):
    require_hub_files(Search().deep_model, "onnx/model.onnx", "tokenizer.json")
    files = {
        "1.md": "The bank of the river was muddy, and herons fished from the bank.",
        "2.md": "A bank grants loans and mortgages to customers, and pays interest on savings.",
    }
    catalog, query = catalog_of(tmp_path, files | FILLER), "bank where I can borrow money"
    assert found(catalog, query) == ["1.md", "2.md"]
    assert found(catalog, query, deep=True) == ["2.md", "1.md"]


def test_deep_search_without_its_model_says_so_and_still_answers(tmp_path):
    lines, user = [], UserConfig(search=Search(deep_model=str(tmp_path / "none")))
    catalog = catalog_of(tmp_path, {"a.md": "heron"}, lines.append, user)
    assert found(catalog, "heron", deep=True) == ["a.md"]
    assert len(lines) == 1 and "does without" in lines[0]


def test_the_catalog_imports_nothing_heavy_until_it_is_needed():
    code = "import sys, wikitend.catalog; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "wikitend.catalog" in loaded.split()
    assert not {"numpy", "networkx", "onnxruntime", "pygit2"} & set(loaded.split())


def test_the_instructions_for_models_are_no_result(tmp_path):
    files = dict.fromkeys(["CLAUDE.md", "AGENTS.md", "Style.md"], "Write plain sentences.")
    assert [hit.path for hit in catalog_of(tmp_path, files).search("sentences")] == ["Style.md"]
