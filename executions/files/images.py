"""Checking an image, and fitting it to what providers take. Capped work, so no Django here."""

import io
import re
from typing import TYPE_CHECKING

from agents.resources.knowledge.formats import Unreadable

if TYPE_CHECKING:
    from PIL.Image import Image

SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/webp": rb"RIFF....WEBP",
    "image/gif": rb"GIF8[79]a",
}
MAX_PIXELS = 64_000_000
# Anthropic's limits are the tightest: this side in a request of over 20 images, and 5 MB of Base64.
MAX_SIDE = 2000
MAX_BYTES = 3_700_000
SECONDS = 10
TOO_COSTLY = "is too large or complex to read. Scale it down."
ORIENTATION = 0x0112


def media_type_of(content: bytes) -> str | None:
    return next(
        (type for type, start in SIGNATURES.items() if re.match(start, content, re.S)), None
    )


def fitted(content: bytes, media_type: str) -> bytes | None:
    """An upright still of the same type, within the limits. None if it is one already."""
    from PIL import Image, ImageOps

    Image.MAX_IMAGE_PIXELS = None  # Checked below, before a pixel is read.
    format = media_type.removeprefix("image/").upper()
    try:
        image = Image.open(io.BytesIO(content), formats=[format])
        if image.width * image.height > MAX_PIXELS:
            size = f"{image.width:,} by {image.height:,} pixels"
            raise Unreadable(f"has {size}. Scale it down to {MAX_PIXELS // 10**6} megapixels.")
        fits = max(image.size) <= MAX_SIDE and len(content) <= MAX_BYTES
        is_still = not getattr(image, "is_animated", False)
        image.thumbnail((MAX_SIDE, MAX_SIDE))
        image.load()
        if fits and is_still and image.getexif().get(ORIENTATION, 1) == 1 and image.mode != "CMYK":
            return None
        return _saved(ImageOps.exif_transpose(image), format)
    except (OSError, SyntaxError, ValueError, EOFError):
        raise Unreadable("is a damaged image. Export it again.") from None


def _saved(image: "Image", format: str) -> bytes:
    if format == "JPEG":
        image = image.convert("RGB")
    while True:
        image.save(saved := io.BytesIO(), format, quality=85)
        if saved.tell() <= MAX_BYTES:
            return saved.getvalue()
        image.thumbnail((max(image.size) * 3 // 4,) * 2)
