"""This module holds photos to send through a split network: the bundled ones, and any that a user brings."""

import io
import warnings

import numpy as np
from PIL import Image, ImageOps

from .. import paths
from ..errors import LeaklabError

SIZES = (32, 128)
MOST_PIXELS = 64_000_000
MOST_MEGABYTES = 30
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")
PHOTOS = {
    "astronaut": "Astronaut",
    "chelsea": "Cat",
    "coffee": "Coffee",
    "camera": "Photographer",
    "rocket": "Rocket",
    "retina": "Retina",
    "hubble_deep_field": "Galaxies",
}


def bundled_photo(name: str) -> Image.Image:
    return read_photo((paths.ASSETS / "photos" / f"{name}.png").read_bytes())


def read_photo(content: bytes, least: int | None = None) -> Image.Image:
    """Return the picture as a viewer shows it: upright, in RGB, and on white where it is transparent.

    Given the `least` side that is needed, a JPEG is decoded at a fraction of its size.
    """
    too_large = LeaklabError(
        f"That picture has more than {MOST_PIXELS // 10**6} million pixels; choose a smaller copy."
    )
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            opened = Image.open(io.BytesIO(content), formats=FORMATS)
        if opened.width * opened.height > MOST_PIXELS:
            raise too_large
        if least:
            opened.draft(None, (least, least))
        photo = ImageOps.exif_transpose(opened)
        if photo.mode.startswith("I;16"):  # Pillow would clip these at 255, not scale them
            photo = Image.fromarray((np.asarray(photo) >> 8).astype(np.uint8))
        photo = photo.convert("RGBA")
    except Image.DecompressionBombError as error:
        raise too_large from error
    except (OSError, ValueError, SyntaxError) as error:
        raise LeaklabError("That file is not a whole JPEG, PNG, WebP, GIF, BMP, TIFF or AVIF picture.") from error
    return Image.alpha_composite(Image.new("RGBA", photo.size, "white"), photo).convert("RGB")


def square(photo: Image.Image, size: int) -> np.ndarray:
    """Return the centre square as (size, size, 3) bytes."""
    return np.array(ImageOps.fit(photo, (size, size), Image.Resampling.LANCZOS))


def to_png(image: np.ndarray) -> bytes:
    content = io.BytesIO()
    Image.fromarray(image).save(content, "PNG", optimize=True)
    return content.getvalue()
