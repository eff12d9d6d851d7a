"""Checks images, and makes pictures of them and of scans that a vision model accepts."""

import io

from PIL import Image, ImageOps, ImageSequence

from wikitend.core.document import Picture
from wikitend.errors import Unreadable
from wikitend.sources.content import Content, check_picture_count

MAX_PIXELS = 120_000_000
LONGEST_SIDE = 1568  # Models scale anything larger down.
_PNG_UP_TO = 250_000  # Bytes. Screenshots stay sharp; photos and scans become JPEG.
_DECODERS = ["PNG", "JPEG", "GIF", "WEBP", "AVIF", "BMP", "TIFF"]


def read_image(data: bytes) -> Content:
    _open(data, side=1).load()  # A damaged image fails now, not in front of the model.
    return Content([], form="picture")


def pictures_in(data: bytes, is_pdf: bool) -> list[Picture]:
    """Returns each page of a scan or an image, scaled down and without its metadata."""
    if is_pdf:
        from wikitend.sources.pdf import open_pdf

        pdf = open_pdf(data)
        check_picture_count(len(pdf))
        return [
            _picture(page.render(scale=LONGEST_SIDE / max(page.get_size())).to_pil(), number)
            for number, page in enumerate(pdf, 1)
        ]
    image = _open(data, LONGEST_SIDE)
    if _pages(image) == 1:
        return [_picture(image, None)]
    return [_picture(page, number) for number, page in enumerate(ImageSequence.Iterator(image), 1)]


def _open(data: bytes, side: int) -> Image.Image:
    Image.MAX_IMAGE_PIXELS = None  # Checked here, to name the cause.
    image = Image.open(io.BytesIO(data), formats=_DECODERS)
    if image.width * image.height > MAX_PIXELS:
        raise Unreadable(f"It has over {MAX_PIXELS // 10**6} megapixels; scale it down.")
    check_picture_count(_pages(image))
    image.draft(None, (side, side))  # A large JPEG then decodes scaled down.
    return image


def _pages(image: Image.Image) -> int:
    return getattr(image, "n_frames", 1) if image.format == "TIFF" else 1


def _picture(image: Image.Image, page: int | None) -> Picture:
    if image.mode.startswith("I;16"):  # Converting would clip nearly every grey to white.
        image = image.convert("I").point(lambda grey: grey / 256)
    upright = ImageOps.exif_transpose(image).convert("RGBA")
    upright.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    # A new image has none of the original's metadata, such as where a photo was taken.
    flat = Image.new("RGB", upright.size, "white")
    flat.paste(upright, mask=upright)
    png = _encoded(flat, "PNG")
    if len(png) <= _PNG_UP_TO:
        return Picture("image/png", png, page)
    return Picture("image/jpeg", _encoded(flat, "JPEG"), page)


def _encoded(image: Image.Image, kind: str) -> bytes:
    file = io.BytesIO()
    image.save(file, kind)
    return file.getvalue()
