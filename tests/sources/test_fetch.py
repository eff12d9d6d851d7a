import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support import formats
from wikitend.errors import Unreadable, UsageError
from wikitend.sources.fetch import fetch_article
from wikitend.sources.formats import read_document

PROSE = "The pond fills on the flood tide, and its gates shut when the water falls again. " * 4
PAPER = formats.pdf([formats.column(["The mill closed in 1936."])])


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        page = formats.web_page("Mills: a/b | Mill News", f"<p>{PROSE}</p>").encode()
        status, headers, body = {
            "/mills": (200, {"Content-Type": "text/html"}, page),
            "/moved": (301, {"Location": "/mills?utm_source=a"}, b""),
            "/loop": (302, {"Location": "/loop"}, b""),
            "/inward": (
                302,
                {"Location": f"http://localhost:{self.server.server_port}/mills"},
                b"",
            ),
            "/2101.04": (200, {"Content-Type": "application/pdf"}, PAPER),
            "/huge": (200, {"Content-Type": "application/pdf", "Content-Length": "200000000"}, b""),
        }.get(self.path.partition("?")[0], (404, {}, b""))
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_page_arrives_as_a_clip_that_knows_its_address(site):
    name, content = fetch_article(f"{site}/moved")
    document = read_document(name, content)
    assert name == "Mills a b.md"
    assert (document.title, document.url) == ("Mills: a/b", f"{site}/mills")
    assert document.text == PROSE.strip()


def test_a_pdf_arrives_as_it_is(site):
    assert fetch_article(f"{site}/2101.04") == ("2101.04.pdf", PAPER)


@pytest.mark.parametrize(
    ("path", "cause"),
    [("gone", "404"), ("loop", "without end"), ("inward", "private"), ("huge", "over 100 MB")],
)
def test_a_failed_fetch_names_its_cause(site, path, cause):
    with pytest.raises(Unreadable, match=cause):
        fetch_article(f"{site}/{path}")


def test_only_web_addresses_are_fetched(tmp_path):
    with pytest.raises(UsageError, match="not a web address"):
        fetch_article((tmp_path / "a.md").as_uri())
