"""Reads a saved web page: its article, without the menus, comments and footers around it.

trafilatura decides which parts of the page are the article. The text is then read from the page
itself, because trafilatura's own copy lacks formulas, merged cells and the numbers of steps.
"""

import json
import re
from collections.abc import Iterator
from copy import deepcopy
from datetime import date
from typing import Any

import trafilatura
from lxml import etree
from lxml.html import tostring
from trafilatura.xml import xmltotxt

from wikitend.errors import Unreadable
from wikitend.markdown.properties import with_properties
from wikitend.sources.block_builder import BLOCK_TAGS, BlockBuilder
from wikitend.sources.content import MAX_CHARACTERS, Content, check_length
from wikitend.sources.credits import authors, date_of, given_name_first
from wikitend.sources.kindle import read_exported_notes
from wikitend.sources.running_text import squeeze
from wikitend.sources.visibility import HIDDEN_TAGS, class_styles, look_of
from wikitend.text.secrets import has_secret

Element = Any  # One of lxml's, whose own types would have each tag and parent checked.

_SAVED_FROM = re.compile(rb"<!--[^>]{0,200}?url(?:=\(\d+\)|: )(https?://[^\s>]+)")
# Each part of the page is numbered in Braille signs, which trafilatura passes through as symbols.
_BRAILLE = 0x2800
_PART_NUMBER = re.compile("\u28ff([\u2800-\u28ff]{3})")
_UNRENDERED_TEX = re.compile(r"\\\((.{1,500}?)\\\)", re.S)
_AUTHOR_NAMES = ("citation_author", "author", "dc.creator", "article:author", "parsely-author")
_DATE_NAMES = (
    *("article:published_time", "citation_publication_date", "citation_date", "datepublished"),
    *("dc.date", "dcterms.created", "dcterms.issued", "parsely-pub-date", "pubdate", "date"),
)
_CELL_LENGTH, _SHORT_TEXT = 1500, 20


def read_html(data: bytes, url: str = "") -> Content:
    """Reads a page's article, and what the page says of its title, author and date."""
    page = load_page(data)
    if page.find_class("noteText") and (notes := read_exported_notes(_markup(page))):
        return notes
    if len(data) > MAX_CHARACTERS:
        shown = page.xpath("//text()[not(parent::script or parent::style)]", smart_strings=False)
        check_length(sum(len(text.strip()) for text in shown))
    content = _details(page, url or _own_address(page, data))
    content.has_secret = has_secret(data.decode("latin-1"))  # A script may hold a session's token.
    builder = BlockBuilder()
    builder.class_styles = _remove_hidden(page)
    parts = _parts(page)
    extracted = _article(_numbered(page), content.url)
    numbers = set(map(_number, _PART_NUMBER.findall("".join(extracted.itertext()))))
    if numbers:
        _write(builder, page, parts, _with_neighbours(parts, numbers))
    else:  # The article came from the page's structured data.
        for paragraph in extracted.itertext():
            builder.add("p", paragraph)
    content.blocks = builder.blocks()
    return content


def write_page(builder: BlockBuilder, page: Element) -> None:
    """Writes all of a page that has no furniture, such as a mail."""
    builder.class_styles = _remove_hidden(page)
    _write(builder, page, _parts(page), None)


def load_page(data: bytes | str) -> Element:
    page = trafilatura.load_html(data)
    if page is None:  # It may be a fragment.
        around: Any = "<html><body>%s</body></html>"
        page = trafilatura.load_html(
            (around.encode() if isinstance(data, bytes) else around) % data
        )
    if page is None:
        raise Unreadable("It is not a web page; save the page again.")
    return page


def as_clip(data: bytes, url: str) -> str:
    """Returns the article as the Web Clipper would save it, so that Obsidian can show it."""
    page = load_page(data)
    content, styles = _details(page, url), _remove_hidden(page)
    _flatten_inline(page, styles)
    article = _article(page, url, images=True)
    # Markdown has one header row, and takes a leading tab for code.
    for cell in article.xpath(".//row[position() > 1]/cell[@role]"):
        del cell.attrib["role"]
    for element in article.iter("item", "p"):
        element.text = (element.text or "").lstrip()
    properties = {
        "title": content.title,
        "source": url,
        "site": content.site,
        "author": content.author,
        "published": content.published,
        "created": date.today().isoformat(),
        "description": content.description,
    }
    head = with_properties("", {name: squeeze(value) for name, value in properties.items()})
    return f"{head}{xmltotxt(article, include_formatting=True).strip()}\n"


