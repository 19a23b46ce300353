"""Checks pictures, and measures them as a browser shows them."""

import re
from typing import IO
from xml.etree.ElementTree import ParseError

from experiments.spec.files.probing.findings import Damaged, Found, Unplayable

MAX_PIXELS = 50_000_000
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "AVIF", "BMP")
_ORIENTATION, _ON_ITS_SIDE = 0x0112, (5, 6, 7, 8)
_SVG = "{http://www.w3.org/2000/svg}"
_PIXELS_IN = {"": 1, "px": 1, "pt": 96 / 72, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "em": 16}


def read_bitmap(file: IO[bytes], size: int) -> Found:
    from PIL import Image, ImageSequence

    too_large = Unplayable("picture", f"over {MAX_PIXELS // 10**6} megapixels")
    try:
        with Image.open(file, formats=_FORMATS) as image:
            # Many cameras write MPO, which is a JPEG with more pictures after it.
            name = "jpeg" if image.format == "MPO" else str(image.format).lower()
            width, height = image.size
            if width * height > MAX_PIXELS:
                raise too_large
            if name == "png":
                image.verify()  # Its checksums cover every byte, so it need not be decoded.
            else:
                image.draft(None, (1, 1))
                for frame in ImageSequence.Iterator(image) if name == "gif" else [image]:
                    frame.load()
                if name == "jpeg" and image.getexif().get(_ORIENTATION) in _ON_ITS_SIDE:
                    width, height = height, width
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError):
        raise Damaged from None
    return Found("picture", f"image/{name}", width, height)


def read_svg(file: IO[bytes], size: int) -> Found:
    from defusedxml.ElementTree import parse

    try:
        # Illustrator declares entities. The parser itself limits how far they may expand.
        root = parse(file, forbid_entities=False).getroot()
    except (ParseError, ValueError, LookupError):
        raise Damaged from None
    if root is None or root.tag != f"{_SVG}svg":
        raise Unplayable("picture", "XML without SVG's namespace")
    for image in root.iter(f"{_SVG}image"):
        if any(key.endswith("href") and not link.startswith(("data:", "#")) for key, link in image.items()):
            raise Unplayable("picture", "SVG that links to another picture")
    width, height = _pixels(root.get("width", "")), _pixels(root.get("height", ""))
    box = [_pixels(each) for each in re.split(r"[\s,]+", root.get("viewBox", "").strip())[2:]]
    across, down = box if len(box) == 2 and all(box) else (300, 150)
    width = width or (height * across / down if height else across)
    return Found("picture", "image/svg+xml", round(width) or 1, round(height or width * down / across) or 1)


def _pixels(length: str) -> float:
    match = re.fullmatch(r"(\d{1,7}(?:\.\d*)?|\.\d{1,9})([a-z]*)", length.strip())
    return float(match[1]) * _PIXELS_IN.get(match[2], 0) if match else 0
