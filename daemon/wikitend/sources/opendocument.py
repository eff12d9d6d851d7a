"""Reads the files of LibreOffice and its kin. `office` says why they are edited first."""

import re
from typing import Any
from zipfile import ZipFile

from lxml import etree

from wikitend.core.document import UNREAD
from wikitend.errors import Unreadable
from wikitend.sources import office
from wikitend.sources.content import HAS_PASSWORD, Content, check_row_count, open_archive, parse_xml
from wikitend.sources.credits import authors, date_of
from wikitend.sources.office import Looks, inherited_looks

_UNSEEN = ("annotation", "table-of-content", "page-number", "hidden-text", "tracked-changes")
_STYLE_MARKS = {"Title": office.TITLE, "Caption": office.CAPTION}


def read_odt(data: bytes) -> Content:
    edited, details, _ = marked_document(open_archive(data))
    return office.read_marked(edited, "odt", details)


def read_odp(data: bytes) -> Content:
    edited, details, _ = marked_document(open_archive(data))
    return office.read_marked(edited, "odp", details)


def marked_document(archive: ZipFile) -> tuple[bytes, Content, str]:
    """Returns the edited file, what it says of itself, and its first visible sheet's name."""
    parts = set(archive.namelist())
    if "META-INF/manifest.xml" in parts and b"encryption-data" in archive.read(
        "META-INF/manifest.xml"
    ):
        raise Unreadable(HAS_PASSWORD)
    root = parse_xml(archive.read("content.xml"))
    shared = [parse_xml(archive.read("styles.xml"))] if "styles.xml" in parts else []
    styles = _styles([*shared, root])
    body = root.find("{*}body")
    for number, slide in enumerate(body.iterfind("{*}presentation/{*}page"), 1):
        _mark_slide(slide, number)
    for sheet in body.iterfind("{*}spreadsheet/{*}table"):
        check_row_count(int(sheet.xpath("count(*[local-name() = 'table-row'])")))
        _empty_hidden_columns(sheet)
    for element in list(body.iter("{*}*")):
        _mark(element, styles)
    first = body.find("{*}spreadsheet/{*}table")
    return (
        office.repacked(archive, {"content.xml": etree.tostring(root)}),
        _details(parse_xml(archive.read("meta.xml"))) if "meta.xml" in parts else Content([]),
        "" if first is None else _attributes(first).get("name", ""),
    )


def _details(about: Any) -> Content:
    def field(*names: str) -> str:
        return next(filter(None, (about.findtext(f".//{{*}}{name}") for name in names)), "")

    return Content(
        [],
        title=field("title"),
        author=authors([field("initial-creator", "creator")]),
        published=date_of(field("date", "creation-date")),
    )


def _attributes(element: Any) -> Looks:
    return {name.rpartition("}")[2]: value for name, value in element.items()}


def _styles(roots: list[Any]) -> dict[str, Looks]:
    """Returns each style's own properties, by its name."""
    styles = {}
    for style in (style for root in roots for style in root.iter("{*}style")):
        looks = {key: value for each in style for key, value in _attributes(each).items()}
        name, parent = (_attributes(style).get(key, "") for key in ("name", "parent-style-name"))
        mark = {"mark": _STYLE_MARKS[name]} if name in _STYLE_MARKS else {}
        styles[name] = looks | mark | {"parent": parent}
    return styles


def _looks(element: Any, styles: dict[str, Looks]) -> Looks:
    """Returns the properties that an element's style gives it."""
    return inherited_looks(styles, _attributes(element).get("style-name", ""), "parent")


def _mark(element: Any, styles: dict[str, Looks]) -> None:
    name, looks = element.tag.rpartition("}")[2], _looks(element, styles) | _attributes(element)
    is_hidden = looks.get("display") in ("none", "false") and name not in ("tab", "bookmark-ref")
    if name in _UNSEEN or is_hidden or looks.get("visibility") in ("hidden", "collapse", "filter"):
        if name != "table-column":
            office.remove(element)
    elif (
        name == "span" and looks.get("color") == "#ffffff" and _is_on_paper(element, styles, looks)
    ):
        # White text is unseen, unless a shape lies behind it.
        office.remove(element, re.sub(r"\S(?:.*\S)?", UNREAD, "".join(element.itertext())))
    elif (
        name == "span" and (height := looks.get("text-position", "0").split()[0].rstrip("%")) != "0"
    ):
        mark = office.LOWERED if height.startswith(("sub", "-")) else office.RAISED
        office.remove(element, f"{mark}{''.join(element.itertext())}{office.LEVEL}")
    elif name in ("p", "h") and "mark" in looks:
        element.text = looks["mark"] + (element.text or "")


def _is_on_paper(span: Any, styles: dict[str, Looks], looks: Looks) -> bool:
    """Says whether the text stands in the body of a document, with no colour behind it."""
    paragraph = span.getparent()
    if paragraph is None or paragraph.getparent() is None:
        return False
    around = _looks(paragraph, styles) | looks
    is_clear = around.get("background-color", "transparent") == "transparent"
    return (
        is_clear
        and around.get("fill", "none") == "none"
        and paragraph.getparent().tag.endswith("}text")
    )


def _mark_slide(slide: Any, number: int) -> None:
    drawing = slide.tag.removesuffix("page")
    box = etree.SubElement(frame := etree.Element(f"{drawing}frame"), f"{drawing}text-box")
    paragraph = etree.SubElement(box, re.sub("drawing(?=:1.0)", "text", drawing) + "p")
    paragraph.text = f"{office.SLIDE}{number}{office.SLIDE}"
    for title in slide.xpath("*[@*[local-name()='class']='title']//*[local-name()='p']"):
        title.text = paragraph.text + (title.text or "")  # anydoc reads it before the rest.
    slide.insert(0, frame)


def _empty_hidden_columns(sheet: Any) -> None:
    def repeats(element: Any) -> int:
        return int(_attributes(element).get("number-columns-repeated", 1))

    hidden, start = list[range](), 0
    for column in sheet.iter("{*}table-column"):
        if _attributes(column).get("visibility", "visible") != "visible":
            hidden.append(range(start, start + repeats(column)))
        start += repeats(column)
    for row in sheet.iter("{*}table-row") if hidden else ():
        start = 0
        for cell in row:
            count = repeats(cell)
            if any(start in columns and start + count - 1 in columns for columns in hidden):
                kept = {key: value for key, value in cell.items() if key.endswith("-repeated")}
                cell.clear()
                cell.attrib.update(kept)
            start += count
