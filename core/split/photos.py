"""This module finds a result's pictures, and judges each reconstruction by that very picture."""

import io
from dataclasses import dataclass

import numpy as np
from PIL import Image

from ..data.photos import PHOTOS
from ..results import Result
from ..results.schema import OWN_PICTURE

OWN_PHOTO = f"{OWN_PICTURE}photo"  # A visitor's photo has this name among a result's pictures.
SHOWN = 4  # An audit keeps this many of a user's images, if it is asked to keep any.
# Each word holds from that correlation of edges up. PSNR would call a blur of a smooth photo recognisable.
LIKENESS = ((0.985, "almost perfectly"), (0.89, "clearly"), (0.78, "recognisably"), (0.2, "roughly"))
JUDGED_AT = 128  # pixels


@dataclass(frozen=True)
class Likeness:
    psnr: float
    edges: float  # This is the correlation between the two pictures' differences of neighbouring pixels.

    @property
    def word(self) -> str:
        """Say how well the picture came back, or nothing if it did not."""
        return next((word for least, word in LIKENESS if self.edges >= least), "")


@dataclass(frozen=True)
class Journey:
    """A journey is one picture as it is, as it is sent, and as it is rebuilt."""

    title: str
    original: bytes
    sent: bytes | None  # A result of revision 1 has no picture of this.
    rebuilt: bytes

    @property
    def likeness(self) -> Likeness:
        return compare(self.original, self.rebuilt)


def _grey_edges(picture: Image.Image) -> np.ndarray:
    """A larger picture is judged at the size at which the words were chosen."""
    side = min(picture.width, JUDGED_AT)
    grey = np.asarray(picture.resize((side, side), Image.Resampling.LANCZOS)).mean(axis=2) / 255
    return np.concatenate([np.diff(grey, axis=axis).ravel() for axis in (0, 1)])


def compare(original: bytes, rebuilt: bytes) -> Likeness:
    first, second = (Image.open(io.BytesIO(content)).convert("RGB") for content in (original, rebuilt))
    ours, theirs = _grey_edges(first), _grey_edges(second)
    lengths = np.linalg.norm(ours) * np.linalg.norm(theirs)
    error = max(np.square(np.asarray(first) / 255 - np.asarray(second) / 255).mean(), 1e-10)
    return Likeness(float(-10 * np.log10(error)), float(ours @ theirs / lengths) if lengths else float(error < 1e-4))


def sizes_by_photo(result: Result) -> dict[str, list[int]]:
    """Return the sizes at which the result holds each picture, the largest first."""
    sizes: dict[str, list[int]] = {}
    for key in result.images:
        if key.startswith("original/"):
            name, _, size = key.removeprefix("original/").rpartition("-")
            sizes[name] = sorted([*sizes.get(name, []), int(size)], reverse=True)
    return sizes


def title_of(name: str) -> str:
    if name == OWN_PHOTO:
        return "Your photo"
    if name.startswith(OWN_PICTURE):
        return f"Your image {name.removeprefix(OWN_PICTURE)}"
    return PHOTOS.get(name) or name.replace("_", " ").capitalize()


def journey(result: Result, name: str, size: int, label: str, position: object) -> Journey:
    """A picture that the result does not hold at that size is shown at its largest."""
    held = sizes_by_photo(result)[name]
    picture = f"{name}-{size if size in held else held[0]}"
    sent, rebuilt = result.images.get(f"sent-{position}/{picture}"), result.images[f"{label}-{position}/{picture}"]
    return Journey(title_of(name), result.images[f"original/{picture}"], sent, rebuilt)
