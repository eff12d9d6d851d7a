"""Lists the formats that wikitend reads, and sends each file to its reader.

To add a format, write a function from a file's bytes to a `Content`, and give it a row here.
"""

import mimetypes
from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

from wikitend.core.document import Document
from wikitend.errors import Unreadable
from wikitend.sources.assemble import assemble
from wikitend.sources.content import MEGABYTE, Content
from wikitend.sources.naming import extension_of


class Format(NamedTuple):
    name: str
    reader: str  # Named, not imported, since most readers need a heavy library.
    max_megabytes: int
    light: bool = False  # Safe to read inside the daemon while the file is small.

    def check_size(self, size: int) -> None:
        if size > self.max_megabytes * MEGABYTE:
            raise Unreadable(
                f"It is over {self.max_megabytes} MB, the limit for {self.name} files; "
                "split it into parts."
            )


_FORMATS = {
    ".md .markdown": Format("Markdown", "markdown.read_markdown", 20, light=True),
    ".mdx": Format("MDX", "markdown.read_mdx", 20, light=True),
    ".txt .text": Format("text", "plain_text.read_text", 20, light=True),
    ".org": Format("Org", "org.read_org", 20, light=True),
    ".rst": Format("reStructuredText", "restructured_text.read_rst", 5),
    ".ipynb": Format("notebook", "notebooks.read_notebook", 50),
    ".html .htm .xhtml": Format("HTML", "web.read_html", 50),
    ".mhtml .mht": Format("MHTML", "mail.read_mhtml", 100),
    ".eml": Format("mail", "mail.read_mail", 50),
    ".mbox": Format("mailbox", "mail.read_mailbox", 50),
    ".pdf": Format("PDF", "pdf.read_pdf", 100),
    ".docx .docm": Format("Word", "ooxml.read_docx", 100),
    ".pptx .pptm .ppsx": Format("PowerPoint", "ooxml.read_pptx", 100),
    ".odt": Format("OpenDocument", "opendocument.read_odt", 100),
    ".odp": Format("OpenDocument", "opendocument.read_odp", 100),
    ".rtf": Format("RTF", "rtf.read_rtf", 50),
    ".epub": Format("EPUB", "epub.read_epub", 100),
    ".csv .tsv": Format("CSV", "spreadsheets.read_csv", 10),
    ".xlsx .xlsm .xlsb .xls .ods": Format("spreadsheet", "spreadsheets.read_workbook", 20),
    ".srt .vtt .ass .ssa .sbv": Format("subtitles", "subtitles.read_subtitles", 20),
    ".jsonl": Format("Claude Code session", "assistant_chats.read_session", 100),
    ".json": Format("chat export", "assistant_chats.read_export", 100),
    ".zip": Format("chat export", "assistant_chats.read_zipped_export", 100),
    ".png .jpg .jpeg .gif .webp .avif .bmp .tif .tiff": Format("image", "images.read_image", 100),
}
_BY_EXTENSION = {each: kind for extensions, kind in _FORMATS.items() for each in extensions.split()}
_UNNAMED = Format("unnamed", "", 100)  # Its content decides, once it has been opened.

# What to do with a file that is not read. Old Office files do not tell what is hidden or deleted.
_REMEDIES = {
    ".mp3 .m4a .wav .ogg .opus .flac .aac .mp4 .mov .mkv .webm .avi .m4v .3gp": (
        "have it transcribed, and add the transcript or the subtitles"
    ),
    ".doc .dot .wpd .wps .pages": "open it and save it as DOCX or PDF",
    ".ppt .pps .key": "open it and save it as PPTX or PDF",
    ".numbers": "open it and export it as XLSX or CSV",
    ".msg .emlx .pst": "save the mail as EML or PDF",
    ".heic .heif .svg .psd .raw .dng": "export it as JPEG or PNG",
    ".mobi .azw .azw3 .kfx .djvu .fb2": "convert it to EPUB or PDF",
    ".7z .rar .tar .gz .tgz .bz2 .xz": "unpack it into the folder",
    ".url .webloc .lnk .desktop": "it is only a shortcut, so clip the page that it leads to",
    ".gdoc .gsheet .gslides": "it is only a link to Google Drive, so download the file from there",
    ".webarchive": "open it in Safari and clip the page",
}
_ANY_REMEDY = "save it as PDF or DOCX or, if it is plain text, add .txt to its name"


def format_of(path: str) -> Format:
    """Returns the format that a file's name promises, or raises Unreadable with the remedy."""
    extension = extension_of(path)
    if kind := _BY_EXTENSION.get(extension) if extension else _UNNAMED:
        return kind
    remedies = (remedy for known, remedy in _REMEDIES.items() if extension in known.split())
    raise Unreadable(f"wikitend does not read {extension} files; {next(remedies, _ANY_REMEDY)}.")


def read_document(path: str, data: bytes) -> Document:
    """Reads a file's bytes in this process."""
    kind = format_of(path)
    if kind is _UNNAMED:
        kind = format_of(f"file{_extension_for(data)}")
        kind.check_size(len(data))
    elif kind.name in ("PDF", "Word", "PowerPoint", "EPUB") and _is_web_page(data):
        raise Unreadable(
            f"It is a web page, not a {kind.name} file, so the site may have asked for a login; "
            "download it again in your browser."
        )
    elif kind.name == "spreadsheet" and _is_web_page(data):  # As many sites export a table.
        kind = format_of("file.html")
    module, function = kind.reader.split(".")
    read: Callable[[bytes], Content] = getattr(import_module(f"{__package__}.{module}"), function)
    content = read(data)
    # A PDF has no place for the property, so a folder of this name in a source folder marks it.
    content.private |= "private" in path.lower().split("/")[1:-1]
    return assemble(path, content, data)


def _is_web_page(data: bytes) -> bool:
    return data[:200].lstrip(b"\xef\xbb\xbf \t\r\n").lower().startswith((b"<!doctype h", b"<html"))


def _extension_for(data: bytes) -> str:
    """Returns the extension that a file should have, by its content."""
    import anydoc
    import chardet

    if document := anydoc.format_from_bytes(data):
        return f".{document}"
    media_type = "text/html" if _is_web_page(data) else chardet.detect(data)["mime_type"] or ""
    extension = mimetypes.guess_extension(media_type)
    if extension in (None, ".bin", ".a", ".obj", ".so"):
        raise Unreadable("It has no extension, and is in no known format; give it its extension.")
    return str(extension)