def _article(page: Element, url: str, images: bool = False) -> Any:
    found: Any = trafilatura.bare_extraction(
        page,
        url=url or None,
        include_comments=False,
        include_formatting=True,
        include_links=True,
        include_images=images,
    )
    if found is None:
        raise Unreadable(
            "It holds no article, perhaps because scripts load it; use the Web Clipper on the page."
        )
    return found.body


def _remove_hidden(page: Element) -> dict[str, str]:
    """Takes out what a reader does not see, and returns the styles of the page's classes."""
    styles = class_styles("".join(page.xpath("//style[not(@media='print')]/text()")))
    length = _text_length(page)
    for element in page.xpath("//body//*[@hidden or @style or @class or @role]"):
        if element.tag in HIDDEN_TAGS or look_of(element.tag, element.attrib, styles) != "hidden":
            continue
        if element.tag in BLOCK_TAGS and _text_length(element) * 2 > length:
            for name in ("hidden", "style"):  # The page's scripts would have shown it.
                element.attrib.pop(name, None)
        elif element.getparent() is not None:
            element.drop_tree()
    return styles


def _text_length(element: Element) -> int:
    unseen = element.iter("script", "style")
    return len(element.text_content()) - sum(len(each.text or "") for each in unseen)


def _flatten_inline(page: Element, styles: dict[str, str]) -> None:
    """Replaces formulas and raised text with how they read, since trafilatura would lose them."""
    for code in page.xpath("//a//code"):
        code.drop_tag()  # It would also lose the space after such a link.
    for span in page.iter("span"):
        span.tag = look_of("span", span.attrib, styles)
    wanted = (
        "math | mjx-container | script[starts-with(@type, 'math/tex')] | img[@alt] | sup[not(*)]"
    )
    for element in page.xpath(" | ".join(f"//{each}" for each in wanted.split(" | "))):
        builder = BlockBuilder()
        builder.feed(_markup(element))
        if (blocks := builder.blocks()) and element.getparent() is not None:
            text, tail = blocks[0].text, element.tail
            element.clear()
            element.tag, element.tail = "span", tail
            element.text = f"$${text}$$" if blocks[0].kind == "formula" else text


def _markup(element: Element) -> str:
    return str(tostring(element, encoding="unicode", with_tail=False))


def _parts(page: Element) -> dict[Element, Element]:
    """Maps each element to the part that it is kept or left out with: a block or a whole table."""
    parts = {page: page}
    for element in page.iterdescendants():
        above = parts[element.getparent()]
        is_whole = above.tag == "pre" or (above.tag == "table" and above.get("data-whole"))
        if element.tag == "table" and not is_whole and _holds_data(element):
            element.set("data-whole", "yes")
        parts[element] = element if element.tag in BLOCK_TAGS and not is_whole else above
    return parts


def _holds_data(table: Element) -> bool:
    if next(table.iterdescendants("table"), None) is not None:
        return False
    cells = list(table.iter("td", "th"))
    return len(cells) > 3 and all(len(cell.text_content()) < _CELL_LENGTH for cell in cells)


def _numbered(page: Element) -> Element:
    """Returns a copy of the page in which each part's texts open with the part's number."""
    copy = deepcopy(page)
    parts = _parts(copy)
    numbers = {element: number for number, element in enumerate(parts)}
    seen: set[Element] = set()
    for element, place in _texts(copy):
        holder = element if place == "text" else element.getparent()
        part, text = parts[holder], getattr(element, place)
        # Numbering every short link or cell would change how trafilatura weighs the part.
        if holder.tag not in HIDDEN_TAGS and (part not in seen or len(text) > _SHORT_TEXT):
            seen.add(part)
            signs = "".join(chr(_BRAILLE + byte) for byte in numbers[part].to_bytes(3))
            setattr(element, place, f"\u28ff{signs}{text}")
    return copy


