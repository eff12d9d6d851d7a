"""Small files of each format, built from text."""

import io
import json
import zipfile
from xml.sax.saxutils import escape

from PIL import Image

from wikitend.sources import read_source

OFFICE = "http://schemas.openxmlformats.org"


def dropped(root, name, content):
    """The document that a file saved in `raw/` gives."""
    file = root / "raw" / name
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_source(root, f"raw/{name}")


def texts(document, kind=None):
    return [block.text for block in document.blocks if kind in (None, block.kind)]


def zipped(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, content in files.items():
            writer.writestr(name, content)
    return archive.getvalue()


def image(kind="PNG", size=(60, 40), **options):
    file = io.BytesIO()
    Image.linear_gradient("L").resize(size).convert("RGB").save(file, kind, **options)
    return file.getvalue()


def pdf(pages):
    """Each page is a list of (x, y, size, text), drawn in that order."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for lines in pages:
        drawn = "\n".join(
            f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET" for x, y, size, text in lines
        )
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(drawn)}>>\nstream\n{drawn}\nendstream",
        ]
    file, table = io.StringIO(), ["0000000000 65535 f \n"]
    file.write("%PDF-1.4\n")
    for number, body in enumerate(objects, 1):
        table.append(f"{file.tell():010} 00000 n \n")
        file.write(f"{number} 0 obj\n{body}\nendobj\n")
    end = f"trailer\n<</Size {len(table)}/Root 1 0 R>>\nstartxref\n{file.tell()}\n%%EOF"
    return f"{file.getvalue()}xref\n0 {len(table)}\n{''.join(table)}{end}".encode("cp1252")


def column(lines, x=72, top=680):
    return [(x, top - 12 * number, 10, line) for number, line in enumerate(lines)]


def _relationships(targets):
    entries = "".join(
        f'<Relationship Id="r{number}" Type="{OFFICE}/officeDocument/2006/relationships/{kind}" '
        f'Target="{target}"/>'
        for number, (kind, target) in enumerate(targets)
    )
    return f'<Relationships xmlns="{OFFICE}/package/2006/relationships">{entries}</Relationships>'


def docx(paragraphs):
    """Each paragraph is (style name, text)."""
    namespace = f'xmlns:w="{OFFICE}/wordprocessingml/2006/main"'
    body = "".join(
        f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t>{escape(text)}</w:t></w:r></w:p>'
        for style, text in paragraphs
    )
    styles = "".join(
        f'<w:style w:type="paragraph" w:styleId="{style}"><w:name w:val="{style}"/></w:style>'
        for style in {style for style, _ in paragraphs}
    )
    return zipped(
        {
            "_rels/.rels": _relationships([("officeDocument", "word/document.xml")]),
            "word/document.xml": f"<w:document {namespace}><w:body>{body}</w:body></w:document>",
            "word/styles.xml": f"<w:styles {namespace}>{styles}</w:styles>",
        }
    )


def epub(title, bodies, extra=None):
    """Each chapter is a `<body>`. The archive lists them in reverse."""
    numbers = range(len(bodies))
    items = "".join(
        f'<item id="c{n}" href="part%20{n}.xhtml" media-type="application/xhtml+xml"/>'
        for n in reversed(numbers)
    )
    spine = "".join(f'<itemref idref="c{n}"/>' for n in numbers)
    return zipped(
        {
            "META-INF/container.xml": '<container><rootfile full-path="book/a.opf"/></container>',
            "book/a.opf": '<package xmlns:dc="http://purl.org/dc/elements/1.1/">'
            f"<dc:title>{title}</dc:title><manifest>{items}</manifest><spine>{spine}</spine></package>",
            **{
                f"book/part {n}.xhtml": f"<html><head><title>Part</title></head>{bodies[n]}</html>"
                for n in reversed(numbers)
            },
            **(extra or {}),
        }
    )


def xlsx(sheets):
    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>' if value else "<c/>"
        return f"<c><v>{value}</v></c>"

    def sheet(rows):
        cells = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
        return f"<worksheet><sheetData>{cells}</sheetData></worksheet>"

    listed = "".join(
        f'<sheet name="{name}" sheetId="{n + 1}" r:id="r{n}"/>' for n, name in enumerate(sheets)
    )
    parts = {f"worksheets/s{n}.xml": sheet(rows) for n, rows in enumerate(sheets.values())}
    return zipped(
        {
            "_rels/.rels": _relationships([("officeDocument", "xl/workbook.xml")]),
            "xl/workbook.xml": f'<workbook xmlns:r="{OFFICE}/officeDocument/2006/relationships">'
            f"<sheets>{listed}</sheets></workbook>",
            "xl/_rels/workbook.xml.rels": _relationships([("worksheet", name) for name in parts]),
            **{f"xl/{name}": content for name, content in parts.items()},
        }
    )


def web_page(title, article, head=""):
    return (
        f'<!doctype html><html><head><meta charset="utf-8"><title>{title}</title>{head}'
        "<script>var tracker = 1;</script></head><body>"
        '<nav><a href="/">Home</a> <a href="/shop">Shop</a></nav>'
        f"<article>{article}</article><footer>All rights reserved.</footer></body></html>"
    )


def session(turns):
    """A Claude Code session; each turn is (role, content)."""
    return "".join(
        json.dumps(
            {"type": role, "timestamp": "2026-03-04T10:00:00Z", "message": {"content": said}}
        )
        + "\n"
        for role, said in turns
    )
