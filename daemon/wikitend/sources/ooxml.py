"""Reads the files of Word, PowerPoint and Excel. `office` says why they are edited first."""

import posixpath
import re
from typing import Any
from zipfile import ZipFile

from lxml import etree

from wikitend.core.document import UNREAD
from wikitend.errors import Unreadable
from wikitend.sources import office
from wikitend.sources.content import Content, check_row_count, open_archive, parse_xml
from wikitend.sources.credits import date_of, listed_authors
from wikitend.sources.formulas import symbol
from wikitend.sources.office import Looks, inherited_looks

MAX_CELLS = 750_000  # anydoc needs over 2 kB of memory for each.

_WORD_PARTS = re.compile(r"word/(?:document\d*|footnotes|endnotes)\.xml")
_SHIFTS = {"superscript": office.RAISED, "subscript": office.LOWERED}
_STYLE_MARKS = {"title": office.TITLE, "caption": office.CAPTION}
_NO_VALUE = re.compile(rb'<c (r="\w+")[^<>]*><f\b[^<>]*(?:/>|>[^<>]*</f>)(?:<v ?/>|<v></v>)?</c>')
_SLIDE_MARK = (
    '<p:sp xmlns:p="{p}" xmlns:a="{a}"><p:nvSpPr><p:cNvPr id="0" name=""/><p:cNvSpPr/><p:nvPr/>'
    "</p:nvSpPr><p:spPr/><p:txBody><a:bodyPr/><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody>"
    "</p:sp>"
)


def read_docx(data: bytes) -> Content:
    """Reads a Word file's text and notes, without what is hidden."""
    archive = open_archive(data)
    styles = _word_styles(archive)
    parts = {
        name: parse_xml(archive.read(name))
        for name in filter(_WORD_PARTS.fullmatch, archive.namelist())
    }
    for part in parts.values():
        has_page_colour = part.find("{*}background") is not None
        for paragraph in list(part.iter("{*}p")):
            _mark_paragraph(paragraph, styles, has_page_colour)
    return office.read_marked(_repacked(archive, parts), "docx", _details(archive))


def read_pptx(data: bytes) -> Content:
    """Reads the slides that are shown, each as a page."""
    archive = open_archive(data)
    deck = parse_xml(archive.read("ppt/presentation.xml"))
    links = parse_xml(archive.read("ppt/_rels/presentation.xml.rels"))
    targets = {link.get("Id"): link.get("Target") for link in links}
    parts = {"ppt/presentation.xml": deck}
    for number, entry in enumerate(deck.findall("{*}sldIdLst/{*}sldId"), 1):
        link = next(value for name, value in entry.items() if name.endswith("}id"))
        name = posixpath.normpath(posixpath.join("/ppt", targets[link])).lstrip("/")
        slide = parts[name] = parse_xml(archive.read(name))
        if slide.get("show") in ("0", "false"):
            office.remove(entry)
        _mark_slide(slide, number)
    return office.read_marked(_repacked(archive, parts), "pptx", _details(archive))


def marked_workbook(archive: ZipFile) -> tuple[bytes, Content, str]:
    """Returns the edited workbook, what it says of itself, and its first visible sheet's name."""
    edited, cells = {}, 0
    for name in archive.namelist():
        if not re.fullmatch(r"xl/(?:sharedStrings|worksheets/[^/]+)\.xml", name):
            continue
        part = archive.read(name)
        if (cells := cells + part.count(b"</c>")) > MAX_CELLS:
            raise Unreadable(f"It has over {MAX_CELLS:,} cells; keep the rows that matter.")
        check_row_count(part.count(b"</c></row>"))
        if b"vertAlign" in part or b"<strike" in part:
            root = parse_xml(part)
            for run in root.iterfind(".//{*}r[{*}rPr]"):
                looks = _looks(run.find("{*}rPr"))
                _shift(run, _SHIFTS.get(looks.get("vertAlign", "")))
                if _is_on(looks, "strike"):
                    _replace_text(run, "")
            part = etree.tostring(root)
        # A formula that was saved without its result.
        edited[name] = _NO_VALUE.sub(rb'<c \1 t="str"><v>%s</v></c>' % UNREAD.encode(), part)
    names = [""]
    if "xl/workbook.xml" in archive.namelist():
        sheets = parse_xml(archive.read("xl/workbook.xml")).iter("{*}sheet")
        names[:0] = (
            each.get("name") for each in sheets if each.get("state", "visible") == "visible"
        )
    return office.repacked(archive, edited), _details(archive), names[0]


def _repacked(archive: ZipFile, parts: dict[str, Any]) -> bytes:
    return office.repacked(archive, {name: etree.tostring(part) for name, part in parts.items()})


def _details(archive: ZipFile) -> Content:
    if "docProps/core.xml" not in archive.namelist():
        return Content([])
    about = parse_xml(archive.read("docProps/core.xml"))
    title = about.findtext("{*}title") or ""
    return Content(
        [],
        title="" if re.search("PowerPoint|^(?:Slide 1|Word Document)$", title) else title,
        author=listed_authors(about.findtext("{*}creator") or ""),
        # The day of creation is often that of the template.
        published=date_of(about.findtext("{*}modified") or about.findtext("{*}created") or ""),
    )


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _attribute(element: Any, name: str, default: str = "") -> str:
    values = (value for key, value in element.items() if key.rpartition("}")[2] == name)
    return str(next(values, default))


