"""Finds a source's title, and cleans it, its site and its address of what the web adds."""

import re
from collections.abc import Sequence
from urllib.parse import quote, unquote, urlsplit, urlunsplit

from wikitend.core.document import Block
from wikitend.core.plain_text import letters_of
from wikitend.text.language import lexicon_for

_TRACKING = re.compile(
    r"(?:utm_\w*|mc_[ce]id|_hs\w+|hsa_\w+|pk_\w+|mtm_\w+|vero_\w+|oly_\w+|\w*clid|[gw]braid|gad_\w+"
    r"|_ga|_gl|igsh(?:id)?|mkt_tok|ref_src|ref_url|ref_|referrer|spm|spm_id_from|vd_source|si|smid"
    r"|cmpid|ncid|ocid|s_cid|srsltid|trk|triedRedirect|wt[._]mc(?:_id)?|share_\w+)(?:=|$)",
    re.I,
)
_MARKUP = re.compile(r"[\[\]<>`]")  # A plugin may render the property that holds an address.
_SEPARATOR = re.compile(r" (?:[-–—|·•»/]|::|--) | ?｜ ?|_(?=[\u3400-\u9fff]{2,8}$)")
_SITE_WORD = re.compile(
    r"\b(?:docs|documentation|dokumentation|manual|handbook|blog|wiki\w*|journal|magazine)\b"
    r"|\w\.(?:com|org|net|io|dev)\b",
    re.I,
)
_SITE_WORDS, _SITE_LENGTH = 7, 60
_DATE_AT_AN_END = re.compile(r"^\d{4}-\d\d-\d\d[ _-]+(?=.*[^\W\d])|(?<=\w)[_-]\d{4}-\d\d-\d\d$")
_WORD = re.compile(r"[^\W_]+")
_WORDY = 3  # So many words are more than a label.
_HEADING_WITHIN = 8  # Blocks.


def extension_of(path: str) -> str:
    """Returns a name's extension in lower case. A name such as "2401.01234v2" has none."""
    found = re.search(r"(?<=[^/])\.(?:[a-z][a-z0-9]{0,7}|7z|3gp)$", path.lower())
    return found[0] if found else ""


def clean_url(url: str) -> str:
    """Returns one spelling for one page, without tracking parameters and credentials."""
    try:
        parts = urlsplit(url.strip())
    except ValueError:
        return ""
    if parts.scheme not in ("http", "https"):
        return ""
    query = "&".join(pair for pair in parts.query.split("&") if pair and not _TRACKING.match(pair))
    # In some web apps the fragment is the page.
    fragment = parts.fragment if parts.fragment.startswith(("/", "!")) else ""
    host = parts.netloc.rpartition("@")[2].lower()
    path, query, fragment = (
        _MARKUP.sub(lambda sign: quote(sign[0]), part) for part in (parts.path, query, fragment)
    )
    return urlunsplit((parts.scheme, host, path or "/", query, fragment))


def title_of(stem: str, blocks: Sequence[Block]) -> str:
    """Returns a title for a source that states none, from its file's name or its first heading.

    A heading that the file's name does not bear out may be the site's menu, or one of several.
    """
    heading = next(
        (block.text for block in blocks[:_HEADING_WITHIN] if block.kind == "heading"), ""
    )
    is_over_all = heading and blocks[0].kind == "heading" and all(b.headings for b in blocks[1:])
    name = _DATE_AT_AN_END.sub("", stem)
    named, headed = _WORD.findall(name.lower()), _WORD.findall(heading.lower())
    is_slug = name.islower() and " " not in name and sum(map(str.isalpha, named)) > 1
    if is_over_all and (len(headed) >= _WORDY or sum(map(str.isalpha, named)) < _WORDY - is_slug):
        return heading
    text = " ".join(block.text for block in blocks[:200])[:20_000]
    language = lexicon_for(text)
    telling = {word for word in headed if language.key(word) not in language.vague}
    if (is_over_all or is_slug) and len(telling & {*named}) * 2 > len(telling):
        return heading
    if not is_slug:
        return name
    # A slug has lost its capitals, but the text knows which words always have them.
    written = set(re.findall(r"(?<=[\w,] )[^\W_]+", text))
    capitalised = {word.lower(): word for word in sorted(written) if word.lower() not in written}
    first, *rest = (str(capitalised.get(word, word)) for word in re.split("[-_]+", name) if word)
    return " ".join([first.capitalize() if first.islower() else first, *rest]).replace(" s ", "'s ")


def split_title(title: str, url: str, site: str, heading: str) -> tuple[str, str]:
    """Returns the page's own title, and the site that its suffix names.

    `heading` is the one that opens the page, if any. A title that came from no web page is whole.
    """
    separators = list(_SEPARATOR.finditer(title))
    if not separators or not (url or site) or title == heading:
        return title, site
    for separator in separators:
        if title[: separator.start()] == heading:
            return heading, site or title[separators[-1].end() :]
    last = separators[-1]
    own, suffix = title[: last.start()], title[last.end() :]
    if own and _names_site(suffix, url, site):
        return own, site or suffix
    if suffix and len(separators) == 1 and letters_of(own) in _site_names(url, site):
        return suffix, site or own  # Some sites put their name first.
    if own and _could_name_site(suffix) and not _in_address(suffix, url):
        return own, site or suffix
    return title, site


def _site_names(url: str, site: str) -> set[str]:
    labels = urlsplit(url).netloc.split(".")[:-1]
    return {name for name in map(letters_of, [*labels, site]) if len(name) > 2 and name != "www"}


def _names_site(suffix: str, url: str, site: str) -> bool:
    named = any(name in letters_of(suffix) for name in _site_names(url, site))
    return len(suffix) <= _SITE_LENGTH and (named or bool(_SITE_WORD.search(suffix)))


def _could_name_site(suffix: str) -> bool:
    """Says whether it is short and capitalised. A subtitle is a phrase or a part's number."""
    words = suffix.split()
    if not words or len(words) > _SITE_WORDS or len(suffix) > _SITE_LENGTH:
        return False
    if suffix[-1] in "?!？" or suffix[0].isdigit() or words[-1].isdigit():
        return False
    return not any(word.islower() and len(word) > 3 for word in words[1:])


def _in_address(suffix: str, url: str) -> bool:
    """Says whether the address repeats it, as it does a page's own title and not the site's."""
    return letters_of(suffix) in letters_of(
        unquote(urlsplit(url).path).rstrip("/").rpartition("/")[2]
    )
