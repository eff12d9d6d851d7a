"""Fetches what the user asked for with `add URL`. Nothing else in wikitend fetches a page."""

import ipaddress
import mimetypes
import socket
import time
from contextlib import closing
from pathlib import PurePosixPath

import httpx2

from wikitend.errors import Unreadable, UsageError
from wikitend.sources import isolated
from wikitend.sources.formats import format_of, read_document
from wikitend.sources.naming import clean_url
from wikitend.text.filenames import safe_name

MAX_SECONDS = 120
MAX_REDIRECTS = 10

_HEADERS = {"User-Agent": "Mozilla/5.0 (compatible; wikitend)", "Accept": "text/html,*/*;q=0.8"}
_VAGUE_TYPES = ("", "text/plain", "application/octet-stream", "application/zip")


def fetch_article(url: str) -> tuple[str, bytes]:
    """Returns a file's name and content: a web page as a clip, anything else as it came."""
    if not clean_url(url):
        raise UsageError(f"{url} is not a web address; give one that starts with https://.")
    try:
        client = httpx2.Client(headers=_HEADERS, timeout=30)
        with client, closing(_follow(client, url)) as response:
            name = _file_name(response)
            data = _body(response, name)
        if format_of(name).name != "HTML":
            return name, data
        clip = isolated(_as_clip, clean_url(str(response.url)), data).encode()
        title = read_document(f"{PurePosixPath(name).stem}.md", clip).title
        return f"{safe_name(title)}.md", clip
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
        raise UsageError(
            f"{clean_url(url)} could not be fetched ({error}); check the address and the network."
        ) from error
    except Unreadable as error:
        raise Unreadable(f"{clean_url(url)} was not added. {error}") from error


def _as_clip(url: str, page: bytes) -> str:
    from wikitend.sources.web import as_clip  # Only the child loads its libraries.

    return as_clip(page, url=url)


def _follow(client: httpx2.Client, url: str) -> httpx2.Response:
    request = client.build_request("GET", url.strip())
    asked = request.url.host
    for _ in range(MAX_REDIRECTS):
        response = client.send(request, stream=True)
        if response.is_success:
            return response
        response.close()
        if not response.next_request:
            raise Unreadable(
                f"The server answered {response.status_code} {response.reason_phrase}; "
                "open the page in a browser and use the Web Clipper."
            )
        request = response.next_request
        # Else a page could have a file from the user's own network saved and sent to a model.
        if request.url.host != asked and _is_local(request.url.host):
            raise Unreadable("It redirects to a private address; add that one if you mean it.")
    raise Unreadable("It redirects without end; open it in a browser and use the Web Clipper.")


def _is_local(host: str) -> bool:
    try:
        addresses = socket.getaddrinfo(host, None)
    except OSError:
        return False
    return not all(ipaddress.ip_address(address[4][0]).is_global for address in addresses)


def _file_name(response: httpx2.Response) -> str:
    path = PurePosixPath(response.url.path)
    media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    suffix = mimetypes.guess_extension(media_type)
    if media_type in _VAGUE_TYPES or not suffix:
        suffix = path.suffix or suffix or ".html"
    stem = path.stem if path.suffix.lower() == suffix.lower() else path.name
    return safe_name(stem or response.url.host) + suffix


def _body(response: httpx2.Response, name: str) -> bytes:
    kind = format_of(name)
    declared = response.headers.get("content-length", "")
    kind.check_size(int(declared) if declared.isdecimal() else 0)
    deadline, body = time.monotonic() + MAX_SECONDS, bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        kind.check_size(len(body))
        if time.monotonic() > deadline:
            raise Unreadable("It takes too long to arrive; download it, then add the file.")
    return bytes(body)