def _number(signs: str) -> int:
    return int.from_bytes(ord(sign) - _BRAILLE for sign in signs)


def _texts(page: Element) -> Iterator[tuple[Element, str]]:
    for element in page.iter():
        for place in ("text", "tail") if element is not page else ("text",):
            if (getattr(element, place) or "").strip():
                yield element, place


def _with_neighbours(parts: dict[Element, Element], numbers: set[int]) -> set[Element]:
    """Returns the numbered parts, the headings just before them, and formulas and code after."""
    kept = {element for number, element in enumerate(parts) if number in numbers}
    in_article, headings = False, list[Element]()
    for element, part in parts.items():
        is_formula = element.tag == "math" or element.get("type", "").startswith("math/tex")
        if in_article and (is_formula or element.tag == "pre"):
            kept.add(part)
        if element is part and re.fullmatch("h[1-6]", element.tag):
            headings.append(element)
        elif part not in headings[-1:] and (part in kept or _is_text_of_its_own(element, part)):
            in_article = part in kept
            kept.update(headings if in_article else ())
            headings = []
    return kept


def _is_text_of_its_own(element: Element, part: Element) -> bool:
    return element.tag in (part.tag, "a", "span") and bool((element.text or "").strip())


def _write(
    builder: BlockBuilder,
    page: Element,
    parts: dict[Element, Element],
    kept: set[Element] | None,
) -> None:
    def write(holder: Element, text: str | None) -> None:
        if text and holder is not None and (kept is None or parts[holder] in kept):
            is_code = holder.tag == "code" or parts[holder].tag == "pre"
            builder.handle_data(text if is_code else _UNRENDERED_TEX.sub(r"$\1$", text))

    for event, element in etree.iterwalk(page, events=("start", "end")):
        is_written = kept is None or element.tag in BLOCK_TAGS or parts[element] in kept
        if event == "start":
            if is_written:
                builder.start(element.tag, element.attrib)
            write(element, element.text)
        else:
            if is_written:
                builder.end(element.tag)
            write(element.getparent(), element.tail)


def _details(page: Element, url: str) -> Content:
    """Reads what the page says of itself, in its `<meta>` tags and its structured data."""
    meta: dict[str, list[str]] = {}
    for tag in page.iterfind(".//meta[@content]"):
        name = tag.get("name") or tag.get("property") or tag.get("itemprop") or ""
        meta.setdefault(name.lower(), []).append(tag.get("content", ""))

    def first(*names: str) -> str:
        return next((value for name in names for value in meta.get(name, ()) if value), "")

    names = [map(given_name_first, meta.get(name, ())) for name in _AUTHOR_NAMES]
    structured = list(_structured_data(page))
    dates = [
        first(*_DATE_NAMES),
        *(str(each.get("datePublished", "")) for each in structured),
        page.xpath("string((//article//time | //*[@itemprop='datePublished'])/@datetime)"),
    ]
    return Content(
        [],
        title=first("citation_title", "og:title") or page.findtext(".//title") or "",
        site=first("og:site_name", "citation_journal_title"),
        url=url,
        author=next(filter(None, map(authors, [*names, *map(_author_names, structured)])), ""),
        published=next(filter(None, map(date_of, dates)), ""),
        description=first("description", "og:description"),
    )


def _structured_data(page: Element) -> Iterator[dict[str, Any]]:
    for script in page.xpath("//script[@type='application/ld+json']/text()"):
        try:
            data = json.loads(script)
        except ValueError:
            continue
        items = data.get("@graph", data) if isinstance(data, dict) else data
        yield from (item for item in _listed(items) if isinstance(item, dict))


def _author_names(item: dict[str, Any]) -> Iterator[str]:
    for author in _listed(item.get("author")):
        if isinstance(name := author.get("name") if isinstance(author, dict) else author, str):
            yield name


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _own_address(page: Element, data: bytes) -> str:
    """Returns the address that the page gives, or else the one that the browser noted in it."""
    if stated := page.xpath("string(//link[@rel='canonical']/@href)") or page.xpath(
        "string(//meta[@property='og:url']/@content)"
    ):
        return str(stated)
    noted = _SAVED_FROM.search(data[:2000])
    return noted[1].decode("ascii", "ignore") if noted else ""
