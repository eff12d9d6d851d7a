import os
import subprocess
import sys
import zipfile

import pytest

from tests.support import formats
from tests.support.formats import dropped
from wikitend.errors import Unreadable
from wikitend.sources import is_source_name, isolated, read_source
from wikitend.sources.formats import read_document


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", formats.pdf([[]])[:60], "damaged"),
        ("a.docx", b"not an archive", "damaged"),
        ("a.docx", b"\xd0\xcf\x11\xe0 locked", "password"),
        ("a.png", formats.image()[:70], "damaged"),
        ("a.pdf", formats.pdf([[]] * 2001), "over 2000 pages"),
        ("a.json", '{"tides": []}', "no chat"),
        ("manifest-1.json", '{"data_files": [{"export_url": "x"}]}', "download the conversations"),
        ("a.txt", formats.image(), "not text"),
        ("a.mp3", b"ID3", "does not read .mp3 files; have it transcribed"),
        ("recording", b"ID3\x03\0\0\0", "have it transcribed"),
        ("a.doc", b"\xd0\xcf\x11\xe0", "save it as DOCX"),
        ("a.py", "print(1)", "add .txt to its name"),
        ("blob", bytes(range(256)), "no known format"),
        ("a.pdf", "<!DOCTYPE html><p>Sign in</p>", "a web page, not a PDF"),
        ("a.eml", "Dear Ann,\n\nThe mill is shut.", "no sender or subject"),
        ("a.odt", formats.zipped({"META-INF/manifest.xml": "<encryption-data/>"}), "password"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_names_its_cause(tmp_path, name, content, cause):
    with pytest.raises(Unreadable, match=cause):
        dropped(tmp_path, name, content)


@pytest.mark.parametrize("name", ["download", "2401.01234v2", "Dr. Holt on mills"])
@pytest.mark.parametrize(
    "content",
    [
        formats.pdf([formats.column(["It turns."])]),
        formats.docx([("Normal", "It turns.")]),
        "It turns.",
    ],
    ids=["pdf", "docx", "text"],
)
def test_a_file_without_an_extension_is_known_by_its_content(name, content):
    document = formats.read(f"raw/{name}", content)
    assert (document.title, document.text) == (name, "It turns.")


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with open(tmp_path / "a.pdf", "wb") as file:
        file.truncate(100_000_001)
    with pytest.raises(Unreadable, match="over 100 MB"):
        read_source(tmp_path, "a.pdf")


def test_an_archive_that_unpacks_past_the_limit_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.docx", "w") as archive:
        archive.writestr("word/document.xml", "")
        archive.infolist()[0].file_size = 400_000_000
    with pytest.raises(Unreadable, match="unpacks to over"):
        read_source(tmp_path, "a.docx")


def test_a_reader_that_runs_too_long_is_stopped(monkeypatch):
    monkeypatch.setattr("wikitend.sources.MAX_SECONDS", 1)
    with pytest.raises(Unreadable, match="too long"):
        isolated(read_document, "a.md", b"- *a*\n" * 3_000_000)


def test_a_pipe_and_a_link_out_of_the_vault_are_not_opened(tmp_path):
    vault = tmp_path / "vault"
    vault.mkdir()
    (tmp_path / "diary.md").write_text("Mine.")
    (vault / "link.md").symlink_to(tmp_path / "diary.md")
    os.mkfifo(vault / "pipe.md")
    for name, cause in [("link.md", "outside"), ("pipe.md", "regular"), ("gone.md", "opened")]:
        with pytest.raises(Unreadable, match=cause):
            read_source(vault, name)


def test_heavy_parsers_stay_out_of_the_calling_process(tmp_path):
    (tmp_path / "a.png").write_bytes(formats.image())
    (tmp_path / "a.md").write_text("---\ntitle: Tides\n---\nThey rise.")
    script = (
        "import sys, pathlib, wikitend.sources as s\n"
        "for name in ('a.png', 'a.md'): s.read_source(pathlib.Path(sys.argv[1]), name)\n"
        "print(*{'PIL', 'lxml', 'yaml', 'detect_secrets'} & set(sys.modules), end='')"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path]) == b""


def test_only_what_the_user_meant_as_a_source_is_one():
    meant = ["raw/a.MD", "raw/talk.mp3", "raw/my_files/a.pdf", "raw/my_files/b.docx"]
    others = ["raw/a.pdf.crdownload", "raw/~$a.docx", "raw/Page_files/app.js", "raw/a.canvas"]
    assert list(filter(is_source_name, meant + others)) == meant


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "a,b\n" * 11, "over 10 rows"),
        ("a.xlsx", formats.xlsx({"Tides": [[1, 2]] * 11}), "over 10 rows"),
        ("a.docx", formats.docx([("Normal", "It turns. " * 50_000)]), "million characters"),
        ("a.html", "<html><body>" + "<p>It turns.</p>" * 50_000, "million characters"),
    ],
    ids=["csv", "xlsx", "docx", "html"],
)
def test_too_much_text_is_refused_before_the_slow_part(monkeypatch, name, content, cause):
    for module in ("content", "web"):
        monkeypatch.setattr(f"wikitend.sources.{module}.MAX_CHARACTERS", 440_000)
    monkeypatch.setattr("wikitend.sources.content.MAX_ROWS", 10)
    for slow in ("office.parse", "web._details", "spreadsheets.squeeze"):
        monkeypatch.delattr(f"wikitend.sources.{slow}")
    with pytest.raises(Unreadable, match=cause):
        formats.read(name, content)