def _looks(properties: Any) -> Looks:
    """Reads a run's or a paragraph's properties. One that has no value is simply on."""
    chosen = {"shd": "fill", "rFonts": "ascii"}
    children = () if properties is None else properties.iterchildren("{*}*")
    return {
        _name(each): _attribute(each, chosen.get(_name(each), "val"), "on") for each in children
    }


def _is_on(looks: Looks, name: str) -> bool:
    return looks.get(name, "0") not in ("0", "false", "off", "none", "auto", "FFFFFF")


def _word_styles(archive: ZipFile) -> dict[str, Looks]:
    """Returns each style's own properties, by its id."""
    styles = {}
    if "word/styles.xml" in archive.namelist():
        for style in parse_xml(archive.read("word/styles.xml")).iter("{*}style"):
            looks = _looks(style.find("{*}pPr")) | _looks(style.find("{*}rPr"))
            styles[_attribute(style, "styleId")] = looks | _looks(style)
    return styles


def _mark_paragraph(paragraph: Any, styles: dict[str, Looks], has_page_colour: bool) -> None:
    own = _looks(paragraph.find("{*}pPr"))
    inherited = inherited_looks(styles, own.get("pStyle"), "basedOn") | own
    style = inherited.get("name", "").lower()
    if style.startswith(("toc ", "contents ")) or style == "table of figures":
        paragraph.clear()
        return
    has_backdrop = has_page_colour or _name(paragraph.getparent()) in ("tc", "txbxContent")
    namespace = paragraph.tag.removesuffix("p")
    for run in list(paragraph.iter(f"{namespace}r")):
        if next(run.iterancestors(paragraph.tag), None) is not paragraph:
            continue  # It is in a text box, whose paragraphs have their own turn.
        direct = _looks(run.find("{*}rPr"))
        looks = inherited | inherited_looks(styles, direct.get("rStyle"), "basedOn") | direct
        if _is_on(looks, "vanish"):
            for child in run.findall("*"):
                if _name(child) not in ("fldChar", "instrText"):
                    run.remove(child)
            continue
        _spell_out(run, namespace, looks.get("rFonts") == "Symbol")
        is_white = looks.get("color", "").upper() == "FFFFFF"
        if is_white and not (has_backdrop or _is_on(looks, "shd") or _is_on(looks, "highlight")):
            _replace_text(run, UNREAD)  # Unseen, unless a shape lies behind it.
        _shift(run, _SHIFTS.get(looks.get("vertAlign", "")))
    first = next(paragraph.iter(f"{namespace}t"), None)
    if first is not None and style in _STYLE_MARKS:
        first.text = _STYLE_MARKS[style] + (first.text or "")


def _spell_out(run: Any, namespace: str, is_symbol_font: bool) -> None:
    """Turns symbols, special hyphens and old-style equations into text."""
    for child in run:
        name = _name(child)
        if name == "t" and is_symbol_font:
            child.text = "".join(
                symbol(ord(each)) if ord(each) & 0xF00 == 0 else each for each in child.text or ""
            )
        elif name in ("sym", "noBreakHyphen") or (
            name == "object" and b"Equation" in etree.tostring(child)
        ):
            is_symbol = _attribute(child, "font") == "Symbol"
            text = symbol(int(_attribute(child, "char"), 16)) if is_symbol else UNREAD
            child.clear()
            child.tag, child.text = f"{namespace}t", "-" if name == "noBreakHyphen" else text


def _replace_text(run: Any, replacement: str) -> None:
    for text in run.iterfind("{*}t"):
        text.text = re.sub(r"\S(?:.*\S)?", replacement, text.text or "")


def _shift(run: Any, mark: str | None) -> None:
    for text in run.iterfind("{*}t") if mark else ():
        text.text = re.sub(r"\S(?:.*\S)?", rf"{mark}\g<0>{office.LEVEL}", text.text or "")


def _mark_slide(slide: Any, number: int) -> None:
    for shape in list(slide.iter("{*}cNvPr")):
        if shape.get("hidden") in ("1", "true"):
            office.remove(shape.getparent().getparent())
    for properties in slide.iterfind(".//{*}r/{*}rPr"):
        if height := float(properties.get("baseline", "0").rstrip("%")):
            _shift(properties.getparent(), office.RAISED if height > 0 else office.LOWERED)
        if properties.get("strike", "noStrike") != "noStrike":
            _replace_text(properties.getparent(), "")
    for text in slide.xpath("//*[*/*/*[@type='ctrTitle']]//*[local-name()='t']")[: number == 1]:
        text.text = office.TITLE + (text.text or "")
    namespace = etree.QName(slide).namespace or ""
    names = {"p": namespace, "a": namespace.replace("presentationml", "drawingml")}
    mark = _SLIDE_MARK.format(text=f"{office.SLIDE}{number}{office.SLIDE}", **names)
    slide.find(".//{*}spTree").insert(0, parse_xml(mark.encode()))
